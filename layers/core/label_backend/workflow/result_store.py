"""A task's stored items, and what a model had proposed for it."""

from collections.abc import Sequence
from typing import NamedTuple

from label_backend.plumbing.database import Json, Tx, json_rows
from label_backend.plumbing.planned import Call, Planned
from label_backend.sources.rows import SuggestionRow
from label_backend.workflow import outcomes
from label_backend.workflow.models import Generator, TaskStatus
from label_backend.workflow.rows import ResultRow, TaskRow

_COLUMNS = "id, revision, is_final, submitted_by, generator, dropped"
READ = Planned(f"SELECT {_COLUMNS}, result_json->'items' AS items FROM annotation_result WHERE task_id = %(id)s")
_WRITE = Planned(
    f"""INSERT INTO annotation_result (task_id, result_json, revision, submitted_by)
        VALUES (%(task_id)s, %(json)s::jsonb, %(revision)s, %(submitted_by)s)
        ON CONFLICT (company_id, task_id) DO UPDATE SET
            result_json = excluded.result_json, revision = excluded.revision, submitted_by = excluded.submitted_by
        RETURNING {_COLUMNS}"""
)


def read(tx: Tx, task_id: int) -> ResultRow:
    return ResultRow.of(tx.call(READ(id=task_id))[0] or {})


def read_many(tx: Tx, task_ids: list[int]) -> dict[int, ResultRow]:
    query = f"""SELECT task_id, {_COLUMNS}, result_json->'items' AS items FROM annotation_result
                WHERE task_id = ANY(%(ids)s::bigint[])"""
    return {row["task_id"]: ResultRow.of(row) for row in tx.all(query, ids=task_ids)}


def count_items(tx: Tx, task_ids: list[int]) -> dict[int, int]:
    query = """SELECT task_id, jsonb_array_length(result_json->'items') FROM annotation_result
               WHERE task_id = ANY(%(ids)s::bigint[])"""
    return dict(tx.tuples(query, ids=task_ids))


def write(tx: Tx, task_id: int, items: Sequence[Json], revision: int, submitted_by: int | None = None) -> ResultRow:
    return written(tx.call(writing(task_id, items, revision, submitted_by))[0], items)


def writing(task_id: int, items: Sequence[Json], revision: int, submitted_by: int | None) -> Call:
    """Returns the statement that stores items."""
    return _WRITE(task_id=task_id, json={"items": items}, revision=revision, submitted_by=submitted_by)


def written(row: Json | None, items: Sequence[Json]) -> ResultRow:
    return ResultRow.of((row or {}) | {"items": items})


class Drafted(NamedTuple):
    """Pairs that a model has written or, if there is no `model`, templates."""

    pairs: list[Json]
    dropped: int = 0
    model: str | None = None
    prompt_sha256: str | None = None


def write_draft(tx: Tx, task_id: int, draft: Drafted) -> ResultRow:
    """Replaces the task's items. A first draft has revision 0, so that it never makes a first save conflict."""
    row = tx.one(
        f"""INSERT INTO annotation_result AS r
                (task_id, result_json, revision, generator, dropped, model, prompt_sha256, model_items)
            VALUES (%(id)s, %(json)s, 0, %(generator)s, %(dropped)s, %(model)s, %(prompt)s, %(model_items)s)
            ON CONFLICT (company_id, task_id) DO UPDATE SET
                result_json = excluded.result_json, revision = r.revision + 1, submitted_by = NULL,
                generator = excluded.generator, dropped = excluded.dropped, model = excluded.model,
                prompt_sha256 = excluded.prompt_sha256, model_items = excluded.model_items
            RETURNING {_COLUMNS}""",
        id=task_id,
        json={"items": draft.pairs},
        generator=Generator.MODEL if draft.model else Generator.TEMPLATE,
        dropped=draft.dropped,
        model=draft.model,
        prompt=draft.prompt_sha256,
        model_items=json_rows(draft.pairs) if draft.model else None,
    )
    return written(row, draft.pairs)


def write_many(tx: Tx, items: dict[int, list[Json]], final_ids: Sequence[int] = ()) -> None:
    """Stores the items of many tasks, by their ids, as a new revision of each."""
    query = """INSERT INTO annotation_result AS r (task_id, result_json, revision, is_final)
               SELECT key::bigint, jsonb_build_object('items', value), 1, key::bigint = ANY(%(final)s::bigint[])
               FROM jsonb_each(%(items)s)
               ON CONFLICT (company_id, task_id) DO UPDATE SET result_json = excluded.result_json,
                   revision = r.revision + 1, is_final = r.is_final OR excluded.is_final"""
    tx.run(query, items=items, final=list(final_ids))


def credit_model(tx: Tx, task_id: int, model: str, prompt_sha256: str | None, items: Sequence[Json]) -> None:
    query = """UPDATE annotation_result SET model = %(model)s, prompt_sha256 = %(prompt)s, model_items = %(items)s
               WHERE task_id = %(id)s"""
    tx.run(query, id=task_id, model=model, prompt=prompt_sha256, items=json_rows(items))


def credit_suggestion(tx: Tx, task_id: int, suggestion: SuggestionRow | None, saved: Sequence[Json]) -> None:
    """Records which model's suggestion a draft uses. A new suggestion replaces the earlier only if more is used."""
    if suggestion and suggestion.model:
        offered, earlier = suggestion.items, proposal(tx, task_id)
        if earlier is None or (
            earlier != offered and outcomes.use_of(offered, saved) > outcomes.use_of(earlier, saved)
        ):
            credit_model(tx, task_id, suggestion.model, suggestion.prompt_sha256, offered)


def credit_redraft(tx: Tx, task: TaskRow, model: str | None, prompt_sha256: str | None, added: Sequence[Json]) -> None:
    """Records who drafted the added pairs. Templates do not replace a model whose pairs are still unapproved."""
    if model or task.status == TaskStatus.APPROVED:
        query = """UPDATE annotation_result SET generator = %(generator)s, model = %(model)s,
                       prompt_sha256 = %(prompt)s, model_items = model_items || %(added)s WHERE task_id = %(id)s"""
        generator = Generator.MODEL if model else Generator.TEMPLATE
        tx.run(query, id=task.id, generator=generator, model=model, prompt=prompt_sha256, added=json_rows(added))


def set_generator(tx: Tx, task_id: int, generator: Generator | None) -> None:
    query = "UPDATE annotation_result SET generator = %(generator)s WHERE task_id = %(id)s"
    tx.run(query, id=task_id, generator=generator)


def mark_final(tx: Tx, task_ids: list[int], measured_ids: list[int]) -> None:
    """Marks the results as approved, and drops the model's proposals that have now been measured."""
    query = """UPDATE annotation_result SET is_final = true,
                   model_items = CASE WHEN task_id <> ALL(%(measured_ids)s::bigint[]) THEN model_items END
               WHERE task_id = ANY(%(ids)s::bigint[])"""
    tx.run(query, ids=task_ids, measured_ids=measured_ids)


def reopen(tx: Tx, task_id: int) -> None:
    tx.run("UPDATE annotation_result SET is_final = false WHERE task_id = %(id)s", id=task_id)


def proposal(tx: Tx, task_id: int) -> list[Json] | None:
    items: list[Json] | None = tx.value("SELECT model_items FROM annotation_result WHERE task_id = %(id)s", id=task_id)
    return items


def count_dropped(tx: Tx, task_id: int, more: int) -> None:
    tx.run("UPDATE annotation_result SET dropped = dropped + %(more)s WHERE task_id = %(id)s", id=task_id, more=more)


def pair_checks(tx: Tx, task_id: int) -> Json | None:
    checks: Json | None = tx.value("SELECT pair_checks FROM annotation_result WHERE task_id = %(id)s", id=task_id)
    return checks


def keep_pair_checks(tx: Tx, task_id: int, checks: Json) -> None:
    """Stores the checks, unless the items have changed or are changing. So a reader, who has no lock, never waits."""
    query = """UPDATE annotation_result SET pair_checks = %(checks)s WHERE id = (
                   SELECT id FROM annotation_result WHERE task_id = %(id)s AND revision = %(revision)s
                   FOR NO KEY UPDATE SKIP LOCKED)"""
    tx.run(query, id=task_id, checks=checks, revision=checks["revision"])
