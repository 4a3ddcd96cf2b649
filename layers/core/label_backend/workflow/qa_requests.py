"""Requests QA pairs for an approved extraction. A PENDING `qa_status` is the request.

A single approval enqueues its job at once. After many approvals, only a few of a company's requests have jobs at
any time, as with suggestions.
"""

from collections.abc import Sequence
from dataclasses import replace

from label_backend.ai import company_ai
from label_backend.jobs import service as jobs, store as job_store
from label_backend.jobs.kinds import JobKind
from label_backend.plumbing.database import Tx
from label_backend.workflow import states, store, suggestions
from label_backend.workflow.models import Generator, Kind, QaStatus
from label_backend.workflow.rows import TaskRow


def request(
    tx: Tx, tasks: Sequence[TaskRow], *, at_once: bool, generator: Generator | None = None
) -> dict[int, TaskRow]:
    """Requests pairs for locked tasks, and returns the changed ones by their ids.

    A request that is already pending is enough, because its job reads the latest facts.
    """
    changed = {
        task.id: replace(task, qa_status=states.QUEUE_QA.target, qa_error=None)
        for task in tasks
        if task.qa_status in states.QUEUE_QA.origins
    }
    if changed:
        store.update_many(tx, list(changed), qa_status=states.QUEUE_QA.target, qa_error=None)
    if changed and at_once:
        generator = generator if company_ai.has_model(tx) else Generator.TEMPLATE
        jobs.enqueue_many(tx, JobKind.GENERATE_QA, list(changed), {"generator": generator})
    return changed


def note_paired(tx: Tx, task: TaskRow, fact_ids: list[int]) -> TaskRow:
    """Marks the facts that have had pairs, so that pairs which a person removed stay removed at the next request."""
    return store.update(tx, task, last_paired_fact_id=max(fact_ids)) if task.qa_status == QaStatus.DONE else task


def enqueue_pending(tx: Tx) -> None:
    """Enqueues jobs for as many pending requests as the company's job limit allows."""
    queued = job_store.open_targets(tx, JobKind.GENERATE_QA)
    limit = suggestions.jobs_allowed(queued) if company_ai.has_model(tx) else max(suggestions.MAX_JOBS - len(queued), 0)
    if task_ids := store.awaiting_pairs(tx, Kind.EXTRACTION, queued, limit):
        jobs.enqueue_many(tx, JobKind.GENERATE_QA, task_ids)
