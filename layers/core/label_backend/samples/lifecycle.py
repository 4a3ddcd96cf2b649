"""As `tasks.lifecycle`, and gives up the samples that the tasks have waiting."""

from collections.abc import Sequence

from label_backend.plumbing.database import Row, Tx
from label_backend.plumbing.identity import Caller
from label_backend.samples import store
from label_backend.tasks import lifecycle


def cancel(tx: Tx, caller: Caller | None, tasks: Sequence[Row], note: str | None) -> None:
    lifecycle.cancel(tx, caller, tasks, note)
    store.give_up(tx, [task["id"] for task in tasks])


def reopen(tx: Tx, caller: Caller | None, task: Row, reason: str) -> Row:
    store.give_up(tx, [task["id"]])
    return lifecycle.reopen(tx, caller, task, reason)
