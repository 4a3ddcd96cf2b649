"""Files in the export bucket, hashed and counted as they are written."""

import hashlib
import json
import re
from contextlib import ExitStack
from typing import BinaryIO

from label_backend.plumbing.database import Row
from label_backend.plumbing.storage import EXPORT_BUCKET

# JSON leaves these as they are, but some readers of JSON Lines take them for the end of a line.
_LINE_BREAKS = re.compile("[\x85\u2028\u2029]")
_encode = json.JSONEncoder(ensure_ascii=False, separators=(",", ":")).encode


def json_line(value: object) -> bytes:
    return (_LINE_BREAKS.sub(lambda match: f"\\u{ord(match[0]):04x}", _encode(value)) + "\n").encode()


def json_page(value: object) -> bytes:
    return (json.dumps(value, ensure_ascii=False, indent=2) + "\n").encode()


class File:
    def __init__(self, name: str, key: str, stream: BinaryIO) -> None:
        self.name, self.key, self.lines = name, key, 0
        self._stream, self._digest = stream, hashlib.sha256()

    def write(self, content: bytes) -> int:
        self._digest.update(content)
        self.lines += 0 if self.name.endswith(".zip") else content.count(b"\n")
        return self._stream.write(content)

    def flush(self) -> None:
        """For zipfile. Nothing is stored until the end."""

    @property
    def summary(self) -> Row:
        return {"name": self.name, "sha256": self._digest.hexdigest(), "lines": self.lines}


class Folder(ExitStack):
    """Its files are stored as it is left, unless by an error."""

    def __init__(self, prefix: str) -> None:
        super().__init__()
        self._prefix = prefix
        self.files: list[File] = []

    def open(self, name: str, key: str | None = None) -> File:
        key = key or self._prefix + name
        self.files.append(File(name, key, self.enter_context(EXPORT_BUCKET.stream_to(key))))
        return self.files[-1]

    def listing(self) -> list[Row]:
        """As it is stored in the database."""
        return [file.summary | {"key": file.key} for file in self.files]
