"""Requests a model's pairs for passage tasks. A PENDING `qa_status` is the request, paced as suggestions are."""

from label_backend.jobs import service as jobs, store as job_store
from label_backend.jobs.kinds import JobKind
from label_backend.plumbing.database import Tx
from label_backend.projects import store as projects
from label_backend.workflow import states, store, suggestions
from label_backend.workflow.models import Kind


def request(tx: Tx, task_ids: list[int]) -> None:
    """Requests pairs for locked tasks. `enqueue_pending` then gives them jobs."""
    store.update_many(tx, task_ids, qa_status=states.QUEUE_QA.target, qa_error=None)


def enqueue_new(tx: Tx, task_ids: list[int]) -> None:
    """Enqueues jobs for as many of these new tasks as the company's job limit allows."""
    allowed = suggestions.jobs_allowed(job_store.open_targets(tx, JobKind.DRAFT_PASSAGE))
    jobs.enqueue_many(tx, JobKind.DRAFT_PASSAGE, task_ids[:allowed])


def enqueue_pending(tx: Tx) -> None:
    """Enqueues jobs for as many pending requests as the company's job limit allows. Archived projects wait."""
    queued = job_store.open_targets(tx, JobKind.DRAFT_PASSAGE)
    limit = suggestions.jobs_allowed(queued)
    if task_ids := store.awaiting_pairs(tx, Kind.PASSAGE_QA, queued, limit, projects.archived_ids(tx)):
        jobs.enqueue_unless_urgent(tx, JobKind.DRAFT_PASSAGE, task_ids, JobKind.DRAFT_PASSAGE_NOW)
