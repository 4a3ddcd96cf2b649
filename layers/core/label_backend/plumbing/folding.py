"""Comparing what people typed."""

import re
import unicodedata

HAN = re.compile("[\u3400-\u9fff\U00020000-\U0003134f]")


def fold(name: str) -> str:
    """One spelling for names that differ only in case, width or spacing."""
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())
