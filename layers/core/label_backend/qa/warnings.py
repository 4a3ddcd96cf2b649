"""What a reviewer should look at twice. Found afresh at each reading, since other tasks' pairs come and go."""

import re
from collections.abc import Iterator, Sequence

from label_backend.facts.models import Fact, ImageFact
from label_backend.plumbing.database import Row, Tx
from label_backend.plumbing.folding import fold
from label_backend.plumbing.messages import Text
from label_backend.qa import store
from label_backend.qa.grounding.ground import Ground
from label_backend.qa.models import CheckedPair, Pair, PairWarning, WarningCode

_MAX_WORDS = 10
_MAX_WORD_CHARS = 100
_DOCUMENT = "(?:text|passage|paragraph|excerpt|snippet|article|document)"
_TEXT = f"(?:{_DOCUMENT}|sentence|context|information|facts?|evidence)"
_POINTS_AT_TEXT = re.compile(
    rf"\b(?:(?:above|preceding|following|given|provided|supplied) {_TEXT}|{_TEXT} (?:above|below|given|provided)"
    rf"|(?:according to|based on|in|from) (?:the|this) (?:{_DOCUMENT}|context)"
    r"(?! (?:of|on|about|titled|called|named|by)\b| ?[\"“'‘\d])"
    rf"|(?:does|did) (?:the|this) {_DOCUMENT}|(?:the|this) {_DOCUMENT} (?:says|states|mentions|describes|does not)"
    r"|(?:mentioned|described|stated|listed|shown|noted) (?:above|earlier)|aforementioned|above-mentioned)\b"
    r"|(?<![以网线皇])上文(?![化学艺明物件字章库])|(?<![天地])下文(?![化学艺明物件字章])|前文(?![化学艺明物件])|上述|如上所述"
    r"|(?<![\u3400-\u9fff])(?:本文(?![化学艺明物件])|文中|原文中?(?=[提说指写,，])|[文材资][章料](?:中|里|提到|显示))"
    r"|(?:根据|依据|按照|结合|据|从|在)(?:本文|该文|原文|文中|文章|文本|材料|资料|短文|段落)(?=[,，中里的内可所])"
    r"|(?:以上|上面的?|给定的?|所给的?|提供的|这段|这篇|本段)(?:文[字本章]|内容|材料|资料|信息|段落|事实|话)",
    re.IGNORECASE,
)


def checked(tx: Tx, task: Row, pairs: Sequence[Pair], facts: Sequence[Fact | ImageFact]) -> list[CheckedPair]:
    ground, found = Ground(), []
    for pair, repeat in zip(pairs, _repeats(tx, task, pairs, facts), strict=True):
        cited = [facts[index] for index in dict.fromkeys(pair.item_indexes)]
        warnings = (_ungrounded(ground.unsupported(pair.question, pair.answer, cited)), repeat, _needs_context(pair))
        withdrawn = any(fact.retracted for fact in cited)
        found.append(CheckedPair(**dict(pair), warnings=filter(None, warnings), withdrawn=withdrawn))
    return found


def _ungrounded(words: list[str]) -> PairWarning | None:
    if not (words := [word[:_MAX_WORD_CHARS] for word in words[:_MAX_WORDS]]):
        return None
    reason = Text(
        f"Not in the cited facts or their evidence: {', '.join(words)}.",
        f"所引用的事实及其证据中没有：{'、'.join(words)}。",
    )
    return PairWarning(code=WarningCode.UNGROUNDED, reason=reason, words=words)


def _needs_context(pair: Pair) -> PairWarning | None:
    if not (found := _POINTS_AT_TEXT.search(pair.question) or _POINTS_AT_TEXT.search(pair.answer)):
        return None
    reason = Text(
        f"“{found[0]}” points at a text that the model will not see. Name what is meant.",
        f"“{found[0]}”指向模型看不到的文本，请写明所指的对象。",
    )
    return PairWarning(code=WarningCode.NEEDS_CONTEXT, reason=reason, words=[found[0]])


def _repeats(
    tx: Tx, task: Row, pairs: Sequence[Pair], facts: Sequence[Fact | ImageFact]
) -> Iterator[PairWarning | None]:
    firsts: dict[tuple[int, object], int] = {}
    samples = store.earlier_samples(tx, task, [pair.question for pair in pairs])
    for index, (pair, sample) in enumerate(zip(pairs, samples, strict=True)):
        cited = set(pair.item_indexes)
        # A picture's questions can be alike, since each is shown with its own crop.
        only = facts[min(cited)] if len(cited) == 1 else None
        crop = only.bbox.edges if isinstance(only, ImageFact) and only.bbox else None
        if any(facts[place].retracted for place in cited):
            yield None
        elif (first := firsts.setdefault((sample["key"], crop), index)) != index:
            yield _duplicate(Text(f"Pair {first + 1} here", f"此处第 {first + 1} 对"), pair, pairs[first].answer)
        elif sample["id"]:
            yield _duplicate(Text(f"Sample {sample['id']}", f"样本 {sample['id']} "), pair, sample["answer"])
        else:
            yield None


def _duplicate(other: Text, pair: Pair, answer: str) -> PairWarning:
    agrees = fold(answer) == fold(pair.answer)
    how = Text("the same answer", "答案也相同") if agrees else Text("another answer", "但答案不同")
    reason = Text(f"{other.en} has the same question, with {how.en}.", f"{other.zh}的问题与此相同，{how.zh}。")
    return PairWarning(code=WarningCode.DUPLICATE, reason=reason)
