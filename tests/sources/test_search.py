"""Finding units, samples and names by any part of their text, before the sweeper has indexed them and after."""

import pytest

from label_backend.plumbing.database import transaction
from label_backend.sources import search_store
from tests.support import files
from tests.support.api import invalid
from tests.support.company import Company, fact

REPORT = (
    "# Quarterly Notes\n\n张三任职于华为。ＢＹＤ sold 100% of\nits Blade batteries.\n\n比亚迪位于深圳，简称ＢＹＤ。"
)


@pytest.fixture(params=["waiting", "indexed", "too many for the index"])
def index(request, stack, monkeypatch):
    if request.param == "too many for the index":
        monkeypatch.setattr(search_store, "_MOST_FROM_INDEX", 0)

    def run():
        while request.param == "indexed" and stack.column("SELECT index_texts()")[0]:
            pass

    return run


def test_units_samples_and_names_are_found_until_their_source_is_deleted(company, stack, index):
    company.configure(segment_chars=70)
    source = company.source(REPORT, "report.md", title="Zoë Marsh")
    first, _ = company.admin.post("tasks", sourceId=source["id"])["taskIds"]
    company.finished(first, [fact("张三", "任职于", "Quill Works"), fact("李四", "任职于", "华为")])
    company.reviewer.post("graph/entities/merge", into="Huawei", names=["华为"])
    Company(stack).source("深圳 Nobody Else")
    index()

    def found(path, q, **query):
        page = company.admin.get(path, q=q, **query)
        assert page["total"] == len(page["items"])
        return page["items"]

    def held():
        with transaction(company.id) as tx:
            return search_store.held(tx, [*names, "Nobody Else", "Blade battery", "王五"])

    sought = {"byd": 2, "圳": 1, "亚迪位": 1, "OF ITS blade": 1, "0%": 1, "_": 0, "迪亚": 0, "quarterly": 1, " ": 2}
    assert {q: len(found("units", q)) for q in sought} == sought
    assert len(company.admin.get("units", q="byd", after=found("units", "byd")[0]["id"])["items"]) == 1
    (unit,) = found("units", "深圳", sourceId=source["id"], projectId=source["projectId"])
    assert unit["context"] == {"title": "Zoë Marsh", "headingPath": ["Quarterly Notes"]}
    assert REPORT[unit["start"] :] == unit["text"]
    assert [len(found("training/samples", q)) for q in ("任职", "李", "quillw", "王")] == [2, 1, 1, 0]
    names = {"比亚迪", "blade BATTERIES", "quarterlynotes", "ZOË marsh", "Quill", "huawei", "四"}
    assert held() == names

    company.admin.delete(f"source/{source['id']}", force=True)
    assert (found("units", "byd"), found("training/samples", "李"), held()) == ([], [], {"huawei"})
    stack.work("BulkQueue")
    index()
    assert stack.sql("SELECT * FROM search_text WHERE company_id = %s", company.id) == []


def test_an_uploader_lists_only_the_text_of_their_own_sources(company):
    company.source(files.saved(), "a.png")
    company.source("Ours", projectId=(project_id := company.add_project()))
    company.ingested(company.uploader.upload("Yours")["id"])

    def texts(person, **query):
        return [unit["text"] for unit in person.every("units", **query)]

    assert (texts(company.uploader), texts(company.uploader, q="ours")) == (["Yours"], ["Yours"])
    assert (texts(company.annotator), texts(company.annotator, projectId=project_id)) == (["Ours", "Yours"], ["Ours"])


@pytest.mark.parametrize("kind", ["units", "training/samples", "graph/facts"])
def test_a_common_word_is_paged_within_a_later_project_and_its_total_stays_within_that(company, monkeypatch, kind):
    monkeypatch.setattr(search_store, "_MOST_FROM_INDEX", 0)
    monkeypatch.setattr(search_store, "_MOST_READ_TO_COUNT", 0)
    monkeypatch.setattr(search_store, "_READ_FOR_EACH_SHOWN", 1)
    later = company.add_project()
    for number, project in enumerate([{}] * 2 + [{"projectId": later}] * 3):
        text = f"Firm {number} owns a mill."
        source = company.source(text, f"{number}.txt", **project)
        (task_id,) = company.admin.post("tasks", sourceId=source["id"])["taskIds"]
        company.finished(task_id, [fact(f"Firm {number}", "owns", "a mill", sourceSnippet=text)])

    first, last = (company.admin.get(kind, q="firm", projectId=later, pageSize=2, page=page) for page in (1, 2))
    assert [item["id"] for item in first["items"] + last["items"]] == company.admin.ids(kind, projectId=later)
    assert [(page["total"], "totalIsEstimate" in page) for page in (first, last)] == [(3, True), (3, False)]


def test_units_are_listed_by_source_also_when_a_later_one_was_read_first(company, stack):
    first = company.source("The first upload.", "a.txt")
    second = company.source("The second upload.", "b.txt")
    company.admin.post(f"source/{first['id']}/reingest")
    stack.work()
    units = company.admin.every("units")
    assert [unit["sourceId"] for unit in units] == [first["id"], second["id"]]
    assert units[0]["id"] > units[1]["id"]
    assert company.admin.get("units", after=units[0]["id"])["items"] == units[1:]


def test_paging_after_a_unit_that_is_gone_is_refused_and_not_taken_for_the_end(company, stack):
    first = company.source("The first upload.", "a.txt")
    company.source("The second upload.", "b.txt")
    gone, last = company.admin.ids("units")
    company.admin.post(f"source/{first['id']}/reingest")
    stack.work()

    assert company.admin.get("units", after=last)["items"] == []
    with invalid("after", "Start from the first page"):
        company.admin.get("units", after=gone)
