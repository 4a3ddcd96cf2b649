"""By these a split knows copies, however they were saved. A chance match only keeps two things on one side."""

import hashlib

_CHARS_AT_ONCE = 2**20
_BYTES = 7  # So that it is a positive bigint.


def of_text(text: str) -> int:
    """Without its white space."""
    digest = hashlib.sha256()
    for start in range(0, len(text), _CHARS_AT_ONCE):
        digest.update("".join(text[start : start + _CHARS_AT_ONCE].split()).encode())
    return int.from_bytes(digest.digest()[:_BYTES])


def of_picture(canonical_jpeg: bytes) -> int:
    return int.from_bytes(hashlib.sha256(canonical_jpeg).digest()[:_BYTES])
