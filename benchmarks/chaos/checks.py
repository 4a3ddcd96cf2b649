"""The promises. Each check gives a sentence for every violation that it finds."""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from itertools import combinations, pairwise

from benchmarks.chaos import library_checks, receiver
from benchmarks.chaos.ledger import Exchange, Holding, Ledger, Period, Step
from benchmarks.chaos.state import State, Tables, grouped, of_the_workshop, source_keys

# What a rival client, or one's own unanswered request, can lead to.
_FIT_CODES = {
    "SUCCESS",
    "UNAVAILABLE",
    "UNAUTHORIZED",
    "FORBIDDEN",
    "USER_DISABLED",
    "TASK_CLAIMED",
    "INVALID_STATE_TRANSITION",
    "REVISION_CONFLICT",
    "INVALID_SAMPLES",
    "SOURCE_NOT_READY",
}
_CAUSED_BY_A_FAULT = re.compile("is not answering|did not answer within|stopped the work|stopped without a word")
_AT_REST: dict[tuple[str, str], set[object]] = {
    ("job", "status"): {"DONE", "FAILED"},
    ("source_data", "ingest_status"): {"COMPLETED"},
    ("video_process_job", "status"): {"SUCCESS"},
    ("suggestion", "status"): {"READY", "FAILED"},
    ("annotation_task", "qa_status"): {"NONE", "DONE"},
    ("export_batch", "status"): {"READY", "FAILED"},
    ("export_batch", "finetune_status"): {"NOT_STARTED", "SUCCESS"},
    ("exam", "status"): {"READY", "FAILED"},
    ("exam_run", "status"): {"DONE"},
    ("webhook_delivery", "status"): {"DELIVERED"},
}


def lost_uploads(ledger: Ledger, state: State) -> Iterator[str]:
    sources = {source["id"]: source for source in state.tables["source_data"]}
    for upload in ledger.uploads:
        source = sources.get(upload.source_id)
        if source is None or source["upload_key"] != upload.key:
            yield f"Source {upload.source_id} is gone."
        elif not (original := state.files.get(source["original_path"])) or original.sha256 != upload.sha256:
            yield f"Source {upload.source_id} does not have the bytes that were uploaded."
    for key in sorted(source_keys(state.tables) - state.files.keys()):
        yield f"The file {key} is gone."


def lost_rows(ledger: Ledger, state: State) -> Iterator[str]:
    promised = {
        "annotation_task": ledger.task_ids,
        "video_process_job": ledger.video_job_ids,
        "export_batch": ledger.batch_ids,
        "source_data": ledger.first_version_ids,
        "exam": ledger.exam_ids,
        "exam_run": ledger.exam_run_ids,
    }
    for table, ids in promised.items():
        # An id that was given out twice was lost in between.
        for row_id in Counter(ids) - Counter(row["id"] for row in state.tables[table]):
            yield f"Row {row_id} of {table} is gone."
    tuned = {batch["id"] for batch in state.tables["export_batch"] if batch["finetune_status"] != "NOT_STARTED"}
    for batch_id in set(ledger.tuned_batch_ids) - tuned:
        yield f"The fine-tune of batch {batch_id} is gone."
    history = state.tables["annotation_task_history"]
    recorded = Counter(Step(row["task_id"], row["operator_id"], row["to_status"]) for row in history)
    for step in Counter(ledger.steps) - recorded:
        yield f"Task {step.task_id} has lost user {step.user_id}'s step to {step.to_status}."


def lost_drafts(ledger: Ledger, state: State) -> Iterator[str]:
    results = {result["task_id"]: result for result in state.tables["annotation_result"]}
    given = Counter((draft.task_id, draft.revision) for draft in ledger.drafts)
    for draft in ledger.drafts:
        result = results.get(draft.task_id, {"revision": -1})
        is_there = result["revision"] == draft.revision and draft.note in json.dumps(result["result_json"])
        if given[draft.task_id, draft.revision] > 1 or not (is_there or result["revision"] > draft.revision):
            yield f"Task {draft.task_id} has lost revision {draft.revision}."


def lost_logins(ledger: Ledger, _: State) -> Iterator[str]:
    for login in ledger.lost_logins:
        if not any(flush.overlaps(login.began, login.ended) for flush in ledger.flushes):
            yield f"{login.name} was logged out, and Valkey had not been flushed."


def two_holders(ledger: Ledger, state: State) -> Iterator[str]:
    """As the clients were told it, and as the history tells it."""
    holdings: defaultdict[int, list[Holding]] = defaultdict(list)
    for holding in ledger.holdings:
        holdings[holding.task_id].append(holding)
    for task_id, claims in holdings.items():
        for one, other in combinations(claims, 2):
            if one.user_id != other.user_id and one.began < other.ended and other.began < one.ended:
                yield f"Users {one.user_id} and {other.user_id} were both told that they hold task {task_id}."
    for task_id, history in grouped(state.tables["annotation_task_history"], "task_id").items():
        for before, after in pairwise(history):
            changed_hands = before["holder_id"] and after["holder_id"] not in (None, before["holder_id"])
            if changed_hands or after["from_status"] != before["to_status"]:
                yield f"Step {after['id']} of task {task_id} does not follow from the one before."


def doubled_units(ledger: Ledger, state: State) -> Iterator[str]:
    """Frames among them. Too few is a violation too, here and below."""
    sources = grouped(state.tables["source_data"], "upload_key")
    units = grouped(state.tables["source_unit"], "source_id")
    for upload in ledger.uploads:
        found = sorted(unit["unit_index"] for unit in units[upload.source_id])
        counted = [source["unit_count"] for source in sources[upload.key]]
        if found != list(upload.unit_indexes) or counted != [len(found)]:
            yield f"Source {upload.source_id} has units {found}, counted as {counted}, for {upload.unit_indexes}."
    derived = grouped(state.tables["source_data"], "parent_source_id")
    for source_id, jobs in grouped(state.tables["video_process_job"], "source_id").items():
        described = sum(job["job_type"] == "VIDEO_TO_TEXT" and job["status"] == "SUCCESS" for job in jobs)
        if len(derived[source_id]) != described:
            yield f"Video {source_id} has {len(derived[source_id])} descriptions from {described} jobs."


def doubled_tasks(ledger: Ledger, state: State) -> Iterator[str]:
    tasks = grouped(state.tables["annotation_task"], "unit_id")
    uploaded = {upload.source_id for upload in ledger.uploads}
    for unit in state.tables["source_unit"]:
        found = sorted((task["phase"], task["copy_number"]) for task in tasks[unit["id"]])
        wanted = [("EXTRACTION", 0), ("QA_GENERATION", 0), *[("PASSAGE_QA", 0)] * (not unit["image_path"])]
        if any(task["overlap"] > 1 for task in tasks[unit["id"]]):
            wanted += [("EXTRACTION", 1), ("EXTRACTION", 2)]
        if unit["source_id"] in uploaded and found != sorted(wanted):
            yield f"Unit {unit['id']} has the tasks {found}."


def doubled_samples(_: Ledger, state: State) -> Iterator[str]:
    items = {result["task_id"]: result["result_json"]["items"] for result in state.tables["annotation_result"]}
    for phase, table, place in (
        ("EXTRACTION", "fact", "item_index"),
        ("QA_GENERATION", "training_dataset", "pair_index"),
        ("PASSAGE_QA", "training_dataset", "pair_index"),
    ):
        made = grouped(state.tables[table], "task_id")
        for task in of_the_workshop(state.tables, "annotation_task"):
            places = sorted(row[place] for row in made[task["id"]])
            wanted = 0 if task["copy_number"] else len(items.get(task["id"], ()))
            if (task["phase"], task["status"]) == (phase, "APPROVED") and places != list(range(wanted)):
                yield f"Task {task['id']} has rows {places} in {table}, for {wanted} items."
    ready = {batch["id"] for batch in of_the_workshop(state.tables, "export_batch") if batch["status"] == "READY"}
    exported = Counter(row["sample_id"] for row in state.tables["export_batch_member"] if row["batch_id"] in ready)
    for sample_id, times in exported.items():
        if times > 1:
            yield f"Sample {sample_id} is in {times} batches."


def doubled_finetunes(_: Ledger, state: State) -> Iterator[str]:
    """No two batches have the same bytes, so the provider's jobs show whose they are."""
    for batch in of_the_workshop(state.tables, "export_batch"):
        started = [job for job, sha256 in state.tuned_files.items() if sha256 in (f["sha256"] for f in batch["files"])]
        if started != ([batch["glm_job_id"]] if batch["glm_job_id"] else []):
            yield f"Batch {batch['id']} names the job {batch['glm_job_id']}, and the provider has {started}."


def unfinished(tables: Tables) -> Iterator[str]:
    """The clients finish all that they can, so each of the workshop's sources must have got as far as an export."""
    for (table, column), at_rest in _AT_REST.items():
        for row in tables[table]:
            if row[column] not in at_rest:
                yield f"Row {row['id']} of {table} still has {column} {row[column]}."
    for table in ("source_data", "annotation_task", "training_dataset"):
        for row in of_the_workshop(tables, table):
            if row["status"] != "APPROVED" and not row.get("parent_source_id"):
                yield f"Row {row['id']} of {table} is still {row['status']}."
    for sample in of_the_workshop(tables, "training_dataset"):
        if sample["export_batch_id"] is None:
            yield f"Sample {sample['id']} has not been exported."


def stuck(_: Ledger, state: State) -> Iterator[str]:
    yield from unfinished(state.tables)
    for job in state.tables["job"]:
        if job["status"] == "FAILED" and not _CAUSED_BY_A_FAULT.search(cause := job["error_message"]["en"]):
            yield f"{job['kind']} of {job['target_id']} failed, and blames no outage: {cause}"


def damaged_batches(_: Ledger, state: State) -> Iterator[str]:
    members = grouped(state.tables["export_batch_member"], "batch_id")
    for batch in grouped(state.tables["export_batch"], "status")["READY"]:
        lines = 0
        for file in batch["files"]:
            stored = state.files.get(file["key"])
            if stored is None or stored.sha256 != file["sha256"]:
                yield f"{file['name']} of batch {batch['id']} does not match its hash."
            elif file["name"] in ("train.jsonl", "dev.jsonl"):
                lines += stored.lines
        is_plain = batch["options"].get("recipe", "PLAIN") == "PLAIN"
        wanted = batch["sample_count"] if is_plain else sum(batch["options"]["lineCounts"].values())
        if lines != wanted or batch["sample_count"] != len(members[batch["id"]]):
            yield f"Batch {batch['id']} has {lines} lines for {batch['sample_count']} samples."


def lost_events(_: Ledger, state: State) -> Iterator[str]:
    """Two deliveries with different ids for one change are a violation too."""
    tables = state.tables
    due = Counter(
        [
            *(("task.approved", row["task_id"]) for row in tables["task_approval"]),
            *(("fact.retracted", row["id"]) for row in grouped(tables["fact"], "status")["WITHDRAWN"]),
            *(("export.ready", row["id"]) for row in grouped(tables["export_batch"], "status")["READY"]),
            *(("exam.scored", row["id"]) for row in grouped(tables["exam_run"], "status")["DONE"]),
        ]
    )
    received = Counter((event["type"], event["data"][receiver.EVENTS[event["type"]]]) for event in state.events)
    for event in sorted(due.keys() | received.keys()):
        if due[event] != received[event]:
            yield f"{event[0]} of {event[1]} happened {due[event]} times, and arrived {received[event]} times."


def intrusions(ledger: Ledger, _: State) -> Iterator[str]:
    for probe in ledger.probes:
        if probe.status not in (401, 503, None):
            yield f"A request with a {probe.token_kind} token got {probe.status}."


def unfit_replies(ledger: Ledger, _: State) -> Iterator[str]:
    """A killed function leaves its request without an answer, but it never leaves one waiting."""
    for exchange in ledger.exchanges:
        if exchange.code not in _FIT_CODES and (exchange.status or "Timeout" in exchange.code):
            yield f"{exchange.request} ended in {exchange.code}."


def slow_replies(ledger: Ledger, prompt_seconds: float) -> Iterator[str]:
    for outage in ledger.outages:
        exchanges = during(ledger, outage)
        if not any(exchange.status == 503 for exchange in exchanges):
            yield f"No request got a 503 with {outage.name}."
        for exchange in exchanges:
            if (seconds := exchange.ended - exchange.began) > prompt_seconds:
                yield f"{exchange.request} took {seconds:.1f} s with {outage.name}."


def during(ledger: Ledger, outage: Period) -> list[Exchange]:
    return [exchange for exchange in ledger.exchanges if outage.overlaps(exchange.began, exchange.ended)]


def violations(ledger: Ledger, state: State, prompt_seconds: float) -> dict[str, list[str]]:
    promises: dict[str, list[Callable[[Ledger, State], Iterator[str]]]] = {
        "Every acknowledged write is there": [
            *(lost_uploads, lost_rows, lost_drafts, lost_logins),
            library_checks.lost_retractions,
        ],
        "No task had two holders": [two_holders],
        "Nothing was made twice": [
            *(doubled_units, doubled_tasks, doubled_samples, doubled_finetunes),
            library_checks.doubled_knowledge,
        ],
        "Nothing is stuck": [stuck, library_checks.unreplaced_versions, library_checks.unanswered_questions],
        "No later batch rests on a retracted fact": [library_checks.retracted_lines],
        "Each event reached the webhook, under one id": [lost_events],
        "Every READY batch matches its hashes": [damaged_batches],
        "An outage gave a prompt 503": [unfit_replies, lambda *_: slow_replies(ledger, prompt_seconds)],
        "Nobody got in without a valid token": [intrusions],
    }
    return {name: [found for check in checks for found in check(ledger, state)] for name, checks in promises.items()}
