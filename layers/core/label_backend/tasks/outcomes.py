"""What people made of a model's proposal: the measure of a model and a prompt."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Sequence
from functools import partial

from label_backend.plumbing.database import Row
from label_backend.plumbing.folding import fold

NAMES = ("kept", "edited", "removed", "missed")
_BOX_FIELDS = ("x", "y", "width", "height")


def compare(proposed: Sequence[Row], approved: Sequence[Row]) -> Row:
    """Each proposal is kept, edited or removed. An approved item that answers to none was missed."""
    left, added = _unmatched(proposed, approved, _whole)
    changed = len(left)
    are_pairs = any("question" in item for item in (*left, *added))
    for likeness in _PAIR_LIKENESSES if are_pairs else _FACT_LIKENESSES:
        left, added = _unmatched(left, added, likeness)
    return dict(zip(NAMES, (len(proposed) - changed, changed - len(left), len(left), len(added)), strict=True))


def use_of(proposed: Sequence[Row], saved: Sequence[Row]) -> tuple[int, int]:
    counts = compare(proposed, saved)
    return counts["kept"], counts["edited"]


def _whole(item: Row) -> Hashable:
    """Without offsets, which a client need not send back."""
    words = sorted((name, value) for name, value in item.items() if isinstance(value, str))
    return *words, _box(item), _cited(item)


def _box(item: Row) -> Hashable:
    return "bbox" in item and tuple(round(item["bbox"][name]) for name in _BOX_FIELDS)


def _cited(item: Row) -> Hashable:
    return frozenset(item.get("factIds", ()))


def _words(fields: Iterable[str], item: Row) -> Hashable:
    return tuple(fold(item.get(field) or item["relation"]) for field in fields)


# An edit leaves two of a fact's three parts as they were, or a pair's question, answer or facts. The closest first.
_FACT_LIKENESSES = [
    partial(_words, fields)
    for fields in (
        ("subject", "predicate", "object"),
        ("subject", "object"),
        ("subject", "predicate"),
        ("predicate", "object"),
    )
]
_PAIR_LIKENESSES: list[Callable[[Row], Hashable]] = [partial(_words, ["question"]), partial(_words, ["answer"]), _cited]


def _unmatched(
    ours: Sequence[Row], theirs: Sequence[Row], key: Callable[[Row], Hashable]
) -> tuple[list[Row], list[Row]]:
    def without(items: Sequence[Row], others: Sequence[Row]) -> list[Row]:
        matches, left = Counter(map(key, others)), []
        for item in items:
            matches[own := key(item)] -= 1
            if matches[own] < 0:
                left.append(item)
        return left

    return without(ours, theirs), without(theirs, ours)
