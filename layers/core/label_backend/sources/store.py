from collections.abc import Sequence
from dataclasses import asdict
from itertools import batched

from label_backend.plumbing.database import ROWS_AT_ONCE, Row, Tx, json_rows
from label_backend.plumbing.messages import Text
from label_backend.plumbing.paging import Filter, Listing, Page
from label_backend.sources.models import Source, SourceQuery, Unit
from label_backend.sources.states import USABLE

_SOURCES = Listing(Source, "source_data", "s", "s.*")


def insert(tx: Tx, **columns: object) -> Row:
    values = ", ".join(f"%({column})s" for column in columns)
    return tx.one(f"INSERT INTO source_data ({', '.join(columns)}) VALUES ({values}) RETURNING *", **columns)


def update(tx: Tx, source_id: int, **columns: object) -> Row:
    assignments = ", ".join(f"{column} = %({column})s" for column in columns)
    return tx.one(f"UPDATE source_data SET {assignments} WHERE id = %(id)s RETURNING *", id=source_id, **columns)


def find(tx: Tx, source_id: int, *, lock: bool = False) -> Row | None:
    """Deleted ones too."""
    return tx.first(f"SELECT * FROM source_data WHERE id = %(id)s {'FOR NO KEY UPDATE' if lock else ''}", id=source_id)


def page(tx: Tx, query: SourceQuery, uploader_id: int | None) -> Page[Source]:
    rows = Filter(["s.deleted_at IS NULL"]).matching(
        "s",
        project_id=query.project_id,
        status=query.status,
        data_type=query.data_type,
        ingest_status=query.ingest_status,
        uploader_id=uploader_id,
    )
    if query.q:
        rows.where(
            "strpos(lower(s.title), lower(%(q)s)) > 0 OR strpos(lower(s.file_name), lower(%(q)s)) > 0", q=query.q
        )
    return _SOURCES.page(tx, rows, query)


def lock_content(tx: Tx, project_id: int, sha256: str | None) -> None:
    """Copies of one file are ingested and deleted in turn, so `duplicate_of` always names a live one."""
    tx.lock("content", project_id, sha256)


def first_with_content(tx: Tx, project_id: int, sha256: str) -> int | None:
    lock_content(tx, project_id, sha256)
    source_id: int | None = tx.value(
        """SELECT id FROM source_data WHERE project_id = %(project_id)s AND sha256 = %(sha256)s
               AND ingest_status = ANY(%(usable)s) AND deleted_at IS NULL
           ORDER BY duplicate_of IS NOT NULL, id LIMIT 1""",
        project_id=project_id,
        sha256=sha256,
        usable=sorted(USABLE),
    )
    return source_id


def mark_deleted(tx: Tx, source_id: int) -> None:
    """Its first duplicate, if it has any, becomes the original of the rest."""
    tx.run("UPDATE source_data SET deleted_at = now() WHERE id = %(id)s", id=source_id)
    tx.run(
        """UPDATE source_data SET duplicate_of = nullif(heir.id, source_data.id)
           FROM (SELECT min(id) AS id FROM source_data WHERE duplicate_of = %(id)s AND deleted_at IS NULL) heir
           WHERE duplicate_of = %(id)s AND deleted_at IS NULL""",
        id=source_id,
    )


def insert_units(tx: Tx, source_id: int, segments: Sequence[tuple[int, str]]) -> None:
    for batch in batched(enumerate(segments), ROWS_AT_ONCE):
        tx.run(
            """INSERT INTO source_unit (source_id, unit_index, start, text)
               SELECT %(source_id)s, (u->>0)::int, (u->>1)::int, u->>2 FROM jsonb_array_elements(%(units)s) u""",
            source_id=source_id,
            units=json_rows([(index, start, text) for index, (start, text) in batch]),
        )


def unit(tx: Tx, unit_id: int) -> Row:
    return tx.one(f"SELECT unit_index, {', '.join(Unit.model_fields)} FROM source_unit WHERE id = %(id)s", id=unit_id)


def erase_unit_texts(tx: Tx, source_id: int, indexes: range) -> None:
    tx.run(
        """UPDATE source_unit SET text = NULL, heading_path = NULL
           WHERE source_id = %(source_id)s AND unit_index >= %(start)s AND unit_index < %(stop)s""",
        source_id=source_id,
        start=indexes.start,
        stop=indexes.stop,
    )


def set_warning(tx: Tx, source_id: int, warning_type: str, code: str, reason: Text | None) -> None:
    """Replace the source's warning with this code, or with no reason remove it."""
    warnings = tx.value("SELECT warnings FROM source_data WHERE id = %(id)s FOR NO KEY UPDATE", id=source_id)
    kept = [warning for warning in warnings if warning["code"] != code]
    added = [{"type": warning_type, "code": code, "reason": asdict(reason)}] if reason else []
    update(tx, source_id, warnings=json_rows(kept + added))
