from itertools import product

from tests.support import files
from tests.support.api import invalid, refused
from tests.support.company import TEXT


def test_each_list_shows_its_own_tasks(company):
    free, held, late, early, rejected, approved = company.tasks(6)
    company.claimed(held, by=company.reviewer)
    for task_id in (early, late, rejected):
        company.submitted(task_id)
    company.reviewer.post(f"extraction/{rejected}/reject", reason="Wrong object")
    qa = company.qa_task(approved)
    annotator, reviewer, admin = company.annotator, company.reviewer, company.admin

    assert annotator.ids("tasks/pool") == reviewer.ids("tasks/pool", phase="EXTRACTION") == [free]
    assert annotator.ids("tasks/pool", phase="QA_GENERATION") == [qa]
    assert reviewer.ids("tasks/pool") == [free, qa]
    assert annotator.ids("tasks/mine") == [late, early, rejected, approved]
    assert [task["rejectReason"] for task in annotator.every("tasks/mine", status="REJECTED")] == ["Wrong object"]
    assert reviewer.ids("tasks/pending-review") == [early, late]
    assert [task["id"] for task in reviewer.get("tasks/pending-review", after=early)["items"]] == [late]
    assert reviewer.get("tasks/pending-review", after=late)["items"] == []
    with invalid("after", "Start from the first page"):
        reviewer.get("tasks/pending-review", after=free)
    assert admin.ids("tasks", claimedBy=reviewer.id) == [held]
    assert admin.ids("tasks", status="UNCLAIMED", phase="EXTRACTION") == [free]
    assert admin.ids("tasks", sourceId=company.source("Other")["id"]) == []


def test_an_annotator_reads_free_tasks_and_their_own_and_only_the_holder_writes(company):
    free, own, others = company.tasks(3)
    company.claimed(own)
    company.claimed(others, by=company.reviewer)
    for prefix in ("tasks", "extraction"):
        assert company.annotator.get(f"{prefix}/{free}")
        assert company.annotator.get(f"{prefix}/{own}") == company.reviewer.get(f"{prefix}/{own}")
        with refused(403, "FORBIDDEN"):
            company.annotator.get(f"{prefix}/{others}")
    for person, task_id in ((company.annotator, free), (company.annotator, others), (company.admin, own)):
        with refused(403, "FORBIDDEN"):
            person.put(f"extraction/{task_id}", items=[])


def test_paging(company):
    ids = company.tasks(25)

    def page(**query):
        found = company.admin.get("tasks", **query)
        return found | {"items": [task["id"] for task in found["items"]]}

    assert page() == {"items": ids[:20], "total": 25, "page": 1, "pageSize": 20}
    assert page(page=3, page_size=10) == {"items": ids[20:], "total": 25, "page": 3, "pageSize": 10}
    assert page(page=9)["items"] == []
    assert page(order="desc", pageSize=2)["items"] == [ids[24], ids[23]]
    assert page(after=ids[22]) == {"items": ids[23:], "total": 25, "page": 1, "pageSize": 20}
    assert page(after=ids[2], order="DESC")["items"] == [ids[1], ids[0]]
    for name, value in (("page", 0), ("pageSize", 201), ("order", "up")):
        with invalid(name):
            page(**{name: value})


def test_the_lists_that_are_read_from_the_tally_are_those_that_reading_the_tasks_gives(company):
    projects = [None, company.add_project()]
    company.task(files.saved(), "site.png")
    for number in range(6):
        task_id = company.task(f"{TEXT}{number}", **({"projectId": projects[1]} if number % 2 else {}))
        (company.qa_task, company.claimed, lambda _: None)[number % 3](task_id)
    sources = company.admin.ids("source/list")
    tasks = [task for source_id in sources for task in company.admin.every("tasks", sourceId=source_id)]
    tasks.sort(key=lambda task: task["id"])
    assert len(tasks) == 9

    for values in product(projects, (None, "IMAGE", "TEXT"), (None, "QA_GENERATION"), (None, "UNCLAIMED")):
        query = dict(zip(("projectId", "dataType", "phase", "status"), values, strict=True))
        wanted = [task for task in tasks if all(value in (None, task[name]) for name, value in query.items())]
        pages = [
            ({}, wanted[:2]),
            ({"order": "desc", "page": 2}, wanted[::-1][2:4]),
            ({"after": task_id - 3}, [task for task in wanted if task["id"] > task_id - 3][:2]),
            ({"order": "desc", "after": task_id}, [task for task in wanted[::-1] if task["id"] < task_id][:2]),
        ]
        path = "tasks/pool" if query.pop("status") else "tasks"
        for page, items in pages:
            listed = company.admin.get(path, **query, **page, pageSize=2)
            assert (listed["items"], listed["total"]) == (items, len(wanted)), (path, query, page)
