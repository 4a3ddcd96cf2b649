"""Starting a function as `sam build` leaves it, against importing its libraries alone."""

import json
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

from benchmarks import workload
from benchmarks.campaign import Campaign
from benchmarks.stack import started
from label_infra.local import template

BUILT = template.ROOT / ".aws-sam" / "build"
STARTS = 21
MAX_RATIO = 1.3
# Powertools imports the top of botocore, which holds nothing but its version.
NOT_YET_NEEDED = {"boto3", "botocore.session", "httpx", "label_media", "PIL", "av", "pypdfium2", "docx", "lxml"}

_AUTHORIZERS = "import psycopg, redis; from aws_lambda_powertools import Logger"
_ROUTES = f"{_AUTHORIZERS}; import chalice.app; from pydantic import BaseModel, Field, StringConstraints, TypeAdapter"
_PROBE = """
import json, sys, time, types
statement, handler, event, *sys.path[:0] = sys.argv[1:]
began = time.perf_counter()
exec(statement)
loaded = time.perf_counter()
reply = handler and getattr(app, handler)(json.loads(event), types.SimpleNamespace())
print(json.dumps([loaded - began, time.perf_counter() - loaded, reply, list(sys.modules)]), file=sys.stderr)
"""


def _start(environment: dict[str, str], name: str, statement: str, handler: str = "", event: object = None) -> Any:
    """With no site-packages, and unable to write .pyc files, as on Lambda."""
    folders = [str(BUILT / part) for part in (f"{name}Function", "CoreLayer/python", "MediaLayer/python")]
    command = [sys.executable, "-ISB", "-c", _PROBE, statement, handler, json.dumps(event), *folders]
    return json.loads(subprocess.run(command, env=environment, capture_output=True, check=True).stderr)


def _post(resource: str, caller: object, body: object = None, **path: str) -> dict[str, object]:
    return {
        "requestContext": {"resourcePath": resource, "httpMethod": "POST", "authorizer": caller},
        "headers": {},
        "pathParameters": path,
        "multiValueQueryStringParameters": None,
        "stageVariables": None,
        "body": body and json.dumps(body),
    }


def run() -> list[str]:
    taken: dict[str, list[tuple[float, float, float]]] = {"Authorizer": [], "Tasks": [], "Extraction": []}
    misses: set[str] = set()
    with tempfile.TemporaryDirectory() as folder, started(Path(folder, "data")) as stack:
        Campaign(stack, 100)

        def first_call(name: str, libraries: str, handler: str, event: object) -> Any:
            alone = _start(stack.environment, name, libraries)[0]
            loading, answering, reply, modules = _start(stack.environment, name, "import app", handler, event)
            taken[name].append((alone, loading, answering))
            misses.update(f"{name} loaded {module}" for module in NOT_YET_NEEDED.intersection(modules))
            return reply

        for _ in range(STARTS):
            token = {"authorizationToken": stack.authorization, "methodArn": "arn"}
            caller = first_call("Authorizer", _AUTHORIZERS, "handler", token)["context"]
            reply = first_call("Tasks", _ROUTES, "app", _post("/api/tasks/next", caller))
            task_id = str(json.loads(reply["body"])["data"]["task"]["id"])
            submission = _post("/api/extraction/{taskId}/submit", caller, {"items": workload.TRIPLES}, taskId=task_id)
            assert first_call("Extraction", _ROUTES, "app", submission)["statusCode"] == 200
    print(f"{'Cold start, ms':<16}{'Libraries':>10}{'Function':>10}{'Times':>8}{'First call':>12}")
    for name, starts in taken.items():
        alone, loading, answering = (statistics.median(values) * 1000 for values in zip(*starts, strict=True))
        print(f"{name:<16}{alone:>10.0f}{loading:>10.0f}{loading / alone:>8.2f}{answering:>12.0f}", flush=True)
        if loading > MAX_RATIO * alone:
            misses.add(f"{name} takes {loading / alone:.2f} times as long to start as its libraries")
    return sorted(misses)
