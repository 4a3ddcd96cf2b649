from enum import auto

from pydantic import Field

from label_backend.facts.models import Triple
from label_backend.plumbing.choices import Choice
from label_backend.plumbing.models import Message, Model
from label_backend.sources.models import Unit
from label_backend.tasks.models import MAX_ITEMS, Generator, QaStatus, Revised, Submitted, Task


class SuggestionStatus(Choice):
    NONE = auto()
    PENDING = auto()
    READY = auto()
    FAILED = auto()


class Suggestion(Model):
    """A model's proposal. Without a model, the status is NONE."""

    status: SuggestionStatus = SuggestionStatus.NONE
    items: list[Triple] = Field(default_factory=list)
    model: str | None = None
    dropped: int = 0
    error_message: Message | None = None


class QaGeneration(Model):
    status: QaStatus
    qa_task_id: int | None
    error_message: Message | None


class ExtractionWorkspace(Model):
    task: Task
    unit: Unit
    items: list[Triple]
    revision: int
    is_final: bool
    suggestion: Suggestion
    qa_generation: QaGeneration


class ExtractionDraft(Revised):
    items: list[Triple] = Field(max_length=MAX_ITEMS)


class ExtractionSubmission(Submitted):
    items: list[Triple] | None = Field(default=None, max_length=MAX_ITEMS)
    """Without them, the saved draft is submitted."""


class Regeneration(Model):
    generator: Generator | None = None
