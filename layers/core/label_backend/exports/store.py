from collections.abc import Sequence

from label_backend.exports import states
from label_backend.exports.models import Batch, Format
from label_backend.plumbing.database import Row, Tx, json_rows
from label_backend.plumbing.messages import Text
from label_backend.plumbing.paging import Filter, Listing

BATCHES = Listing(Batch, "export_batch", "b", "b.*")


def lock_samples(tx: Tx) -> None:
    """Held to choose samples for a batch and to withdraw them, so that neither overlooks the other."""
    tx.lock("samples")


def insert(tx: Tx, project_id: int, batch_format: Format, options: Row, user_id: int) -> Row:
    return tx.one(
        """INSERT INTO export_batch (project_id, format, options, created_by)
           VALUES (%(project_id)s, %(format)s, %(options)s, %(user_id)s) RETURNING *""",
        project_id=project_id,
        format=batch_format,
        options=options,
        user_id=user_id,
    )


def find(tx: Tx, batch_id: int) -> Row | None:
    return tx.first(BATCHES.select("b.id = %(id)s"), id=batch_id)


def candidates(tx: Tx, rows: Filter, after: int, limit: int) -> list[Row]:
    return tx.all(
        f"""SELECT d.id, d.project_id FROM training_dataset d WHERE {rows.sql} AND d.id > %(after)s
            ORDER BY d.id LIMIT %(limit)s""",
        **rows.params,
        after=after,
        limit=limit,
    )


def add_members(tx: Tx, batch_id: int, samples: Sequence[Row]) -> Row:
    return tx.one(
        """WITH marked AS (
               UPDATE training_dataset SET export_batch_id = %(id)s, exported_at = now()
               WHERE id = ANY(%(sample_ids)s::bigint[]) RETURNING id),
           added AS (INSERT INTO export_batch_member (batch_id, sample_id) SELECT %(id)s, id FROM marked)
           UPDATE export_batch SET sample_count = sample_count + (SELECT count(*) FROM marked)
           WHERE id = %(id)s RETURNING *""",
        id=batch_id,
        sample_ids=[sample["id"] for sample in samples],
    )


def last_member_id(tx: Tx, batch_id: int) -> int:
    return tx.value("SELECT max(sample_id) FROM export_batch_member WHERE batch_id = %(id)s", id=batch_id) or 0


def members(tx: Tx, batch_id: int, after: int, limit: int) -> list[Row]:
    # By key, since a declared cursor would pin the connection in RDS Proxy.
    return tx.all(
        """SELECT id, question, answer, image_path FROM training_dataset WHERE id = ANY(ARRAY(
               SELECT sample_id FROM export_batch_member WHERE batch_id = %(id)s AND sample_id > %(after)s
               ORDER BY sample_id LIMIT %(limit)s))
           ORDER BY id""",
        id=batch_id,
        after=after,
        limit=limit,
    )


def free_members(tx: Tx, batch_id: int, limit: int) -> int:
    """Each sample goes back to the last other batch that holds it, if any."""
    return tx.run(
        """WITH freed AS (
               DELETE FROM export_batch_member WHERE batch_id = %(id)s AND sample_id = ANY(ARRAY(
                   SELECT sample_id FROM export_batch_member WHERE batch_id = %(id)s LIMIT %(limit)s))
               RETURNING sample_id)
           UPDATE training_dataset d SET (export_batch_id, exported_at) = (
               SELECT b.id, b.created_at FROM export_batch_member m JOIN export_batch b ON b.id = m.batch_id
               WHERE m.sample_id = d.id AND b.id <> %(id)s ORDER BY b.id DESC LIMIT 1)
           WHERE d.id IN (SELECT sample_id FROM freed)""",
        id=batch_id,
        limit=limit,
    )


def mark_chosen(tx: Tx, batch_id: int) -> None:
    tx.run("UPDATE export_batch SET options = options - 'choosing' WHERE id = %(id)s", id=batch_id)


def mark_ready(tx: Tx, batch_id: int, files: Sequence[Row]) -> None:
    tx.one(
        """UPDATE export_batch SET status = %(target)s, files = %(files)s, dataset_file_path = %(path)s
           WHERE id = %(id)s AND status = ANY(%(origins)s) RETURNING id""",
        id=batch_id,
        files=json_rows(files),
        path=files[0]["key"],
        **states.FINISH.params,
    )


def mark_failed(tx: Tx, batch_id: int, cause: Text) -> None:
    tx.one(
        """UPDATE export_batch SET status = %(target)s, error_message = %(cause)s, sample_count = 0,
               options = options - 'choosing'
           WHERE id = %(id)s AND status = ANY(%(origins)s) RETURNING id""",
        id=batch_id,
        cause=cause,
        **states.FAIL.params,
    )


def holding_sources(tx: Tx, source_ids: list[int]) -> list[Row]:
    """The batches, built or building, that hold a sample of these sources."""
    return tx.all(
        """SELECT id, fine_tuned_model FROM export_batch WHERE id IN (
               SELECT m.batch_id FROM training_dataset d JOIN export_batch_member m ON m.sample_id = d.id
               WHERE d.source_id = ANY(%(ids)s::bigint[]))
           ORDER BY id""",
        ids=source_ids,
    )
