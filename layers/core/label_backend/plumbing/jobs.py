"""Asking for background work.

The job row commits with the change that causes it. The message follows and carries only the id, so it may be
lost or doubled: the sweeper sends it again, and `leases` lets one worker through.
"""

import json
from collections import defaultdict
from enum import auto
from itertools import batched

from label_backend.plumbing import aws, environment, logs
from label_backend.plumbing.choices import Choice
from label_backend.plumbing.database import Row, Tx
from label_backend.plumbing.messages import Text
from label_backend.plumbing.states import Transition

OVERDUE_SECONDS = 60
MAX_RESEND_GAP_SECONDS = 900
MAX_RESENDS_A_SWEEP = 1000
_SQS_BATCH = 10


class JobKind(Choice):
    INGEST = auto()
    CREATE_TASKS = auto()
    GENERATE_QA = auto()
    EXPORT = auto()
    REMOVE_SOURCE = auto()
    VIDEO = auto()
    SUGGEST = auto()
    SUGGEST_NOW = auto()
    FINETUNE = auto()
    EXPORT_GRAPH = auto()
    BULK = auto()
    ACCEPT_SUGGESTIONS = auto()
    CHECK_MODEL = auto()


class JobStatus(Choice):
    PENDING = auto()
    RUNNING = auto()
    DONE = auto()
    FAILED = auto()


START = Transition(Text("start the job", "启动作业"), {JobStatus.PENDING}, JobStatus.RUNNING)
FINISH = Transition(Text("finish the job", "完成作业"), {JobStatus.RUNNING}, JobStatus.DONE)
FAIL = Transition(Text("fail the job", "终止作业"), {JobStatus.RUNNING}, JobStatus.FAILED)
CLOSE = Transition(Text("close the job", "关闭作业"), {JobStatus.PENDING, JobStatus.RUNNING}, JobStatus.DONE)
REQUEUE = Transition(Text("queue the job again", "重排作业"), {JobStatus.PENDING, JobStatus.RUNNING}, JobStatus.PENDING)

_QUEUE_VARIABLES = {
    JobKind.INGEST: "LABEL_INGEST_QUEUE_URL",
    JobKind.CREATE_TASKS: "LABEL_BULK_QUEUE_URL",
    JobKind.GENERATE_QA: "LABEL_QA_QUEUE_URL",
    JobKind.EXPORT: "LABEL_EXPORT_QUEUE_URL",
    JobKind.EXPORT_GRAPH: "LABEL_EXPORT_QUEUE_URL",
    JobKind.REMOVE_SOURCE: "LABEL_BULK_QUEUE_URL",
    JobKind.VIDEO: "LABEL_VIDEO_QUEUE_URL",
    JobKind.SUGGEST: "LABEL_SUGGEST_QUEUE_URL",
    JobKind.SUGGEST_NOW: "LABEL_QA_QUEUE_URL",  # A person is waiting, so it passes an import's backlog.
    JobKind.CHECK_MODEL: "LABEL_QA_QUEUE_URL",
    JobKind.BULK: "LABEL_BULK_QUEUE_URL",
    JobKind.ACCEPT_SUGGESTIONS: "LABEL_SUGGEST_QUEUE_URL",
    JobKind.FINETUNE: "LABEL_FINETUNE_QUEUE_URL",
}


def record(tx: Tx, kind: JobKind, target_id: int, payload: Row | None = None) -> int | None:
    """Write the job without a message, for an S3 event or the sweeper to start. None if the target has an open one."""
    return next((job["id"] for job in _insert(tx, kind, [target_id], payload)), None)


def enqueue(tx: Tx, kind: JobKind, target_id: int, payload: Row | None = None) -> None:
    enqueue_many(tx, kind, [target_id], payload)


def enqueue_many(tx: Tx, kind: JobKind, target_ids: list[int], payload: Row | None = None) -> None:
    if added := _insert(tx, kind, target_ids, payload):
        tx.after_commit.append(lambda: _send(added))


def open_targets(tx: Tx, kind: JobKind) -> list[int]:
    return tx.column("SELECT target_id FROM job WHERE kind = %(kind)s AND status IN ('PENDING', 'RUNNING')", kind=kind)


def open_job_id(tx: Tx, kind: JobKind, target_id: int, *, lock: bool = False) -> int | None:
    job_id: int | None = tx.value(
        f"""SELECT id FROM job WHERE kind = %(kind)s AND target_id = %(target_id)s
            AND status IN ('PENDING', 'RUNNING') {"FOR UPDATE" if lock else ""}""",
        kind=kind,
        target_id=target_id,
    )
    return job_id


def restart(tx: Tx, job_id: int, delay_seconds: int) -> None:
    """Run an open job afresh, because what it works on has changed."""
    job = take_back(tx, job_id, delay_seconds)
    tx.after_commit.append(lambda: _send([job], delay_seconds))


def take_back(tx: Tx, job_id: int, delay_seconds: int = 0) -> Row:
    """Any worker that is on it loses its lease. No message is sent."""
    return tx.one(
        """UPDATE job SET status = %(target)s, excused = attempt, resends = 0,
               not_before = now() + %(delay)s * interval '1 second',
               due_at = now() + (%(delay)s + %(overdue)s) * interval '1 second'
           WHERE id = %(id)s AND status = ANY(%(origins)s) RETURNING id, kind""",
        **REQUEUE.params,
        id=job_id,
        delay=delay_seconds,
        overdue=OVERDUE_SECONDS,
    )


def close(tx: Tx, job_id: int) -> None:
    """End an open job from outside, because nothing is left for it to do."""
    tx.run(
        "UPDATE job SET status = %(target)s WHERE id = %(id)s AND status = ANY(%(origins)s)", **CLOSE.params, id=job_id
    )


def resend_overdue(tx: Tx) -> int:
    """Capped, and with a doubling gap, so that a queue that is merely long does not fill with copies."""
    overdue = tx.all(
        """WITH overdue AS MATERIALIZED (
               SELECT id FROM job WHERE status = ANY(%(origins)s) AND due_at <= now()
               ORDER BY due_at LIMIT %(limit)s FOR UPDATE SKIP LOCKED)
           UPDATE job SET status = %(target)s, resends = resends + 1, not_before = now(),
               due_at = now() + least(%(gap)s * 2 ^ least(resends + 1, 10), %(max_gap)s) * interval '1 second'
           WHERE id IN (SELECT id FROM overdue) RETURNING id, kind""",
        **REQUEUE.params,
        gap=OVERDUE_SECONDS,
        max_gap=MAX_RESEND_GAP_SECONDS,
        limit=MAX_RESENDS_A_SWEEP,
    )
    if overdue:
        tx.after_commit += [lambda: _send(overdue), lambda: logs.count(JobsResent=len(overdue))]
    return len(overdue)


def _insert(tx: Tx, kind: JobKind, target_ids: list[int], payload: Row | None) -> list[Row]:
    return tx.all(
        """INSERT INTO job (kind, target_id, payload, correlation_id, due_at)
           SELECT %(kind)s, unnest(%(ids)s::bigint[]), %(payload)s, %(correlation_id)s,
               now() + %(seconds)s * interval '1 second'
           ON CONFLICT DO NOTHING RETURNING id, kind""",
        kind=kind,
        ids=target_ids,
        payload=payload or {},
        correlation_id=logs.correlation_id(),
        seconds=OVERDUE_SECONDS,
    )


def _send(jobs: list[Row], delay_seconds: int = 0) -> None:
    by_queue = defaultdict(list)
    for job in jobs:
        by_queue[environment.required(_QUEUE_VARIABLES[job["kind"]])].append(job["id"])
    for queue_url, job_ids in by_queue.items():
        with aws.sqs() as sqs:
            for batch in batched(job_ids, _SQS_BATCH):
                sqs.send_message_batch(
                    QueueUrl=queue_url,
                    Entries=[
                        {"Id": str(job_id), "MessageBody": json.dumps({"jobId": job_id}), "DelaySeconds": delay_seconds}
                        for job_id in batch
                    ],
                )
