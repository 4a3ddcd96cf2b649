"""A sample as each trainer reads it."""

import re

from label_backend.exports.models import Format
from label_backend.plumbing.database import Row
from label_backend.samples import glm

# LLaMA-Factory counts these against a line's media. With a space, each still means the same in HTML.
_PLACEHOLDERS = re.compile("<(image|video|audio)>")


def line(batch_format: Format, question: str, answer: str, system: str, image: str | None, has_pictures: bool) -> Row:
    """`image` is a data: URL for GLM, and a path in the archive for the others."""
    if batch_format == Format.GLM:
        return glm.conversation(question, answer, system, image)
    if batch_format == Format.GLM_LOCAL:
        conversation = glm.conversation(question, answer, "" if image else system)
        if image:  # Its script looks for the picture in the first message.
            conversation["messages"][0]["image"] = image
        return conversation
    question, answer, system = (_PLACEHOLDERS.sub(r"<\1 >", text) for text in (question, answer, system))
    conversation = glm.conversation(f"<image>{question}" if image else question, answer, system)
    # A column that its index names must be on every line.
    return conversation | {"images": [image] if image else []} if has_pictures else conversation


def with_evidence(question: str, facts: list[Row]) -> str:
    """The cited passages come first, in the document's order, and words that two of them share only once."""
    passages: list[str] = []
    reached = -1
    quoted = (fact["evidence"] for fact in facts if "span" in fact["evidence"])
    for evidence in sorted(quoted, key=lambda evidence: evidence["span"]["start"]):
        start, end = evidence["span"]["start"], evidence["span"]["end"]
        if start <= reached:
            passages[-1] += evidence["text"][reached - start :]
        else:
            passages.append(evidence["text"])
        reached = max(reached, end)
    return "\n".join(passage.strip() for passage in passages) + f"\n\n{question}" if passages else question


def dataset_info(file_names: list[str], has_pictures: bool) -> Row:
    """LLaMA-Factory's index of a folder's data sets."""
    tags = {"role_tag": "role", "content_tag": "content"} | {
        f"{role}_tag": role for role in ("user", "assistant", "system")
    }
    columns = {"messages": "messages"} | ({"images": "images"} if has_pictures else {})
    return {
        name.removesuffix(".jsonl"): {"file_name": name, "formatting": "sharegpt", "columns": columns, "tags": tags}
        for name in file_names
    }
