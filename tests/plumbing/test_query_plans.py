"""Bulk work comes faster than PostgreSQL renews its statistics, and must not depend on them."""

import copy
import itertools
import json

import pytest
from psycopg.conninfo import make_conninfo

from label_backend.migrations.runner import migrate
from label_backend.plumbing import database, paging
from label_backend.workflow import suggestions
from label_backend.workflow.bulk import actions
from tests.support.api import eventually
from tests.support.company import LOCATED_IN, TEXT, WORKS_AT, Company, fact
from tests.support.model_server import error, serving

pytestmark = pytest.mark.slow
ROWS = 2000
MAX_READS_A_ROW = 100  # A scan for each row reads ROWS / 2 or more.
FIRST_IDS = itertools.count(10**7, 10**7)


@pytest.fixture
def young(stack, empty_database, monkeypatch):
    """The stack on an empty database, whose statistics change only when the test says so."""
    migrate(*empty_database)
    young = copy.copy(stack)
    young.owner_url, role, password = empty_database
    monkeypatch.setenv("LABEL_APP_DATABASE_URL", make_conninfo(young.owner_url, user=role, password=password))
    database.disconnect()
    with database.connect(young.owner_url) as young._owner:
        tables = "SELECT relname FROM pg_class WHERE relkind = 'r' AND relnamespace = 'public'::regnamespace"
        for table in young.column(tables):
            young.sql(f"ALTER TABLE {table} SET (autovacuum_enabled = false)")
        # Valkey and the buckets are shared with the other databases, so ids must differ.
        young.sql("SELECT setval(oid, %s) FROM pg_class WHERE relkind = 'S'", next(FIRST_IDS))
        yield young
        young.work()
    database.disconnect()


def rows_read(stack):
    database.disconnect()  # A connection reports its counts as it closes.
    eventually(lambda: not stack.sql("SELECT FROM pg_stat_activity WHERE usename = current_database() || '_app'"))
    return {
        row["relname"]: row["count"]
        for row in stack.sql(
            """SELECT relname, seq_tup_read + (
                   SELECT coalesce(sum(idx_tup_read), 0) FROM pg_stat_user_indexes i WHERE i.relid = t.relid) AS count
               FROM pg_stat_user_tables t"""
        )
    }


@pytest.mark.parametrize(
    ("companies", "tasks_each"), [(0, 0), (1, 3), (4, 1)], ids=["none", "one company", "many companies"]
)
def test_bulk_work_reads_rows_in_step_with_its_size(young, companies, tasks_each):
    for _ in range(companies):
        small = Company(young)
        small.finished(small.tasks(tasks_each)[0])
        small.export()
        young.sql("VACUUM ANALYZE")
    company = Company(young)
    for _ in range(4):  # The connection keeps the plans of its foreign-key checks, made while the tables are small.
        company.finished()

    records = (json.dumps({"text": f"{TEXT}{n}", "items": [WORKS_AT]}) for n in range(ROWS))
    source_id = company.source("\n".join(records), "records.jsonl")["id"]
    for task_id in company.admin.post("tasks", sourceId=source_id)["taskIds"][:2]:
        qa_task_id = company.claimed(company.qa_task(task_id))
        pairs = [{"question": f"{task_id}-{n}", "answer": "答", "itemIndexes": [0]} for n in range(ROWS // 2)]
        company.annotator.post(f"qa/{qa_task_id}/submit", items=pairs)
        company.reviewer.post(f"qa/{qa_task_id}/approve")
    assert company.export(filter={"sourceId": source_id}, validationRatio=0.5)["sampleCount"] == ROWS
    company.admin.post(f"graph/facts/{company.admin.ids('graph/facts')[-2]}/retract", reason="Wrong")
    for task_id in company.admin.ids("tasks/pool", sourceId=source_id, phase="EXTRACTION")[:2]:
        company.approved(task_id, [WORKS_AT | {"subject": f"{task_id}-{n}"} for n in range(ROWS // 2)])
    assert company.graph("JSONL")["factCount"] > ROWS
    assert company.admin.get("graph/entities")["total"] > ROWS
    company.admin.get("stats")
    company.admin.delete(f"source/{source_id}", force=True)
    young.work()

    read = rows_read(young)
    assert read["annotation_task"] > ROWS
    assert {table: count for table, count in read.items() if count > ROWS * MAX_READS_A_ROW} == {}


@pytest.mark.parametrize("has_statistics", [False, True])
def test_bulk_actions_and_the_next_task_read_rows_in_step_with_their_own_number(young, has_statistics, monkeypatch):
    monkeypatch.setattr(actions, "MAX_SECONDS", 25)  # A busy machine must not leave a part to the job.
    company = Company(young)
    for _ in range(4):
        company.finished()
    if has_statistics:
        young.sql("VACUUM ANALYZE")
    backlog = company.add_project(review_extraction="AUTO")
    records = (json.dumps({"text": TEXT, "items": [WORKS_AT] if n < 150 else None}) for n in range(ROWS))
    source_id = company.source("\n".join(records), "records.jsonl", projectId=backlog)["id"]
    company.bulk("CREATE", ids=[source_id])
    young.work("SuggestQueue")
    company.bulk("PRIORITIZE", filter={"projectId": backlog}, priority=1)
    company.admin.put(f"projects/{backlog}", archived=True)
    for task_id in company.tasks(150):
        assert company.annotator.post("tasks/next")["task"]["id"] == task_id
        company.annotator.post(f"extraction/{task_id}/submit", items=[WORKS_AT])
    assert company.bulk("APPROVE", filter={})["done"] == 150
    assert company.bulk("CANCEL", filter={"projectId": backlog})["done"] == ROWS - 150
    young.sql("UPDATE job SET status = 'DONE'")
    assert {table: count for table, count in rows_read(young).items() if count > ROWS * MAX_READS_A_ROW / 2} == {}


def test_the_review_of_a_fact_or_a_sample_is_found_without_reading_the_other_approvals(young):
    company = Company(young)
    other, task_id = company.tasks(2)
    company.approved(other, [WORKS_AT | {"subject": "李四"}])
    young.sql(
        """INSERT INTO task_approval (company_id, task_id, revision, result_json, edited_by, review_mode)
           SELECT %s, %s, revision, '{}', '{}', 'AUTO' FROM generate_series(2, %s) revision""",
        company.id,
        other,
        ROWS,
    )
    young.work()
    young.sql("ANALYZE")
    before = rows_read(young)["task_approval"]

    company.configure(review_extraction="AUTO", review_qa="AUTO")
    company.annotator.post(f"extraction/{company.claimed(task_id)}/submit", items=[WORKS_AT, LOCATED_IN])
    young.work()
    company.configure(review_extraction="INDEPENDENT")
    company.corrected(task_id, [WORKS_AT, LOCATED_IN | {"object": "东莞"}])
    young.work()
    assert company.export()["sampleCount"] == 2
    assert company.graph("JSONL", reviewMode="INDEPENDENT")["factCount"] == 3
    assert company.admin.ids("graph/facts", reviewMode="AUTO") == []
    assert rows_read(young)["task_approval"] - before < ROWS / 2


def approve_automatically(company, name, units):
    company.configure(review_extraction="AUTO", review_qa="AUTO")
    items = [
        fact(f"{name}{n}", "works at", f"{name}{n}Corp") | {"sourceSnippet": f"{name}{n}: {name}{n}Corp"}
        for n in range(units)
    ]
    records = (json.dumps({"text": item["sourceSnippet"], "items": [item]}) for item in items)
    source = company.source("\n".join(records), f"{name}.jsonl", createTasks="MANUAL")
    company.stack.work()
    assert company.admin.get("training/samples", sourceId=source["id"])["total"] == units


def test_a_new_server_finds_a_units_facts_without_reading_the_others(young):
    approve_automatically(company := Company(young), "Ann", units := 60)
    task_id, before = company.admin.ids("tasks", phase="QA_GENERATION")[0], rows_read(young)["fact"]
    assert len(company.admin.get(f"qa/{task_id}")["facts"]) == 1
    assert rows_read(young)["fact"] - before < units / 2


def test_prepared_statements_do_not_read_the_other_units_once_the_tables_are_analysed(young, monkeypatch):
    company = Company(young)
    qa_task_id = company.claimed(company.qa_task(items=[fact(f"P{n}", "knows", "Q") for n in range(ROWS // 2)]))
    pairs = [{"question": f"{n}?", "answer": "答", "itemIndexes": [n]} for n in range(ROWS // 2)]
    company.annotator.post(f"qa/{qa_task_id}/submit", items=pairs)
    company.reviewer.post(f"qa/{qa_task_id}/approve")
    company.source("\n".join([json.dumps({"text": TEXT})] * ROWS), "free.jsonl", createTasks="MANUAL")
    approve_automatically(company, "Ann", units := 20)
    young.sql("ANALYZE")
    before = rows_read(young)

    monkeypatch.setenv(database.PREPARE_STATEMENTS, "true")
    approve_automatically(company, "Bob", units)
    read = {table: count - before[table] for table, count in rows_read(young).items()}
    assert {table: count for table, count in read.items() if count > units * ROWS / 4} == {}


def test_asking_for_suggestions_reads_rows_in_step_with_their_number(young, monkeypatch):
    monkeypatch.setattr(suggestions, "JOBS_FOR_EACH_SLOT", 1)
    with serving(young, "chat") as chat:
        company = Company(young)
        for number in range(4):
            company.suggestion(company.task(f"{TEXT}{number}"))
        young.sql("VACUUM ANALYZE")
        source = company.source("\n".join([json.dumps({"text": TEXT})] * ROWS), "records.jsonl")
        company.admin.post("tasks", sourceId=source["id"])
        young.work("BulkQueue")
        for _ in range(8):
            young.queues["SuggestQueue"].deliver()
        chat.will(*[error(401)] * 4)  # Failures end the run of jobs.
        young.work()
    assert len(chat.requests) == 16
    assert {table: count for table, count in rows_read(young).items() if count > ROWS * MAX_READS_A_ROW} == {}


@pytest.mark.parametrize("has_statistics", [False, True])
def test_a_recipe_reads_rows_in_step_with_its_facts(young, has_statistics):
    company = Company(young)
    company.finished()
    if has_statistics:
        young.sql("VACUUM ANALYZE")
    for part in range(4):
        people = [f"Person {part}x{number}" for number in range(ROWS // 8)]
        items = [fact(name, "employer", f"Firm {name[7:]}") for name in people]
        company.finished(items=items + [fact(f"Firm {name[7:]}", "country", "Hubland") for name in people])
    before = rows_read(young)
    assert company.export(filter={}, recipe="KNOWLEDGE")["lineCounts"]["CHAINED"] > ROWS / 4
    read = {table: count - before[table] for table, count in rows_read(young).items()}
    assert {table: count for table, count in read.items() if count > ROWS * MAX_READS_A_ROW} == {}


def test_an_estimated_total_is_of_the_callers_company(young, monkeypatch):
    monkeypatch.setattr(paging, "EXACT_TOTAL_LIMIT", 10)
    large, small = Company(young), Company(young)
    large.tasks(300)
    small.tasks(40)
    young.sql("ANALYZE")
    assert [company.admin.get("tasks", dataType="TEXT")["total"] for company in (large, small)] == [300, 40]


def test_a_pool_that_the_statistics_take_for_drained_is_not_read_for_each_request(young):
    company = Company(young)
    company.finished()
    records = (json.dumps({"text": f"{TEXT}{n}"}) for n in range(ROWS))
    old, new = (company.source(text, "records.jsonl")["id"] for text in ("\n".join(records),) * 2)
    company.admin.post("tasks", sourceId=old)
    company.bulk("CANCEL", filter={"sourceId": old})
    young.work()
    young.sql("VACUUM ANALYZE")
    company.admin.post("tasks", sourceId=new)
    before = rows_read(young)["annotation_task"]
    for wanted in ({}, {"sourceId": new}) * 4:
        task_id = company.annotator.post("tasks/next", **wanted)["task"]["id"]
        company.annotator.post(f"extraction/{task_id}/submit", items=[WORKS_AT])
    assert (
        company.admin.get("tasks/pool")["total"] == company.admin.get("tasks", status="UNCLAIMED")["total"] == ROWS - 8
    )
    assert company.admin.get("stats")["stages"]["tasks"]["EXTRACTION"]["CANCELLED"] == ROWS
    assert rows_read(young)["annotation_task"] - before < ROWS / 2
