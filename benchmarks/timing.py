"""Timing requests with a client that takes little of the cores that it shares with the server."""

import http.client
import json
import math
import statistics
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import psutil

_PATIENCE_SECONDS = 1800


class Connection:
    """To a server on this machine. It is kept open if the server allows."""

    def __init__(self, url: str, authorization: str) -> None:
        self._http = http.client.HTTPConnection(url.removeprefix("http://"), timeout=600)
        self._headers = {"Authorization": authorization, "Content-Type": "application/json"}

    def call(self, method: str, path: str, body: object = None) -> Any:
        self._http.request(method, f"/api/{path}", None if body is None else json.dumps(body).encode(), self._headers)
        response = self._http.getresponse()
        content = response.read()
        if response.status >= 300:
            raise RuntimeError(f"{method} {path} answered {response.status}: {content[:500]!r}")
        return json.loads(content)

    def close(self) -> None:
        """The next call opens it again."""
        self._http.close()


def seconds_of(action: Callable[[], object]) -> float:
    began = time.perf_counter()
    action()
    return time.perf_counter() - began


def with_busy_cores(measure: Callable[[], float]) -> tuple[float, float]:
    """Returns the measurement, and how many of the machine's cores were busy meanwhile, on average."""
    psutil.cpu_percent(percpu=True)
    return measure(), sum(psutil.cpu_percent(percpu=True)) / 100


def percentile(values: Sequence[float], share: float) -> float:
    return sorted(values)[math.ceil(len(values) * share) - 1]


def median_ms(action: Callable[[], object], times: int) -> float:
    return statistics.median(seconds_of(action) for _ in range(times)) * 1000


def rate(workers: Sequence[Callable[[], object]], seconds: float) -> float:
    """How many actions a second they finish together, each without a pause."""
    began = time.perf_counter()

    def repeat(action: Callable[[], object]) -> int:
        done = 0
        while time.perf_counter() - began < seconds:
            action()
            done += 1
        return done

    with ThreadPoolExecutor(len(workers)) as pool:
        done = sum(pool.map(repeat, workers))
    return done / (time.perf_counter() - began)


def until[T](is_ready: Callable[[], T], longest_pause: float = 0.25) -> T:
    pause, deadline = 0.01, time.monotonic() + _PATIENCE_SECONDS
    while not (value := is_ready()):
        if time.monotonic() > deadline:
            raise TimeoutError
        time.sleep(pause := min(pause * 1.1, longest_pause))
    return value
