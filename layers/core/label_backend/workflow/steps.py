"""The steps of the workflow, which are the same for every kind of task.

Each step takes its locks, changes the status, writes the history, and calls the task's kind for the rest. A function
whose name ends in `_locked` is for a caller that is already inside one of the blocks of `locks.py`.
"""

from collections.abc import Sequence
from dataclasses import replace

from label_backend.plumbing.database import NOW, Json, Tx
from label_backend.plumbing.errors import Code, Invalid, Refusal
from label_backend.plumbing.identity import Caller
from label_backend.plumbing.states import Transition
from label_backend.projects import service as projects
from label_backend.sources import suggestion_store
from label_backend.sources.rows import SuggestionRow, TextUnitRow
from label_backend.webhooks import events
from label_backend.workflow import (
    access,
    approval_store,
    copies,
    kinds,
    loading,
    locks,
    result_store,
    review,
    states,
    store,
    versions,
)
from label_backend.workflow.causes import Cause, Why
from label_backend.workflow.loading import LoadedTask
from label_backend.workflow.models import (
    Approval,
    Cancellation,
    Phase,
    Rejection,
    Reopening,
    Revised,
    Submitted,
    TaskStatus,
)
from label_backend.workflow.review import Approved, Outcome, Submission, Verdict
from label_backend.workflow.rows import ResultRow, TaskRow


def read(tx: Tx, caller: Caller, task_id: int, phase: Phase | None = None) -> LoadedTask:
    loaded = loading.read(tx, task_id, phase)
    access.readable(caller, loaded.task)
    return copies.as_seen_by(caller, loaded)


def save(tx: Tx, caller: Caller, task_id: int, phase: Phase, request: Revised, given: Sequence[object]) -> LoadedTask:
    loaded = loading.lock(tx, task_id, phase)
    _check_writable(caller, loaded, states.SAVE, request)
    items = kinds.of(loaded.task).check_items(tx, loaded, given, complete=False)
    task = store.update(tx, loaded.task, active_at=NOW, contributor_ids=_contributors_with(caller, loaded.task))
    result = result_store.write(tx, task_id, items, loaded.result.revision + 1)
    result_store.credit_suggestion(tx, task_id, suggestion_of(loaded), items)
    return replace(loaded, task=task, result=result)


def submit(
    tx: Tx, caller: Caller, task_id: int, phase: Phase, request: Submitted, given: Sequence[object] | None
) -> LoadedTask:
    """Sends the items to review. Under the policy AUTO, it approves them too, unless the task is a copy."""
    if loaded := loading.lock_unless_automatic(tx, task_id, phase):
        return _submit(tx, caller, loaded, request, given)
    with locks.for_approval(tx, access.find(tx, task_id, phase), automatic=True):
        loaded = _submit(tx, caller, loading.read(tx, task_id), request, given)
        if loaded.task.is_copy:
            if not loaded.task.is_check:
                copies.gather(tx, loaded.task.unit_id)
            return loaded
        return replace(loaded, **_approve_unreviewed(tx, loaded.task, loaded.result, at_once=True)._asdict())


def approve(
    tx: Tx, caller: Caller, task_id: int, phase: Phase, request: Approval, given: Sequence[object] | None
) -> LoadedTask:
    """Approves the submitted items, or `given`, which is the whole list with the reviewer's corrections."""
    with locks.for_approval(tx, access.find(tx, task_id, phase)) as task:
        verdict, loaded = review.verdict_of(tx, caller, task), loading.read(tx, task_id)
        submitted = loaded.result.items
        _check_revision(loaded.result, request)
        items = submitted if given is None else kinds.of(task).check_items(tx, loaded, given, complete=True)
        if request.nothing_to_label or submitted:  # Approving the empty list that was submitted is no mistake.
            _check_emptiness(items, request.nothing_to_label)
        submission = Submission(task, loaded.result)
        if given is not None and versions.differ(items, submitted):
            submission = _correct(tx, caller, task, loaded.result, items)
        if submission.before_corrections is not None:
            verdict = replace(verdict, why=Why(cause=Cause.CORRECTED_BY_REVIEWER))
        (outcome,) = approve_locked(tx, [submission], verdict, at_once=True)
        return replace(loaded, **outcome._asdict())


def reject(tx: Tx, caller: Caller, task_id: int, phase: Phase, request: Rejection) -> LoadedTask:
    with locks.for_rejection(tx, access.find(tx, task_id, phase)) as task:
        states.REJECT.apply(task.status)
        review.required_mode(tx, caller, task)
        loaded = loading.read(tx, task_id)
        _check_revision(loaded.result, request)
        if task.is_side_by_side:
            return replace(loaded, task=copies.send_back(tx, caller, task, request.reason))
    task = store.move(tx, task, states.REJECT, caller, Why(reason=request.reason), reject_reason=request.reason)
    if task.claimed_by is None:
        task = store.move(tx, task, states.RETURN_UNHELD, None, Why(cause=Cause.NO_HOLDER))
    withdrawn = kinds.of(task).reject(tx, task, loaded.result, caller, request.reason)
    return replace(loaded, task=task, withdrawn_sample_ids=withdrawn)


def cancel(tx: Tx, caller: Caller, task_id: int, request: Cancellation) -> TaskRow:
    with locks.source_and_task(tx, access.find_live(tx, task_id)) as task:
        access.require_expected_status(task, request)
        states.CANCEL.apply(task.status)
        cancel_locked(tx, caller, [task], Why.from_reason(request.reason))
    return access.find(tx, task_id)


def reopen(tx: Tx, caller: Caller, task_id: int, request: Reopening) -> TaskRow:
    with locks.source_and_task(tx, access.find_live(tx, task_id)) as task:
        access.require_expected_status(task, request)
        projects.require_open(tx, task.project_id)
        access.require_current_unit(tx, task)
        copies.require_reopenable(tx, task)
        return reopen_locked(tx, caller, task, Why(reason=request.reason))


def approve_locked(
    tx: Tx, submissions: Sequence[Submission], verdict: Verdict, *, at_once: bool = False
) -> list[Outcome]:
    """Approves whole tasks of one kind. Every such approval comes here: a reviewer's, a bulk action's or AUTO's."""
    for task, _, _ in submissions:
        if task.is_side_by_side:
            copies.approve_all(tx, task)
    tasks = store.approve(tx, [one.task for one in submissions], verdict.reviewer, verdict.why)
    events.announce(tx, events.Event.TASK_APPROVED, *(task.event_payload for task in tasks))
    approval_ids, approvals = approval_store.finalize(tx, submissions, verdict), []
    for task, (_, result, given) in zip(tasks, submissions, strict=True):
        identities = None if given is None else frozenset(map(versions.identity, given))
        approvals.append(Approved(approval_ids[task.id], task, replace(result, is_final=True), verdict, identities))
    return kinds.of(tasks[0]).approve(tx, approvals, at_once=at_once)


def submit_unheld_locked(tx: Tx, task: TaskRow, result: ResultRow, *, at_once: bool) -> None:
    """Submits what a model or a template has drafted for a free task, and approves it under the policy AUTO."""
    task = store.move(tx, task, states.SUBMIT_UNHELD, None, submitted_at=NOW, reject_reason=None)
    kinds.of(task).submit(tx, task, result.items)
    events.announce(tx, events.Event.TASK_SUBMITTED, task.event_payload)
    _approve_unreviewed(tx, task, result, at_once=at_once)


def cancel_locked(tx: Tx, caller: Caller | None, tasks: Sequence[TaskRow], why: Why | None) -> None:
    """Cancels the tasks. Facts and samples from their earlier approvals stay."""
    store.cancel(tx, caller, [task.id for task in tasks], why)
    suggestion_store.withdraw(tx, *(task.unit_id for task in tasks if kinds.of(task).uses_suggestion))
    for kind in set(map(kinds.of, tasks)):
        kind.discard(tx, [task.id for task in tasks if kinds.of(task) is kind])
    if held := [task.id for task in tasks if task.claimed_by]:
        locks.release_claims(held)
    copies.follow_cancellation(tx, caller, tasks)


def reopen_locked(tx: Tx, caller: Caller | None, task: TaskRow, why: Why) -> TaskRow:
    """Returns the task to the pool. What was approved stays until the next approval."""
    is_approved = task.status is TaskStatus.APPROVED
    present, past = ([], []) if is_approved else (task.contributor_ids, task.past_contributor_ids)
    if caller:  # Earlier contributors may review the task only if a person, not the system, reopened it.
        present, past = [], sorted({*present, *past})
    columns = dict.fromkeys(("claimed_by", "claimed_at", "submitted_at", "completed_at", "reject_reason")) | {
        "reopen_reason": why.note,
        "why_reopened": why.stored,
        "contributor_ids": present,
        "past_contributor_ids": past,
        "was_approved": task.was_approved or is_approved,
    }
    kinds.of(task).discard(tx, [task.id])
    task = replace(store.move(tx, task, states.REOPEN, caller, why, **columns), is_gold=False)
    if task.overlap > 1 and not task.is_copy:
        copies.close(tx, caller, task)
    result_store.reopen(tx, task.id)
    locks.release_claims([task.id])
    return task


def suggestion_of(loaded: LoadedTask) -> SuggestionRow | None:
    return loaded.unit.suggestion if kinds.of(loaded.task).uses_suggestion and loaded.task.overlap == 1 else None


def _submit(
    tx: Tx, caller: Caller, loaded: LoadedTask, request: Submitted, given: Sequence[object] | None
) -> LoadedTask:
    _check_writable(caller, loaded, states.SUBMIT, request)
    task, kind, suggestion = loaded.task, kinds.of(loaded.task), suggestion_of(loaded)
    if given is None and suggestion and not loaded.result.id and not request.nothing_to_label:
        given = suggestion.items  # The workspace shows these until a person saves.
    items = kind.check_items(tx, loaded, given, complete=True)
    _check_emptiness(items, request.nothing_to_label)
    task, result = store.submit(tx, task, caller, _contributors_with(caller, task), items, loaded.result.revision + 1)
    result_store.credit_suggestion(tx, task.id, suggestion, items)
    kind.submit(tx, task, items)
    if not task.is_check:
        events.announce(tx, events.Event.TASK_SUBMITTED, task.event_payload)
    return replace(loaded, task=task, result=result)


def _approve_unreviewed(tx: Tx, task: TaskRow, result: ResultRow, *, at_once: bool) -> Outcome:
    """Applies the policy AUTO to a submitted task. If some items need a reviewer, the task stays submitted."""
    if kinds.of(task).reads_text and isinstance(unit := access.unit_of(tx, task), TextUnitRow) and unit.is_doubtful:
        return Outcome(task, result)
    part = kinds.of(task).part_to_approve_unreviewed(tx, task, result)
    if part is None:
        return approve_locked(tx, [Submission(task, result)], review.UNREVIEWED, at_once=at_once)[0]
    if not part:
        return Outcome(task, result)
    approval_id, task = approval_store.approve_part(tx, task, part), store.update(tx, task, was_approved=True)
    approved = Approved(approval_id, task, result, review.UNREVIEWED, part=part)
    return kinds.of(task).approve(tx, [approved], at_once=at_once)[0]


def _correct(tx: Tx, reviewer: Caller, task: TaskRow, result: ResultRow, items: list[Json]) -> Submission:
    """Stores the reviewer's version of the items."""
    offered = [*result.items, *copies.submitted_items(tx, task)]
    result = result_store.write(tx, task.id, items, result.revision + 1, submitted_by=result.submitted_by)
    # To choose among several people's items is to review them, and makes the reviewer no author.
    if task.is_side_by_side and set(map(versions.identity, items)) <= set(map(versions.identity, offered)):
        return Submission(task, result)
    return Submission(store.update(tx, task, contributor_ids=_contributors_with(reviewer, task)), result, offered)


def _contributors_with(caller: Caller, task: TaskRow) -> list[int]:
    return sorted({*task.contributor_ids, caller.user_id})


def _check_writable(caller: Caller, loaded: LoadedTask, step: Transition[TaskStatus], request: Revised) -> None:
    access.require_holder(caller, loaded.task)
    step.apply(loaded.task.status)
    _check_revision(loaded.result, request)


def _check_revision(result: ResultRow, request: Revised) -> None:
    if request.revision not in (None, result.revision):
        raise Refusal(
            Code.REVISION_CONFLICT,
            "⟦This task has been changed since you opened it. Reload it¦"
            f"The items are at revision {result.revision}, not {request.revision}. Reload them⟧, then try again.",
            f"⟦此任务在您打开之后已被修改¦内容已是第 {result.revision} 版，而不是第 {request.revision} 版⟧。"
            "请重新载入后再操作。",
            {"revision": result.revision},
        )


def _check_emptiness(items: Sequence[Json], nothing_to_label: bool) -> None:
    if not items and not nothing_to_label:
        raise Invalid.field(
            "items",
            "⟦Add a row, or choose “Nothing to label”¦Add an item, or send nothingToLabel: true⟧",
            "请至少添加一项，或⟦选择“无可标注内容”¦设置 nothingToLabel: true⟧",
        )
    if items and nothing_to_label:
        raise Invalid.field(
            "nothingToLabel",
            "⟦There are rows; remove them first¦There are items; send items: [] to discard them⟧",
            "已有标注内容；如要丢弃，请⟦先将其删除¦同时发送 items: []⟧",
        )
