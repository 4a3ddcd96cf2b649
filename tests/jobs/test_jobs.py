import json
import threading

from psycopg.conninfo import conninfo_to_dict

from label_backend.jobs import leases, service as jobs, store
from label_backend.jobs.leases import MAX_ATTEMPTS
from label_backend.plumbing.database import transaction
from label_backend.qa import worker


def job_of(company):
    (job,) = company.stack.sql(
        """SELECT *, round(extract(epoch FROM due_at - now()) / 60) AS minutes
           FROM job WHERE company_id = %s AND kind = 'GENERATE_QA'""",
        company.id,
    )
    return job


def test_a_worker_that_lost_its_lease_commits_nothing(company, stack, monkeypatch):
    company.approved()
    draft_pairs = worker.draft_pairs

    def stall_until_another_attempt_has_begun(*arguments):
        company.sweep_overdue_jobs()
        stack.take_messages("QaQueue")
        with transaction(company.id) as tx:
            assert store.start(tx, job_of(company)["id"], leases.LEASE_SECONDS).attempt == 2
        return draft_pairs(*arguments)

    monkeypatch.setattr(worker, "draft_pairs", stall_until_another_attempt_has_begun)
    stack.work()
    assert (job_of(company)["status"], job_of(company)["attempt"]) == ("RUNNING", 2)
    assert company.admin.ids("tasks", phase="QA_GENERATION") == []


def test_spare_copies_of_a_message_do_not_use_up_the_attempts(company, stack):
    company.approved()
    (message,) = stack.take_messages("QaQueue")
    with stack.refusing_writes("template_question", f"company_id = {company.id}"):
        for _ in range(MAX_ATTEMPTS):
            stack.send("QaQueue", message)
        stack.work()
    assert (job_of(company)["status"], job_of(company)["attempt"]) == ("PENDING", 1)
    company.sweep_overdue_jobs()
    stack.work()
    assert job_of(company)["status"] == "DONE"


def test_a_job_whose_workers_keep_dying_ends_visibly(company, stack):
    task_id = company.approved()
    stack.sql("UPDATE job SET status = 'RUNNING', attempt = %s WHERE id = %s", MAX_ATTEMPTS, job_of(company)["id"])
    stack.work()
    assert job_of(company)["status"] == "RUNNING"  # A live lease turns other deliveries away.
    company.sweep_overdue_jobs()
    stack.work()
    assert company.admin.get(f"extraction/{task_id}")["qaGeneration"]["status"] == "FAILED"


def test_resending_backs_off(company):
    company.approved()
    gaps = [job_of(company)["minutes"]]
    for _ in range(5):
        company.sweep_overdue_jobs()
        gaps.append(job_of(company)["minutes"])
    assert gaps == [1, 2, 4, 8, 15, 15]


def test_one_sweep_resends_only_so_many(company, stack, monkeypatch):
    for task_id in company.tasks(3):
        company.approved(task_id)
    assert len(stack.take_messages("QaQueue")) == 3
    monkeypatch.setattr(jobs, "MAX_RESENDS_A_SWEEP", 2)
    company.sweep_overdue_jobs()
    stack.work()
    assert len(company.admin.ids("tasks", phase="QA_GENERATION")) == 2
    stack.sweep()
    stack.work()
    assert len(company.admin.ids("tasks", phase="QA_GENERATION")) == 3


def test_only_the_message_that_failed_is_delivered_again(company, stack):
    company.approved()
    (good,) = stack.take_messages("QaQueue")
    bodies = {"broken": "{", "good": good, "unknown": json.dumps({"jobId": 987654321})}
    event = {"Records": [{"messageId": name, "body": body} for name, body in bodies.items()]}
    assert stack.function("QaWorker")(event) == {"batchItemFailures": [{"itemIdentifier": "broken"}]}
    assert job_of(company)["status"] == "DONE"


def test_a_job_is_forgotten_a_week_after_it_ended(company, stack):
    company.qa_task()
    company.approved()
    with stack.without_triggers():
        stack.sql("UPDATE job SET updated_at = now() - interval '8 days' WHERE company_id = %s", company.id)
    company.source("A later one.")
    stack.sweep()
    left = stack.sql("SELECT kind, status FROM job WHERE company_id = %s ORDER BY id", company.id)
    assert left == [{"kind": "GENERATE_QA", "status": "PENDING"}, {"kind": "INGEST", "status": "DONE"}]


def test_a_job_that_fails_while_the_database_restarts_does_not_keep_its_worker(company, stack, monkeypatch):
    company.approved()
    role, draft_pairs = conninfo_to_dict(stack.app_url)["user"], worker.draft_pairs
    back_up = threading.Thread(target=stack.sql, args=[f"SELECT pg_sleep(1.5); ALTER ROLE {role} LOGIN"])

    def lose_the_database(*arguments):
        stack.sql(f"ALTER ROLE {role} NOLOGIN")
        stack.drop_connections()
        back_up.start()
        return draft_pairs(*arguments)

    with monkeypatch.context() as patch:
        patch.setattr(worker, "draft_pairs", lose_the_database)
        try:
            stack.work()
        finally:
            back_up.join()
    assert (job_of(company)["status"], job_of(company)["attempt"]) == ("PENDING", 1)
    stack.sweep()
    stack.work()
    assert job_of(company)["status"] == "DONE"


def test_an_upload_that_a_worker_has_just_taken_counts_as_work_to_wait_for(company, stack):
    company.admin.post("source/upload-url", fileName="a.txt", fileSize=1)
    for status, counts in (("RUNNING", (0, 1)), ("PENDING", (1, 0))):
        stack.sql("UPDATE job SET status = %s, attempt = 1 WHERE company_id = %s", status, company.id)
        backlog = company.admin.get("stats/backlog")
        assert (backlog["uploads"], backlog["total"]) == counts
