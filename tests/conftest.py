import gc
import os
import uuid
from contextlib import closing
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings
from psycopg.conninfo import make_conninfo

from label_backend.accounts import passwords
from label_infra.local import emulator, services
from label_infra.local.folder import DataFolder
from label_infra.local.processes import Supervisor

pytest.register_assert_rewrite("tests.support")

from tests.support import watch  # noqa: E402
from tests.support.ai_service import AiService  # noqa: E402
from tests.support.company import Company  # noqa: E402
from tests.support.model_server import serving  # noqa: E402
from tests.support.stack import Stack, start_as_on_aws  # noqa: E402
from tests.support.up import Up  # noqa: E402

LONGEST = ("browser", "local", "client")

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, suppress_health_check=HealthCheck)
settings.load_profile("seeded")

# The tests start servers of their own. A developer's settings must not point them at real ones.
for name in [name for name in os.environ if name.startswith("LABEL_")]:
    if name not in ("LABEL_CORPUS_DIR", "LABEL_CACHE_DIR", "LABEL_TEST_PASSWORD"):
        del os.environ[name]
emulator.keep_away_from_aws()
watch.begin()


def pytest_addoption(parser):
    parser.addoption("--url", help="Run tests/deployed/test_line.py against this deployment.")
    parser.addoption("--company", help="The code of a company there that is kept for testing.")


def pytest_collection_modifyitems(items):
    items.sort(key=lambda item: item.path.parent.name not in LONGEST)  # Or one process ends up waiting for them.
    gc.freeze()  # All that is imported by now would be walked at every full collection.


@pytest.fixture(autouse=True)
def within_roles_and_unpinned():
    yield
    assert watch.take_objections() == [], "infra/roles.yaml would deny a call, or a statement would pin RDS Proxy"


@pytest.fixture(scope="session")
def stack(tmp_path_factory):
    folder = DataFolder(tmp_path_factory.mktemp("stack"))
    with Supervisor(folder.path / "logs", folder.path / "processes.json") as supervisor:
        started = start_as_on_aws(folder, supervisor)
        os.environ.update(started.environment, LABEL_WORKERS="8")  # So that one company's workers can race.
        passwords.COST = 4  # Hundreds of users are made here. The live stack has the real cost, and is tested for it.
        yield Stack(started)


@pytest.fixture
def company(stack):
    yield (company := Company(stack))
    # The next test starts with empty queues, and no retry comes due in the middle of it.
    stack.work()
    while watch.queues_with_delays:
        stack.sqs.purge_queue(QueueUrl=watch.queues_with_delays.pop())
    stack.sql("UPDATE job SET status = 'DONE' WHERE status IN ('PENDING', 'RUNNING')")
    stack.sql("DELETE FROM suggestion WHERE status = 'PENDING'")
    # A later test's sweep would send these to that test's model.
    stack.sql(
        "UPDATE annotation_task SET qa_status = 'NONE' WHERE qa_status = 'PENDING' AND company_id = %s", company.id
    )


@pytest.fixture
def other_company(stack):
    return Company(stack)


@pytest.fixture
def empty_database(stack):
    """The owner's URL, and a role and password for the application: what `migrate` takes."""
    name = f"empty_{uuid.uuid4().hex[:8]}"
    stack.sql(f"CREATE DATABASE {name}")
    return make_conninfo(stack.owner_url, dbname=name), f"{name}_app", "a 'quoted' password"


@pytest.fixture
def ai_service(stack, monkeypatch):
    with closing(AiService(stack.s3)) as service:
        monkeypatch.setenv("LABEL_AI_PROVIDER", "service")
        monkeypatch.setenv("LABEL_AI_BASE_URL", service.url)
        monkeypatch.setenv("LABEL_AI_API_KEY", "the-key")
        monkeypatch.setenv("LABEL_API_URL", "http://gateway")
        yield service


@pytest.fixture
def chat(stack, company):
    with serving(stack, "chat") as server:
        yield server


@pytest.fixture
def service(stack, company):
    with serving(stack, "service") as server:
        yield server


@pytest.fixture(params=["chat", "service"])
def provider(request):
    return request.getfixturevalue(request.param)


@pytest.fixture(scope="session")
def live(tmp_path_factory):
    """`label-backend up --demo`, as a user starts it."""
    with Up(tmp_path_factory.mktemp("live") / "data", "--demo") as up:
        yield up.ready()


@pytest.fixture
def closed_port():
    """Stands in for a server that is down."""
    return services.free_ports(1)[0]


@pytest.fixture(scope="session")
def corpus():
    if not os.environ.get("LABEL_CORPUS_DIR"):
        pytest.skip("LABEL_CORPUS_DIR is not set")
    return Path(os.environ["LABEL_CORPUS_DIR"])
