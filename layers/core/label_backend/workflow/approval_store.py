"""The record of each approval: what was approved, by whom, and how much of a model's proposal was kept."""

from collections.abc import Sequence

from label_backend.plumbing.database import Json, Tx, json_rows
from label_backend.workflow import outcomes, result_store
from label_backend.workflow.models import Phase
from label_backend.workflow.review import UNREVIEWED, Submission, Verdict
from label_backend.workflow.rows import TaskRow


def finalize(tx: Tx, submissions: Sequence[Submission], verdict: Verdict) -> dict[int, int]:
    """Marks the results as final, and records their approvals. Returns each task's approval id.

    A model's proposal is measured once, and only if a person saw it.
    """
    seen_ids = [task.id for task, _, _ in submissions if verdict.reviewer or task.contributor_ids]
    proposals = _unmeasured_proposals(tx, seen_ids) if seen_ids else {}
    result_store.mark_final(tx, [task.id for task, _, _ in submissions], seen_ids)
    return _insert(tx, [_columns(one, proposals.get(one.task.id)) for one in submissions], verdict)


def approve_part(tx: Tx, task: TaskRow, items: Sequence[Json]) -> int:
    """Records that the policy AUTO approved these items while the others wait. Returns the approval's id."""
    row = {"task_id": task.id, "edited_by": sorted(task.author_ids), "part": {"items": items}}
    return _insert(tx, [row], UNREVIEWED)[task.id]


def _columns(submission: Submission, proposed: list[Json] | None) -> Json:
    task, result, given = submission
    return {
        "task_id": task.id,
        "edited_by": sorted(task.author_ids),
        "submitted_json": None if given is None else {"items": given},
        "model_pairs": proposed if proposed and task.phase is Phase.QA_GENERATION else None,
        **({} if proposed is None else outcomes.compare(proposed, result.items)),
    }


def _insert(tx: Tx, rows: list[Json], verdict: Verdict) -> dict[int, int]:
    copied = "revision, generator, submitted_by, model, prompt_sha256"
    given = "task_id, edited_by, submitted_json, model_pairs, kept, edited, removed, missed"
    query = f"""INSERT INTO task_approval (result_json, reviewed_by, review_mode, {copied}, {given})
                SELECT coalesce(part, result_json), %(reviewer_id)s, %(mode)s, {copied}, {given}
                FROM jsonb_to_recordset(%(rows)s) AS given (
                    task_id bigint, part jsonb, edited_by bigint[], submitted_json jsonb, model_pairs jsonb,
                    kept integer, edited integer, removed integer, missed integer),
                    LATERAL (SELECT result_json, {copied} FROM annotation_result
                             WHERE task_id = given.task_id OFFSET 0) result
                RETURNING task_id, id"""
    return dict(tx.tuples(query, rows=json_rows(rows), reviewer_id=verdict.reviewer_id, mode=verdict.mode))


def _unmeasured_proposals(tx: Tx, task_ids: list[int]) -> dict[int, list[Json]]:
    query = """SELECT task_id, model_items FROM annotation_result r
               WHERE task_id = ANY(%(ids)s::bigint[]) AND model_items IS NOT NULL
                   AND NOT EXISTS (SELECT FROM task_approval WHERE task_id = r.task_id AND kept IS NOT NULL OFFSET 0)"""
    return dict(tx.tuples(query, ids=task_ids))
