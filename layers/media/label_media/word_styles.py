"""A Word paragraph's settings, which it may state itself or take from a chain of styles."""

import re
from collections.abc import Iterator

from docx.oxml.ns import nsmap, qn
from lxml import etree

type Element = etree._Element

_BODY_LEVEL = "9"
_MAX_CHAIN = 20  # Styles can be based on each other in a ring.


def setting(element: Element, path: str) -> str | None:
    """Its value: empty where it is only switched on, and None where it is absent."""
    found = etree.ElementBase.find(element, path, nsmap)
    return None if found is None else found.get(qn("w:val"), "")


def is_on(element: Element, path: str) -> bool:
    return setting(element, path) in ("", "1", "true", "on")


class Styles:
    def __init__(self, styles: Element) -> None:
        self._by_id = {style.get(qn("w:styleId")): style for style in styles.iter(qn("w:style"))}

    def inherited(self, paragraph: Element, path: str) -> str | None:
        values = (setting(holder, path) for holder in (paragraph, *self._chain(paragraph)))
        return next((value for value in values if value is not None), None)

    def heading_level(self, paragraph: Element) -> int | None:
        """0 for the title. Built-in styles keep their English names in a Chinese Word."""
        for holder in (paragraph, *self._chain(paragraph)):
            if outline := setting(holder, "w:pPr/w:outlineLvl"):
                return None if outline == _BODY_LEVEL else int(outline) + 1
            if named := re.fullmatch(r"title|heading (\d)", (setting(holder, "w:name") or "").lower()):
                return int(named[1] or 0)
        return None

    def _chain(self, paragraph: Element) -> Iterator[Element]:
        style_id = setting(paragraph, "w:pPr/w:pStyle")
        for _ in range(_MAX_CHAIN):
            if style_id is None or style_id not in self._by_id:
                return
            yield self._by_id[style_id]
            style_id = setting(self._by_id[style_id], "w:basedOn")
