"""Questions about a picture. Its subjects are things in view, not names: "the worker", "图中的工人"."""

import re
from collections.abc import Sequence
from itertools import combinations
from typing import Any

from label_backend.facts.models import Box, ImageFact, Triple
from label_backend.plumbing.database import Row
from label_backend.qa.templates import chinese, english
from label_backend.qa.templates.phrasing import HAN, Kind, Phrasing, fold, literal, phrasebook

_SAME_THING = 0.5  # The share that two boxes have in common.
_COUNTED = re.compile("[一二两三四五六七八九十几\\d]+[个只顶件辆张把条位名台块根双本瓶杯匹头架座棵些群]")


def draft_pairs(facts: Sequence[ImageFact]) -> list[Row]:
    """One for each fact, shown with its own crop. Facts that would give one crop two answers share a pair instead."""
    groups: dict[tuple[str, str], list[ImageFact]] = {}
    for fact in facts:
        groups.setdefault((fold(fact.subject), fold(fact.relation)), []).append(fact)
    pairs = []
    for group in groups.values():
        clash = any(_disagree(one, other) for one, other in combinations(group, 2))
        pairs += [_pair(group)] if clash else [_pair([fact]) for fact in group]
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


def _pair(group: list[ImageFact]) -> Row:
    question, answer = (_in_chinese if HAN.search(group[0].relation) else _in_english)(group)
    return {"question": question, "answer": answer, "factIds": [fact.fact_id for fact in group]}


def _words(language: str, list_name: str) -> Any:
    return phrasebook(language)["pictures"][list_name]


def _in_chinese(group: list[ImageFact]) -> tuple[str, str]:
    subject, relation = group[0].subject, group[0].relation
    if side := re.fullmatch(f"(.*在|位于)?[…. ]*的?({'|'.join(_words('zh', 'sides'))})", relation):
        before = literal(side[1] or "在")
        phrasing = Phrasing(
            f"{{s}}{before}什么{'的' * (len(side[2]) > 1)}{side[2]}？", f"{{s}}{before}{{o}}{side[2]}。"
        )
    elif relation in _words("zh", "verbs"):
        phrasing = Phrasing(f"{{s}}{relation}着什么？", f"{{s}}{relation}着{{o}}。")
    else:
        seen = f"{subject}{relation}{group[0].object}"
        phrasing = chinese.phrase(
            Triple(subject=subject, predicate=relation, object=group[0].object, source_snippet=seen), Kind.THING
        )
    objects = chinese.join(list(dict.fromkeys(map(_described_in_chinese, group))))
    question = phrasing.question.format(s=subject)
    return f"图中的{question}", chinese.finish(phrasing.answer.format(s=subject, o=objects))


def _described_in_chinese(fact: ImageFact) -> str:
    modifier = fact.modifier or ""
    joins_directly = len(modifier) < 2 or modifier.endswith("的") or _COUNTED.fullmatch(modifier)
    return f"{modifier}{'' if joins_directly else '的'}{fact.object}"


def _in_english(group: list[ImageFact]) -> tuple[str, str]:
    subject, words = group[0].subject, english.words_of(group[0].relation)
    is_plural = _is_plural(subject)
    copula = "are" if is_plural else "is"
    if len(words) > 1 and words[0] in ("is", "are"):
        words = words[1:]
    first, relation, is_quality = words[0], " ".join(words), False
    if first in ("is", "are"):
        phrasing = Phrasing("How would you describe {s}?", f"{{s}} {copula} {{o}}.")
        is_quality = group[0].object.lower() in _words("en", "qualities")
    elif relation in _words("en", "attributes"):
        phrasing, is_quality = Phrasing(f"What {relation} {copula} {{s}}?", f"{{s}} {copula} {{o}}."), True
    elif base := english.base_form(first):
        stated = [base if is_plural else english.third_person(base), *words[1:]]
        asked = " ".join(["What", "do" if is_plural else "does", "{s}", base, *words[1:]])
        phrasing = Phrasing(f"{asked}?", f"{{s}} {' '.join(stated)} {{o}}.")
    elif first.endswith(("ing", "ed")) or words[-1] in _words("en", "places"):
        relation = re.sub(r"^(?=(left|right)( of|$))", "to the ", relation) + " of" * (words[-1] in ("left", "right"))
        phrasing = Phrasing(f"What {copula} {{s}} {relation}?", f"{{s}} {copula} {relation} {{o}}.")
    else:
        seen = f"{subject} {group[0].relation}"
        phrasing = english.phrase(
            Triple(subject=subject, predicate=group[0].relation, object=group[0].object, source_snippet=seen),
            Kind.THING,
        )
        is_quality = True
    named = subject if _needs_no_article(subject) else f"the {subject}"
    named = re.sub("^an? ", "the ", named)
    objects = english.join(list(dict.fromkeys(_described_in_english(fact, is_quality) for fact in group)))
    question, answer = phrasing.question.format(s=named), phrasing.answer.format(s=named, o=objects)
    return f"In this image, {question[0].lower()}{question[1:]}", english.finish(answer[0].upper() + answer[1:])


def _described_in_english(fact: ImageFact, is_quality: bool) -> str:
    article, noun = "", fact.object
    if given := re.match("(?:an?|the) ", noun):
        article, noun = given[0], noun[given.end() :]
    name = f"{fact.modifier} {noun}" if fact.modifier else noun
    if article == "the " or noun.lower() in _words("en", "always_definite"):
        return f"the {name}"
    is_bare = is_quality or _needs_no_article(name) or _needs_no_article(noun) or _is_plural(noun)
    if not article and (is_bare or noun.lower().split()[-1] in _words("en", "uncounted")):
        return name
    return f"{'an' if re.match('(?!uni|use|ute|one|eu)[aeiou]|hour', name.lower()) else 'a'} {name}"


def _needs_no_article(name: str) -> bool:
    """A proper name, a number, or one that has its determiner."""
    return (not name[0].islower() and not re.match("TV|[A-Z]-", name)) or name.split()[0] in _words("en", "determiners")


def _is_plural(name: str) -> bool:
    head = re.split(" (?:of|in|with|on) ", name)[0].split()[-1]
    return head.lower() in _words("en", "plurals") or (
        head.islower() and bool(re.search("[^sua]s$", head)) and head not in ("tennis", "lens")
    )
