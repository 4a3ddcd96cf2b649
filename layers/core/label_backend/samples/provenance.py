"""Where samples came from. It holds nothing that can change later, so a batch's bytes are the same at each attempt."""

from collections.abc import Iterable, Sequence

from label_backend.config.models import ReviewMode
from label_backend.facts import statements
from label_backend.plumbing.database import Row, Tx

_WEAKEST_FIRST = (ReviewMode.AUTO, ReviewMode.SELF, ReviewMode.INDEPENDENT)


def of(tx: Tx, samples: Sequence[Row]) -> list[Row]:
    """A `Provenance`, as it is written, for each approved sample."""
    facts = statements.by_id(tx, list({fact_id for sample in samples for fact_id in sample["fact_ids"]}))
    stated = {fact_id: statements.stated(fact) for fact_id, fact in facts.items()}
    approvals = _approvals(tx, {row["approval_id"] for row in (*samples, *facts.values())})
    sources = _sources(tx, {sample["source_id"] for sample in samples})
    return [
        {
            "source": sources[sample["source_id"]],
            "facts": [stated[fact_id] for fact_id in sample["fact_ids"]],
            **_work(
                approvals[max(facts[fact_id]["approval_id"] for fact_id in sample["fact_ids"])],
                approvals[sample["approval_id"]],
            ),
        }
        for sample in samples
    ]


def _work(extraction: Row, qa: Row) -> Row:
    return {
        "annotatedBy": extraction["submitter"],
        "extractionReviewedBy": extraction["reviewer"],
        "qaEditedBy": qa["submitter"],
        "qaReviewedBy": qa["reviewer"],
        "otherEditors": list({person["id"]: person for person in extraction["others"] + qa["others"]}.values()),
        "reviewMode": min(extraction["review_mode"], qa["review_mode"], key=_WEAKEST_FIRST.index),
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
    user_ids = {user_id for row in rows for user_id in (row["reviewed_by"], *row["edited_by"])}
    users = tx.all("SELECT id, username FROM sys_user WHERE id = ANY(%(ids)s::bigint[])", ids=list(user_ids))
    people = {user["id"]: user for user in users}
    for row in rows:
        row["submitter"], row["reviewer"] = people.get(row["submitted_by"]), people.get(row["reviewed_by"])
        row["others"] = [people[user_id] for user_id in row["edited_by"] if user_id != row["submitted_by"]]
    return {row["id"]: row for row in rows}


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
