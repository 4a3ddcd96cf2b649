from enum import auto
from typing import Annotated, Any

from pydantic import BeforeValidator, WithJsonSchema

from label_backend.config.models import ReviewMode
from label_backend.facts.models import Statement
from label_backend.plumbing.choices import Choice
from label_backend.plumbing.models import OMIT_IF_NONE, ClosedModel, Id, Model, TextId, Time
from label_backend.plumbing.paging import PageQuery
from label_backend.tasks.models import Generator


class SampleType(Choice):
    TEXT = auto()
    IMAGE = auto()
    VIDEO_FRAME = auto()


class SampleStatus(Choice):
    PENDING_REVIEW = auto()
    APPROVED = auto()
    REJECTED = auto()
    WITHDRAWN = auto()


class Exported(Choice):
    FALSE = auto()
    TRUE = auto()
    ALL = auto()


ExportedFilter = Annotated[
    Exported,
    BeforeValidator(lambda value: str(value) if isinstance(value, bool) else value),
    WithJsonSchema({"enum": [False, True, "false", "true", "all"]}),
]


class Sample(Model):
    id: int
    project_id: int
    sample_type: SampleType
    source_id: int
    task_id: int
    question: str
    answer: str
    fact_ids: list[int]
    image_url: Annotated[str | None, OMIT_IF_NONE] = None
    """The picture that the sample shows, for an hour."""
    glm_format_json: dict[str, Any]
    exported_at: Time | None


class Person(Model):
    id: int
    username: str


class Clip(Model):
    source_id: int
    sha256: str
    start_sec: float
    end_sec: float
    model: str | None


class Origin(Model):
    id: int
    title: str
    sha256: str
    """Of the file as it was uploaded."""
    describes: Annotated[Clip | None, OMIT_IF_NONE] = None
    """Where the source is a model's description of a video."""


class Provenance(Model):
    source: Origin
    facts: list[Statement]
    annotated_by: Person | None
    """Who submitted the facts."""
    extraction_reviewed_by: Person | None
    qa_edited_by: Person | None
    """Who submitted the pair."""
    qa_reviewed_by: Person | None
    other_editors: list[Person]
    """Who saved a draft of either, and did not submit it."""
    review_mode: ReviewMode
    """The weaker of the two reviews."""
    generator: Generator
    model: str | None
    """The one that wrote the task's pairs."""
    prompt_sha256: str | None
    suggestion_model: str | None
    """The one that suggested the unit's facts."""
    suggestion_prompt_sha256: str | None


class SampleDetail(Sample):
    status: SampleStatus
    provenance: Provenance


class SampleFilter(ClosedModel):
    exported: ExportedFilter = Exported.FALSE
    sample_type: SampleType | None = None
    source_id: Id | None = None
    project_id: Id | None = None


class SampleQuery(PageQuery):
    exported: ExportedFilter = Exported.FALSE
    sample_type: SampleType | None = None
    source_id: TextId | None = None
    project_id: TextId | None = None
