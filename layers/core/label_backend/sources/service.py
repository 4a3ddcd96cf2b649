from dataclasses import asdict
from pathlib import PureWindowsPath

from label_backend.plumbing import jobs
from label_backend.plumbing.database import Row, Tx
from label_backend.plumbing.errors import Code, NotFound, Refusal
from label_backend.plumbing.identity import Caller, Role
from label_backend.plumbing.messages import Text
from label_backend.plumbing.paging import Page
from label_backend.plumbing.storage import SOURCE_BUCKET
from label_backend.projects import service as projects
from label_backend.sources import keys, store
from label_backend.sources.models import DataType, Source, SourceDetail, SourceQuery, Upload

_NOUN = Text("source", "资料")
_TEXT_TYPES = {
    "": "text/plain",
    ".txt": "text/plain",
    ".text": "text/plain",
    ".md": "text/markdown",
    ".markdown": "text/markdown",
}


def upload(tx: Tx, caller: Caller, form: Upload) -> Source:
    if form.create_tasks and caller.role is not Role.ADMIN:
        raise Refusal(
            Code.FORBIDDEN,
            "Only an ADMIN may use createTasks. Leave it out.",
            "只有管理员可以使用 createTasks，请去掉此项。",
        )
    name = PureWindowsPath(form.file.name)  # Some clients send a whole path, with either kind of slash.
    source = store.insert(
        tx,
        project_id=projects.resolve(tx, form.project_id),
        uploader_id=caller.user_id,
        title=form.title or name.stem or form.file.name,
        file_name=name.name or form.file.name,
        file_size=len(form.file.content),
        mime_type=_text_type(name.suffix.lower(), form.data_type),
        data_type=DataType.TEXT,
        bucket_name=SOURCE_BUCKET.name,
    )
    order = {"encoding": form.encoding, "create_tasks": form.create_tasks, "caller": asdict(caller)}
    jobs.record(tx, jobs.JobKind.INGEST, source["id"], order)
    wait_for_upload(tx, source["id"])
    SOURCE_BUCKET.put(keys.incoming(source), form.file.content)
    return Source.model_validate(source)


def wait_for_upload(tx: Tx, source_id: int) -> None:
    """The S3 event can overtake the upload's commit. Both take this lock, so the event waits for the row."""
    tx.lock("upload", source_id)


def get(tx: Tx, caller: Caller, source_id: int) -> SourceDetail:
    source = find(tx, source_id)
    if _only_from(caller) not in (None, source["uploader_id"]):
        raise NotFound(_NOUN, source_id)
    original, canonical = source["original_path"], source["file_path"]
    return SourceDetail(
        **source,
        download_url=original and SOURCE_BUCKET.link(original, save_as=source["file_name"]),
        content_url=canonical and SOURCE_BUCKET.link(canonical),
    )


def list_sources(tx: Tx, caller: Caller, query: SourceQuery) -> Page[Source]:
    return store.page(tx, query, uploader_id=_only_from(caller))


def find(tx: Tx, source_id: int, *, lock: bool = False) -> Row:
    """Whatever changes a source's stage or deletes it takes this lock, before that of any task."""
    source = store.find(tx, source_id, lock=lock)
    if source is None or source["deleted_at"]:
        raise NotFound(_NOUN, source_id)
    return source


def _only_from(caller: Caller) -> int | None:
    return caller.user_id if caller.role is Role.UPLOADER else None


def _text_type(suffix: str, stated: DataType | None) -> str:
    if suffix not in _TEXT_TYPES or stated not in (None, DataType.TEXT):
        kind = suffix if suffix not in _TEXT_TYPES else stated
        raise Refusal(
            Code.INVALID_TYPE,
            f"{kind} files cannot be read. Upload plain text (.txt) or Markdown (.md).",
            f"无法读取 {kind} 文件。请上传纯文本（.txt）或 Markdown（.md）。",
        )
    return _TEXT_TYPES[suffix]
