"""The people of the workshop. Each `work` is one small piece, which a setback may cut short anywhere."""

import hashlib
import random
import time
from abc import ABC, abstractmethod
from collections import deque
from contextlib import suppress
from dataclasses import dataclass
from itertools import count
from threading import Event

import httpx

from benchmarks.chaos import material
from benchmarks.chaos.ledger import WORKSHOP, Draft, Holding, Json, Step, Upload
from benchmarks.chaos.session import Refused, Session, Setback

_WORKSPACES = {"EXTRACTION": "extraction", "QA_GENERATION": "qa"}
_FULL_POOL = 6
_QUICK_KINDS = [kind for kind in material.MAKERS if kind != "scan"]
_UPLOADS_FOR_EACH_SCAN = 25  # With more scans, OCR would have both cores to itself.
_SECONDS_FOR_EACH_HELD_UP = 0.5
_BOX = {"x": 2, "y": 4, "width": 20, "height": 10}


class Client(ABC):
    role = "ADMIN"
    pause_seconds = 0.3

    def __init__(self, session: Session, choices: random.Random, closing: Event) -> None:
        self.session, self.ledger, self.choices = session, session.ledger, choices
        self.closing = closing
        """Once it is set, work is finished and none is begun."""

    @abstractmethod
    def work(self) -> None: ...

    @property
    def is_busy(self) -> bool:
        """With work that the server may not know of yet."""
        return False


@dataclass
class _Delivery:
    kind: str
    file: material.File
    key: str
    way: str
    makes_tasks: bool
    source_id: int = 0


class Supplier(Client):
    """Uploads a file until that is acknowledged, then sees it through to tasks."""

    pause_seconds = 0.4

    def __init__(self, session: Session, choices: random.Random, closing: Event) -> None:
        super().__init__(session, choices, closing)
        self._kinds: list[str] = []
        self._unsent: _Delivery | None = None
        self._sent: deque[_Delivery] = deque()
        self._uploaded_at = 0.0

    @property
    def is_busy(self) -> bool:
        return bool(self._unsent or self._sent)

    def work(self) -> None:
        for _ in range(min(len(self._sent), 3)):
            self._sent.rotate()
            if self._see_through(self._sent[0]):
                self._sent.popleft()
        if not (self._unsent or self.closing.is_set()) and self._has_room():
            self._unsent = self._next_delivery()
        if self._unsent:
            self._upload(self._unsent)
            self._sent.append(self._unsent)
            self._unsent, self._uploaded_at = None, time.monotonic()

    def _has_room(self) -> bool:
        """The more files are held up, the more seldom another is added. A lost message must not stop all work."""
        is_due = time.monotonic() - self._uploaded_at > len(self._sent) * _SECONDS_FOR_EACH_HELD_UP
        return is_due and self.session.get("tasks/pool", projectId=WORKSHOP)["total"] < _FULL_POOL

    def _next_delivery(self) -> _Delivery:
        self._kinds = self._kinds or self.choices.sample(_QUICK_KINDS, len(_QUICK_KINDS))
        if self.ledger.work["scans begun"] * _UPLOADS_FOR_EACH_SCAN <= len(self.ledger.uploads):
            self.ledger.count("scans begun")
            self._kinds.append("scan")
        kind, key = self._kinds.pop(), f"{self.choices.getrandbits(64):016x}"
        way, makes_tasks = self.choices.choice(["direct", "by URL"]), kind != "video" and self.choices.random() < 0.5
        return _Delivery(kind, material.MAKERS[kind](self.choices), key, way, makes_tasks)

    def _upload(self, delivery: _Delivery) -> None:
        name, content = delivery.key + delivery.file.suffix, delivery.file.content
        options = {"uploadKey": delivery.key} | ({"createTasks": "AI_ASSISTED"} if delivery.makes_tasks else {})
        if delivery.way == "direct":
            source = self.session.call("POST", "source/upload", files={"file": (name, content)}, data=options)
        else:
            ticket = self.session.post("source/upload-url", fileName=name, fileSize=len(content), **options)
            source = ticket["source"]
            try:
                self.session.http.post(ticket["url"], data=ticket["fields"], files={"file": content}).raise_for_status()
            except httpx.HTTPError as error:
                raise Setback from error
        delivery.source_id, sha256 = source["id"], hashlib.sha256(content).hexdigest()
        self.ledger.uploads.append(Upload(delivery.key, source["id"], sha256, delivery.file.unit_indexes))
        self.ledger.count(f"uploads, {delivery.way}")
        self.ledger.count(f"uploads of {delivery.kind}")

    def _see_through(self, delivery: _Delivery) -> bool:
        if self.session.get(f"source/{delivery.source_id}")["ingestStatus"] != "COMPLETED":
            return False
        if delivery.kind == "video" and not self._is_processed(delivery.source_id):
            return False
        if not delivery.makes_tasks:
            for kind in ("EXTRACTION", "PASSAGE_QA") if delivery.kind in material.TEXTS else ("EXTRACTION",):
                self.ledger.task_ids += self.session.post("tasks", sourceId=delivery.source_id, kind=kind)["taskIds"]
        return True

    def _is_processed(self, source_id: int) -> bool:
        """It is cut into frames, and then described."""
        match [job["status"] for job in self.session.get(f"video/{source_id}/jobs")["items"]]:
            case []:
                job = self.session.post(f"video/{source_id}/process-frames", frameInterval=material.FRAME_INTERVAL)
            case ["SUCCESS"]:
                job = self.session.post(f"video/{source_id}/process-to-text")
            case statuses:
                return set(statuses) == {"SUCCESS"}
        self.ledger.video_job_ids.append(job["id"])
        self.ledger.count("video jobs")
        return False


class Annotator(Client):
    role = "ANNOTATOR"

    def __init__(self, session: Session, choices: random.Random, closing: Event) -> None:
        super().__init__(session, choices, closing)
        self._holdings: dict[int, Holding] = {}
        self._notes = (f"{session.username}-{number}." for number in count())

    def work(self) -> None:
        if task := self._first_of_mine("IN_PROGRESS") or self._reclaim() or self._claim():
            if self.choices.random() < 0.1:
                self._give_up(task["id"])
            else:
                self._annotate(task)

    def _first_of_mine(self, status: str) -> Json | None:
        return next(iter(self.session.get("tasks/mine", status=status, pageSize=1)["items"]), None)

    def _reclaim(self) -> Json | None:
        if task := self._first_of_mine("REJECTED"):
            self.session.post(f"tasks/{task['id']}/reclaim")
            self._note_step(task["id"], "IN_PROGRESS", "reclaims")
        return task

    def _claim(self) -> Json | None:
        """Those who pick from the pool all pick its first task."""
        phase = self.choices.choice(list(_WORKSPACES))
        task: Json | None
        if self.choices.random() < 0.5:
            workspace = self.session.post("tasks/next", phase=phase, projectId=WORKSHOP)
            task = workspace and workspace["task"]
        else:
            pool = self.session.get("tasks/pool", phase=phase, projectId=WORKSHOP, pageSize=1)["items"]
            task = self.session.post(f"tasks/{pool[0]['id']}/claim") if pool else None
        if task:
            self._holdings[task["id"]] = Holding(task["id"], self.session.user_id, time.monotonic())
            self.ledger.holdings.append(self._holdings[task["id"]])
            self._note_step(task["id"], "IN_PROGRESS", "claims")
        return task

    def _give_up(self, task_id: int) -> None:
        if holding := self._holdings.pop(task_id, None):
            holding.ended = time.monotonic()
        self.session.post(f"tasks/{task_id}/unclaim")
        self._note_step(task_id, "UNCLAIMED", "unclaims")

    def _annotate(self, task: Json) -> None:
        path = f"{_WORKSPACES[task['phase']]}/{task['id']}"
        workspace = self.session.get(path)
        if workspace.get("suggestion", {}).get("status") == "READY":
            self.ledger.count("suggestions seen")
        if self.choices.random() < 0.6:
            workspace = self._write("PUT", path, workspace)
            self.ledger.count("draft saves")
        self._write("POST", f"{path}/submit", workspace)
        self._note_step(task["id"], "SUBMITTED", "submissions")

    def _write(self, method: str, path: str, workspace: Json) -> Json:
        note = next(self._notes)
        body = {"items": _items(workspace, note), "revision": workspace["revision"]}
        written: Json = self.session.call(method, path, json=body)
        self.ledger.drafts.append(Draft(written["task"]["id"], written["revision"], note))
        return written

    def _note_step(self, task_id: int, status: str, work: str) -> None:
        self.ledger.steps.append(Step(task_id, self.session.user_id, status))
        self.ledger.count(work)


def _items(workspace: Json, note: str) -> list[Json]:
    if workspace["task"]["kind"] == "PASSAGE_QA":
        return [material.pair_on(workspace["unit"]["text"]) | {"answer": f"So says {note}"}]
    if workspace["task"]["kind"] == "FACT_QA":
        return [pair | {"answer": f"So says {note}"} for pair in workspace["items"]]
    if text := workspace["unit"].get("text"):
        return [fact | {"subjectType": note} for fact in material.facts_in(text)]
    return [{"subject": "worker", "relation": "wears", "object": "helmet", "modifier": note, "bbox": _BOX}]


class Reviewer(Client):
    role = "REVIEWER"
    pause_seconds = 0.15

    def work(self) -> None:
        if not (waiting := self.session.get("tasks/pending-review", projectId=WORKSHOP, pageSize=3)["items"]):
            return
        task = self.choices.choice(waiting)
        path, is_side_by_side = f"{_WORKSPACES[task['phase']]}/{task['id']}", "overlap" in task
        if (self.choices.random() < 0.15 or not self.ledger.work["rejections"]) and not self.closing.is_set():
            self.session.post(f"{path}/reject", reason="Look again")
            status, work = "CANCELLED" if is_side_by_side else "REJECTED", "rejections"
        elif is_side_by_side:
            self.session.post(f"{path}/approve", items=_items(self.session.get(path), "the reviewer"))
            status, work = "APPROVED", "approvals side by side"
        else:
            self.session.post(f"{path}/approve")
            status, work = "APPROVED", f"approvals of {task['kind']}"
        self.ledger.steps.append(Step(task["id"], self.session.user_id, status))
        self.ledger.count(work)


class Exporter(Client):
    pause_seconds = 0.7

    def __init__(self, session: Session, choices: random.Random, closing: Event) -> None:
        super().__init__(session, choices, closing)
        self._to_tune: deque[int] = deque()

    def work(self) -> None:
        if self.closing.is_set():
            self._export(filter={"projectId": WORKSHOP})
            return
        for _ in range(min(len(self._to_tune), 3)):
            self._to_tune.rotate()
            if self._tune(self._to_tune[0]):
                self._to_tune.popleft()
        batch_format = self.choices.choice(["GLM", "GLM", "GLM", "LLAMA_FACTORY"])
        ratio = self.choices.choice([None, 0.5, 0.5])
        if not self.ledger.work["exports with a split"]:  # Or the samples might never gather for one.
            batch_format, ratio = "GLM", 0.5
        for sample_type in self.choices.sample(["TEXT", "IMAGE", "VIDEO_FRAME"], 3):
            with suppress(Refused):  # There may be no such samples, or too few to split.
                wanted = {"projectId": WORKSHOP, "sampleType": sample_type}
                batch = self._export(filter=wanted, format=batch_format, validationRatio=ratio)
                if batch_format == "GLM":
                    self._to_tune.append(batch["id"])
                return

    def _export(self, **order: object) -> Json:
        batch: Json = self.session.post("export/batch", **order)
        self.ledger.batch_ids.append(batch["id"])
        self.ledger.count("exports with a split" if batch["validationRatio"] else "exports without a split")
        return batch

    def _tune(self, batch_id: int) -> bool:
        status = self.session.get(f"export/{batch_id}/status")["status"]
        if status == "READY":
            self.session.post(f"export/{batch_id}/finetune")
            self.ledger.tuned_batch_ids.append(batch_id)
            self.session.post(f"export/{batch_id}/finetune")  # A second click.
            self.ledger.count("fine-tunes")
        return bool(status != "BUILDING")


STAFF: list[type[Client]] = [*[Supplier] * 3, *[Annotator] * 7, *[Reviewer] * 4, *[Exporter] * 2]

SETTINGS = {"task_kinds": "EXTRACTION,PASSAGE_QA", "overlap": "2", "overlap_share": "0.25"}

# A run in which one of these never happened has not tested it.
EVERY_WORK = {
    "uploads, direct",
    "uploads, by URL",
    *(f"uploads of {kind}" for kind in material.MAKERS),
    "video jobs",
    "suggestions seen",
    "claims",
    "draft saves",
    "submissions",
    "rejections",
    *(f"approvals of {kind}" for kind in ("EXTRACTION", "FACT_QA", "PASSAGE_QA")),
    "approvals side by side",
    "exports with a split",
    "fine-tunes",
}
