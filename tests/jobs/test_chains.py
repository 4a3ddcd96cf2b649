"""Lambda stops a chain of about 16 invocations in which each sent the next one's message."""

import json
from collections import deque

import pytest

from label_backend.jobs import chains, leases, service as jobs
from label_backend.workflow import suggestions
from tests.support.company import WORKS_AT
from tests.support.model_server import error

LAMBDAS_LIMIT = 16
WORKERS = {"SuggestQueue": "SuggestWorker", "QaQueue": "QaWorker"}


def longest_chain(stack):
    """Delivers every message. A chain's length is counted here, from which invocation sent what."""

    def sent(length):
        return [(queue, body, length) for queue in WORKERS for body in stack.take_messages(queue)]

    waiting, longest = deque(sent(2)), 0  # The request or the sweeper was the first invocation.
    while waiting:
        queue, body, longest = waiting.popleft()
        reply = stack.function(WORKERS[queue])({"Records": [{"messageId": "1", "body": body}]})
        assert reply == {"batchItemFailures": []}
        waiting += sent(longest + 1)
    return longest


@pytest.mark.parametrize("jobs_at_a_time", [1, 800], ids=["topping up", "passing the turn"])
def test_a_backlog_stays_within_the_limit_and_the_sweeper_carries_it_on(
    company, chat, stack, monkeypatch, jobs_at_a_time
):
    monkeypatch.setenv("LABEL_MODEL_WORKERS", "2")
    monkeypatch.setattr(jobs, "TURN_SECONDS", 0)  # As if every job took minutes.
    monkeypatch.setattr(suggestions, "MAX_JOBS", jobs_at_a_time)
    company.configure(review_extraction="AUTO")
    company.tasks(LAMBDAS_LIMIT + 2)

    assert chains.MAX_HOPS <= longest_chain(stack) < LAMBDAS_LIMIT
    assert company.admin.get("tasks", status="APPROVED")["total"] == chains.MAX_HOPS
    stack.sweep()
    assert longest_chain(stack) < LAMBDAS_LIMIT
    assert company.admin.get("tasks", phase="QA_GENERATION")["total"] == LAMBDAS_LIMIT + 2


def test_a_message_of_an_earlier_release_has_no_count(company, stack):
    task_id = company.approved(items=[WORKS_AT])
    (message,) = stack.take_messages("QaQueue")
    stack.send("QaQueue", json.dumps({"jobId": json.loads(message)["jobId"]}))
    stack.work()
    assert company.admin.get(f"extraction/{task_id}")["qaGeneration"]["status"] == "DONE"


def test_a_job_that_a_server_has_told_to_wait_comes_back_without_the_sweeper(company, chat, stack, monkeypatch):
    monkeypatch.setattr(leases, "RETRY_SECONDS", 0)
    chat.will(*[error(429, Retry_After=1)] * 3)
    task_id = company.task()
    assert company.suggestion(task_id)["status"] == "PENDING"
    assert stack.queues["SuggestQueue"].deliver(wait_seconds=20) == 1
    assert (company.suggestion(task_id)["status"], len(chat.requests)) == ("READY", 4)
