from collections.abc import Sequence

from label_backend.config.models import WEAKEST_FIRST
from label_backend.datasets.samples import glm, states
from label_backend.datasets.samples.models import (
    Exported,
    Sample,
    SampleDetail,
    SampleFilter,
    SampleQuery,
    SampleStatus,
    SampleType,
)
from label_backend.datasets.samples.rows import SampleRow, TaskSampleRow
from label_backend.graph.facts.withdrawal_store import person
from label_backend.plumbing.database import ROWS_AT_ONCE, Json, Tx, json_rows
from label_backend.plumbing.errors import NotFound
from label_backend.plumbing.messages import Text
from label_backend.plumbing.paging import Filter, Listing, Page
from label_backend.plumbing.states import Transition
from label_backend.plumbing.storage import SOURCE_BUCKET
from label_backend.sources import search_store, store as source_store
from label_backend.sources.models import DataType
from label_backend.workflow.models import Kind
from label_backend.workflow.rows import TaskRow

FACT_IDS = "ARRAY(SELECT fact_id FROM sample_fact WHERE sample_id = d.id ORDER BY fact_id) AS fact_ids"
_LAST_REVIEW = "(SELECT coalesce(d.confirmation_id, d.approval_id))"  # A bare `coalesce` would use no index.
COLUMNS = f"""d.id, d.source_id, d.task_id, d.status, d.sample_type, d.question, d.answer, d.image_path, d.approval_id,
    d.confirmation_id, d.corrected_by, d.evidence, d.rewordings, d.reviewed_as, d.carried_evidence, {FACT_IDS}"""
_SAMPLES = Listing(Sample, "training_dataset", "d", f"d.*, {FACT_IDS}")
# A pair that has since been written anew is found through its facts.
_FAILED_IN_RUN = """
    SELECT unnest(q.sample_ids || ARRAY(SELECT sample_id FROM sample_fact WHERE fact_id = ANY(q.fact_ids)))
    FROM exam_answer a, LATERAL (SELECT * FROM exam_question WHERE id = a.question_id OFFSET 0) q
    WHERE a.run_id = %(run_id)s AND a.verdict IN ('WRONG', 'REFUSED')"""
_CITES_HELD_FACT = """EXISTS (SELECT FROM sample_fact c WHERE c.sample_id = d.id
    AND (SELECT status FROM fact WHERE id = c.fact_id) = 'HELD')"""
_STAGES = {Exported.FALSE: ["SAMPLE"], Exported.TRUE: ["EXPORTED_SAMPLE"], Exported.ALL: ["SAMPLE", "EXPORTED_SAMPLE"]}


def find(tx: Tx, sample_id: int) -> SampleRow | None:
    return SampleRow.or_none(tx.first(f"SELECT {COLUMNS} FROM training_dataset d WHERE id = %(id)s", id=sample_id))


def project_of_run(tx: Tx, run_id: int) -> int:
    if project_id := tx.value("SELECT project_id FROM exam_run WHERE id = %(id)s", id=run_id):
        return int(project_id)
    raise NotFound(Text("run", "考试记录"), run_id)


def citing(tx: Tx, *fact_ids: int) -> list[int]:
    query = "SELECT DISTINCT sample_id FROM sample_fact WHERE fact_id = ANY(%(ids)s::bigint[]) ORDER BY sample_id"
    return tx.column(query, ids=list(fact_ids))


def of_task(tx: Tx, task_id: int) -> list[TaskSampleRow]:
    return of_tasks(tx, [task_id])[task_id]


def of_tasks(tx: Tx, task_ids: list[int]) -> dict[int, list[TaskSampleRow]]:
    """Returns the samples that each task's pairs can match: approved ones first, and last those a person withdrew."""
    query = f"""SELECT {COLUMNS}, (SELECT review_mode FROM task_approval WHERE id = {_LAST_REVIEW}) AS pair_review_mode,
                    (SELECT edited_by FROM task_approval WHERE id = d.approval_id) AS author_ids
                FROM training_dataset d
                WHERE task_id = ANY(%(ids)s::bigint[]) AND (status <> 'WITHDRAWN' OR withdrawn_by IS NOT NULL)
                ORDER BY status NOT IN ('APPROVED', 'HELD'), status = 'WITHDRAWN', id"""
    found: dict[int, list[TaskSampleRow]] = {task_id: [] for task_id in task_ids}
    for row in tx.all(query, ids=task_ids):
        found[row["task_id"]].append(TaskSampleRow.of(row))
    return found


def detail(tx: Tx, sample_id: int, **more: object) -> SampleDetail:
    query = f"""SELECT d.*, {FACT_IDS}, CASE WHEN withdrawn_by IS NOT NULL THEN json_build_object(
                    'reason', withdraw_reason, 'at', withdrawn_at, 'by', {person("d.withdrawn_by")}) END AS withdrawal
                FROM training_dataset d WHERE id = %(id)s"""
    return SampleDetail.model_validate(_with_image_link(tx.one(query, id=sample_id)) | more)


def choose(tx: Tx, wanted: SampleFilter, after: int, limit: int, only: set[int] | None = None) -> dict[int, int]:
    """Returns the first approved samples that match, each with its project."""
    rows = _approved(wanted).where("d.id > %(after)s", after=after)
    if only is not None:
        rows.where("d.id = ANY(%(ids)s::bigint[])", ids=list(only))
    query = f"SELECT d.id, d.project_id FROM training_dataset d WHERE {rows.sql} ORDER BY d.id LIMIT %(limit)s"
    return {row["id"]: row["project_id"] for row in tx.all(query, **rows.params, limit=limit)}


def page(tx: Tx, query: SampleQuery) -> Page[Sample]:
    if query.q:
        return search_store.page(tx, "SAMPLE", query.q, _SAMPLES, _approved(query), query, _with_image_link)
    tallied = None
    if not (
        query.sample_type
        or query.source_id
        or query.review_mode
        or query.failed_in_run
        or source_store.being_deleted(tx)
    ):
        rows = Filter().matching("t", project_id=query.project_id, status=SampleStatus.APPROVED)
        rows.where("stage = ANY(%(stages)s)", stages=_STAGES[query.exported])
        tallied = tx.value(f"SELECT coalesce(sum(count), 0)::bigint FROM stage_tally t WHERE {rows.sql}", **rows.params)
    return _SAMPLES.page(tx, _approved(query), query, _with_image_link, tallied)


def submit(tx: Tx, task: TaskRow, pairs: Sequence[Json]) -> None:
    """Stores a sample for each pair. After a rejection or a correction, it reuses the sample with the same index."""
    query = """WITH open AS (
                   SELECT id, pair_index FROM training_dataset WHERE task_id = %(id)s AND status = ANY(%(origins)s)),
               uncited AS (DELETE FROM sample_fact WHERE sample_id IN (SELECT id FROM open))
               DELETE FROM training_dataset
               WHERE id IN (SELECT id FROM open WHERE pair_index <> ALL(%(places)s::integer[]))"""
    tx.run(query, id=task.id, places=[pair["pair_index"] for pair in pairs], **states.RESUBMIT.params)
    rows = [
        pair | {"glm": glm.conversation(pair["question"], pair["answer"], "", pair.get("image_path"))} for pair in pairs
    ]
    tx.run(
        """WITH pair AS (
               SELECT * FROM jsonb_to_recordset(%(pairs)s)
               AS p (pair_index integer, question text, answer text, glm jsonb, image_path text, "factIds" bigint[],
                     corrected_by bigint, evidence jsonb, rewordings text[])),
           sample AS (
               INSERT INTO training_dataset AS d (
                   project_id, source_id, task_id, extraction_result_id, sample_type,
                   pair_index, question, answer, glm_format_json, image_path, corrected_by, evidence, rewordings)
               SELECT %(project_id)s, %(source_id)s, %(task_id)s, (
                       SELECT id FROM annotation_result WHERE %(is_on_facts)s AND task_id = (
                           SELECT id FROM annotation_task
                           WHERE unit_id = %(unit_id)s AND phase = 'EXTRACTION' AND copy_number = 0)),
                   %(sample_type)s, pair_index, question, answer, glm, image_path, corrected_by,
                   coalesce(evidence, '[]'), coalesce(rewordings, '{}')
               FROM pair ORDER BY pair_index
               ON CONFLICT (company_id, task_id, pair_index) WHERE status IN ('PENDING_REVIEW', 'REJECTED')
               DO UPDATE SET status = %(target)s, reject_reason = NULL, reviewed_by = NULL,
                   image_path = excluded.image_path, corrected_by = excluded.corrected_by,
                   evidence = excluded.evidence, rewordings = excluded.rewordings,
                   question = excluded.question, answer = excluded.answer, glm_format_json = excluded.glm_format_json
               WHERE d.status = ANY(%(origins)s)
               RETURNING id, pair_index)
           INSERT INTO sample_fact (sample_id, fact_id)
           SELECT id, unnest("factIds") FROM sample JOIN pair USING (pair_index)""",
        pairs=json_rows(rows),
        task_id=task.id,
        project_id=task.project_id,
        source_id=task.source_id,
        unit_id=task.unit_id,
        is_on_facts=task.kind is Kind.FACT_QA,
        sample_type=SampleType.VIDEO_FRAME if task.data_type == DataType.VIDEO else task.data_type,
        **states.RESUBMIT.params,
    )


def approve(
    tx: Tx, approval_ids: dict[int, int], transition: Transition[SampleStatus], reviewer_id: int | None
) -> None:
    """Approves or confirms samples. `approval_ids` has the approval of each, by the sample's id."""
    column = "confirmation_id" if transition is states.CONFIRM else "approval_id"
    approval_id = "(SELECT (%(approval_ids)s->>d.id::text)::bigint)"
    if approval_ids:
        tx.run(
            f"""UPDATE training_dataset d SET reviewed_by = %(reviewer_id)s,
                    status = CASE WHEN {_CITES_HELD_FACT} THEN 'HELD' ELSE %(target)s END,
                    {column} = {approval_id}, review_mode = {_weakest_review(approval_id)}
                WHERE id = ANY(%(ids)s::bigint[]) AND status = ANY(%(origins)s)""",
            ids=list(approval_ids),
            approval_ids=approval_ids,
            reviewer_id=reviewer_id,
            modes=list(WEAKEST_FIRST),
            **transition.params,
        )


def release(tx: Tx, sample_ids: list[int]) -> None:
    """Lets those of the samples that are held be exported again, unless one of their facts still is."""
    query = f"""UPDATE training_dataset d SET status = %(target)s
                WHERE id = ANY(%(ids)s::bigint[]) AND status = ANY(%(origins)s) AND NOT {_CITES_HELD_FACT}"""
    if sample_ids:
        tx.run(query, ids=sample_ids, **states.RELEASE.params)


def carry(tx: Tx, source_id: int, rows: list[Json]) -> None:
    """Moves samples to a new version. One without a `task_id` keeps its task."""
    query = """UPDATE training_dataset d SET source_id = %(source_id)s, task_id = coalesce(given.task_id, d.task_id),
                   status = CASE WHEN is_held AND d.status = 'APPROVED' THEN 'HELD' ELSE d.status END,
                   evidence = coalesce(given.evidence, d.evidence), carried_evidence = given.carried_evidence,
                   reviewed_as = coalesce(d.reviewed_as, given.reviewed_as)
               FROM jsonb_to_recordset(%(rows)s) AS given (
                   id bigint, task_id bigint, is_held boolean, evidence jsonb, carried_evidence jsonb,
                   reviewed_as jsonb)
               WHERE d.id = given.id"""
    tx.run(query, source_id=source_id, rows=json_rows(rows))


def regrade(tx: Tx, sample_ids: list[int]) -> None:
    """Computes the samples' review mode again, after their facts have had a stronger review."""
    query = f"""UPDATE training_dataset d SET review_mode = {_weakest_review(_LAST_REVIEW)}
                WHERE id = ANY(%(ids)s::bigint[]) AND approval_id IS NOT NULL"""
    tx.run(query, ids=sample_ids, modes=list(WEAKEST_FIRST))


def reject(tx: Tx, task_id: int, reviewer_id: int, reason: str) -> None:
    query = """UPDATE training_dataset SET status = %(target)s, reviewed_by = %(reviewer_id)s,
                   reject_reason = %(reason)s WHERE task_id = %(task_id)s AND status = ANY(%(origins)s)"""
    tx.run(query, task_id=task_id, reviewer_id=reviewer_id, reason=reason, **states.REJECT.params)


def approved_automatically(tx: Tx, task_id: int, revision: int) -> list[int]:
    """Returns the samples of a submission that the policy AUTO approved while the others waited for review."""
    query = """SELECT id FROM training_dataset WHERE task_id = %(id)s AND status = 'APPROVED'
               AND approval_id IN (SELECT id FROM task_approval WHERE task_id = %(id)s AND revision = %(revision)s)"""
    return tx.column(query, id=task_id, revision=revision)


def discard(tx: Tx, task_ids: list[int]) -> None:
    """Withdraws the unapproved samples of locked tasks. No batch contains them, so the `samples` lock is not needed."""
    query = """UPDATE training_dataset SET status = %(target)s
               WHERE task_id = ANY(%(ids)s::bigint[]) AND status = ANY(%(origins)s)"""
    tx.run(query, ids=task_ids, **states.DISCARD.params)


def withdraw(tx: Tx, sample_ids: list[int]) -> list[int]:
    """Marks the samples as withdrawn, and returns those that were not so before. Only `recall` should call this."""
    query = """UPDATE training_dataset SET status = %(target)s
               WHERE id = ANY(%(ids)s::bigint[]) AND status = ANY(%(origins)s) RETURNING id"""
    return tx.column(query, ids=sample_ids, **states.WITHDRAW.params)


def not_withdrawn_of_source(tx: Tx, source_id: int) -> list[int]:
    query = f"SELECT id FROM training_dataset WHERE source_id = %(id)s AND status <> 'WITHDRAWN' LIMIT {ROWS_AT_ONCE}"
    return tx.column(query, id=source_id)


def update(tx: Tx, sample_ids: list[int], **columns: object) -> None:
    tx.update_many("training_dataset", sample_ids, **columns)


def marking_exported(batch_id: str, sample_ids: str) -> str:
    """Returns a statement that marks samples as exported in a batch. Its arguments are SQL expressions."""
    return f"""UPDATE training_dataset SET export_batch_id = {batch_id}, exported_at = now()
               WHERE id = ANY({sample_ids}) RETURNING id"""


def unmark_exported(tx: Tx, batch_id: int, sample_ids: list[int]) -> None:
    """Marks each sample as exported by the latest other batch that contains it, or else as not exported."""
    query = """UPDATE training_dataset d SET (export_batch_id, exported_at) = (
                   SELECT b.id, b.created_at FROM export_batch_member m JOIN export_batch b ON b.id = m.batch_id
                   WHERE m.sample_id = d.id AND b.id <> %(id)s ORDER BY b.id DESC LIMIT 1)
               WHERE d.id = ANY(%(ids)s::bigint[])"""
    tx.run(query, id=batch_id, ids=sample_ids)


def _approved(wanted: SampleFilter | SampleQuery) -> Filter:
    # A large source's samples are withdrawn by a job, some time after its deletion.
    live_source = "NOT EXISTS (SELECT FROM source_data s WHERE s.id = d.source_id AND s.deleted_at IS NOT NULL)"
    rows = Filter(["d.status = 'APPROVED'", live_source])
    if wanted.failed_in_run:
        rows.where(f"d.id = ANY(ARRAY({_FAILED_IN_RUN}))", run_id=wanted.failed_in_run)
    elif wanted.exported is not Exported.ALL:
        rows.where(f"d.export_batch_id IS {'NOT NULL' if wanted.exported is Exported.TRUE else 'NULL'}")
    if isinstance(wanted, SampleFilter) and wanted.last_id:
        rows.where("d.id <= %(last_id)s", last_id=wanted.last_id)
    if wanted.review_mode:
        rows.where("d.review_mode = ANY(%(modes)s)", modes=wanted.review_mode)
    return rows.matching("d", sample_type=wanted.sample_type, source_id=wanted.source_id, project_id=wanted.project_id)


def _weakest_review(approval_id: str) -> str:
    return f"""(SELECT review_mode FROM task_approval WHERE id = ANY({approval_id} || ARRAY(
                    SELECT (SELECT coalesce(confirmation_id, approval_id) FROM fact WHERE id = fact_id)
                    FROM sample_fact WHERE sample_id = d.id))
                ORDER BY array_position(%(modes)s::text[], review_mode) LIMIT 1)"""


def _with_image_link(row: Json) -> Json:
    """Adds a link to the sample's image. A reply has this link where an export has the image itself."""
    if not row["image_path"]:
        return row
    url = SOURCE_BUCKET.link(row["image_path"])
    return row | {"image_url": url, "glm_format_json": glm.conversation(row["question"], row["answer"], "", url)}
