"""How busy the model's allowed calls are kept under the policy AUTO, from an upload to its last approved sample."""

import json
import re
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from benchmarks import stack, timing
from benchmarks.stack import Stack, User

MIN_BUSY = 0.9
MAX_CALLS_TO_FIRST_RESULT = 2
RETRY_AFTER_SECONDS = 2
_PAUSE_TOLERANCE_SECONDS = 0.5
_SENTENCE = re.compile(r"(Engineer\d+) founded (Company\d+)\.")


@dataclass(frozen=True)
class Case:
    calls: int
    call_seconds: float
    units: int
    kind: str

    def __str__(self) -> str:
        return f"{self.kind}, {self.units:,} units, {self.calls} calls of {self.call_seconds:g} s"


# An extraction makes two calls, one for its facts and one for their pairs.
CASES = (
    Case(4, 0.4, 300, "EXTRACTION"),
    Case(4, 0.4, 600, "PASSAGE_QA"),
    Case(8, 0.4, 600, "EXTRACTION"),
    Case(8, 0.4, 400, "PASSAGE_QA"),
    Case(64, 2, 5000, "EXTRACTION"),
    Case(64, 2, 5000, "PASSAGE_QA"),
)


class Model(ThreadingHTTPServer):
    """Answers each call rightly, after a fixed time."""

    request_queue_size = 256

    def __init__(self, call_seconds: float) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.call_seconds, self.refuses_next = call_seconds, False
        self.arrivals: list[float] = []


class _Handler(BaseHTTPRequestHandler):
    server: Model

    def do_POST(self) -> None:
        self.server.arrivals.append(time.monotonic())
        messages = json.loads(self.rfile.read(int(self.headers["Content-Length"])))["messages"]
        if self.server.refuses_next:
            self.server.refuses_next = False
            self.send_response(429)
            self.send_header("Retry-After", str(RETRY_AFTER_SECONDS))
            self.end_headers()
            return
        time.sleep(self.server.call_seconds)
        content = json.dumps(_answer(messages[0]["content"], messages[-1]["content"]))
        self.send_response(200)
        self.end_headers()
        self.wfile.write(json.dumps({"choices": [{"message": {"content": content}, "finish_reason": "stop"}]}).encode())

    def log_message(self, *_: object) -> None:
        pass


def _answer(instructions: str, material: str) -> dict[str, object]:
    found = _SENTENCE.search(material)
    assert found
    sentence, person, company = found[0], found[1], found[2]
    pair = {"question": f"Which company did {person} found?", "answer": sentence}
    if "The facts:" in material:
        return {"pairs": [pair | {"itemIndexes": [0]}]}
    if '"evidence"' in instructions:
        return {"pairs": [pair | {"evidence": [sentence]}]}
    return {"items": [{"subject": person, "predicate": "founded", "object": company, "sourceSnippet": sentence}]}


@contextmanager
def _serving(calls: int, call_seconds: float) -> Iterator[tuple[Stack, Model, Path]]:
    with tempfile.TemporaryDirectory() as scratch, Model(call_seconds) as model:
        threading.Thread(target=model.serve_forever, daemon=True).start()
        with stack.started(
            Path(scratch, "data"),
            LABEL_AI_PROVIDER="chat",
            LABEL_AI_BASE_URL=f"http://127.0.0.1:{model.server_port}",
            LABEL_AI_MAX_CALLS=str(calls),
        ) as running:
            yield running, model, Path(scratch)
        model.shutdown()


def _records(folder: Path, count: int) -> Path:
    path = folder / f"{count}.jsonl"
    path.write_text("".join(json.dumps({"text": f"Engineer{n} founded Company{n}."}) + "\n" for n in range(count)))
    return path


def _seconds_to_a_suggestion(admin: User, source_id: int) -> float:
    began = time.monotonic()
    (task_id,) = admin.call("POST", "tasks", sourceId=source_id, taskType="AI_ASSISTED")["taskIds"]
    timing.until(lambda: admin.call("GET", f"extraction/{task_id}")["suggestion"]["status"] == "READY", 0.04)
    return time.monotonic() - began


def measure(case: Case) -> list[str]:
    """A second company asks for one suggestion when the first has made half as many calls as it has units."""
    with _serving(case.calls, case.call_seconds) as (running, model, folder):
        for key, value in {"review_extraction": "AUTO", "review_qa": "AUTO", "task_kinds": case.kind}.items():
            running.call("PUT", f"config/{key}", value=value)
        running.add_companies(["second"])
        second = User(running.url, "admin", "second")
        small = second.settled(second.upload(_records(folder, 1)))["id"]
        path, began, processor_before = _records(folder, case.units), time.monotonic(), running.processor_seconds()

        source_id = running.upload(path, createTasks="AI_ASSISTED")
        timing.until(lambda: len(model.arrivals) > case.units / 2)
        first_result = _seconds_to_a_suggestion(second, small)
        calls = case.units * (2 if case.kind == "EXTRACTION" else 1) + 1
        timing.until(lambda: len(model.arrivals) >= calls, 0.05)
        timing.until(lambda: running.call("GET", f"source/{source_id}")["status"] == "APPROVED", 0.05)

        seconds, processor = time.monotonic() - began, running.processor_seconds() - processor_before
        assert len(model.arrivals) == calls
        assert running.call("GET", "training/samples?status=APPROVED")["total"] == case.units
    busy = calls * case.call_seconds / (case.calls * seconds)
    print(
        f"{case}: {busy:.1%} busy in {seconds:.0f} s, {1000 * processor / calls:.0f} ms of processor time a call; "
        f"a second company's result took {first_result:.2f} s",
        flush=True,
    )
    misses = [f"{case}: {busy:.0%} busy, not {MIN_BUSY:.0%}"] if busy < MIN_BUSY else []
    if first_result > MAX_CALLS_TO_FIRST_RESULT * case.call_seconds:
        misses.append(f"{case}: a second company waited {first_result:.2f} s, which is over two calls")
    return misses


def measure_pause() -> list[str]:
    with _serving(calls=1, call_seconds=0) as (running, model, folder):
        model.refuses_next = True
        _seconds_to_a_suggestion(running, running.settled(running.upload(_records(folder, 1)))["id"])
    refused, repeated = model.arrivals
    report = f"After Retry-After: {RETRY_AFTER_SECONDS}, the next call came {repeated - refused:.2f} s later"
    print(report)
    return [] if 0 <= repeated - refused - RETRY_AFTER_SECONDS <= _PAUSE_TOLERANCE_SECONDS else [report]


def run() -> list[str]:
    return [miss for case in CASES for miss in measure(case)] + measure_pause()
