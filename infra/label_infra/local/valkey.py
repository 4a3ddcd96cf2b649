"""The data folder's own Valkey."""

import os
from pathlib import Path

import redis
from redis.backoff import NoBackoff
from redis.retry import Retry

from label_infra.local.folder import write_private
from label_infra.local.processes import Program


def url(port: int, password: str) -> str:
    return f"redis://:{password}@127.0.0.1:{port}/0"


def program(programs: Path, folder: Path, port: int, password: str) -> Program:
    folder.mkdir(mode=0o700, exist_ok=True)
    # A log of every write, not snapshots: an old snapshot would bring back tokens that have ended.
    settings = ["bind 127.0.0.1", f"port {port}", f"requirepass {password}", 'save ""', "appendonly yes"]
    write_private(folder / "valkey.conf", "\n".join(settings) + "\n")
    return Program(
        "valkey",
        [programs / "valkey-server", "valkey.conf"],
        environment={"PATH": os.defpath},
        popen_options={"cwd": folder},
        probe=lambda: ping(url(port, password)),
    )


def ping(redis_url: str) -> None:
    with redis.Redis.from_url(redis_url, socket_timeout=2, retry=Retry(NoBackoff(), 0)) as client:
        client.ping()
