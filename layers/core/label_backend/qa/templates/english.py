"""English questions. A predicate that the phrasebook lacks is read as a verb, a participle or a noun."""

import re
from functools import cache
from typing import Any

from label_backend.facts.models import Triple
from label_backend.qa.templates.phrasing import Kind, Phrasing, fold, literal, look_up, phrasebook

_COPULAS = ("is", "was", "are", "were")
# "the" belongs to a name only if the name ends the phrase: "the Nile, …", but not "the Canadian team".
_PHRASE_END = r"(?=\s*(?:[,.;:()]|$)|\s+(?:is|was|are|were|has|had|in|on|at|of|and|to|for|from|with|by|as)\b)"


def phrase(fact: Triple, kind: Kind) -> Phrasing:
    words = _words(fact.predicate)
    if known := look_up("en", fold(" ".join(words))):
        return known
    first, *rest = words
    if rest and first in _COPULAS:
        return _described(first, rest, kind)
    if rest and first == "has" and rest[-1] not in _list("prepositions"):
        return _noun([word for word in rest if word not in ("a", "an", "the")] or rest, kind)
    if verb := _as_active_verb(fact, words):
        wh, tail = _ask(rest, kind)
        return Phrasing(" ".join([wh, verb[0], "{s}", verb[1], *tail]) + "?", f"{{s}} {' '.join(words)} {{o}}.")
    if words[-1] in _list("prepositions"):
        is_participle = first.endswith("ed") or first in _list("participles")
        return _described("was" if is_participle and first not in _list("states") else "is", words, kind)
    if first.endswith("ed") and not rest:
        return Phrasing(f"{_ask([], kind)[0]} has {{s}} {first}?", f"{{s}} has {first} {{o}}.")
    return _noun(words, kind)


def name(written: str, kind: Kind, evidence: str) -> str:
    takes_article = kind not in (Kind.PERSON, Kind.TIME, Kind.AMOUNT) and re.search(
        rf"\b[Tt]he {re.escape(written)}{_PHRASE_END}", evidence
    )
    return f"the {written}" if takes_article and not written.lower().startswith("the ") else written


def join(names: list[str]) -> str:
    separator = "; " if any("," in item for item in names) else ", "
    return f"{separator.join(names[:-1])} and {names[-1]}" if len(names) > 1 else names[0]


def finish(sentence: str) -> str:
    sentence = re.sub(r"^the ", "The ", sentence)
    return sentence[:-1] if sentence.endswith("..") else sentence


def according_to(title: str, part: int | None, question: str) -> str:
    place = f"part {part} of “{title}”" if part else f"“{title}”"
    return f"According to {place}, {question[0].lower()}{question[1:]}"


def _list(list_name: str) -> Any:
    return phrasebook("en")["words"][list_name]


def _words(predicate: str) -> list[str]:
    """From worksAt, works_at or WORKS_AT. An acronym keeps its capitals."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z][a-z])|_", " ", predicate).split() or [predicate]
    shouted = predicate.isupper() and (len(spaced) > 1 or len(predicate) > 4)
    return [literal(word if word.isupper() and not shouted else word.lower()) for word in spaced]


def _ask(words: list[str], kind: Kind) -> tuple[str, list[str]]:
    """The question word, and what is left of the predicate: "where" and "when" take the preposition with them."""
    if words and words[-1] in ("in", "at", "on") and kind in (Kind.PLACE, Kind.TIME):
        return ("Where" if kind is Kind.PLACE else "When"), words[:-1]
    if words == ["at"] and kind is not Kind.AMOUNT:
        return "Where", []
    return ("Who" if kind is Kind.PERSON or (words and words[-1] == "by") else "What"), words


def _plural(word: str) -> str:
    """Also a verb's third person."""
    if re.search("[^aeiou]y$", word):
        return f"{word[:-1]}ies"
    return f"{word}es" if word.endswith(("s", "x", "ch", "sh")) else f"{word}s"


@cache
def _verb_forms() -> dict[str, tuple[str, str]]:
    forms = {"has": ("does", "have"), "had": ("did", "have")}
    for entry in (*_list("transitive"), *_list("intransitive")):
        base, _, past = entry.partition("/")
        forms[_plural(base)] = ("does", base)
        forms[past or re.sub("e$", "", re.sub("(?<=[^aeiou])y$", "i", base)) + "ed"] = ("did", base)
    return forms


def _as_active_verb(fact: Triple, words: list[str]) -> tuple[str, str] | None:
    """The auxiliary and the base form."""
    first, has_preposition = words[0], words[-1] in _list("prepositions")
    if known := _verb_forms().get(first):
        auxiliary, base = known
        intransitive = any(entry.partition("/")[0] == base for entry in _list("intransitive"))
        is_passive = auxiliary == "did" and len(words) == 2 and has_preposition
        return None if is_passive and (words[-1] == "by" or not intransitive) else known
    # "inhibits" or "products"? A verb has a preposition after it, or its subject before it in the evidence.
    follows_subject = fold(f"{fact.subject} {first} ") in fold(fact.source_snippet or "")
    if re.search("[^sui]s$", first) and (follows_subject or (has_preposition and words[-1] != "of")):
        return "does", re.sub("(?<=ss|ch|sh)es$|s$", "", re.sub("(?<=..)ies$", "y", first))
    return None


def _described(copula: str, words: list[str], kind: Kind) -> Phrasing:
    if len(words) > 1 and words[0] in _list("one_of_many"):
        words = ["an" if words[0][0] in "aeio" else "a", *words]
    elif words[-1] == "of" and not (words[0].endswith("ed") or words[0] in (*_list("participles"), *_list("bare"))):
        words = ["the", *words]
    wh, tail = _ask(words, kind)
    return Phrasing(" ".join([wh, copula, "{s}", *tail]) + "?", f"{{s}} {copula} {' '.join(words)} {{o}}.")


def _noun(words: list[str], kind: Kind) -> Phrasing:
    head = words.index("of") - 1 if "of" in words[1:] and words[0] != "of" else len(words) - 1
    wh = "Who" if kind is Kind.PERSON or words[head].lower() in _list("people") else "What"
    already_plural = bool(re.search("[^sui]s$", words[head]))
    several = " ".join([*words[:head], words[head] if already_plural else _plural(words[head]), *words[head + 1 :]])
    one, verb = " ".join(words), "are" if already_plural else "is"
    return Phrasing(
        f"{wh} {verb} the {one} of {{s}}?",
        f"The {one} of {{s}} {'include' if already_plural else 'is'} {{o}}.",
        f"{wh} are the {several} of {{s}}?",
        f"The {several} of {{s}} are {{o}}.",
    )
