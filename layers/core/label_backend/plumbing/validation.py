"""From the bytes of a request to a model, or to a refusal that names the field."""

import io
import json
import re
from dataclasses import dataclass
from typing import Any

from pydantic import TypeAdapter, ValidationError
from pydantic_core import ErrorDetails

from label_backend.plumbing.errors import Code, FieldError, Invalid, Refusal
from label_backend.plumbing.messages import Text
from label_backend.plumbing.models import field_problem

MAX_JSON_BYTES = 2**20
MAX_JSON_DEPTH = 32
MAX_UPLOAD_BYTES = 4 * 2**20

UNSTORABLE = re.compile("[\0\ud800-\udfff]")
_CONTAINERS = (dict, list)
_ENGLISH = {  # Where pydantic's own words would not help.
    "model_type": "Input should be an object",
    "timezone_aware": "Give a time with its timezone, such as 2026-01-31T08:00:00+08:00",
}
_CHINESE = {
    "missing": "此字段必填",
    "extra_forbidden": "不支持此字段",
    "enum": "应为 {expected} 之一",
    "literal_error": "应为 {expected} 之一",
    "string_too_short": "至少需要 {min_length} 个字符",
    "string_too_long": "最多 {max_length} 个字符",
    "string_pattern_mismatch": "应符合格式 {pattern}",
    "too_short": "至少需要 {min_length} 项",
    "too_long": "最多 {max_length} 项",
    "greater_than_equal": "不能小于 {ge}",
    "greater_than": "须大于 {gt}",
    "less_than_equal": "不能大于 {le}",
    "timezone_aware": "时间须带时区，例如 2026-01-31T08:00:00+08:00",
    "json_invalid": "不是有效的 JSON：{error}",
}
_CHINESE_TYPES = {
    "string": "应为字符串",
    "int": "应为整数",
    "float": "应为数字",
    "finite": "应为有限的数字",
    "bool": "应为 true 或 false",
    "list": "应为数组",
    "model": "应为对象",
    "datetime": "应为 ISO 8601 格式的时间",
    "is": "应为文件",
}


@dataclass(frozen=True)
class UploadedFile:
    name: str
    content: bytes


def validate[T](adapter: TypeAdapter[T], value: object, name: str = "body") -> T:
    _check_plain_data(value, (), name)
    try:
        return adapter.validate_python(value)
    except ValidationError as error:
        raise Invalid(FieldError(_dotted(item["loc"], name), _describe(item)) for item in error.errors()) from None


def parse_json(raw: bytes | str, name: str = "body") -> Any:
    """An empty body counts as `{}`, for the routes whose fields are all optional."""
    if len(raw) > MAX_JSON_BYTES:
        raise Refusal(
            Code.TOO_LARGE,
            "The JSON is over the limit of 1 MiB. Send less at once; for evidence, send offsets without snippets.",
            "JSON 超过 1 MiB 的上限。请减少单次提交的内容；证据可以只传偏移量，不传原文。",
        )
    return json_file(raw, name) if raw.strip() else {}


def json_file(raw: bytes | str, name: str) -> Any:
    try:
        return json.loads(raw)
    except RecursionError:
        raise _too_deep(name) from None
    except json.JSONDecodeError as error:
        raise Invalid.field(
            name,
            f"Not valid JSON at line {error.lineno}, column {error.colno}: {error.msg}",
            f"不是有效的 JSON：第 {error.lineno} 行第 {error.colno} 列有误",
        ) from None
    except UnicodeDecodeError:
        raise Invalid.field(name, "JSON must be sent as UTF-8", "JSON 须使用 UTF-8 编码") from None
    except ValueError:
        raise Invalid.field(name, "A number has too many digits", "数字位数过多") from None


def json_field(value: object) -> object:
    """For a field of a form that holds JSON."""
    if not isinstance(value, str):
        return value
    try:
        return json.loads(value)
    except (ValueError, RecursionError):
        raise field_problem("Not valid JSON", "不是有效的 JSON") from None


def parse_form(raw: bytes, content_type: str) -> dict[str, object]:
    import multipart  # Only one route takes a form.

    media_type, options = multipart.parse_options_header(content_type)
    if media_type != "multipart/form-data":
        raise Invalid.field("file", "Send it as multipart/form-data", "请以 multipart/form-data 方式上传")
    fields: dict[str, object] = {}
    try:
        for part in multipart.MultipartParser(io.BytesIO(raw), options.get("boundary", ""), spool_limit=len(raw)):
            if part.size > MAX_UPLOAD_BYTES:
                raise Refusal(
                    Code.TOO_LARGE,
                    "The file is over the limit of 4 MiB. Send larger ones with /api/source/upload-url.",
                    "文件超过 4 MiB 的上限，更大的文件请通过 /api/source/upload-url 上传。",
                )
            if part.name in fields:
                raise Invalid.field("body", f"{part.name!r} is given twice; send one", f"{part.name!r} 只能提供一次")
            if part.filename:
                _check_plain_data(part.filename, (), "file")
                fields[part.name] = UploadedFile(part.filename, part.raw)
            elif part.size:  # A browser sends the fields that were left empty too.
                fields[part.name] = part.value
    except (multipart.MultipartError, UnicodeDecodeError, LookupError):
        raise Invalid.field(
            "body",
            "The form is malformed, or its names and fields are not UTF-8",
            "表单格式有误，或其字段不是 UTF-8 编码",
        ) from None
    return fields


def _check_plain_data(value: object, path: tuple[str | int, ...], name: str) -> None:
    """Refuse, in any field, what PostgreSQL cannot store."""
    if isinstance(value, str):
        if UNSTORABLE.search(value):
            raise Invalid.field(
                _dotted(path, name),
                "Holds a NUL or half of a surrogate pair; remove that character",
                "含有 NUL 或不完整的代理对字符，请删除该字符",
            )
    elif isinstance(value, _CONTAINERS):
        if len(path) >= MAX_JSON_DEPTH:
            raise _too_deep(name)
        if isinstance(value, dict):
            _check_plain_data("".join(map(str, value)), path, name)
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            if isinstance(item, _CONTAINERS) or (isinstance(item, str) and UNSTORABLE.search(item)):
                _check_plain_data(item, (*path, key), name)


def _too_deep(name: str) -> Invalid:
    return Invalid.field(
        name, f"Nested deeper than the limit of {MAX_JSON_DEPTH}", f"嵌套超过 {MAX_JSON_DEPTH} 层的上限"
    )


def _dotted(path: tuple[str | int, ...], whole: str) -> str:
    return ".".join(str(step)[:100] for step in path) or whole


def _describe(error: ErrorDetails) -> Text:
    kind, context = error["type"], error.get("ctx", {})
    if kind == "bilingual":
        return Text(context["en"], context["zh"])
    english = _ENGLISH.get(kind, error["msg"])
    chinese = _CHINESE.get(kind) or _CHINESE_TYPES.get(kind.partition("_")[0], "取值无效")
    return Text(english, chinese.format_map(context).replace("' or '", "'、'").replace("', '", "'、'"))
