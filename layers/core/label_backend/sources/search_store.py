"""Finds facts, units and samples by any part of their text, ignoring case, character width and spacing.

A trigger indexes a fact's words. For a unit or a sample it only notes the text, and the sweeper indexes it in
`search_text`. A search also reads those that are still waiting.
"""

from collections.abc import Callable, Sequence
from typing import Literal

from label_backend.plumbing.database import Json, Tx
from label_backend.plumbing.models import Model
from label_backend.plumbing.paging import EXACT_TOTAL_LIMIT, Filter, Listing, Order, Page, PageQuery

type Kind = Literal["FACT", "UNIT", "SAMPLE"]

_MOST_FROM_INDEX = EXACT_TOTAL_LIMIT
_MOST_READ_TO_COUNT = 500  # Without the index, each row takes a lookup of its words.
_READ_FOR_EACH_SHOWN = 10  # The list's other filters leave some out.


def page[Item: Model](
    tx: Tx,
    kind: Kind,
    part: str,
    listing: Listing[Item],
    rows: Filter,
    query: PageQuery,
    show: Callable[[Json], object],
) -> Page[Item]:
    """Returns a page of the rows whose text has this part."""
    indexed = "facts_saying(%(q)s, %(most)s)" if kind == "FACT" else "texts_saying(%(kind)s, %(q)s, %(most)s)"
    if ids := tx.value(f"SELECT {indexed}::text", kind=kind, q=part, most=_MOST_FROM_INDEX):
        return listing.page(tx, _among(rows, listing.alias, ids), query, show)

    # Too many match for the index, so rows are read in order until the page is full. The rest are not counted.
    matching = Filter([*rows.conditions, _has_part(kind, listing.alias)], rows.params | {"kind": kind, "q": part})
    if (listed := listing.count(tx, rows)) <= _MOST_READ_TO_COUNT:
        return listing.page(tx, matching, query, show)
    in_company = tx.value("SELECT about_how_many_say(%(kind)s, %(q)s)", kind=kind, q=part)
    guess = min(listed, max(in_company, _MOST_FROM_INDEX + 1))
    if kind == "FACT":
        first_ids, are_all = _first_facts(tx, part, query)
        found = listing.page(tx, _among(rows, listing.alias, first_ids), query, show, guess)
        if are_all or len(found.items) == query.page_size:
            return _with_total_settled(found, query)
    return _with_total_settled(listing.page(tx, matching, query, show, guess), query)


def _first_facts(tx: Tx, part: str, query: PageQuery) -> tuple[list[int], bool]:
    """Returns the company's first matches, which usually fill the page, and whether there are no more."""
    reach = (query.offset if query.after is None else 0) + query.page_size
    most = min(reach * _READ_FOR_EACH_SHOWN, EXACT_TOTAL_LIMIT)
    ids = tx.value(
        "SELECT first_facts_saying(%(q)s, %(after)s, %(descending)s, %(most)s)",
        q=part,
        after=query.after or None,
        descending=query.order is Order.DESC,
        most=most,
    )
    return ids, len(ids) < most


def _with_total_settled[Item](found: Page[Item], query: PageQuery) -> Page[Item]:
    """The last page tells the total. Until then it is a guess, which must leave room for a further page."""
    skipped = query.offset if query.after is None else 0
    seen, is_full = skipped + len(found.items), len(found.items) == query.page_size
    is_past_the_end = skipped > 0 and not found.items
    found.total_is_estimate = is_full or is_past_the_end or bool(query.after)
    if not found.total_is_estimate:
        found.total = seen
    elif is_full:
        found.total = max(found.total, seen + 1)
    return found


def _among(rows: Filter, alias: str, ids: object) -> Filter:
    among = f"{alias}.id = ANY((SELECT %(found)s::bigint[])::bigint[])"
    return Filter([*rows.conditions, among], rows.params | {"found": ids})


def _has_part(kind: Kind, alias: str) -> str:
    if kind == "FACT":
        words = f"fact_words({alias}.subject_key, {alias}.predicate_key, {alias}.object_key, {alias}.item_json)"
        return f"strpos({words}, name_key(%(q)s)) > 0"
    words = f"""coalesce((SELECT words FROM search_text WHERE kind = %(kind)s AND row_id = {alias}.id),
                         words_of({alias}.company_id, %(kind)s, {alias}.id))"""
    return f"strpos(split_part({words}, chr(10), 1), search_key(%(q)s)) > 0"


def held(tx: Tx, names: Sequence[str]) -> set[str]:
    """Returns the names that a live source holds anywhere: in a unit, a heading, a title, a fact or an alias."""
    return set(tx.column("SELECT names_held(%(names)s::text[])", names=list(names)))
