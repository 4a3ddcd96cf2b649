"""The cap on concurrent calls to one account, shared by all workers. While Redis is down, no call is made."""

import hashlib
import math
import secrets
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from label_backend.ai import operator
from label_backend.plumbing import redis_store
from label_backend.plumbing.errors import Unavailable
from label_backend.plumbing.leases import NotYet

PATIENCE_SECONDS = 60
PULSE_SECONDS = 3.0
_PULSES_MISSED = 3
_LOOK_SECONDS = 0.1
_SPARE_SECONDS = 15

_PULSE = """
local clock = redis.call('TIME')
redis.call('ZADD', KEYS[1], clock[1] + clock[2] / 1e6 + ARGV[2], ARGV[1])
"""

# Every entry is scored by when it expires, so each line is first come, first served. A worker that has died loses its
# place sooner, when its pulse stops. Returns 0 for a slot, the milliseconds of a pause, or -1.
_TAKE = """
local holders, urgent, line, pause, pulses, bulk = unpack(KEYS)
local ticket, limit, patience, hold = ARGV[1], tonumber(ARGV[2]), tonumber(ARGV[3]), tonumber(ARGV[4])
local clock = redis.call('TIME')
local now = clock[1] + clock[2] / 1e6
redis.call('ZADD', pulses, now + ARGV[5], ticket)
local dead = redis.call('ZRANGEBYSCORE', pulses, '-inf', now)
for _, key in ipairs({holders, urgent, bulk, pulses}) do
    redis.call('ZREMRANGEBYSCORE', key, '-inf', now)
    for _, gone in ipairs(dead) do redis.call('ZREM', key, gone) end
end
redis.call('ZADD', line, 'NX', now + patience, ticket)
local paused = redis.call('PTTL', pause)
if paused > 0 then return paused end
local ahead = redis.call('ZRANK', line, ticket) + (line == urgent and 0 or redis.call('ZCARD', urgent))
if redis.call('ZCARD', holders) + ahead >= limit then return -1 end
redis.call('ZREM', line, ticket)
redis.call('ZADD', holders, now + hold, ticket)
return 0
"""


@contextmanager
def held(account: str, *, urgent: bool) -> Iterator[None]:
    """Urgent calls go first, and where there are several slots, the others leave one free for them."""
    settings, ticket = operator.settings(), secrets.token_hex(8)
    limit = settings.max_calls if urgent else max(settings.max_calls - 1, 1)
    holders, line = _key(account, "holders"), _key(account, "urgent" if urgent else "bulk")
    pulses, pulse_lasts = _key(account, "pulses"), PULSE_SECONDS * _PULSES_MISSED
    keys = [holders, _key(account, "urgent"), line, _key(account, "pause"), pulses, _key(account, "bulk")]
    arguments = [ticket, limit, PATIENCE_SECONDS + 1, settings.timeout_seconds + _SPARE_SECONDS, pulse_lasts]
    is_over = threading.Event()

    def pulse() -> None:
        while not is_over.wait(PULSE_SECONDS):
            with suppress(Unavailable), redis_store.connection() as redis:
                redis.eval(_PULSE, 1, pulses, ticket, pulse_lasts)

    threading.Thread(target=pulse, daemon=True).start()
    give_up_at = time.monotonic() + PATIENCE_SECONDS
    try:
        while answer := _take(keys, arguments):
            paused = max(answer, 0) / 1000
            if time.monotonic() + paused >= give_up_at:
                raise NotYet(math.ceil(paused))
            time.sleep(paused or _LOOK_SECONDS)
        yield
    finally:
        is_over.set()
        with suppress(Unavailable), redis_store.connection() as redis:
            for key in (holders, line, pulses):
                redis.zrem(key, ticket)


def pause(account: str, seconds: int) -> None:
    """One worker was told Retry-After, and all of them honour it."""
    key = _key(account, "pause")
    with suppress(Unavailable), redis_store.connection() as redis:
        if not redis.set(key, "", ex=seconds, nx=True):
            redis.expire(key, seconds, gt=True)


def _take(keys: list[str], arguments: list[object]) -> int:
    with redis_store.connection() as redis:
        return int(str(redis.eval(_TAKE, len(keys), *keys, *map(str, arguments))))


def _key(account: str, part: str) -> str:
    return redis_store.model_calls_key(hashlib.sha256(account.encode()).hexdigest()[:16], part)
