"""The `label-backend up` under test, and the only processes that a fault may strike: its own."""

import os
import re
import shutil
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from enum import Enum
from pathlib import Path

import psutil

from benchmarks.chaos.session import PASSWORD
from label_infra.local import running
from tests.support.disk import CannotMount, Disk, mounted

_PATIENCE_SECONDS = 60
_WORK_SECONDS = 8
_DATA = "disk/data"
_DISK_MEBIBYTES = 1500


class Broken(Exception):
    """The run cannot go on."""


class NothingToStrike(Exception):
    """The work that a fault needs is held up by an earlier fault."""


class Part(Enum):
    """Each is named by a piece of its command line."""

    POSTGRESQL = "/postgres -D"
    VALKEY = "valkey-server"
    GARAGE = "garage server"
    QUEUES = "label_infra.local.queue_server"
    CADDY = "caddy run"
    WORKERS = "-m label_infra.local.workers"
    API = "-m gunicorn"


class Stack:
    def __init__(self, up: subprocess.Popen[bytes], folder: Path, disk: Disk | None) -> None:
        self._up, self._log, self.disk = up, folder / "up.log", disk
        self.url: str = self.wait_for("its start", lambda: re.search(r"Ready at (\S+)", self._log.read_text()), 240)[1]
        self.services = running.find(folder / _DATA)
        self.endpoint = self.services.environment["AWS_ENDPOINT_URL"]

    def find(self, part: Part) -> psutil.Process | None:
        for child in psutil.Process(self._up.pid).children():
            with suppress(psutil.NoSuchProcess):
                if part.value in " ".join(child.cmdline()):
                    return child
        return None

    def process(self, part: Part) -> psutil.Process:
        return self.wait_for(f"a process of {part.name}", lambda: self.find(part))

    def wait_for_work(self, is_there: Callable[[], bool]) -> None:
        try:
            self.wait_for("work", is_there, _WORK_SECONDS)
        except Broken:
            if self._up.poll() is not None:
                raise
            raise NothingToStrike from None

    def wait_for[T](self, what: str, look: Callable[[], T | None], seconds: float = _PATIENCE_SECONDS) -> T:
        deadline = time.monotonic() + seconds
        while True:
            if self._up.poll() is not None:
                raise Broken(f"`label-backend up` ended by itself:\n{self._log.read_text()[-1500:]}")
            if found := look():
                return found
            if time.monotonic() > deadline:
                raise Broken(f"Waited {seconds:g} s in vain for {what}.")
            time.sleep(0.05)


@contextmanager
def _own_disk(folder: Path) -> Iterator[Disk | None]:
    """Mounts a disk that can be filled, if this user may. What was on it stays in the folder afterwards."""
    (path := folder / "disk").mkdir()
    with ExitStack() as mounting:
        try:
            disk = mounting.enter_context(mounted(path, _DISK_MEBIBYTES))
        except CannotMount as cause:
            print(cause)
            disk = None
        try:
            yield disk
        finally:
            if disk:
                shutil.copytree(folder / _DATA, folder / "data", symlinks=True, ignore_dangling_symlinks=True)


@contextmanager
def started(folder: Path, **settings: str) -> Iterator[Stack]:
    program = Path(sys.executable).with_name("label-backend")
    inherited = {
        name: value for name, value in os.environ.items() if name == "LABEL_CACHE_DIR" or not name.startswith("LABEL_")
    }
    with (
        _own_disk(folder) as disk,
        (folder / "up.log").open("wb") as log,
        subprocess.Popen(
            [program, "up", "--data-dir", folder / _DATA, "--port", "0"],
            env=inherited | settings | {"LABEL_ADMIN_PASSWORD": PASSWORD},
            stdout=log,
            stderr=log,
        ) as up,
    ):
        try:
            yield Stack(up, folder, disk)
        finally:
            up.terminate()
