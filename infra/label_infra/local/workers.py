"""Runs each queue's workers in processes of their own, so that a large file holds up no other kind of work.

The functions are imported once, and the processes are forked from this one. So they start at once, and share memory.
"""

import gc
import math
import multiprocessing
import os
import signal
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from multiprocessing.connection import wait
from multiprocessing.process import BaseProcess
from pathlib import Path

from label_backend.ai import operator
from label_backend.plumbing import aws, database
from label_infra.local import events, triggers
from label_infra.local.processes import RETRY_SECONDS, end_with_parent

HAS_OWN_DATABASE = "LABEL_HAS_OWN_DATABASE"  # A server that the operator gives may be behind a pooler.

_THREADS = 2  # In each process of a queue that does not wait for models.
_MAX_PROCESSES = 4  # For each queue. Each worker holds up to two PostgreSQL connections.
_MIN_MODEL_WORKERS = 8
_MAX_MODEL_WORKERS = 120
_MODEL_THREADS = 24  # With more in one process, they wait for Python's lock.
_NICENESS = 5

type Loop = Callable[[], None]


def cores() -> int:
    return len(os.sched_getaffinity(0))


def counts() -> dict[str, str]:
    """Returns the variables that a stack's size sets on AWS."""
    return {"LABEL_WORKERS": str(_processes_for_a_queue() * _THREADS), "LABEL_MODEL_WORKERS": str(_model_workers())}


def _processes_for_a_queue() -> int:
    """Leaves half of the cores to the API and the database."""
    return min(math.ceil(cores() / 2), _MAX_PROCESSES)


def _model_workers() -> int:
    """Some workers store a result while others call, and one company gets two thirds of a queue's workers."""
    for_one_company = math.ceil(operator.max_calls() * 9 / 8) + 2
    return min(max(math.ceil(for_one_company * 3 / 2), _MIN_MODEL_WORKERS), _MAX_MODEL_WORKERS)


def _processes_and_threads(trigger: triggers.QueueTrigger) -> tuple[int, int]:
    if not trigger.calls_models:
        return _processes_for_a_queue(), _THREADS
    processes = min(math.ceil(_model_workers() / _MODEL_THREADS), cores())
    return processes, math.ceil(_model_workers() / processes)


def _loops() -> list[tuple[str, Loop]]:
    """Returns the name and the work of each process."""
    loops = [("the schedule", loop) for loop in triggers.schedules()]
    for trigger in triggers.queue_triggers(os.environ["AWS_ENDPOINT_URL"]):
        processes, threads = _processes_and_threads(trigger)
        loops += [(trigger.queue, partial(_serve, trigger, threads))] * processes
    return loops


def _serve(trigger: triggers.QueueTrigger, threads: int) -> None:
    if trigger.calls_models and os.environ.get(HAS_OWN_DATABASE):
        # These workers repeat a few statements on single rows. Others need plans that fit the tables' present sizes.
        os.environ[database.PREPARE_STATEMENTS] = "true"
    trigger.keep_delivering(threads)


def _fork(name: str, loop: Loop) -> BaseProcess:
    def run() -> None:
        end_with_parent(signal.SIGKILL)
        Path("/proc/self/comm").write_text(name)  # What `top` shows.
        loop()

    process = multiprocessing.get_context("fork").Process(target=run, name=name)
    process.start()
    return process


def _lower_priority() -> None:
    os.nice(_NICENESS)
    with suppress(OSError):  # With autogroup scheduling, the session's niceness counts too, so set it as well.
        Path("/proc/self/autogroup").write_text(str(_NICENESS))


def main() -> None:
    _lower_priority()
    events.watch_own_writes()
    loops = _loops()
    with aws.s3(), aws.sqs():  # Making the first clients is slow. They open no connection yet.
        gc.freeze()  # Otherwise each full garbage collection would scan, and so copy, all imported objects.
    running = {_fork(name, loop): loop for name, loop in loops}
    while True:
        wait([process.sentinel for process in running], timeout=1)  # A dead process's child may hold its sentinel.
        for dead in [process for process in running if not process.is_alive()]:
            print(f"The process for {dead.name} ended with {dead.exitcode}, and is started again.", file=sys.stderr)
            time.sleep(RETRY_SECONDS)
            loop = running.pop(dead)
            running[_fork(dead.name, loop)] = loop


if __name__ == "__main__":
    main()
