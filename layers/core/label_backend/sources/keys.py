"""Where a source's files lie in the bucket. Keys are made of ids and dates, never of users' text."""

import re

from label_backend.plumbing.database import Row

_INCOMING = re.compile(r"incoming/([0-9]{1,18})/([0-9]{1,18})")


def incoming(source: Row) -> str:
    return f"incoming/{source['company_id']}/{source['id']}"


def parse_incoming(key: str) -> tuple[int, int] | None:
    """The company's and the source's id."""
    match = _INCOMING.fullmatch(key)
    return (int(match[1]), int(match[2])) if match else None


def original(source: Row) -> str:
    return f"originals/{source['created_at']:%Y%m}/{source['id']}"


def canonical_text(source: Row) -> str:
    return f"text/{source['created_at']:%Y%m}/{source['id']}.txt"


def every_key(source: Row) -> list[str]:
    return [incoming(source), original(source), canonical_text(source)]
