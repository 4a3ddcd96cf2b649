"""Reduces a model's reply to the pairs that a person could submit unchanged."""

from collections.abc import Sequence

from pydantic import TypeAdapter

from label_backend.ai import backslashes, replies
from label_backend.extraction.quotes import Finder
from label_backend.passages import quotes
from label_backend.plumbing.database import Json
from label_backend.plumbing.errors import Refusal
from label_backend.plumbing.folding import fold
from label_backend.plumbing.messages import Text
from label_backend.plumbing.validation import validate
from label_backend.qa.models import MAX_REWORDINGS, EditedPair
from label_backend.workflow.models import MAX_ITEMS
from label_backend.workflow.sizes import Capacity

_PAIR = TypeAdapter(EditedPair)
_INCOMPLETE = Text("It lacks a question or an answer.", "缺少问题或答案。")
_NO_QUOTE = Text("It quotes no evidence.", "没有引用证据。")
_MISQUOTED = Text("One of its quotes is not in the passage.", "有引文不在原文中。")
_REPEATED = Text("An earlier pair has the same question.", "前面的问答对已有相同的问题。")
_UNFIT = Text("It is too long, or cannot be stored.", "内容过长或无法保存。")


def judged(entries: Sequence[object], text: str) -> list[Json | Text]:
    """Returns, for each entry, its pair in stored form or the reason to drop it."""
    finder, capacity, asked = Finder(text), Capacity(), set[str]()

    def judge(entry: object) -> Json | Text:
        question, answer = replies.words(entry, "question"), replies.words(entry, "answer")
        if not (question and answer):
            return _INCOMPLETE
        evidence = [_found(quote, finder) for quote in _listed(entry, "evidence", "quotes", "sourceSnippet")]
        # With one quote invented, a part of the answer may be too, so the true quotes do not save the pair.
        if not evidence or None in evidence:
            return _MISQUOTED if evidence else _NO_QUOTE
        if fold(question) in asked:
            return _REPEATED
        rewordings = [words for one in _listed(entry, "rewordings") if (words := replies.words({"one": one}, "one"))]
        given = {
            "question": question,
            "answer": answer,
            "evidence": evidence,
            "rewordings": rewordings[:MAX_REWORDINGS],
        }
        try:
            (pair,) = quotes.stored([validate(_PAIR, given)], text, required=True)
        except Refusal:
            return _UNFIT
        asked.add(fold(question))
        return pair if capacity.try_add(pair) else _UNFIT

    return list(map(judge, backslashes.restored(entries[:MAX_ITEMS], text)))


def usable(entries: Sequence[object], text: str) -> list[Json]:
    return [pair for pair in judged(entries, text) if not isinstance(pair, Text)]


def _listed(entry: object, *names: str) -> list[object]:
    value = replies.field(entry, *names)
    return value if isinstance(value, list) else [value] if value else []


def _found(quote: object, finder: Finder) -> Json | None:
    """Finds a quote, which is a text or has the API's form. A model's offset only chooses among repeats."""
    words = quote if isinstance(quote, str) else replies.field(quote, "sourceSnippet", "text", "quote")
    hint = replies.field(replies.field(quote, "sourceOffset"), "start")
    found = finder.evidence(words, "", "", hint if isinstance(hint, int) else 0) if isinstance(words, str) else None
    return {"sourceOffset": found.quote._asdict()} if found else None
