"""The first submission of each person on a unit, and the comparisons that follow from them."""

from collections.abc import Iterable
from dataclasses import dataclass

from label_backend.graph.facts.models import Person
from label_backend.plumbing.database import ROWS_AT_ONCE, Json, Tx, json_rows
from label_backend.plumbing.paging import Filter, Listing
from label_backend.plumbing.rows import Row
from label_backend.workflow.agreement.models import ComparedQuery, ComparedUnit
from label_backend.workflow.rows import TaskRow

GOLD = 0
"""The gold's place where a person's id would stand."""
ALL_PREDICATES = ""
MEASURES = ("comparisons", "shared", "only_first", "only_second")
COMPARISONS = Listing(
    ComparedUnit,
    "comparison",
    "c",
    """c.*, u.copies, u.checks, u.gold, (SELECT title FROM source_data WHERE id = u.source_id) AS source_title,
       (SELECT left(text, 160) FROM source_unit WHERE id = u.id) AS preview,
       (SELECT id FROM annotation_task WHERE unit_id = u.id AND phase = 'EXTRACTION'
        ORDER BY copy_number LIMIT 1) AS task_id,
       (SELECT json_agg(json_build_object('id', id, 'username', username)) FROM sys_user
        WHERE id = ANY(ARRAY[c.first_id, c.second_id])) AS users,
       (SELECT coalesce(json_object_agg(key, entity_key), '{}') FROM entity_alias
        WHERE project_id = u.project_id AND key = ANY(u.name_keys)) AS entity_keys""",
    "JOIN compared_unit u ON u.id = c.unit_id",
)


@dataclass(frozen=True)
class UnitRow(Row):
    id: int
    project_id: int
    copies: dict[int, list[Json]]
    checks: dict[int, list[Json]]
    gold: list[Json] | None

    @property
    def work(self) -> dict[int, list[Json]]:
        return self.copies | self.checks | {GOLD: self.gold or []}


def _upsert(tx: Tx, task: TaskRow, column: str, value: object, on_conflict: str) -> UnitRow:
    query = f"""INSERT INTO compared_unit AS u (id, project_id, source_id, {column})
                VALUES (%(id)s, %(project_id)s, %(source_id)s, %(value)s)
                ON CONFLICT (company_id, id) DO UPDATE SET {column} = {on_conflict} RETURNING *"""
    return UnitRow.of(tx.one(query, id=task.unit_id, project_id=task.project_id, source_id=task.source_id, value=value))


def add_copy(tx: Tx, task: TaskRow, work: Json) -> UnitRow:
    return _upsert(tx, task, "copies", work, "excluded.copies || u.copies")


def add_check(tx: Tx, task: TaskRow, work: Json) -> UnitRow | None:
    """Returns None if the unit is no longer gold."""
    query = "UPDATE compared_unit SET checks = %(work)s || checks WHERE id = %(id)s AND gold IS NOT NULL RETURNING *"
    return UnitRow.or_none(tx.first(query, id=task.unit_id, work=work))


def set_gold(tx: Tx, task: TaskRow, items: list[Json]) -> None:
    _upsert(tx, task, "gold", json_rows(items), "excluded.gold")


def gold_among(tx: Tx, task_ids: list[int]) -> dict[int, int]:
    """Returns the unit's id for each of these tasks that is gold."""
    query = "SELECT id, unit_id FROM annotation_task WHERE id = ANY(%(ids)s::bigint[]) AND gold_by IS NOT NULL"
    return dict(tx.tuples(query, ids=task_ids))


def forget_gold(tx: Tx, unit_id: int) -> None:
    tx.run("UPDATE compared_unit SET gold = NULL, checks = '{}' WHERE id = %(id)s", id=unit_id)
    tx.run(f"DELETE FROM comparison WHERE unit_id = %(id)s AND second_id = {GOLD}", id=unit_id)


def replace_comparisons(tx: Tx, unit: UnitRow, name_keys: Iterable[str], rows: list[Json]) -> None:
    tx.run("DELETE FROM comparison WHERE unit_id = %(id)s", id=unit.id)
    tx.run(
        """WITH renewed AS (UPDATE compared_unit SET name_keys = %(keys)s, is_stale = false WHERE id = %(id)s)
           INSERT INTO comparison (project_id, unit_id, first_id, second_id, predicate, shared, only_first, only_second)
           SELECT %(project_id)s, %(id)s, first_id, second_id, predicate, shared, only_first, only_second
           FROM jsonb_populate_recordset(NULL::comparison, %(rows)s)""",
        id=unit.id,
        project_id=unit.project_id,
        keys=sorted(name_keys),
        rows=json_rows(rows),
    )


def note_regrouped(tx: Tx, project_id: int, name_keys: list[str]) -> None:
    query = "UPDATE compared_unit SET is_stale = true WHERE project_id = %(id)s AND name_keys && %(keys)s::text[]"
    tx.run(query, id=project_id, keys=name_keys)


def _stale(project_id: int | None) -> str:
    projects = "%(project_id)s" if project_id else "ANY(ARRAY(SELECT id FROM project))"
    return f"FROM compared_unit WHERE project_id = {projects} AND is_stale"


def lock_stale(tx: Tx, project_id: int | None, limit: int) -> list[UnitRow]:
    query = f"SELECT * {_stale(project_id)} LIMIT %(limit)s FOR NO KEY UPDATE SKIP LOCKED"
    return list(map(UnitRow.of, tx.all(query, project_id=project_id, limit=limit)))


def count_stale(tx: Tx, project_id: int | None) -> int:
    return int(tx.value(f"SELECT count(*) {_stale(project_id)}", project_id=project_id))


def forget_for_source(tx: Tx, source_id: int) -> int:
    query = f"SELECT id FROM compared_unit WHERE source_id = %(id)s LIMIT {ROWS_AT_ONCE} FOR UPDATE"
    if unit_ids := tx.column(query, id=source_id):
        tx.run("DELETE FROM comparison WHERE unit_id = ANY(%(ids)s::bigint[])", ids=unit_ids)
        tx.run("DELETE FROM compared_unit WHERE id = ANY(%(ids)s::bigint[])", ids=unit_ids)
    return len(unit_ids)


def _sums(tx: Tx, project_id: int | None, columns: str, condition: str, groups: str) -> list[Json]:
    rows = Filter([condition]).matching("t", project_id=project_id)
    sums = ", ".join(f"coalesce(sum(count) FILTER (WHERE measure = '{one}'), 0)::bigint AS {one}" for one in MEASURES)
    query = f"""SELECT * FROM (SELECT {columns}, {sums} FROM agreement_tally t WHERE {rows.sql} GROUP BY {groups}) sums
                WHERE comparisons > 0 ORDER BY 1, 2"""
    return tx.all(query, **rows.params)


def by_pair(tx: Tx, project_id: int | None) -> list[Json]:
    return _sums(tx, project_id, "first_id, second_id", "predicate = ''", "1, 2")


def by_predicate(tx: Tx, project_id: int | None) -> list[Json]:
    between_people = f"predicate <> '' AND second_id <> {GOLD}"
    return _sums(tx, project_id, "min(predicate) AS predicate", between_people, "name_key(predicate)")


def people(tx: Tx, user_ids: Iterable[int]) -> dict[int, Person]:
    query = "SELECT id, username FROM sys_user WHERE id = ANY(%(ids)s::bigint[])"
    return people_by_id(tx.all(query, ids=list(user_ids)))


def people_by_id(users: list[Json]) -> dict[int, Person]:
    return {user["id"]: Person(**user) for user in users} | {GOLD: Person(id=GOLD, username="")}


def matching(query: ComparedQuery, reader_id: int) -> Filter:
    """Leaves out the units that the reader is still annotating."""
    rows = Filter().matching("c", project_id=query.project_id)
    rows.where("c.predicate_key = (SELECT name_key(%(predicate)s))", predicate=query.predicate)
    rows.where(f"c.second_id {'=' if query.gold else '<>'} {GOLD}")
    if user_ids := list(filter(None, [query.user_id, query.other_user_id])):
        rows.where("ARRAY[c.first_id, c.second_id] @> %(user_ids)s::bigint[]", user_ids=user_ids)
    if query.differing:
        rows.where("c.only_first + c.only_second > 0")
    return rows.where(
        """c.unit_id <> ALL(ARRAY(SELECT unit_id FROM annotation_task WHERE claimed_by = %(reader_id)s
                                  AND copy_number > 0 AND status IN ('IN_PROGRESS', 'REJECTED')))""",
        reader_id=reader_id,
    )
