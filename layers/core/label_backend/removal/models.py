from typing import Annotated

from label_backend.plumbing.models import OMIT_IF_FALSE, Model
from label_backend.samples.models import AffectedBatch


class RemovalQuery(Model):
    force: bool = False
    """Delete it although work has been saved on it."""


class Removal(Model):
    id: int
    affected_batches: list[AffectedBatch]
    """They hold samples of this source, and stay as they were built."""
    pending: Annotated[bool, OMIT_IF_FALSE] = False
    """A job is cancelling and withdrawing the rest. None of it can be claimed or exported meanwhile."""
