"""The promises about retractions, new versions and exams."""

import json
from collections import Counter
from collections.abc import Iterator

from benchmarks.chaos.ledger import Json, Ledger, Retraction
from benchmarks.chaos.state import State, grouped, of_the_library


def lost_retractions(ledger: Ledger, state: State) -> Iterator[str]:
    withdrawn = {fact["id"] for fact in grouped(state.tables["fact"], "status")["WITHDRAWN"]}
    for retraction in ledger.retractions:
        if retraction.fact_id not in withdrawn:
            yield f"Fact {retraction.fact_id} is not retracted."


def retracted_lines(ledger: Ledger, state: State) -> Iterator[str]:
    for batch_id, retraction in batches_on_retracted_facts(ledger, state):
        if retraction.answered_at < ledger.batches_asked_at[batch_id]:
            yield f"Batch {batch_id} rests on fact {retraction.fact_id}, which had been retracted."


def batches_on_retracted_facts(ledger: Ledger, state: State) -> Iterator[tuple[int, Retraction]]:
    """Yields each batch with each fact that it rests on and that was retracted, before or afterwards.

    A batch rests on a fact if its provenance leads to the fact, or if one of its answers names the fact's object.
    """
    cited = grouped(state.tables["sample_fact"], "sample_id")
    for batch in grouped(state.tables["export_batch"], "status")["READY"]:
        if batch["id"] not in ledger.batches_asked_at:
            continue
        provenance = _lines(state, batch, "provenance.jsonl")
        sample_ids = {one for line in provenance for one in line.get("sampleIds") or [line["sampleId"]]}
        fact_ids = {row["fact_id"] for sample_id in sample_ids for row in cited[sample_id]}
        messages = (message for line in _lines(state, batch, "train.jsonl") for message in line["messages"])
        answers = "\n".join(message["content"] for message in messages if message["role"] == "assistant")
        for retraction in ledger.retractions:
            if retraction.fact_id in fact_ids or retraction.name in answers:
                yield batch["id"], retraction


def _lines(state: State, batch: Json, name: str) -> list[Json]:
    (key,) = (file["key"] for file in batch["files"] if file["name"] == name)
    return list(map(json.loads, state.files[key].content.splitlines())) if key in state.files else []


def doubled_knowledge(_: Ledger, state: State) -> Iterator[str]:
    """No two passages state the same, so a repeat was made twice, or copied by a new version."""
    facts, samples = (of_the_library(state.tables, table) for table in ("fact", "training_dataset"))
    stated = Counter((fact["subject"], fact["object"]) for fact in grouped(facts, "status")["ACTIVE"])
    asked = Counter(sample["question"] for sample in grouped(samples, "status")["APPROVED"])
    for what, times in (*stated.items(), *asked.items()):
        if times > 1:
            yield f"The library has {what!r} {times} times."


def unreplaced_versions(ledger: Ledger, state: State) -> Iterator[str]:
    for source in state.tables["source_data"]:
        if source["id"] in ledger.first_version_ids and not source["superseded_by"]:
            yield f"Source {source['id']} is still {source['status']}, and has not been replaced."


def unanswered_questions(_: Ledger, state: State) -> Iterator[str]:
    """A question on which the model hung twice has a cause in place of a verdict."""
    questions = grouped(state.tables["exam_question"], "exam_id")
    answers = grouped(state.tables["exam_answer"], "run_id")
    for run in grouped(state.tables["exam_run"], "status")["DONE"]:
        settled = [one["question_id"] for one in answers[run["id"]] if one["verdict"] or one["error_message"]]
        if sorted(settled) != [question["id"] for question in questions[run["exam_id"]]]:
            yield f"Run {run['id']} is done, with {len(settled)} answers to {len(questions[run['exam_id']])} questions."
