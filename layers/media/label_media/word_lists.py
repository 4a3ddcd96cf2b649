"""The numbers that Word puts before paragraphs, such as 第三条 or 2.1. They are not stored, yet texts cite them."""

import re
from collections import defaultdict

from docx.oxml.ns import qn
from lxml import etree

from label_media.word_styles import Styles, setting

type Element = etree._Element

_HAN_DIGITS = "零一二三四五六七八九"
_SIGNS = {"ideographTraditional": "甲乙丙丁戊己庚辛壬癸", "ideographZodiac": "子丑寅卯辰巳午未申酉戌亥"}
_ROMAN = {"m": 1000, "cm": 900, "d": 500, "cd": 400, "c": 100, "xc": 90, "l": 50, "xl": 40, "x": 10}
_ROMAN |= {"ix": 9, "v": 5, "iv": 4, "i": 1}


class Numbering:
    def __init__(self, numbering: Element, styles: Styles) -> None:
        self._styles = styles
        self._lists = {item.get(qn("w:numId")): item for item in numbering.iterchildren(qn("w:num"))}
        self._schemes = {
            item.get(qn("w:abstractNumId")): _by_level(item, "w:lvl")
            for item in numbering.iterchildren(qn("w:abstractNum"))
        }
        self._counts: dict[str | None, dict[int, int]] = defaultdict(dict)
        self._begun: set[tuple[str, int]] = set()

    def label(self, paragraph: Element) -> str:
        """Call it once for each paragraph, in order."""
        list_id = self._styles.inherited(paragraph, "w:pPr/w:numPr/w:numId")
        if list_id is None or list_id not in self._lists:
            return ""
        depth = int(self._styles.inherited(paragraph, "w:pPr/w:numPr/w:ilvl") or 0)
        scheme_id = setting(self._lists[list_id], "w:abstractNumId")
        overrides = _by_level(self._lists[list_id], "w:lvlOverride")
        levels = self._schemes.get(scheme_id, {}) | {
            place: level for item in overrides.values() for place, level in _by_level(item, "w:lvl").items()
        }
        if depth not in levels:
            return ""
        if setting(levels[depth], "w:numFmt") == "bullet":
            return "• "
        # Lists of one scheme count on from each other, unless one says where it starts.
        counts = self._counts[scheme_id]
        restart = (
            depth in overrides and (list_id, depth) not in self._begun and setting(overrides[depth], "w:startOverride")
        )
        self._begun.add((list_id, depth))
        for place, level in levels.items():
            if place > depth:
                counts.pop(place, None)
            elif place == depth and (restart or place in counts):
                counts[place] = int(restart) if restart else counts[place] + 1
            else:
                counts.setdefault(place, int(setting(level, "w:start") or 0))
        only_digits = setting(levels[depth], "w:isLgl") is not None

        def number(match: re.Match[str]) -> str:
            place = int(match[1]) - 1
            if place not in counts or place not in levels:
                return ""
            return _spelt(counts[place], "" if only_digits else setting(levels[place], "w:numFmt") or "")

        label = re.sub(r"%(\d)", number, setting(levels[depth], "w:lvlText") or "")
        return f"{label} " if label and setting(levels[depth], "w:suff") != "nothing" else label


def _by_level(parent: Element, tag: str) -> dict[int, Element]:
    return {int(item.get(qn("w:ilvl"), 0)): item for item in parent.iterchildren(qn(tag))}


def _spelt(number: int, style: str) -> str:
    if style == "none":
        return ""
    if not 0 < number < 4000:
        return str(number)
    if "Counting" in style:  # Chinese, Taiwanese and Japanese.
        return re.sub("^一十", "十", _in_han(number, _HAN_DIGITS, "千百十"))
    if style == "chineseLegalSimplified":
        return _in_han(number, "零壹贰叁肆伍陆柒捌玖", "仟佰拾")
    if style.endswith("Digital"):
        return "".join(_HAN_DIGITS.replace("零", "〇")[int(digit)] for digit in str(number))
    if number <= len(signs := _SIGNS.get(style, "")):
        return signs[number - 1]
    if style == "decimalZero":
        return f"{number:02}"
    if style == "ordinal":
        return str(number) + ("th" if 10 < number % 100 < 14 else {1: "st", 2: "nd", 3: "rd"}.get(number % 10, "th"))
    if style.startswith("decimalEnclosedCircle") and number <= 20:
        return chr(ord("①") + number - 1)
    if style.endswith("Letter"):
        spelt = chr(ord("a") + (number - 1) % 26) * ((number + 25) // 26)
    elif style.endswith("Roman"):
        spelt = ""
        for letters, value in _ROMAN.items():
            times, number = divmod(number, value)
            spelt += letters * times
    else:
        spelt = str(number)
    return spelt.upper() if style.startswith("upper") else spelt


def _in_han(number: int, digits: str, units: str) -> str:
    places = zip(f"{number:04}", (*units, ""), strict=True)
    spelt = "".join(digits[int(digit)] + unit if digit != "0" else "零" for digit, unit in places)
    return re.sub("零+", "零", spelt).strip("零")
