"""What the stack holds, read behind the API: rows as the database's owner, and files from the buckets."""

import hashlib
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from benchmarks.chaos.ledger import Json
from label_backend.operations.files import Place
from label_backend.plumbing.database import Connection
from label_backend.plumbing.storage import EXPORT_BUCKET, SOURCE_BUCKET
from label_infra.local.store import Store

_COLUMNS = {
    "project": "id, is_default",
    "source_data": "*",
    "source_unit": "id, source_id, unit_index, image_path",
    "suggestion": "unit_id AS id, status",
    "annotation_task": "id, project_id, source_id, unit_id, phase, copy_number, overlap, status, qa_status",
    "annotation_task_history": "id, task_id, from_status, to_status, holder_id, operator_id",
    "annotation_result": "id, task_id, revision, result_json",
    "task_approval": "id, task_id",
    "fact": "id, project_id, task_id, item_index, crop_path, status, subject, object",
    "training_dataset": "id, project_id, task_id, pair_index, status, export_batch_id, question",
    "sample_fact": "sample_id, fact_id",
    "exam": "id, status",
    "exam_question": "id, exam_id",
    "exam_run": "id, exam_id, status",
    "exam_answer": "run_id, question_id, verdict, error_message",
    "webhook_delivery": "id, status",
    "export_batch": "*",
    "export_batch_member": "batch_id, sample_id",
    "video_process_job": "*",
    "job": "id, kind, target_id, status, error_message",
}

type Tables = dict[str, list[Json]]


@dataclass(frozen=True)
class Stored:
    sha256: str
    lines: int
    content: bytes


@dataclass
class State:
    tables: Tables
    files: dict[str, Stored]
    """Each that a row names, if it is there."""
    tuned_files: dict[str, str]
    """As the model's provider knows them."""
    events: list[Json]
    """As the webhook's receiver knows them."""


def read_tables(owner: Connection, company_id: int) -> Tables:
    """All as of one moment."""
    with owner.transaction():
        owner.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ")
        return {
            table: owner.execute(
                f"SELECT {columns} FROM {table} WHERE company_id = %s ORDER BY 1", [company_id]
            ).fetchall()
            for table, columns in _COLUMNS.items()
        }


def read_files(store: Store, tables: Tables) -> dict[str, Stored]:
    files = {}
    for bucket, keys in ((SOURCE_BUCKET, source_keys(tables)), (EXPORT_BUCKET, _batch_keys(tables))):
        for key in keys:
            if found := store.open(Place(bucket, key)):
                content = found["Body"].read()
                files[key] = Stored(hashlib.sha256(content).hexdigest(), content.count(b"\n"), content)
    return files


def source_keys(tables: Tables) -> set[str]:
    paths = (
        ("source_data", "original_path"),
        ("source_data", "file_path"),
        ("source_unit", "image_path"),
        ("fact", "crop_path"),
    )
    return {row[column] for table, column in paths for row in tables[table] if row[column]}


def _batch_keys(tables: Tables) -> set[str]:
    return {file["key"] for batch in tables["export_batch"] for file in batch["files"]}


def of_the_workshop(tables: Tables, table: str) -> list[Json]:
    (workshop,) = grouped(tables["project"], "is_default")[True]
    return grouped(tables[table], "project_id")[workshop["id"]]


def of_the_library(tables: Tables, table: str) -> list[Json]:
    (library,) = grouped(tables["project"], "is_default")[False]
    return grouped(tables[table], "project_id")[library["id"]]


def grouped(rows: Iterable[Json], column: str) -> defaultdict[Any, list[Json]]:
    groups = defaultdict(list)
    for row in rows:
        groups[row[column]].append(row)
    return groups
