"""Each approved box's own picture."""

from collections.abc import Iterator, Sequence

from label_backend.facts.models import Box
from label_backend.plumbing.database import Row
from label_backend.plumbing.storage import SOURCE_BUCKET
from label_backend.sources import keys

_QUICK_BOXES = 50
_QUICK_PIXELS = 60_000_000


def are_quick(unit: Row, facts: Sequence[Row]) -> bool:
    """Few and small enough to cut in the approving request. QA generation cuts the others."""
    boxes = (fact["item_json"]["bbox"] for fact in facts)
    pixels: float = unit["width"] * unit["height"] + sum(box["width"] * box["height"] for box in boxes)
    return len(facts) <= _QUICK_BOXES and pixels <= _QUICK_PIXELS


def cut(task_id: int, unit: Row, facts: Sequence[Row]) -> Iterator[tuple[int, str]]:
    """Each fact's id, and the key of the crop that has been stored for it."""
    from label_media import images  # Text tasks never load Pillow.

    edges = (Box(**fact["item_json"]["bbox"]).edges for fact in facts)
    for fact, jpeg in zip(facts, images.crops(SOURCE_BUCKET.get(unit["image_path"]), edges), strict=True):
        key = keys.crop(task_id, fact["item_index"])
        SOURCE_BUCKET.put(key, jpeg, "image/jpeg")
        yield fact["id"], key
