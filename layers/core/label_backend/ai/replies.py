"""From what a model wrote to its answer: without its reasoning, and as data where data was asked for."""

import math
import re
from collections.abc import Iterator

import json_repair

from label_backend.ai import failures
from label_backend.plumbing.validation import MAX_JSON_DEPTH

MAX_ANSWER_CHARS = 200_000

_TAG = re.compile(r"</?(?:think|thinking|reasoning)>|◁/?think▷|\[/?THINK]", re.IGNORECASE)
_CLOSING = re.compile(r"</(?:think|thinking|reasoning)>|◁/think▷|\[/THINK]", re.IGNORECASE)
_BOXED_NUMBERS = re.compile(r"<\|begin_of_box\|>([-\d\s.,()\[\]{}<>（），]{7,200})<\|end_of_box\|>")
_MARKERS = re.compile(r"<\|(?:begin|end)_of_box\|>|</?answer>")
NUMBER = re.compile(r"-?\d+(?:\.\d+)?(?:e[-+]?\d+)?")

_JSON_START = re.compile(r"""\{\s*(?:["'“]|\w+\s*:)|\[\s*(?=\{)|^[ \t]*\[\s*(?=]\s*$)""", re.MULTILINE)
# A string ends at a quote that a delimiter follows, since models leave inner quotes unescaped.
_STRING_OR_BRACKET = re.compile(
    r"""(?P<quote>"|(?<=[\s:,{\[])')(?:\\.|[^\\])*?(?:(?P=quote)(?=\s*[,:}\]]|[ \t]*(?:\n|//))|\\?\Z)|[\[\]{}]""",
    re.DOTALL,
)


def answer_in(written: str) -> str:
    """Chat templates often open the reasoning themselves, so that only its end is in the reply."""
    kept, place = "", 0
    while (tag := _TAG.search(written, place)) and not _is_quoted(written, place, tag.start()):
        if _CLOSING.match(tag[0]):
            kept, place = "", tag.end()
        elif closing := _CLOSING.search(written, tag.end()):
            kept, place = kept + written[place : tag.start()], closing.end()
        else:
            raise failures.cut_off()
    return _unmarked(kept + written[place:])


def has_reasoning(text: str) -> bool:
    return bool(_TAG.search(text))


def entries_in(answer: str, name: str) -> list[object]:
    """The list called `name`, however it is wrapped. Its entries are not yet checked."""
    if len(answer) > MAX_ANSWER_CHARS:
        raise failures.unusable(
            f"The reply is over the limit of {MAX_ANSWER_CHARS:,} characters.",
            f"回复超过 {MAX_ANSWER_CHARS:,} 个字符的上限。",
        )
    lists = [entries for piece in _json_pieces(answer) if (entries := _entries(_repaired(piece), name)) is not None]
    if not lists:
        raise failures.unusable(
            f"The model's reply holds no JSON list of {name}.", f"模型的回复中没有 JSON 格式的 {name} 列表。"
        )
    return [entry for entries in lists for entry in entries]


def field(entry: object, *names: str) -> object:
    """The first of these that the entry has, in camelCase or snake_case."""
    if not isinstance(entry, dict):
        return None
    spelt = {str(key).replace("_", "").lower(): value for key, value in entry.items()}
    return next((spelt[name.lower()] for name in names if name.lower() in spelt), None)


def words(entry: object, *names: str) -> str | None:
    """None for what says nothing, as the dots of the form it was shown, and for what holds reasoning."""
    value = field(entry, *names)
    if type(value) is int or (type(value) is float and math.isfinite(value)):  # A year, or an amount.
        return str(value)
    if not isinstance(value, str) or has_reasoning(value) or not value.strip().strip(".…"):
        return None
    return value.strip()


def _unmarked(answer: str) -> str:
    answer = _BOXED_NUMBERS.sub(lambda box: f"[{', '.join(NUMBER.findall(box[1]))}]", answer)
    return _MARKERS.sub("", answer).strip()


def _is_quoted(text: str, begin: int, place: int) -> bool:
    """In a JSON string, as when a document speaks of such tags. A real one follows a line break or closed quotes."""
    start = _JSON_START.search(text, begin, place)
    depth, last = 0, None
    for last in _STRING_OR_BRACKET.finditer(text, start.start(), place) if start else ():
        depth += (last[0] in "[{") - (last[0] in "]}")
    return bool(depth > 0 and last and last["quote"] and last.end() == place and "\n" not in last[0])


def _json_pieces(answer: str) -> Iterator[str]:
    """The repair library would close an unfinished list without a word, and keep only the last of several values."""
    place = 0
    while start := _JSON_START.search(answer, place):
        open_brackets: list[str] = []
        last = ""
        for token in _STRING_OR_BRACKET.finditer(answer, start.start()):
            last, place = token[0], token.end()
            if last in "[{":
                open_brackets.append(last)
            elif last in "]}":
                opener = "[" if last == "]" else "{"
                while opener in open_brackets and open_brackets.pop() != opener:
                    pass
            if len(open_brackets) > MAX_JSON_DEPTH:
                raise failures.unusable("The model's JSON is nested too deep.", "模型回复的 JSON 嵌套过深。")
            if not open_brackets:
                break
        # Where only the last brace is missing, the list is whole.
        if open_brackets and not (open_brackets == ["{"] and last == "]" and _is_list_of_objects(answer, start, place)):
            raise failures.cut_off()
        yield answer[start.start() : place]


def _is_list_of_objects(answer: str, start: re.Match[str], end: int) -> bool:
    return answer[start.start() : end - 1].rstrip().endswith(("}", "[", "},"))


def _repaired(piece: str) -> object:
    try:
        return json_repair.loads(piece)
    except (ValueError, RecursionError):
        raise failures.unusable("The model's JSON is beyond repair.", "模型回复的 JSON 无法修复。") from None


def _entries(value: object, name: str) -> list[object] | None:
    if isinstance(value, list):
        return value
    if not isinstance(value, dict):
        return None
    if "subject" in value or "question" in value:  # One on each line.
        return [value]
    wrapped = [value[name]] if name in value else [item for item in value.values() if isinstance(item, list | dict)]
    return _entries(wrapped[0], name) if len(wrapped) == 1 else None
