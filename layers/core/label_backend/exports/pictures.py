"""Samples' pictures go into the file itself, since a link to them would expire."""

import base64
from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor

from label_backend.plumbing.database import Row
from label_backend.plumbing.errors import Code, Refusal
from label_backend.plumbing.storage import SOURCE_BUCKET, Missing

# Zhipu's limits for one image.
MAX_SIDE_PIXELS = 6000
MAX_BYTES = 5_000_000 * 3 // 4  # Also as base64.
_FETCHED_AHEAD = 4


def inlined(samples: Iterable[Row]) -> Iterator[tuple[Row, str | None]]:
    """Each sample in turn, with its picture as a data: URL."""
    waiting: deque[tuple[Row, Future[bytes] | None]] = deque()
    with ThreadPoolExecutor(_FETCHED_AHEAD) as pool:
        for sample in samples:
            waiting.append(
                (sample, pool.submit(SOURCE_BUCKET.get, sample["image_path"]) if sample["image_path"] else None)
            )
            if len(waiting) > _FETCHED_AHEAD:
                yield _arrived(*waiting.popleft())
        while waiting:
            yield _arrived(*waiting.popleft())


def _arrived(sample: Row, fetched: Future[bytes] | None) -> tuple[Row, str | None]:
    if fetched is None:
        return sample, None
    from label_media import images  # A batch of texts never loads Pillow.

    try:
        jpeg = images.fitted(fetched.result(), MAX_SIDE_PIXELS, MAX_BYTES)
    except Missing:
        raise Refusal(
            Code.INVALID_SAMPLES,
            f"The picture of sample {sample['id']} was deleted while the batch was being built. Export again.",
            f"样本 {sample['id']} 的图片在批次生成期间被删除，请重新导出。",
        ) from None
    return sample, f"data:image/jpeg;base64,{base64.b64encode(jpeg).decode()}"
