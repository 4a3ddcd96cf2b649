"""Whether requests slow down from 10,000 tasks to a million, over 20 companies with four projects each."""

import tempfile
import time
from collections import defaultdict
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import psycopg

from benchmarks import timing, workload
from benchmarks.campaign import TASKS_A_SOURCE, Campaign
from benchmarks.stack import Stack, User, started

MAX_GROWTH, QUICK_MS = 2, 25
WARMING, ROUNDS = 5, 50
PROJECTS = 4
# Each company's texts at the smaller size. One has half of them. A finished text has a QA task too.
TEXTS = [3120, *[160] * 19]
GROWTH = 100
FINISHED = 5 / 8  # So two projects are drained, one is half done, and one is full.
UNVACUUMED = 1 / 16  # The share of the texts whose old rows are still there, as between two runs of autovacuum.
SENTENCES = ["Volumes rose. ", "货运量上升。"]

ANNOTATORS_READ = [
    "tasks/pool",
    "tasks/pool?dataType=TEXT",
    "tasks/mine",
    "graph/entities",
    "graph/entities?q=firm%201",
    "graph/entities?q=place%20{place}&projectId={drained}",
]
ADMINS_READ = [
    "tasks",
    "tasks?order=desc",
    "tasks?status=APPROVED",
    "tasks?status=UNCLAIMED&projectId={half}",
    "tasks?projectId={full}",
    "tasks?phase=QA_GENERATION",
    "tasks?sourceId={source}",
    "tasks?claimedBy=100",
    "tasks/pool",
    "tasks/pool?projectId={full}",
    "tasks/pending-review",
    "source/list",
    "source/list?projectId={full}",
    "source/list?status=EXTRACTING",
    "source/list?q=report",
    "source/list?q=report%20{source}",
    "source/list?q=%E5%85%AC%E5%8F%B8",
    "source/list?q=absent",
    "units",
    "units?projectId={full}",
    "units?projectId={drained}&q=note%20{task}",
    "units?projectId={full}&q=%E8%B4%A7%E8%BF%90",
    "units?projectId={half}&q=absent",
    "training/samples",
    "training/samples?projectId={half}",
    "training/samples?exported=true",
    "training/samples?sourceId={source}",
    "training/samples?projectId={drained}&q=note%20{task}",
    "training/samples?projectId={half}&q=tianhe%20rail",
    "graph/facts",
    "graph/facts?projectId={half}",
    "graph/facts?entity=firm%201",
    "graph/facts?entity=place%20{place}",
    "graph/facts?predicate=relation%207",
    "graph/facts?projectId={drained}&q=place%20{place}",
    "graph/facts?projectId={half}&q=relation",
    "graph/conflicts",
    "graph/conflicts?projectId={drained}&order=desc",
    "stats/agreement",
    "stats/agreement?projectId={half}",
    "stats/agreement/units",
    "stats/agreement/units?projectId={drained}&differing=true",
    "audit?order=desc",
    "audit?operationType=QA_APPROVE",
    "export/list",
    "projects",
    "users",
    "stats",
    "stats?projectId={drained}",
    "stats/backlog",
]
# The others must have something to show, or their times would say nothing.
MAY_BE_EMPTY = ("q=absent", "exported=true", "export/list", "=firm%201")


class Company:
    """One whose requests are timed."""

    def __init__(self, stack: Stack, code: str, campaign: Campaign) -> None:
        self._admin = User(stack.url, "admin", code)
        self._annotator = self._admin.hire("annotator", "ANNOTATOR")
        task_id, (drained, _, half, full) = campaign.base + 25, campaign.project_ids
        self._ids = {"task": task_id, "source": task_id // TASKS_A_SOURCE + 1, "place": task_id // 4}
        self._ids |= {"drained": drained, "half": half, "full": full}
        self._milliseconds: defaultdict[str, list[float]] = defaultdict(list)

    def make_every_request(self) -> None:
        """Makes each once, so that none has the caches to itself."""
        for user in (self._admin, self._annotator):  # The server closes a connection that has been idle.
            user.connection.close()
            user.connection.call("GET", "auth/me")
        task_id = self._timed("next", self._annotator, "POST", "tasks/next")
        self._timed("submit", self._annotator, "POST", f"extraction/{task_id}/submit", {"items": workload.TRIPLES})
        for path in ANNOTATORS_READ:
            self._timed(f"{path} (annotator)", self._annotator, "GET", path.format(**self._ids))
        for path in ADMINS_READ:
            self._timed(path, self._admin, "GET", path.format(**self._ids))
        self._timed("approve", self._admin, "POST", f"extraction/{task_id}/approve")
        timing.until(partial(self._has_its_pairs, task_id))  # Or the worker would share the next round's cores.

    def p95s(self) -> dict[str, float]:
        return {name: timing.percentile(taken[WARMING:], 0.95) for name, taken in self._milliseconds.items()}

    def _timed(self, name: str, user: User, method: str, path: str, body: object = None) -> int:
        began = time.perf_counter()
        data = user.connection.call(method, path, body)["data"]
        self._milliseconds[name].append((time.perf_counter() - began) * 1000)
        if method == "POST":
            return int(data["task"]["id"])
        assert path.endswith(MAY_BE_EMPTY) or data.get("items") != [], path
        return 0

    def _has_its_pairs(self, task_id: int) -> bool:
        return bool(self._admin.call("GET", f"extraction/{task_id}")["qaGeneration"]["status"] == "DONE")


@contextmanager
def _seeded(scale: int) -> Iterator[dict[str, Company]]:
    with tempfile.TemporaryDirectory() as folder, started(Path(folder, "data")) as stack:
        codes = ["default", *(f"company-{number}" for number in range(1, len(TEXTS)))]
        stack.add_companies(codes[1:])
        for admin in (User(stack.url, "admin", code) for code in codes):
            for number in range(1, PROJECTS):
                admin.call("POST", "projects", name=f"Project {number}")
        with stack.without_workers():
            campaigns = _write_campaigns(stack, [texts * scale for texts in TEXTS])
        with psycopg.connect(stack.owner_url) as owner:
            query = "SELECT count(*), pg_size_pretty(pg_database_size(current_database())) FROM annotation_task"
            print("{:,} tasks, in {}".format(*next(owner.execute(query))), flush=True)
        yield {"large": Company(stack, codes[0], campaigns[0]), "small": Company(stack, codes[-1], campaigns[-1])}


def _write_campaigns(stack: Stack, sizes: list[int]) -> list[Campaign]:
    campaigns = [Campaign(stack, texts, SENTENCES, company_id) for company_id, texts in enumerate(sizes, 1)]
    for campaign, texts in zip(campaigns, sizes, strict=True):
        campaign.finish(int(texts * (FINISHED - UNVACUUMED)))
    campaigns[0].vacuum()
    for campaign, texts in zip(campaigns, sizes, strict=True):
        campaign.finish(int(texts * UNVACUUMED))
        campaign.add_disputes()
    with ThreadPoolExecutor(2) as pool:
        indexing = [pool.submit(campaigns[0].index_texts) for _ in range(2)]
        campaigns[0].compare_facts()
    for each in indexing:
        each.result()
    campaigns[0].fold()
    campaigns[0].analyze()
    return campaigns


def run() -> list[str]:
    with _seeded(1) as before, _seeded(GROWTH) as after:
        return compare(before, after)


def compare(before: dict[str, Company], after: dict[str, Company]) -> list[str]:
    for _ in range(WARMING + ROUNDS):  # In turns, so that both sizes meet the same machine.
        for company in (*before.values(), *after.values()):
            company.make_every_request()
    p95s = {size: (before[size].p95s(), after[size].p95s()) for size in before}
    print(f"{'p95 in ms, at 10,000 tasks and at a million':<60}", *(f"{f'{size} company':>15}" for size in p95s))
    for name in p95s["large"][0]:
        print(f"{name:<60}", *(f"{few[name]:>8.1f}{many[name]:>7.1f}" for few, many in p95s.values()))
    return [
        f"{name}, {size} company: {ms:.0f} ms, from {few[name]:.0f}"
        for size, (few, many) in p95s.items()
        for name, ms in many.items()
        if ms >= QUICK_MS and ms > MAX_GROWTH * few[name]
    ]
