"""One export of every sample, by the export function alone in a process, as Lambda runs it."""

import multiprocessing
import os
import time
from pathlib import Path

from benchmarks.stack import Stack, peak_mebibytes
from label_infra.local import template
from label_infra.local.triggers import QueueTrigger

MAX_MEBIBYTES, MAX_SECONDS = 256, 600


def run(stack: Stack, samples: int) -> list[str]:
    with stack.without_workers():
        worker = multiprocessing.get_context("spawn").Process(target=_serve, args=(stack.environment, stack.logs))
        worker.start()
        try:
            began = time.monotonic()
            batch = stack.exported(filter={}, validationRatio=0.1)
            seconds, peak = time.monotonic() - began, peak_mebibytes(worker.pid or 0)
        finally:
            worker.kill()
    lines = {file["name"]: file["lines"] for file in batch["files"]}
    print(f"Export of {samples:,} samples: {seconds:.0f} s, {peak} MiB; lines: {lines}", flush=True)
    checks = {
        "lines are missing": lines["train.jsonl"] + lines["dev.jsonl"] == lines["provenance.jsonl"] == samples,
        "too slow": seconds < MAX_SECONDS,
        "too much memory": peak < MAX_MEBIBYTES,
    }
    return [f"The large export: {problem}" for problem, passed in checks.items() if not passed]


def _serve(environment: dict[str, str], logs: Path) -> None:
    os.environ.update(environment)
    os.dup2(os.open(logs / "export.log", os.O_WRONLY | os.O_CREAT), 1)
    function = template.functions(template.read())["ExportWorker"]
    trigger = QueueTrigger(function, next(function.events("SQS")), environment["AWS_ENDPOINT_URL"])
    while True:
        trigger.deliver(1)
