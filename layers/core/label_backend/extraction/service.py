"""The operations on an extraction task that are not steps of the workflow."""

from label_backend.ai import company_ai
from label_backend.extraction.models import Regeneration
from label_backend.graph.facts import crops, store as facts
from label_backend.plumbing.database import Tx
from label_backend.plumbing.identity import Caller, Role
from label_backend.plumbing.messages import Text
from label_backend.projects import service as projects
from label_backend.sources.rows import ImageUnitRow
from label_backend.workflow import access, copies, loading, qa_requests, states, suggestions
from label_backend.workflow.loading import LoadedTask
from label_backend.workflow.models import Generator, Phase, TaskStatus


def pre_annotate(tx: Tx, caller: Caller, task_id: int) -> LoadedTask:
    """Requests a new suggestion. The task is not locked: under AUTO a worker locks the job and suggestion first."""
    task = access.find(tx, task_id, Phase.EXTRACTION)
    if caller.role is not Role.ADMIN:
        access.require_holder(caller, task)
    states.SUGGEST.apply(task.status)
    copies.require_suggestible(task)
    projects.require_open(tx, task.project_id)
    company_ai.require_model(tx)
    suggestions.request_now(tx, task.unit_id)
    return loading.read(tx, task_id)


def regenerate_qa(tx: Tx, task_id: int, request: Regeneration) -> LoadedTask:
    task = access.find(tx, task_id, Phase.EXTRACTION, lock=True)
    if request.generator is Generator.MODEL:
        company_ai.require_model(tx, Text("Use ⟦templates¦TEMPLATE⟧.", "请改用⟦模板¦ TEMPLATE⟧。"))
    states.RETRY_QA.apply(task.qa_status)
    qa_requests.request(tx, [task], at_once=True, generator=request.generator)
    return loading.read(tx, task_id)


def with_quick_crops(tx: Tx, loaded: LoadedTask) -> LoadedTask:
    """Cuts the crops of an image that has just been approved, if they are few. QA generation cuts the others."""
    if loaded.task.status is TaskStatus.APPROVED and isinstance(unit := loaded.unit, ImageUnitRow):
        missing = [fact for fact in facts.rows_of_unit(tx, unit.id) if not fact.crop_path]
        if missing and crops.are_quick(unit, missing):
            facts.set_crops(tx, dict(crops.cut(loaded.task.id, unit, missing)))
    return loaded
