from label_backend.ai import operator
from label_backend.config import service as config
from label_backend.extraction import conformance, items
from label_backend.extraction.models import (
    ExtractionDraft,
    ExtractionSubmission,
    ExtractionWorkspace,
    QaGeneration,
    Regeneration,
    Suggestion,
)
from label_backend.facts import crops
from label_backend.facts import store as facts
from label_backend.plumbing import jobs
from label_backend.plumbing.database import Row, Tx
from label_backend.plumbing.identity import Caller, Role
from label_backend.plumbing.messages import Text
from label_backend.plumbing.states import Transition
from label_backend.sources import units
from label_backend.tasks import access, drafts, progress, results, review, states, suggestions
from label_backend.tasks import store as tasks
from label_backend.tasks.models import Approval, Generator, Phase, QaStatus, Task
from label_backend.tasks.results import Result


def get(tx: Tx, caller: Caller, task_id: int) -> ExtractionWorkspace:
    return workspace(tx, access.readable(tx, caller, task_id, Phase.EXTRACTION))


def save(tx: Tx, caller: Caller, task_id: int, draft: ExtractionDraft) -> ExtractionWorkspace:
    task, result = drafts.open_draft(tx, caller, task_id, Phase.EXTRACTION, draft)
    unit = access.unit_of(tx, task)
    task, result = drafts.save(tx, caller, task, result, items.checked(draft.items, unit, complete=False))
    results.credit_suggestion(tx, task_id, unit["suggestion"], result.items)
    return workspace(tx, task, result, unit)


def submit(tx: Tx, caller: Caller, task_id: int, submission: ExtractionSubmission) -> ExtractionWorkspace:
    task, result = drafts.open_draft(tx, caller, task_id, Phase.EXTRACTION, submission)
    unit = access.unit_of(tx, task)
    shown = result.items if submission.nothing_to_label else _current(result, unit)  # That declines a suggestion.
    stored = items.checked(shown if submission.items is None else submission.items, unit, complete=True)
    if ontology := config.ontology(tx, task["project_id"]):
        stored = conformance.required(stored, ontology)
    task, result = drafts.submit(tx, caller, task, result, stored, submission)
    results.credit_suggestion(tx, task_id, unit["suggestion"], stored)
    return workspace(tx, task, result, unit)


def approve(tx: Tx, caller: Caller, task_id: int, request: Approval) -> ExtractionWorkspace:
    approved = review.approve(tx, caller, task_id, Phase.EXTRACTION, request)
    task, unit = approved.task, access.unit_of(tx, approved.task)
    if approved.result.items:
        facts.insert_approved(tx, task_id, approved.id)
        if unit["image_path"] and crops.are_quick(unit, boxed := facts.rows_of_unit(tx, unit["id"])):
            facts.set_crops(tx, dict(crops.cut(task_id, unit, boxed)))
        task = _queue_qa(tx, task, states.QUEUE_QA)
    progress.refresh(tx, approved.source)
    return workspace(tx, task, approved.result, unit)


def reject(tx: Tx, caller: Caller, task_id: int, reason: str) -> ExtractionWorkspace:
    return workspace(tx, review.reject(tx, caller, task_id, Phase.EXTRACTION, reason))


def pre_annotate(tx: Tx, caller: Caller, task_id: int) -> ExtractionWorkspace:
    if caller.role is Role.ADMIN:
        task = access.find(tx, task_id, Phase.EXTRACTION)
    else:
        task = access.held(tx, caller, task_id, Phase.EXTRACTION)
    states.SUGGEST.apply(task["status"])
    operator.require_model()
    suggestions.request_afresh(tx, task["unit_id"])
    return workspace(tx, task)


def regenerate_qa(tx: Tx, task_id: int, request: Regeneration) -> ExtractionWorkspace:
    task = access.find(tx, task_id, Phase.EXTRACTION, lock=True)
    if request.generator is Generator.MODEL:
        operator.require_model(Text("Use TEMPLATE.", "请改用 TEMPLATE。"))
    return workspace(tx, _queue_qa(tx, task, states.RETRY_QA, request.generator))


def workspace(tx: Tx, task: Row, result: Result | None = None, unit: Row | None = None) -> ExtractionWorkspace:
    result, unit = result or results.read(tx, task["id"]), unit or access.unit_of(tx, task)
    has_crops = result.is_final and unit["image_path"]
    qa_task = (
        tasks.find_for_unit(tx, task["unit_id"], Phase.QA_GENERATION) if task["qa_status"] == QaStatus.DONE else None
    )
    return ExtractionWorkspace(
        task=Task.model_validate(task),
        unit=units.shown(unit),
        items=facts.of_unit(tx, unit["id"]) if has_crops else _current(result, unit),
        revision=result.revision,
        is_final=result.is_final,
        suggestion=Suggestion.model_validate(unit["suggestion"] or {}),
        qa_generation=QaGeneration(
            status=task["qa_status"], qa_task_id=qa_task and qa_task["id"], error_message=task["qa_error"]
        ),
    )


def _queue_qa(tx: Tx, task: Row, transition: Transition[QaStatus], generator: Generator | None = None) -> Row:
    task = tasks.update(tx, task, qa_status=transition.apply(task["qa_status"]), qa_error=None)
    generator = generator if operator.has_model() else Generator.TEMPLATE
    jobs.enqueue(tx, jobs.JobKind.GENERATE_QA, task["id"], {"generator": generator})
    return task


def _current(result: Result, unit: Row) -> list[Row]:
    """A suggestion stands in only until a person saves."""
    return result.items if result.id or not unit["suggestion"] else list(unit["suggestion"]["items"])
