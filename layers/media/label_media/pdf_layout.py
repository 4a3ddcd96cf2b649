"""A PDF knows only where its lines are. This tells a line that was wrapped from one that was ended."""

import math
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby, pairwise
from statistics import median

from label_media import segments
from label_media.documents import UNSPACED, Document, Writer

SOFT_HYPHEN = "\xad"

_MARGIN = 0.1  # Of the page's height.
_PAGE_NUMBER = re.compile(r"[-–—\s]*(?:page\s*|第\s*)?#(?:\s*页)?(?:\s*(?:/|of|，?\s*/?\s*共)\s*#(?:\s*页)?)?[-–—\s]*")
_SENTENCE_END = re.compile(r"[.!?:;。！？：；…][\"'”’」』）)]*$")
_BULLET = re.compile(r"[•◦▪■●◆\uf000-\uf0ff]|\[\d+] ")
_NUMBERED = re.compile(
    r"\d+(?:\.\d+)*[.)、]\D|[（(][\d一二三四五六七八九十a-z]+[)）]|[一二三四五六七八九十]+、|第.{1,6}[章节条]|[-*–] "
)
_FIRST_WORD = re.compile(rf"{UNSPACED.pattern}|(?:(?!{UNSPACED.pattern})\S)+")
_HYPHENATED = re.compile(r"\b([a-z]{1,40})-(?=([a-z]{1,40}))")
_NEIGHBOURS = 4
_NARROWEST_COLUMN = 0.23  # Of the page's width.


@dataclass(frozen=True, slots=True)
class Line:
    text: str
    left: float
    right: float
    bottom: float
    height: float
    heading_level: int | None = None
    column_left: float = 0
    column_right: float = 0
    leading: float = 0
    """The usual distance from one line to the next, here."""


@dataclass(frozen=True)
class Page:
    number: int
    width: float
    bottom: float
    top: float
    lines: list[Line]
    bookmarks: Sequence[tuple[str, int]] = ()


@dataclass
class _Paragraph:
    last: Line
    parts: list[str]
    length: int
    page_starts: dict[int, int]


def assemble(pages: list[Page]) -> Document:
    furniture = _furniture(pages)
    hyphenated = {pair for page in pages for line in page.lines for pair in _HYPHENATED.findall(line.text.lower())}
    paragraphs: list[_Paragraph] = []
    still_open: _Paragraph | None = None
    last_page = 0
    for page in pages:
        lines = _measured(page, [line for line in _rejoined(page.lines) if _in_margin(page, line) not in furniture])
        body, footnotes = _apart_from_footnotes(page, lines)
        current = still_open if page.number == last_page + 1 else None
        for index, line in enumerate((*body, *footnotes)):
            if current and index != len(body) and _continues(current.last, line, on_new_page=index == 0):
                start = _extend(current, line, hyphenated)
                if index == 0:
                    current.page_starts[start] = page.number
            else:
                current = _Paragraph(line, [line.text], len(line.text), {0: page.number})
                paragraphs.append(current)
            if index < len(body):
                still_open, last_page = current, page.number
    return _written(paragraphs)


def _written(paragraphs: list[_Paragraph]) -> Document:
    writer = Writer()
    page_starts: dict[int, int] = {}
    for paragraph in paragraphs:
        text = "".join(paragraph.parts).replace(SOFT_HYPHEN, "-")
        place = writer.add(text, paragraph.last.heading_level)
        for start, number in paragraph.page_starts.items():
            # A sentence that runs over belongs to the page on which it began.
            end = start and segments.first_sentence_end(text + "\n\n", max(start - 3, 0), len(text) + 2)
            page_starts[place + end] = number
    document = writer.document()
    for number, places in groupby(page_starts, key=page_starts.__getitem__):
        if (place := next(places)) < len(document.text):
            document.page_starts[place] = number
    return document


def _in_margin(page: Page, line: Line) -> tuple[str, int] | None:
    """What a line at the head or foot has in common with its like on other pages."""
    margin = (page.top - page.bottom) * _MARGIN
    if page.bottom + margin < line.bottom < page.top - margin:
        return None
    return re.sub(r"\d{1,4}", "#", line.text.lower()), round(line.bottom / 4)


def _furniture(pages: list[Page]) -> set[tuple[str, int]]:
    """Page numbers, and running heads and feet. They would stand in the middle of sentences."""
    seen: Counter[tuple[str, int]] = Counter()
    numbers = set()
    for page in pages:
        lines = sorted(_rejoined(page.lines), key=lambda line: line.bottom)
        for edge in (lines, lines[::-1]):
            # The outermost row, if white space sets it apart from the text.
            row = [line for line in edge[:3] if abs(line.bottom - edge[0].bottom) < edge[0].height / 2]
            if len(edge) == len(row) or abs(edge[len(row)].bottom - edge[0].bottom) < 2 * edge[0].height:
                continue
            marks = {mark for line in row if (mark := _in_margin(page, line))}
            seen.update(marks)
            numbers |= {mark for mark in marks if _PAGE_NUMBER.fullmatch(mark[0])}
    return numbers | {mark for mark, count in seen.items() if count >= max(3, len(pages) / 3)}


def _rejoined(lines: list[Line]) -> list[Line]:
    """PDFium ends a line at a superscript or a lowered letter."""
    whole: list[Line] = []
    for line in lines:
        last = whole[-1] if whole else None
        size = max(last.height, line.height) if last else 0
        if last and abs(line.bottom - last.bottom) < 0.7 * size and -size < line.left - last.right < size:
            longer = max(last, line, key=lambda part: len(part.text))
            joint = " " * (line.left - last.right > size / 5)
            if not joint and last.text[-1].isdigit() and line.text[0].isdigit():
                joint = "^" if line.bottom > last.bottom else " "
            text = last.text + joint + line.text
            whole[-1] = Line(text, last.left, line.right, longer.bottom, longer.height)
        else:
            whole.append(line)
    return whole


def _measured(page: Page, lines: list[Line]) -> list[Line]:
    levels = dict(_heading_levels(page, lines))
    measured = []
    for index, line in enumerate(lines):
        near = lines[max(index - _NEIGHBOURS, 0) : index + _NEIGHBOURS + 1]
        column = [other for other in near if abs(other.left - line.left) < 3 * line.height and _same_size(other, line)]
        steps = [above.bottom - below.bottom for above, below in pairwise(column)]
        # Wrapped lines end together. One that has no such neighbour is held against a page with even margins.
        right = max(other.right for other in column)
        alike = sum(right - other.right < 4 * line.height for other in column)
        left = min(other.left for other in column)
        if line.right - line.left < _NARROWEST_COLUMN * page.width or _is_table_row(line):
            right = math.inf
        elif alike < 2:
            right = max(right, page.width - left)
        leading = min((step for step in steps if step > 0.8 * line.height), default=2 * line.height)
        measured.append(
            replace(line, heading_level=levels.get(index), column_left=left, column_right=right, leading=leading)
        )
    return measured


def _heading_levels(page: Page, lines: list[Line]) -> Iterator[tuple[int, int]]:
    """Each bookmark's own line, which may have a number before it."""
    by_title: dict[str, int] = {}
    for index, line in sorted(enumerate(lines), key=lambda item: -item[1].height) if page.bookmarks else ():
        squeezed = "".join(line.text.lower().split())
        for title in (squeezed, re.sub(r"^(?:[\d.]+|第.{1,6}?[章节]|[一二三四五六七八九十]+、)", "", squeezed)):
            by_title.setdefault(title, index)
    for title, level in page.bookmarks:
        if (squeezed := "".join(title.lower().split())) and squeezed in by_title:
            yield by_title[squeezed], level


def _apart_from_footnotes(page: Page, lines: list[Line]) -> tuple[list[Line], list[Line]]:
    """Small print that ends the page and begins with a mark. The text above it may go on overleaf."""
    usual = median([line.height for line in lines] or [0])
    first = len(lines)
    for index in range(len(lines) - 1, 0, -1):
        if lines[index].height > 0.92 * usual or lines[index].bottom > page.bottom + (page.top - page.bottom) / 3:
            break
        if re.match(r"[\d*†①-⑳]", lines[index].text):
            first = index
    return lines[:first], lines[first:]


def _is_table_row(line: Line) -> bool:
    """Far wider than its characters need. A Chinese one is square, and a Latin one half as wide."""
    needed = (len(line.text) + len(UNSPACED.findall(line.text))) / 2 * line.height
    return " " in line.text and line.right - line.left > 1.6 * needed


def _same_size(one: Line, other: Line) -> bool:
    return 0.75 < one.height / other.height < 1.33


def _continues(last: Line, line: Line, *, on_new_page: bool) -> bool:
    if last.heading_level is not None or line.heading_level is not None or _BULLET.match(line.text):
        return False
    if last.text.endswith(SOFT_HYPHEN):
        return True
    first_word = _FIRST_WORD.match(line.text)
    word_width = (line.right - line.left) * len(first_word[0] if first_word else "") / len(line.text)
    room = last.column_right - last.right
    if room > word_width + 2 * last.height or not _same_size(last, line) or _is_table_row(line):
        return False
    step = last.bottom - line.bottom
    in_new_column = on_new_page or (step < 0 and line.left > last.right)
    if not in_new_column and not 0 < step <= min(1.3 * last.leading, 3.2 * last.height):
        return False
    if not _SENTENCE_END.search(last.text):
        return not (_NUMBERED.match(line.text) and room > last.height)
    indent = line.left - (line.column_left if in_new_column else last.left)
    return indent < 0.8 * line.height and room < word_width + last.height and not _NUMBERED.match(line.text)


def _extend(paragraph: _Paragraph, line: Line, hyphenated: set[tuple[str, str]]) -> int:
    """Returns the line's place in the paragraph."""
    before, joint = paragraph.parts[-1], " "
    if before.endswith((SOFT_HYPHEN, "-")):
        joint = "" if before[-2:-1].strip() else " "
        halves = _HYPHENATED.findall(f"{before[:-1].rpartition(' ')[2]}-{line.text.partition(' ')[0]}".lower())
        # "well-known" keeps its hyphen if the document writes it so elsewhere.
        if (
            before[-1] == SOFT_HYPHEN
            and before[-2:-1].isalpha()
            and line.text[0].islower()
            and not hyphenated & {*halves}
        ):
            paragraph.parts[-1] = before[:-1]
            paragraph.length -= 1
    elif UNSPACED.search(before[-1] + line.text[0]) or (
        UNSPACED.search(before) and not (before[-1].isalpha() and line.text[0].isalnum())
    ):
        joint = ""
    start = paragraph.length + len(joint)
    paragraph.parts += [joint, line.text]
    paragraph.last, paragraph.length = line, start + len(line.text)
    return start
