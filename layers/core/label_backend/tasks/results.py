"""A task's stored items, and the record of their approval."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from label_backend.config.models import ReviewMode
from label_backend.plumbing.database import Row, Tx, json_rows
from label_backend.tasks import outcomes
from label_backend.tasks.models import Generator

_COLUMNS = "id, result_json->'items' AS items, revision, is_final, submitted_by, generator, dropped"


@dataclass(frozen=True)
class Result:
    id: int | None = None
    items: list[Row] = field(default_factory=list)
    revision: int = 0
    is_final: bool = False
    submitted_by: int | None = None
    generator: Generator | None = None
    dropped: int = 0


def read(tx: Tx, task_id: int) -> Result:
    return Result(**tx.first(f"SELECT {_COLUMNS} FROM annotation_result WHERE task_id = %(id)s", id=task_id) or {})


def write(
    tx: Tx,
    task_id: int,
    items: Sequence[Row],
    revision: int,
    *,
    submitted_by: int | None = None,
    generator: Generator | None = None,
    dropped: int = 0,
) -> Result:
    row = tx.one(
        f"""INSERT INTO annotation_result (task_id, result_json, revision, submitted_by, generator, dropped)
            VALUES (%(task_id)s, %(json)s, %(revision)s, %(submitted_by)s, %(generator)s, %(dropped)s)
            ON CONFLICT (company_id, task_id) DO UPDATE SET
                result_json = excluded.result_json, revision = excluded.revision, submitted_by = excluded.submitted_by
            RETURNING {_COLUMNS}""",
        task_id=task_id,
        json={"items": items},
        revision=revision,
        submitted_by=submitted_by,
        generator=generator,
        dropped=dropped,
    )
    return Result(**row)


def credit_model(tx: Tx, task_id: int, model: str, prompt_sha256: str | None, items: Sequence[Row]) -> None:
    tx.run(
        """UPDATE annotation_result SET model = %(model)s, prompt_sha256 = %(prompt)s, model_items = %(items)s
           WHERE task_id = %(id)s""",
        id=task_id,
        model=model,
        prompt=prompt_sha256,
        items=json_rows(items),
    )


def credit_suggestion(tx: Tx, task_id: int, suggestion: Row | None, saved: Sequence[Row]) -> None:
    """At each save. A fresh suggestion takes the credit from an earlier one only if more of it is in the draft."""
    if suggestion and suggestion["model"]:
        offered, earlier = suggestion["items"], _proposed(tx, task_id)
        if earlier is None or (
            earlier != offered and outcomes.use_of(offered, saved) > outcomes.use_of(earlier, saved)
        ):
            credit_model(tx, task_id, suggestion["model"], suggestion["prompt_sha256"], offered)


def finalize(tx: Tx, task_id: int, result: Result, reviewer_id: int, mode: ReviewMode) -> int:
    """Returns the approval's id."""
    proposed = _proposed(tx, task_id)
    counts = dict.fromkeys(outcomes.NAMES) if proposed is None else outcomes.compare(proposed, result.items)
    approval_id: int = tx.value(
        """WITH final AS (
               UPDATE annotation_result SET is_final = true, model_items = NULL WHERE task_id = %(task_id)s RETURNING *)
           INSERT INTO task_approval (task_id, revision, result_json, generator, edited_by, submitted_by, reviewed_by,
                                      review_mode, model, prompt_sha256, kept, edited, removed, missed)
           SELECT task_id, revision, result_json, generator, contributor_ids, submitted_by, %(reviewer_id)s,
               %(mode)s, model, prompt_sha256, %(kept)s, %(edited)s, %(removed)s, %(missed)s
           FROM final JOIN annotation_task t ON t.id = task_id RETURNING id""",
        task_id=task_id,
        reviewer_id=reviewer_id,
        mode=mode,
        **counts,
    )
    return approval_id


def _proposed(tx: Tx, task_id: int) -> list[Row] | None:
    items: list[Row] | None = tx.value("SELECT model_items FROM annotation_result WHERE task_id = %(id)s", id=task_id)
    return items
