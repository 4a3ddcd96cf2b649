"""Past 10,000 rows, a request does the first part and a job the rest."""

import hashlib
import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from label_backend.plumbing import audit_trail
from label_backend.plumbing.storage import EXPORT_BUCKET
from tests.support.api import download, eventually, refused
from tests.support.company import WORKS_AT
from tests.support.pause import Pause


@pytest.mark.slow
def test_making_and_cancelling_more_tasks_than_one_request_does(company, stack, monkeypatch):
    task_ids = company.tasks(10_050)
    source_id = company.source_of(task_ids[0])["id"]
    assert company.admin.get("tasks", pageSize=1) | {"items": []} == {
        "items": [],
        "total": 10_000,
        "page": 1,
        "pageSize": 1,
    }
    assert company.admin.post("tasks", sourceId=source_id) == {"created": 0, "taskIds": [], "pending": True}
    stack.work()
    assert stack.column("SELECT count(*) FROM annotation_task_history WHERE company_id = %s", company.id) == [10_050]
    assert company.admin.get("tasks", pageSize=1)["total"] == 10_050
    listed = company.admin.get("tasks", sourceId=source_id, pageSize=1, order="desc")
    assert (listed["totalIsEstimate"], listed["total"] > 10_000) == (True, True)

    last, admin = company.claimed(listed["items"][0]["id"]), company.admin
    commit = Pause(monkeypatch, audit_trail, "record_with")
    with ThreadPoolExecutor() as pool:
        pool.submit(company.annotator.put, f"extraction/{last}", items=[WORKS_AT])
        assert commit.reached.wait(30)
        deletion = pool.submit(admin.raw, "DELETE", f"source/{source_id}")
        eventually(lambda: stack.waiting_for_locks() or deletion.done())
        commit.resume.set()
    assert deletion.result().json()["code"] == "SOURCE_IN_USE"

    assert company.admin.delete(f"source/{source_id}", force=True)["pending"] is True
    assert company.annotator.ids("tasks/pool") == []
    (left, *_) = stack.column("SELECT id FROM annotation_task WHERE source_id = %s AND status = 'UNCLAIMED'", source_id)
    assert company.annotator.post("tasks/next") is None
    with refused(409, "INVALID_STATE_TRANSITION"):
        company.annotator.post(f"tasks/{left}/claim")
    stack.work()
    assert stack.column("SELECT DISTINCT status FROM annotation_task WHERE source_id = %s", source_id) == ["CANCELLED"]
    assert stack.column("SELECT DISTINCT text FROM source_unit WHERE source_id = %s", source_id) == [None]


@pytest.mark.slow
def test_exporting_more_samples_than_one_request_chooses_and_one_part_holds(company, stack):
    questions = []
    for task_id in company.tasks(11):
        qa_task_id = company.claimed(company.qa_task(task_id))
        pairs = [{"question": f"{task_id}-{n}", "answer": "…" * 280, "itemIndexes": [0]} for n in range(1000)]
        questions += [pair["question"] for pair in pairs]
        company.annotator.post(f"qa/{qa_task_id}/submit", items=pairs)
        company.reviewer.post(f"qa/{qa_task_id}/approve")
    asked = company.admin.post("export/batch", filter={})
    assert asked["pending"] is True
    batch = company.built(asked["id"])
    content = download(batch["files"][0]["url"])
    assert len(content) > 8 * 2**20
    (key,) = stack.column("SELECT dataset_file_path FROM export_batch WHERE id = %s", batch["id"])
    assert stack.s3.head_object(Bucket=EXPORT_BUCKET.name, Key=key)["ETag"].endswith('-2"')  # The number of parts.
    assert [json.loads(line)["messages"][0]["content"] for line in content.splitlines()] == questions
    assert (batch["sampleCount"], "pending" in batch) == (11_000, False)
    assert (batch["files"][0]["lines"], batch["files"][0]["sha256"]) == (11_000, hashlib.sha256(content).hexdigest())
