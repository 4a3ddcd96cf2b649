"""Has a model draft one passage task's pairs. It never replaces a person's work."""

from label_backend.ai import calls, company_ai, failures, providers
from label_backend.ai.calls import Call
from label_backend.ai.operator import ProviderName
from label_backend.ai.purposes import Purpose
from label_backend.jobs.kinds import JobKind
from label_backend.jobs.leases import Lease, Worker
from label_backend.passages import proposals
from label_backend.plumbing.database import Json, Tx
from label_backend.plumbing.messages import Text
from label_backend.projects import service as projects
from label_backend.qa import checks
from label_backend.sources.rows import TextUnitRow
from label_backend.workflow import (
    access,
    locks,
    passage_requests,
    result_store as results,
    review,
    states,
    steps,
    store as tasks,
)
from label_backend.workflow.models import MAX_ITEMS, QaStatus, TaskStatus
from label_backend.workflow.rows import TaskRow


def _draft(lease: Lease) -> None:
    with lease.step() as tx:
        task, call = access.find(tx, lease.job.target_id), None
        if task.qa_status is QaStatus.PENDING and not task.source_deleted_at and company_ai.has_model(tx):
            unit, urgent = access.unit_of(tx, task), lease.job.kind is JobKind.DRAFT_PASSAGE_NOW
            context = access.context_of(task, unit)
            call = calls.prepare(
                tx, Purpose.QA_FROM_PASSAGE, task, task.id, task.ai_model, urgent=urgent, context=context
            )
    if call is None:
        return _leave_to_a_person(lease)
    assert isinstance(unit, TextUnitRow)
    try:
        with lease.kept_alive():
            entries = providers.of(call.endpoint).write_passage_pairs(call, unit.text)
    except failures.Permanent as failure:
        is_not_offered = failure.status in failures.NOT_OFFERED and call.endpoint.provider is ProviderName.SERVICE
        if is_not_offered and not call.urgent:  # A person who asked for the draft is told why there is none.
            return _leave_to_a_person(lease)
        raise
    pairs = proposals.usable(entries, unit.text)
    if entries and not pairs:
        raise failures.unusable(
            "The model wrote no usable pair; each needs a question, an answer and quotes that are in the passage.",
            "模型没有写出可用的问答对：每对都须有问题、答案和确实出自原文的引文。",
        )
    with lease.last_step() as tx:
        return _deliver(tx, task, call, pairs, len(entries) - len(pairs))


def _deliver(tx: Tx, task: TaskRow, call: Call, pairs: list[Json], dropped: int) -> None:
    automatic = review.is_automatic(tx, task.project_id, task.phase)
    with locks.source_and_task(tx, task, questions=automatic) as task:
        if task.qa_status is not QaStatus.PENDING:  # It was submitted or cancelled during the call.
            return
        task = tasks.update(tx, task, qa_status=states.FINISH_QA.apply(task.qa_status))
        if task.contributor_ids or task.past_contributor_ids or task.was_approved:
            earlier = results.proposal(tx, task.id) or []  # The saved work may have used these.
            offered = earlier + [pair for pair in pairs if pair not in earlier]
            results.credit_model(tx, task.id, call.model, call.prompt_sha256, offered[-MAX_ITEMS:])
            return
        result = results.write_draft(tx, task.id, results.Drafted(pairs, dropped, call.model, call.prompt_sha256))
        is_free = task.status is TaskStatus.UNCLAIMED and not (task.reject_reason or task.reopen_reason)
        if automatic and is_free and not projects.find(tx, task.project_id).archived:
            steps.submit_unheld_locked(tx, task, result, at_once=False)
        else:  # Check the pairs now, so that whoever opens the task need not wait for the checks.
            checks.findings(tx, task.id, result, [], checks.SUBMIT_BUDGET)


def _leave_to_a_person(lease: Lease) -> None:
    with lease.last_step() as tx:
        task = access.find(tx, lease.job.target_id, lock=True)
        if task.qa_status in states.DROP_QA.origins:
            tasks.update(tx, task, qa_status=states.DROP_QA.target)


def _show_failure(tx: Tx, lease: Lease, cause: Text) -> None:
    task = access.find(tx, lease.job.target_id, lock=True)
    if task.qa_status in states.FAIL_QA.origins:
        tasks.update(tx, task, qa_status=states.FAIL_QA.target, qa_error=cause)


DRAFT_PASSAGE = Worker(_draft, _show_failure, passage_requests.enqueue_pending)
DRAFT_PASSAGE_NOW = Worker(_draft, _show_failure)
