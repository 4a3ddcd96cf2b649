"""Asking a model for suggestions. A PENDING row is the request; only a few of a company's are jobs at any time.

So an import of a million records costs no million messages, and keeps no other company waiting for days.
"""

from label_backend.ai import operator, own
from label_backend.plumbing import jobs
from label_backend.plumbing.database import Row, Tx, json_rows
from label_backend.plumbing.jobs import JobKind
from label_backend.plumbing.messages import Text
from label_backend.projects import store as projects

# The sweeper tops the jobs up once a minute, so this is also the most that are made in one.
JOBS_FOR_EACH_SLOT = 50
MAX_JOBS = 800  # Under the sweeper's own limit, which the other kinds of job share.


def request_for(tx: Tx, task_ids: list[int]) -> None:
    """A unit that came with items of its own keeps them."""
    if task_ids and own.has_model(tx):
        unit_ids = tx.column(
            """INSERT INTO suggestion (unit_id, status)
               SELECT unit_id, 'PENDING' FROM annotation_task WHERE id = ANY(%(ids)s::bigint[])
               ON CONFLICT DO NOTHING RETURNING unit_id""",
            ids=task_ids,
        )
        jobs.enqueue_many(tx, JobKind.SUGGEST, sorted(unit_ids)[: room(jobs.open_targets(tx, JobKind.SUGGEST))])


def request_afresh(tx: Tx, unit_id: int) -> None:
    """Earlier items stay until there are new ones."""
    jobs.enqueue(tx, JobKind.SUGGEST_NOW, unit_id)  # The job before the row, in the order that its worker takes them.
    request_again(tx, [unit_id])


def request_again(tx: Tx, unit_ids: list[int]) -> None:
    """`top_up` makes their jobs."""
    tx.run(
        """INSERT INTO suggestion (unit_id, status) SELECT unnest(%(ids)s::bigint[]), 'PENDING'
           ON CONFLICT (company_id, unit_id) DO UPDATE SET status = 'PENDING', error_message = NULL""",
        ids=unit_ids,
    )


def accept_ready(tx: Tx, task_ids: list[int]) -> None:
    """Under the policy AUTO, for new tasks. A record file's suggestions are READY before there is a task."""
    ready = tx.column(
        """SELECT t.id FROM annotation_task t WHERE t.id = ANY(%(ids)s::bigint[])
           AND (SELECT status FROM suggestion WHERE unit_id = t.unit_id) = 'READY' ORDER BY t.id""",
        ids=task_ids,
    )
    if ready:
        jobs.enqueue(tx, JobKind.ACCEPT_SUGGESTIONS, ready[0], {"task_ids": ready})


def top_up(tx: Tx) -> None:
    """An archived project's requests wait, and cost nothing."""
    queued = jobs.open_targets(tx, JobKind.SUGGEST)
    unit_ids = tx.column(
        """SELECT unit_id FROM suggestion s WHERE status = 'PENDING' AND unit_id <> ALL(%(taken)s::bigint[])
               AND (SELECT project_id FROM annotation_task WHERE unit_id = s.unit_id AND phase = 'EXTRACTION')
                   <> ALL(%(archived)s::bigint[])
           ORDER BY unit_id LIMIT %(room)s""",
        archived=projects.archived_ids(tx),
        taken=queued + jobs.open_targets(tx, JobKind.SUGGEST_NOW),
        room=room(queued),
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


def withdraw(tx: Tx, *unit_ids: int) -> None:
    """Back to how it was before the request."""
    awaited = "unit_id = ANY(%(ids)s::bigint[]) AND status = 'PENDING'"
    tx.run(f"DELETE FROM suggestion WHERE {awaited} AND items = '[]'", ids=list(unit_ids))
    tx.run(f"UPDATE suggestion SET status = 'READY' WHERE {awaited}", ids=list(unit_ids))


def room(queued: list[int]) -> int:
    return max(min(JOBS_FOR_EACH_SLOT * operator.max_calls(), MAX_JOBS) - len(queued), 0)
