from enum import auto
from typing import Annotated, Any

from pydantic import BeforeValidator, WithJsonSchema

from label_backend.plumbing.choices import Choice
from label_backend.plumbing.models import OMIT_IF_NONE, ClosedModel, Id, Model, TextId, Time
from label_backend.plumbing.paging import PageQuery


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
