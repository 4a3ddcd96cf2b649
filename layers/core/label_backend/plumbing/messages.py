"""Words for people, written in both languages at the place that knows the cause."""

import re
from dataclasses import dataclass
from typing import Literal

type Language = Literal["en", "zh"]

_LANGUAGE_RANGE = re.compile(r"(en|zh)(?:-[\w-]+)?\s*(?:;\s*q\s*=\s*([01](?:\.\d*)?))?")


@dataclass(frozen=True, slots=True)
class Text:
    en: str
    zh: str

    def render(self, language: Language) -> str:
        return self.zh if language == "zh" else self.en

    def __add__(self, other: "Text") -> "Text":
        return Text(f"{self.en} {other.en}", self.zh + other.zh)


def preferred_language(accept_language: str) -> Language:
    """Chinese where the header ranks it above English. Other languages are passed over."""
    ranges = (_LANGUAGE_RANGE.fullmatch(part.strip()) for part in accept_language.lower().split(","))
    weighted = [(float(match[2] or 1), match[1]) for match in ranges if match]
    weight, language = max(weighted, key=lambda pair: pair[0], default=(0.0, "en"))
    return "zh" if language == "zh" and weight > 0 else "en"
