"""A loopback stand-in for an OpenAI-shaped provider. It can hang, and it makes a job each time that it is asked to."""

import hashlib
import io
import json
import re
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler
from itertools import count
from urllib.parse import urlsplit

import multipart

from benchmarks.chaos import loopback, material
from benchmarks.chaos.ledger import Json
from label_backend.datasets.exams import prompts as exam_prompts

_SEEN = {"subject": "worker", "relation": "wears", "object": "helmet", "bbox": [100, 100, 600, 600]}


class Model:
    def __init__(self) -> None:
        self.url = ""
        self.jobs: list[Json] = []
        self.has_held_a_call = threading.Event()
        self._answers = threading.Event()
        self._answers.set()
        self._acts_first = False
        self._files: dict[str, str] = {}
        self._ids = count(1)

    @property
    def tuned_files(self) -> dict[str, str]:
        """The hash of each job's training file, by the job's id."""
        return {job["id"]: self._files[job["training_file"]] for job in self.jobs}

    def hang(self, *, acts_first: bool) -> None:
        """A request is done before the silence or after it, whether or not its sender still waits."""
        self._acts_first = acts_first
        self.has_held_a_call.clear()
        self._answers.clear()

    def recover(self) -> None:
        self._answers.set()

    def reply(self, method: str, path: str, content_type: str, body: bytes) -> Json:
        if not self._acts_first:
            self._wait()
        answer = self._act(method, path, content_type, body)
        self._wait()
        return answer

    def _wait(self) -> None:
        if not self._answers.is_set():
            self.has_held_a_call.set()
            self._answers.wait()

    def _act(self, method: str, path: str, content_type: str, body: bytes) -> Json:
        match method, path.strip("/").split("/"):
            case "POST", ["chat", "completions"]:
                message = {"content": _answer(json.loads(body)["messages"])}
                return {"choices": [{"message": message, "finish_reason": "stop"}]}
            case "POST", ["files"]:
                boundary = multipart.parse_options_header(content_type)[1]["boundary"]
                content = multipart.MultipartParser(io.BytesIO(body), boundary).get("file").raw
                self._files[file_id := f"file-{next(self._ids)}"] = hashlib.sha256(content).hexdigest()
                return {"id": file_id}
            case "POST", ["fine_tuning", "jobs"]:
                job = {"id": f"job-{next(self._ids)}", "training_file": json.loads(body)["training_file"]}
                self.jobs.append(job)
                return job | {"status": "running"}
            case "GET", ["fine_tuning", "jobs"]:
                return {"data": [job | {"status": "running"} for job in self.jobs], "has_more": False}
            case "GET", ["fine_tuning", "jobs", job_id]:
                return {"id": job_id, "status": "succeeded", "fine_tuned_model": f"tuned-{job_id}"}
        raise LookupError(f"The stand-in model has no {method} {path}")


def _answer(messages: list[Json]) -> str:
    instructions, content = messages[0]["content"] if len(messages) > 1 else "", messages[-1]["content"]
    if instructions == exam_prompts.REWORD:
        return json.dumps({"question": f"In other words: {json.loads(content)['question']}"})
    if "JSON" not in instructions and isinstance(content, str):  # A question of an exam.
        return "I don't know."
    words = content if isinstance(content, str) else content[-1]["text"]
    words = re.sub(r"\AContext: .*\n(The passage:\n)?", "", words)
    if words.startswith("The facts:"):
        facts = map(json.loads, words.splitlines()[1:-1])
        pairs = [
            {"question": f"What about {fact['subject']}?", "answer": fact["object"], "itemIndexes": [fact["index"]]}
            for fact in facts
        ]
        return json.dumps({"pairs": pairs})
    if words.startswith("These frames"):
        return "Coloured squares flicker."
    if '"evidence"' in instructions:
        return json.dumps({"pairs": [material.pair_on(words)]})
    return json.dumps({"items": material.facts_in(words) if isinstance(content, str) else [_SEEN]})


@contextmanager
def serving() -> Iterator[Model]:
    model = Model()

    def answer(request: BaseHTTPRequestHandler, body: bytes) -> bytes:
        reply = model.reply(request.command, urlsplit(request.path).path, request.headers["Content-Type"], body)
        return json.dumps(reply).encode()

    with loopback.serving(answer) as model.url:
        try:
            yield model
        finally:
            model.recover()
