"""A fact as the graph and provenance give it: what it says, and where in its source that can be seen."""

from label_backend.plumbing.database import Row, Tx

# Under row-level security, a condition with `coalesce` in it uses no index. The inner SELECT keeps it out.
REVIEW_MODE = "(SELECT review_mode FROM task_approval WHERE id = (SELECT coalesce(f.confirmation_id, f.approval_id)))"
COLUMNS = f"""f.id, f.project_id, f.source_id, f.task_id, f.approval_id, f.subject, f.predicate, f.object, f.item_json,
    f.status, f.subject_key, f.predicate_key, f.object_key, u.start, u.page, u.unit_index, u.time_sec,
    f.confirmation_id, f.corrected_by, {REVIEW_MODE} AS review_mode,
    CASE WHEN u.image_path IS NOT NULL THEN f.crop_path END AS crop_path"""
JOINS = "JOIN annotation_task t ON t.id = f.task_id JOIN source_unit u ON u.id = t.unit_id"


def by_id(tx: Tx, fact_ids: list[int]) -> dict[int, Row]:
    rows = tx.all(f"SELECT {COLUMNS} FROM fact f {JOINS} WHERE f.id = ANY(%(ids)s::bigint[])", ids=fact_ids)
    return {row["id"]: row for row in rows}


def stated(row: Row) -> Row:
    """A `Statement` as it is written. Exports take it as it is, since a million models would cost minutes."""
    item = row["item_json"]
    return {
        "id": row["id"],
        "subject": row["subject"],
        "predicate": row["predicate"],
        "object": row["object"],
        **{name: item[name] for name in ("subjectType", "objectType", "modifier") if item.get(name)},
        "sourceId": row["source_id"],
        "taskId": row["task_id"],
        "evidence": _seen(row) if "bbox" in item else _quoted(row),
        "reviewMode": row["review_mode"],
    }


def _quoted(row: Row) -> Row:
    item = row["item_json"]
    span = {end: row["start"] + item["sourceOffset"][end] for end in ("start", "end")}
    return {"text": item["sourceSnippet"], "span": span, "page": row["page"]}


def _seen(row: Row) -> Row:
    frame = {} if row["time_sec"] is None else {"frameIndex": row["unit_index"], "timeSec": row["time_sec"]}
    return {"bbox": {name: row["item_json"]["bbox"][name] for name in ("x", "y", "width", "height")}, **frame}
