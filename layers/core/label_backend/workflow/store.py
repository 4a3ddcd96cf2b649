"""Each statement that creates a task, or changes its status or holder, writes the history row as well."""

from collections.abc import Sequence

from psycopg.errors import UniqueViolation

from label_backend.config import keys, store as settings
from label_backend.plumbing.database import NOW, ROWS_AT_ONCE, Json, Tx, assigning, json_rows
from label_backend.plumbing.identity import Caller
from label_backend.plumbing.paging import Filter, Listing
from label_backend.plumbing.planned import Call, Planned
from label_backend.plumbing.states import Transition
from label_backend.sources import unit_store as units
from label_backend.sources.rows import SourceRow
from label_backend.workflow import result_store as results, states
from label_backend.workflow.causes import Cause, Why
from label_backend.workflow.models import Kind, Step, Task, TaskStatus
from label_backend.workflow.rows import ResultRow, TaskRow

_COLUMNS = """t.*, s.title AS source_title, s.deleted_at AS source_deleted_at,
    CASE t.phase WHEN 'QA_GENERATION' THEN 'FACT_QA' WHEN 'CHECK' THEN 'EXTRACTION' ELSE t.phase END AS kind,
    t.phase = 'CHECK' AS is_check, t.gold_by IS NOT NULL AS is_gold,
    CASE WHEN t.data_type = 'VIDEO' THEN (
        SELECT jsonb_build_object('frame_index', unit_index, 'time_sec', time_sec, 'frame_path', image_path)
        FROM source_unit WHERE id = t.unit_id) END AS video_unit_info"""
HAS_SAVED_WORK = "(cardinality(contributor_ids || past_contributor_ids) > 0 OR status = 'APPROVED' OR was_approved)"
TASKS = Listing(Task, "annotation_task", "t", _COLUMNS, "JOIN source_data s ON s.id = t.source_id")
IS_RESERVED = "coalesce(t.reserved_at > greatest(t.submitted_at, now() - interval '15 minutes'), false)"
_INHERITED = "project_id, source_id, unit_id, data_type, task_type, ai_model, overlap, priority"
_WITHOUT_DRAFT_REQUEST = """, qa_status = CASE
    WHEN phase = 'PASSAGE_QA' AND qa_status IN ('PENDING', 'FAILED') THEN 'NONE' ELSE qa_status END"""


def has_tasks(source_id: str, kind: Kind) -> str:
    """Returns an SQL condition: the source's first unit has a task of this kind. A text's units get theirs together."""
    return f"""EXISTS (SELECT FROM annotation_task WHERE phase = '{kind.stored}' AND unit_id = (
                   SELECT id FROM source_unit WHERE source_id = {source_id} AND unit_index >= 0 AND NOT skipped
                   ORDER BY unit_index LIMIT 1) OFFSET 0)"""


def _history(changed: str, from_status: str) -> str:
    return f"""INSERT INTO annotation_task_history
                   (task_id, from_status, to_status, holder_id, operator_id, operator_name, operator_role, note, why)
               SELECT id, {from_status}, status, claimed_by,
                   %(operator_id)s, %(operator_name)s::text, %(operator_role)s::text, %(note)s::text, %(why)s::jsonb
               FROM {changed} RETURNING task_id"""


def _moving(more: str, which: str = "id = %(id)s") -> str:
    assignments = ", ".join(filter(None, ["status = %(status)s::text", more]))
    return f"""WITH moved AS (UPDATE annotation_task SET {assignments} WHERE {which} RETURNING *),
                    noted AS ({_history("moved", "%(from_status)s::text")})
               SELECT * FROM moved"""


FIND = Planned(TASKS.select("t.id = %(id)s"))
LOCK = Planned("SELECT id FROM annotation_task WHERE id = %(id)s FOR NO KEY UPDATE")
LOCK_UNLESS_AUTOMATIC = Planned(
    f"""SELECT {settings.in_force(f"'{keys.ONTOLOGY.name}'", "t.project_id")} AS ontology FROM annotation_task t
        WHERE t.id = %(id)s AND t.copy_number = 0
            AND {settings.in_force("%(policy)s::text", "t.project_id")} IS DISTINCT FROM 'AUTO'
        FOR NO KEY UPDATE OF t"""
)
_UNIT = Planned(units.selecting("(SELECT unit_id FROM annotation_task WHERE id = %(id)s)"))
_HISTORY = Planned("SELECT json_agg(h ORDER BY id) AS history FROM annotation_task_history h WHERE task_id = %(id)s")
_GIVE = Planned(_moving(f"claimed_by = %(user_id)s, claimed_at = {NOW.value}, active_at = {NOW.value}"))
_SUBMIT = Planned(
    _moving(f"submitted_at = {NOW.value}, reject_reason = NULL, contributor_ids = %(contributor_ids)s::bigint[]")
)


def _operator(caller: Caller | None, why: Why | None = None) -> Json:
    return {
        "operator_id": caller and caller.user_id,
        "operator_name": caller and caller.username,
        "operator_role": caller and caller.role,
        "note": why and why.note,
        "why": why and why.stored,
    }


def _step(
    task_id: int, status: TaskStatus, transition: Transition[TaskStatus], caller: Caller | None, why: Why | None = None
) -> Json:
    return {"id": task_id, "from_status": status, "status": transition.apply(status), **_operator(caller, why)}


def find(tx: Tx, task_id: int, *, lock: bool = False) -> TaskRow | None:
    return TaskRow.or_none(tx.call(*[LOCK(id=task_id)] * lock, FIND(id=task_id))[-1])


def reading(task_id: int) -> list[Call]:
    """Returns the statements that read a task, its result and its unit."""
    return [FIND(id=task_id), results.READ(id=task_id), _UNIT(id=task_id)]


def extraction_of(tx: Tx, unit_id: int) -> TaskRow | None:
    query = TASKS.select("t.unit_id = %(id)s AND t.phase = 'EXTRACTION' AND t.copy_number = 0")
    return TaskRow.or_none(tx.first(query, id=unit_id))


def lock_overlapping(tx: Tx, unit_id: int) -> list[TaskRow]:
    """Locks and returns the tasks in which several people annotate the unit. The caller holds the source's lock."""
    query = TASKS.select("t.unit_id = %(id)s AND t.phase = 'EXTRACTION' AND t.copy_number > 0")
    return list(map(TaskRow.of, tx.all(f"{query} ORDER BY t.id FOR NO KEY UPDATE OF t", id=unit_id)))


def qa_task_of(tx: Tx, unit_id: int) -> TaskRow | None:
    return TaskRow.or_none(tx.first(TASKS.select("t.unit_id = %(id)s AND t.phase = 'QA_GENERATION'"), id=unit_id))


def of_source(tx: Tx, source_id: int, *, lock: bool = False) -> list[TaskRow]:
    query = f"{TASKS.select('t.source_id = %(id)s')} ORDER BY t.id {'FOR NO KEY UPDATE OF t' * lock}"
    return list(map(TaskRow.of, tx.all(query, id=source_id)))


def find_with_history(tx: Tx, task_id: int) -> tuple[TaskRow | None, list[Step]]:
    task, steps = tx.call(FIND(id=task_id), _HISTORY(id=task_id))
    return TaskRow.or_none(task), list(map(Step.model_validate, (steps or {})["history"] or []))


def sources_and_approvals(tx: Tx, task_ids: list[int]) -> tuple[dict[int, int], bool]:
    """Returns each task's source id, and whether any task was approved before. These decide which locks to take."""
    query = "SELECT id, source_id, was_approved FROM annotation_task WHERE id = ANY(%(ids)s::bigint[])"
    rows = tx.all(query, ids=task_ids)
    return {row["id"]: row["source_id"] for row in rows}, any(row["was_approved"] for row in rows)


def awaiting_pairs(
    tx: Tx, kind: Kind, except_ids: list[int], limit: int, paused_projects: Sequence[int] = ()
) -> list[int]:
    query = """SELECT id FROM annotation_task WHERE qa_status = 'PENDING' AND phase = %(stored)s
                   AND id <> ALL(%(queued)s::bigint[]) AND project_id <> ALL(%(paused)s::bigint[])
               ORDER BY id LIMIT %(limit)s"""
    return tx.column(query, stored=kind.stored, queued=except_ids, paused=list(paused_projects), limit=limit)


def reserve_oldest(tx: Tx, user_id: int, rows: Filter, except_ids: list[int]) -> int | None:
    """Reserves the oldest matching submission, unless the user already has one reserved. Returns the task's id."""
    for whose in (f"t.reserved_by = %(user_id)s AND {IS_RESERVED}", "true"):
        if task_id := tx.value(
            f"""UPDATE annotation_task SET reserved_by = %(user_id)s, reserved_at = clock_timestamp() WHERE id = (
                    SELECT id FROM annotation_task t WHERE {rows.sql} AND {whose} AND id <> ALL(%(except)s::bigint[])
                    ORDER BY submitted_at, id LIMIT 1 FOR NO KEY UPDATE SKIP LOCKED) RETURNING id""",
            **rows.params | {"user_id": user_id, "except": except_ids},
        ):
            return int(task_id)
    return None


def lock_many(tx: Tx, task_ids: list[int], rows: Filter) -> list[TaskRow]:
    """Locks the tasks that match the filter. Each is looked up by its id, so the filter cannot cause a bad plan."""
    query = f"""SELECT {_COLUMNS} FROM unnest(%(task_ids)s::bigint[]) AS wanted,
                    LATERAL (SELECT * FROM annotation_task WHERE id = wanted OFFSET 0 FOR NO KEY UPDATE) t,
                    LATERAL (SELECT title, deleted_at FROM source_data WHERE id = t.source_id OFFSET 0) s
                WHERE {rows.sql} ORDER BY t.id"""
    return list(map(TaskRow.of, tx.all(query, task_ids=task_ids, **rows.params)))


def move(
    tx: Tx,
    task: TaskRow,
    transition: Transition[TaskStatus],
    caller: Caller | None,
    why: Why | None = None,
    **more: object,
) -> TaskRow:
    """Changes a locked task's status, and sets `more` columns. Returns the updated task."""
    assignments, values = assigning(more)
    return task.updated(tx.one(_moving(assignments), **values, **_step(task.id, task.status, transition, caller, why)))


def approve(tx: Tx, tasks: Sequence[TaskRow], reviewer: Caller | None, why: Why | None) -> list[TaskRow]:
    """Marks locked tasks that are submitted as approved. Returns them updated, in the same order."""
    (from_status,) = {task.status for task in tasks}
    rows = tx.all(
        _moving(
            f"completed_at = {NOW.value}, reopen_reason = NULL, why_reopened = NULL", "id = ANY(%(ids)s::bigint[])"
        ),
        ids=[task.id for task in tasks],
        from_status=from_status,
        status=states.APPROVE.apply(from_status),
        **_operator(reviewer, why),
    )
    moved = {row["id"]: row for row in rows}
    return [task.updated(moved[task.id]) for task in tasks]


def give(
    tx: Tx, task: TaskRow, transition: Transition[TaskStatus], caller: Caller, user_id: int, why: Why | None = None
) -> TaskRow:
    """Makes a user the holder of a locked task."""
    return task.updated(tx.call(_GIVE(**_step(task.id, task.status, transition, caller, why), user_id=user_id))[0])


def claiming(task_id: int, caller: Caller) -> Call:
    """Returns the statement that gives the caller a free task, which they have locked."""
    return _GIVE(**_step(task_id, TaskStatus.UNCLAIMED, states.CLAIM, caller), user_id=caller.user_id)


def submit(
    tx: Tx, task: TaskRow, caller: Caller, contributor_ids: list[int], items: Sequence[Json], revision: int
) -> tuple[TaskRow, ResultRow]:
    """Submits a locked task and stores its items, in one trip."""
    moved, stored = tx.call(
        _SUBMIT(**_step(task.id, task.status, states.SUBMIT, caller), contributor_ids=contributor_ids),
        results.writing(task.id, items, revision, submitted_by=caller.user_id),
    )
    return task.updated(moved), results.written(stored, items)


def update(tx: Tx, task: TaskRow, **columns: object) -> TaskRow:
    """Changes columns other than the status and the holder, so it writes no history."""
    return task.updated(tx.update("annotation_task", task.id, **columns))


def insert_for_units(
    tx: Tx, caller: Caller | None, source: SourceRow, indexes: list[int], kind: Kind, **columns: object
) -> list[int]:
    """Creates a task for each of these units that has none of this kind and is not skipped. Returns the new ids."""
    columns |= {"project_id": source.project_id, "data_type": source.data_type, "phase": kind.stored}
    query = f"""WITH created AS (
                    INSERT INTO annotation_task (source_id, unit_id, {", ".join(columns)})
                    SELECT source_id, id, {", ".join(f"%({name})s" for name in columns)} FROM source_unit
                    WHERE source_id = %(source_id)s AND unit_index = ANY(%(indexes)s::integer[]) AND NOT skipped
                    ORDER BY unit_index ON CONFLICT DO NOTHING RETURNING id, status, claimed_by)
                {_history("created", "NULL")}"""
    return sorted(tx.column(query, source_id=source.id, indexes=indexes, **columns, **_operator(caller)))


def insert_overlapping(
    tx: Tx, caller: Caller, source: SourceRow, indexes: list[int], overlap: int, **columns: object
) -> list[int]:
    """Creates an extraction for each of `overlap` people, for each of these units. Returns the new ids."""
    columns |= {"project_id": source.project_id, "data_type": source.data_type, "overlap": overlap}
    query = f"""WITH created AS (
                    INSERT INTO annotation_task (source_id, unit_id, phase, copy_number, {", ".join(columns)})
                    SELECT source_id, id, 'EXTRACTION', number, {", ".join(f"%({name})s" for name in columns)}
                    FROM source_unit, generate_series(1, %(overlap)s::integer) number
                    WHERE source_id = %(source_id)s AND unit_index = ANY(%(indexes)s::integer[])
                    ORDER BY unit_index, number RETURNING id, status, claimed_by)
                {_history("created", "NULL")}"""
    return tx.column(query, source_id=source.id, indexes=indexes, **columns, **_operator(caller))


def insert_original(tx: Tx, copy_id: int) -> int:
    """Creates the extraction in which a unit's overlapping submissions are reviewed."""
    query = f"""WITH created AS (
                    INSERT INTO annotation_task ({_INHERITED}, phase)
                    SELECT {_INHERITED}, phase FROM annotation_task WHERE id = %(id)s RETURNING *)
                {_history("created", "NULL")}"""
    return int(tx.value(query, id=copy_id, **_operator(None)))


def link_copies(tx: Tx, original: TaskRow) -> None:
    query = """UPDATE annotation_task SET original_id = %(id)s
               WHERE unit_id = %(unit_id)s AND phase = 'EXTRACTION' AND copy_number > 0"""
    tx.run(query, id=original.id, unit_id=original.unit_id)


def insert_check(tx: Tx, gold_id: int, user_id: int, priority: int) -> int | None:
    """Creates a free copy of a gold task, unless the user has had one. Its history begins as that of its unit does."""
    query = f"""WITH created AS (
                    INSERT INTO annotation_task ({_INHERITED}, phase, copy_number, original_id)
                    SELECT {_INHERITED.replace("priority", "%(priority)s")}, 'CHECK', %(user_id)s, id
                    FROM annotation_task WHERE id = %(id)s ON CONFLICT DO NOTHING RETURNING id, unit_id)
                INSERT INTO annotation_task_history
                    (task_id, to_status, operator_id, operator_name, operator_role, created_at)
                SELECT created.id, 'UNCLAIMED', operator_id, operator_name, operator_role, created_at
                FROM created, LATERAL (
                    SELECT * FROM annotation_task_history
                    WHERE task_id = (SELECT min(id) FROM (
                        SELECT id FROM annotation_task WHERE unit_id = created.unit_id OFFSET 0) of_unit)
                    ORDER BY id LIMIT 1) first
                RETURNING task_id"""
    check_id: int | None = tx.value(query, id=gold_id, user_id=user_id, priority=priority)
    return check_id


def give_copy(
    tx: Tx, task: TaskRow, transition: Transition[TaskStatus], caller: Caller, user_id: int, why: Why | None
) -> TaskRow | None:
    """Does as `give` does, but returns None if the user has another copy of the unit."""
    try:
        with tx.savepoint():
            return give(tx, task, transition, caller, user_id, why)
    except UniqueViolation:
        return None


def insert_qa_task(tx: Tx, extraction_id: int, ai_model: str | None = None) -> int:
    query = f"""WITH created AS (
                    INSERT INTO annotation_task
                        (project_id, source_id, unit_id, data_type, phase, task_type, priority, ai_model)
                    SELECT project_id, source_id, unit_id, data_type, 'QA_GENERATION', task_type, priority, %(ai_model)s
                    FROM annotation_task WHERE id = %(id)s RETURNING *)
                {_history("created", "NULL")}"""
    return int(tx.value(query, id=extraction_id, ai_model=ai_model, **_operator(None)))


def _move_many(
    tx: Tx, transition: Transition[TaskStatus], rows: Filter, lock: str, caller: Caller | None, why: Why | None
) -> list[int]:
    """Changes the status of up to ROWS_AT_ONCE tasks and clears their holders. Returns their ids."""
    more = _WITHOUT_DRAFT_REQUEST if transition.target is TaskStatus.CANCELLED else ""
    query = f"""WITH chosen AS MATERIALIZED (
                    SELECT id AS chosen_id, status AS old_status FROM annotation_task t
                    WHERE {rows.sql} AND status = ANY(%(origins)s) LIMIT {ROWS_AT_ONCE} {lock}),
                moved AS (
                    UPDATE annotation_task SET status = %(target)s, claimed_by = NULL, claimed_at = NULL {more}
                    FROM chosen WHERE id = chosen_id RETURNING *)
                {_history("moved", "old_status")}"""
    return tx.column(query, **rows.params, **transition.params, **_operator(caller, why))


def unclaim_idle(tx: Tx, project_id: int, idle_seconds: int) -> list[int]:
    rows = Filter(["t.status = 'IN_PROGRESS'"]).matching("t", project_id=project_id)
    rows.where("t.active_at <= now() - %(seconds)s * interval '1 second'", seconds=idle_seconds)
    return _move_many(tx, states.UNCLAIM, rows, "FOR NO KEY UPDATE SKIP LOCKED", None, Why(cause=Cause.CLAIM_EXPIRED))


def cancel_for_source(tx: Tx, caller: Caller | None, source_id: int, only: TaskStatus | None = None) -> int:
    rows = Filter().matching("t", source_id=source_id, status=only)
    why = Why(cause=Cause.SOURCE_DELETED)
    return len(_move_many(tx, states.CANCEL_WITH_SOURCE, rows, "FOR NO KEY UPDATE", caller, why))


def cancel(tx: Tx, caller: Caller | None, task_ids: list[int], why: Why | None) -> None:
    """Cancels tasks that the caller has already locked."""
    rows = Filter().where("t.id = ANY(%(ids)s::bigint[])", ids=task_ids)
    _move_many(tx, states.CANCEL, rows, "", caller, why)


def move_many(tx: Tx, transition: Transition[TaskStatus], task_ids: list[int], why: Why) -> None:
    """Changes the status of those of these locked tasks that the transition applies to, in nobody's name."""
    _move_many(tx, transition, Filter().where("t.id = ANY(%(ids)s::bigint[])", ids=task_ids), "", None, why)


def carry(tx: Tx, rows: list[Json]) -> None:
    """Tells a new version's tasks what the old one's have done."""
    query = """UPDATE annotation_task t SET was_approved = given.was_approved, contributor_ids = given.contributor_ids,
                   qa_status = given.qa_status, last_paired_fact_id = given.last_paired_fact_id,
                   redraft_fact_ids = given.redraft_fact_ids
               FROM jsonb_to_recordset(%(rows)s) AS given (id bigint, was_approved boolean, contributor_ids bigint[],
                   qa_status text, last_paired_fact_id bigint, redraft_fact_ids bigint[])
               WHERE t.id = given.id"""
    tx.run(query, rows=json_rows(rows))


def update_many(tx: Tx, task_ids: list[int], **columns: object) -> None:
    tx.update_many("annotation_task", task_ids, **columns)


def worked_on_images(tx: Tx, source_id: int) -> list[int]:
    """Returns the ids of the source's extraction tasks that may have crops."""
    query = """SELECT id FROM annotation_task WHERE source_id = %(id)s AND data_type <> 'TEXT' AND phase = 'EXTRACTION'
               AND (submitted_at IS NOT NULL OR was_approved)"""
    return tx.column(query, id=source_id)


def has_saved_work(tx: Tx, source_id: int) -> bool:
    query = f"SELECT 1 FROM annotation_task WHERE source_id = %(id)s AND {HAS_SAVED_WORK} LIMIT 1"
    return bool(tx.first(query, id=source_id))


def has_any(tx: Tx, source_id: int) -> bool:
    return bool(tx.first("SELECT 1 FROM annotation_task WHERE source_id = %(id)s LIMIT 1", id=source_id))
