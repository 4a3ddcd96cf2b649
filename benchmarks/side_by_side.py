"""The same work on label-backend and on Label Studio, in turns, so that both meet the same machine."""

import json
import statistics
import tempfile
import time
import urllib.request
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from benchmarks import label_studio, timing, workload
from benchmarks.campaign import Campaign
from benchmarks.label_studio import LabelStudio
from benchmarks.stack import Stack, started
from benchmarks.timing import Connection

ANNOTATORS = 8
TURNS = 5
TURN_SECONDS = 3
READS_A_TURN = 30
SETTLING_SECONDS = 65  # Autovacuum looks once a minute, and both then have statistics.
EXPORTED = 10_000
CYCLE_TARGETS = {10_000: 15, 100_000: 25}
READ_TARGET, IMPORT_TARGET, EXPORT_TARGET = 10, 5, 30


class LabelBackend:
    def __init__(self, stack: Stack, folder: Path) -> None:
        self._stack, self._folder = stack, folder
        self._people = [stack.hire(f"annotator-{number}", "ANNOTATOR").connection for number in range(ANNOTATORS)]
        self._project = 0
        self._served: set[int] = set()

    def load(self, count: int) -> float:
        """Until the last of the tasks can be claimed."""
        self._project = self._stack.call("POST", "projects", name=f"{count} tasks")["id"]
        path = self._folder / f"{count}.jsonl"
        path.write_text("".join(json.dumps({"text": workload.text(number)}) + "\n" for number in range(count)))

        def send() -> None:
            self._stack.settled(self._stack.upload(path, projectId=self._project, createTasks="MANUAL"))
            timing.until(lambda: not self._stack.call("GET", "stats/backlog")["total"], 0.1)

        seconds = timing.seconds_of(send)
        stages = self._stack.call("GET", f"stats?projectId={self._project}")["stages"]
        assert stages["tasks"]["EXTRACTION"]["UNCLAIMED"] == count
        return seconds

    def annotators(self) -> list[Callable[[], int]]:
        for connection in (self._stack.connection, *self._people):  # The server closes one that has been idle.
            connection.close()
        return [partial(self._cycle, person) for person in self._people]

    def list_tasks(self) -> None:
        assert len(self._stack.connection.call("GET", f"tasks?projectId={self._project}")["data"]["items"]) == 20

    def read_task(self, task_id: int) -> None:
        """Like the peer's, with its text and what was made of it."""
        workspace = self._stack.connection.call("GET", f"extraction/{task_id}")["data"]
        assert len(workspace["items"]) == len(workload.TRIPLES)

    def load_finished(self, count: int) -> None:
        campaign = Campaign(self._stack, count)
        campaign.finish(count)
        campaign.vacuum()

    def export(self) -> int:
        batch = self._stack.exported(filter={"exported": "all"})
        with urllib.request.urlopen(batch["files"][0]["url"]) as file:
            return len([json.loads(line) for line in file])

    def _cycle(self, person: Connection) -> int:
        task_id: int = person.call("POST", "tasks/next", {"projectId": self._project})["data"]["task"]["id"]
        assert task_id not in self._served
        self._served.add(task_id)
        person.call("POST", f"extraction/{task_id}/submit", {"items": workload.TRIPLES})
        return task_id


type Server = LabelBackend | LabelStudio


class Comparison:
    def __init__(self, ours: LabelBackend, theirs: LabelStudio) -> None:
        self.servers: tuple[Server, Server] = ours, theirs
        self.misses: list[str] = []
        print(f"{'':<44}{'Ours':>10}{'Peer':>10}{'Times':>8}{'Target':>8}{'Our cores':>12}{'Its cores':>12}")

    def add(self, name: str, target: int | None, measure: Callable[[Server], float], turns: int = TURNS) -> None:
        """A rate's name ends in "/s". Of every other figure, less is better."""
        taken = [[timing.with_busy_cores(partial(measure, server)) for server in self.servers] for _ in range(turns)]
        (ours, our_cores), (theirs, its_cores) = (
            map(statistics.median, zip(*of_one, strict=True)) for of_one in zip(*taken, strict=True)
        )
        times = ours / theirs if name.endswith("/s") else theirs / ours
        figures = f"{ours:>10.2f}{theirs:>10.2f}{times:>8.1f}{target or '':>8}{our_cores:>12.2f}{its_cores:>12.2f}"
        print(f"{name:<44}{figures}", flush=True)
        if target and times < target:
            self.misses.append(f"{name}: {times:.1f} times Label Studio, not {target}")

    def at(self, count: int) -> None:
        target = IMPORT_TARGET if count == max(CYCLE_TARGETS) else None
        self.add(f"{count:,} tasks: import, records/s", target, lambda server: count / server.load(count), turns=1)
        time.sleep(SETTLING_SECONDS)
        done = {server: [cycle() for cycle in server.annotators() * 2] for server in self.servers}
        for people in (1, ANNOTATORS):
            name = f"{count:,} tasks: {people} annotating, cycles/s"
            self.add(name, CYCLE_TARGETS[count], partial(_cycles_a_second, people))
        self.add(f"{count:,} tasks: list, ms", READ_TARGET, lambda s: timing.median_ms(s.list_tasks, READS_A_TURN))
        self.add(
            f"{count:,} tasks: detail, ms",
            READ_TARGET,
            lambda server: timing.median_ms(partial(server.read_task, done[server][0]), READS_A_TURN),
        )


def _cycles_a_second(people: int, server: Server) -> float:
    return timing.rate(server.annotators()[:people], TURN_SECONDS)


def _export_seconds(server: Server) -> float:
    began = time.perf_counter()
    assert server.export() == EXPORTED
    return time.perf_counter() - began


@contextmanager
def _both() -> Iterator[Comparison]:
    with (
        tempfile.TemporaryDirectory() as folder,
        started(Path(folder, "ours")) as stack,
        label_studio.started(Path(folder, "peer"), ANNOTATORS) as peer,
    ):
        yield Comparison(LabelBackend(stack, Path(folder)), peer)


def run() -> list[str]:
    with _both() as comparison:
        for server in comparison.servers:
            server.load_finished(EXPORTED)
        for count in CYCLE_TARGETS:
            comparison.at(count)
        comparison.add(f"Export of {EXPORTED:,}, s", EXPORT_TARGET, _export_seconds, turns=1)
    return comparison.misses
