"""Reads a kept original, and stores its canonical form and units."""

import hashlib
import tempfile
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from typing import IO

from label_backend.ingestion import records as record_units
from label_backend.ingestion.findings import Findings
from label_backend.plumbing.database import ROWS_AT_ONCE, Row
from label_backend.plumbing.leases import Lease
from label_backend.plumbing.storage import SOURCE_BUCKET
from label_backend.sources import fingerprints, formats, keys, units
from label_backend.sources import service as sources
from label_backend.sources.formats import Format, Reader
from label_media import html, images, pdf, plain, records, text, video, word
from label_media.documents import Document
from label_media.errors import Note, Unreadable

_CHUNK_BYTES = 2**20
_CHARS_AT_ONCE = 2_000_000
_BINARY = (Reader.PDF, Reader.DOCX, Reader.IMAGE, Reader.VIDEO)
# A text can begin as these do by chance.
_WEAK_SIGNS = ("image/bmp", "application/vnd.microsoft.portable-executable", "audio/mpeg")


def read(lease: Lease, source: Row, segment_chars: int) -> Findings:
    findings = Findings()
    with lease.kept_alive(), ExitStack() as files:
        file: IO[bytes] = files.enter_context(SOURCE_BUCKET.stream_from(source["original_path"]))
        file_format = _format_of(source, file)
        formats.check_size(file_format.data_type, source["file_size"])
        findings.columns |= {"mime_type": file_format.media_type, "data_type": file_format.data_type}
        if file_format.reader is Reader.VIDEO:  # Too large for Lambda's disk.
            findings.columns |= vars(video.probe(file)) | {"file_path": source["original_path"]}
            findings.columns["sha256"] = _digest(file, None)
            return findings
        copy = files.enter_context(tempfile.TemporaryFile())
        findings.columns["sha256"] = _digest(file, copy)
        copy.seek(0)
        if file_format.reader is Reader.IMAGE:
            _read_image(lease, source, copy, findings)
        else:
            _read_text(lease, source, copy, file_format.reader, segment_chars, findings)
    return findings


def _format_of(source: Row, file: IO[bytes]) -> Format:
    if not source["file_size"]:
        raise Unreadable("The file is empty. Upload one that has content.", "文件是空的，请上传有内容的文件。")
    options, named = source["ingest_options"], formats.BY_MEDIA_TYPE[source["mime_type"]]
    media_type = text.media_type_of(file)
    found = formats.BY_MEDIA_TYPE.get(media_type or "")
    if media_type in _WEAK_SIGNS and (options["encoding"] or not options.get("type_is_guessed")):
        return named
    if found and options.get("type_is_guessed") and options.get("data_type") in (None, found.data_type):
        return found
    # A binary format's own reader has the last word on what is not known here.
    if media_type and (
        found.reader is not named.reader if found else named.reader not in _BINARY and not options["encoding"]
    ):
        raise Unreadable(
            f"The file is not the stated type: it holds {media_type}, not {named.media_type}. "
            "Give it the right extension, or convert it.",
            f"文件与所标类型不符：内容是 {media_type}，而不是 {named.media_type}。请改正扩展名，或转换格式。",
        )
    return named


def _digest(file: IO[bytes], copy: IO[bytes] | None) -> str:
    digest = hashlib.sha256()
    file.seek(0)
    while chunk := file.read(_CHUNK_BYTES):
        digest.update(chunk)
        if copy:
            copy.write(chunk)
    return digest.hexdigest()


def _read_image(lease: Lease, source: Row, file: IO[bytes], findings: Findings) -> None:
    photo, key = images.read(file), keys.canonical_image(source)
    size = {"width": photo.picture.width, "height": photo.picture.height}
    findings.note(*photo.notes)
    findings.columns |= size | {"file_path": key, "unit_count": _store(lease, [size | {"image_path": key}])}
    findings.columns["fingerprint"] = fingerprints.of_picture(photo.picture.jpeg)
    if photo.media_type in formats.BY_MEDIA_TYPE:
        findings.columns["mime_type"] = photo.media_type
    SOURCE_BUCKET.put(key, photo.picture.jpeg, "image/jpeg")


def _read_text(lease: Lease, source: Row, file: IO[bytes], reader: Reader, limit: int, findings: Findings) -> None:
    options, key = source["ingest_options"], keys.canonical_text(source)
    with tempfile.TemporaryFile() as canonical:
        if reader in _BINARY:
            content: Document | Iterator[records.Record | Note] = (
                pdf.read(file) if reader is Reader.PDF else word.read(file)
            )
        else:
            decoded = text.TextFile(file, options["encoding"], is_json=reader is Reader.JSONL)
            findings.note(*decoded.notes)
            findings.columns["encoding"] = decoded.encoding
            content = _parsed(decoded, reader, options.get("text_field") or "text")
        if isinstance(content, Document):
            findings.note(*content.notes)
            canonical.write(content.text.encode())
            findings.columns["fingerprint"] = fingerprints.of_text(content.text)
            made: Iterable[Row] = (piece._asdict() for piece in content.pieces(limit))
        else:
            made = record_units.units(content, limit, canonical, findings)
        findings.columns |= {"file_path": key, "unit_count": _store(lease, made)}
        canonical.seek(0)
        SOURCE_BUCKET.put(key, canonical, "text/plain; charset=utf-8")


def _parsed(file: text.TextFile, reader: Reader, text_field: str) -> Document | Iterator[records.Record | Note]:
    match reader:
        case Reader.JSONL:
            return records.read_jsonl(file, text_field)
        case Reader.CSV | Reader.TSV:
            return records.read_table(file, text_field, "," if reader is Reader.CSV else "\t")
        case Reader.HTML:
            return html.read(file)
        case Reader.MARKDOWN:
            return plain.read_markdown(file)
        case _:
            return plain.read_text(file)


def _store(lease: Lease, made: Iterable[Row]) -> int:
    """In steps. Nobody sees these units until the source is usable."""
    count, batches = 0, _batches(made)
    with ThreadPoolExecutor(1) as reader:  # It reads the next batch while PostgreSQL writes this one.
        batch = next(batches, None)
        while batch:
            coming = reader.submit(next, batches, None)
            with lease.step() as tx:
                sources.find(tx, lease.target_id, lock=True)
                count += units.insert(tx, lease.target_id, batch)
            batch = coming.result()
    return count


def _batches(made: Iterable[Row]) -> Iterator[list[Row]]:
    batch, chars = [], 0
    for index, unit in enumerate(made):
        unit["unit_index"] = index
        batch.append(unit)
        chars += len(unit.get("text", "")) + len(str(unit.get("items") or unit.get("heading_path") or ""))
        if len(batch) == ROWS_AT_ONCE or chars > _CHARS_AT_ONCE:
            yield batch
            batch, chars = [], 0
    if batch:
        yield batch
