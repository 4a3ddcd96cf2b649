"""The kinds of fault, and the seeded order in which they strike."""

import random
import signal
import threading
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial

import httpx
import psutil
import redis

from benchmarks.chaos.ledger import Period
from benchmarks.chaos.messages import Change, Rival
from benchmarks.chaos.model import Model
from benchmarks.chaos.session import Visitor
from benchmarks.chaos.stack import NothingToStrike, Part, Stack

# Without one of these, requests get a 503. Without the queues, their jobs only wait.
_SERVERS = {Part.POSTGRESQL: "PostgreSQL", Part.VALKEY: "Valkey", Part.GARAGE: "Garage"}


@dataclass(frozen=True)
class Pace:
    """The longest that each lasts, in seconds. The seed picks from the upper half."""

    gap: float
    downtime: float
    freeze: float
    hang: float
    full_disk: float
    sits_out_freezes: bool
    """Until one shows as a 503, which takes seconds."""


@dataclass(frozen=True)
class Fault:
    name: str
    weight: int
    strike: Callable[["Injector", random.Random], None]


class Injector:
    def __init__(self, stack: Stack, model: Model, witness: Visitor, pace: Pace) -> None:
        self._stack, self._model, self._ledger, self._pace = stack, model, witness.ledger, pace
        self._witness, self._rival = witness, Rival(stack)
        self._model_recovers = threading.Timer(0, model.recover)

    def strike(self, fault: Fault, choices: random.Random) -> None:
        time.sleep(_up_to(self._pace.gap, choices))
        fault.strike(self, choices)

    def finish(self) -> None:
        if self._model_recovers.is_alive():
            self._model_recovers.join()
        self._wait_until_healthy()

    def kill(self, _: random.Random, part: Part) -> None:
        self._end(self._stack.process(part), signal.SIGKILL)

    def kill_a_child(self, choices: random.Random, part: Part) -> None:
        children = self._stack.wait_for(f"a child of {part.name}", lambda: self._family(part)[1:])
        self._end(choices.choice(children), signal.SIGKILL)

    def restart(self, _: random.Random, part: Part) -> None:
        """In good order."""
        self._end(self._stack.process(part), signal.SIGINT if part is Part.POSTGRESQL else signal.SIGTERM)

    def keep_down(self, choices: random.Random, part: Part) -> None:
        """Each replacement is killed as it appears."""
        self._wait_until_healthy()
        over = threading.Event()

        def keep_killing() -> None:
            while not over.wait(0.02):
                _signal(self._family(part)[:1], signal.SIGKILL)

        killer = threading.Thread(target=keep_killing)
        killer.start()
        try:
            self._sit_out(f"{_SERVERS[part]} killed", _up_to(self._pace.downtime, choices))
        finally:
            over.set()
            killer.join()

    def freeze(self, choices: random.Random, part: Part) -> None:
        """Its connections stay open, and nothing answers on them."""
        self._wait_until_healthy()
        family = [self._stack.process(part)]
        try:
            _signal(family, signal.SIGSTOP)  # First, so that it starts no more children.
            family += self._family(part)[1:]
            _signal(family, signal.SIGSTOP)
            if self._pace.sits_out_freezes and part in _SERVERS:
                self._sit_out(f"{_SERVERS[part]} frozen", _up_to(self._pace.freeze, choices))
            else:
                time.sleep(_up_to(self._pace.freeze, choices))
        finally:
            _signal(family, signal.SIGCONT)

    def fill_disk(self, choices: random.Random) -> None:
        assert self._stack.disk
        self._wait_until_healthy()
        self._stack.disk.fill()
        try:
            self._sit_out("the disk full", _up_to(self._pace.full_disk, choices))
        finally:
            self._stack.disk.free()

    def flush_valkey(self, _: random.Random) -> None:
        self._wait_until_healthy()
        began = time.monotonic()
        with redis.Redis.from_url(self._stack.services.environment["LABEL_REDIS_URL"]) as valkey:
            valkey.flushall()
        self._ledger.flushes.append(Period("flush", began, time.monotonic()))

    def tamper(self, _: random.Random, change: Change, at_least: int = 1) -> None:
        self._wait_until_healthy()
        self._rival.tamper(change, at_least)

    def hang_model(self, choices: random.Random) -> None:
        """It goes on hanging through the next faults."""
        self._model_recovers.cancel()
        self._model.recover()
        self._model.hang(acts_first=choices.random() < 0.5)
        try:
            self._stack.wait_for_work(self._model.has_held_a_call.is_set)
        except NothingToStrike:
            self._model.recover()
            raise
        self._model_recovers = threading.Timer(_up_to(self._pace.hang, choices), self._model.recover)
        self._model_recovers.start()

    def _end(self, process: psutil.Process, number: signal.Signals) -> None:
        """Nothing waits for its replacement, so faults overlap."""
        _signal([process], number)
        self._stack.wait_for(f"the end of process {process.pid}", lambda: _has_ended(process))

    def _sit_out(self, outage: str, seconds: float) -> None:
        """Until it has been seen as a 503, however long that takes on a busy machine."""
        began = time.monotonic()
        try:
            self._stack.wait_for(f"a 503 with {outage}", lambda: self._health() == httpx.codes.SERVICE_UNAVAILABLE)
            time.sleep(max(began + seconds - time.monotonic(), 0))
        finally:
            self._ledger.outages.append(Period(outage, began, time.monotonic()))

    def _wait_until_healthy(self) -> None:
        self._stack.wait_for("the stack to recover", lambda: self._health() == httpx.codes.OK)

    def _health(self) -> int | None:
        return self._witness.send("GET", "health", None)[0].status

    def _family(self, part: Part) -> list[psutil.Process]:
        with suppress(psutil.NoSuchProcess):
            if parent := self._stack.find(part):
                return [parent, *parent.children()]
        return []


def _signal(processes: Iterable[psutil.Process], number: signal.Signals) -> None:
    for process in processes:
        with suppress(psutil.NoSuchProcess):  # psutil also raises it for an id that has passed to another process.
            process.send_signal(number)


def _has_ended(process: psutil.Process) -> bool:
    with suppress(psutil.NoSuchProcess):
        return not process.is_running() or process.status() == psutil.STATUS_ZOMBIE
    return True


def _up_to(seconds: float, choices: random.Random) -> float:
    return choices.uniform(seconds / 2, seconds)


FULL_DISK = Fault("the disk is full", 2, Injector.fill_disk)
FAULTS = [
    FULL_DISK,
    Fault("kill -9 of a process of the API's functions", 8, partial(Injector.kill_a_child, part=Part.API)),
    Fault("kill -9 of their master", 2, partial(Injector.kill, part=Part.API)),
    Fault("kill -9 of one worker", 3, partial(Injector.kill_a_child, part=Part.WORKERS)),
    Fault("kill -9 of all workers", 4, partial(Injector.kill, part=Part.WORKERS)),
    Fault("kill -9 of Caddy", 2, partial(Injector.kill, part=Part.CADDY)),
    Fault("kill -9 of the queues", 4, partial(Injector.kill, part=Part.QUEUES)),
    Fault("freeze of the queues", 1, partial(Injector.freeze, part=Part.QUEUES)),
    Fault("kill -9 of a child of PostgreSQL", 3, partial(Injector.kill_a_child, part=Part.POSTGRESQL)),
    *(Fault(f"kill -9 of {name}", 4, partial(Injector.keep_down, part=part)) for part, name in _SERVERS.items()),
    *(Fault(f"restart of {name}", 3, partial(Injector.restart, part=part)) for part, name in _SERVERS.items()),
    *(Fault(f"freeze of {name}", 1, partial(Injector.freeze, part=part)) for part, name in _SERVERS.items()),
    Fault("Valkey flushed", 4, Injector.flush_valkey),
    Fault("messages dropped", 6, partial(Injector.tamper, change=lambda _: [])),
    Fault("messages doubled", 6, partial(Injector.tamper, change=lambda bodies: bodies * 2)),
    Fault("messages reordered", 6, partial(Injector.tamper, change=lambda bodies: bodies[::-1], at_least=2)),
    Fault("the model hangs", 4, Injector.hang_model),
]


def schedule(seed: int, count: int, *, can_fill_disk: bool) -> list[tuple[Fault, random.Random]]:
    """Every kind once, and the rest by weight. Each has choices of its own, so that timing cannot shift the next's."""
    choices, kinds = random.Random(seed), [fault for fault in FAULTS if can_fill_disk or fault is not FULL_DISK]
    faults = kinds + choices.choices(kinds, [fault.weight for fault in kinds], k=count - len(kinds))
    choices.shuffle(faults)
    return [(fault, random.Random(choices.getrandbits(64))) for fault in faults]
