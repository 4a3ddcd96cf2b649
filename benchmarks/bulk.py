"""Bulk actions on 100,000 tasks over HTTP, while annotators take and submit tasks of the same source."""

import json
import statistics
import sys
import tempfile
import threading
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import httpx
import psycopg

from benchmarks.stack import Stack, User, started
from benchmarks.timing import until

TASKS = 100_000
SPARE_TASKS = 20_000  # For the annotators.
ANNOTATORS = 4
THINKING_SECONDS = 0.2
MIN_APPROVALS_A_SECOND = 500
MAX_WAIT_SECONDS = 5  # Of an annotator, for `next` and `submit` together.
ITEM = {"subject": "张三", "predicate": "任职于", "object": "华为", "sourceSnippet": "张三任职于华为"}


def _annotate(user: User, over: threading.Event) -> list[float | None]:
    """The seconds of each round, or None for one that failed or found no task."""
    rounds: list[float | None] = []
    while not over.wait(THINKING_SECONDS):
        began = time.monotonic()
        try:
            if workspace := user.call("POST", "tasks/next"):
                user.call("POST", f"extraction/{workspace['task']['id']}/submit", items=[ITEM])
            rounds.append(time.monotonic() - began if workspace else None)
        except httpx.HTTPError:
            rounds.append(None)
    return rounds


@contextmanager
def _watched(name: str, annotators: list[User], problems: list[str]) -> Iterator[None]:
    over, began = threading.Event(), time.monotonic()
    with ThreadPoolExecutor(len(annotators)) as pool:
        working = [pool.submit(_annotate, user, over) for user in annotators]
        try:
            yield
        finally:
            seconds = time.monotonic() - began
            over.set()
    rounds = [taken for person in working for taken in person.result()]
    waits = [taken * 1000 for taken in rounds if taken is not None]
    figures = (statistics.median(waits), statistics.quantiles(waits, n=20, method="inclusive")[-1], max(waits))
    failed = len(rounds) - len(waits)
    print(f"{name:<12}{seconds:>9.1f}{len(rounds):>9}{failed:>9}", *(f"{ms:>8.0f}" for ms in figures), flush=True)
    if failed or max(waits) > MAX_WAIT_SECONDS * 1000:
        problems.append(f"{name}: annotators were held up")


def _run(stack: Stack, action: str, count: int = TASKS, **order: object) -> list[str]:
    began = time.monotonic()
    asked = stack.call("POST", "tasks/bulk", action=action, **order)
    ended = until(lambda: (found := stack.call("GET", f"tasks/bulk/{asked['id']}"))["status"] != "RUNNING" and found)
    checks = {
        "was no job": asked.get("pending"),
        "did not finish": ended["status"] == "DONE" and ended["done"] >= count,
        "was too slow": action != "APPROVE" or ended["done"] / (time.monotonic() - began) >= MIN_APPROVALS_A_SECOND,
    }
    return [f"{action} {problem}" for problem, passed in checks.items() if not passed]


def _tasks(stack: Stack, path: Path, count: int) -> int:
    """Returns their source."""
    with path.open("w", encoding="utf-8") as file:
        file.writelines(json.dumps({"text": f"张三任职于华为。{number}"}) + "\n" for number in range(count))
    source_id: int = stack.settled(stack.upload(path))["id"]
    stack.call("POST", "tasks", sourceId=source_id)
    until(lambda: stack.call("GET", f"tasks?sourceId={source_id}&pageSize=1&page={count}")["items"])
    return source_id


def _submit_for_them(stack: Stack, source_id: int) -> None:
    """In the database, since 100,000 submissions over HTTP would be most of the run."""
    item = ITEM | {"sourceOffset": {"start": 0, "end": len(ITEM["sourceSnippet"])}}
    with psycopg.connect(stack.owner_url) as connection:
        connection.execute(
            """WITH chosen AS (
                   UPDATE annotation_task t SET status = 'SUBMITTED', submitted_at = now(), claimed_by = u.id,
                       contributor_ids = ARRAY[u.id]
                   FROM sys_user u WHERE username = 'annotator-0' AND t.id = ANY(ARRAY(
                       SELECT id FROM annotation_task WHERE source_id = %s AND status = 'UNCLAIMED' LIMIT %s))
                   RETURNING t.*)
               INSERT INTO annotation_result (company_id, task_id, result_json, revision, submitted_by)
               SELECT company_id, id, %s, 1, claimed_by FROM chosen""",
            (source_id, TASKS, json.dumps({"items": [item]})),
        )


def _submit_pairs_for_them(stack: Stack, source_id: int) -> None:
    """Gives each approved extraction a submitted QA task with one pair, and so leaves the workers nothing to draft."""
    with psycopg.connect(stack.owner_url) as connection:
        connection.execute("LOCK TABLE job")  # Or a worker might draft for one of them meanwhile.
        connection.execute("ANALYZE annotation_task, fact")
        connection.execute(
            """WITH extraction AS (
                   UPDATE annotation_task SET qa_status = 'DONE'
                   WHERE source_id = %s AND qa_status = 'PENDING'
                       AND id NOT IN (SELECT target_id FROM job WHERE kind = 'GENERATE_QA') RETURNING *),
               task AS (
                   INSERT INTO annotation_task (company_id, project_id, source_id, unit_id, data_type, phase, task_type,
                                                status, submitted_at, claimed_by, contributor_ids)
                   SELECT company_id, project_id, source_id, unit_id, data_type, 'QA_GENERATION', task_type,
                       'SUBMITTED', now(), claimed_by, contributor_ids
                   FROM extraction ORDER BY id RETURNING *),
               pair AS (
                   SELECT task.*, fact.id AS fact_id, '张三在哪里任职？' || task.id AS question, '华为。' AS answer,
                       (SELECT id FROM annotation_result
                        WHERE company_id = task.company_id AND task_id = extraction.id) AS result_id
                   FROM task JOIN extraction USING (unit_id) JOIN fact ON fact.task_id = extraction.id),
               result AS (
                   INSERT INTO annotation_result (company_id, task_id, result_json, revision, submitted_by)
                   SELECT company_id, id, jsonb_build_object('items', jsonb_build_array(jsonb_build_object(
                       'question', question, 'answer', answer, 'factIds', ARRAY[fact_id]))), 1, claimed_by
                   FROM pair),
               sample AS (
                   INSERT INTO training_dataset (company_id, project_id, source_id, task_id, sample_type, pair_index,
                                                 question, answer, glm_format_json, extraction_result_id)
                   SELECT company_id, project_id, source_id, id, 'TEXT', 0, question, answer, '{}', result_id FROM pair
                   RETURNING id, task_id)
               INSERT INTO sample_fact (company_id, sample_id, fact_id)
               SELECT company_id, sample.id, fact_id FROM sample JOIN pair ON pair.id = sample.task_id""",
            (source_id,),
        )


def main() -> int:
    problems: list[str] = []
    print(f"{'Action':<12}{'Seconds':>9}{'Rounds':>9}{'Failed':>9}{'p50 ms':>9}{'p95 ms':>9}{'Max ms':>9}")
    with tempfile.TemporaryDirectory() as folder, started(Path(folder, "data")) as stack:
        annotators = [stack.hire(f"annotator-{number}", "ANNOTATOR") for number in range(ANNOTATORS)]
        watched = partial(_watched, annotators=annotators, problems=problems)
        worked_on = _tasks(stack, Path(folder, "worked-on.jsonl"), TASKS + SPARE_TASKS)
        surplus = _tasks(stack, Path(folder, "surplus.jsonl"), TASKS)
        for name in ("(warming up)", "(none)"):
            with watched(name):
                time.sleep(10)
        with watched("PRIORITIZE"):
            problems += _run(stack, "PRIORITIZE", filter={"sourceId": worked_on}, priority=1)
        with watched("CANCEL"):
            problems += _run(stack, "CANCEL", filter={"sourceId": surplus})
        _submit_for_them(stack, worked_on)
        with watched("APPROVE"):
            problems += _run(stack, "APPROVE", filter={"sourceId": worked_on, "phase": "EXTRACTION"})
        _submit_pairs_for_them(stack, worked_on)
        with watched("APPROVE QA"):
            wanted = {"sourceId": worked_on, "phase": "QA_GENERATION"}
            problems += _run(stack, "APPROVE", TASKS * 9 // 10, filter=wanted)
        approved = stack.call("GET", "stats")["stages"]["tasks"]["QA_GENERATION"]["APPROVED"]
        assert stack.call("GET", "training/samples")["total"] == approved
        print(f"{approved:,} QA tasks were approved.")
    print("\n".join(problems) or "Every target was met.")
    return bool(problems)


if __name__ == "__main__":
    sys.exit(main())
