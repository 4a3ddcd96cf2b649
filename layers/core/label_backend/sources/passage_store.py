"""Lists the text units of the sources that have been read and are not deleted."""

from label_backend.plumbing.database import Json, Tx
from label_backend.plumbing.paging import Filter, Listing, Page
from label_backend.sources import search_store, unit_store
from label_backend.sources.models import Passage, PassageQuery
from label_backend.sources.rows import TextUnitRow
from label_backend.sources.states import USABLE

_PASSAGES = Listing(
    Passage,
    "source_unit",
    "u",
    "u.*, NULL AS suggestion, s.project_id, s.title, coalesce(u.page <= s.pages_drawn, false) AS has_page_image",
    "JOIN source_data s ON s.id = u.source_id",
    sort_first="source_id",  # By id alone, a project's first page would come after reading all older projects' units.
)


def page(tx: Tx, query: PassageQuery, uploader_id: int | None) -> Page[Passage]:
    sources = Filter(["s.deleted_at IS NULL", "s.data_type = 'TEXT'"])
    sources.matching("s", id=query.source_id, project_id=query.project_id, uploader_id=uploader_id)
    sources.where("s.ingest_status = ANY(%(usable)s)", usable=sorted(USABLE))
    rows = Filter(["u.unit_index >= 0"]).matching("u", skipped=query.skipped)
    rows.where(f"u.source_id IN (SELECT s.id FROM source_data s WHERE {sources.sql})", **sources.params)
    if query.q:
        return search_store.page(tx, "UNIT", query.q, _PASSAGES, rows, query, _with_context)
    return _PASSAGES.page(tx, rows, query, _with_context)


def get(tx: Tx, unit_id: int) -> Passage:
    return Passage.model_validate(_with_context(tx.one(_PASSAGES.select("u.id = %(id)s"), id=unit_id)))


def _with_context(columns: Json) -> Json:
    unit = TextUnitRow.of(columns)
    return columns | {"context": unit.context(columns["title"]), "page_image_url": unit_store.page_image_url(unit)}
