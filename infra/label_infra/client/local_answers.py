"""Answers an exam with a model on this machine."""

import json
from pathlib import Path

from label_client import Client
from label_client.connection import Json
from label_infra.client import model_folder, terminal
from label_infra.client.failures import Exit, Failure
from label_infra.client.terminal import counted

_MOST_ANSWER_CHARS = 8000
_MOST_REQUEST_BYTES = 1_000_000


def run_fields(api: Client, found: Json, local: str, batch_id: int | None, with_evidence: bool, tokens: int) -> Json:
    """Returns a run's fields. All that the server could refuse is checked first, since answering takes long."""
    if found["status"] != "READY":
        state = f"could not be made. {found['errorMessage']}" if found["status"] == "FAILED" else "is still being made."
        raise Failure(f"Exam {found['id']} {state}", code="INVALID_STATE_TRANSITION")
    plan = model_folder.plan_in(Path(local))
    if plan and model_folder.checkpoints_in(Path(local)).exists():
        raise Failure(f"The training in {local} is unfinished. Run its train command again.", Exit.USAGE)
    batches = [one for one in api.list_all("export/list", projectId=found["projectId"]) if one["status"] == "READY"]
    batch = next((one for one in batches if one["id"] == batch_id), None)
    if batch_id and not batch:
        raise Failure(f"The exam's project has no finished batch {batch_id}.", code="NOT_FOUND")
    batch = batch or next((one for one in batches if plan and one["batchUuid"] == plan.batch_uuid), None)
    system_prompt = batch["systemPrompt"] if batch else _setting(api, found["projectId"], "export_system_prompt")
    questions = api.list_all(f"exams/{found['id']}/questions", withEvidence=with_evidence)
    prompts = {one["id"]: one["prompt" if with_evidence else "question"] for one in questions}
    with model_folder.needing_the_extra():
        from label_infra.training import answering
    answers = _fitting_one_request(answering.answers(local, system_prompt, prompts, tokens))
    return {"model": plan.name if plan else local[-200:], "batchId": batch and batch["id"], "answers": answers}


def _fitting_one_request(given: dict[int, str]) -> list[Json]:
    """Shortens the longest answers, if the request would otherwise be refused."""
    most_chars = _MOST_ANSWER_CHARS
    while True:
        answers = [{"questionId": id, "answer": said.replace("\0", "")[:most_chars]} for id, said in given.items()]
        if len(json.dumps(answers, ensure_ascii=False).encode()) < _MOST_REQUEST_BYTES:
            break
        most_chars = most_chars * 3 // 4
    if count := sum(len(said) > most_chars for said in given.values()):
        terminal.note(f"Warning: only the first {most_chars:,} characters of {counted(count, 'answer')} are scored.")
    return answers


def _setting(api: Client, project_id: int, key: str) -> str:
    settings = api.get("config", projectId=project_id, pageSize=200)["items"]
    return str(next(one["value"] for one in settings if one["key"] == key))
