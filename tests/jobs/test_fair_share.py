"""No company's jobs keep another company from a worker."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from label_backend.jobs import queues, service as jobs
from tests.support.api import eventually
from tests.support.model_server import material_of
from tests.support.pause import Pause


def approved_without_suggestions(company, count):
    company.configure(segment_chars=20)
    source = company.source("😀 张三任职于华为。华为位于深圳。\n\n" * count)
    task_ids = company.admin.post("tasks", sourceId=source["id"], taskType="MANUAL")["taskIds"]
    return [company.approved(task_id) for task_id in task_ids]


def qa_statuses(company, task_ids):
    return [company.admin.get(f"extraction/{task_id}")["qaGeneration"]["status"] for task_id in task_ids]


@pytest.mark.parametrize(("workers", "share"), [(2, 1), (3, 2), (4, 3), (8, 5), (12, 8), (100, 67)])
def test_a_company_on_its_own_gets_two_thirds_of_the_workers(monkeypatch, workers, share):
    monkeypatch.setenv("LABEL_WORKERS", str(workers))
    assert queues.Queue.INGEST.largest_share == share < workers


def test_a_provider_that_hangs_leaves_a_worker_for_another_company(company, other_company, chat, stack, monkeypatch):
    monkeypatch.setenv("LABEL_MODEL_WORKERS", "3")
    stack.sql("UPDATE sys_company SET own_ai = jsonb_build_object('company_id', id, 'provider', 'NONE') WHERE id = %s",
              other_company.id)  # fmt: skip
    chat.will(*[chat.hang] * 5)
    stuck, (theirs,) = approved_without_suggestions(company, 5), approved_without_suggestions(other_company, 1)
    with ThreadPoolExecutor(3) as pool:
        try:
            for _ in range(3):
                pool.submit(stack.work, "QaQueue")
            eventually(lambda: qa_statuses(other_company, [theirs]) == ["DONE"], seconds=20)
            eventually(lambda: len(chat.requests) == 2)
            assert qa_statuses(company, stuck) == ["PENDING"] * 5
        finally:
            chat.released.set()
    assert qa_statuses(company, stuck) == ["DONE"] * 5  # Each worker went on with the next, with no sweep.
    assert len(chat.requests) == 5


def test_with_no_worker_free_a_turn_is_short_and_another_companys_job_comes_next(
    company, other_company, chat, monkeypatch
):
    monkeypatch.setenv("LABEL_MODEL_WORKERS", "1")
    monkeypatch.setattr(jobs, "CROWDED_TURN_SECONDS", 0)
    company.tasks(8)
    other_company.task("Theirs.")
    company.stack.work("SuggestQueue")
    assert [material_of(request) == "Theirs." for request in chat.requests] == [i == 1 for i in range(9)]


def test_a_backlog_waits_in_its_rows_and_one_invocation_works_through_it(company, chat, stack, monkeypatch):
    monkeypatch.setenv("LABEL_MODEL_WORKERS", "2")
    monkeypatch.setattr(jobs, "CROWDED_TURN_SECONDS", 0)
    company.tasks(6)
    assert stack.queues["SuggestQueue"].deliver() == 1
    assert (len(chat.requests), stack.take_messages("SuggestQueue")) == (6, [])


def test_the_sweeper_restarts_a_line_whose_messages_were_lost(company, chat, stack, monkeypatch):
    monkeypatch.setenv("LABEL_MODEL_WORKERS", "3")
    task_ids = company.tasks(5)
    assert len(stack.take_messages("SuggestQueue")) == 2
    stack.sweep()
    assert [company.suggestion(task_id)["status"] for task_id in task_ids] == ["PENDING"] * 2 + ["READY"] * 3
    company.later()
    assert {company.suggestion(task_id)["status"] for task_id in task_ids} == {"READY"}


def test_a_job_that_is_turned_away_just_as_the_other_ends_is_still_sent_for(company, chat, stack, monkeypatch):
    monkeypatch.setenv("LABEL_MODEL_WORKERS", "2")
    chat.will(chat.hang)
    task_ids = approved_without_suggestions(company, 2)
    with ThreadPoolExecutor(2) as pool:
        pool.submit(stack.queues["QaQueue"].deliver)
        eventually(lambda: chat.requests)
        turned_away = Pause(monkeypatch, jobs, "take_turn")
        pool.submit(stack.queues["QaQueue"].deliver)
        assert turned_away.reached.wait(30)
        chat.released.set()
        eventually(stack.waiting_for_locks)
        turned_away.resume.set()
    stack.work("QaQueue")
    assert qa_statuses(company, task_ids) == ["DONE"] * 2
