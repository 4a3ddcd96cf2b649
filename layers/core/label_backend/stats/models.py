from enum import auto

from label_backend.ai.purposes import Purpose
from label_backend.exports.models import BatchStatus
from label_backend.facts.models import FactStatus
from label_backend.plumbing.choices import Choice
from label_backend.plumbing.models import Message, Model
from label_backend.samples.models import SampleStatus
from label_backend.sources.models import SourceStatus
from label_backend.tasks.models import Phase, TaskStatus


class Stages(Model):
    sources: dict[SourceStatus, int]
    tasks: dict[Phase, dict[TaskStatus, int]]
    facts: dict[FactStatus, int]
    samples: dict[SampleStatus, int]
    exported_samples: int
    """Of the approved ones."""
    batches: dict[BatchStatus, int]


class PersonFigures(Model):
    user_id: int
    username: str
    real_name: str | None
    submitted: int
    """A task that is rejected and submitted again counts twice."""
    done: int
    """Their submissions that were approved."""
    rejected: int
    rejection_rate: float | None
    """Of their submissions that have been reviewed."""
    median_seconds: float | None
    """From getting a task, or getting it back, to submitting it. It is right to within 2%."""
    reviewed: int
    """The approvals and rejections that they gave."""


class ModelFigures(Model):
    purpose: Purpose
    model: str
    prompt_sha256: str | None
    tasks: int
    """The approved tasks that built on its proposal. The next four count their items."""
    kept: int
    edited: int
    removed: int
    missed: int
    calls: int
    failed_calls: int
    prompt_tokens: int
    completion_tokens: int


class Stats(Model):
    stages: Stages
    people: list[PersonFigures]
    models: list[ModelFigures]


class Backlog(Model):
    """Each count stops at 10,000."""

    total: int
    """Of all but `uploads` and `finetunes`, which wait for others. At 0, the workers are done."""
    uploads: int
    """Sources whose file has not arrived."""
    ingestion: int
    video: int
    suggestions: int
    qa_generation: int
    bulk: int
    """Jobs that make or approve many tasks. A bulk action counts in every project."""
    exports: int
    finetunes: int


class Work(Choice):
    INGESTION = auto()
    SUGGESTION = auto()
    QA_GENERATION = auto()


class Failure(Model):
    work: Work
    message: Message
    count: int


class Failures(Model):
    causes: list[Failure]
    """The 20 most common for each kind of work."""
