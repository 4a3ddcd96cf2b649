from collections.abc import Iterable
from enum import StrEnum

from label_backend.exports.models import BatchStatus
from label_backend.facts.models import FactStatus
from label_backend.plumbing.database import Row, Tx
from label_backend.plumbing.paging import Filter
from label_backend.samples.models import SampleStatus
from label_backend.sources.models import SourceStatus
from label_backend.stats.models import Stages
from label_backend.tasks.models import Phase, TaskStatus


def stages(tx: Tx, project_id: int | None) -> Stages:
    def counted(table: str, by: str = "true", where: str = "true") -> list[Row]:
        rows = Filter([where]).matching("t", project_id=project_id)
        return tx.all(
            f"SELECT status, {by} AS kind, count(*) FROM {table} t WHERE {rows.sql} GROUP BY 1, 2", **rows.params
        )

    tasks, samples = counted("annotation_task", "phase"), counted("training_dataset", "export_batch_id IS NOT NULL")
    return Stages(
        sources=_by_status(SourceStatus, counted("source_data", where="deleted_at IS NULL")),
        tasks={phase: _by_status(TaskStatus, (row for row in tasks if row["kind"] == phase)) for phase in Phase},
        facts=_by_status(FactStatus, counted("fact")),
        samples=_by_status(SampleStatus, samples),
        exported_samples=_by_status(SampleStatus, (row for row in samples if row["kind"]))[SampleStatus.APPROVED],
        batches=_by_status(BatchStatus, counted("export_batch")),
    )


def _by_status[Status: StrEnum](statuses: type[Status], rows: Iterable[Row]) -> dict[Status, int]:
    counts = dict.fromkeys(statuses, 0)
    for row in rows:
        counts[row["status"]] += row["count"]
    return counts


def people(tx: Tx, project_id: int | None) -> list[Row]:
    rows = Filter(["h.to_status IN ('SUBMITTED', 'APPROVED', 'REJECTED')"])
    if project_id:
        rows.where("h.task_id IN (SELECT id FROM annotation_task WHERE project_id = %(id)s)", id=project_id)
    return tx.all(
        f"""WITH step AS MATERIALIZED (
                SELECT holder_id, operator_id, to_status, CASE WHEN to_status = 'SUBMITTED' THEN date_part(
                    'epoch', created_at - (SELECT created_at FROM annotation_task_history
                                           WHERE task_id = h.task_id AND id < h.id ORDER BY id DESC LIMIT 1))
                    END AS seconds
                FROM annotation_task_history h WHERE {rows.sql}),
            work AS (
                SELECT holder_id AS user_id, count(seconds) AS submitted,
                    count(*) FILTER (WHERE to_status = 'APPROVED') AS done,
                    count(*) FILTER (WHERE to_status = 'REJECTED') AS rejected,
                    percentile_cont(0.5) WITHIN GROUP (ORDER BY seconds) AS median_seconds
                FROM step GROUP BY 1),
            review AS (
                SELECT operator_id AS user_id, count(*) AS reviewed FROM step WHERE to_status <> 'SUBMITTED' GROUP BY 1)
            SELECT user_id, username, real_name, coalesce(submitted, 0) AS submitted, coalesce(done, 0) AS done,
                coalesce(rejected, 0) AS rejected, rejected::float / nullif(done + rejected, 0) AS rejection_rate,
                round(median_seconds::numeric, 3)::float AS median_seconds, coalesce(reviewed, 0) AS reviewed
            FROM work FULL JOIN review USING (user_id) JOIN sys_user u ON u.id = user_id ORDER BY user_id""",
        **rows.params,
    )


def models(tx: Tx, project_id: int | None) -> list[Row]:
    rows = Filter().matching("t", project_id=project_id)
    return tx.all(
        f"""SELECT purpose, model, prompt_sha256, count(kept) AS tasks, count(failed) AS calls,
                count(*) FILTER (WHERE failed) AS failed_calls,
                coalesce(sum(kept), 0) AS kept, coalesce(sum(edited), 0) AS edited,
                coalesce(sum(removed), 0) AS removed, coalesce(sum(missed), 0) AS missed,
                coalesce(sum(prompt_tokens), 0) AS prompt_tokens,
                coalesce(sum(completion_tokens), 0) AS completion_tokens
            FROM (
                SELECT CASE t.phase WHEN 'EXTRACTION' THEN 'EXTRACT_' ELSE 'QA_FROM_' END
                        || CASE t.data_type WHEN 'TEXT' THEN 'TEXT' ELSE 'IMAGE' END AS purpose,
                    a.model, a.prompt_sha256, kept, edited, removed, missed,
                    NULL::boolean AS failed, NULL::bigint AS prompt_tokens, NULL::bigint AS completion_tokens
                FROM task_approval a JOIN annotation_task t ON t.id = a.task_id WHERE kept IS NOT NULL AND {rows.sql}
                UNION ALL
                SELECT purpose, model, prompt_sha256, NULL, NULL, NULL, NULL,
                    error_message IS NOT NULL, prompt_tokens, completion_tokens
                FROM model_call t WHERE {rows.sql}) entry
            GROUP BY 1, 2, 3 ORDER BY 1, 2, 3""",
        **rows.params,
    )
