"""`label-backend up` on a small disk of its own, which really fills."""

import hashlib
import random
import time
from concurrent.futures import ThreadPoolExecutor

import httpx
import psutil
import psycopg
import pytest
from PIL import Image

from label_backend.plumbing.disk import MIN_FREE_BYTES
from label_infra.local import running
from tests.support import files
from tests.support.api import Client, Refused, download, eventually, post_file, refused
from tests.support.company import WEARS, Company
from tests.support.disk import CannotMount, mounted
from tests.support.up import Up, command

pytestmark = pytest.mark.whole_stack

WHOLE_PHOTO = {"x": 0, "y": 0, "width": 900, "height": 900}


@pytest.fixture
def disk(tmp_path):
    try:
        with mounted(tmp_path, mebibytes=200) as small:
            yield small
    except CannotMount as cause:
        pytest.skip(str(cause))


def disk_full():
    return refused(503, "UNAVAILABLE", saying="disk is full")


def refusal_of(action):
    try:
        action()
    except Refused as refusal:
        return refusal
    return None


def child(up, name):
    children = psutil.Process(up.process.pid).children()
    return next((each for each in children if each.status() != "zombie" and name in " ".join(each.cmdline())), None)


def restart(up, name):
    (killed := child(up, name)).kill()
    eventually(lambda: child(up, name) not in (None, killed))


def health_without_the_local_gateway(up, monkeypatch, *variables):
    """Asks the function itself, as on AWS, with some of its servers replaced by those on the full disk."""
    with monkeypatch.context() as patch, ThreadPoolExecutor() as new_instance:
        for variable in variables:
            patch.setenv(variable, running.find(up.folder).environment[variable])
        return new_instance.submit(refusal_of, lambda: Client().get("health")).result()


def test_a_full_disk_is_named_then_recovered_from_and_does_not_prevent_a_stop(disk, stack, monkeypatch):
    with Up(disk.path / "data") as up:
        company = Company(up.ready(), up.url)
        admin, task_id = company.admin, company.submitted()
        reviewer = company.reviewer
        disk.fill()
        with disk_full():
            admin.get("health")
        with disk_full():
            reviewer.post(f"extraction/{task_id}/approve")
        with disk_full():
            admin.upload("A text.")
        assert "磁盘已满" in admin.raw("GET", "health", headers={"Accept-Language": "zh"}).json()["message"]
        with psycopg.connect(up.owner_url) as owner:
            assert owner.execute("SELECT status FROM annotation_task").fetchall() == [("SUBMITTED",)]
        eventually(lambda: "is full" in up.output)
        assert (
            "PostgreSQL's disk is full"
            in health_without_the_local_gateway(up, monkeypatch, "LABEL_APP_DATABASE_URL").message
        )

        # Each request renews its token, until Valkey's log has used up its last block.
        assert "disk is full" in eventually(lambda: refusal_of(lambda: admin.get("auth/me")), pause=0).message
        assert (
            "Redis cannot write to its disk"
            in health_without_the_local_gateway(up, monkeypatch, "LABEL_REDIS_URL").message
        )

        with pytest.raises(psycopg.OperationalError), psycopg.connect(up.owner_url, autocommit=True) as owner:
            owner.execute("SELECT pg_logical_emit_message(true, '', repeat('x', 50000000))")  # PostgreSQL panics.
        with disk_full():
            company.log_in("admin")
        restart(up, "gunicorn")
        with disk_full():
            admin.get("health")

        disk.free()
        eventually(lambda: not refusal_of(lambda: admin.get("health")), pause=0.2)
        reviewer.post(f"extraction/{task_id}/approve")
        company.wait_for(f"extraction/{task_id}", lambda workspace: workspace["qaGeneration"]["qaTaskId"])
        eventually(lambda: "has room again" in up.output)

        disk.fill()
        restart(up, "label_infra.local.workers")
        started = psutil.Process(up.process.pid).children()
        up.process.terminate()
        assert up.process.wait(60) == 0
        assert [process for process in started if process.is_running()] == []


def test_each_write_to_a_filling_disk_is_refused_or_kept(disk):
    noise = random.Random(1)
    photos = [files.saved(Image.frombytes("RGB", (900, 900), noise.randbytes(900 * 900 * 3))) for _ in range(12)]
    with Up(disk.path / "data") as up:
        company = Company(up.ready(), up.url)
        admin = company.admin
        company.finished(company.task(photos.pop(), "a.png"), [WEARS | {"bbox": WHOLE_PHOTO}])
        tickets = [admin.post("source/upload-url", fileName="a.png", fileSize=len(photo)) for photo in photos]
        assert not admin.get("health")["isDiskLow"]
        disk.leave(MIN_FREE_BYTES + 2**20)
        assert admin.get("health")["isDiskLow"]
        with refused(503, "UNAVAILABLE", saying="no room for this file"):
            admin.post("source/upload-url", fileName="a.png", fileSize=2**21)

        (exporter, *others) = [each for each in up.descendants() if each.name() == "ExportQueue"]
        for worker in (exporter, *others):
            worker.suspend()
        batch_id = admin.post("export/batch", filter={})["id"]
        accepted = [post_file(ticket, photo).is_success for ticket, photo in zip(tickets, photos, strict=True)]
        assert set(accepted) == {True, False}
        exporter.resume()
        time.sleep(3)  # In which the export meets the full disk. Nothing can be written to show when it has.
        up.kill()
    disk.free()
    with Up(disk.path / "data", port=httpx.URL(up.url).port) as up:
        up.ready()
        for ticket, photo, is_accepted in zip(tickets, photos, accepted, strict=True):
            # The first try may find a block that the full disk had cut short. It clears the way for the second.
            assert is_accepted or any(post_file(ticket, photo).is_success for _ in range(2))
        for ticket, photo in zip(tickets, photos, strict=True):
            assert download(company.ingested(ticket["source"]["id"])["downloadUrl"]) == photo
        batch = company.built(batch_id)
        assert batch["status"] == "READY"
        assert all(hashlib.sha256(download(file["url"])).hexdigest() == file["sha256"] for file in batch["files"])


def test_a_start_on_a_full_disk_is_refused_with_the_cause(disk):
    (disk.path / "data").mkdir()
    disk.fill()
    start = command("up", "--data-dir", disk.path / "data", "--port", 0)
    assert (start.returncode, "is full" in start.stderr, "Traceback" in start.stderr) == (1, True, False)
