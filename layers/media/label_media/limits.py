from label_media.errors import Unreadable

MAX_CHARS = 20_000_000
MAX_RECORDS = 1_000_000
MAX_PDF_PAGES = 5000
MAX_PIXELS = 120_000_000
MAX_SIDE_PIXELS = 65_500  # JPEG's own.
MAX_UNPACKED_BYTES = 500 * 2**20
MAX_XML_TAGS = 8_000_000  # Each takes some 300 bytes of memory.


def check_chars(count: int) -> None:
    if count > MAX_CHARS:
        raise Unreadable(
            f"The text is over the limit of {MAX_CHARS:,} characters. Split it into several files.",
            f"文本超过 {MAX_CHARS:,} 个字符的上限，请拆分成多个文件。",
        )


def check_records(count: int) -> None:
    if count > MAX_RECORDS:
        raise Unreadable(
            f"The file is over the limit of {MAX_RECORDS:,} records. Split it into several files.",
            f"文件超过 {MAX_RECORDS:,} 条记录的上限，请拆分成多个文件。",
        )


def check_tags(count: int) -> None:
    if count > MAX_XML_TAGS:
        raise Unreadable(
            f"The document's markup is over the limit of {MAX_XML_TAGS:,} XML tags. Split it into several files.",
            f"文档的标记超过 {MAX_XML_TAGS:,} 个 XML 标签的上限，请拆分成多个文件。",
        )


def check_pixels(width: int, height: int) -> None:
    if width * height > MAX_PIXELS or max(width, height) > MAX_SIDE_PIXELS:
        raise Unreadable(
            f"The picture is {width} × {height}, over the limit of {MAX_PIXELS // 10**6} megapixels "
            f"or {MAX_SIDE_PIXELS:,} pixels a side. Scale it down.",
            f"图像尺寸为 {width} × {height}，超过 {MAX_PIXELS // 10**4:,} 万像素"
            f"或单边 {MAX_SIDE_PIXELS:,} 像素的上限，请缩小后上传。",
        )
