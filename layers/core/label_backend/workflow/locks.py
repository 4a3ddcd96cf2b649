"""The locks that a step of the workflow takes. Taking them only here, and in this order, prevents deadlocks:

1. `samples`, if the step can withdraw approved samples. Choosing a batch's samples takes this lock too, so that each
   sees the other's changes.
2. The source, if the step can change the source's status. Several are locked by ascending id.
3. `questions`, if the step compares its pairs' questions with the rest of the project's. Before the source, it would
   make each such step queue twice: behind the others, while each of those queues for a busy source.
4. The task. With the source locked, a unit's other tasks may follow in any order.

When a block that has locked sources ends, it refreshes their status, unless the caller says that it cannot change.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from label_backend.plumbing import redis_store
from label_backend.plumbing.database import Tx
from label_backend.plumbing.errors import Code, Refusal
from label_backend.plumbing.paging import Filter
from label_backend.sources import service as sources, store as source_store
from label_backend.workflow import access, kinds, progress_store, store
from label_backend.workflow.rows import TaskRow


def lock_samples(tx: Tx) -> None:
    tx.lock("samples")


@contextmanager
def source_and_task(tx: Tx, task: TaskRow, *, samples: bool = False, questions: bool = False) -> Iterator[TaskRow]:
    """Locks the source and the task, with the requested named locks. Yields the task, read again."""
    if samples:
        lock_samples(tx)
    source = sources.find(tx, task.source_id, lock=True)
    if questions:
        tx.lock("questions", task.project_id)
    yield access.find(tx, task.id, lock=True)
    progress_store.refresh(tx, source)


@contextmanager
def for_approval(tx: Tx, task: TaskRow, *, automatic: bool = False) -> Iterator[TaskRow]:
    """Takes all the locks that approving the task needs."""
    samples = lock_samples_to_replace(tx, task.was_approved)
    # Without `questions`, two tasks could each have one question approved before the other sees it.
    with source_and_task(tx, task, questions=automatic and kinds.of(task).compares_questions) as locked:
        check_may_replace(locked, samples)
        yield locked


@contextmanager
def for_rejection(tx: Tx, task: TaskRow) -> Iterator[TaskRow]:
    """Locks the task, and first the samples if the rejection can withdraw any. The source's status does not change."""
    can_withdraw = kinds.of(task).approves_in_part
    if task.overlap > 1:  # Its copies are rejected with it.
        sources.find(tx, task.source_id, lock=True)
    samples = lock_samples_to_replace(tx, can_withdraw and task.was_approved)
    yield (locked := access.find(tx, task.id, task.phase, lock=True))
    if can_withdraw:  # Last, so that a task which is no longer submitted is refused for that reason.
        check_may_replace(locked, samples)


@dataclass(frozen=True)
class LockedTasks:
    tasks: list[TaskRow]
    missing: dict[int, Refusal]
    holds_samples: bool


@contextmanager
def many_tasks(tx: Tx, task_ids: list[int], rows: Filter, *, approving: bool, refresh: bool) -> Iterator[LockedTasks]:
    """Locks the sources of all the tasks, and then the tasks that still match the filter."""
    source_ids, any_was_approved = store.sources_and_approvals(tx, task_ids)
    samples = lock_samples_to_replace(tx, approving and any_was_approved)
    live = source_store.lock_many(tx, set(source_ids.values()))
    missing = {
        task_id: access.source_deleted(task_id) if task_id in source_ids else access.not_found(task_id)
        for task_id in task_ids
        if source_ids.get(task_id) not in live
    }
    wanted = [task_id for task_id in task_ids if task_id not in missing]
    yield LockedTasks(store.lock_many(tx, wanted, rows), missing, samples)
    if refresh:
        progress_store.refresh(tx, *live.values())


def lock_samples_to_replace(tx: Tx, was_approved: bool) -> bool:
    """Locks the samples if the task was approved before, since only then can any be withdrawn. Tells if it did."""
    if was_approved:
        lock_samples(tx)
    return was_approved


def check_may_replace(locked: TaskRow, holds_samples: bool) -> None:
    """Refuses a task that was approved just before it was locked. Locking the samples this late could deadlock."""
    if locked.was_approved and not holds_samples:
        raise Refusal(
            Code.REVISION_CONFLICT,
            f"Task {locked.id} has just been changed by someone else. Reload it, then try again.",
            f"任务 {locked.id} 刚刚被其他人更改。请重新载入后再操作。",
        )


def release_claims(task_ids: list[int]) -> None:
    with redis_store.connection() as redis, redis.pipeline(transaction=False) as pipeline:
        for task_id in task_ids:
            pipeline.delete(redis_store.claim_key(task_id))
        pipeline.execute()
