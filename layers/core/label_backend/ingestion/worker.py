"""Reads an upload, keeps the original, and stores its canonical text and units."""

import hashlib

from label_backend.config import keys as settings
from label_backend.config import service as config
from label_backend.plumbing import jobs
from label_backend.plumbing.database import Row, Tx, transaction
from label_backend.plumbing.errors import Code, Refusal
from label_backend.plumbing.identity import Caller
from label_backend.plumbing.leases import Lease, Worker
from label_backend.plumbing.logs import logger
from label_backend.plumbing.messages import Text
from label_backend.plumbing.storage import SOURCE_BUCKET
from label_backend.sources import keys, states, store
from label_backend.sources import service as sources
from label_backend.sources.models import TaskType
from label_backend.tasks import creation
from label_media import segments
from label_media.errors import Unreadable
from label_media.text import Document, read_text


def job_for_upload(key: str) -> int | None:
    """The job that an S3 event for this key starts. None if the event is a repeat."""
    ids = keys.parse_incoming(key)
    if ids is None:
        logger.warning("An object that no upload made is left alone", key=key)
        return None
    company_id, source_id = ids
    with transaction(company_id) as tx:
        sources.wait_for_upload(tx, source_id)
        job_id = jobs.open_job_id(tx, jobs.JobKind.INGEST, source_id)
        rolled_back = store.find(tx, source_id) is None
    if rolled_back:
        SOURCE_BUCKET.delete(key)
    return job_id


def _ingest(lease: Lease) -> None:
    with lease.step() as tx:
        source = sources.find(tx, lease.target_id, lock=True)
        store.update(tx, source["id"], ingest_status=states.BEGIN_INGESTION.apply(source["ingest_status"]))
        limit = int(config.value(tx, settings.SEGMENT_CHARS, source["project_id"]))
    content = SOURCE_BUCKET.get(keys.incoming(source))
    SOURCE_BUCKET.put(keys.original(source), content)
    with lease.step() as tx:
        store.update(tx, source["id"], original_path=keys.original(source))
    try:
        document = read_text(content, lease.payload["encoding"])
    except Unreadable as error:
        raise Refusal(Code.INVALID_TYPE, error.en, error.zh) from error
    units = list(segments.cut(document.text, limit))
    # A retry writes the same bytes, so it never changes what a task refers to.
    SOURCE_BUCKET.put(keys.canonical_text(source), document.text.encode(), "text/plain; charset=utf-8")
    with lease.last_step() as tx:
        source = _complete(tx, source, hashlib.sha256(content).hexdigest(), document, units)
        if lease.payload["create_tasks"] and source["duplicate_of"] is None:
            creation.create_for(
                tx, Caller(**lease.payload["caller"]), source, TaskType(lease.payload["create_tasks"]), None
            )


def _complete(tx: Tx, source: Row, sha256: str, document: Document, units: list[segments.Segment]) -> Row:
    duplicate_of = store.first_with_content(tx, source["project_id"], sha256)
    source = sources.find(tx, source["id"], lock=True)
    store.insert_units(tx, source["id"], units)
    if document.is_doubtful:
        store.set_warning(tx, source["id"], "encoding", "ENCODING_DOUBTFUL", _doubt(document.encoding))
    tx.after_commit.append(lambda: SOURCE_BUCKET.delete(keys.incoming(source)))
    return store.update(
        tx,
        source["id"],
        ingest_status=states.COMPLETE_INGESTION.apply(source["ingest_status"]),
        file_path=keys.canonical_text(source),
        encoding=document.encoding,
        sha256=sha256,
        duplicate_of=duplicate_of,
        unit_count=len(units),
    )


def _doubt(encoding: str) -> Text:
    return Text(
        f"The file is not valid UTF-8, and {encoding} is only a guess. If the text looks garbled, delete this source "
        "and upload it again with its `encoding`; utf-8 will name a damaged byte.",
        f"该文件不是有效的 UTF-8，{encoding} 只是推测。如果文本是乱码，请删除这份资料，指明 encoding 后重新上传；"
        "指明 utf-8 可查出损坏的字节。",
    )


def _show_failure(tx: Tx, lease: Lease, cause: Text) -> None:
    source = store.find(tx, lease.target_id, lock=True)
    assert source is not None
    if source["deleted_at"]:  # Its removal may have run before this worker wrote its files.
        SOURCE_BUCKET.delete(*keys.every_key(source))
        return
    status = states.FAIL_INGESTION.apply(source["ingest_status"])
    store.update(tx, source["id"], ingest_status=status, error_message=cause)
    if source["original_path"]:
        tx.after_commit.append(lambda: SOURCE_BUCKET.delete(keys.incoming(source)))


INGEST = Worker(_ingest, _show_failure)
