from label_backend.facts import states
from label_backend.facts.models import Fact, ImageFact
from label_backend.plumbing.database import ROWS_AT_ONCE, Row, Tx
from label_backend.plumbing.storage import SOURCE_BUCKET


def insert_approved(tx: Tx, task_id: int, approval_id: int) -> None:
    tx.run(
        """INSERT INTO fact (project_id, source_id, task_id, approval_id, item_index,
                             subject, predicate, object, item_json)
           SELECT t.project_id, t.source_id, t.id, %(approval_id)s, place - 1,
               item->>'subject', coalesce(item->>'predicate', item->>'relation'), item->>'object', item
           FROM annotation_task t JOIN annotation_result r ON r.task_id = t.id,
               jsonb_array_elements(r.result_json->'items') WITH ORDINALITY AS items (item, place)
           WHERE t.id = %(task_id)s ORDER BY place""",
        task_id=task_id,
        approval_id=approval_id,
    )


def rows_of_unit(tx: Tx, unit_id: int) -> list[Row]:
    """In the order of the extraction's items, which is what a pair's `itemIndexes` count."""
    return tx.all(
        """SELECT f.id, f.item_index, f.item_json, f.crop_path, f.status <> 'ACTIVE' AS retracted
           FROM fact f JOIN annotation_task t ON t.id = f.task_id
           WHERE t.unit_id = %(unit_id)s AND t.phase = 'EXTRACTION' ORDER BY f.item_index""",
        unit_id=unit_id,
    )


def of_unit(tx: Tx, unit_id: int) -> list[Fact | ImageFact]:
    return [_shown(row) for row in rows_of_unit(tx, unit_id)]


def _shown(row: Row) -> Fact | ImageFact:
    if "predicate" in row["item_json"]:
        return Fact(**row["item_json"], fact_id=row["id"], retracted=row["retracted"])
    crop_url = row["crop_path"] and SOURCE_BUCKET.link(row["crop_path"])
    return ImageFact(**row["item_json"], fact_id=row["id"], retracted=row["retracted"], crop_url=crop_url)


def update(tx: Tx, fact_id: int, **columns: object) -> None:
    tx.update("fact", fact_id, **columns)


def set_crops(tx: Tx, paths: dict[int, str]) -> None:
    tx.run(
        "UPDATE fact SET crop_path = %(paths)s->>id::text WHERE id = ANY(%(ids)s::bigint[])",
        paths=paths,
        ids=list(paths),
    )


def withdraw_for_source(tx: Tx, source_id: int) -> int:
    return tx.run(
        f"""UPDATE fact SET status = %(target)s WHERE id = ANY(ARRAY(
                SELECT id FROM fact WHERE source_id = %(id)s AND status = ANY(%(origins)s) LIMIT {ROWS_AT_ONCE}))""",
        id=source_id,
        **states.WITHDRAW.params,
    )
