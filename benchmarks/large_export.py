"""One export of every sample, by the export function alone in a process, as Lambda runs it."""

import multiprocessing
import os
import tempfile
import time
from pathlib import Path
from typing import Any, NamedTuple

import psutil
import psycopg

from benchmarks.campaign import Campaign
from benchmarks.stack import Stack, peak_mebibytes, started
from label_backend.jobs import leases, service as jobs
from label_backend.plumbing.database import transaction
from label_infra.local import template
from label_infra.local.triggers import QueueTrigger

SAMPLES = 1_000_000
MAX_MEBIBYTES, MAX_SECONDS = 256, 600


class Built(NamedTuple):
    batch: Any
    seconds: float
    cpu_seconds: float
    """Of the function, and of the PostgreSQL processes that served it."""
    mebibytes: int
    attempts: int


def build(stack: Stack, hand_over_seconds: int = leases.HAND_OVER_SECONDS, **order: object) -> Built:
    with stack.without_workers():
        arguments = stack.environment, stack.logs, hand_over_seconds
        worker = multiprocessing.get_context("spawn").Process(target=_serve, args=arguments)
        worker.start()
        try:
            began = time.monotonic()
            batch = stack.exported(**order)
            seconds, peak = time.monotonic() - began, peak_mebibytes(worker.pid or 0)
            with psycopg.connect(stack.owner_url) as owner:
                ((attempts,),) = owner.execute("SELECT max(attempt) FROM job WHERE kind = 'EXPORT'")
                ports = [connection.laddr.port for connection in psutil.Process(worker.pid).net_connections()]
                serving = owner.execute("SELECT pid FROM pg_stat_activity WHERE client_port = ANY(%s)", [ports])
                processes = [psutil.Process(pid) for pid in (worker.pid, *(pid for (pid,) in serving))]
            return Built(batch, seconds, sum(sum(one.cpu_times()[:2]) for one in processes), peak, attempts)
        finally:
            worker.kill()


def run() -> list[str]:
    with tempfile.TemporaryDirectory() as folder, started(Path(folder, "data")) as stack:
        campaign = Campaign(stack, SAMPLES)
        campaign.finish(SAMPLES)
        campaign.vacuum()
        batch, seconds, _, peak, _ = build(stack, filter={}, validationRatio=0.1)
    lines = {file["name"]: file["lines"] for file in batch["files"]}
    print(f"Export of {SAMPLES:,} samples: {seconds:.0f} s, {peak} MiB; lines: {lines}", flush=True)
    checks = {
        "lines are missing": lines["train.jsonl"] + lines["dev.jsonl"] == lines["provenance.jsonl"] == SAMPLES,
        "too slow": seconds < MAX_SECONDS,
        "too much memory": peak < MAX_MEBIBYTES,
    }
    return [f"The large export: {problem}" for problem, passed in checks.items() if not passed]


def _serve(environment: dict[str, str], logs: Path, hand_over_seconds: int) -> None:
    leases.HAND_OVER_SECONDS = hand_over_seconds
    os.environ.update(environment)
    os.dup2(os.open(logs / "export.log", os.O_WRONLY | os.O_CREAT), 1)
    function = template.functions(template.read())["ExportWorker"]
    trigger = QueueTrigger(function, next(function.events("SQS")), environment["AWS_ENDPOINT_URL"])
    while True:
        trigger.deliver(1)
        with transaction(1) as tx:  # As the sweeper does, which is suspended with the other workers.
            jobs.resend_overdue(tx)
