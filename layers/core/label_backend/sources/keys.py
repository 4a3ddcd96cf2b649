"""Where a source's files lie in the bucket. Keys are made of ids and dates, never of users' text."""

import re

from label_backend.plumbing.database import Row
from label_backend.sources import formats
from label_backend.sources.models import DataType

_INCOMING = re.compile(r"incoming/([0-9]{1,18})/([0-9]{1,18})")


def incoming(source: Row) -> str:
    return f"incoming/{source['company_id']}/{source['id']}"


def parse_incoming(key: str) -> tuple[int, int] | None:
    """The company's and the source's id."""
    match = _INCOMING.fullmatch(key)
    return (int(match[1]), int(match[2])) if match else None


def original(source: Row) -> str:
    """A video is its own canonical form, so it is kept once."""
    if source["data_type"] == DataType.VIDEO:
        suffix = formats.BY_MEDIA_TYPE[source["mime_type"]].suffixes[0]
        return f"video/{source['created_at']:%Y%m}/{source['id']}{suffix}"
    return f"originals/{source['created_at']:%Y%m}/{source['id']}"


def canonical_text(source: Row) -> str:
    if source["parent_source_id"]:
        return f"video-text/{source['parent_source_id']}/{source['created_at']:%Y%m%d%H%M%S%f}.txt"
    return f"text/{source['created_at']:%Y%m}/{source['id']}.txt"


def canonical_image(source: Row) -> str:
    return f"image/{source['created_at']:%Y%m}/{source['id']}.jpg"


def frames(source_id: int) -> str:
    return f"frames/{source_id}/"


def frame(source_id: int, frame_index: int) -> str:
    return f"{frames(source_id)}{frame_index}.jpg"


def crops(task_id: int) -> str:
    return f"crops/{task_id}/"


def crop(task_id: int, item_index: int) -> str:
    return f"{crops(task_id)}{item_index}.jpg"


def job_output(job_id: int) -> str:
    return f"jobs/{job_id}/"


def own_keys(source: Row) -> set[str]:
    """All but its frames, crops and jobs' output."""
    kept = source["original_path"] or original(source)
    return {incoming(source), kept, canonical_text(source), canonical_image(source)}
