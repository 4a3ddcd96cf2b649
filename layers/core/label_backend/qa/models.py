from collections.abc import Sequence
from typing import Annotated

from pydantic import Field, StringConstraints

from label_backend.facts.models import Fact, ImageFact
from label_backend.plumbing.database import Row
from label_backend.plumbing.models import Index, Model
from label_backend.sources.models import ImageUnit, TextUnit
from label_backend.tasks.models import MAX_ITEMS, Generator, Revised, Submitted, Task


class Pair(Model):
    question: str
    answer: str
    item_indexes: list[Index] = Field(min_length=1, max_length=MAX_ITEMS)
    """The facts that it rests on, by their place in `facts`."""

    def stored(self, fact_ids: Sequence[int]) -> Row:
        cited = [fact_ids[index] for index in dict.fromkeys(self.item_indexes)]
        return {"question": self.question, "answer": self.answer, "factIds": cited}


class EditedPair(Pair):
    question: Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=4000)]
    answer: Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=20_000)]


class QaWorkspace(Model):
    task: Task
    unit: TextUnit | ImageUnit
    facts: list[Fact | ImageFact]
    items: list[Pair]
    revision: int
    is_final: bool
    generator: Generator
    dropped: int
    """The pairs of the model's that were unfit, or repeated."""
    uncovered_item_indexes: list[int]
    """The facts that no pair cites."""


class QaDraft(Revised):
    items: list[EditedPair] = Field(max_length=MAX_ITEMS)


class QaSubmission(Submitted):
    items: list[EditedPair] | None = Field(default=None, max_length=MAX_ITEMS)
    """Without them, the saved pairs are submitted."""
