import json
import uuid

import pytest
from botocore.exceptions import ClientError

from label_infra.aws import workbench
from label_infra.local import emulator, template
from tests.support.folders import write

BUILD = {"index.html": "<p>1", "config.json": '{"apiUrl": ""}', "icon.svg": "<svg/>", "licenses.txt": "©"}
API = "https://api.example/v1"


@pytest.fixture
def bucket(stack):
    name = f"site-{uuid.uuid4().hex}"
    stack.s3.create_bucket(Bucket=name)
    return name


def served(stack, bucket):
    objects = {key: stack.s3.get_object(Bucket=bucket, Key=key) for key in stack.keys(bucket)}
    return {
        key: (item["Body"].read().decode(), item["ContentType"], item["CacheControl"]) for key, item in objects.items()
    }


def test_each_file_has_its_type_and_lifetime_and_the_config_names_the_api(stack, bucket, tmp_path):
    write(BUILD | {"assets/a-1.js": "js", "assets/a-1.css": "css"}, tmp_path)
    workbench.upload(stack.s3, bucket, tmp_path, API)
    for_ever = "public, max-age=31536000, immutable"
    assert served(stack, bucket) == {
        "index.html": ("<p>1", "text/html; charset=utf-8", "no-cache"),
        "config.json": (json.dumps({"apiUrl": API}), "application/json", "no-cache"),
        "icon.svg": ("<svg/>", "image/svg+xml", "no-cache"),
        "licenses.txt": ("©", "text/plain; charset=utf-8", "no-cache"),
        "assets/a-1.js": ("js", "text/javascript; charset=utf-8", for_ever),
        "assets/a-1.css": ("css", "text/css; charset=utf-8", for_ever),
    }


@pytest.mark.parametrize("failing", ["assets/a-2.js", "licenses.txt"])
def test_an_upgrade_that_breaks_off_leaves_the_old_page_working(stack, bucket, tmp_path, failing):
    def refuse(params, **_):
        if params["Key"] == failing:
            raise ClientError({}, "PutObject")

    write(BUILD | {"assets/a-1.js": "old"}, tmp_path / "1")
    write(BUILD | {"assets/a-2.js": "new", "index.html": "<p>2"}, tmp_path / "2")
    workbench.upload(stack.s3, bucket, tmp_path / "1", API)
    flaky = emulator.client("s3", stack.s3.meta.endpoint_url)
    flaky.meta.events.register("before-parameter-build.s3.PutObject", refuse)
    with pytest.raises(ClientError):
        workbench.upload(flaky, bucket, tmp_path / "2", API)
    assert served(stack, bucket)["index.html"][0] == "<p>1"
    workbench.upload(stack.s3, bucket, tmp_path / "2", API)
    now = served(stack, bucket)
    assert [now[name][0] for name in ("index.html", "assets/a-1.js", "assets/a-2.js")] == ["<p>2", "old", "new"]


def test_the_template_lets_a_page_of_another_origin_call_the_api_and_use_links():
    declared = template.read()
    allowed = declared["Resources"]["Api"]["Properties"]["Cors"]["AllowHeaders"].strip("'").split(",")
    assert {"Authorization", "Content-Type", "Accept-Language"} <= set(allowed)
    for bucket, methods in (("SourceBucket", {"GET", "POST"}), ("ExportBucket", {"GET"})):
        (rule,) = declared["Resources"][bucket]["Properties"]["CorsConfiguration"]["CorsRules"]
        assert (methods <= set(rule["AllowedMethods"]), rule["AllowedHeaders"]) == (True, ["*"])
        assert "Content-Range" in rule["ExposedHeaders"]
