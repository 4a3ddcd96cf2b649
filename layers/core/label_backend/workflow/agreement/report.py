"""The figures of agreement, and the units behind each."""

from collections import Counter, defaultdict

from label_backend.plumbing.database import Json, Tx
from label_backend.plumbing.folding import name_key
from label_backend.plumbing.identity import Caller
from label_backend.plumbing.paging import Page
from label_backend.workflow.agreement import comparing, matching, store
from label_backend.workflow.agreement.models import (
    Agreement,
    ComparedQuery,
    ComparedUnit,
    PairAgreement,
    PersonAgreement,
)
from label_backend.workflow.agreement.store import GOLD, MEASURES, UnitRow

_RENEWED_IN_A_REQUEST = 200


def figures(tx: Tx, project_id: int | None) -> Agreement:
    for unit in store.lock_stale(tx, project_id, _RENEWED_IN_A_REQUEST):
        comparing.compare(tx, unit)
    rows = store.by_pair(tx, project_id)
    people = store.people(tx, {row[side] for row in rows for side in ("first_id", "second_id")})
    overall, pairs = Counter[str](), []
    with_others, with_gold = defaultdict[int, Counter[str]](Counter), defaultdict[int, Counter[str]](Counter)
    for row in rows:
        first_id, second_id, counts = row["first_id"], row["second_id"], {name: row[name] for name in MEASURES}
        if second_id == GOLD:
            with_gold[first_id].update(counts)
            continue
        pairs.append(PairAgreement(first=people[first_id], second=people[second_id], **counts))
        overall.update(counts)
        with_others[first_id].update(counts)
        with_others[second_id].update(counts | {"only_first": row["only_second"], "only_second": row["only_first"]})
    return Agreement(
        overall=dict(overall),
        pairs=pairs,
        predicates=store.by_predicate(tx, project_id),
        people=[
            PersonAgreement(person=people[id], with_others=dict(with_others[id]), with_gold=dict(with_gold[id]))
            for id in sorted(people.keys() - {GOLD})
        ],
        outdated_units=store.count_stale(tx, project_id),
    )


def compared_units(tx: Tx, caller: Caller, query: ComparedQuery) -> Page[ComparedUnit]:
    def is_wanted(item: Json) -> bool:
        return not query.predicate or name_key(matching.predicate_of(item)) == name_key(query.predicate)

    def with_items(row: Json) -> Json:
        work = UnitRow.of(row).work
        sides = {side: list(filter(is_wanted, work[side])) for side in (row["first_id"], row["second_id"])}
        return row | {"side_by_side": comparing.arranged(sides, store.people_by_id(row["users"]), row["entity_keys"])}

    return store.COMPARISONS.page(tx, store.matching(query, caller.user_id), query, with_items)
