import pytest

from label_backend.sources import store
from tests.support.api import Refused, refused


def test_another_companys_source_answers_as_a_missing_one(company, other_company):
    theirs = other_company.source()["id"]
    messages = []
    for source_id in (theirs, 987654321):
        try:
            company.admin.get(f"source/{source_id}")
        except Refused as refusal:
            messages.append((refusal.status, refusal.code, refusal.message.replace(str(source_id), "N")))
    assert messages == [(404, "NOT_FOUND", "There is no source N. Check it against the list.")] * 2
    assert company.admin.ids("source/list") == []


def test_an_uploader_sees_only_their_own(company):
    own, others = company.uploader.upload("mine")["id"], company.source()["id"]
    assert company.uploader.ids("source/list") == [own]
    assert company.uploader.get(f"source/{own}")["id"] == own
    with refused(404, "NOT_FOUND"):
        company.uploader.get(f"source/{others}")
    assert company.annotator.ids("source/list") == [own, others]


def test_the_list_filters(company):
    project_id = company.add_project()
    report = company.source("a", "Q3_Report.txt", title="第三季度 100%", createTasks="MANUAL")["id"]
    empty = company.source("", "blank.txt")["id"]
    moved = company.source("b", projectId=project_id)["id"]

    def found(**query):
        return company.admin.ids("source/list", **query)

    assert found(status="extracting") == [report]
    assert found(ingest_status="FAILED") == [empty]
    assert found(dataType="TEXT", status="") == [report, empty, moved]
    assert found(dataType="IMAGE") == []
    assert found(projectId=project_id) == [moved]
    assert found(q="季度") == found(q="q3_rEp") == found(q="%") == found(q="_") == [report]
    assert found(q="' OR true --") == []


@pytest.mark.parametrize("most_from_the_index", [1, 100])
def test_any_part_of_a_name_finds_it(company, other_company, monkeypatch, most_from_the_index):
    monkeypatch.setattr(store, "_MOST_FROM_INDEX", most_from_the_index)
    other_company.admin.upload("a", "采购合同.txt")
    contract = company.admin.upload("a", "Scan 01.txt", title="采购合同 100%")["id"]
    annex = company.admin.upload("b", "同采购.md")["id"]
    both = [contract, annex]
    found = {"同": both, "采购": both, "合同": [contract], "SCAN 0": [contract], "%": [contract], "同采购合": []}
    found |= {".md": [annex], "%\nscan": []}
    assert {q: company.admin.ids("source/list", q=q) for q in found} == found
