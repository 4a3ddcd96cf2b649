import pytest

from tests.support.api import invalid, refused
from tests.support.company import TEXT, WORKS_AT

BARE = {"subject": "张三", "predicate": "任职于", "object": "华为"}


def span(start, end):
    return {"start": start, "end": end}


@pytest.mark.parametrize(
    ("given", "snippet", "offset"),
    [
        ({"sourceSnippet": "华为"}, "华为", span(7, 9)),
        ({"sourceOffset": span(10, 12)}, "华为", span(10, 12)),
        ({"source_snippet": "华为", "source_offset": span(10, 12)}, "华为", span(10, 12)),
        ({"sourceSnippet": "", "sourceOffset": span(0, 1)}, "😀", span(0, 1)),
        ({"sourceOffset": span(0, len(TEXT))}, TEXT, span(0, len(TEXT))),
    ],
)
def test_the_missing_half_is_filled_in_by_code_points(company, given, snippet, offset):
    saved = company.annotator.put(f"extraction/{company.claimed()}", items=[BARE | given])
    assert saved["items"] == [BARE | {"sourceSnippet": snippet, "sourceOffset": offset}]


def test_bad_items_are_named_and_the_draft_stays(company):
    path = f"extraction/{company.claimed()}"
    company.annotator.put(path, items=[WORKS_AT])
    before = company.snapshot()
    for change, field in [
        ({"sourceSnippet": "张三任职于腾讯"}, "sourceSnippet"),
        ({"sourceSnippet": "张三任职于华为", "sourceOffset": span(3, 10)}, "sourceOffset"),  # Counted in UTF-16.
        ({"sourceOffset": span(2, len(TEXT) + 1)}, "sourceOffset"),
        ({"sourceOffset": span(5, 5)}, "sourceOffset"),
        ({"sourceOffset": span(1, 2)}, "sourceOffset"),
        ({"sourceOffset": span(-1, 2)}, "sourceOffset.start"),
        ({"sourceOffset": span(True, 2)}, "sourceOffset.start"),
        ({"objectOffset": span(16, 18)}, "objectOffset"),
        ({"subject": "  "}, "subject"),
    ]:
        for method, target in (("PUT", path), ("POST", f"{path}/submit")):
            with invalid(f"items.1.{field}"):
                company.annotator.call(method, target, json={"items": [WORKS_AT, BARE | change]})
    assert company.snapshot() == before


def test_evidence_is_required_only_at_submit(company):
    path = f"extraction/{company.claimed()}"
    assert company.annotator.put(path, items=[WORKS_AT, BARE])["items"][1] == BARE
    with invalid("items.1.sourceSnippet"):
        company.annotator.post(f"{path}/submit")


def test_submitting_nothing_must_be_meant(company):
    path = f"extraction/{company.claimed()}"
    with invalid("items", saying="nothingToLabel"):
        company.annotator.post(f"{path}/submit")
    company.annotator.put(path, items=[WORKS_AT])
    with invalid("nothingToLabel"):
        company.annotator.post(f"{path}/submit", nothingToLabel=True)
    assert company.annotator.post(f"{path}/submit", items=[], nothingToLabel=True)["task"]["status"] == "SUBMITTED"


def test_the_limits_on_items_and_evidence(company):
    path = f"extraction/{company.claimed(company.task('字' * 2000))}"
    assert len(company.annotator.put(path, items=[BARE | {"sourceOffset": span(0, 500)}] * 1000)["items"]) == 1000
    with invalid("items", saying="1000"):
        company.annotator.put(path, items=[BARE] * 1001)
    with refused(413, "TOO_LARGE", saying="500,000"):
        company.annotator.put(path, items=[BARE | {"sourceOffset": span(0, 501)}] * 1000)
