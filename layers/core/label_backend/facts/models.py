from enum import auto
from typing import Annotated, Self

from pydantic import BeforeValidator, StringConstraints, model_validator

from label_backend.plumbing.choices import Choice
from label_backend.plumbing.models import OMIT_IF_NONE, Index, Model, field_problem


def _blank_is_absent(value: object) -> object:
    return None if value == "" else value


Name = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=500)]
Term = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=200)]
OptionalTerm = Annotated[Term | None, BeforeValidator(_blank_is_absent), OMIT_IF_NONE]


class FactStatus(Choice):
    ACTIVE = auto()
    WITHDRAWN = auto()


class Span(Model):
    """Unicode code points in the unit's text. The end is exclusive."""

    start: Index
    end: Index

    @model_validator(mode="after")
    def is_not_empty(self) -> Self:
        if self.end <= self.start:
            raise field_problem("end must be greater than start", "end 须大于 start")
        return self


class Triple(Model):
    subject: Name
    predicate: Term
    object: Name
    subject_type: OptionalTerm = None
    object_type: OptionalTerm = None
    source_snippet: Annotated[str | None, BeforeValidator(_blank_is_absent), OMIT_IF_NONE] = None
    """The evidence. Give this, `sourceOffset` or both."""
    source_offset: Annotated[Span | None, OMIT_IF_NONE] = None
    subject_offset: Annotated[Span | None, OMIT_IF_NONE] = None
    object_offset: Annotated[Span | None, OMIT_IF_NONE] = None


class Fact(Triple):
    fact_id: int
