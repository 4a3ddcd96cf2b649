"""A frozen server keeps its connections open, takes new ones, and answers on none."""

import os
import socket
import threading
from contextlib import closing, suppress

import boto3
import httpx
import pytest
from psycopg.conninfo import conninfo_to_dict, make_conninfo

from label_backend.plumbing import aws, circuit_breaker, database, watched_connection
from label_infra.local import events
from tests.support import files
from tests.support.api import Client, refused
from tests.support.company import WEARS


class Relay:
    """Stands before a real server, until it is frozen."""

    def __init__(self, port, freezes_at=None):
        self.is_frozen, self._freezes_at = False, freezes_at
        self.unanswered = []
        self._target, self._listener = ("127.0.0.1", port), socket.create_server(("127.0.0.1", 0))
        self.port = self._listener.getsockname()[1]
        threading.Thread(target=self._accept, daemon=True).start()

    def close(self):
        self._listener.shutdown(socket.SHUT_RDWR)
        for held in (self._listener, *self.unanswered):
            held.close()

    def _accept(self):
        with suppress(OSError):
            while client := self._listener.accept()[0]:
                if self.is_frozen:
                    self.unanswered.append(client)
                    continue
                server = socket.create_connection(self._target)
                for ends in ((client, server), (server, client)):
                    threading.Thread(target=self._carry, args=ends, daemon=True).start()

    def _carry(self, origin, destination):
        with origin, suppress(OSError):
            while content := origin.recv(65536):
                if self._freezes_at and content.startswith(self._freezes_at):
                    self.is_frozen = True
                if not self.is_frozen:
                    destination.sendall(content)
            destination.shutdown(socket.SHUT_RDWR)


@pytest.fixture
def relay(company, stack, monkeypatch):
    """Before PostgreSQL. Frozen from the start, it can stand for any server."""
    relay = Relay(int(conninfo_to_dict(stack.app_url)["port"]))
    monkeypatch.setattr(circuit_breaker, "OPEN_SECONDS", 3600)
    monkeypatch.setattr(circuit_breaker, "_open_until", {})
    monkeypatch.setattr(watched_connection, "SUSPECT_SECONDS", 0)
    yield relay
    monkeypatch.undo()
    database.disconnect()
    relay.close()


def test_a_frozen_postgresql_gives_503_and_only_one_request_waits_for_it(company, stack, relay, monkeypatch):
    admin = company.admin
    database.disconnect()
    monkeypatch.setenv("LABEL_APP_DATABASE_URL", make_conninfo(stack.app_url, port=relay.port))
    admin.get("users")
    relay.is_frozen = True
    for _ in range(3):
        with refused(503, "UNAVAILABLE", saying="PostgreSQL"):
            admin.post("projects", name="Never made")
    assert len(relay.unanswered) == 1
    relay.is_frozen = False
    monkeypatch.setattr(circuit_breaker, "OPEN_SECONDS", 0)
    circuit_breaker.trip("PostgreSQL")
    assert len(admin.ids("projects")) == 1


def test_a_slow_statement_is_not_taken_for_a_frozen_server(company, relay):
    with database.transaction(company.id) as tx:
        assert tx.value("SELECT 1 FROM pg_sleep(0.25)") == 1


def test_only_one_request_waits_for_a_frozen_redis(company, relay, monkeypatch):
    admin, relay.is_frozen = company.admin, True
    monkeypatch.setenv("LABEL_REDIS_URL", f"redis://127.0.0.1:{relay.port}?socket_timeout=0.1")
    for _ in range(3):
        with refused(503, "UNAVAILABLE"):
            admin.get("users")
    assert len(relay.unanswered) <= 2  # One call's two tries.


def test_only_one_request_waits_for_a_frozen_s3(company, relay, monkeypatch):
    admin, relay.is_frozen = company.admin, True
    monkeypatch.setenv("AWS_ENDPOINT_URL", f"http://127.0.0.1:{relay.port}")
    monkeypatch.setattr(aws, "BRIEF_SECONDS", 0.1)
    with refused(503, "UNAVAILABLE", saying="S3"):
        Client().get("health")
    with refused(503, "UNAVAILABLE", saying="S3"):
        admin.upload("Never stored")
    assert len(relay.unanswered) == 1
    assert admin.ids("source/list") == []


def test_an_approval_tries_only_once_for_its_image_while_s3_is_frozen(company, relay, monkeypatch):
    task_id = company.submitted(company.task(files.saved(), "a.png"), [WEARS])
    relay.is_frozen = True
    monkeypatch.setenv("AWS_ENDPOINT_URL", f"http://127.0.0.1:{relay.port}")
    monkeypatch.setattr(aws, "BRIEF_SECONDS", 0.1)
    with refused(503, "UNAVAILABLE", saying="S3"):
        company.reviewer.post(f"extraction/{task_id}/approve")
    assert (len(relay.unanswered), company.status(task_id)) == (1, "SUBMITTED")


def test_an_upload_tries_only_once_to_read_its_file_back_from_a_store_that_froze_after_the_write(company, monkeypatch):
    admin = company.admin
    with closing(Relay(httpx.URL(os.environ["AWS_ENDPOINT_URL"]).port, freezes_at=b"GET ")) as relay:
        monkeypatch.setenv("AWS_ENDPOINT_URL_S3", f"http://127.0.0.1:{relay.port}")
        monkeypatch.setattr(circuit_breaker, "_open_until", {})
        monkeypatch.setattr(boto3, "DEFAULT_SESSION", None)
        events.watch_own_writes()
        with refused(503, "UNAVAILABLE", saying="S3"):
            admin.upload("Written, but never read back")
        assert (relay.is_frozen, relay.unanswered) == (True, [])
    assert admin.ids("source/list") == []
