"""Servers that have just let a call time out. For a moment, further calls to one fail at once.

A frozen server refuses nothing, so each call would wait out its own time-out: the request's, then its audit row's, and
on the local stack those of all the requests in line behind it.
"""

import time

from label_backend.plumbing.errors import Unavailable

REST_SECONDS = 1.0

_left_alone_until: dict[str, float] = {}


def note(server: str) -> None:
    _left_alone_until[server] = time.monotonic() + REST_SECONDS


def check(server: str, shown_as: str | None = None) -> None:
    if server in _left_alone_until and time.monotonic() < _left_alone_until[server]:
        raise Unavailable(shown_as or server)
