"""Requests suggestions from a model. A PENDING row is the request; only a few in a company have jobs at any time.

So importing a million records does not send a million messages, or keep other companies waiting for days.
"""

from label_backend.ai import company_ai, operator
from label_backend.jobs import service as jobs, store as job_store
from label_backend.jobs.kinds import JobKind
from label_backend.plumbing.database import Tx
from label_backend.sources import suggestion_store

# Workers make more jobs when these run out. While jobs fail, only the sweeper does, once a minute.
JOBS_FOR_EACH_SLOT = 50
MAX_JOBS = 800  # Under the sweeper's own limit, which the other kinds of job share.


def request_for(tx: Tx, task_ids: list[int]) -> None:
    """Asks for the suggestions of new tasks. A unit that came with items keeps them."""
    if task_ids and company_ai.has_model(tx):
        unit_ids = sorted(suggestion_store.request_missing(tx, task_ids))
        jobs.enqueue_many(tx, JobKind.SUGGEST, unit_ids[: jobs_allowed(job_store.open_targets(tx, JobKind.SUGGEST))])


def request_now(tx: Tx, unit_id: int) -> None:
    """Asks for one suggestion that a person is waiting for."""
    jobs.enqueue(tx, JobKind.SUGGEST_NOW, unit_id)  # Lock the job before the suggestion, as the worker does.
    suggestion_store.request_again(tx, [unit_id])


def accept_ready(tx: Tx, task_ids: list[int]) -> None:
    """Enqueues a job to approve, under the policy AUTO, the suggestions that new tasks came with, as records do."""
    if ready := suggestion_store.ready_among(tx, task_ids):
        jobs.enqueue(tx, JobKind.ACCEPT_SUGGESTIONS, ready[0], {"task_ids": ready})


def enqueue_pending(tx: Tx) -> None:
    """Enqueues jobs for as many pending requests as the company's job limit allows."""
    queued = job_store.open_targets(tx, JobKind.SUGGEST)
    if unit_ids := suggestion_store.requested(tx, queued, jobs_allowed(queued)):
        jobs.enqueue_unless_urgent(tx, JobKind.SUGGEST, unit_ids, JobKind.SUGGEST_NOW)


def jobs_allowed(queued: list[int]) -> int:
    return max(min(JOBS_FOR_EACH_SLOT * operator.max_calls(), MAX_JOBS) - len(queued), 0)
