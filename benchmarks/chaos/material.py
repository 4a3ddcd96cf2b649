"""Small files to upload, no two alike, and the facts that they state."""

import io
import json
import random
import re
from collections.abc import Callable
from dataclasses import dataclass

import av
from PIL import Image, ImageDraw

from benchmarks.chaos.ledger import Json

FRAME_INTERVAL = 10
_FRAMES = 15
_SIZE = (64, 48)
_SENTENCE = re.compile(r"(\w+) (works at|lies in) (\w+)")


@dataclass(frozen=True)
class File:
    suffix: str
    content: bytes
    unit_indexes: tuple[int, ...]


def facts_in(text: str) -> list[Json]:
    """A scan gives one fact, however its words were read."""
    return [
        {"subject": found[1], "predicate": found[2], "object": found[3], "sourceSnippet": found[0]}
        for found in _SENTENCE.finditer(text)
    ] or [{"subject": text.strip(), "predicate": "is a", "object": text.strip()[:7], "sourceSnippet": text.strip()}]


def pair_on(text: str) -> Json:
    """It rests on the first sentence, so that it never names a town."""
    sentence = text.strip().split(".")[0]
    return {"question": f"Is it true that {sentence}?", "answer": sentence, "evidence": [{"sourceSnippet": sentence}]}


def passage(choices: random.Random) -> str:
    worker, plant, town = (choices.getrandbits(40) for _ in range(3))
    return f"Worker{worker} works at Plant{plant}. Plant{plant} lies in Town{town}."


def _noise(choices: random.Random) -> Image.Image:
    return Image.frombytes("RGB", (8, 6), choices.randbytes(8 * 6 * 3)).resize(_SIZE)


def _text(choices: random.Random) -> File:
    return File(".txt", passage(choices).encode(), (0,))


def _records(choices: random.Random) -> File:
    passages = [passage(choices) for _ in range(choices.randint(2, 3))]
    suffix, lines = choices.choice(
        [(".csv", ["text", *passages]), (".jsonl", [json.dumps({"text": passage}) for passage in passages])]
    )
    return File(suffix, "\n".join(lines).encode(), tuple(range(len(passages))))


def _scan(choices: random.Random) -> File:
    page = Image.new("L", (800, 200), "white")
    ImageDraw.Draw(page).text((40, 80), f"Receipt number {choices.getrandbits(40)} was paid.", "black", font_size=36)
    page.save(content := io.BytesIO(), "PDF", resolution=200)
    return File(".pdf", content.getvalue(), (0,))


def _image(choices: random.Random) -> File:
    _noise(choices).save(content := io.BytesIO(), "PNG")
    return File(".png", content.getvalue(), (0,))


def _video(choices: random.Random) -> File:
    with av.open(content := io.BytesIO(), "w", format="mp4") as output:
        stream = output.add_stream("libx264", rate=10)
        stream.width, stream.height = _SIZE
        for _ in range(_FRAMES):
            output.mux(stream.encode(av.VideoFrame.from_image(_noise(choices))))
        output.mux(stream.encode())
    return File(".mp4", content.getvalue(), tuple(range(0, _FRAMES, FRAME_INTERVAL)))


MAKERS: dict[str, Callable[[random.Random], File]] = {
    "text": _text,
    "records": _records,
    "scan": _scan,
    "image": _image,
    "video": _video,
}
TEXTS = ("text", "records", "scan")
