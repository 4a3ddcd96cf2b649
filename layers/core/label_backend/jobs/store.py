"""The rows of jobs. A job is open while it is PENDING or RUNNING, and a target has one open job of each kind."""

from dataclasses import dataclass
from typing import Any, NamedTuple

from label_backend.jobs import states
from label_backend.jobs.kinds import JobKind, carried_by
from label_backend.jobs.queues import Queue
from label_backend.jobs.states import JobStatus
from label_backend.plumbing import logs
from label_backend.plumbing.database import Json, Tx, json_rows
from label_backend.plumbing.messages import Text
from label_backend.plumbing.rows import Row

OVERDUE_SECONDS = 60
MAX_RESEND_GAP_SECONDS = 900


@dataclass(frozen=True)
class JobRow(Row):
    id: int
    company_id: int
    kind: JobKind
    target_id: int
    payload: Json
    attempt: int
    tries: int
    """The number of attempts since the last one that did not fail, including this attempt."""
    progress: list[Any]
    """The parts of the result that this attempt and the earlier ones have stored."""
    correlation_id: str | None


def insert(tx: Tx, kind: JobKind, target_ids: list[int], payload: Json | None) -> list[int]:
    """Adds a job for each target that has no open one, and returns the new ids."""
    return tx.column(
        """INSERT INTO job (kind, target_id, payload, correlation_id, due_at)
           SELECT %(kind)s, unnest(%(ids)s::bigint[]), %(payload)s, %(correlation_id)s,
               now() + %(seconds)s * interval '1 second'
           ON CONFLICT DO NOTHING RETURNING id""",
        kind=kind,
        ids=target_ids,
        payload=payload or {},
        correlation_id=logs.correlation_id(),
        seconds=OVERDUE_SECONDS,
    )


def open_targets(tx: Tx, kind: JobKind) -> list[int]:
    return tx.column("SELECT target_id FROM job WHERE kind = %(kind)s AND status IN ('PENDING', 'RUNNING')", kind=kind)


def open_job_id(tx: Tx, kind: JobKind, target_id: int, *, lock: bool = False) -> int | None:
    query = f"""SELECT id FROM job WHERE kind = %(kind)s AND target_id = %(target_id)s
                AND status IN ('PENDING', 'RUNNING') {"FOR UPDATE" if lock else ""}"""
    job_id: int | None = tx.value(query, kind=kind, target_id=target_id)
    return job_id


def close(tx: Tx, job_id: int) -> None:
    """Ends an open job from outside its worker, because nothing is left for it to do."""
    query = "UPDATE job SET status = %(target)s WHERE id = %(id)s AND status = ANY(%(origins)s)"
    tx.run(query, **states.CLOSE.params, id=job_id)


def hold_back_all(tx: Tx, seconds: int) -> None:
    """Keeps the company's waiting jobs from starting for this long."""
    query = """UPDATE job SET not_before = now() + %(seconds)s * interval '1 second',
                   due_at = now() + %(seconds)s * interval '1 second'
               WHERE company_id = current_company() AND status = 'PENDING'"""
    tx.run(query, seconds=seconds)


def any_running(tx: Tx) -> bool:
    """Tells whether a worker holds a lease on one of the company's jobs."""
    query = """SELECT EXISTS (SELECT FROM job WHERE company_id = current_company()
                              AND status = 'RUNNING' AND due_at > now())"""
    return bool(tx.value(query))


def take_back(tx: Tx, job_id: int, delay_seconds: int = 0) -> JobKind:
    """Makes an open job pending, so that any worker on it loses its lease. Sends no message."""
    query = """UPDATE job SET status = %(target)s, excused = attempt, resends = 0, waits_in = NULL,
                   not_before = now() + %(delay)s * interval '1 second',
                   due_at = now() + (%(delay)s + %(overdue)s) * interval '1 second'
               WHERE id = %(id)s AND status = ANY(%(origins)s) RETURNING kind"""
    job = tx.one(query, **states.REQUEUE.params, id=job_id, delay=delay_seconds, overdue=OVERDUE_SECONDS)
    return JobKind[job["kind"]]


def take_back_overdue(tx: Tx, limit: int) -> dict[int, JobKind]:
    query = """WITH overdue AS MATERIALIZED (
                   SELECT id FROM job WHERE status = ANY(%(origins)s) AND due_at <= now()
                       AND NOT (status = 'PENDING' AND waits_in IS NOT NULL)
                   ORDER BY due_at LIMIT %(limit)s FOR UPDATE SKIP LOCKED)
               UPDATE job SET status = %(target)s, resends = resends + 1, not_before = now()
               WHERE id IN (SELECT id FROM overdue) RETURNING id, kind"""
    overdue = tx.all(query, **states.REQUEUE.params, limit=limit)
    return {job["id"]: JobKind[job["kind"]] for job in overdue}


def lock_queue(tx: Tx, queue: Queue) -> None:
    tx.lock_for_all_companies(f"queue:{queue.name}")


class Busy(NamedTuple):
    company_busy: int
    all_busy: int


def busy_workers(tx: Tx, queue: Queue) -> Busy:
    return Busy(*tx.tuples("SELECT own, total FROM busy_workers(%(kinds)s::text[])", kinds=carried_by(queue))[0])


def set_waiting(tx: Tx, queue: Queue, job_ids: list[int]) -> None:
    """Makes jobs wait for a worker, with no message. They are due at once, so the sweeper visits their company."""
    query = "UPDATE job SET waits_in = %(queue)s, due_at = now() WHERE id = ANY(%(ids)s::bigint[])"
    tx.run(query, queue=queue.name, ids=job_ids)


def take_waiting(tx: Tx, queue: Queue, limit: int) -> list[int]:
    """Ends the wait of the oldest jobs. Each resend doubles the time until the next, to spare a slow queue."""
    query = """UPDATE job SET waits_in = NULL,
                   due_at = now() + least(%(gap)s * 2 ^ least(resends, 10), %(max_gap)s) * interval '1 second'
               WHERE id = ANY(ARRAY(
                   SELECT id FROM job WHERE status = 'PENDING' AND waits_in = %(queue)s
                   ORDER BY id LIMIT %(limit)s FOR UPDATE SKIP LOCKED))
               RETURNING id"""
    return tx.column(query, queue=queue.name, limit=limit, gap=OVERDUE_SECONDS, max_gap=MAX_RESEND_GAP_SECONDS)


def lock_first_waiting(tx: Tx, queue: Queue) -> int | None:
    query = """SELECT id FROM job WHERE status = 'PENDING' AND waits_in = %(queue)s AND not_before <= now()
               ORDER BY id LIMIT 1 FOR UPDATE SKIP LOCKED"""
    job_id: int | None = tx.value(query, queue=queue.name)
    return job_id


def lock_if_due(tx: Tx, job_id: int) -> JobKind | None:
    """Enters the job's company. If the job may start now, locks it and returns its kind."""
    tx.run("SELECT enter_company(company_of_job(%(id)s))", id=job_id)
    query = "SELECT kind FROM job WHERE id = %(id)s AND status = ANY(%(origins)s) AND not_before <= now() FOR UPDATE"
    kind = tx.value(query, **states.START.params, id=job_id)
    return JobKind[kind] if kind else None


def start(tx: Tx, job_id: int, lease_seconds: int) -> JobRow:
    query = """UPDATE job SET status = %(target)s, attempt = attempt + 1, waits_in = NULL,
                   due_at = now() + %(seconds)s * interval '1 second', progress = coalesce(progress, '[]')
               WHERE id = %(id)s RETURNING *, attempt - excused AS tries"""
    return JobRow.of(tx.one(query, **states.START.params, id=job_id, seconds=lease_seconds))


def lock_attempt(tx: Tx, job: JobRow) -> bool:
    """Locks the job, and tells whether this attempt is still the one that runs it."""
    now = tx.one("SELECT status, attempt FROM job WHERE id = %(id)s FOR UPDATE", id=job.id)
    return (now["status"], now["attempt"]) == (JobStatus.RUNNING, job.attempt)


def set_status(tx: Tx, job_id: int, status: JobStatus, due_in: int, cause: Text | None = None) -> None:
    query = """UPDATE job SET status = %(status)s, error_message = %(cause)s,
                   progress = CASE WHEN %(status)s IN ('PENDING', 'RUNNING') THEN progress END,
                   not_before = due.at, due_at = due.at
               FROM (SELECT clock_timestamp() + %(due_in)s * interval '1 second' AS at) due WHERE id = %(id)s"""
    tx.run(query, id=job_id, status=status, cause=cause, due_in=due_in)


def add_progress(tx: Tx, job_id: int, part: object) -> None:
    tx.run("UPDATE job SET progress = progress || %(part)s WHERE id = %(id)s", id=job_id, part=json_rows([part]))


def update(tx: Tx, job_id: int, **columns: object) -> None:
    tx.update_many("job", [job_id], **columns)


def excuse_attempt(tx: Tx, job_id: int) -> None:
    """Keeps the last attempt from counting as a failure."""
    tx.run("UPDATE job SET excused = excused + 1, resends = 0 WHERE id = %(id)s", id=job_id)


def companies_to_sweep(tx: Tx) -> list[int]:
    return tx.column("SELECT companies_to_sweep()")


def run_upkeep(tx: Tx, function: str) -> bool:
    """Calls a maintenance function of the database, and tells whether it has more to do."""
    return tx.value(f"SELECT {function}()") is True
