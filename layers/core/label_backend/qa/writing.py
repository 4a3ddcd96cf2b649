"""Has a model write pairs, for a few facts at a time."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import groupby

from pydantic import TypeAdapter

from label_backend.ai import backslashes, calls, failures, providers, replies
from label_backend.ai.calls import Call
from label_backend.ai.purposes import Purpose
from label_backend.graph.facts.rows import FactRow
from label_backend.jobs.leases import Lease, NotYet
from label_backend.plumbing.database import Json
from label_backend.plumbing.errors import Invalid
from label_backend.plumbing.folding import name_key
from label_backend.plumbing.validation import validate
from label_backend.qa.models import EditedPair
from label_backend.sources.rows import ImageUnitRow, UnitRow
from label_backend.workflow import access
from label_backend.workflow.models import MAX_ITEMS
from label_backend.workflow.rows import TaskRow

FACTS_AT_ONCE = 40
_CHARS_AT_ONCE = 12_000
_PAIR = TypeAdapter(EditedPair)


@dataclass(frozen=True)
class Written:
    pairs: list[Json]
    dropped: int
    call: Call


def write(lease: Lease, task: TaskRow, unit: UnitRow, facts: list[FactRow]) -> Written:
    image_path = unit.image_path if isinstance(unit, ImageUnitRow) else None
    with lease.step() as tx:
        purpose = Purpose.QA_FROM_IMAGE if image_path else Purpose.QA_FROM_TEXT
        predicates = {topic(fact)[1] for fact in facts}
        call = calls.prepare(tx, purpose, task, task.id, predicates=predicates, context=access.context_of(task, unit))
    # Retracted facts are left out only after chunking, so that each attempt gets the same chunks.
    chunks = {tuple(fact.id for fact in whole): whole for whole in _chunks(facts)}
    for fact_ids, whole in chunks.items():
        if fact_ids in _saved_replies(lease):
            continue
        items = {fact.id: fact.item_json for fact in whole if not fact.retracted}
        if not lease.has_time_for(calls.longest_seconds()):
            raise NotYet
        with lease.kept_alive():
            entries = providers.of(call.endpoint).write_pairs(call, list(items.values()), image_path) if items else []
        with lease.step() as tx:
            access.find_live(tx, task.id)  # Refuses if the source was deleted, so no more is sent.
            lease.save_progress(
                tx, {"facts": fact_ids, "pairs": list(usable(entries, items)), "received": len(entries)}
            )
    parts = [_saved_replies(lease)[fact_ids] for fact_ids in chunks]
    by_question: dict[object, Json] = {}
    for pair in (pair for part in parts for pair in part["pairs"]):
        # An image's questions can be alike, since each is shown with its own crop.
        crop = pair["factIds"][0] if image_path and len(pair["factIds"]) == 1 else None
        by_question.setdefault((pair["question"].casefold(), crop), pair)
    pairs, received = list(by_question.values()), sum(part["received"] for part in parts)
    if not pairs:
        raise failures.unusable(
            f"The model wrote no usable pair, of {received} in all; each needs a question, an answer and its facts.",
            f"模型写出的 {received} 个问答对均不可用：每对都须有问题、答案和所引用的事实。",
        )
    return Written(pairs, received - len(pairs), call)


def _saved_replies(lease: Lease) -> dict[tuple[int, ...], Json]:
    """Returns the saved replies, keyed by fact ids, because a correction between two attempts changes the chunks."""
    return {tuple(part.get("facts", ())): part for part in lease.progress}


def topic(fact: FactRow) -> tuple[str, str, tuple[tuple[str, str], ...]]:
    """Returns the fact's subject, predicate and qualifiers. Facts with the same topic answer the same question."""
    item = fact.item_json
    qualifiers = {(name_key(one["name"]), name_key(one["value"])) for one in item.get("qualifiers", ())}
    return item["subject"].casefold(), item.get("predicate") or item["relation"], tuple(sorted(qualifiers))


def _chunks(facts: list[FactRow]) -> list[list[FactRow]]:
    """Splits facts into ordered chunks. The facts for one question stay together, or it would get two answers."""
    chunks: list[list[FactRow]] = [[]]
    chars = 0
    for _, group in groupby(sorted(facts, key=topic), topic):
        together = list(group)
        added = sum(len(str(fact.item_json.get("sourceSnippet", ""))) for fact in together)
        if chunks[-1] and (len(chunks[-1]) + len(together) > FACTS_AT_ONCE or chars + added > _CHARS_AT_ONCE):
            chunks.append([])
            chars = 0
        chunks[-1] += together
        chars += added
    return [sorted(chunk, key=lambda fact: fact.item_index) for chunk in chunks]


def usable(entries: Sequence[object], facts: Mapping[int, Json]) -> Iterator[Json]:
    """Yields the entries that are whole pairs. `facts` has the items that the model was given, by their ids."""
    fact_ids = list(facts)
    stated = "\n".join(value for item in facts.values() for value in item.values() if isinstance(value, str))
    for entry in backslashes.restored(entries[:MAX_ITEMS], stated):
        written = {name: replies.words(entry, name) for name in ("question", "answer")}
        with suppress(Invalid):
            pair = validate(_PAIR, written | {"itemIndexes": _indexes(entry, len(facts))})
            if pair.item_indexes and max(pair.item_indexes) < len(facts):
                yield pair.stored(fact_ids)


def _indexes(entry: object, count: int) -> object:
    cited = replies.field(entry, "itemIndexes", "itemIndex", "index")
    if cited is None and count == 1:
        return [0]
    if isinstance(cited, str):
        cited = cited.replace(",", " ").split()
    listed = cited if isinstance(cited, list) else [cited]
    return [int(item) if isinstance(item, str) and item.isdecimal() and len(item) < 9 else item for item in listed]
