import shutil
import uuid
from concurrent.futures import ThreadPoolExecutor

import psycopg
import pytest
from psycopg.conninfo import make_conninfo

from label_backend.migrations.runner import MIGRATIONS, MigrationError, migrate

RELEASED = sorted(path.stem for path in MIGRATIONS.glob("*.sql"))


@pytest.fixture
def empty(stack):
    name = f"empty_{uuid.uuid4().hex[:8]}"
    stack.sql(f"CREATE DATABASE {name}")
    return make_conninfo(stack.owner_url, dbname=name), f"{name}_app", "a 'quoted' password"


def test_migrations_run_once_also_when_started_together(empty):
    with ThreadPoolExecutor() as pool:
        assert sorted(pool.map(lambda _: migrate(*empty), range(3))) == [[], [], RELEASED]
    url, role, password = empty
    with psycopg.connect(url, user=role, password=password) as connection:
        assert connection.execute("SHOW statement_timeout").fetchone() == ("25s",)


def test_a_failed_an_edited_and_an_unknown_migration_are_refused(empty, tmp_path):
    folder = shutil.copytree(MIGRATIONS, tmp_path / "sql")
    later = folder / "9999_later.sql"
    later.write_text("CREATE TABLE later (); SELECT 1 / 0")
    with pytest.raises(psycopg.errors.DivisionByZero):
        migrate(*empty, folder)
    later.write_text("CREATE TABLE later ()")
    assert migrate(*empty, folder) == [*RELEASED, "9999_later"]
    later.write_text("CREATE TABLE edited ()")
    with pytest.raises(MigrationError, match="has changed"):
        migrate(*empty, folder)
    with pytest.raises(MigrationError, match="newer"):
        migrate(*empty)
