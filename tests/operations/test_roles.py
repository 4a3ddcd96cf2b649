"""Every test fails if a role would deny one of its calls. These show that it sees them, and what roles withhold."""

import pytest
from ministack.core.iam_evaluator import fnmatch_iam_cs

from label_infra.local import template
from tests.support import files, pinning, policies, watch
from tests.support.api import post_file
from tests.support.company import WEARS

FUNCTIONS = template.functions(policies.DECLARED)
MODEL_CALLERS = {"VideoWorker", "QaWorker", "SuggestWorker", "FinetuneWorker"}


def who_may(action, resource):
    return {function for function in FUNCTIONS if policies.allows(function, action, resource)}


def test_a_run_from_files_to_a_fine_tune_is_allowed_call_by_call_and_pins_nothing(company, chat, stack):
    admin = company.admin
    admin.get("health")
    company.finished()
    ticket = admin.post("source/upload-url", fileName="site.png", fileSize=len(files.saved()))
    post_file(ticket, files.saved())
    photo, film = company.ingested(ticket["source"]["id"]), company.source(files.film(), "film.mp4")
    company.cut(film["id"])
    for source in (photo, film):
        company.finished(admin.post("tasks", sourceId=source["id"])["taskIds"][0], [WEARS])
    admin.post(f"video/{film['id']}/process-to-text")
    admin.post("models/check")
    company.source(files.pdf([(60, 700, "A page to draw.")]), "a.pdf")
    stack.work()
    admin.get("training/samples")
    admin.get("graph/facts")
    company.graph("JSONL")
    text = company.export(filter={"sampleType": "TEXT"})
    assert company.export(filter={}, format="GLM_LOCAL")["status"] == "READY"
    assert company.tuned(text["id"])["glmJobId"]
    admin.delete(f"source/{film['id']}", force=True)
    stack.take_messages("BulkQueue")
    company.sweep_overdue_jobs()
    stack.work()

    recorded = set(watch.calls)
    assert len(watch.statements) > 100
    assert watch.take_objections() == []
    with_rights = {name for name in FUNCTIONS if len(policies.documents(name)) > 1}
    # Those two have their own tests.
    assert with_rights - {function for function, _, _ in recorded} == {"OperatorFunction", "WebhookWorker"}


def test_a_call_beyond_its_role_and_a_pinning_statement_are_caught(company, monkeypatch):
    monkeypatch.setenv("LABEL_SOURCE_BUCKET", "finetune-export")
    company.admin.get("health")
    watch.statements.add("BEGIN; SET LOCAL timezone = 'UTC'")
    assert watch.take_objections() == [
        ("SystemFunction", "s3:ListBucket", "arn:aws:s3:::finetune-export"),
        ("SET", "BEGIN; SET LOCAL timezone = 'UTC'"),
    ]


@pytest.mark.parametrize(
    "statement",
    [
        "SELECT set_config('a.b', '1', true)",
        "select nextval('s')",
        "SELECT pg_try_advisory_lock(1)",
        "CREATE TEMP TABLE t ()",
        "DECLARE c CURSOR FOR SELECT 1",
        "DEALLOCATE ALL",
        f"SELECT '{'长' * 6000}'",
    ],
    ids=lambda statement: statement[:20],
)
def test_what_counts_as_pinning(statement):
    assert pinning.reason(statement)


def test_each_function_has_a_role_of_its_own():
    assert len({policies.role_name(function) for function in FUNCTIONS}) == len(FUNCTIONS)


def test_who_can_read_or_change_each_secret():
    def readers(name):
        return who_may("secretsmanager:GetSecretValue", policies.secret_arn(f"{name}-a"))

    assert readers("DatabaseOwnerSecret") == {"OperatorFunction"}
    assert readers("AiSecret") == MODEL_CALLERS
    assert readers("SealingSecret") == MODEL_CALLERS | {"OperatorFunction"}
    assert readers("AppSecret") == readers("CacheSecret") == set(FUNCTIONS)
    assert readers("Another") == set()
    assert who_may("secretsmanager:PutSecretValue", policies.secret_arn("AppSecret-a")) == {"OperatorFunction"}
    given_key = {
        name
        for name, function in FUNCTIONS.items()
        if "LABEL_AI_API_KEY_SECRET" in function.properties["Environment"]["Variables"]
    }
    assert given_key == MODEL_CALLERS


def test_only_its_worker_takes_from_a_queue_and_it_may_send_for_the_next_job():
    for name, function in FUNCTIONS.items():
        for event in function.events("SQS"):
            queue = f"arn:aws:sqs:{template.REGION}:{template.ACCOUNT}:{template.referent(event['Queue'])}"
            for action in ("ReceiveMessage", "DeleteMessage", "GetQueueAttributes"):
                assert who_may(f"sqs:{action}", queue) == {name}
            assert who_may("sqs:SendMessage", queue) >= {"Sweeper", name}
            assert "RecursiveLoop" not in function.properties  # Lambda still stops a chain that runs away.


def test_no_role_has_a_wildcard_action_or_can_destroy_what_a_restore_needs():
    for function in FUNCTIONS:
        for statement in (item for document in policies.documents(function) for item in document):
            if statement.effect == "Allow":
                assert not any("*" in action for action in statement.actions)
                if any(fnmatch_iam_cs("arn:aws:s3:::elsewhere/a", resource) for resource in statement.resources):
                    assert {action.partition(":")[0] for action in statement.actions} == {"ec2"}
    assert who_may("s3:DeleteObjectVersion", "arn:aws:s3:::source-data/originals/1") == set()
    assert who_may("s3:DeleteObject", "arn:aws:s3:::finetune-export/export/1") == {"OperatorFunction"}
    assert who_may("lambda:InvokeFunction", "arn:aws:lambda:us-east-1:000000000000:function:OperatorFunction") == set()
