import codecs
from enum import auto
from typing import Annotated, Any

from pydantic import InstanceOf, StringConstraints, WithJsonSchema, field_validator

from label_backend.plumbing.choices import Choice
from label_backend.plumbing.models import ClosedModel, Message, Model, TextId, Time, field_problem
from label_backend.plumbing.paging import PageQuery
from label_backend.plumbing.validation import UploadedFile

MAX_NAME_CHARS = 255
# Python counts these as text encodings, but no file is saved in them, and some take quadratic time.
_NOT_FOR_FILES = {"idna", "punycode", "unicode-escape", "raw-unicode-escape"}


class DataType(Choice):
    TEXT = auto()
    IMAGE = auto()
    VIDEO = auto()


class TaskType(Choice):
    AI_ASSISTED = auto()
    MANUAL = auto()


class SourceStatus(Choice):
    PENDING = auto()
    PREPROCESSING = auto()
    EXTRACTING = auto()
    QA_REVIEW = auto()
    APPROVED = auto()


class IngestStatus(Choice):
    UPLOADING = auto()
    PROCESSING = auto()
    COMPLETED = auto()
    PARTIAL_FAILED = auto()
    FAILED = auto()


class SourceWarning(Model):
    type: str
    code: str
    reason: Message


class Source(Model):
    id: int
    project_id: int
    title: str
    file_name: str
    file_path: str | None
    """The key of the canonical text, once it is ingested."""
    file_size: int
    mime_type: str
    data_type: DataType
    status: SourceStatus
    ingest_status: IngestStatus
    error_message: Message | None
    warnings: list[SourceWarning]
    encoding: str | None
    width: int | None
    height: int | None
    unit_count: int
    parent_source_id: int | None
    duplicate_of: int | None
    uploader_id: int
    created_at: Time


class SourceDetail(Source):
    download_url: str | None
    """The original, for an hour."""
    content_url: str | None
    """The canonical text, for an hour."""


class Unit(Model):
    text: str
    start: int
    """Where the text begins in the canonical text, in code points."""
    page: int | None
    heading_path: list[str] | None


class Upload(ClosedModel):
    file: Annotated[InstanceOf[UploadedFile], WithJsonSchema({"type": "string", "format": "binary"})]
    data_type: DataType | None = None
    title: Annotated[str, StringConstraints(strip_whitespace=True, max_length=MAX_NAME_CHARS)] | None = None
    project_id: TextId | None = None
    encoding: Annotated[str, StringConstraints(strip_whitespace=True, max_length=40)] | None = None
    create_tasks: TaskType | None = None

    @field_validator("file", mode="before")
    @classmethod
    def is_a_named_file(cls, file: Any) -> Any:
        if not isinstance(file, UploadedFile):
            raise field_problem(
                "Must be a file with a name; with curl, write file=@NAME",
                "须为带文件名的文件；用 curl 时请写 file=@文件名",
            )
        if len(file.name) > MAX_NAME_CHARS:
            raise field_problem(f"Its name is over {MAX_NAME_CHARS} characters", f"文件名超过 {MAX_NAME_CHARS} 个字符")
        return file

    @field_validator("encoding")
    @classmethod
    def is_a_text_encoding(cls, name: str | None) -> str | None:
        try:
            "a".encode(name or "utf-8")
            known = codecs.lookup(name or "utf-8").name not in _NOT_FOR_FILES
        except (LookupError, UnicodeError):
            known = False
        if not known:
            raise field_problem(
                "Not a known encoding; try utf-8, gb18030, big5 or utf-16",
                "未知的编码；可尝试 utf-8、gb18030、big5 或 utf-16",
            )
        return name or None


class SourceQuery(PageQuery):
    project_id: TextId | None = None
    status: SourceStatus | None = None
    data_type: DataType | None = None
    ingest_status: IngestStatus | None = None
    q: Annotated[str, StringConstraints(strip_whitespace=True, max_length=MAX_NAME_CHARS)] | None = None
    """Part of a title or file name, in any case."""
