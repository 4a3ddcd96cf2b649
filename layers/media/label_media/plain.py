"""Plain text and Markdown. The canonical text is the file's own, marks and all."""

import re
from itertools import accumulate, pairwise

from markdown_it import MarkdownIt

from label_media import limits
from label_media.documents import Document, Heading
from label_media.text import TextFile, canonical

# Its closing line would otherwise underline a heading.
_FRONT_MATTER = re.compile(r"---\n[\w-]+ ?:.*?\n---\n", re.DOTALL)
_TITLE_CHARS = 1000


def read_text(file: TextFile) -> Document:
    return Document(_whole(file))


def read_markdown(file: TextFile) -> Document:
    text = _whole(file)
    front_matter = _FRONT_MATTER.match(text)
    body = front_matter.end() if front_matter else 0
    line_starts = list(accumulate((len(line) + 1 for line in text[body:].split("\n")), initial=body))
    inline = MarkdownIt()
    headings = []
    for token, content in pairwise(MarkdownIt().disable("inline").parse(text[body:])):
        if token.type == "heading_open" and token.level == 0 and token.map:
            (parsed,) = inline.parseInline(content.content[:_TITLE_CHARS])
            words = (
                part.content or " " * part.type.endswith("break")
                for part in parsed.children or ()
                if part.type != "html_inline"
            )
            if title := " ".join("".join(words).split()):
                headings.append(Heading(line_starts[token.map[0]], line_starts[token.map[1]], int(token.tag[1]), title))
    return Document(text, headings)


def _whole(file: TextFile) -> str:
    text = file.read()
    limits.check_chars(len(text))
    return canonical(text)
