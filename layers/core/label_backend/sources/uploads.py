"""Both ways of uploading end in an object under incoming/, whose S3 event starts ingestion."""

from dataclasses import asdict
from pathlib import PurePosixPath

from label_backend.plumbing import jobs
from label_backend.plumbing.database import Row, Tx
from label_backend.plumbing.errors import Code, Refusal
from label_backend.plumbing.identity import Caller, Role
from label_backend.plumbing.storage import SOURCE_BUCKET
from label_backend.projects import service as projects
from label_backend.sources import formats, keys, store
from label_backend.sources.models import Source, Upload, UploadOptions, UploadRequest, UploadTicket


def upload(tx: Tx, caller: Caller, form: Upload) -> Source:
    source = _announce(tx, caller, form.file.name, len(form.file.content), form)
    wait_for_upload(tx, source["id"])
    SOURCE_BUCKET.put(keys.incoming(source), form.file.content)
    return Source.model_validate(source)


def request_upload(tx: Tx, caller: Caller, request: UploadRequest) -> UploadTicket:
    source = _announce(tx, caller, request.file_name, request.file_size, request)
    return UploadTicket(source=source, **SOURCE_BUCKET.upload_form(keys.incoming(source), request.file_size))


def wait_for_upload(tx: Tx, source_id: int) -> None:
    """The S3 event can overtake the upload's commit. Both take this lock, so the event waits for the row."""
    tx.lock("upload", source_id)


def _announce(tx: Tx, caller: Caller, file_name: str, size: int, options: UploadOptions) -> Row:
    if options.create_tasks and caller.role is not Role.ADMIN:
        raise Refusal(
            Code.FORBIDDEN,
            "Only an ADMIN may use createTasks. Leave it out.",
            "只有管理员可以使用 createTasks，请去掉此项。",
        )
    name = PurePosixPath(file_name.replace("\\", "/").rpartition("/")[2])  # Some clients send a whole path.
    suffix = name.suffix.lower().strip()
    file_format = formats.for_name(suffix, options.data_type)
    formats.check_size(file_format.data_type, size)
    asked = options.model_dump(
        mode="json", by_alias=False, include={"encoding", "text_field", "data_type", "create_tasks", "related_docs"}
    )
    source = store.insert(
        tx,
        project_id=projects.require_open(tx, options.project_id),
        uploader_id=caller.user_id,
        title=options.title or name.stem or file_name,
        file_name=name.name or file_name,
        file_size=size,
        mime_type=file_format.media_type,
        data_type=file_format.data_type,
        bucket_name=SOURCE_BUCKET.name,
        ingest_options=asked | {"caller": asdict(caller), "type_is_guessed": not formats.is_known(suffix)},
    )
    jobs.record(tx, jobs.JobKind.INGEST, source["id"])
    return source
