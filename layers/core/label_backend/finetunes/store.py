from label_backend.plumbing.database import Row, Tx
from label_backend.sources.store import not_being_deleted


def insert(tx: Tx, **columns: object) -> Row:
    return tx.insert("finetune_run", **columns)


def update(tx: Tx, run: Row, **columns: object) -> Row:
    """A run that is over keeps no key."""
    return tx.update("finetune_run", run["id"], **columns | ({"own_ai": None} if columns.get("is_over") else {}))


def latest(tx: Tx, batch_id: int) -> Row | None:
    return tx.first("SELECT * FROM finetune_run WHERE batch_id = %(id)s ORDER BY id DESC LIMIT 1", id=batch_id)


def update_batch(tx: Tx, batch_id: int, **columns: object) -> Row:
    return tx.update("export_batch", batch_id, **columns)


def members(tx: Tx, batch_id: int) -> Row:
    return tx.one(
        f"""SELECT count(*) FILTER (WHERE NOT (d.status = 'APPROVED' AND {not_being_deleted("d")})) AS withdrawn,
                count(d.image_path) AS pictures, count(*) AS total
            FROM export_batch_member m JOIN training_dataset d ON d.id = m.sample_id WHERE m.batch_id = %(id)s""",
        id=batch_id,
    )
