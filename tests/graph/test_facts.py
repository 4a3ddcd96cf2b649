from unittest.mock import ANY

import pytest

from tests.support import files
from tests.support.api import download
from tests.support.company import TEXT, WEARS, fact


def test_a_fact_gives_its_place_in_the_whole_document(company):
    second = company.approved(company.tasks(2)[1])
    source = company.source_of(second)
    works_at, _ = company.reviewer.every("graph/facts")
    assert works_at == {
        "id": ANY,
        "projectId": source["projectId"],
        "subject": "张三",
        "predicate": "任职于",
        "object": "华为",
        "sourceId": source["id"],
        "taskId": second,
        "status": "ACTIVE",
        "subjectKey": "张三",
        "objectKey": "华为",
        "reviewMode": "INDEPENDENT",
        "evidence": {"text": "张三任职于华为", "span": {"start": len(TEXT) + 4, "end": len(TEXT) + 11}, "page": None},
    }
    assert download(source["contentUrl"]).decode()[len(TEXT) + 4 : len(TEXT) + 11] == "张三任职于华为"


def test_a_frames_fact_gives_its_box_its_time_and_its_crop(company):
    film = company.source(files.film(), "film.mp4")["id"]
    company.cut(film)
    company.approved(company.admin.post("tasks", sourceId=film)["taskIds"][1], [WEARS | {"modifier": "yellow"}])
    (seen,) = company.reviewer.every("graph/facts")
    assert (seen["predicate"], seen["modifier"]) == ("wears", "yellow")
    assert seen["evidence"] == {"bbox": WEARS["bbox"], "frameIndex": 30, "timeSec": 3.0}
    assert files.opened(download(seen["cropUrl"])).size == (20, 10)
    company.admin.delete(f"source/{film}", force=True)
    company.stack.work()
    assert "cropUrl" not in company.reviewer.get(f"graph/facts/{seen['id']}")


def test_a_space_between_digits_counts_and_a_final_sigma_does_not(company):
    company.approved(items=[fact("1  1/2", "is not", "11/2"), fact("ΟΔΟΣ", "is", "οδος")])
    assert [item["factCount"] for item in company.annotator.get("graph/entities")["items"]] == [1, 1, 1]


def test_names_merge_across_case_width_and_spacing(company, monkeypatch):
    spellings = [fact("Acme Corp", "makes", "anvils", subjectType="firm"), fact("Acme Corp", "Makes", "100%_")]
    spellings += [fact("ＡＣＭＥ\u3000corp", "owns", "acmecorp"), fact("Ada", "works at", "Acme  Corp")]
    first = company.source_of(company.approved(items=spellings))["id"]
    company.approved(company.task(projectId=(project_id := company.add_project())), [fact("华 为", "makes", "ﷺ" * 500)])
    company.submitted(items=[fact("Acme Corp", "makes", "nothing yet")])

    def entities(**query):
        return [tuple(item.values()) for item in company.annotator.get("graph/entities", **query)["items"]]

    def objects(**query):
        listed = company.reviewer.get("graph/facts", **query)
        assert listed["total"] == len(listed["items"])
        return [item["object"][:8] for item in listed["items"]]

    assert entities(q="a") == [("Acme Corp", "firm", 4), ("Ada", None, 1), ("anvils", None, 1)]
    assert entities(q="ａｃｍｅ C") == entities(q="A", pageSize=1) == [("Acme Corp", "firm", 4)]
    assert entities(q="a", order="desc", pageSize=1, page=2) == [("Ada", None, 1)]
    assert entities(q="华为") == entities(projectId=project_id)[1:] == [("华 为", None, 1)]
    assert (entities(q="%"), entities(q="1_"), entities(q="100%")) == ([], [], [("100%_", None, 1)])
    assert objects(entity="acme corp") == ["anvils", "100%_", "acmecorp", "Acme  Co"]
    assert objects(predicate="MAKES", sourceId=first) == objects(entity="Acme Corp", predicate="makes")
    assert (objects(entity="ﷺ" * 500), objects(entity="Acme")) == (["ﷺ" * 8], [])
    assert objects(entity="acme corp", projectId=project_id) == objects(entity="Ada", status="WITHDRAWN") == []
    assert company.annotator.get("graph/entities")["total"] == 6
    monkeypatch.setattr("label_backend.graph.entities.store.EXACT_TOTAL_LIMIT", 3)
    assert company.annotator.get("graph/entities")["totalIsEstimate"] is True


@pytest.mark.parametrize("most_from_index", [30_000, 0], ids=["by the index", "by reading in order"])
def test_facts_are_found_by_any_part_of_their_words(company, other_company, monkeypatch, most_from_index):
    monkeypatch.setattr("label_backend.sources.search_store._MOST_FROM_INDEX", most_from_index)
    items = [
        fact("苹果 公司", "位于", "加州"),
        fact("库克", "任职于", "苹果公司"),
        fact("Ada", "works at", "100% Acme_Co"),
    ]
    company.approved(items=items)
    company.approved(company.task(files.saved(), "a.png"), [WEARS | {"modifier": "Dark red"}])
    other_company.approved(items=items)
    apple, cook, ada, worker = company.reviewer.every("graph/facts")
    assert apple["subjectKey"] == cook["objectKey"]

    def found(q, **query):
        listed = company.reviewer.get("graph/facts", q=q, **query)
        assert listed["total"] == len(listed["items"])
        return listed["items"]

    assert found("果公") == found("司") == found("于") == [apple, cook]
    assert found("库克任职") == found("克", entity="苹果公司") == [cook]
    assert found("ADA WORKS") == found("ａｃｍｅ") == found("%") == found("_") == [ada]
    assert [item["id"] for item in found("dark r")] == [worker["id"]]
    assert found("公果") == found("'\\") == found("司", projectId=company.add_project()) == []
    assert len(found("\u3000")) == 4
    company.reviewer.post(f"graph/facts/{cook['id']}/retract", reason="Wrong")
    assert (found("司"), [item["id"] for item in found("司", status="WITHDRAWN")]) == ([apple], [cook["id"]])


def test_a_search_with_too_many_matches_pages_exactly_and_estimates_its_total(company, monkeypatch):
    monkeypatch.setattr("label_backend.sources.search_store._MOST_FROM_INDEX", 0)
    monkeypatch.setattr("label_backend.sources.search_store._MOST_READ_TO_COUNT", 2)
    company.approved(items=[fact(f"Firm {number}", "owns" if number < 28 else "rents", "x") for number in range(30)])
    ids = company.reviewer.ids("graph/facts")

    def found(**query):
        page = company.reviewer.get("graph/facts", q="firm", pageSize=2, **query)
        return [item["id"] for item in page["items"]], page.get("totalIsEstimate") or page["total"]

    assert [found(), found(order="desc"), found(after=ids[3])] == [
        (ids[:2], True),
        (ids[:-3:-1], True),
        (ids[4:6], True),
    ]
    assert [found(page=2), found(after=ids[-2]), found(predicate="rents")] == [
        (ids[2:4], True),
        (ids[-1:], True),
        (ids[-2:], 2),
    ]
    last = company.reviewer.get("graph/facts", q="owns", pageSize=20, page=2)
    assert ([item["id"] for item in last["items"]], last["total"], "totalIsEstimate" in last) == (ids[20:28], 28, False)
