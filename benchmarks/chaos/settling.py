"""After the last fault: waiting for the work to end, and asking again for what has failed in plain sight."""

import time
from collections.abc import Callable
from contextlib import suppress

import psycopg

from benchmarks.chaos import checks, state
from benchmarks.chaos.ledger import LIBRARY, Json
from benchmarks.chaos.session import Session, Setback
from benchmarks.chaos.stack import Stack
from label_backend.plumbing import database

COMPANY_ID = 1
_RETRIES = [
    ("source_data", "ingest_status", "POST", "source/{id}/reingest"),
    ("video_process_job", "status", "PUT", "video/jobs/{id}/reset"),
    ("exam_run", "status", "POST", "exams/runs/{id}/resume"),
    ("export_batch", "finetune_status", "POST", "export/{id}/finetune"),
]
_BULK_RETRIES: list[tuple[str, str, Json]] = [
    ("annotation_task", "qa_status", {"action": "REGENERATE_QA", "filter": {}}),
    ("suggestion", "status", {"action": "SUGGEST", "filter": {"projectId": LIBRARY, "suggestionStatus": "FAILED"}}),
]


class Settling:
    def __init__(self, stack: Stack, admin: Session, seconds: float, pause_seconds: float) -> None:
        self._stack, self._admin, self._pause_seconds = stack, admin, pause_seconds
        self._deadline = time.monotonic() + seconds

    def until(self, is_done: Callable[[state.Tables], bool]) -> state.Tables:
        """Or until time is up: the checks then name what is left."""
        while True:
            tables = self._stack.wait_for("PostgreSQL", self._read)
            if is_done(tables) or time.monotonic() > self._deadline:
                return tables
            self._retry_failures(tables)
            time.sleep(self._pause_seconds)

    def _read(self) -> state.Tables | None:
        with suppress(psycopg.OperationalError), database.connect(self._stack.services.owner_url) as owner:
            return state.read_tables(owner, COMPANY_ID)
        return None

    def _retry_failures(self, tables: state.Tables) -> None:
        """As a person would. A failed batch has freed its samples, which the exporters take."""
        for table, column, method, path in _RETRIES:
            for row in state.grouped(tables[table], column)["FAILED"]:
                with suppress(Setback):
                    self._admin.call(method, path.format_map(row))
                    self._admin.ledger.count("failures retried through the API")
        for table, column, order in _BULK_RETRIES:
            if state.grouped(tables[table], column)["FAILED"]:
                with suppress(Setback):
                    self._admin.post("tasks/bulk", **order)


def is_at_rest(tables: state.Tables) -> bool:
    return not any(checks.unfinished(tables))
