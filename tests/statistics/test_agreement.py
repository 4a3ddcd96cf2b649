"""Each expected figure is worked out by hand."""

import pytest

from tests.support import files
from tests.support.company import WEARS, fact
from tests.support.people import hired, submitted_by_all

A, B, C = fact("张三", "任职于", "华为"), fact("华为", "位于", "深圳"), fact("张三", "位于", "深圳")


def counts(score):
    return score["shared"], score["onlyFirst"], score["onlySecond"]


def box(x, width=20, **words):
    return WEARS | words | {"bbox": {"x": x, "y": 0, "width": width, "height": 10}}


def test_triples_by_pair_by_predicate_and_by_person(company):
    first, second, third = people = hired(company, 3)
    respelt = A | {"subject": " 张 三", "sourceSnippet": "张三任职于华为。", "subjectType": "人"}
    submitted_by_all(company, people, [A, B], [respelt, A, C], [B])
    submitted_by_all(company, people, [A], [A | {"qualifiers": [{"name": "年份", "value": "2020"}]}])
    submitted_by_all(company, people, [], [])
    found = company.reviewer.get("stats/agreement")

    pairs = {(pair["first"]["id"], pair["second"]["id"]): pair for pair in found["pairs"]}
    assert {ids: (counts(pair), pair["comparisons"]) for ids, pair in pairs.items()} == {
        (first.id, second.id): ((1, 2, 2), 3),
        (first.id, third.id): ((1, 1, 0), 1),
        (second.id, third.id): ((0, 2, 1), 1),
    }
    assert [pair["f1"] for pair in pairs.values()] == pytest.approx([2 / 6, 2 / 3, 0])
    assert found["overall"]["f1"] == pytest.approx(4 / 12)
    assert {one["predicate"]: one["f1"] for one in found["predicates"]} == pytest.approx(
        {"任职于": 2 / 6, "位于": 2 / 6}
    )
    assert [counts(one["withOthers"]) for one in found["people"]] == [(2, 3, 2), (1, 4, 3), (1, 1, 3)]

    def behind(**query):
        return company.reviewer.every("stats/agreement/units", **query)

    assert (len(behind()), len(behind(differing=True)), len(behind(userId=third.id))) == (5, 4, 2)
    (unit,) = behind(userId=second.id, otherUserId=third.id, predicate="位于")
    claims = [(claim["item"]["subject"], claim["userIds"]) for claim in unit["sideBySide"]["claims"]]
    assert sorted(claims) == sorted([("张三", [second.id]), ("华为", [third.id])])
    company.stack.sweep()
    assert company.reviewer.get("stats/agreement") == found
    assert company.reviewer.get("stats/agreement", projectId=company.add_project())["overall"]["f1"] is None


def test_boxes_match_one_to_one_from_half_of_their_union(company):
    # 0..20 and 5..25 share 15 of 25. 50..70 and 57..77 share 13 of 27. 100..120 and 100..110 share exactly half.
    ours = [box(0), box(50), box(100), box(150)]
    theirs = [box(5), box(6), box(57), box(100, 10), box(150, object="hat")]
    review = submitted_by_all(company, hired(company, 2), ours, theirs, content=files.saved(), name="a.png")
    assert counts(company.reviewer.get("stats/agreement")["overall"]) == (2, 2, 3)
    assert [item["bbox"]["x"] for item in review["items"]] == [0, 100]
    disputed = [claim["item"]["bbox"]["x"] for claim in review["sideBySide"]["claims"] if len(claim["userIds"]) == 1]
    assert sorted(disputed) == [6, 50, 57, 150, 150]


def test_merged_names_count_as_one_also_in_earlier_work(company):
    people, work = hired(company, 2), ([A], [A | {"object": "华为公司"}])
    submitted_by_all(company, people, *work)
    assert company.reviewer.get("stats/agreement")["overall"]["f1"] == 0
    company.reviewer.post("graph/entities/merge", into="华为", names=["华为公司"])
    assert len(submitted_by_all(company, people, *work)["items"]) == 1
    assert counts(company.reviewer.get("stats/agreement")["overall"]) == (2, 0, 0)
    shown = [unit["sideBySide"]["claims"] for unit in company.reviewer.every("stats/agreement/units")]
    assert [[len(claim["userIds"]) for claim in claims] for claims in shown] == [[2], [2]]
    company.reviewer.post("graph/entities/split", names=["华为公司"])
    assert counts(company.reviewer.get("stats/agreement")["overall"]) == (0, 2, 2)
