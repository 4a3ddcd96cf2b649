"""Counts how many invocations have led to this one, each by sending a message.

Lambda takes a chain of about 16 for a loop, and stops it. So a long chain sends nothing more, and its jobs wait for the
sweeper, whose messages begin new chains.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

MAX_HOPS = 12  # The rest is for what is not counted: the chain's first function, and S3's events.

_hops: ContextVar[int] = ContextVar("hops", default=0)


@contextmanager
def reached_after(hops: int) -> Iterator[None]:
    """Marks the handling of a message that says how long its chain is."""
    token = _hops.set(hops)
    try:
        yield
    finally:
        _hops.reset(token)


def next_hop() -> int:
    return _hops.get() + 1


def may_grow() -> bool:
    return next_hop() <= MAX_HOPS
