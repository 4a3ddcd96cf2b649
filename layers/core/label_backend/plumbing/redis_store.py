"""The Redis connection, and every key that is kept there."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

import redis
from redis.backoff import NoBackoff
from redis.retry import Retry

from label_backend.plumbing import environment
from label_backend.plumbing.errors import Unavailable


def token_key(token: str) -> str:
    return f"token:{token}"


def permission_key(user_id: int) -> str:
    return f"user:perm:{user_id}"


def claim_key(task_id: int) -> str:
    return f"task:claim:{task_id}"


def model_calls_key(address: str, part: str) -> str:
    return f"model:{{{address}}}:{part}"  # The braces keep one address's keys on one node of a cluster.


@cache
def _client(url: str) -> redis.Redis:
    # One retry replaces a connection that went stale. More would only delay the 503.
    return redis.Redis.from_url(
        url, decode_responses=True, socket_timeout=2, socket_connect_timeout=2, retry=Retry(NoBackoff(), 1)
    )


@contextmanager
def connection() -> Iterator[redis.Redis]:
    try:
        yield _client(environment.required("LABEL_REDIS_URL"))
    except redis.RedisError as error:
        raise Unavailable("Redis") from error
