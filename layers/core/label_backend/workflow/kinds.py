"""What differs between kinds of task. `steps.py` does all the rest, and calls these with the task already locked."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from functools import cache
from pkgutil import resolve_name
from typing import Any, ClassVar

from label_backend.plumbing.database import Json, Tx
from label_backend.plumbing.identity import Caller
from label_backend.plumbing.models import Model
from label_backend.workflow.loading import LoadedTask
from label_backend.workflow.models import Kind
from label_backend.workflow.review import Approved, Outcome
from label_backend.workflow.rows import ResultRow, TaskRow

# Given as names, not imported: each kind imports the workflow, and a Lambda function loads only the kinds that it uses.
_KINDS = {
    Kind.EXTRACTION: "label_backend.extraction.kind:Extraction",
    Kind.FACT_QA: "label_backend.qa.kind:FactQa",
    Kind.PASSAGE_QA: "label_backend.passages.kind:PassageQa",
}


class TaskKind(ABC):
    uses_suggestion: ClassVar = False
    """The task's items start as its unit's suggestion."""
    reads_text: ClassVar = True
    """Its items rest on the unit's own text, so the policy AUTO approves none if OCR was unsure of that."""
    compares_questions: ClassVar = False
    """An automatic approval compares the task's questions with those of the project's other tasks."""
    approves_in_part: ClassVar = False
    """The policy AUTO may approve only some of the items. A rejection then withdraws their samples."""

    @abstractmethod
    def check_items(self, tx: Tx, loaded: LoadedTask, given: Sequence[Any] | None, *, complete: bool) -> list[Json]:
        """Checks `given`, or the saved items if it is None, and returns the stored form. A draft may be incomplete."""

    @abstractmethod
    def approve(self, tx: Tx, approvals: Sequence[Approved], *, at_once: bool) -> list[Outcome]:
        """Stores the output of approvals that share a verdict, such as facts. First approvals share their statements.

        With `at_once`, a follow-up job is enqueued now. Otherwise it waits until the company's job limit allows it.
        """

    @abstractmethod
    def workspace(self, tx: Tx, loaded: LoadedTask) -> Model:
        """Returns the reply that shows the task to a person."""

    def part_to_approve_unreviewed(self, tx: Tx, task: TaskRow, result: ResultRow) -> list[Json] | None:
        """Returns the only items that the policy AUTO may approve, or None if it may approve the whole task."""
        return None

    def agreed(self, tx: Tx, task: TaskRow, submitted: dict[int, list[Json]]) -> list[Json]:
        """Returns the items that all these people have. Only a kind whose units can overlap needs this."""
        raise NotImplementedError

    def submit(self, tx: Tx, task: TaskRow, items: Sequence[Json]) -> None:  # noqa: B027
        """Stores the submission's output, such as samples that wait for review."""

    def reject(self, tx: Tx, task: TaskRow, result: ResultRow, reviewer: Caller, reason: str) -> list[int]:
        """Marks the submission's output as rejected. Returns the ids of any withdrawn samples."""
        return []

    def discard(self, tx: Tx, task_ids: list[int]) -> None:  # noqa: B027
        """Discards the output of unapproved submissions, because their tasks are cancelled or reopened."""


def of(task: TaskRow) -> TaskKind:
    return _load(task.kind)


@cache
def _load(name: Kind) -> TaskKind:
    kind: TaskKind = resolve_name(_KINDS[name])()
    return kind
