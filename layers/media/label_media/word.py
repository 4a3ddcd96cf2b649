"""DOCX: paragraphs and tables in reading order, with tracked changes accepted, then the notes."""

import io
import re
import zipfile
import zlib
from collections import defaultdict
from collections.abc import Iterator
from typing import IO

import docx
from docx.oxml import parse_xml
from docx.oxml.ns import qn
from lxml import etree

from label_media import errors, limits, symbols
from label_media.documents import FIGURE, STRUCK, Document, Writer, blanks, table_text
from label_media.errors import Note, Unreadable
from label_media.word_lists import Numbering
from label_media.word_styles import Styles, is_on, setting

type Element = etree._Element

_COMPOUND_FILE = b"\xd0\xcf\x11\xe0"
_FALLBACK = "{http://schemas.openxmlformats.org/markup-compatibility/2006}Fallback"  # A second copy, for old readers.
_UNSEEN = {_FALLBACK, *map(qn, ("w:del", "w:moveFrom", "w:rt", "w:pPr", "w:rPr", "w:sdtPr"))}
_CHARACTERS = {qn("w:tab"): "\t", qn("w:ptab"): "\t", qn("w:br"): "\n", qn("w:cr"): "\n", qn("w:noBreakHyphen"): "-"}
_WORDS = {qn("w:t"), qn("m:t")}
_NOTE_MARKS = {qn("w:footnoteReference"): "footnote", qn("w:endnoteReference"): "endnote"}
_P, _R, _TBL, _TR, _TC, _TEXT_BOX = map(qn, ("w:p", "w:r", "w:tbl", "w:tr", "w:tc", "w:txbxContent"))
_MATH_RUN, _SYMBOL = qn("m:r"), qn("w:sym")
_FORMULAS = {
    qn("m:f"): "{num}/{den}",
    qn("m:sSup"): "{e}^{sup}",
    qn("m:sSub"): "{e}_{sub}",
    qn("m:sSubSup"): "{e}_{sub}^{sup}",
    qn("m:rad"): "{deg}√{e}",
    qn("m:nary"): "{sign}_{sub}^{sup} {e}",
    qn("m:d"): "",
}
_RAISED_OR_LOWERED: dict[str | None, str] = {"superscript": "^", "subscript": "_"}
_CHUNK_BYTES = 2**20
_XML_PART = re.compile(r".*\.(xml|rels)", re.IGNORECASE)


def read(file: IO[bytes]) -> Document:
    file.seek(0)
    if file.read(len(_COMPOUND_FILE)) == _COMPOUND_FILE:
        raise Unreadable(
            "The file is encrypted, or is an old .doc under a new name. Save it as .docx, without a password.",
            "文件已加密，或是改了扩展名的旧版 .doc。请另存为不带密码的 .docx。",
        )
    try:
        return _Reader(_without_media(file)).document()
    except (zipfile.BadZipFile, zlib.error, etree.LxmlError, EOFError, KeyError, ValueError, RuntimeError) as error:
        raise errors.corrupt("a Word document (.docx)", " Word 文档（.docx）") from error


def _without_media(file: IO[bytes]) -> IO[bytes]:
    """python-docx unpacks every part whole, and believes no size. This copy holds no more than was declared."""
    slim, tags = io.BytesIO(), 0
    with zipfile.ZipFile(file) as archive, zipfile.ZipFile(slim, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as copy:
        if sum(part.file_size for part in archive.infolist()) > limits.MAX_UNPACKED_BYTES:
            mebibytes = limits.MAX_UNPACKED_BYTES // 2**20
            raise Unreadable(
                f"Unpacked, the document is over the limit of {mebibytes} MiB. Split it, or remove its pictures.",
                f"文档解压后超过 {mebibytes} MiB 的上限。请拆分文档，或删去其中的图片。",
            )
        for name in dict.fromkeys(archive.namelist()):
            with copy.open(name, "w") as target:
                if _XML_PART.fullmatch(name):
                    with archive.open(name) as part:
                        while chunk := part.read(_CHUNK_BYTES):
                            tags += chunk.count(b"<")
                            limits.check_tags(tags)
                            target.write(chunk)
    return slim


def _within(parent: Element, *tags: str) -> Iterator[Element]:
    """The nearest of these below the parent, through content controls and other wrappers."""
    for child in parent:
        if child.tag in tags:
            yield child
        elif child.tag not in _UNSEEN:
            yield from _within(child, *tags)


class _Reader:
    def __init__(self, file: IO[bytes]) -> None:
        package = docx.Document(file)
        self._body = package.element
        self._parts = {
            link.reltype.rpartition("/")[2]: link.target_part
            for link in package.part.rels.values()
            if not link.is_external
        }
        self._styles = Styles(package.styles.element)
        self._numbering = Numbering(self._part("numbering"), self._styles)
        self._note_numbers: dict[tuple[str, str | None], int] = {}

    def document(self) -> Document:
        writer = Writer()
        for text, heading_level in self._paragraphs(self._body):
            writer.add(text, heading_level)
        for kind in _NOTE_MARKS.values():
            for note in self._part(f"{kind}s"):
                if number := self._note_numbers.get((kind, note.get(qn("w:id")))):
                    writer.add(f"[{number}] {self._flattened(note).strip()}")
        if writer.is_empty and "image" in self._parts:
            raise Unreadable(
                "The document holds only pictures, as a scanned one does. Run OCR on it, or upload them as images.",
                "文档中只有图片，可能是扫描件。请先做文字识别（OCR），或把图片单独上传。",
            )
        document = writer.document()
        if "aFChunk" in self._parts:
            document.notes.append(
                Note(
                    "PART_LEFT_OUT",
                    "An embedded document was left out. Open the file in Word, save it again, and upload that.",
                    "内嵌的文档未被读取。请用 Word 打开并重新保存后再上传。",
                )
            )
        return document

    def _part(self, name: str) -> Element:
        return parse_xml(self._parts[name].blob) if name in self._parts else etree.Element(name)

    def _paragraphs(self, parent: Element) -> Iterator[tuple[str, int | None]]:
        for block in _within(parent, _P, _TBL):
            if block.tag == _TBL:
                rows = (row for row in _within(block, _TR) if row.find(f"{qn('w:trPr')}/{qn('w:del')}") is None)
                yield table_text(map(self._cells, rows)), None
                continue
            text, label = self._text(block), self._numbering.label(block)
            if text.strip():
                yield label + text, self._styles.heading_level(block)
            for box in _within(block, _TEXT_BOX):
                yield from self._paragraphs(box)

    def _cells(self, row: Element) -> Iterator[str]:
        """A merged cell is written once, with blanks that keep the rest under their headers."""
        yield from blanks(setting(row, "w:trPr/w:gridBefore"))
        for cell in _within(row, _TC):
            yield self._flattened(cell)
            yield from blanks(setting(cell, "w:tcPr/w:gridSpan"))[1:]

    def _flattened(self, parent: Element) -> str:
        return " ".join(text for text, _ in self._paragraphs(parent))

    def _text(self, parent: Element) -> str:
        parts, last_alignment = [""], " "
        for item in _within(parent, _R, _MATH_RUN, _TEXT_BOX, *_FORMULAS):
            if item.tag == _TEXT_BOX or is_on(item, "w:rPr/w:vanish"):
                continue
            words = self._formula(item) if item.tag in _FORMULAS else self._run(item)
            if not words:
                continue
            alignment = _RAISED_OR_LOWERED.get(setting(item, "w:rPr/w:vertAlign"), " ")
            if alignment != last_alignment and parts[-1][-1:].isdigit() and FIGURE.match(words):
                words = alignment + words  # Ten to the sixth is not 106.
            is_struck = is_on(item, "w:rPr/w:strike") or is_on(item, "w:rPr/w:dstrike")
            parts.append(f"{STRUCK}{words}{STRUCK}" if is_struck else words)
            last_alignment = alignment
        return "".join(parts).replace(STRUCK * 2, "").replace("\r", "\n")

    def _run(self, run: Element) -> str:
        fonts = run.find(f"{qn('w:rPr')}/{qn('w:rFonts')}")
        font = "" if fonts is None else fonts.get(qn("w:ascii"), "")
        pieces = _within(run, *_WORDS, *_CHARACTERS, *_NOTE_MARKS, _SYMBOL, _TEXT_BOX)
        return "".join(self._written(piece, font) for piece in pieces)

    def _written(self, element: Element, font: str) -> str:
        if kind := _NOTE_MARKS.get(str(element.tag)):
            return f"[{self._note_numbers.setdefault((kind, element.get(qn('w:id'))), len(self._note_numbers) + 1)}]"
        if element.tag == _SYMBOL:
            code = int(element.get(qn("w:char"), "FFFD"), 16)
            is_ordinary = 0x20 <= code < 0xD800
            return symbols.drawn(code, element.get(qn("w:font"), "")) or (chr(code) if is_ordinary else "\ufffd")
        if element.tag not in _WORDS:
            return _CHARACTERS.get(str(element.tag), "")
        if symbols.drawn(ord(" "), font):
            return "".join(symbols.drawn(ord(char), font) or char for char in element.text or "")
        return element.text or ""

    def _formula(self, formula: Element) -> str:
        """On one line, as it would be typed."""
        if formula.tag == qn("m:d"):
            inside = ", ".join(map(self._text, formula.iterchildren(qn("m:e"))))
            opening, closing = (formula.find(f"{qn('m:dPr')}/{qn(name)}") for name in ("m:begChr", "m:endChr"))
            return f"{_sign(opening, '(')}{inside}{_sign(closing, ')')}"
        parts: dict[str, str] = defaultdict(str, sign=_sign(formula.find(f"{qn('m:naryPr')}/{qn('m:chr')}"), "∫"))
        for part in formula:
            text = self._text(part)
            parts[etree.QName(part).localname] = text if re.fullmatch(r"[\w.]*|\(.*\)", text) else f"({text})"
        return _FORMULAS[str(formula.tag)].format_map(parts)


def _sign(element: Element | None, usual: str) -> str:
    return usual if element is None else element.get(qn("m:val"), usual)
