"""The words that a web page shows, in order."""

import re
from collections.abc import Mapping

from lxml import etree

from label_media.documents import UNSPACED, Document, Writer, blanks, table_text
from label_media.text import TextFile, canonical

_UNSEEN = {"title", "script", "style", "template", "noscript", "svg", "iframe", "select", "rt", "rp"}
_HEADINGS = {f"h{level}": level for level in range(1, 7)}
_BLOCKS = {
    *_HEADINGS,
    *("address", "article", "aside", "blockquote", "caption", "center", "dd", "details", "div", "dl", "dt"),
    *("fieldset", "figcaption", "figure", "footer", "form", "header", "hr", "legend", "li", "main", "nav", "ol"),
    *("p", "pre", "section", "summary", "table", "td", "th", "tr", "ul"),
}
_HIDING_STYLE = re.compile(r"display\s*:\s*none", re.IGNORECASE)
_WHITE_SPACE = re.compile(r"[ \t\n\f\r]+")
_WRAPPED_CHINESE = re.compile(rf"(?<={UNSPACED.pattern})[ \t]*+\n[ \t\n]*+(?={UNSPACED.pattern})")
_LINE_BREAK = "\0"  # Stands for <br> while white space is collapsed. The parser lets no NUL through.
# A row with more than this is part of the page's layout, and its cells are read as paragraphs.
_DATA_ROW_CHARS = 2000

type _Paragraph = tuple[str, int | None]


def read(file: TextFile) -> Document:
    page = _Page()
    parser = etree.HTMLParser(target=page, huge_tree=True, no_network=True)  # type: ignore[call-overload]
    parser.feed(canonical(file.read(-1)) or " ")
    parser.close()
    return page.writer.document()


class _Page:
    """Takes the parser's events, so that no tree is built."""

    def __init__(self) -> None:
        self.writer = Writer()
        self._words: list[str] = []
        self._unseen_depth = 0
        self._pre_depth = 0
        self._heading_level: int | None = None
        self._open_rows: list[list[list[_Paragraph]]] = []
        self._table: list[list[str]] = []
        self._spans: list[dict[int, int]] = [{}]
        """For each open table: how many more rows each column is taken for."""

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        # Scripts reveal a whole body that is hidden while it loads.
        hidden = tag not in ("html", "body") and (
            "hidden" in attributes or _HIDING_STYLE.search(attributes.get("style", ""))
        )
        if self._unseen_depth or tag in _UNSEEN or hidden:
            self._unseen_depth += 1
        elif tag == "br":
            self._words.append(_LINE_BREAK)
        elif tag == "sup":
            self._mark_exponent()
        elif tag in _BLOCKS:
            self._end_paragraph()
            self._pre_depth += tag == "pre"
            self._heading_level = _HEADINGS.get(tag, self._heading_level)
            if tag == "tr":
                self._open_rows.append([])
            elif tag in ("td", "th") and self._open_rows:
                self._begin_cell(self._open_rows[-1], attributes)
            elif tag == "table":
                self._spans.append({})

    def end(self, tag: str) -> None:
        if self._unseen_depth:
            self._unseen_depth -= 1
        elif tag in _BLOCKS:
            self._end_paragraph()
            self._pre_depth -= tag == "pre"
            if tag in _HEADINGS:
                self._heading_level = None
            elif tag == "tr":
                self._end_row(self._open_rows.pop())
                self._spans[-1] = {column: rows - 1 for column, rows in self._spans[-1].items() if rows > 1}
            elif tag == "table":
                self._spans.pop()
                self._end_table()

    def data(self, words: str) -> None:
        if not self._unseen_depth:
            self._words.append(words)

    def close(self) -> None:
        self._end_paragraph()
        self._end_table()

    def _begin_cell(self, row: list[list[_Paragraph]], attributes: Mapping[str, str]) -> None:
        """After blanks for the columns that merged cells take, so that it stands under its header."""
        taken = self._spans[-1]
        while len(row) in taken:
            row.append([])
        for column in range(len(row), len(row) + (len(blanks(attributes.get("colspan"))) or 1)):
            taken[column] = len(blanks(attributes.get("rowspan")))
        row.append([])

    def _mark_exponent(self) -> None:
        """Ten to the sixth is not 106."""
        if self._words and self._words[-1][-1:].isdigit():
            self._words.append("^")

    def _end_paragraph(self) -> None:
        text, self._words = "".join(self._words), []
        if self._pre_depth:
            text = canonical(text.replace(_LINE_BREAK, "\n"))
        else:
            lines = _WHITE_SPACE.sub(" ", _WRAPPED_CHINESE.sub("", text)).split(_LINE_BREAK)
            text = "\n".join(line.replace("\xa0", " ").strip(" ") for line in lines)
        if text.strip():
            self._add((text, self._heading_level))

    def _add(self, paragraph: _Paragraph) -> None:
        if self._open_rows and self._open_rows[-1]:
            self._open_rows[-1][-1].append(paragraph)
        else:
            self._end_table()
            self.writer.add(*paragraph)

    def _end_row(self, cells: list[list[_Paragraph]]) -> None:
        paragraphs = [paragraph for cell in cells for paragraph in cell]
        texts = [" ".join(text for text, _ in cell) for cell in cells]
        if len(cells) == 1 or any(level for _, level in paragraphs) or sum(map(len, texts)) > _DATA_ROW_CHARS:
            for paragraph in paragraphs:
                self._add(paragraph)
        elif self._open_rows:
            self._add((table_text([texts]), None))
        else:
            self._table.append(texts)

    def _end_table(self) -> None:
        rows, self._table = self._table, []
        self.writer.add(table_text(rows))
