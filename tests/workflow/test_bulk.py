import pytest

from label_backend.jobs import leases
from label_backend.workflow import creation, suggestions
from label_backend.workflow.bulk import actions, service as bulk
from label_backend.workflow.bulk.models import Action
from tests.support import files
from tests.support.api import invalid, refused
from tests.support.company import LOCATED_IN, TEXT, WEARS, WORKS_AT
from tests.support.model_server import error


@pytest.fixture
def small_chunks(monkeypatch):
    monkeypatch.setattr(bulk, "CHUNK_SIZES", dict.fromkeys(Action, (2, 2)))


def reasons(reply):
    return {entry["id"]: entry["code"] for entry in reply["leftOut"]}


def counts(reply):
    return reply["status"], reply["total"], reply["done"], reply["leftOutCount"]


def test_a_bulk_approval_leaves_out_the_callers_own_work_and_says_so(company, other_company):
    qa_task_id, image = company.qa_submitted(), company.submitted(company.task(files.saved(), "a.png"), [WEARS])
    theirs, own, free = company.tasks(3)
    company.submitted(theirs)
    company.submitted(own, by=company.reviewer)
    foreign = other_company.submitted()
    reply = company.bulk("approve", company.reviewer, ids=[qa_task_id, image, theirs, own, own, free, foreign])
    assert (counts(reply), "pending" in reply) == (("DONE", 6, 3, 3), False)
    assert reasons(reply) == {own: "SELF_REVIEW_NOT_ALLOWED", free: "INVALID_STATE_TRANSITION", foreign: "NOT_FOUND"}
    assert "someone else must review it" in reply["leftOut"][0]["reason"]
    chinese = company.reviewer.call("GET", f"tasks/bulk/{reply['id']}/left-out", headers={"Accept-Language": "zh"})
    assert "须由其他人审核" in chinese["items"][0]["reason"]
    assert (company.status(own), other_company.status(foreign), len(company.samples())) == ("SUBMITTED", "SUBMITTED", 2)
    step = company.admin.get(f"tasks/{theirs}")["history"][-1]
    assert (step["operatorName"], step["note"]) == ("reviewer", f"Bulk action {reply['id']}")
    assert company.qa_of(image)["facts"][0]["cropUrl"]
    assert reasons(company.bulk("APPROVE", company.reviewer, filter={})) == {own: "SELF_REVIEW_NOT_ALLOWED"}


def test_tasks_that_are_approved_together_each_get_their_own_approval_facts_and_samples(company):
    company.configure(review_extraction="SELF")
    qa_ids = [company.qa_submitted(items=[WORKS_AT | {"subject": name}]) for name in ("甲", "乙")]
    first, own, last = company.tasks(3)
    company.submitted(first, [WORKS_AT, LOCATED_IN])
    company.submitted(own, [LOCATED_IN], by=company.reviewer)
    company.submitted(last, [WORKS_AT])
    assert company.bulk("APPROVE", company.reviewer, filter={})["done"] == 5

    facts = [one for one in company.admin.get("graph/facts")["items"] if one["taskId"] >= first]
    assert sorted((one["taskId"], one["object"], one["reviewMode"]) for one in facts) == sorted(
        [
            (first, "华为", "INDEPENDENT"),
            (first, "深圳", "INDEPENDENT"),
            (own, "深圳", "SELF"),
            (last, "华为", "INDEPENDENT"),
        ]
    )
    for table, task_ids in (("fact", [first, own, last]), ("training_dataset", qa_ids)):
        query = f"""SELECT DISTINCT made.task_id, approval.task_id AS approved
                    FROM {table} made JOIN task_approval approval ON approval.id = made.approval_id
                    WHERE made.task_id = ANY(%s) ORDER BY 1"""
        assert company.stack.sql(query, task_ids) == [{"task_id": id, "approved": id} for id in task_ids]
    company.stack.work()
    assert company.admin.get("tasks", phase="QA_GENERATION", status="UNCLAIMED")["total"] == 3


def test_a_bulk_approval_of_a_correction_names_the_batches(company):
    task_id = company.task()
    company.finished(task_id)
    batch = company.export()
    company.annotator.post(f"extraction/{company.reopened(task_id)}/submit", items=[WORKS_AT])
    assert company.bulk("APPROVE", ids=[task_id])["affectedBatches"] == [{"id": batch["id"], "fineTunedModel": None}]


def test_an_order_that_could_do_something_else_than_was_meant_is_refused(company):
    task_id, reviewer = company.task(), company.reviewer
    before = company.snapshot()
    for action in ("CREATE", "CANCEL", "SUGGEST", "PRIORITIZE", "ACCEPT"):
        with refused(403, "FORBIDDEN"):
            company.bulk(action, reviewer, ids=[task_id])
    for field, action, order in (
        ("body", "CANCEL", {}),
        ("body", "CANCEL", {"ids": [task_id], "filter": {}}),
        ("filter.source", "CANCEL", {"filter": {"source": 1}}),
        ("priority", "PRIORITIZE", {"filter": {}}),
        ("priority", "CANCEL", {"filter": {}, "priority": 0}),
        ("reason", "REOPEN", {"ids": [task_id]}),
        ("filter.status", "REOPEN", {"filter": {}, "reason": "All"}),
        ("filter.status", "CREATE", {"filter": {"status": "CANCELLED"}}),
    ):
        with invalid(field):
            company.bulk(action, **order)
    with refused(409, "AI_NOT_CONFIGURED"):
        company.bulk("SUGGEST", filter={})
    assert company.snapshot() == before
    with refused(404, "NOT_FOUND"):
        reviewer.get(f"tasks/bulk/{company.bulk('CANCEL', filter={})['id']}")
    assert reviewer.ids("tasks/bulk") == []


def test_a_cancellation_can_be_undone(company):
    done, *cancelled = company.tasks(3)
    company.finished(done)
    company.bulk("CANCEL", filter={})
    reply = company.bulk("REOPEN", company.reviewer, filter={"status": "CANCELLED"}, reason="A slip")
    assert (counts(reply), company.annotator.ids("tasks/pool")) == (("DONE", 2, 2, 0), cancelled)
    assert company.source_of(done)["status"] == "EXTRACTING"
    assert set(reasons(company.bulk("REOPEN", ids=cancelled, reason="Again")).values()) == {"INVALID_STATE_TRANSITION"}


def test_accept_takes_the_suggestions_that_auto_has_missed_and_says_why_it_leaves_others(company):
    records = files.jsonl(*({"text": TEXT, "items": items} for items in ([WORKS_AT], [LOCATED_IN], None, [WORKS_AT])))
    task_ids = company.admin.post("tasks", sourceId=company.source(records, "a.jsonl")["id"])["taskIds"]
    fit, unfit, bare, held = task_ids
    company.claimed(held)
    assert reasons(company.bulk("ACCEPT", filter={})) == {fit: "FORBIDDEN", unfit: "FORBIDDEN"}
    company.configure(review_extraction="AUTO", ontology='{"predicates": [{"name": "任职于"}]}')
    reply = company.bulk("ACCEPT", ids=task_ids)
    assert reasons(reply) == {unfit: "VALIDATION_ERROR", bare: "SOURCE_NOT_READY", held: "INVALID_STATE_TRANSITION"}
    assert ("ontology" in reply["leftOut"][0]["reason"], len(company.qa_of(fit)["items"])) == (True, 1)


def test_create_makes_the_tasks_of_many_sources(company, small_chunks):
    plain, copy, broken = (company.source(content)["id"] for content in (TEXT, TEXT, " "))
    tasked, later = company.source_of(company.task("Tasked."))["id"], company.source("Later.")["id"]
    reply = company.bulk("CREATE", filter={})
    company.stack.work()
    reply = company.admin.get(f"tasks/bulk/{reply['id']}")
    assert (counts(reply), reply["created"]) == (("DONE", 4, 2, 2), 2)
    assert reasons(reply) == {copy: "ALREADY_EXISTS", broken: "SOURCE_NOT_READY"}
    assert company.admin.ids("source/list", status="EXTRACTING") == [plain, tasked, later]
    reply = company.bulk("CREATE", ids=[plain, copy])
    assert (reply["created"], reasons(reply)) == (1, {plain: "ALREADY_EXISTS"})


def test_create_asks_before_many_paid_calls(company, chat, monkeypatch):
    monkeypatch.setattr(creation, "MAX_UNASKED_CALLS", 1)
    source_ids = [company.source(text)["id"] for text in ("One.", "Two.")]
    with invalid("taskType", "2 paid calls"):
        company.bulk("CREATE", ids=source_ids)
    assert company.bulk("CREATE", ids=source_ids, taskType="MANUAL")["created"] == 2


def test_failed_suggestions_and_failed_pairs_are_asked_for_again(company, chat):
    chat.will(error(402))
    failed, ready = company.tasks(2)
    company.stack.work()
    chat.will(error(402))
    company.approved(ready)
    company.stack.work()
    assert counts(company.bulk("SUGGEST", filter={"suggestionStatus": "FAILED"})) == ("DONE", 1, 1, 0)
    assert counts(company.bulk("REGENERATE_QA", company.reviewer, filter={})) == ("DONE", 1, 1, 0)
    assert (company.suggestion(failed)["status"], len(company.qa_of(ready)["items"])) == ("READY", 2)


def test_many_approvals_make_few_jobs_at_a_time_and_their_workers_the_rest(company, monkeypatch):
    monkeypatch.setattr(suggestions, "MAX_JOBS", 2)
    company.bulk("APPROVE", ids=list(map(company.submitted, company.tasks(3))))
    jobs = "SELECT count(*) FROM job WHERE company_id = %s AND kind = 'GENERATE_QA'"
    assert company.stack.column(jobs, company.id) == [2]
    company.stack.work()
    assert len(company.admin.ids("tasks", phase="QA_GENERATION")) == 3


def test_a_job_does_the_rest_and_touches_only_what_was_there_when_it_was_asked_for(company, small_chunks):
    *submitted, resubmitted, last = map(company.submitted, company.tasks(5))
    reply = company.bulk("APPROVE", company.reviewer, filter={})
    assert (counts(reply), reply["pending"]) == (("RUNNING", 5, 2, 0), True)
    company.annotator.post(f"extraction/{company.reopened(resubmitted)}/submit", items=[WORKS_AT])
    newer = company.submitted(company.task())
    company.stack.take_messages("BulkQueue")
    company.later()
    reply = company.reviewer.get(f"tasks/bulk/{reply['id']}")
    assert (counts(reply), reasons(reply)) == (("DONE", 5, 4, 1), {resubmitted: "REVISION_CONFLICT"})
    assert company.reviewer.ids("tasks/pending-review") == [resubmitted, newer]
    assert len(company.admin.ids("tasks", phase="QA_GENERATION")) == len([*submitted, last])


def test_a_job_that_breaks_off_or_runs_out_of_time_goes_on_where_it_was(company, stack, small_chunks, monkeypatch):
    task_ids = company.tasks(5)
    path = f"tasks/bulk/{company.bulk('CANCEL', ids=task_ids)['id']}"
    with stack.refusing_writes("annotation_task", f"id = {task_ids[3]}"):
        stack.work()
    assert counts(company.admin.get(path)) == ("RUNNING", 5, 2, 0)
    with monkeypatch.context() as patch:
        patch.setattr(leases, "HAND_OVER_SECONDS", 0)
        company.later()
    assert counts(company.admin.get(path)) == ("RUNNING", 5, 2, 0)
    company.later()
    assert (counts(company.admin.get(path)), company.source_of(task_ids[0])["status"]) == (("DONE", 5, 5, 0), "PENDING")


def test_a_request_that_runs_out_of_time_leaves_the_rest_to_the_job(company, monkeypatch):
    monkeypatch.setattr(actions, "MAX_SECONDS", 0)
    monkeypatch.setattr(actions, "GROUP_ITEMS", 1)
    reply = company.bulk("APPROVE", ids=[*map(company.submitted, company.tasks(2)), 10**12])
    assert counts(reply) == ("RUNNING", 3, 1, 0)
    company.stack.work()
    assert counts(company.admin.get(f"tasks/bulk/{reply['id']}")) == ("DONE", 3, 2, 1)


@pytest.mark.parametrize(("how", "cause"), [("stop", "stopped"), ("demote", "may no longer")])
def test_a_job_ends_when_it_is_stopped_or_its_requester_loses_the_role(company, small_chunks, how, cause):
    requester, task_ids = company.hire("ADMIN"), company.tasks(3)
    path = f"tasks/bulk/{company.bulk('CANCEL', requester, filter={})['id']}"
    if how == "stop":
        company.admin.post(f"{path}/stop")
    else:
        company.admin.put(f"users/{requester.id}/role", role="REVIEWER")
    company.stack.work()
    reply = company.admin.get(path)
    assert (counts(reply), cause in reply["errorMessage"]) == (("FAILED", 3, 2, 0), True)
    assert company.status(task_ids[2]) == "UNCLAIMED"
