"""Holds items to the project's ontology, in the ontology's own spellings."""

from collections.abc import Sequence

from label_backend.config.ontology import Ontology, Predicate
from label_backend.plumbing.database import Row
from label_backend.plumbing.errors import FieldError, Invalid
from label_backend.plumbing.folding import fold
from label_backend.plumbing.messages import Text

_NAMES_SHOWN = 12


def required(items: Sequence[Row], ontology: Ontology) -> list[Row]:
    """For a submission. The refusal names each item that does not fit."""
    respelt = [_respelt(item, ontology) for item in items]
    if errors := [
        FieldError(f"items.{index}.{field}", message)
        for index, (_, problems) in enumerate(respelt)
        for field, message in problems.items()
    ]:
        raise Invalid(errors)
    return [item for item, _ in respelt]


def salvaged(item: Row, ontology: Ontology) -> Row | None:
    """For a model's proposal. A type that is not allowed goes, and the fact stays."""
    item, problems = _respelt(item, ontology)
    return None if _link(item) in problems else item | dict.fromkeys(problems)


def _link(item: Row) -> str:
    return "predicate" if "predicate" in item else "relation"


def _respelt(item: Row, ontology: Ontology) -> tuple[Row, dict[str, Text]]:
    """With what is wrong in each field. A type that is left out is not wrong."""
    link = _link(item)
    if (predicate := ontology.find(item[link])) is None:
        return item, {link: _unknown(item[link], ontology)}
    item, problems = item | {link: predicate.name}, {}
    for field, allowed in (("subjectType", predicate.subject_types), ("objectType", predicate.object_types)):
        if allowed and (stated := item.get(field)):
            if known := next((name for name in allowed if fold(name) == fold(stated)), None):
                item[field] = known
            else:
                problems[field] = _wrong_type(stated, predicate, allowed)
    return item, problems


def _unknown(name: str, ontology: Ontology) -> Text:
    known = _listed([predicate.name for predicate in ontology.predicates[: _NAMES_SHOWN + 1]])
    return Text(
        f"{name!r} is not in the ontology. Use one of {known.en}, or ask an administrator to add it",
        f"本体中没有“{name}”。请使用 {known.zh} 之一，或请管理员添加",
    )


def _wrong_type(stated: str, predicate: Predicate, allowed: list[str]) -> Text:
    known = _listed(allowed)
    return Text(
        f"The ontology allows {known.en} here for {predicate.name!r}, not {stated!r}",
        f"本体中“{predicate.name}”在此处只允许 {known.zh}，不允许“{stated}”",
    )


def _listed(names: list[str]) -> Text:
    shown = [*names[:_NAMES_SHOWN], *["…"] * (len(names) > _NAMES_SHOWN)]
    return Text(", ".join(shown), "、".join(shown))
