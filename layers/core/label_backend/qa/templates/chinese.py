"""Chinese questions. A predicate that the phrasebook lacks is read as a verb or a noun."""

from typing import Any

from label_backend.facts.models import Triple
from label_backend.qa.templates.phrasing import Kind, Phrasing, literal, look_up, phrasebook

_ASKING_FOR = {Kind.PERSON: "谁", Kind.PLACE: "哪里", Kind.TIME: "什么时候", Kind.AMOUNT: "多少"}


def phrase(fact: Triple, kind: Kind) -> Phrasing:
    if known := look_up("zh", fact.predicate):
        return known
    predicate = literal(fact.predicate)
    if predicate in _list("events"):
        predicate += "了"
    if predicate.endswith(tuple(_list("verb_endings"))) or predicate in _list("states"):
        is_locative = predicate.endswith(("于", "在", "自", "往")) and not predicate.endswith(tuple(_list("abstract")))
        wh = _ask(fact, kind, "哪里" if is_locative else "什么")
        return Phrasing(f"{{s}}{predicate}{wh}？", f"{{s}}{predicate}{{o}}。")
    kind = next(
        (Kind(name) for name, ends in phrasebook("zh")["nouns"].items() if predicate.endswith(tuple(ends))), kind
    )
    question, answer = f"{{s}}的{predicate}是{_ask(fact, kind, '什么')}？", f"{{s}}的{predicate}是{{o}}。"
    if kind in (Kind.TIME, Kind.AMOUNT, Kind.PLACE):  # Several of these are several ways to say one.
        return Phrasing(question, answer)
    several = "都有谁" if kind is Kind.PERSON else "有哪些"
    return Phrasing(question, answer, f"{{s}}的{predicate}{several}？", f"{{s}}的{predicate}有{{o}}。")


def name(written: str, kind: Kind, evidence: str) -> str:
    is_title = kind is Kind.WORK or (kind is Kind.THING and f"《{written}》" in evidence)
    return f"《{written}》" if is_title and "《" not in written else written


def join(names: list[str]) -> str:
    return f"{'、'.join(names[:-1])}和{names[-1]}" if len(names) > 1 else names[0]


def finish(sentence: str) -> str:
    return sentence[:-1] if sentence.endswith("。。") else sentence


def according_to(title: str, part: int | None, question: str) -> str:
    return f"根据《{title}》{f'第{part}部分' if part else ''}，{question}"


def _list(list_name: str) -> Any:
    return phrasebook("zh")["words"][list_name]


def _ask(fact: Triple, kind: Kind, otherwise: str) -> str:
    counted: dict[str, str] = phrasebook("zh")["which"]
    return counted.get(fact.object_type or "") or _ASKING_FOR.get(kind, otherwise)
