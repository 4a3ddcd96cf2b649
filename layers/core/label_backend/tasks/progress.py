"""A source's status follows from its tasks."""

from label_backend.plumbing.database import Row, Tx
from label_backend.sources import store as sources
from label_backend.sources.models import SourceStatus
from label_backend.sources.states import TO_STAGE
from label_backend.tasks import store
from label_backend.tasks.models import Phase


def refresh(tx: Tx, source: Row) -> None:
    """The caller holds the source's lock, so of two last approvals the second sees the first."""
    if store.has_unfinished(tx, source["id"], Phase.EXTRACTION):
        stage = SourceStatus.EXTRACTING
    elif store.has_unfinished(tx, source["id"], Phase.QA_GENERATION):
        stage = SourceStatus.QA_REVIEW
    else:
        stage = SourceStatus.APPROVED
    if stage != source["status"]:
        sources.update(tx, source["id"], status=TO_STAGE[stage].apply(source["status"]))
