"""Hires the clients and the intruders, and keeps each at work on a thread of its own."""

import random
import threading
import traceback
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from typing import Protocol, Self

import httpx

from benchmarks.chaos import clients, intruders, library
from benchmarks.chaos.ledger import LIBRARY, WORKSHOP, Ledger
from benchmarks.chaos.session import PASSWORD, Session, Setback, Visitor

STAFF = clients.STAFF + library.STAFF


class _Worker(Protocol):
    pause_seconds: float

    def work(self) -> None: ...


class Crowd:
    def __init__(self, http: httpx.Client, ledger: Ledger, seed: int) -> None:
        self.closing = threading.Event()
        self.crashes: list[str] = []
        self._stopped = threading.Event()
        admin = Session(http, ledger, "admin")

        def hire(username: str, role: str) -> int:
            return int(admin.post("users", username=username, password=PASSWORD, role=role)["id"])

        assert admin.post("projects", name="Library")["id"] == LIBRARY
        for project_id, settings in ((WORKSHOP, clients.SETTINGS), (LIBRARY, library.SETTINGS)):
            for key, value in settings.items():
                admin.put(f"config/{key}?projectId={project_id}", value=value)
        staff = {f"{kind.__name__.lower()}{number}": kind for number, kind in enumerate(STAFF)}
        hire(intruders.LEAVER, "UPLOADER")
        with ThreadPoolExecutor(4) as pool:  # Hashing their passwords takes a while.
            list(pool.map(hire, staff, [kind.role for kind in staff.values()]))
        self._clients = [
            kind(Session(http, ledger, name), random.Random(f"{seed} {name}"), self.closing)
            for name, kind in staff.items()
        ]
        ended: intruders.EndedTokens = defaultdict(list)
        workers: list[_Worker] = [
            *self._clients,
            intruders.Doorkeeper(admin, hire(intruders.OUTCAST, "UPLOADER"), ended),
            intruders.Intruder(Visitor(http, ledger), random.Random(f"{seed} intruder"), ended),
        ]
        self._threads = [threading.Thread(target=self._keep_working, args=(each,), daemon=True) for each in workers]

    def __enter__(self) -> Self:
        for thread in self._threads:
            thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._stopped.set()
        for thread in self._threads:
            thread.join()

    @property
    def is_busy(self) -> bool:
        return any(client.is_busy for client in self._clients)

    def _keep_working(self, worker: _Worker) -> None:
        while True:
            try:
                worker.work()
            except Setback:
                pass
            except Exception:
                self.crashes.append(f"A client could not make sense of a reply:\n{traceback.format_exc()}")
                return
            if self._stopped.wait(worker.pause_seconds):
                return
