"""Asking a model for suggestions. A PENDING row is the request; only a few of a company's are jobs at any time.

So an import of a million records costs no million messages, and keeps no other company waiting for days.
"""

from label_backend.ai import operator
from label_backend.plumbing import jobs
from label_backend.plumbing.database import Row, Tx, json_rows
from label_backend.plumbing.jobs import JobKind
from label_backend.plumbing.messages import Text

# The sweeper tops the jobs up once a minute, so this is also the most that are made in one.
JOBS_FOR_EACH_SLOT = 50
_MAX_JOBS = 800  # Under the sweeper's own limit, which the other kinds of job share.


def request_for(tx: Tx, task_ids: list[int]) -> None:
    """A unit that came with items of its own keeps them."""
    if task_ids and operator.has_model():
        unit_ids = tx.column(
            """INSERT INTO suggestion (unit_id, status)
               SELECT unit_id, 'PENDING' FROM annotation_task WHERE id = ANY(%(ids)s::bigint[])
               ON CONFLICT DO NOTHING RETURNING unit_id""",
            ids=task_ids,
        )
        jobs.enqueue_many(tx, JobKind.SUGGEST, sorted(unit_ids)[: _room(jobs.open_targets(tx, JobKind.SUGGEST))])


def request_afresh(tx: Tx, unit_id: int) -> None:
    """Earlier items stay until there are new ones."""
    jobs.enqueue(tx, JobKind.SUGGEST_NOW, unit_id)  # The job before the row, in the order that its worker takes them.
    tx.run(
        """INSERT INTO suggestion (unit_id, status) VALUES (%(id)s, 'PENDING')
           ON CONFLICT (company_id, unit_id) DO UPDATE SET status = 'PENDING', error_message = NULL""",
        id=unit_id,
    )


def top_up(tx: Tx) -> None:
    queued = jobs.open_targets(tx, JobKind.SUGGEST)
    unit_ids = tx.column(
        """SELECT unit_id FROM suggestion WHERE status = 'PENDING' AND unit_id <> ALL(%(taken)s::bigint[])
           ORDER BY unit_id LIMIT %(room)s""",
        taken=queued + jobs.open_targets(tx, JobKind.SUGGEST_NOW),
        room=_room(queued),
    )
    if unit_ids:
        jobs.enqueue_many(tx, JobKind.SUGGEST, unit_ids)


def store(tx: Tx, unit_id: int, items: list[Row], dropped: int, model: str, prompt_sha256: str | None) -> None:
    tx.run(
        """UPDATE suggestion SET status = 'READY', items = %(items)s, dropped = %(dropped)s, model = %(model)s,
               prompt_sha256 = %(prompt_sha256)s, error_message = NULL
           WHERE unit_id = %(id)s""",
        id=unit_id,
        items=json_rows(items),
        dropped=dropped,
        model=model,
        prompt_sha256=prompt_sha256,
    )


def fail(tx: Tx, unit_id: int, cause: Text) -> None:
    tx.run(
        """UPDATE suggestion SET status = 'FAILED', error_message = %(cause)s
           WHERE unit_id = %(id)s AND status = 'PENDING'""",
        id=unit_id,
        cause=cause,
    )


def withdraw(tx: Tx, unit_id: int) -> None:
    """Back to how it was before the request."""
    tx.run("DELETE FROM suggestion WHERE unit_id = %(id)s AND status = 'PENDING' AND items = '[]'", id=unit_id)
    tx.run("UPDATE suggestion SET status = 'READY' WHERE unit_id = %(id)s AND status = 'PENDING'", id=unit_id)


def _room(queued: list[int]) -> int:
    return max(min(JOBS_FOR_EACH_SLOT * operator.max_calls(), _MAX_JOBS) - len(queued), 0)
