"""Questions about a picture. Its subjects are things in view, not names: "the worker", "图中的工人"."""

from collections.abc import Sequence
from itertools import combinations

from label_backend.config.ontology import Ontology
from label_backend.facts.models import Box, ImageFact
from label_backend.plumbing.database import Row
from label_backend.plumbing.folding import HAN, fold
from label_backend.qa.templates import chinese_pictures, english_pictures

_SAME_THING = 0.5  # The share that two boxes have in common.


def draft_pairs(facts: Sequence[ImageFact], ontology: Ontology | None = None) -> list[Row]:
    """One for each fact, shown with its own crop. Facts that would give one crop two answers share a pair instead."""
    groups: dict[tuple[str, str], list[ImageFact]] = {}
    for fact in facts:
        groups.setdefault((fold(fact.subject), fold(fact.relation)), []).append(fact)
    pairs = []
    for group in groups.values():
        clash = any(_disagree(one, other) for one, other in combinations(group, 2))
        pairs += [_pair(group, ontology)] if clash else [_pair([fact], ontology) for fact in group]
    return pairs


def _disagree(one: ImageFact, other: ImageFact) -> bool:
    assert one.bbox and other.bbox  # noqa: PT018
    return (one.object, one.modifier) != (other.object, other.modifier) and _overlap(
        one.bbox, other.bbox
    ) >= _SAME_THING


def _overlap(one: Box, other: Box) -> float:
    width = min(one.x + one.width, other.x + other.width) - max(one.x, other.x)
    height = min(one.y + one.height, other.y + other.height) - max(one.y, other.y)
    shared = max(width, 0) * max(height, 0)
    return shared / (one.width * one.height + other.width * other.height - shared)


def _pair(group: list[ImageFact], ontology: Ontology | None) -> Row:
    question, answer = (chinese_pictures if HAN.search(group[0].relation) else english_pictures).pair(group)
    if ontology:
        question = ontology.question(group[0].subject, group[0].relation) or question
    return {"question": question, "answer": answer, "factIds": [fact.fact_id for fact in group]}
