"""Compares people's work on a unit, when it is submitted and when a reviewer looks at it."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain, combinations

from label_backend.graph.facts import alias_store as aliases
from label_backend.graph.facts.models import Person
from label_backend.plumbing.database import Json, Tx
from label_backend.plumbing.folding import name_key
from label_backend.workflow.agreement import matching, store
from label_backend.workflow.agreement.matching import Match
from label_backend.workflow.agreement.models import Claim, SideBySide
from label_backend.workflow.agreement.store import ALL_PREDICATES, GOLD, UnitRow
from label_backend.workflow.rows import TaskRow

type Work = Mapping[int, Sequence[Json]]
"""Items, by the id of the person who submitted them."""


def record(tx: Tx, copy: TaskRow, items: Sequence[Json]) -> None:
    """Counts a copy's submission. Only a person's first counts, since a later one follows a reviewer's advice."""
    add = store.add_check if copy.is_check else store.add_copy
    if unit := add(tx, copy, {str(copy.claimed_by): list(items)}):
        compare(tx, unit)


def compare(tx: Tx, unit: UnitRow) -> None:
    work = unit.work
    entity_keys = _entity_keys(tx, unit.project_id, work)
    pairs = [*combinations(sorted(unit.copies), 2), *((user_id, GOLD) for user_id in unit.checks)]
    rows = [
        row
        for pair in pairs
        for row in _counted(*pair, matching.match({side: work[side] for side in pair}, entity_keys))
    ]
    store.replace_comparisons(tx, unit, matching.name_keys(chain(*work.values())), rows)


def agreed(tx: Tx, project_id: int, work: Work) -> list[Json]:
    matches = _in_order(work, _entity_keys(tx, project_id, work))
    return [matching.first_item(one) for one in matches if len(one) == len(work)]


def side_by_side(tx: Tx, project_id: int, work: Work) -> SideBySide:
    return arranged(work, store.people(tx, work), _entity_keys(tx, project_id, work))


def arranged(work: Work, people: Mapping[int, Person], entity_keys: Mapping[str, str]) -> SideBySide:
    claims = [Claim(item=matching.first_item(one), user_ids=list(one)) for one in _in_order(work, entity_keys)]
    return SideBySide(people=[people[user_id] for user_id in work], claims=claims)


def _in_order(work: Work, entity_keys: Mapping[str, str]) -> list[Match]:
    def place(found: Match) -> tuple[float, str]:
        item = matching.first_item(found)
        return item["bbox"]["y"] if "bbox" in item else item["sourceOffset"]["start"], name_key(item["subject"])

    return sorted(matching.match(work, entity_keys), key=place)


def _entity_keys(tx: Tx, project_id: int, work: Work) -> dict[str, str]:
    merged = aliases.of(tx, project_id, matching.name_keys(chain(*work.values())))
    return {key: entity.key for key, entity in merged.items()}


def _counted(first_id: int, second_id: int, matches: list[Match]) -> Iterator[Json]:
    """Yields a row for each predicate, and one for them all."""
    counts: dict[str, Counter[str]] = defaultdict(Counter, {ALL_PREDICATES: Counter()})
    spellings: dict[str, str] = {}
    for found in matches:
        predicate = matching.predicate_of(matching.first_item(found))
        whose = "shared" if len(found) == 2 else "only_first" if first_id in found else "only_second"
        for counted_as in (ALL_PREDICATES, spellings.setdefault(name_key(predicate), predicate)):
            counts[counted_as][whose] += 1
    for predicate, count in counts.items():
        sides = {"first_id": first_id, "second_id": second_id, "predicate": predicate}
        yield sides | {name: count[name] for name in ("shared", "only_first", "only_second")}
