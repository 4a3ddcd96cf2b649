"""Where samples came from. Only a better review of the same content can change it."""

from collections.abc import Iterable, Sequence

from label_backend.config.models import WEAKEST_FIRST
from label_backend.facts import statements
from label_backend.plumbing.database import Row, Tx


def of(tx: Tx, samples: Sequence[Row]) -> list[Row]:
    """A `Provenance`, as it is written, for each approved sample."""
    facts = statements.by_id(tx, list({fact_id for sample in samples for fact_id in sample["fact_ids"]}))
    stated = {fact_id: statements.stated(fact) for fact_id, fact in facts.items()}
    approved = (*samples, *facts.values())
    approvals = _approvals(tx, {id for row in approved for id in (row["approval_id"], row["confirmation_id"]) if id})
    user_ids = {user_id for row in approvals.values() for user_id in (row["reviewed_by"], *row["edited_by"])}
    people = _people(tx, user_ids | {row["corrected_by"] for row in approved})
    sources = _sources(tx, {sample["source_id"] for sample in samples})

    def work_on(row: Row) -> Row:
        first, better = approvals[row["approval_id"]], approvals.get(row["confirmation_id"])
        return first | {name: better[name] for name in ("reviewed_by", "review_mode")} if better else first

    def traced(sample: Row) -> Row:
        cited = [facts[fact_id] for fact_id in sample["fact_ids"]]
        correctors = {row["corrected_by"] for row in (sample, *cited) if row["corrected_by"]}
        return {
            "source": sources[sample["source_id"]],
            "facts": [stated[fact_id] for fact_id in sample["fact_ids"]],
            **_work(list(map(work_on, cited)), work_on(sample), people),
            "correctedBy": [people[user_id] for user_id in sorted(correctors)],
        }

    return list(map(traced, samples))


def _work(on_facts: list[Row], qa: Row, people: dict[int, Row]) -> Row:
    # The facts can come from several versions. The line is as good as the weakest review, so that one is named.
    extraction = min(on_facts, key=lambda work: (WEAKEST_FIRST.index(work["review_mode"]), -work["id"]))
    others = [user_id for work in on_facts for user_id in work["edited_by"] if user_id != extraction["submitted_by"]]
    others += (user_id for user_id in qa["edited_by"] if user_id != qa["submitted_by"])
    return {
        "annotatedBy": people.get(extraction["submitted_by"]),
        "extractionReviewedBy": people.get(extraction["reviewed_by"]),
        "qaEditedBy": people.get(qa["submitted_by"]),
        "qaReviewedBy": people.get(qa["reviewed_by"]),
        "otherEditors": [people[user_id] for user_id in dict.fromkeys(others)],
        "reviewMode": min(extraction["review_mode"], qa["review_mode"], key=WEAKEST_FIRST.index),
        "extractionReviewMode": extraction["review_mode"],
        "qaReviewMode": qa["review_mode"],
        "generator": qa["generator"],
        "model": qa["model"],
        "promptSha256": qa["prompt_sha256"],
        "suggestionModel": extraction["model"],
        "suggestionPromptSha256": extraction["prompt_sha256"],
    }


def _approvals(tx: Tx, approval_ids: Iterable[int]) -> dict[int, Row]:
    rows = tx.all(
        """SELECT id, submitted_by, reviewed_by, edited_by, review_mode, generator, model, prompt_sha256
           FROM task_approval WHERE id = ANY(%(ids)s::bigint[])""",
        ids=list(approval_ids),
    )
    return {row["id"]: row for row in rows}


def _people(tx: Tx, user_ids: Iterable[int | None]) -> dict[int, Row]:
    users = tx.all("SELECT id, username FROM sys_user WHERE id = ANY(%(ids)s::bigint[])", ids=list(user_ids))
    return {user["id"]: user for user in users}


def _sources(tx: Tx, source_ids: Iterable[int]) -> dict[int, Row]:
    rows = tx.all(
        """SELECT s.id, s.title, s.sha256, CASE WHEN s.parent_source_id IS NOT NULL THEN (
               SELECT json_build_object(
                   'sourceId', video.id, 'sha256', video.sha256,
                   'startSec', j.params->'startSec', 'endSec', j.params->'endSec',
                   'model', (SELECT model FROM model_call WHERE purpose = 'VIDEO_TO_TEXT' AND target_id = j.id
                             ORDER BY id DESC LIMIT 1))
               FROM video_process_job j JOIN source_data video ON video.id = j.source_id
               WHERE j.source_id = s.parent_source_id AND j.derived_source_id = s.id) END AS describes
           FROM source_data s WHERE s.id = ANY(%(ids)s::bigint[])""",
        ids=list(source_ids),
    )
    return {row["id"]: {name: value for name, value in row.items() if name != "describes" or value} for row in rows}
