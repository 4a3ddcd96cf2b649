from enum import auto
from typing import Annotated

from pydantic import StringConstraints

from label_backend.plumbing.choices import Choice
from label_backend.plumbing.models import Message, Model, TextId
from label_backend.plumbing.paging import PageNumber

KeyName = Annotated[str, StringConstraints(max_length=100)]


class Scope(Choice):
    GLOBAL = auto()
    COMPANY = auto()
    PROJECT = auto()


class ReviewMode(Choice):
    INDEPENDENT = auto()
    SELF = auto()
    AUTO = auto()


class Setting(Model):
    key: str
    value: str
    """Empty where the setting has no value."""
    scope: Scope
    """Where the value in force comes from."""
    description: Message


class ScopeQuery(Model):
    project_id: TextId | None = None


class SettingQuery(PageNumber, ScopeQuery):
    pass


class NewValue(Model):
    value: str
