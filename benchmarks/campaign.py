"""A campaign of any size, written straight into a fresh stack's database, since the API would take hours."""

import json
import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import psycopg

from benchmarks import workload
from benchmarks.stack import Stack
from label_backend.graph.conflicts import store as conflicts, upkeep
from label_backend.plumbing import database

TASKS_A_SOURCE = 10
ANNOTATORS = 20
_SCRIPT = Path(__file__).with_suffix(".sql")


class Campaign:
    """Made with all its tasks free."""

    def __init__(self, stack: Stack, tasks: int, sentences: Sequence[str] = (), company_id: int = 1) -> None:
        """With `sentences`, each text has four of them, and the campaign is noted for searches and conflicts."""
        self._url, self._company_id = stack.owner_url, company_id
        self._app_url = stack.environment["LABEL_APP_DATABASE_URL"]
        self._params: dict[str, object] = {
            "tasks": tasks,
            "per_source": TASKS_A_SOURCE,
            "annotators": ANNOTATORS,
            "text": workload.text(0),
            "sentences": json.dumps(sentences, ensure_ascii=False),
            "opening": workload.OPENING,
            "skipped": [] if sentences else ["note_new_units", "note_text", "note_changed_facts"],
            "item": json.dumps(workload.TRIPLES[0] | {"sourceSnippet": workload.OPENING}),
        }
        self.base, admin_id, self.project_ids = self._execute(
            """SELECT coalesce(pg_sequence_last_value(pg_get_serial_sequence('annotation_task', 'id')), 0),
                   (SELECT min(id) FROM sys_user WHERE company_id = current_company()),
                   ARRAY(SELECT id FROM project WHERE company_id = current_company() ORDER BY id)"""
        )
        self._params |= {"base": self.base, "admin": admin_id, "projects": self.project_ids}
        self._play("prepare", "sources", "tasks")

    def finish(self, count: int) -> None:
        """Takes the next free tasks through both phases. Each yields a fact, a QA task and a sample."""
        (first,) = self._execute(
            "SELECT min(id) FROM annotation_task WHERE company_id = current_company() AND status = 'UNCLAIMED'"
        )
        self._params |= {"first": first, "last": first + count - 1}
        self._play("approve", "yield")

    def add_disputes(self) -> None:
        """Gives a tenth of the finished tasks an amount, which may conflict, and two people's work to compare."""
        self._play("disputes")

    def add_facts(self, count: int) -> None:
        """Gives the tasks, which must all be finished, this many more facts between them."""
        self._params |= {"more": count}
        self._play("more facts")

    def index_texts(self) -> None:
        """Does the sweeper's work at once."""
        while self._execute("SELECT index_texts()")[0]:
            pass

    def compare_facts(self) -> None:
        """Does the sweeper's work on conflicts at once."""
        os.environ["LABEL_APP_DATABASE_URL"] = self._app_url
        database.disconnect()
        while True:
            upkeep.catch_up()
            with database.transaction(None) as tx:
                if not conflicts.companies_with_changes(tx):
                    return

    def fold(self) -> None:
        """As the sweeper does each minute."""
        while self._execute("SELECT fold_tallies()")[0]:
            pass

    def analyze(self) -> None:
        self._execute("ANALYZE")

    def vacuum(self) -> None:
        """As autovacuum would have done during a real one."""
        self.fold()
        self._execute("VACUUM ANALYZE")
        self._execute("CHECKPOINT")

    def _play(self, *parts: str) -> None:
        """The statements of a part do not depend on each other."""
        sections = dict(
            section.split("\n", 1) for section in _SCRIPT.read_text(encoding="utf-8").split("-- part: ")[1:]
        )
        with ThreadPoolExecutor(2) as pool:
            for part in parts:
                list(pool.map(self._execute, sections[part].strip().split("\n\n")))

    def _execute(self, statement: str) -> tuple[Any, ...]:
        # As a replica, it skips the checks of foreign keys, which would be most of the time.
        options = "-c session_replication_role=replica -c work_mem=128MB -c jit=off"
        options += f" -c label.company_id={self._company_id}"
        with psycopg.connect(self._url, options=options, autocommit=True, cursor_factory=psycopg.ClientCursor) as owner:
            cursor = owner.execute(statement, self._params)
            return cursor.fetchone() or () if cursor.description else ()
