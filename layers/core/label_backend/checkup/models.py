from enum import auto

from label_backend.ai.operator import ProviderName
from label_backend.ai.purposes import Purpose
from label_backend.plumbing.choices import Choice
from label_backend.plumbing.models import ClosedModel, Id, Message, Model


class ModelsInUse(Model):
    provider: ProviderName
    model: str | None
    """For text. Null with no provider, as is the next."""
    vision_model: str | None


class CheckStatus(Choice):
    PENDING = auto()
    DONE = auto()


class NewCheck(ClosedModel):
    project_id: Id | None = None
    """Without it, the default project."""


class CheckResult(Model):
    purpose: Purpose
    model: str | None
    ok: bool
    required: bool
    """Whether work on texts needs it."""
    message: Message
    ms: int


class ModelCheck(Model):
    id: int
    status: CheckStatus
    ok: bool | None
    """Whether all that is required works. Null until it is DONE."""
    results: list[CheckResult]
    """They come one by one, and end at the first required one that fails."""
