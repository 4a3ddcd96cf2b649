"""Runs one chunk of a bulk action. A task that would be refused is left out before anything is written for it."""

import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import datetime
from functools import cache, cached_property

from label_backend.config.models import ReviewMode
from label_backend.plumbing.database import ROWS_AT_ONCE, Tx
from label_backend.plumbing.errors import Code, NotFound, Refusal
from label_backend.plumbing.identity import Caller
from label_backend.plumbing.messages import Text
from label_backend.projects import service as projects, store as project_store
from label_backend.sources import store as sources, suggestion_store
from label_backend.sources.models import DataType, SourceStatus
from label_backend.sources.rows import SourceRow
from label_backend.workflow import (
    acceptance,
    access,
    claims,
    copies,
    kinds,
    locks,
    passage_requests,
    result_store,
    review,
    states,
    steps,
    store,
)
from label_backend.workflow.bulk.models import Action, BulkOrder
from label_backend.workflow.bulk.scope_store import Scope
from label_backend.workflow.causes import Why
from label_backend.workflow.creation import check_ready, create_for
from label_backend.workflow.models import Kind, Phase, TaskStatus
from label_backend.workflow.review import Submission, Verdict
from label_backend.workflow.rows import TaskRow

MAX_SECONDS = 5  # A request that waits for one of the chunk's locks gives up after ten seconds.
GROUP_ITEMS = 1000
_CHANGING_SOURCE_STATUS = (Action.APPROVE, Action.CANCEL, Action.REOPEN, Action.ACCEPT)


@dataclass
class Chunk:
    tx: Tx
    caller: Caller
    order: BulkOrder
    asked_at: datetime
    why: Why
    ids: list[int]
    """In ascending order. The list is shortened if time runs out."""
    done: int = 0
    created: int = 0
    left_out: dict[int, Refusal] = field(default_factory=dict)
    withdrawn: list[int] = field(default_factory=list)
    holds_samples: bool = False
    _began: float = field(default_factory=time.monotonic)

    def carry_out(self) -> None:
        action = self.order.action
        if action is Action.CREATE:
            return _create(self)
        rows, refresh = Scope(self.order).rows(), action in _CHANGING_SOURCE_STATUS
        with locks.many_tasks(self.tx, self.ids, rows, approving=action is Action.APPROVE, refresh=refresh) as locked:
            self.left_out, self.holds_samples = locked.missing, locked.holds_samples
            return _ON_TASKS[action](self, locked.tasks)

    @contextmanager
    def or_leave_out(self, row_id: int) -> Iterator[None]:
        try:
            yield
        except Refusal as refusal:
            if refusal.code is Code.UNAVAILABLE:
                raise
            self.left_out[row_id] = refusal

    def require_open(self, task: TaskRow) -> None:
        if task.project_id in self._archived_ids:
            raise projects.archived(task.project_id)

    @cached_property
    def _archived_ids(self) -> list[int]:
        return project_store.archived_ids(self.tx)

    def passing(self, tasks: list[TaskRow], check: Callable[[TaskRow], object]) -> list[TaskRow]:
        """Returns the tasks that the check does not refuse, and counts them as done."""
        passed = []
        for task in tasks:
            with self.or_leave_out(task.id):
                check(task)
                passed.append(task)
        self.done += len(passed)
        return passed

    def until_time_limit[R: (TaskRow, SourceRow)](self, rows: list[R]) -> Iterator[R]:
        for row in rows:
            yield row
            if self._stops_after(row.id):
                return

    def in_groups(self, tasks: list[TaskRow]) -> Iterator[list[TaskRow]]:
        """Yields tasks that can be approved together in a fraction of a second, until the time limit."""
        item_counts = result_store.count_items(self.tx, [task.id for task in tasks])

        def cost(task: TaskRow) -> int:
            needs_own_statements = task.was_approved or task.is_side_by_side
            return item_counts.get(task.id, 0) + (GROUP_ITEMS // 10 if needs_own_statements else 1)

        group, group_cost = [], 0
        for task in tasks:
            group.append(task)
            group_cost += cost(task)
            if group_cost >= GROUP_ITEMS or task is tasks[-1]:
                yield group
                if self._stops_after(task.id):
                    return
                group, group_cost = [], 0

    def _stops_after(self, last_id: int) -> bool:
        """Tells whether the chunk has done enough. If so, it leaves the later rows to the next chunk."""
        if time.monotonic() - self._began <= MAX_SECONDS and self.created < ROWS_AT_ONCE:
            return False
        self.ids = [row_id for row_id in self.ids if row_id <= last_id]
        self.left_out = {row_id: why for row_id, why in self.left_out.items() if row_id <= last_id}
        return True


def _approve(chunk: Chunk, chosen: list[TaskRow]) -> None:
    tx = chunk.tx
    for group in chunk.in_groups(chosen):
        alike: dict[tuple[Kind, ReviewMode], list[TaskRow]] = defaultdict(list)
        for task in group:
            with chunk.or_leave_out(task.id):
                mode = _review_mode(chunk, task)
                alike[task.kind, mode].append(task)
        for (_, mode), tasks in alike.items():
            results = result_store.read_many(tx, [task.id for task in tasks])
            submissions = [Submission(task, results[task.id]) for task in tasks]
            for outcome in steps.approve_locked(tx, submissions, Verdict(chunk.caller, mode, chunk.why)):
                chunk.withdrawn += outcome.withdrawn_sample_ids
            chunk.done += len(tasks)


def _review_mode(chunk: Chunk, task: TaskRow) -> ReviewMode:
    """Refuses a task that the action may not approve."""
    if task.status in states.APPROVE.origins and task.submitted_at and task.submitted_at > chunk.asked_at:
        raise Refusal(
            Code.REVISION_CONFLICT,
            "It was submitted after this action was asked for. Review it.",
            "该任务是在发起本次操作之后提交的，请另行审核。",
        )
    locks.check_may_replace(task, chunk.holds_samples)
    copies.require_no_disagreement(chunk.tx, task)
    return review.verdict_of(chunk.tx, chunk.caller, task).mode


def _cancel(chunk: Chunk, chosen: list[TaskRow]) -> None:
    chosen = chunk.passing(chosen, lambda task: states.CANCEL.apply(task.status))
    steps.cancel_locked(chunk.tx, chunk.caller, chosen, chunk.why)


def _assign(chunk: Chunk, chosen: list[TaskRow]) -> None:
    def assign(task: TaskRow) -> None:
        assert chunk.order.user_id is not None
        if task.status == TaskStatus.UNCLAIMED:
            chunk.require_open(task)
        claims.assign_locked(chunk.tx, chunk.caller, task, chunk.order.user_id, chunk.why)

    for task in chunk.until_time_limit(chosen):
        chunk.passing([task], assign)


def _prioritize(chunk: Chunk, chosen: list[TaskRow]) -> None:
    chosen = chunk.passing(chosen, lambda task: states.PRIORITIZE.apply(task.status))
    store.update_many(chunk.tx, [task.id for task in chosen], priority=chunk.order.priority)


def _suggest(chunk: Chunk, chosen: list[TaskRow]) -> None:
    def check(task: TaskRow) -> None:
        if task.kind is not Kind.PASSAGE_QA:
            _require_suggestions(task)
        states.SUGGEST.apply(task.status)
        copies.require_suggestible(task)
        chunk.require_open(task)

    chosen = chunk.passing(chosen, check)
    suggestion_store.request_again(chunk.tx, [task.unit_id for task in chosen if task.kind is Kind.EXTRACTION])
    passage_requests.request(chunk.tx, [task.id for task in chosen if task.kind is Kind.PASSAGE_QA])


def _reopen(chunk: Chunk, chosen: list[TaskRow]) -> None:
    def check(task: TaskRow) -> None:
        states.REOPEN.apply(task.status)
        access.require_current_unit(chunk.tx, task)
        copies.require_reopenable(chunk.tx, task)
        chunk.require_open(task)

    for task in chunk.until_time_limit(chosen):
        if chunk.passing([task], check):
            steps.reopen_locked(chunk.tx, chunk.caller, task, chunk.why)


def _accept(chunk: Chunk, chosen: list[TaskRow]) -> None:
    tx = chunk.tx
    is_automatic = cache(lambda project_id: review.is_automatic(tx, project_id, Phase.EXTRACTION))
    for task in chunk.until_time_limit(chosen):
        found = None
        with chunk.or_leave_out(task.id):
            _require_suggestions(task)
            chunk.require_open(task)
            if not is_automatic(task.project_id):
                raise Refusal(
                    Code.FORBIDDEN,
                    "Its project's ⟦settings ask for a review¦"
                    "review_extraction is not AUTO⟧, so people must submit and review it.",
                    "其项目的⟦设置不允许自动通过¦ review_extraction 不是 AUTO⟧，须由人工提交并审核。",
                )
            found = acceptance.checked_suggestion(tx, task)
        if found:
            acceptance.approve_locked(tx, task, *found, at_once=False)
            chunk.done += 1


def _require_suggestions(task: TaskRow) -> None:
    if not kinds.of(task).uses_suggestion:
        raise access.not_found(task.id, Phase.EXTRACTION)


def _regenerate_qa(chunk: Chunk, chosen: list[TaskRow]) -> None:
    chosen = chunk.passing(chosen, lambda task: states.RETRY_QA.apply(task.qa_status))
    store.update_many(chunk.tx, [task.id for task in chosen], qa_status=states.RETRY_QA.target, qa_error=None)


def _create(chunk: Chunk) -> None:
    tx, order = chunk.tx, chunk.order
    assert order.task_type is not None
    locked = sources.lock_many(tx, chunk.ids)
    chunk.left_out = {id: NotFound(Text("source", "资料"), id) for id in chunk.ids if id not in locked}
    for source in chunk.until_time_limit(list(locked.values())):
        if order.filter and source.status != SourceStatus.PENDING and source.data_type is not DataType.TEXT:
            continue
        with chunk.or_leave_out(source.id):
            check_ready(tx, source, order.new_kind)
            if order.filter and (original := source.duplicate_of):
                raise Refusal(
                    Code.ALREADY_EXISTS,
                    f"It is a duplicate of source {original}. ⟦Open it¦Name it in ids⟧ to make its tasks even so.",
                    f"它与资料 {original} 重复。如仍要创建任务，请⟦打开该资料后创建¦在 ids 中指定它⟧。",
                )
        if source.id in chunk.left_out:
            continue
        made = create_for(tx, chunk.caller, source, order.new_kind, order.task_type, order.ai_model)
        if made.created or made.pending:
            chunk.done, chunk.created = chunk.done + 1, chunk.created + made.created
        else:
            chunk.left_out[source.id] = Refusal(
                Code.ALREADY_EXISTS,
                "Each of its units has a task. A cancelled one can be reopened.",
                "它的每个片段都已有任务；已取消的任务可以重新打开。",
            )


_ON_TASKS = {
    Action.APPROVE: _approve,
    Action.CANCEL: _cancel,
    Action.ASSIGN: _assign,
    Action.PRIORITIZE: _prioritize,
    Action.SUGGEST: _suggest,
    Action.REOPEN: _reopen,
    Action.ACCEPT: _accept,
    Action.REGENERATE_QA: _regenerate_qa,
}
