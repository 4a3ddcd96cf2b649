import os
import signal
import socket
import subprocess

import psutil
import pytest

from label_backend.plumbing import disk
from label_infra.errors import CommandError
from label_infra.local import garage, processes, programs
from label_infra.local.folder import DataFolder
from label_infra.local.processes import Program, Supervisor
from tests.support.api import eventually


@pytest.fixture
def supervisor(tmp_path, monkeypatch):
    monkeypatch.setattr(processes, "RETRY_SECONDS", 0)
    with Supervisor(tmp_path / "logs", tmp_path / "processes.json") as supervisor:
        yield supervisor


class Server:
    """It notes the id of each start, and fails to start while something is in its way."""

    def __init__(self, folder, name):
        self._starts, self.obstacle, self.is_slow = folder / f"{name}.starts", folder / f"{name}.obstacle", False
        script = 'test -e "$2" && echo - >> "$1" && exit 1; echo $$ >> "$1"; exec sleep 600'
        self.program = Program(name, ["sh", "-c", script, "sh", self._starts, self.obstacle], probe=self._probe)

    @property
    def starts(self):
        return self._starts.read_text().split()

    def kill(self):
        os.kill(int(self.starts[-1]), signal.SIGKILL)

    def _probe(self):
        assert not self.is_slow
        assert psutil.Process(int(self.starts[-1])).status() != psutil.STATUS_ZOMBIE


def restarted(supervisor):
    return eventually(lambda: list(supervisor.restart_the_dead()), pause=0.002)


def test_a_program_that_is_killed_again_and_again_is_started_each_time(supervisor, tmp_path, monkeypatch):
    supervisor.start((server := Server(tmp_path, "server")).program)
    monkeypatch.setattr(processes, "START_SECONDS", 0)
    for _ in range(8):
        server.kill()
        assert restarted(supervisor) == ["server"]


def test_a_start_that_fails_for_a_while_is_tried_again_but_not_for_ever(supervisor, tmp_path, monkeypatch):
    supervisor.start((server := Server(tmp_path, "server")).program)
    server.obstacle.touch()
    server.kill()
    eventually(lambda: not list(supervisor.restart_the_dead()) and len(server.starts) > 8, pause=0.002)
    monkeypatch.setattr(processes, "START_SECONDS", 0)
    with pytest.raises(CommandError, match="server keeps stopping"):
        restarted(supervisor)


def test_a_slow_start_holds_up_no_other(supervisor, tmp_path):
    slow, quick = Server(tmp_path, "slow"), Server(tmp_path, "quick")
    supervisor.start(slow.program, quick.program)
    slow.is_slow = True
    slow.kill()
    quick.kill()
    assert restarted(supervisor) == ["quick"]
    slow.is_slow = False
    assert restarted(supervisor) == ["slow"]


def test_a_failing_start_is_waited_out_while_the_disk_is_full(supervisor, tmp_path, monkeypatch):
    supervisor.start((server := Server(tmp_path, "server")).program)
    monkeypatch.setattr(processes, "START_SECONDS", 0)
    monkeypatch.setattr(disk, "MIN_FREE_BYTES", 2**70)
    server.obstacle.touch()
    server.kill()
    eventually(lambda: not list(supervisor.restart_the_dead()) and len(server.starts) > 8, pause=0.002)
    server.obstacle.unlink()
    assert restarted(supervisor) == ["server"]


def test_a_program_that_could_not_be_recorded_is_stopped_too(tmp_path):
    with Supervisor(tmp_path / "logs", tmp_path / "processes.json") as supervisor:
        supervisor.start((server := Server(tmp_path, "server")).program)
        (tmp_path / "processes.json.new").symlink_to("/dev/full")
        server.kill()
        assert restarted(supervisor) == ["server"]
        process = supervisor._children["server"].process
    assert process.returncode == -signal.SIGTERM


def test_a_garage_that_does_not_answer_its_probe_does_not_hold_up_the_supervisor(tmp_path, monkeypatch):
    (silent := tmp_path / "garage").write_text("#!/bin/sh\nexec sleep 600\n")
    silent.chmod(0o755)
    monkeypatch.setattr(type(programs.GARAGE), "bin_folder", lambda _: tmp_path)
    monkeypatch.setattr(garage, "PROBE_SECONDS", 0.1)
    folder = DataFolder(tmp_path / "data")
    folder.path.mkdir(exist_ok=True)
    with socket.create_server(("127.0.0.1", 0)) as listening:
        port = listening.getsockname()[1]
        program = garage.program(folder, garage.store(folder, port), port, port)
        with pytest.raises(subprocess.TimeoutExpired):
            program.probe()
