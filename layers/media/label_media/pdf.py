"""PDF: the text layer of each page, as lines with their places. `pdf_layout` makes paragraphs of them."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import replace
from statistics import median
from typing import IO

import pypdfium2 as pdfium
from pypdfium2 import raw

from label_media import errors, limits, pdf_layout
from label_media.documents import Document
from label_media.errors import Note, Unreadable
from label_media.pdf_layout import SOFT_HYPHEN, Line, Page

_LOCKED = (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY)
_LINE = re.compile("[^\\s\x02][^\r\n\x02]*\x02?")  # PDFium puts \x02 for a hyphen that ends a line.
_NUMBER = re.compile("[0-9]{2,}")
_CONTROL = re.compile("[\0-\x08\x0b-\x1f\ufeff\ufffe\uffff]")
# Radicals and ligatures that fonts give for the ordinary characters which they look like.
_LOOK_ALIKES = re.compile("[\u2e80-\u2fdf\uf900-\ufb06]")
_MEANINGLESS = re.compile("[\ue000-\uf8ff\ufffd]")
_STAMP_CHARS = 60  # A scanner's watermark or a page number.
_SAMPLED_CHARS = 50

_SCANNED = Note("PAGE_SCANNED", "is scanned, or drawn as a picture: it has no text layer", "是扫描件或图片，没有文字层")
_GARBLED = Note(
    "PAGE_GARBLED", "has fonts that do not say which characters they draw", "所用字体缺少字符映射，提取出来是乱码"
)
_CORRUPT = Note("PAGE_CORRUPT", "is corrupt", "已损坏")


def read(file: IO[bytes], on_page: Callable[[], None]) -> Document:
    pages: list[Page] = []
    left_out: dict[int, Note] = {}
    with closing(_open(file)) as pdf:
        bookmarks, chars = _bookmarks(pdf), 0
        for number in range(1, len(pdf) + 1):
            on_page()
            page = _read_page(pdf, number)
            if isinstance(page, Note):
                left_out[number] = page
                continue
            pages.append(replace(page, bookmarks=bookmarks[number]))
            chars += sum(len(line.text) for line in page.lines)
            limits.check_chars(chars)
    if left_out and not any(page.lines for page in pages):
        cause = next(iter(left_out.values()))
        raise Unreadable(
            f"The PDF {cause.en}. Run OCR on it, or upload the document that it was made from.",
            f"该 PDF {cause.zh}。请先做文字识别（OCR），或上传生成它的原始文档。",
        )
    document = pdf_layout.assemble(pages)
    document.notes += [
        Note(
            cause.code,
            f"Page {number} was left out. It {cause.en}.",
            f"第 {number} 页未被读取：该页{cause.zh}。",
            page=number,
        )
        for number, cause in left_out.items()
    ]
    return document


def _open(file: IO[bytes]) -> pdfium.PdfDocument:
    try:
        pdf = pdfium.PdfDocument(file)
    except pdfium.PdfiumError as error:
        if error.err_code in _LOCKED:
            raise Unreadable(
                "The PDF is encrypted. Save a copy without the password, and upload that.",
                "该 PDF 已加密。请另存一份不带密码的副本后上传。",
            ) from None
        raise errors.corrupt("a PDF", " PDF 文件") from error
    if (count := len(pdf)) > limits.MAX_PDF_PAGES:
        pdf.close()
        raise Unreadable(
            f"The PDF has {count:,} pages, over the limit of {limits.MAX_PDF_PAGES:,}. Split it into several files.",
            f"该 PDF 有 {count:,} 页，超过 {limits.MAX_PDF_PAGES:,} 页的上限，请拆分成多个文件。",
        )
    return pdf


def _bookmarks(pdf: pdfium.PdfDocument) -> dict[int, list[tuple[str, int]]]:
    by_page = defaultdict(list)
    for bookmark in pdf.get_toc():
        target = bookmark.get_dest()
        if target and (index := target.get_index()) is not None:
            by_page[index + 1].append((bookmark.get_title(), bookmark.level))
    return by_page


def _read_page(pdf: pdfium.PdfDocument, number: int) -> Page | Note:
    try:
        with closing(pdf[number - 1]) as page, closing(page.get_textpage()) as layer:
            limits.check_chars(layer.count_chars())
            written = "".join(
                [chr(min(raw.FPDFText_GetUnicode(layer.raw, index), 0x10FFFF)) for index in range(layer.count_chars())]
            )
            lines = list(_lines(layer, written))
            if _is_garbled(layer, written):
                return _GARBLED
            if _is_picture(page, sum(len(line.text) for line in lines)):
                return _SCANNED
            left, bottom, right, top = page.get_bbox()
            return Page(number, right - left, bottom, top, lines)
    except pdfium.PdfiumError:
        return _CORRUPT


def _lines(layer: pdfium.PdfTextPage, written: str) -> Iterator[Line]:
    for match in _LINE.finditer(written):
        start, length = match.start(), len(match[0].rstrip())
        # From several characters, since any one may be a superscript.
        places = (start, start + length // 4, start + length // 2, start + length * 3 // 4, start + length - 1)
        boxes = [layer.get_charbox(place, loose=True) for place in places]
        inked = [box for box in boxes if box[3] > box[1]] or boxes
        if text := _tidied(_with_exponents(layer, match)):
            bottom, height = median(box[1] for box in inked), median(box[3] - box[1] for box in inked)
            yield Line(text, boxes[0][0], max(box[2] for box in boxes), bottom, max(height, 1))


def _with_exponents(layer: pdfium.PdfTextPage, line: re.Match[str]) -> str:
    """A raised digit, be it a power or a footnote's mark, must not become part of the number before it."""

    def marked(number: re.Match[str]) -> str:
        def box(index: int) -> tuple[float, ...]:
            return tuple(layer.get_charbox(line.start() + number.start() + index))

        _, bottom, _, top = box(0)
        lifted, end = bottom + (top - bottom) * 0.35, len(number[0])
        while end > 1 and box(end - 1)[1] > lifted:
            end -= 1
        return f"{number[0][:end]}^{number[0][end:]}" if end < len(number[0]) else number[0]

    return _NUMBER.sub(marked, line[0])


def _tidied(line: str) -> str:
    whole = line.encode("utf-16", "surrogatepass").decode("utf-16", "replace")  # Rare characters come in halves.
    whole = _CONTROL.sub("", whole.replace("\x02", SOFT_HYPHEN))
    return _LOOK_ALIKES.sub(lambda match: unicodedata.normalize("NFKC", match[0]), whole).strip()


def _is_garbled(layer: pdfium.PdfTextPage, written: str) -> bool:
    visible = [index for index, char in enumerate(written) if char not in " \r\n"]
    sample = visible[:: len(visible) // _SAMPLED_CHARS + 1]
    unknown = sum(
        raw.FPDFText_HasUnicodeMapError(layer.raw, index) == 1 or bool(_MEANINGLESS.match(written[index]))
        for index in sample
    )
    return unknown > len(sample) / 2


def _is_picture(page: pdfium.PdfPage, chars: int) -> bool:
    """Next to no text, and either a large image or many shapes, as when letters were turned into outlines."""
    if chars > _STAMP_CHARS:
        return False
    objects = list(page.get_objects())
    images = (item.get_bounds() for item in objects if item.type == raw.FPDF_PAGEOBJ_IMAGE)
    covered = sum((right - left) * (top - bottom) for left, bottom, right, top in images)
    if chars:
        return bool(covered > page.get_width() * page.get_height() / 2)
    return covered > 0 or len(objects) > _STAMP_CHARS
