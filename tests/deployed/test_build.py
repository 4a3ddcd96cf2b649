import subprocess
import sys
from pathlib import Path

import pytest

from label_infra.local import template

pytestmark = pytest.mark.xdist_group("variant")

DECLARED = template.read()
FUNCTIONS = template.functions(DECLARED)
# Lambda allows 250 MiB. This leaves a warning's distance.
MAX_BYTES = 250 * 10**6
_IMPORT = """
import importlib, importlib.machinery, sys
compiled, compile_source = [], importlib.machinery.SourceFileLoader.source_to_code
importlib.machinery.SourceFileLoader.source_to_code = lambda self, data, path, **options: (
    compiled.append(path) or compile_source(self, data, path, **options))
handler, *sys.path[:0] = sys.argv[1:]
assert callable(getattr(importlib.import_module("app"), handler))
print(*compiled, sep="\\n")
"""


def folders(built, name):
    layers = DECLARED["Globals"]["Function"]["Layers"] + DECLARED["Resources"][name]["Properties"].get("Layers", [])
    return [built / name, *(built / template.referent(layer) / "python" for layer in layers)]


def run_alone(script, *arguments):
    """With no site-packages, and unable to write .pyc files, as on Lambda."""
    result = subprocess.run([sys.executable, "-ISB", "-c", script, *arguments], capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    return result.stdout.split()


@pytest.mark.parametrize("name", FUNCTIONS)
def test_a_function_imports_from_its_own_layers_compiles_nothing_in_them_and_fits(built, name):
    own, handler = folders(built, name), FUNCTIONS[name].properties["Handler"].removeprefix("app.")
    compiled = [path for path in map(Path, run_alone(_IMPORT, handler, *own)) if path.is_relative_to(built)]
    assert compiled == [built / name / "app.py"]
    assert sum(path.stat().st_size for folder in own for path in folder.rglob("*") if path.is_file()) < MAX_BYTES


def test_what_is_imported_only_when_needed_is_there_too(built):
    script = """
import importlib, pathlib, sys
sys.path[:0] = sys.argv[1:]
for root in map(pathlib.Path, sys.argv[1:]):
    for path in root.glob("label_*/**/*.py"):
        importlib.import_module(".".join(path.relative_to(root).with_suffix("").parts))
import smart_open.s3
"""
    run_alone(script, built / "CoreLayer/python", built / "MediaLayer/python")
    core_alone = """
import sys
sys.path[:0] = sys.argv[1:]
import aws_sdk_signers, boto3, httpx
httpx.create_ssl_context()
for service in ("s3", "sqs", "secretsmanager"):
    boto3.client(service, endpoint_url="http://127.0.0.1:1")
"""
    run_alone(core_alone, built / "CoreLayer/python")


def test_the_roots_that_check_the_proxys_certificate_are_where_its_url_says(built):
    url = template.read("infra/database.yaml")["Outputs"]["Url"]["Value"]["Fn::Sub"]
    assert "Amazon Root CA 1" in (built / "CoreLayer" / url.partition("sslrootcert=/opt/")[2]).read_text()


def test_tools_and_tests_are_left_out(built):
    packages = {path.name for path in built.glob("*Layer/python/*")}
    assert {"chalice", "av"} <= packages
    assert not packages & {"pip", "setuptools", "click", "yaml", "ministack", "pytest", "label_infra", "bin"}
    assert not [*built.rglob("node_modules"), *built.glob("*/web"), *built.glob("*/python/web")]
    assert not (built / "CoreLayer/python/botocore/data/ec2").exists()
