"""Runs Garage, the object store of a data folder."""

import json
import os
import socket
import subprocess
from pathlib import Path
from typing import Any

from label_backend.plumbing.storage import SOURCE_BUCKET
from label_infra.errors import CommandError
from label_infra.local import programs
from label_infra.local.folder import DataFolder, write_private
from label_infra.local.processes import START_SECONDS, Program
from label_infra.local.store import Store

FOLDER = "files"
PROBE_SECONDS = 5
_ENVIRONMENT = {"PATH": os.defpath, "RUST_LOG": "warn", "NO_COLOR": "1", "GARAGE_CONFIG_FILE": "garage.toml"}
_CAPACITY_BYTES = 2**40  # It only weighs one node against others, and sets no limit.
# What template.yaml asks of S3, for a store that keeps no versions.
_LIFECYCLE = [
    {"Status": "Enabled", "Filter": {"Prefix": ""}, "AbortIncompleteMultipartUpload": {"DaysAfterInitiation": 1}},
    {"Status": "Enabled", "Filter": {"Prefix": "incoming/"}, "Expiration": {"Days": 7}},
]


def store(folder: DataFolder, port: int) -> Store:
    return Store(f"http://127.0.0.1:{port}", *_key(folder, "store"), is_our_own=True)


def service_key(folder: DataFolder) -> tuple[str, str]:
    """Returns the key and secret with which an AI service reads and writes the sources' bucket."""
    return _key(folder, "service")


def program(folder: DataFolder, served: Store, port: int, rpc_port: int) -> Program:
    home = folder.path / FOLDER
    home.mkdir(mode=0o700, exist_ok=True)
    # With SQLite, Garage syncs its index only now and then. With LMDB, it does so at each write.
    settings = f"""
        metadata_dir = "index"
        data_dir = "blocks"
        db_engine = "lmdb"
        metadata_fsync = true
        data_fsync = true
        replication_factor = 1
        compression_level = "none"
        block_ram_buffer_max = "64MiB"
        rpc_bind_addr = "127.0.0.1:{rpc_port}"
        rpc_public_addr = "127.0.0.1:{rpc_port}"
        rpc_secret = "{folder.secret("store_rpc_secret", 32)}"
        [s3_api]
        api_bind_addr = "127.0.0.1:{port}"
        s3_region = "{served.region}"
    """
    write_private(home / "garage.toml", settings)
    return Program(
        "garage",
        [programs.GARAGE.bin_folder() / "garage", "server"],
        environment=_ENVIRONMENT,
        popen_options={"cwd": home},
        probe=lambda: _probe(home, port),
        after=lambda: _set_up(folder, served),
    )


def _probe(home: Path, port: int) -> None:
    socket.create_connection(("127.0.0.1", port), timeout=1).close()
    _ask(home, "GetClusterStatus", PROBE_SECONDS)


def _key(folder: DataFolder, name: str) -> tuple[str, str]:
    """Garage takes keys of this form only."""
    return f"GK{folder.secret(f'{name}_key', 12)}", folder.secret(f"{name}_secret", 32)


def _set_up(folder: DataFolder, served: Store) -> None:
    """Makes the layout, the keys and the buckets, once. Each step can be repeated after an interruption."""
    home = folder.path / FOLDER
    if (home / "ready").exists():
        return
    status = _ask(home, "GetClusterStatus")
    if status["layoutVersion"] == 0:
        role = {"id": status["nodes"][0]["id"], "zone": "here", "capacity": _CAPACITY_BYTES, "tags": []}
        _ask(home, "UpdateClusterLayout", roles=[role])
        _ask(home, "ApplyClusterLayout", version=1)
    known_keys = {key["id"] for key in _ask(home, "ListKeys")}
    for key, secret in ((served.key, served.secret), service_key(folder)):
        if key not in known_keys:
            _ask(home, "ImportKey", accessKeyId=key, secretAccessKey=secret)
    known_buckets = {name: bucket["id"] for bucket in _ask(home, "ListBuckets") for name in bucket["globalAliases"]}
    for bucket, name in served.bucket_names.items():
        bucket_id = known_buckets.get(name) or _ask(home, "CreateBucket", globalAlias=name)["id"]
        using = {"read": True, "write": True}
        _ask(home, "AllowBucketKey", bucketId=bucket_id, accessKeyId=served.key, permissions=using | {"owner": True})
        if bucket is SOURCE_BUCKET:
            _ask(home, "AllowBucketKey", bucketId=bucket_id, accessKeyId=service_key(folder)[0], permissions=using)
        served.client.put_bucket_lifecycle_configuration(Bucket=name, LifecycleConfiguration={"Rules": _LIFECYCLE})
    write_private(home / "ready", "")


def _ask(home: Path, operation: str, seconds: float = START_SECONDS, /, **request: object) -> Any:
    """Calls Garage's admin API. The request goes through a pipe, since any user can read a command line."""
    done = subprocess.run(
        [programs.GARAGE.bin_folder() / "garage", "json-api", operation, "-"],
        input=json.dumps(request or None),
        cwd=home,
        env=_ENVIRONMENT,
        capture_output=True,
        text=True,
        timeout=seconds,  # Without it, a server that does not answer would stop the supervisor.
    )
    if done.returncode:
        raise CommandError(f"Garage refused {operation}: {done.stderr.strip()}")
    return json.loads(done.stdout)
