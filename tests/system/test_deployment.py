"""A check of template.yaml that owes nothing to our runner: ministack's CloudFormation, gateway and Lambdas."""

import io
import json
import zipfile

import pytest

from label_infra.local import emulator, services, template
from label_infra.local.processes import Supervisor
from tests.support import files
from tests.support.api import Client, refused
from tests.support.company import WEARS, Company, pairs_of


def zipped(folder, prefix):
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w") as files:
        for path in (template.ROOT / folder).rglob("*"):
            if path.is_file() and "__pycache__" not in path.parts:
                files.write(path, f"{prefix}{path.relative_to(template.ROOT / folder)}")
    return archive.getvalue()


def packaged(s3):
    """Zips the code as Lambda expects it. The libraries come from the interpreter that runs ministack."""
    declared = template.read()
    s3.create_bucket(Bucket="code")
    for name, resource in declared["Resources"].items():
        for key, prefix in (("CodeUri", ""), ("ContentUri", "python/")):
            if key in resource["Properties"]:
                s3.put_object(Bucket="code", Key=name, Body=zipped(resource["Properties"][key], prefix))
                resource["Properties"][key] = f"s3://code/{name}"
    return json.dumps(declared)


class Deployment:
    def __init__(self, owner_url, url):
        self.owner_url, self.url = owner_url, url

    def work(self, *queues):
        """Its own event sources do."""


@pytest.fixture
def deployment(stack, tmp_path):
    (port,) = services.free_ports(1)
    endpoint = f"http://127.0.0.1:{port}"
    parameters = {"AppDatabaseUrl": stack.app_url, "RedisUrl": stack.redis_url}
    with Supervisor(tmp_path / "logs", tmp_path / "processes.json") as supervisor:
        supervisor.start(emulator.program(tmp_path / "ministack", port, services=""))
        cloudformation = emulator.client("cloudformation", endpoint)
        cloudformation.create_stack(
            StackName="label",
            TemplateBody=packaged(emulator.client("s3", endpoint)),
            Parameters=[{"ParameterKey": key, "ParameterValue": value} for key, value in parameters.items()],
            Capabilities=["CAPABILITY_IAM", "CAPABILITY_AUTO_EXPAND"],
        )
        cloudformation.get_waiter("stack_create_complete").wait(StackName="label", WaiterConfig={"Delay": 1})
        (described,) = cloudformation.describe_stacks(StackName="label")["Stacks"]
        api_id = next(output["OutputValue"] for output in described["Outputs"] if output["OutputKey"] == "ApiId")
        yield Deployment(stack.owner_url, f"{endpoint}/restapis/{api_id}/v1/_user_request_")


@pytest.mark.whole_stack
def test_the_line_runs_on_the_deployed_template(deployment):
    company = Company(deployment, deployment.url)
    assert company.source_of(company.finished()["id"])["status"] == "APPROVED"
    assert pairs_of(company.export()) == [
        ("张三任职于哪里？", "张三任职于华为。"),
        ("华为位于哪里？", "华为位于深圳。"),
    ]
    film = company.source(files.film(), "film.mp4")["id"]
    assert company.cut(film)["processedUnits"] == 2
    company.finished(company.admin.post("tasks", sourceId=film)["taskIds"][0], [WEARS])
    assert company.export()["sampleCount"] == 1
    with refused(403, "FORBIDDEN"):
        company.annotator.get("users")

    company.annotator.post("auth/logout")
    for stranger in (Client(deployment.url), company.annotator):
        # No envelope, since ministack ignores GatewayResponses. That also shows that no handler answered.
        response = stranger.raw("GET", "tasks/mine")
        assert (response.status_code, response.json()) == (401, {"message": "Unauthorized"})
