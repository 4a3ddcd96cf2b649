"""What the clients were told. A request that got no answer, or a 503, may or may not have happened, and is not here."""

import math
from collections import Counter
from dataclasses import dataclass, field
from threading import Lock
from typing import Any

type Json = dict[str, Any]

# A fresh stack's first two projects. People work in the first, and the policy AUTO in the second.
WORKSHOP, LIBRARY = 1, 2


@dataclass(frozen=True)
class Upload:
    key: str
    source_id: int
    sha256: str
    unit_indexes: tuple[int, ...]
    """What the file must be cut into."""


@dataclass(frozen=True)
class Step:
    task_id: int
    user_id: int
    to_status: str


@dataclass(frozen=True)
class Draft:
    task_id: int
    revision: int
    note: str
    """Words that are in no other draft."""


@dataclass
class Holding:
    """From the answer to a claim until its holder first asks to give the task up."""

    task_id: int
    user_id: int
    began: float
    ended: float = math.inf


@dataclass(frozen=True)
class Retraction:
    fact_id: int
    name: str
    """The fact's object, which no other fact or pair has."""
    answered_at: float


@dataclass(frozen=True)
class Exchange:
    request: str
    began: float
    ended: float
    status: int | None
    """None if no answer came."""
    code: str


@dataclass(frozen=True)
class Probe:
    """A request that must not get in."""

    token_kind: str
    status: int | None


@dataclass(frozen=True)
class Period:
    name: str
    began: float
    ended: float

    def overlaps(self, began: float, ended: float) -> bool:
        return began < self.ended and self.began < ended


@dataclass
class Ledger:
    uploads: list[Upload] = field(default_factory=list)
    task_ids: list[int] = field(default_factory=list)
    steps: list[Step] = field(default_factory=list)
    drafts: list[Draft] = field(default_factory=list)
    holdings: list[Holding] = field(default_factory=list)
    video_job_ids: list[int] = field(default_factory=list)
    batch_ids: list[int] = field(default_factory=list)
    tuned_batch_ids: list[int] = field(default_factory=list)
    batches_asked_at: dict[int, float] = field(default_factory=dict)
    """When each of the library's batches was asked for."""
    retractions: list[Retraction] = field(default_factory=list)
    first_version_ids: list[int] = field(default_factory=list)
    exam_ids: list[int] = field(default_factory=list)
    exam_run_ids: list[int] = field(default_factory=list)
    lost_logins: list[Period] = field(default_factory=list)
    """From asking for a token until it was refused, though nobody had ended it."""
    flushes: list[Period] = field(default_factory=list)
    outages: list[Period] = field(default_factory=list)
    exchanges: list[Exchange] = field(default_factory=list)
    probes: list[Probe] = field(default_factory=list)
    work: Counter[str] = field(default_factory=Counter)

    def count(self, work: str) -> None:
        with _counting:
            self.work[work] += 1


_counting = Lock()
