"""template.yaml, the entry points and the route declarations must say the same."""

import json
import runpy
import subprocess
import sys

import pytest

from label_backend.plumbing.errors import Code
from label_backend.system.catalog import FEATURE_ROUTES
from label_backend.system.routes import routes as system_routes
from label_infra.local import template

DECLARED = template.read()
FUNCTIONS = template.functions(DECLARED)


def test_the_template_has_each_declared_route_once_and_guards_all_but_the_anonymous():
    deployed = [
        (event["Method"], event["Path"], event.get("Auth") == {"Authorizer": "NONE"})
        for function in FUNCTIONS.values()
        for event in function.events("Api")
    ]
    assert sorted(deployed) == sorted((r.method, r.path, r.role is None) for r in (*FEATURE_ROUTES, *system_routes))
    anonymous = {path for _, path, is_anonymous in deployed if is_anonymous}
    assert anonymous == {"/api/health", "/api/openapi.json", "/api/auth/login", "/api/video/jobs/{jobId}/callback"}


def test_each_function_serves_just_the_routes_that_are_sent_to_it():
    folders = {f"functions/{path.parent.name}" for path in template.ROOT.glob("functions/*/app.py")}
    assert {function.properties["CodeUri"] for function in FUNCTIONS.values()} == folders
    for function in FUNCTIONS.values():
        app = runpy.run_path(template.ROOT / function.properties["CodeUri"] / "app.py").get("app")
        served = {(method, path) for path, methods in (app.routes if app else {}).items() for method in methods}
        assert served == {(event["Method"], event["Path"]) for event in function.events("Api")}


def test_the_gateways_own_replies_are_envelopes():
    for response in DECLARED["Resources"]["Api"]["Properties"]["GatewayResponses"].values():
        envelope = json.loads(response["ResponseTemplates"]["application/json"])
        assert list(envelope) == ["code", "data", "message"]
        assert Code[envelope["code"]].http_status == response["StatusCode"]


def test_every_queue_has_dead_letters_and_outlasts_its_worker():
    queues = template.resources(DECLARED, "AWS::SQS::Queue")
    for function in FUNCTIONS.values():
        for event in function.events("SQS"):
            queue = queues.pop(template.referent(event["Queue"]))
            del queues[template.referent(queue["RedrivePolicy"]["deadLetterTargetArn"])]
            assert queue["VisibilityTimeout"] >= 6 * function.properties["Timeout"]
            assert event["FunctionResponseTypes"] == ["ReportBatchItemFailures"]
    assert queues == {}


@pytest.mark.parametrize(
    ("function", "unwanted"),
    [
        ("authorizer", {"boto3", "pydantic", "chalice"}),
        ("tasks", {"boto3", "chardet", "rjieba"}),
        ("extraction", {"boto3", "label_media", "httpx"}),
        ("sources", {"boto3", "label_media"}),
        ("video", {"boto3", "label_media", "httpx"}),
    ],
)
def test_a_cold_start_loads_only_what_it_needs(function, unwanted):
    script = f"import runpy, sys; runpy.run_path('functions/{function}/app.py'); print(*sys.modules)"
    loaded = subprocess.run(
        [sys.executable, "-c", script], cwd=template.ROOT, capture_output=True, text=True, check=True
    )
    assert "redis" in loaded.stdout.split()
    assert not unwanted & set(loaded.stdout.split())
