"""The people of the library, a project under the policy AUTO. They replace, retract, export by recipe and examine."""

import random
import time
from collections import deque
from dataclasses import dataclass
from threading import Event

from benchmarks.chaos import material
from benchmarks.chaos.clients import Client
from benchmarks.chaos.ledger import LIBRARY, Json, Retraction
from benchmarks.chaos.session import Session

_RECIPES = ("PLAIN", "KNOWLEDGE", "RETRIEVAL")
_MOST_UNDER_WAY = 3  # With fewer, one lost message would stop a client for minutes.


@dataclass
class _Document:
    key: str
    passages: list[str]
    first_id: int = 0


class Librarian(Client):
    """Uploads a document and, once that is approved, a version in which one plant has moved."""

    pause_seconds = 1.0

    def __init__(self, session: Session, choices: random.Random, closing: Event) -> None:
        super().__init__(session, choices, closing)
        self._documents: deque[_Document] = deque()

    @property
    def is_busy(self) -> bool:
        return bool(self._documents)

    def work(self) -> None:
        if len(self._documents) < _MOST_UNDER_WAY and not self.closing.is_set():
            passages = [material.passage(self.choices) for _ in range(2)]
            self._documents.append(_Document(f"{self.choices.getrandbits(64):016x}", passages))
        self._documents.rotate()
        if self._documents and self._advance(self._documents[0]):
            self._documents.popleft()

    def _advance(self, document: _Document) -> bool:
        """Does the next step, and tells whether the first version has been replaced."""
        text = " ".join(document.passages)
        if not document.first_id:
            document.first_id = self._upload(document.key, text, createTasks="AI_ASSISTED")["id"]
            self.ledger.first_version_ids.append(document.first_id)
        first = self.session.get(f"source/{document.first_id}")
        if first.get("supersededBy"):  # The reply was lost.
            return True
        if first["status"] != "APPROVED":
            return False
        second = self._upload(f"{document.key}-2", "City".join(text.rsplit("Town", 1)))
        if second["ingestStatus"] != "COMPLETED":
            return False
        reply = self.session.post(f"source/{second['id']}/supersede", sourceId=document.first_id)
        gone = (fact for fact in reply["affectedFacts"] if not fact["isHeld"])
        self.ledger.retractions += (Retraction(fact["id"], fact["object"], time.monotonic()) for fact in gone)
        self.ledger.count("new versions")
        return True

    def _upload(self, key: str, text: str, **options: str) -> Json:
        """Repeating it gives the same source."""
        form = {"uploadKey": key, "projectId": str(LIBRARY), **options}
        source: Json = self.session.call("POST", "source/upload", files={"file": (f"{key}.txt", text)}, data=form)
        return source


class Retractor(Client):
    """Retracts one of the newest facts, whose pairs may still be in the making."""

    role = "REVIEWER"
    pause_seconds = 3.0

    def work(self) -> None:
        if self.closing.is_set():
            return
        newest = self.session.get("graph/facts", projectId=LIBRARY, predicate="lies in", order="desc", pageSize=4)
        if len(newest["items"]) > 1:
            fact = self.choices.choice(newest["items"])
            self.session.post(f"graph/facts/{fact['id']}/retract", reason="It has moved")
            self.ledger.retractions.append(Retraction(fact["id"], fact["object"], time.monotonic()))
            self.ledger.count("retractions")


class RecipeExporter(Client):
    """Exports the whole library again and again."""

    pause_seconds = 3.0

    def work(self) -> None:
        latest = self.session.get("export/list", projectId=LIBRARY, order="desc", pageSize=_MOST_UNDER_WAY)["items"]
        if self.closing.is_set() or sum(batch["status"] == "BUILDING" for batch in latest) == _MOST_UNDER_WAY:
            return
        recipe, asked_at = _RECIPES[len(self.ledger.batches_asked_at) % len(_RECIPES)], time.monotonic()
        batch = self.session.post("export/batch", filter={"projectId": LIBRARY, "exported": "all"}, recipe=recipe)
        self.ledger.batch_ids.append(batch["id"])
        self.ledger.batches_asked_at[batch["id"]] = asked_at
        self.ledger.count(f"exports of {recipe}")
        if self.ledger.retractions:
            self.ledger.count("exports after a retraction")


class Examiner(Client):
    pause_seconds = 4.0

    def __init__(self, session: Session, choices: random.Random, closing: Event) -> None:
        super().__init__(session, choices, closing)
        self._unused: deque[int] = deque()

    def work(self) -> None:
        if self.closing.is_set():
            return
        self._unused.rotate()
        if self._unused and self._run(self._unused[0]):
            self._unused.popleft()
        elif len(self._unused) < _MOST_UNDER_WAY and self.ledger.batches_asked_at:
            name = f"Exam {self.choices.getrandbits(32)}"
            exam = self.session.post("exams", name=name, projectId=LIBRARY, size=5, seed=self.choices.getrandbits(16))
            self._unused.append(exam["id"])
            self.ledger.exam_ids.append(exam["id"])

    def _run(self, exam_id: int) -> bool:
        status = self.session.get(f"exams/{exam_id}")["status"]
        if status == "READY":
            self.ledger.exam_run_ids.append(self.session.post(f"exams/{exam_id}/runs", model="pupil")["id"])
            self.ledger.count("exam runs")
        return bool(status != "BUILDING")


STAFF: list[type[Client]] = [Librarian, Retractor, RecipeExporter, Examiner]
SETTINGS = {"task_kinds": "EXTRACTION,PASSAGE_QA", "review_extraction": "AUTO", "review_qa": "AUTO"}
EVERY_WORK = {
    "new versions",
    "retractions",
    *(f"exports of {recipe}" for recipe in _RECIPES),
    "exports after a retraction",
    "exam runs",
}
