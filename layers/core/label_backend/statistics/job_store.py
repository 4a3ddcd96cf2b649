"""What the workers still have to do, and what they have failed at."""

from label_backend.plumbing.database import ROWS_AT_ONCE, Json, Tx
from label_backend.projects import store as projects
from label_backend.statistics.models import Backlog, Work

_CAUSES_SHOWN = 20
_OPEN = "status IN ('PENDING', 'RUNNING')"
_TASK_OF_SUGGESTION = "FROM annotation_task WHERE unit_id = s.unit_id AND phase = 'EXTRACTION' AND copy_number = 0"
# A worker has looked for the file and has not found it. The file may never arrive.
_NOT_ARRIVED = """status = 'PENDING' AND attempt > 0
    AND (SELECT ingest_status FROM source_data WHERE id = target_id) = 'UPLOADING'"""


def backlog(tx: Tx, project_id: int | None) -> Backlog:
    """Counts the remaining work. It uses one statement, or work that moved on between two would be missed by both."""

    def jobs(kind: str, table: str, condition: str = "true") -> str:
        project = f"(SELECT project_id FROM {table} WHERE id = target_id)"
        return f"FROM job WHERE kind = '{kind}' AND {_OPEN} AND {condition} AND {_within(project_id, project)}"

    of_suggestion = f"(SELECT project_id {_TASK_OF_SUGGESTION})"
    of_video = """(SELECT project_id FROM source_data
                   WHERE id = (SELECT source_id FROM video_process_job v WHERE v.id = target_id))"""
    counted = {
        "uploads": [jobs("INGEST", "source_data", _NOT_ARRIVED)],
        "ingestion": [jobs("INGEST", "source_data", f"NOT ({_NOT_ARRIVED})")],
        "video": [f"FROM job WHERE kind = 'VIDEO' AND {_OPEN} AND {_within(project_id, of_video)}"],
        "suggestions": [
            f"""FROM suggestion s WHERE status = 'PENDING' AND {_within(project_id, of_suggestion)}
                AND {of_suggestion} <> ALL(%(archived)s::bigint[])"""
        ],
        "qa_generation": [
            f"""FROM annotation_task WHERE qa_status = 'PENDING' AND {_within(project_id)}
                AND (phase = 'EXTRACTION' OR project_id <> ALL(%(archived)s::bigint[]))"""
        ],
        "bulk": [
            jobs("CREATE_TASKS", "source_data"),
            jobs("CREATE_PASSAGE_TASKS", "source_data"),
            jobs("ACCEPT_SUGGESTIONS", "annotation_task"),
            f"FROM job WHERE kind = 'BULK' AND {_OPEN}",  # A bulk action can span projects.
        ],
        "exports": [jobs("EXPORT", "export_batch"), jobs("EXPORT_GRAPH", "graph_export")],
        "finetunes": [jobs("FINETUNE", "export_batch")],
    }
    columns = (
        " + ".join(f"(SELECT count(*) FROM (SELECT {rows} LIMIT %(limit)s) capped)" for rows in parts) + f" AS {name}"
        for name, parts in counted.items()
    )
    query = f"SELECT {', '.join(columns)}"
    counts = tx.one(query, project_id=project_id, archived=projects.archived_ids(tx), limit=ROWS_AT_ONCE)
    return Backlog(**counts, total=sum(counts.values()) - counts["uploads"] - counts["finetunes"])


def failures(tx: Tx, project_id: int | None) -> list[Json]:
    """Counts the failures by cause. A failed suggestion counts only while its task is in the pool."""
    is_live = "(SELECT deleted_at FROM source_data WHERE id = t.source_id) IS NULL"
    failed = {
        Work.INGESTION: f"""error_message FROM source_data
            WHERE ingest_status = 'FAILED' AND deleted_at IS NULL AND {_within(project_id)}""",
        Work.SUGGESTION: f"""error_message FROM suggestion s WHERE status = 'FAILED'
            AND (SELECT status = 'UNCLAIMED' AND {_within(project_id)} {_TASK_OF_SUGGESTION})""",
        Work.QA_GENERATION: f"""qa_error FROM annotation_task t
            WHERE qa_status = 'FAILED' AND {_within(project_id)} AND {is_live}""",
    }
    causes = []
    for work, rows in failed.items():
        query = f"""SELECT message, count(*) FROM (SELECT {rows}) failed (message)
                    GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT %(limit)s"""
        causes += [row | {"work": work} for row in tx.all(query, project_id=project_id, limit=_CAUSES_SHOWN)]
    return causes


def _within(project_id: int | None, column: str = "project_id") -> str:
    return f"{column} = %(project_id)s" if project_id else f"{column} IS NOT NULL"  # It is null in a closed project.
