"""From a text file's bytes to canonical text: no BOM, LF line ends, no NUL."""

import codecs
from dataclasses import dataclass

import chardet

from label_media.errors import Unreadable

# What users' editors write. A longer list makes short Chinese texts easier to mistake.
_ENCODINGS = (
    "ascii",
    "utf-8",
    "utf-8-sig",
    "utf-16",
    "utf-16-le",
    "utf-16-be",
    "gb18030",
    "big5",
    "cp932",
    "cp949",
    "cp1252",
)
# UTF-8 with one damaged byte is read as something else, and scores 0.1 or less. So can a few words of real GBK.
_SURE_ENOUGH = 0.11


@dataclass(frozen=True)
class Document:
    text: str
    encoding: str
    is_doubtful: bool


def read_text(content: bytes, encoding: str | None = None) -> Document:
    is_doubtful = False
    if encoding is None:
        guess = chardet.detect(content, max_bytes=len(content) or 1, include_encodings=_ENCODINGS)
        encoding, is_doubtful = guess["encoding"], guess["confidence"] < _SURE_ENOUGH
    if encoding is None:
        raise Unreadable(
            "The file looks like binary data, not text: it holds control characters, or begins like another format "
            '(as "BMW" does like a bitmap). If it is text, upload it again with `encoding`, such as utf-8.',
            "该文件看起来不是文本：它含有控制字符，或开头与其他格式相同（如“BMW”与位图）。"
            "如果确是文本，请用 encoding 指明编码（如 utf-8）后重新上传。",
        )
    try:
        text = content.decode(encoding)
        text.encode()  # Some codecs let half a surrogate pair through.
    except UnicodeError as error:
        place = getattr(error, "start", 0)
        raise Unreadable(
            f"The file is not valid {encoding} at byte {place}. Repair it there, or name its real `encoding`.",
            f"文件第 {place} 字节处不是有效的 {encoding} 编码。请修复该处，或用 encoding 指明实际编码。",
        ) from None
    text = text.replace("\0", "").lstrip("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
    if not text.strip():
        raise Unreadable("The file is empty. Upload one that holds text.", "文件是空的，请上传有文字内容的文件。")
    name = codecs.lookup(encoding).name
    return Document(text, "utf-8" if name == "ascii" else name, is_doubtful)
