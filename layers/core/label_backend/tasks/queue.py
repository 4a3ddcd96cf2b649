"""Which free task a person gets next: the highest priority, then the oldest."""

from label_backend.plumbing.database import Row, Tx
from label_backend.plumbing.paging import Filter
from label_backend.projects.store import not_archived
from label_backend.sources.models import DataType
from label_backend.tasks.models import NextTask
from label_backend.tasks.store import TASKS

_IN_TURN = "ORDER BY t.priority DESC, t.id LIMIT 1"


def lock_next(tx: Tx, wanted: NextTask, user_id: int) -> Row | None:
    queues = [wanted] if wanted.source_id else _queues(tx, wanted, user_id)
    # A bulk action can hold every free task for a moment, and that must not look like an empty pool.
    for patience in ("SKIP LOCKED", ""):
        for queue in queues:
            rows = _free(user_id).where("s.deleted_at IS NULL").where(not_archived("t")).matching("t", **dict(queue))
            if task := tx.first(
                f"{TASKS.select(rows.sql)} {_IN_TURN} FOR NO KEY UPDATE OF t {patience}", **rows.params
            ):
                return task
    return None


def _free(user_id: int) -> Filter:
    return Filter(["t.status = 'UNCLAIMED'"]).where("%(user_id)s <> ALL(t.skipped_by)", user_id=user_id)


def _queues(tx: Tx, wanted: NextTask, user_id: int) -> list[NextTask]:
    """Each project and kind that has a free task, in the order of their first ones."""
    free = _free(user_id).matching("t", phase=wanted.phase)
    projects = Filter(["NOT p.archived"]).matching("p", id=wanted.project_id)
    heads = tx.all(
        f"""SELECT p.id AS project_id, kind AS data_type FROM project p, unnest(%(kinds)s::text[]) AS kind, LATERAL (
                SELECT priority, id FROM annotation_task t
                WHERE project_id = p.id AND data_type = kind AND {free.sql} {_IN_TURN}) head
            WHERE {projects.sql} ORDER BY head.priority DESC, head.id""",
        kinds=[wanted.data_type] if wanted.data_type else list(DataType),
        **free.params,
        **projects.params,
    )
    return [wanted.model_copy(update=head) for head in heads]
