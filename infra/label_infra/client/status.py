"""`status` and `retry`."""

from collections.abc import Iterator, Mapping

import click

from label_client import Client
from label_client.connection import Json, polls
from label_infra.client import terminal
from label_infra.client.command import Report, connect, find_project, project_option, reported, timeout_option
from label_infra.client.failures import Exit
from label_infra.client.terminal import counted

_WORK = {
    "ingestion": "files to read",
    "video": "video jobs",
    "suggestions": "suggestions",
    "qaGeneration": "tasks' pairs",
    "bulk": "bulk jobs",
    "exports": "exports",
}
_WAITING = {"uploads": "unfinished uploads", "finetunes": "fine-tunes"}
_FAILED = {"INGESTION": "file", "SUGGESTION": "suggestion", "QA_GENERATION": "QA generation"}
_OPEN_STATUSES = ("UNCLAIMED", "IN_PROGRESS", "SUBMITTED", "REJECTED")


@click.command()
@project_option
@click.option("--wait", is_flag=True, help="First wait until the workers have nothing left to do.")
@timeout_option
@reported
def status(project: str | None, wait: bool, timeout: float | None) -> Report:
    """Show how far a project has come, what has failed, and what to do next."""
    api = connect()
    chosen = find_project(api, project)
    backlog = _wait_until_idle(api, chosen["id"], timeout) if wait else api.get("stats/backlog", projectId=chosen["id"])
    stages = api.get("stats", projectId=chosen["id"])["stages"]
    failures = api.get("stats/failures", projectId=chosen["id"])["causes"]
    # Unreadable files do not count: `import` has reported them, and they would make every later wait fail.
    model_failed = any(failure["work"] != "INGESTION" for failure in failures)
    has_model = api.get("models", projectId=chosen["id"])["provider"] != "NONE"
    passages = stages.get("tasksByKind", {}).get("PASSAGE_QA", {})
    rows = {
        "Project": f"{chosen['name']} ({chosen['id']})",
        "Sources": _by_status(stages["sources"]),
        "Extraction": _by_status(stages["tasks"]["EXTRACTION"]),
        "Facts": _by_status(stages["facts"]),
        "QA tasks": _by_status(stages["tasks"]["QA_GENERATION"]),
        **({"Passages": f"{_by_status(passages)}, among the QA tasks"} if any(passages.values()) else {}),
        "Samples": f"{_by_status(stages['samples'])}; {stages['exportedSamples']:,} exported",
        "Batches": _by_status(stages["batches"]),
        "Under way": _under_way(backlog, _WORK | _WAITING) or "nothing",
    }
    lines = [
        *(f"{name:12}{value}" for name, value in rows.items()),
        *(f"{'Failed':12}{counted(item['count'], _FAILED[item['work']])}: {item['message']}" for item in failures),
        *(f"{'Next':12}{step}" for step in _next_steps(stages, backlog, has_model, model_failed)),
    ]
    data = {"project": chosen, "stages": stages, "backlog": backlog, "failures": failures}
    return Report(data, lines, Exit.PARTLY_FAILED if wait and model_failed else Exit.OK)


@click.command()
@project_option
@reported
def retry(project: str | None) -> Report:
    """Ask the model again for the suggestions and pairs that failed."""
    api = connect()
    scope = {"projectId": find_project(api, project)["id"]}
    failed = scope | {"status": "UNCLAIMED", "suggestionStatus": "FAILED"}
    suggestions = api.post("tasks/bulk", action="SUGGEST", filter=failed)
    pairs = api.post("tasks/bulk", action="REGENERATE_QA", filter=scope)
    asked = [bulk["total"] - bulk["leftOutCount"] for bulk in (suggestions, pairs)]
    causes = dict.fromkeys(item["reason"] for bulk in (suggestions, pairs) for item in bulk["leftOut"])
    said = f"Asked again for {counted(asked[0], 'suggestion')}, and for the pairs of {counted(asked[1], 'task')}."
    return Report(
        {"suggestions": suggestions, "qaGeneration": pairs},
        [*(f"Left out: {cause}" for cause in causes), said],
        Exit.PARTLY_FAILED if causes else Exit.OK,
    )


def _wait_until_idle(api: Client, project_id: int, timeout: float | None) -> Json:
    with terminal.clock("Waiting") as clock:
        for _ in polls(timeout):
            backlog: Json = api.get("stats/backlog", projectId=project_id)
            if not backlog["total"]:
                break
            clock.set_postfix_str(_under_way(backlog, _WORK))
    return backlog


def _under_way(backlog: Json, names: Mapping[str, str]) -> str:
    return ", ".join(f"{name}: {backlog[key]:,}" for key, name in names.items() if backlog[key])


def _by_status(counts: Mapping[str, int]) -> str:
    return ", ".join(f"{n:,} {name.lower().replace('_', ' ')}" for name, n in counts.items() if n) or "none"


def _next_steps(stages: Json, backlog: Json, has_model: bool, model_failed: bool) -> Iterator[str]:
    if model_failed:
        yield "check-model names the cause, and retry asks the model again."
    if backlog["uploads"]:
        yield "Run the interrupted import again."
    if backlog["total"]:
        yield "status --wait waits for the workers."
    elif waiting := sum(counts[name] for counts in stages["tasks"].values() for name in _OPEN_STATUSES):
        yield f"The workbench has {counted(waiting, 'task')} to annotate or review."
        if not has_model and stages["tasks"]["EXTRACTION"]["UNCLAIMED"]:
            yield "The server has no model to suggest facts. Its operator can set one up: see docs/models.md."
    elif not any(count for counts in stages["tasks"].values() for count in counts.values()):
        yield "import PATH --tasks uploads files, and makes their tasks."
    if fresh := stages["samples"]["APPROVED"] - stages["exportedSamples"]:
        yield f"export -o DIR fetches {counted(fresh, 'new sample')}."
