"""Creates jobs and sends their messages.

The job row commits with the change that causes it. The message follows and carries no work, so it may be
lost or repeated: the sweeper sends it again, and `leases` lets only one worker run the job.

Jobs beyond a company's share of the workers wait in their rows, with no message. So no queue holds one company's
backlog ahead of another company's job. A worker goes on with the company's next waiting job until its turn is over, and
then sends that job's message.
"""

from typing import NamedTuple

from label_backend.jobs import chains, store
from label_backend.jobs.kinds import JobKind
from label_backend.jobs.queues import Queue
from label_backend.jobs.store import JobRow
from label_backend.plumbing import logs
from label_backend.plumbing.database import Json, Tx

MAX_RESENDS_A_SWEEP = 1000
# How long an invocation may start further jobs. A chain of turns must outlast the minute between two sweeps.
TURN_SECONDS = 120
CROWDED_TURN_SECONDS = 10  # While another company's message would find no free worker.
_MAX_DELAY_SECONDS = 900  # SQS's limit.


def record(tx: Tx, kind: JobKind, target_id: int, payload: Json | None = None) -> int | None:
    """Adds a job for an S3 event or the sweeper to start. Returns its id, or None if the target has an open job."""
    return next(iter(store.insert(tx, kind, [target_id], payload)), None)


def enqueue(tx: Tx, kind: JobKind, target_id: int, payload: Json | None = None) -> None:
    enqueue_many(tx, kind, [target_id], payload)


def enqueue_many(tx: Tx, kind: JobKind, target_ids: list[int], payload: Json | None = None) -> None:
    added, share = store.insert(tx, kind, target_ids, payload), kind.queue.largest_share if chains.may_grow() else 0
    tx.after_commit.append(lambda: kind.queue.send(added[:share]))
    if added[share:]:
        store.set_waiting(tx, kind.queue, added[share:])


def enqueue_unless_urgent(tx: Tx, kind: JobKind, target_ids: list[int], urgent_kind: JobKind) -> None:
    """Leaves out the targets that a person has asked for, which would otherwise be paid for twice.

    Such a request commits together with its job. So the jobs are read here, after the caller has read the requests.
    """
    urgent = set(store.open_targets(tx, urgent_kind))
    enqueue_many(tx, kind, [target_id for target_id in target_ids if target_id not in urgent])


def restart(tx: Tx, job_id: int, delay_seconds: int) -> None:
    """Runs an open job from its start, because what it works on has changed."""
    kind = store.take_back(tx, job_id, delay_seconds)
    tx.after_commit.append(lambda: kind.queue.send([job_id], delay_seconds))


def wake_after(tx: Tx, job: JobRow, seconds: int) -> None:
    """Sends a delayed message, so that a short wait does not last until the next sweep."""
    if 0 < seconds <= _MAX_DELAY_SECONDS:
        tx.after_commit.append(lambda: job.kind.queue.send([job.id], seconds))


def take_turn(tx: Tx, job_id: int, kind: JobKind) -> bool:
    """Tells whether the locked job may start now. If its company has its share of the workers, the job waits."""
    store.lock_queue(tx, kind.queue)
    if kind.queue.admits(**store.busy_workers(tx, kind.queue)._asdict()):
        return True
    store.set_waiting(tx, kind.queue, [job_id])
    return False


class Turn(NamedTuple):
    next_job_id: int | None = None
    """The locked job with which the worker goes on."""
    has_run_out: bool = False
    """The company could use the worker, but none of its jobs waits."""


def continue_turn(tx: Tx, queue: Queue, seconds_so_far: float) -> Turn:
    """Decides what follows an attempt: the company's next waiting job, a message for that job, or nothing."""
    store.lock_queue(tx, queue)  # So that a job which was made to wait because of that attempt is seen here.
    busy = store.busy_workers(tx, queue)
    if not queue.admits(**busy._asdict()):  # The company's other workers carry on.
        return Turn()
    is_crowded = busy.all_busy + 1 >= queue.workers
    if seconds_so_far < (CROWDED_TURN_SECONDS if is_crowded else TURN_SECONDS):
        job_id = store.lock_first_waiting(tx, queue)
        return Turn(job_id, has_run_out=job_id is None)
    return Turn(has_run_out=chains.may_grow() and not _send_waiting(tx, queue, 1))


def resend_overdue(tx: Tx) -> int:
    """Requeues overdue jobs, and sends each queue's first waiting jobs, in case no attempt is left to send them."""
    overdue = store.take_back_overdue(tx, MAX_RESENDS_A_SWEEP)
    for queue in Queue:
        if job_ids := [job_id for job_id, kind in overdue.items() if kind.queue is queue]:
            store.set_waiting(tx, queue, job_ids)
        _send_waiting(tx, queue, queue.largest_share)
    if overdue:
        tx.after_commit.append(lambda: logs.count(JobsResent=len(overdue)))
    return len(overdue)


def _send_waiting(tx: Tx, queue: Queue, limit: int) -> bool:
    job_ids = store.take_waiting(tx, queue, limit)
    tx.after_commit.append(lambda: queue.send(sorted(job_ids)))
    return bool(job_ids)
