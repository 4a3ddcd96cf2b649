"""A fresh local stack, and its ADMIN."""

import os
import re
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import httpx
import psutil

from benchmarks import timing
from label_infra.local import emulator, running, workers

PASSWORD = "benchmark"
_COMMAND = str(Path(sys.executable).with_name("label-backend"))


class User:
    def __init__(self, url: str, username: str, company: str = "default") -> None:
        self.url, self._company = url, company
        self._http = httpx.Client(base_url=f"{url}/api/", trust_env=False, timeout=300)
        session = self.call("POST", "auth/login", companyCode=company, username=username, password=PASSWORD)
        self.authorization = self._http.headers["Authorization"] = f"Bearer {session['token']}"
        self.connection = timing.Connection(url, self.authorization)

    def call(self, method: str, path: str, **body: object) -> Any:
        return self._http.request(method, path, json=body or None).raise_for_status().json()["data"]

    def hire(self, username: str, role: str) -> "User":
        self.call("POST", "users", username=username, password=PASSWORD, role=role)
        return User(self.url, username, self._company)

    def upload(self, path: Path, **options: object) -> int:
        ticket = self.call("POST", "source/upload-url", fileName=path.name, fileSize=path.stat().st_size, **options)
        with path.open("rb") as file:
            httpx.post(
                ticket["url"], data=ticket["fields"], files={"file": file}, trust_env=False, timeout=300
            ).raise_for_status()
        return int(ticket["source"]["id"])

    def settled(self, source_id: int) -> Any:
        pause = 0.02
        while True:
            source = self.call("GET", f"source/{source_id}")
            if source["ingestStatus"] not in ("UPLOADING", "PROCESSING") and source["status"] != "PREPROCESSING":
                return source
            time.sleep(pause := min(pause * 1.2, 0.2))


class Stack(User):
    def __init__(self, url: str, process_id: int, folder: Path) -> None:
        super().__init__(url, "admin")
        services = running.find(folder)
        self.owner_url, self.environment = services.owner_url, emulator.NO_AWS | services.environment
        self._folder, self.logs = folder, folder / "logs"
        self._up = psutil.Process(process_id)

    def processes(self) -> list[psutil.Process]:
        return [self._up, *self._up.children(recursive=True)]

    def processor_seconds(self) -> float:
        """Returns what the stack's processes have used so far, with those of their children that have ended."""
        total = 0.0
        for process in self.processes():
            with suppress(psutil.NoSuchProcess):
                total += sum(process.cpu_times()[:4])
        return total

    def operate(self, *arguments: str) -> None:
        """Runs an operator's command."""
        secrets = {"LABEL_ADMIN_PASSWORD": PASSWORD, "LABEL_COMPANY_AI_KEY": "none"}
        command = [_COMMAND, *arguments, "--data-dir", str(self._folder)]
        subprocess.run(command, env=os.environ | secrets, stdout=subprocess.DEVNULL, check=True)

    def _workers(self) -> list[psutil.Process]:
        (parent,) = (child for child in self._up.children() if workers.__name__ in child.cmdline())
        return parent.children()

    def add_companies(self, codes: list[str]) -> None:
        for code in codes:
            self.operate("company", "create", code, "--name", code, "--admin", "admin")

    def exported(self, **order: object) -> Any:
        path = f"export/{self.call('POST', 'export/batch', **order)['id']}/status"
        batch = timing.until(lambda: (found := self.call("GET", path))["status"] != "BUILDING" and found)
        assert batch["status"] == "READY", batch
        return batch

    @contextmanager
    def without_workers(self) -> Iterator[None]:
        for worker in self._workers():
            worker.suspend()
        try:
            time.sleep(2)  # A poll that is still open would take a message.
            yield
        finally:
            for worker in self._workers():
                worker.resume()

    def peak_mebibytes(self) -> int:
        """Returns the peak memory of the largest worker."""
        return max(peak_mebibytes(worker.pid) for worker in self._workers())


def peak_mebibytes(process_id: int) -> int:
    return int(re.findall(r"VmHWM:\s*(\d+)", Path(f"/proc/{process_id}/status").read_text())[0]) // 1024


@contextmanager
def started(folder: Path, **settings: str) -> Iterator[Stack]:
    command = [_COMMAND, "up", "--data-dir", str(folder), "--port", "0"]
    environment = {
        name: value for name, value in os.environ.items() if name == "LABEL_CACHE_DIR" or not name.startswith("LABEL_")
    }
    with subprocess.Popen(
        command, env=environment | settings | {"LABEL_ADMIN_PASSWORD": PASSWORD}, stdout=subprocess.PIPE, text=True
    ) as up:
        try:
            url = next(line for line in up.stdout or () if line.startswith("Ready at")).split()[2]
            yield Stack(url, up.pid, folder)
        finally:
            up.terminate()
