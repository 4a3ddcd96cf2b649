from collections.abc import Mapping
from dataclasses import asdict

from label_backend.plumbing.database import Row, Tx, json_rows
from label_backend.plumbing.errors import Refusal
from label_backend.plumbing.paging import Listing
from label_backend.steering.models import BulkAction, LeftOut

BULK_ACTIONS = Listing(BulkAction, "bulk_action", "b", "b.*, b.status = 'RUNNING' AS pending")
LEFT_OUT = Listing(LeftOut, "bulk_left_out", "l", "l.*")


def insert(tx: Tx, **columns: object) -> Row:
    return tx.insert("bulk_action", **columns)


def find(tx: Tx, bulk_id: int, *, lock: bool = False) -> Row | None:
    return tx.first(BULK_ACTIONS.select("b.id = %(id)s") + (" FOR NO KEY UPDATE" if lock else ""), id=bulk_id)


def update(tx: Tx, bulk_id: int, **columns: object) -> Row:
    return tx.update("bulk_action", bulk_id, **columns)


def leave_out(tx: Tx, bulk_id: int, refusals: Mapping[int, Refusal]) -> None:
    tx.run(
        """INSERT INTO bulk_left_out (bulk_id, id, code, reason)
           SELECT %(bulk_id)s, * FROM jsonb_to_recordset(%(rows)s) AS l (id bigint, code text, reason jsonb)""",
        bulk_id=bulk_id,
        rows=json_rows([{"id": id, "code": why.code, "reason": asdict(why.text)} for id, why in refusals.items()]),
    )


def first_left_out(tx: Tx, bulk_id: int, limit: int) -> list[Row]:
    return tx.all(f"{LEFT_OUT.select('l.bulk_id = %(id)s')} ORDER BY l.id LIMIT %(limit)s", id=bulk_id, limit=limit)
