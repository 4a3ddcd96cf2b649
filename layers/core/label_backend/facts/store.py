from label_backend.facts import states
from label_backend.facts.models import Fact
from label_backend.plumbing.database import ROWS_AT_ONCE, Tx


def insert_approved(tx: Tx, task_id: int, approval_id: int) -> None:
    tx.run(
        """INSERT INTO fact (project_id, source_id, task_id, approval_id, item_index,
                             subject, predicate, object, item_json)
           SELECT t.project_id, t.source_id, t.id, %(approval_id)s, place - 1,
               item->>'subject', item->>'predicate', item->>'object', item
           FROM annotation_task t JOIN annotation_result r ON r.task_id = t.id,
               jsonb_array_elements(r.result_json->'items') WITH ORDINALITY AS items (item, place)
           WHERE t.id = %(task_id)s ORDER BY place""",
        task_id=task_id,
        approval_id=approval_id,
    )


def of_unit(tx: Tx, unit_id: int) -> list[Fact]:
    """In the order of the extraction's items, which is what a pair's `itemIndexes` count."""
    rows = tx.all(
        """SELECT f.id, f.item_json FROM fact f JOIN annotation_task t ON t.id = f.task_id
           WHERE t.unit_id = %(unit_id)s AND t.phase = 'EXTRACTION' ORDER BY f.item_index""",
        unit_id=unit_id,
    )
    return [Fact(**row["item_json"], fact_id=row["id"]) for row in rows]


def withdraw_for_source(tx: Tx, source_id: int) -> int:
    return tx.run(
        f"""UPDATE fact SET status = %(target)s WHERE id = ANY(ARRAY(
                SELECT id FROM fact WHERE source_id = %(id)s AND status = ANY(%(origins)s) LIMIT {ROWS_AT_ONCE}))""",
        id=source_id,
        **states.WITHDRAW.params,
    )
