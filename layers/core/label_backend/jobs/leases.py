"""Runs jobs. One worker at a time holds a job's lease, and it can commit only while it holds the lease."""

import threading
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import dataclass

from label_backend.jobs import service as jobs, states, store
from label_backend.jobs.kinds import JobKind
from label_backend.jobs.states import JobStatus
from label_backend.jobs.store import JobRow
from label_backend.plumbing import database, logs
from label_backend.plumbing.database import Tx, transaction
from label_backend.plumbing.errors import OutOfSpace, Refusal, Transient, Unavailable
from label_backend.plumbing.logs import logger
from label_backend.plumbing.messages import Text
from label_backend.plumbing.states import Transition

LEASE_SECONDS = 300
MAX_ATTEMPTS = 5
RETRY_SECONDS = 10
RENEW_SECONDS = 30
OUTAGE_SECONDS = 60
HAND_OVER_SECONDS = 720
_LAMBDA_SECONDS = 900

_KEPT_FAILING = Text(
    f"An internal error stopped the work {MAX_ATTEMPTS} times. Try again; if it recurs, tell the operator.",
    f"内部错误导致处理连续 {MAX_ATTEMPTS} 次中断。请重试；如仍失败，请联系运维人员。",
)


class LeaseLost(Exception):
    """The job has been given to another attempt."""


class NotYet(Exception):
    """The work must wait and run later. This does not count as an attempt."""

    def __init__(self, seconds: int = 0) -> None:
        self.seconds = seconds


class Lease:
    """The right of one attempt to work on a job."""

    def __init__(self, job: JobRow, invoked_at: float) -> None:
        self.job, self.tries, self.progress = job, job.tries, list(job.progress)
        self.is_done = False
        self._invoked_at, self._taken_at = invoked_at, time.monotonic()

    @property
    def invocation_seconds(self) -> float:
        """Returns how much of Lambda's time is used, also by the jobs that the invocation did before this one."""
        return time.monotonic() - self._invoked_at

    @property
    def is_out_of_time(self) -> bool:
        """Tells whether time is nearly up. Work that can resume should then save its place and call `postponed`."""
        return self.invocation_seconds >= HAND_OVER_SECONDS

    def has_time_for(self, seconds: float) -> bool:
        return self.invocation_seconds + seconds < _LAMBDA_SECONDS

    def save_progress(self, tx: Tx, part: object) -> None:
        """Stores a part of the result, so that a later attempt does not pay for it again."""
        store.add_progress(tx, self.job.id, part)
        self.progress.append(part)
        self.made_progress(tx)

    def made_progress(self, tx: Tx) -> None:
        """Resets the count of failed attempts."""
        if self.tries > 1:
            store.update(tx, self.job.id, excused=self.job.attempt - 1)
            self.tries = 1

    @contextmanager
    def kept_alive(self) -> Iterator[None]:
        """Renews the lease during long work that has no steps. If the lease is lost, the next step raises."""
        done = threading.Event()

        def renew() -> None:
            # Stop at Lambda's time limit, so that work which hangs loses its lease.
            while not done.wait(RENEW_SECONDS) and self.invocation_seconds < _LAMBDA_SECONDS:
                with suppress(LeaseLost, Unavailable), self.step():
                    pass
            database.disconnect()

        renewer = threading.Thread(target=renew, daemon=True)
        renewer.start()
        try:
            yield
        finally:
            done.set()
            renewer.join()

    @contextmanager
    def step(self) -> Iterator[Tx]:
        """Opens a transaction for a part of the work, and extends the lease."""
        with transaction(self.job.company_id) as tx:
            self._hold(tx)
            yield tx
            store.set_status(tx, self.job.id, JobStatus.RUNNING, LEASE_SECONDS)

    @contextmanager
    def postponed(self, seconds: int) -> Iterator[Tx]:
        """Ends this attempt without a failure. The sweeper starts the next attempt after `seconds`."""
        with self.leaving(states.REQUEUE, wait=seconds) as tx:
            store.update(tx, self.job.id, excused=self.job.attempt, resends=0)
            yield tx

    def last_step(self) -> AbstractContextManager[Tx]:
        """Opens the transaction that commits the result and ends the job, so that both happen or neither does."""
        return self.leaving(states.FINISH)

    @contextmanager
    def leaving(self, transition: Transition[JobStatus], cause: Text | None = None, wait: int = 0) -> Iterator[Tx]:
        with transaction(self.job.company_id) as tx:
            self._hold(tx)
            status = transition.apply(JobStatus.RUNNING)
            store.set_status(tx, self.job.id, status, wait, cause)
            yield tx
        self.is_done = status is JobStatus.DONE
        logger.info("Attempt ended", status=status, wait_seconds=wait, ms=logs.ms_since(self._taken_at))
        if status is not JobStatus.PENDING:
            logs.count(JobsDone=int(status is JobStatus.DONE), JobsFailed=int(status is JobStatus.FAILED))

    def _hold(self, tx: Tx) -> None:
        if not store.lock_attempt(tx, self.job):
            raise LeaseLost


@dataclass(frozen=True)
class Worker:
    work: Callable[[Lease], None]
    """Must end with `last_step` or `postponed`. Errors are retried, except a Refusal that is not Transient."""
    show_failure: Callable[[Tx, Lease, Text], None]
    """Stores the cause of the failure where the API shows it."""
    top_up: Callable[[Tx], None] | None = None
    """Makes jobs for the requests that have none yet. It is called when a job has succeeded and no other waits.

    Failures are left to the sweeper's pace, so that a wrong key does not fail a million requests in minutes.
    """


def run(job_id: int, workers: Mapping[JobKind, Worker], invoked_at: float) -> None:
    """Makes one attempt at the job, and then at the company's waiting jobs, until the worker's turn is over.

    Raises only if a failure could not be recorded; SQS then delivers the message again.
    """
    with transaction(None) as tx:
        kind = store.lock_if_due(tx, job_id)
        job = store.start(tx, job_id, LEASE_SECONDS) if kind and jobs.take_turn(tx, job_id, kind) else None
    while job:
        keys = {"company_id": job.company_id, "kind": job.kind, "target_id": job.target_id, "attempt": job.attempt}
        with logs.invocation(job.correlation_id, job_id=job.id, **keys):
            logger.info("Attempt began")  # An attempt that runs out of memory or time leaves only this line.
            lease, worker, job = Lease(job, invoked_at), workers[job.kind], None
            try:
                _attempt_despite_outages(lease, worker)
            except LeaseLost:
                logger.warning("Another attempt has taken over")
            with suppress(Unavailable):  # After an outage, the sweeper does this.
                job = _start_next(lease, worker.top_up if lease.is_done else None)


def _start_next(ended: Lease, top_up: Callable[[Tx], None] | None) -> JobRow | None:
    with transaction(ended.job.company_id) as tx:
        turn = jobs.continue_turn(tx, ended.job.kind.queue, ended.invocation_seconds)
        if turn.next_job_id:
            return store.start(tx, turn.next_job_id, LEASE_SECONDS)
    if top_up and turn.has_run_out:
        with transaction(ended.job.company_id) as tx:
            top_up(tx)
    return None


def _attempt_despite_outages(lease: Lease, worker: Worker) -> None:
    """Waits briefly for a database that is down when the attempt fails, to end the attempt.

    Otherwise the job would count as running until its lease ends, and keep the company's other jobs from that worker.
    """
    try:
        return _attempt(lease, worker)
    except Unavailable:
        gives_up_at = time.monotonic() + OUTAGE_SECONDS
        while time.monotonic() < gives_up_at and lease.has_time_for(OUTAGE_SECONDS):
            time.sleep(1)
            with suppress(Unavailable), lease.leaving(states.REQUEUE):
                return None
        raise


def _attempt(lease: Lease, worker: Worker) -> None:
    cause = _KEPT_FAILING
    # If the limit is already passed, the earlier attempts were killed, for example for lack of memory or time.
    if lease.tries <= MAX_ATTEMPTS:
        try:
            return worker.work(lease)
        except LeaseLost:
            raise
        except (NotYet, OutOfSpace) as wait:  # A full disk lasts until a person acts, and is not the job's fault.
            if isinstance(wait, OutOfSpace):
                logs.fault("A job waits for space")
            return _try_again(lease, wait.seconds if isinstance(wait, NotYet) else 0, has_failed=False)
        except Exception as error:
            if isinstance(error, Refusal):
                cause = error.text
            if isinstance(error, Transient) or not isinstance(error, Refusal):
                logs.fault("A job's attempt failed")
                if lease.tries < MAX_ATTEMPTS:
                    asked = error.retry_after if isinstance(error, Transient) else 0
                    return _try_again(lease, max(RETRY_SECONDS * 2**lease.tries, asked), has_failed=True)
    with lease.leaving(states.FAIL, cause) as tx:
        return worker.show_failure(tx, lease, cause)


def _try_again(lease: Lease, seconds: int, *, has_failed: bool) -> None:
    with lease.leaving(states.REQUEUE, wait=seconds) as tx:
        if not has_failed:
            store.excuse_attempt(tx, lease.job.id)
        jobs.wake_after(tx, lease.job, seconds)
