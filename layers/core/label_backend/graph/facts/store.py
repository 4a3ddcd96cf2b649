from label_backend.graph.facts import states, withdrawal_store as withdrawals
from label_backend.graph.facts.models import Fact, ImageFact, WithdrawalCause
from label_backend.graph.facts.rows import FactRow, LocatedFactRow
from label_backend.plumbing.database import ROWS_AT_ONCE, Json, Tx, json_rows
from label_backend.plumbing.storage import SOURCE_BUCKET
from label_backend.webhooks import events
from label_backend.workflow.review import Approved

# Under row-level security, a condition with `coalesce` in it uses no index. The inner SELECT keeps it out.
REVIEW_MODE = "(SELECT review_mode FROM task_approval WHERE id = (SELECT coalesce(f.confirmation_id, f.approval_id)))"
COLUMNS = f"""f.id, f.project_id, f.source_id, f.task_id, f.approval_id, f.subject, f.predicate, f.object, f.item_json,
    f.status, f.subject_key, f.predicate_key, f.object_key, u.start, u.page, u.unit_index, u.time_sec,
    u.ocr_confidence, f.reviewed_as,
    f.confirmation_id, f.corrected_by, {REVIEW_MODE} AS review_mode,
    CASE WHEN u.image_path IS NOT NULL THEN f.crop_path END AS crop_path"""
# OFFSET 0 makes it look each unit up by its key. Without statistics, it would go through all of them for each fact.
JOINS = """JOIN annotation_task t ON t.id = f.task_id
           JOIN LATERAL (SELECT * FROM source_unit WHERE id = t.unit_id OFFSET 0) u ON true"""


def new_row(approved: Approved, item_index: int, item: Json, value_key: str) -> Json:
    task = approved.task
    return {
        "project_id": task.project_id,
        "source_id": task.source_id,
        "task_id": task.id,
        "approval_id": approved.id,
        "item_index": item_index,
        "item": item,
        "corrected_by": approved.corrector_of(item),
        "value_key": value_key,
    }


def insert(tx: Tx, new_rows: list[Json]) -> None:
    query = """INSERT INTO fact (project_id, source_id, task_id, approval_id, item_index, item_json, corrected_by,
                                 value_key, subject, predicate, object)
               SELECT *, item->>'subject', coalesce(item->>'predicate', item->>'relation'), item->>'object'
               FROM jsonb_to_recordset(%(rows)s) AS given (
                   project_id bigint, source_id bigint, task_id bigint, approval_id bigint, item_index integer,
                   item jsonb, corrected_by bigint, value_key text)"""
    if new_rows:
        tx.run(query, rows=json_rows(new_rows))


def rows_of_unit(tx: Tx, unit_id: int) -> list[FactRow]:
    """Returns the unit's facts in the order of `itemIndexes`: the first approval's, then those added later."""
    query = f"""SELECT f.id, f.item_index, f.item_json, f.crop_path, f.status = 'WITHDRAWN' AS retracted,
                    f.is_superseded, {REVIEW_MODE} AS review_mode,
                    (SELECT edited_by FROM task_approval WHERE id = f.approval_id) AS author_ids
                FROM fact f WHERE f.task_id = (
                    SELECT id FROM annotation_task
                    WHERE unit_id = %(unit_id)s AND phase = 'EXTRACTION' AND copy_number = 0)
                ORDER BY f.item_index"""
    return list(map(FactRow.of, tx.all(query, unit_id=unit_id)))


def located(tx: Tx, fact_ids: list[int]) -> dict[int, LocatedFactRow]:
    rows = tx.all(f"SELECT {COLUMNS} FROM fact f {JOINS} WHERE f.id = ANY(%(ids)s::bigint[])", ids=fact_ids)
    return {row["id"]: LocatedFactRow.of(row) for row in rows}


def of_unit(tx: Tx, unit_id: int) -> list[Fact | ImageFact]:
    facts = [shown(row, crop_url(row)) for row in rows_of_unit(tx, unit_id)]
    retracted = {fact.fact_id: fact for fact in facts if fact.retracted}
    for fact_id, why in withdrawals.of(tx, list(retracted)).items():
        retracted[fact_id].why_withdrawn = why
    return facts


def citable(tx: Tx, unit_id: int) -> list[Fact | ImageFact]:
    """Returns the unit's facts without links or causes of withdrawal, which checking its pairs does not need."""
    return list(map(shown, rows_of_unit(tx, unit_id)))


def shown(fact: FactRow, crop: str | None = None) -> Fact | ImageFact:
    if "predicate" in fact.item_json:
        return Fact(**fact.item_json, fact_id=fact.id, retracted=fact.retracted)
    return ImageFact(**fact.item_json, fact_id=fact.id, retracted=fact.retracted, crop_url=crop)


def crop_url(fact: FactRow | LocatedFactRow) -> str | None:
    return SOURCE_BUCKET.link(fact.crop_path) if fact.crop_path else None


def update(tx: Tx, fact_ids: list[int], **columns: object) -> None:
    tx.update_many("fact", fact_ids, **columns)


def retract(tx: Tx, fact_ids: list[int], cause: WithdrawalCause, user_id: int | None, reason: str) -> None:
    query = """UPDATE fact SET status = %(target)s, retract_reason = %(reason)s, retracted_by = %(user_id)s,
                   retracted_at = clock_timestamp(), retract_cause = %(cause)s
               WHERE id = ANY(%(ids)s::bigint[]) AND status = ANY(%(origins)s)
               RETURNING id AS fact_id, project_id, source_id, retract_cause AS cause"""
    retracted = tx.all(query, ids=fact_ids, cause=cause, user_id=user_id, reason=reason, **states.RETRACT.params)
    events.announce(tx, events.Event.FACT_RETRACTED, *retracted)


def carry(tx: Tx, source_id: int, rows: list[Json]) -> None:
    """Moves facts to the tasks of a new version."""
    query = """UPDATE fact f SET source_id = %(source_id)s, task_id = given.task_id, item_index = given.item_index,
                   item_json = given.item_json, status = given.status, reviewed_as = given.reviewed_as
               FROM jsonb_to_recordset(%(rows)s) AS given (
                   id bigint, task_id bigint, item_index integer, item_json jsonb, status text, reviewed_as jsonb)
               WHERE f.id = given.id"""
    tx.run(query, source_id=source_id, rows=json_rows(rows))


def confirm(tx: Tx, fact_ids: list[int]) -> list[int]:
    """Makes those of the facts that are held active again, and returns them."""
    query = """UPDATE fact SET status = %(target)s
               WHERE id = ANY(%(ids)s::bigint[]) AND status = ANY(%(origins)s) RETURNING id"""
    return tx.column(query, ids=fact_ids, **states.CONFIRM.params)


def set_crops(tx: Tx, paths: dict[int, str]) -> None:
    query = "UPDATE fact SET crop_path = %(paths)s->>id::text WHERE id = ANY(%(ids)s::bigint[])"
    tx.run(query, paths=paths, ids=list(paths))


def lock_unread(tx: Tx, limit: int) -> dict[int, Json]:
    """Locks some active facts whose objects have not been read by value, and returns their items."""
    query = """SELECT id, item_json FROM fact WHERE value_key IS NULL AND status = 'ACTIVE'
               ORDER BY id LIMIT %(limit)s FOR NO KEY UPDATE SKIP LOCKED"""
    return dict(tx.tuples(query, limit=limit))


def set_values(tx: Tx, keys: dict[int, str]) -> None:
    query = "UPDATE fact SET value_key = %(keys)s->>id::text WHERE id = ANY(%(ids)s::bigint[])"
    tx.run(query, keys=keys, ids=list(keys))


def withdraw_for_source(tx: Tx, source_id: int) -> int:
    query = f"""UPDATE fact SET status = %(target)s WHERE id = ANY(ARRAY(
                    SELECT id FROM fact WHERE source_id = %(id)s AND status = ANY(%(origins)s) LIMIT {ROWS_AT_ONCE}))"""
    return tx.run(query, id=source_id, **states.WITHDRAW.params)
