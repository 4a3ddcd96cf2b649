"""Searching, conflicts and entities at a million facts, which come from 100,000 passages with a sample each."""

import random
import tempfile
from collections.abc import Callable
from functools import partial
from itertools import accumulate
from pathlib import Path
from urllib.parse import quote

from benchmarks import timing
from benchmarks.campaign import Campaign
from benchmarks.stack import Stack, started
from label_backend.graph.facts import conflict_store
from label_backend.plumbing.database import transaction
from label_backend.sources import search_store

UNITS, FACTS = 100_000, 1_000_000
MAX_MS = 100
WARMING, ROUNDS = 3, 20
SENTENCES = 20_000
NAMES_ASKED, FACTS_ASKED = 200, 2000

_SYLLABLES = [first + vowel + last for first in "bcdfghklmnprstvw" for vowel in "aeiou" for last in ("", "n", "r", "s")]
_HAN = [chr(0x4E00 + place) for place in range(3000)]


def sentences() -> list[str]:
    """Returns invented sentences, English and Chinese in turn, whose words are as unevenly used as real ones."""
    draw = random.Random(1)
    english = ["".join(draw.choices(_SYLLABLES, k=draw.randint(1, 3))) for _ in range(20_000)]
    chinese = ["".join(draw.choices(_HAN, k=2)) for _ in english]
    weights = list(accumulate(1 / rank for rank in range(1, len(english) + 1)))
    styles = [(english, " ", ". "), (chinese, "", "。")] * (SENTENCES // 2)
    return [gap.join(draw.choices(words, cum_weights=weights, k=20)) + end for words, gap, end in styles]


def _sought() -> dict[str, list[str]]:
    """Returns, for each list, parts that match from nothing to every row."""
    draw, pool = random.Random(2), sentences()
    parts = [
        text[(start := draw.randrange(len(text) - size)) : start + size]
        for size, language in ((5, 0), (9, 0), (16, 0), (1, 1), (2, 1), (4, 1))
        for text in draw.sample(pool[language::2], 2)
    ]
    return {
        "graph/facts": [
            *("place 123", "place 12345", "firm 4321", "firm 77", "firm 1", "relation 7", "plant 9876", "output 3"),
            *("丄", "丄佱", "丄佱公司", "公司", "day 512", "quarryville"),
        ],
        "units": [*parts, "note 54321", "harbour freight", "quarryville"],
        "training/samples": ["note 54321", "note 543", "note 5", "tianhe rail", "比亚迪", "quarryville"],
    }


def seed(stack: Stack) -> Campaign:
    campaign = Campaign(stack, UNITS, sentences())
    campaign.finish(UNITS)
    campaign.add_facts(FACTS - UNITS)
    campaign.vacuum()
    print(f"Indexing the texts took {timing.seconds_of(campaign.index_texts):.0f} s.", flush=True)
    print(f"Comparing the facts took {timing.seconds_of(campaign.compare_facts):.0f} s.", flush=True)
    campaign.vacuum()
    return campaign


def _milliseconds(action: Callable[[], object], rounds: int = ROUNDS) -> list[float]:
    return [timing.seconds_of(action) * 1000 for _ in range(WARMING + rounds)][WARMING:]


def _row(name: str, taken: list[float], total: object = "") -> None:
    print(
        f"{name:<60}{total:>9}{timing.percentile(taken, 0.5):>9.1f}{timing.percentile(taken, 0.95):>9.1f}", flush=True
    )


def measure(stack: Stack, campaign: Campaign) -> list[str]:
    def get(name: str, path: str, rounds: int = ROUNDS) -> list[float]:
        call = partial(stack.connection.call, "GET", path)
        taken = _milliseconds(call, rounds)
        _row(name, taken, call()["data"]["total"])
        return taken

    print(f"{'':<60}{'total':>9}{'p50 ms':>9}{'p95 ms':>9}")
    stack.connection.close()
    misses = []
    for path, parts in _sought().items():
        taken = [ms for part in parts for ms in get(f"{path}?q={part}", f"{path}?projectId=1&q={quote(part)}")]
        _row(f"{path}, all of those", taken)
        if (p95 := timing.percentile(taken, 0.95)) >= MAX_MS:
            misses.append(f"Searching {path}: p95 {p95:.0f} ms")
    stack.call("POST", "graph/entities/merge", into="Firm 2", names=["Firm 3", "Firm 4"])
    campaign.compare_facts()
    for path in ("conflicts", "conflicts?order=desc", "entities", "entities?q=firm%202", "facts?entity=firm%203"):
        get(f"graph/{path}", f"graph/{path}")
    get("graph/entities/similar", "graph/entities/similar", rounds=2)
    stack.call("POST", "graph/entities/split", names=["Firm 2"])

    draw = random.Random(3)
    names = [" ".join("".join(draw.choices(_SYLLABLES, k=2)) for _ in range(2)) for _ in range(NAMES_ASKED // 2)]
    names += ["".join(draw.choices(_HAN, k=3)) for _ in names]
    page = range(FACTS // 2, FACTS // 2 + FACTS_ASKED)
    with transaction(1) as tx:
        _row(f"Which of {NAMES_ASKED} names a source holds", _milliseconds(lambda: search_store.held(tx, names), 5))
        _row(f"Which of {FACTS_ASKED} facts conflict", _milliseconds(lambda: conflict_store.open_among(tx, 1, page), 5))
    return misses


def run() -> list[str]:
    with tempfile.TemporaryDirectory() as folder, started(Path(folder, "data")) as stack:
        return measure(stack, seed(stack))
