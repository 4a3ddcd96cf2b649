"""A task's stored items, and the record of their approval."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from label_backend.config.models import ReviewMode
from label_backend.plumbing.database import Row, Tx
from label_backend.tasks import outcomes
from label_backend.tasks.models import Generator, Phase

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
) -> Result:
    row = tx.one(
        f"""INSERT INTO annotation_result (task_id, result_json, revision, submitted_by, generator)
            VALUES (%(task_id)s, %(json)s, %(revision)s, %(submitted_by)s, %(generator)s)
            ON CONFLICT (company_id, task_id) DO UPDATE SET
                result_json = excluded.result_json, revision = excluded.revision, submitted_by = excluded.submitted_by
            RETURNING {_COLUMNS}""",
        task_id=task_id,
        json={"items": items},
        revision=revision,
        submitted_by=submitted_by,
        generator=generator,
    )
    return Result(**row)


def credit_model(tx: Tx, task_id: int, prompt_sha256: str | None, dropped: int) -> None:
    tx.run(
        """UPDATE annotation_result SET prompt_sha256 = %(prompt)s, dropped = %(dropped)s,
               model_items = result_json->'items'
           WHERE task_id = %(id)s""",
        id=task_id,
        prompt=prompt_sha256,
        dropped=dropped,
    )


def finalize(tx: Tx, task: Row, result: Result, reviewer_id: int, mode: ReviewMode) -> int:
    """Returns the approval's id."""
    measured = dict.fromkeys(("model", "prompt_sha256", "kept", "edited", "removed", "missed"))
    if proposal := _proposal(tx, task):
        proposed = proposal.pop("items")
        measured |= proposal | ({} if proposed is None else outcomes.compare(proposed, result.items))
    approval_id: int = tx.value(
        """WITH final AS (UPDATE annotation_result SET is_final = true WHERE task_id = %(task_id)s RETURNING *)
           INSERT INTO task_approval (task_id, revision, result_json, generator, edited_by, submitted_by, reviewed_by,
                                      review_mode, model, prompt_sha256, kept, edited, removed, missed)
           SELECT task_id, revision, result_json, generator, contributor_ids, submitted_by, %(reviewer_id)s,
               %(mode)s, %(model)s, %(prompt_sha256)s, %(kept)s, %(edited)s, %(removed)s, %(missed)s
           FROM final JOIN annotation_task t ON t.id = task_id RETURNING id""",
        task_id=task["id"],
        reviewer_id=reviewer_id,
        mode=mode,
        **measured,
    )
    return approval_id


def _proposal(tx: Tx, task: Row) -> Row | None:
    """A model's, if there was one."""
    if task["phase"] == Phase.EXTRACTION:
        return tx.first(
            "SELECT model, prompt_sha256, items FROM suggestion WHERE unit_id = %(id)s AND model IS NOT NULL",
            id=task["unit_id"],
        )
    return tx.first(
        """SELECT %(model)s::text AS model, prompt_sha256, model_items AS items FROM annotation_result
           WHERE task_id = %(id)s AND generator = 'MODEL'""",
        id=task["id"],
        model=task["ai_model"],
    )
