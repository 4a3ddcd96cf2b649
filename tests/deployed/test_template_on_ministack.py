"""template.yaml as `make deploy` deploys it, with a database and Redis brought along."""

import json
import re
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import psycopg
import pytest

from label_infra.aws import workbench
from label_infra.aws.stack import Stack
from tests.support import deployments, pinning
from tests.support.api import Client, eventually, refused
from tests.support.company import TEXT, Company
from tests.support.model_server import ModelServer

pytestmark = pytest.mark.xdist_group("template")


def test_the_gateway_turns_strangers_away_before_any_handler(deployed):
    # No envelope, since ministack ignores GatewayResponses.
    response = Client(deployed.url).raw("GET", "tasks/mine")
    assert (response.status_code, response.json()) == (401, {"message": "Unauthorized"})


def test_the_one_stage_is_the_throttled_and_logged_one(deployed):
    gateway = deployed.client("apigateway")
    assert [
        stage["stageName"] for stage in gateway.get_stages(restApiId=deployed.described("Outputs")["ApiId"])["item"]
    ] == ["v1"]


def test_the_workbench_is_in_the_bucket_that_cloudfront_serves_and_knows_the_api(deployed):
    outputs, s3 = deployed.described("Outputs"), deployed.client("s3")
    assert f"Workbench at {outputs['WorkbenchUrl']}\n" in deployed.output
    assert "CorsOrigin is" not in deployed.output
    page, config = (
        s3.get_object(Bucket=outputs["WorkbenchBucket"], Key=key)["Body"].read()
        for key in ("index.html", "config.json")
    )
    assert (page, json.loads(config)) == ((workbench.BUILT / "index.html").read_bytes(), {"apiUrl": deployed.url})
    (distribution,) = deployed.client("cloudfront").list_distributions()["DistributionList"]["Items"]
    (origin,) = distribution["Origins"]["Items"]
    assert f"https://{distribution['DomainName']}" == outputs["WorkbenchUrl"]
    assert origin["DomainName"].startswith(f"{outputs['WorkbenchBucket']}.s3.")
    assert origin["OriginAccessControlId"]


def test_a_cors_origin_that_shuts_the_workbench_out_is_warned_of(deployed, monkeypatch, capsys):
    """Without a deployment, since ministack would give the API another address for it."""
    monkeypatch.setenv("AWS_ENDPOINT_URL", deployed.endpoint)
    url = deployed.described("Outputs")["WorkbenchUrl"]
    for origin, is_warned_of in ((url, False), ("https://ours.example", True)):
        workbench.publish(Stack(deployments.NAME), origin)
        assert (f"Deploy with CorsOrigin={url} " in capsys.readouterr().err) == is_warned_of


def test_operators_commands_run_in_the_stack(deployed):
    def operate(*arguments, **environment):
        result = deployed.operate(*arguments, **environment)
        assert result.returncode == 0, result.stderr
        return result.stdout

    assert operate("migrate") == "The database is up to date.\n"
    operate("company", "create", "acme", "--name", "艾克米", "--admin", "boss")
    boss = deployed.log_in("boss", "acme")
    assert ["acme", "ACTIVE", "艾克米"] in [line.split() for line in operate("company", "list").splitlines()]
    with closing(ModelServer(None, "chat")) as server:
        operate("company", "set-ai", "acme", "--url", f"{server.url}/v1", LABEL_COMPANY_AI_KEY="its-own")
        boss.upload(TEXT, createTasks="AI_ASSISTED")
        eventually(lambda: "acme: 150 tokens" in operate("company", "usage"), pause=0.5)
    assert [request["authorization"] for request in server.requests] == ["Bearer its-own"]
    operate("company", "disable", "acme")
    assert boss.raw("GET", "auth/me").status_code == 401
    operate("company", "enable", "acme")
    assert "boss is an active ADMIN" in operate("company", "reset-admin", "acme", LABEL_ADMIN_PASSWORD="another one")
    with refused(401, "USER_NOT_FOUND"):
        deployed.log_in("boss", "acme")
    for result, cause in (
        (deployed.operate("company", "create", "ACME", "--name", "X", "--admin", "x"), "code 'ACME' is taken"),
        (deployed.operate("migrate", name="missing"), "There is no stack missing"),
        (deployed.operate("migrate", "--data-dir", "here"), "not both"),
    ):
        assert (result.returncode > 0, cause in result.stderr, "Traceback" in result.stderr) == (True, True, False)


def test_rotations_and_closed_connections_cost_no_request(deployed):
    admin, done = deployed.log_in(), threading.Event()
    arn = deployed.described("Outputs")["AppSecret"]

    def keep_asking():
        statuses = []
        while not done.is_set():
            deployed.stack.drop_connections()
            statuses.append(admin.raw("GET", "projects").status_code)
        return statuses

    passwords = []
    with ThreadPoolExecutor() as pool:
        asking = pool.submit(keep_asking)
        try:
            for _ in range(3):
                assert deployed.operate("rotate-password").returncode == 0
                passwords.append(
                    json.loads(deployed.secrets.get_secret_value(SecretId=arn)["SecretString"])["password"]
                )
        finally:
            done.set()
    assert set(asking.result()) == {200}
    assert deployed.stack.accepted_passwords(f"{deployments.NAME}_app", passwords) == passwords[-1:]


def test_the_server_saw_nothing_that_pins_a_proxy(deployed):
    """From PostgreSQL's own log, which also shows what the driver sends unasked."""
    company = Company(deployed, deployed.url)
    company.finished()
    assert company.export()["status"] == "READY"
    entries = (deployed.folder / "logs/postgres.log").read_text().split("@@")
    pattern = re.compile(rf"{deployments.NAME}_app LOG:  (?:statement|execute (\S+)): (.*)", re.DOTALL)
    seen = {found.groups() for entry in entries if (found := pattern.match(entry))}
    assert len(seen) > 80
    assert {prepared_as for prepared_as, _ in seen} == {None, "<unnamed>"}
    assert [statement for _, statement in seen if pinning.reason(statement)] == []


def test_the_request_id_of_the_gateway_is_found_in_the_workers_log(deployed):
    began = int(time.time() * 1000)
    reply = deployed.log_in().raw("POST", "source/upload", files={"file": ("a.txt", b"Followed.")})
    logs, group = deployed.client("logs"), f"/label-backend/{deployments.NAME}/functions"

    def messages():
        lines = [event["message"] for event in logs.filter_log_events(logGroupName=group, startTime=began)["events"]]
        return {json.loads(line)["message"] for line in lines if f'"{reply.headers["X-Request-Id"]}"' in line}

    eventually(lambda: messages() == {"Request answered", "Attempt began", "Attempt ended"}, pause=0.3)


def test_a_second_deployment_keeps_parameters_data_and_tokens_and_hides_the_key(deployed):
    admin = deployed.log_in()
    with psycopg.connect(deployed.owner_url) as connection:  # As the release before that migration left it.
        connection.execute("ALTER TABLE job DROP correlation_id; DELETE FROM schema_migration WHERE name LIKE '0004%'")
    key = 'a-key,with"quotes"=$and#more'
    deployed.ready(deployed.deploy("AiApiKey", "LogDays=90", typed=f"{key}\n"))
    assert "Created company" not in deployed.output
    assert key not in deployed.output
    assert deployed.described("Parameters")["DatabaseUrl"] == deployed.database_url
    functions = deployed.client("lambda").list_functions()["Functions"]
    variables = [function["Environment"]["Variables"] for function in functions]
    (arn,) = {item["LABEL_AI_API_KEY_SECRET"] for item in variables if "LABEL_AI_API_KEY_SECRET" in item}
    assert deployed.secrets.get_secret_value(SecretId=arn)["SecretString"] == key
    for private in (key, deployed.owner["password"], deployed.redis_login["password"]):
        assert not any(private in value for item in variables for value in item.values())
    assert deployed.operate("migrate").stdout == "Applied 0004_correlation.\n"
    assert admin.upload("Still here.")["id"]
