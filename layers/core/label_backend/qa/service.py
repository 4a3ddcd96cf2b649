"""Clients cite facts by their place in the list. What is stored is their ids."""

from collections.abc import Sequence

from label_backend.facts import store as fact_store
from label_backend.facts.models import Fact, ImageFact
from label_backend.plumbing.database import Row, Tx
from label_backend.plumbing.errors import FieldError, Invalid
from label_backend.plumbing.identity import Caller
from label_backend.plumbing.messages import Text
from label_backend.qa import warnings
from label_backend.qa.models import Pair, QaDraft, QaSubmission, QaWorkspace
from label_backend.samples import states as sample_states
from label_backend.samples import store as samples
from label_backend.sources import units
from label_backend.sources.models import DataType
from label_backend.tasks import access, drafts, progress, results, review
from label_backend.tasks.models import Approval, Phase, Task
from label_backend.tasks.results import Result


def get(tx: Tx, caller: Caller, task_id: int) -> QaWorkspace:
    return workspace(tx, access.readable(tx, caller, task_id, Phase.QA_GENERATION))


def save(tx: Tx, caller: Caller, task_id: int, draft: QaDraft) -> QaWorkspace:
    task, result = drafts.open_draft(tx, caller, task_id, Phase.QA_GENERATION, draft)
    facts = fact_store.of_unit(tx, task["unit_id"])
    return workspace(tx, *drafts.save(tx, caller, task, result, _stored(draft.items, facts)), facts)


def submit(tx: Tx, caller: Caller, task_id: int, submission: QaSubmission) -> QaWorkspace:
    task, result = drafts.open_draft(tx, caller, task_id, Phase.QA_GENERATION, submission)
    facts = fact_store.of_unit(tx, task["unit_id"])
    pairs = _stored(_indexed(result, facts) if submission.items is None else submission.items, facts)
    task, result = drafts.submit(tx, caller, task, result, pairs, submission)
    samples.submit(tx, task, pairs if task["data_type"] == DataType.TEXT else _with_pictures(tx, task, pairs))
    return workspace(tx, task, result, facts)


def approve(tx: Tx, caller: Caller, task_id: int, request: Approval) -> QaWorkspace:
    approved = review.approve(tx, caller, task_id, Phase.QA_GENERATION, request)
    samples.review(tx, task_id, sample_states.APPROVE, caller.user_id, approval_id=approved.id)
    progress.refresh(tx, approved.source)
    return workspace(tx, approved.task, approved.result)


def reject(tx: Tx, caller: Caller, task_id: int, reason: str) -> QaWorkspace:
    task = review.reject(tx, caller, task_id, Phase.QA_GENERATION, reason)
    samples.review(tx, task_id, sample_states.REJECT, caller.user_id, reason=reason)
    return workspace(tx, task)


def workspace(
    tx: Tx, task: Row, result: Result | None = None, facts: list[Fact | ImageFact] | None = None
) -> QaWorkspace:
    result = result or results.read(tx, task["id"])
    facts = facts or fact_store.of_unit(tx, task["unit_id"])
    pairs = warnings.checked(tx, task, _indexed(result, facts), facts)
    cited = {index for pair in pairs if not pair.withdrawn for index in pair.item_indexes}
    return QaWorkspace(
        task=Task.model_validate(task),
        unit=units.shown(access.unit_of(tx, task)),
        facts=facts,
        items=pairs,
        revision=result.revision,
        is_final=result.is_final,
        generator=result.generator,
        dropped=result.dropped,
        uncovered_item_indexes=[index for index, fact in enumerate(facts) if index not in cited and not fact.retracted],
    )


def _indexed(result: Result, facts: Sequence[Fact | ImageFact]) -> list[Pair]:
    index_of = {fact.fact_id: index for index, fact in enumerate(facts)}
    return [Pair(**pair, item_indexes=[index_of[fact_id] for fact_id in pair["factIds"]]) for pair in result.items]


def _with_pictures(tx: Tx, task: Row, pairs: Sequence[Row]) -> list[Row]:
    """A sample shows the crop of its one cited fact, else the whole picture."""
    whole = access.unit_of(tx, task)["image_path"]
    crops = {fact["id"]: fact["crop_path"] for fact in fact_store.rows_of_unit(tx, task["unit_id"])}
    return [pair | {"image_path": crops[pair["factIds"][0]] if len(pair["factIds"]) == 1 else whole} for pair in pairs]


def _stored(pairs: Sequence[Pair], facts: Sequence[Fact | ImageFact]) -> list[Row]:
    if errors := [
        FieldError(f"items.{index}.itemIndexes", problem)
        for index, pair in enumerate(pairs)
        if (problem := _citation_problem(pair, facts))
    ]:
        raise Invalid(errors)
    fact_ids = [fact.fact_id for fact in facts]
    return [pair.stored(fact_ids) for pair in pairs]


def _citation_problem(pair: Pair, facts: Sequence[Fact | ImageFact]) -> Text | None:
    if max(pair.item_indexes) > (last := len(facts) - 1):
        return Text(
            f"Cites a fact that is not there; they are numbered 0 to {last}", f"引用的事实不存在，序号应为 0 到 {last}"
        )
    if retracted := [index for index in pair.item_indexes if facts[index].retracted]:
        return Text(
            f"Cites fact {retracted[0]}, which has been retracted. Remove the pair, or rewrite it without that fact",
            f"引用的事实 {retracted[0]} 已被撤回。请删除该问答对，或改写后不再引用它",
        )
    return None
