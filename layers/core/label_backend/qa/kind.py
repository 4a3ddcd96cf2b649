"""The tasks whose items are pairs. Each submitted pair becomes a sample."""

from abc import abstractmethod
from collections.abc import Callable, Sequence
from enum import Enum, auto
from typing import ClassVar

from label_backend.datasets.recall import service as recall
from label_backend.datasets.samples import states, store as samples
from label_backend.datasets.samples.models import SampleStatus
from label_backend.datasets.samples.rows import TaskSampleRow
from label_backend.graph.facts import store as facts
from label_backend.graph.facts.models import WithdrawalCause
from label_backend.plumbing.database import Json, Tx
from label_backend.plumbing.errors import Code, Refusal
from label_backend.plumbing.identity import Caller
from label_backend.qa import checks, redrafts, warnings, workspace
from label_backend.qa.models import CheckedPair, Pair, QaWorkspace, indexed
from label_backend.qa.pairs import citable, samples_of, stored, submittable, with_saved_rewordings
from label_backend.sources.models import DataType
from label_backend.sources.rows import ImageUnitRow
from label_backend.workflow import access, versions
from label_backend.workflow.kinds import TaskKind
from label_backend.workflow.loading import LoadedTask
from label_backend.workflow.review import Approved, Outcome, Verdict
from label_backend.workflow.rows import ResultRow, TaskRow


class Use(Enum):
    """What pairs are sent for. Each use asks more of them than the one before."""

    CHECK = auto()
    SAVE = auto()
    SUBMIT = auto()


class PairTask(TaskKind):
    """What tasks on facts and tasks on passages share. They differ in what a pair rests on."""

    compares_questions: ClassVar = True
    approves_in_part: ClassVar = True

    @abstractmethod
    def stored(self, tx: Tx, loaded: LoadedTask, pairs: Sequence[Pair] | None, use: Use) -> list[Json]:
        """Checks what the pairs rest on, and returns their stored form. None stands for the saved pairs."""

    def check_items(self, tx: Tx, loaded: LoadedTask, given: Sequence[Pair] | None, *, complete: bool) -> list[Json]:
        whole = None if given is None else with_saved_rewordings(given, loaded.result.items)
        pairs = self.stored(tx, loaded, whole, Use.SUBMIT if complete else Use.SAVE)
        return submittable(tx, loaded.task, pairs) if complete else pairs

    def check_unsaved(self, tx: Tx, loaded: LoadedTask, given: Sequence[Pair]) -> list[CheckedPair]:
        pairs = self.stored(tx, loaded, with_saved_rewordings(given, loaded.result.items), Use.CHECK)
        return warnings.checked_unsaved(tx, loaded.task, pairs, citable(tx, loaded.task))

    def submit(self, tx: Tx, task: TaskRow, items: Sequence[Json]) -> None:
        _submit(tx, task, items)

    def part_to_approve_unreviewed(self, tx: Tx, task: TaskRow, result: ResultRow) -> list[Json] | None:
        """Returns the new pairs without warnings, or None if no new pair has any. The others wait for a reviewer."""
        matched, _ = versions.match(samples.of_task(tx, task.id), result.items)
        checked = warnings.checked(tx, task, result, citable(tx, task), checks.SUBMIT_BUDGET)
        new = [
            (sample, pair)
            for sample, pair in zip(matched, checked, strict=True)
            if sample and sample.status is SampleStatus.PENDING_REVIEW
        ]
        clean = [sample.item_json for sample, pair in new if not pair.warnings]
        return None if len(clean) == len(new) else clean

    def approve(self, tx: Tx, approvals: Sequence[Approved], *, at_once: bool) -> list[Outcome]:
        """Approves the pairs' samples, and withdraws those that only an earlier approval had."""
        for approved in approvals:
            if approved.submitted is not None:
                _submit(tx, approved.task, approved.result.items, approved.corrector_of)
        known = samples.of_tasks(tx, [approved.task.id for approved in approvals])
        outcomes, approval_ids = [], dict[int, int]()
        for approved in approvals:
            matched, left = versions.match(known[approved.task.id], approved.result.items)
            approval_ids |= dict.fromkeys(_newly_approved(approved, matched), approved.id)
            withdrawn = _settle_earlier(tx, approved, list(filter(None, matched)), left)
            outcomes.append(Outcome(approved.task, approved.result, withdrawn))
        samples.approve(tx, approval_ids, states.APPROVE, approvals[0].verdict.reviewer_id)
        return outcomes

    def reject(self, tx: Tx, task: TaskRow, result: ResultRow, reviewer: Caller, reason: str) -> list[int]:
        """Rejects the waiting samples, and withdraws those of this submission that the policy AUTO had approved."""
        samples.reject(tx, task.id, reviewer.user_id, reason)
        if withdrawn := samples.approved_automatically(tx, task.id, result.revision) if task.was_approved else []:
            recall.withdraw_in_review(tx, withdrawn, WithdrawalCause.REJECTED, reviewer.user_id, reason)
        return withdrawn

    def discard(self, tx: Tx, task_ids: list[int]) -> None:
        samples.discard(tx, task_ids)

    def workspace(self, tx: Tx, loaded: LoadedTask) -> QaWorkspace:
        return workspace.of(tx, loaded, with_proposal=True)


class FactQa(PairTask):
    """The task whose pairs cite the facts of a unit's extraction."""

    reads_text: ClassVar = False

    def stored(self, tx: Tx, loaded: LoadedTask, pairs: Sequence[Pair] | None, use: Use) -> list[Json]:
        cited = citable(tx, loaded.task)
        pairs = indexed(loaded.result.items, cited) if pairs is None else pairs
        return stored(pairs, cited, may_cite_retracted=use is Use.CHECK)

    def approve(self, tx: Tx, approvals: Sequence[Approved], *, at_once: bool) -> list[Outcome]:
        for approved in approvals:
            if approved.part is None:  # After an automatic approval, the sweeper enqueues the job for any new pairs.
                is_awaited = at_once and approved.verdict.reviewer is not None
                redrafts.resume(tx, approved.task, approved.result.items, at_once=is_awaited)
        return super().approve(tx, approvals, at_once=at_once)


def _newly_approved(approved: Approved, matched: Sequence[TaskSampleRow | None]) -> list[int]:
    waiting = [sample for sample in matched if sample and sample.status is SampleStatus.PENDING_REVIEW]
    chosen = waiting if approved.part is None else filter(None, versions.match(waiting, approved.part)[0])
    return [sample.id for sample in chosen]


def _settle_earlier(
    tx: Tx, approved: Approved, kept: Sequence[TaskSampleRow], left: Sequence[TaskSampleRow]
) -> list[int]:
    """Confirms the samples that earlier approvals made and this one keeps. Withdraws the others, and returns them."""
    verdict = approved.verdict
    confirmed = {sample.id: approved.id for sample in kept if _is_improved(sample, verdict)}
    samples.approve(tx, confirmed, states.CONFIRM, verdict.reviewer_id)
    if approved.part is None:
        samples.release(tx, [sample.id for sample in kept if sample.status is SampleStatus.HELD])
    if replaced := [sample.id for sample in left if sample.status in (SampleStatus.APPROVED, SampleStatus.HELD)]:
        user_id = verdict.reviewer_id or approved.result.submitted_by
        recall.withdraw_in_review(tx, replaced, WithdrawalCause.CORRECTED, user_id)
    return replaced


def _is_improved(sample: TaskSampleRow, verdict: Verdict) -> bool:
    mode = sample.pair_review_mode
    return sample.status is SampleStatus.APPROVED and bool(mode and verdict.improves_on(mode, sample.author_ids or ()))


def _submit(
    tx: Tx, task: TaskRow, pairs: Sequence[Json], corrector_of: Callable[[Json], int | None] = lambda _: None
) -> None:
    new = [
        pair | {"pair_index": index, "corrected_by": corrector_of(pair)}
        for index, (pair, sample) in enumerate(zip(pairs, samples_of(tx, task, pairs), strict=True))
        if not sample or sample.status in states.RESUBMIT.origins
    ]
    samples.submit(tx, task, new if task.data_type == DataType.TEXT else _with_images(tx, task, new))


def _with_images(tx: Tx, task: TaskRow, pairs: Sequence[Json]) -> list[Json]:
    """Adds each pair's image: the fact's crop if the pair cites one fact, and otherwise the whole image."""
    unit = access.unit_of(tx, task)
    whole = unit.image_path if isinstance(unit, ImageUnitRow) else None
    crops = {fact.id: fact.crop_path for fact in facts.rows_of_unit(tx, task.unit_id)}
    shown = [pair | {"image_path": crops[pair["factIds"][0]] if len(pair["factIds"]) == 1 else whole} for pair in pairs]
    if not all(pair["image_path"] for pair in shown):
        raise Refusal(
            Code.SOURCE_NOT_READY,
            "A corrected fact has no crop yet. Save the pairs, and submit ⟦in a moment¦"
            "once the extraction's qaGeneration is DONE⟧.",
            "更正后的事实尚未生成裁剪图。请先保存，⟦稍后¦待抽取任务的 qaGeneration 变为 DONE 后⟧再提交。",
        )
    return shown
