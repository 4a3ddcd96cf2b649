"""Each check of `make chaos` passes on sound work, and names a violation that is planted in it."""

import copy
import hashlib
import json
from collections import Counter
from dataclasses import replace

import pytest

from benchmarks.chaos import checks, faults, material, receiver, state
from benchmarks.chaos.ledger import Draft, Exchange, Holding, Ledger, Period, Probe, Retraction, Step, Upload
from label_backend.plumbing import database
from label_infra.local.store import Store
from tests.support import exams, files
from tests.support.company import TEXT, WEARS, WORKS_AT, Company
from tests.support.model_server import serving

PROMPT_SECONDS = 10


@pytest.fixture(scope="module")
def webhook():
    with receiver.serving() as served, pytest.MonkeyPatch.context() as patch:
        patch.setenv("LABEL_WEBHOOK_ALLOWED_URLS", served.url)
        yield served


def work_in_the_library(company, ledger):
    """A batch is made before a retraction, at time 1, and another after it, at time 3."""
    project_id = company.add_project(review_extraction="AUTO", review_qa="AUTO")
    text = "Ann works at Acme. Acme lies in Town7."
    record = json.dumps({"text": text, "items": material.facts_in(text)})
    company.source(record, "a.jsonl", projectId=project_id, createTasks="MANUAL")
    company.stack.work()
    everything = {"filter": {"projectId": project_id, "exported": "all"}, "recipe": "KNOWLEDGE"}
    ledger.batches_asked_at[company.export(**everything)["id"]] = 1
    (fact_id,) = company.admin.ids("graph/facts", predicate="lies in")
    company.admin.post(f"graph/facts/{fact_id}/retract", reason="It has moved")
    ledger.retractions.append(Retraction(fact_id, "Town7", 2))
    ledger.batches_asked_at[company.export(**everything)["id"]] = 3
    exams.taken(company, exams.made(company, projectId=project_id))
    company.stack.work()


@pytest.fixture(scope="module")
def sound(stack, webhook):
    """A text and a video, taken as far as a fine-tune, and what their clients would have noted."""
    company, film = Company(stack), files.film(10)
    webhook.secret = company.admin.post("webhooks", url=webhook.url, events=list(receiver.EVENTS))["secret"]
    text_id = company.source(uploadKey="text")["id"]
    film_id = company.source(film, "film.mp4", uploadKey="film")["id"]
    video_job_id = company.cut(film_id)["id"]
    (task_id,), (frame_task_id,) = (company.admin.post("tasks", sourceId=id)["taskIds"] for id in (text_id, film_id))
    company.finished(task_id, [WORKS_AT | {"subjectType": "the note"}])
    company.finished(frame_task_id, [WEARS])
    (passage_id,) = company.admin.post("tasks", sourceId=text_id, kind="PASSAGE_QA")["taskIds"]
    company.annotator.post(f"qa/{company.claimed(passage_id)}/submit", items=[material.pair_on(TEXT)])
    company.reviewer.post(f"qa/{passage_id}/approve")
    batch_id = company.export(filter={"sampleType": "TEXT"})["id"]
    company.export()
    with serving(stack, "chat") as model:
        company.tuned(batch_id)
        company.later("FinetuneQueue")
    ledger = Ledger(
        uploads=[
            Upload("text", text_id, hashlib.sha256(TEXT.encode()).hexdigest(), (0,)),
            Upload("film", film_id, hashlib.sha256(film).hexdigest(), (0,)),
        ],
        task_ids=[task_id, frame_task_id],
        steps=[Step(task_id, company.reviewer.id, "APPROVED")],
        drafts=[Draft(task_id, 1, "the note")],
        holdings=[Holding(task_id, company.admin.id, 1, 2), Holding(task_id, company.annotator.id, 3)],
        video_job_ids=[video_job_id],
        batch_ids=[batch_id],
        tuned_batch_ids=[batch_id],
        lost_logins=[Period("admin", 1, 4)],
        flushes=[Period("flush", 2, 3)],
        outages=[Period("Valkey killed", 5, 8)],
        exchanges=[Exchange("GET health", 6, 7, 503, "UNAVAILABLE"), Exchange("GET health", 1, 2, None, "ReadError")],
        probes=[Probe("invented", status) for status in (401, 503, None)],
    )
    work_in_the_library(company, ledger)
    with database.connect(stack.owner_url) as owner:
        tables = state.read_tables(owner, company.id)
    tuned_files = {model.jobs[0]["id"]: tables["export_batch"][0]["files"][0]["sha256"]}
    return ledger, state.State(
        tables,
        state.read_files(Store(stack.s3.meta.endpoint_url, "local", "local", is_our_own=False), tables),
        tuned_files,
        list(webhook.events.values()),
    )


def change(table, place=0, **columns):
    return lambda _, found: found.tables[table][place].update(columns)


def lose(table, place=0):
    return lambda _, found: found.tables[table].pop(place)


def double(table, place=0):
    return lambda _, found: found.tables[table].append(found.tables[table][place])


def note(name, entry):
    return lambda ledger, _: getattr(ledger, name).append(entry)


def note_again(name, **changes):
    return lambda ledger, _: getattr(ledger, name).append(replace(getattr(ledger, name)[-1], **changes))


def forget(name):
    return lambda ledger, _: getattr(ledger, name).clear()


def lose_file(prefix):
    return lambda _, found: found.files.pop(min(key for key in found.files if key.startswith(prefix)))


def damage_file(prefix):
    def plant(_, found):
        key = min(key for key in found.files if key.startswith(prefix))
        found.files[key] = replace(found.files[key], sha256="0" * 64)

    return plant


def describe_unasked(_, found):
    film = found.tables["source_data"][1]
    found.tables["source_data"].append(film | {"id": 0, "upload_key": None, "parent_source_id": film["id"]})


def hand_over_silently(_, found):
    next(row for row in found.tables["annotation_task_history"] if row["to_status"] == "SUBMITTED")["holder_id"] = -1


def tune_again(_, found):
    found.tuned_files["another"] = next(iter(found.tuned_files.values()))


def ask_for_the_first_batch_later(ledger, _):
    ledger.batches_asked_at[min(ledger.batches_asked_at)] = 3


def hide_behind(**changes):
    """Leaves one of the two ways to see that the batch rests on the fact."""

    def plant(ledger, found):
        ask_for_the_first_batch_later(ledger, found)
        ledger.retractions[0] = replace(ledger.retractions[0], **changes)

    return plant


def repeat_in_the_library(table, status):
    def plant(_, found):
        found.tables[table].append(state.grouped(state.of_the_library(found.tables, table), "status")[status][0])

    return plant


PLANTED = {
    "Every acknowledged write is there": [
        (lose("source_data"), "is gone"),
        (damage_file("originals/"), "does not have the bytes"),
        (lose_file("frames/"), "The file frames/"),
        (lose_file("crops/"), "The file crops/"),
        (lose("annotation_task"), "of annotation_task is gone"),
        (lose("video_process_job"), "of video_process_job is gone"),
        (lose("export_batch"), "of export_batch is gone"),
        (change("export_batch", finetune_status="NOT_STARTED"), "The fine-tune"),
        (note_again("steps"), "step to APPROVED"),
        (change("annotation_result", revision=0), "lost revision 1"),
        (change("annotation_result", result_json={"items": [WORKS_AT]}), "lost revision 1"),
        (note_again("drafts"), "lost revision 1"),
        (forget("flushes"), "was logged out"),
        (note_again("retractions", fact_id=-1), "is not retracted"),
        (note("exam_run_ids", -1), "of exam_run is gone"),
    ],
    "No task had two holders": [
        (note_again("holdings", user_id=-1, began=9), "were both told"),
        (hand_over_silently, "does not follow"),
        (double("annotation_task_history", -1), "does not follow"),
    ],
    "Nothing was made twice": [
        (double("source_data"), "counted as [1, 1]"),
        (double("source_unit", 1), "has units [0, 0]"),
        (describe_unasked, "1 descriptions from 0 jobs"),
        (double("annotation_task", 2), "('QA_GENERATION', 0), ('QA_GENERATION', 0)"),
        (change("annotation_task", overlap=2), "has the tasks"),
        (repeat_in_the_library("fact", "ACTIVE"), "('Ann', 'Acme') 2 times"),
        (repeat_in_the_library("training_dataset", "APPROVED"), "?' 2 times"),
        (double("fact"), "[0, 0] in fact"),
        (double("training_dataset"), "[0, 0] in training_dataset"),
        (double("export_batch_member"), "is in 2 batches"),
        (tune_again, "'another'"),
    ],
    "Nothing is stuck": [
        (change("job", status="RUNNING"), "job still has status RUNNING"),
        (change("job", status="FAILED", error_message={"en": "The file is corrupt."}), "blames no outage"),
        (change("source_data", ingest_status="PROCESSING"), "ingest_status PROCESSING"),
        (change("source_data", status="QA_REVIEW"), "is still QA_REVIEW"),
        (change("video_process_job", status="RETRYING"), "status RETRYING"),
        (lambda _, found: found.tables["suggestion"].append({"id": 1, "status": "PENDING"}), "of suggestion"),
        (change("annotation_task", status="IN_PROGRESS"), "is still IN_PROGRESS"),
        (change("annotation_task", qa_status="PENDING"), "qa_status PENDING"),
        (change("training_dataset", status="PENDING_REVIEW"), "is still PENDING_REVIEW"),
        (change("training_dataset", export_batch_id=None), "has not been exported"),
        (change("export_batch", status="BUILDING"), "status BUILDING"),
        (change("export_batch", finetune_status="RUNNING"), "finetune_status RUNNING"),
        (change("webhook_delivery", status="PENDING"), "of webhook_delivery"),
        (change("exam_run", status="RUNNING"), "of exam_run"),
        (lose("exam_answer"), "is done, with"),
        (lambda ledger, _: ledger.first_version_ids.append(ledger.uploads[0].source_id), "has not been replaced"),
    ],
    "No later batch rests on a retracted fact": [
        (hide_behind(name="Elsewhere"), "which had been retracted"),
        (hide_behind(fact_id=-1), "rests on fact -1"),
    ],
    "Each event reached the webhook, under one id": [
        (lambda _, found: found.events.pop(), "arrived 0 times"),
        (lambda _, found: found.events.append(found.events[0]), "arrived 2 times"),
    ],
    "Every READY batch matches its hashes": [
        (damage_file("export/"), "does not match its hash"),
        (lose_file("export/"), "does not match its hash"),
        (change("export_batch", sample_count=9), "lines for 9 samples"),
    ],
    "An outage gave a prompt 503": [
        (note("exchanges", Exchange("GET users", 7, 18, 503, "UNAVAILABLE")), "took 11.0 s"),
        (note("exchanges", Exchange("GET users", 1, 2, 500, "INTERNAL_ERROR")), "INTERNAL_ERROR"),
        (note("exchanges", Exchange("GET users", 10, 39, None, "ReadTimeout")), "ReadTimeout"),
        (forget("exchanges"), "No request got a 503"),
    ],
    "Nobody got in without a valid token": [(note("probes", Probe("logged-out", 200)), "logged-out token got 200")],
}


def test_sound_work_breaks_no_promise(sound):
    assert checks.violations(*sound, PROMPT_SECONDS) == {promise: [] for promise in PLANTED}


@pytest.mark.parametrize(
    ("promise", "plant", "words"),
    [pytest.param(promise, *case, id=case[1]) for promise, cases in PLANTED.items() for case in cases],
)
def test_a_planted_violation_is_named(sound, promise, plant, words):
    ledger, found = copy.deepcopy(sound)
    plant(ledger, found)
    assert words in "\n".join(checks.violations(ledger, found, PROMPT_SECONDS)[promise])


def test_the_seed_fixes_a_schedule_that_has_every_kind():
    def drawn(seed, count):
        return [(fault.name, choices.random()) for fault, choices in faults.schedule(seed, count, can_fill_disk=True)]

    assert drawn(1, 200) == drawn(1, 200) != drawn(2, 200)
    assert len(drawn(1, 200)) == 200
    assert Counter(name for name, _ in drawn(3, len(faults.FAULTS))) == Counter(fault.name for fault in faults.FAULTS)
