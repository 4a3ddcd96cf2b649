import shutil
from concurrent.futures import ThreadPoolExecutor

import psycopg
import pytest

from label_backend.migrations.runner import MIGRATIONS, MigrationError, migrate

RELEASED = sorted(path.stem for path in MIGRATIONS.glob("*.sql"))


def test_migrations_run_once_also_when_started_together(empty_database):
    with ThreadPoolExecutor() as pool:
        assert sorted(pool.map(lambda _: migrate(*empty_database), range(3))) == [[], [], RELEASED]
    url, role, password = empty_database
    with psycopg.connect(url, user=role, password=password) as connection:
        assert connection.execute("SHOW statement_timeout").fetchone() == ("25s",)


def test_what_was_stored_under_earlier_migrations_is_kept(empty_database):
    with psycopg.connect(empty_database[0], autocommit=True) as connection:
        connection.execute((MIGRATIONS / "0001_initial.sql").read_text())
        connection.execute(
            """INSERT INTO sys_company (company_code, company_name) VALUES ('a', 'A');
               INSERT INTO project (company_id, name) VALUES (1, 'P');
               INSERT INTO sys_user (company_id, username, password_hash, role) VALUES (1, 'u', '', 'ADMIN');
               INSERT INTO source_data (company_id, project_id, uploader_id, title, file_name, file_size, mime_type,
                   data_type, bucket_name) VALUES (1, 1, 1, 'a', 'a.txt', 1, 'text/plain', 'TEXT', 'b');
               INSERT INTO job (company_id, kind, target_id, payload, due_at)
                   VALUES (1, 'INGEST', 1, '{"encoding": "gbk"}', now())"""
        )
        connection.execute((MIGRATIONS / "0002_media.sql").read_text())
        assert connection.execute("SELECT ingest_options FROM source_data").fetchall() == [({"encoding": "gbk"},)]
        connection.execute(
            """INSERT INTO source_unit (company_id, source_id, unit_index, text) VALUES (1, 1, 0, 'a');
               INSERT INTO suggestion (company_id, unit_id, status, items) VALUES (1, 1, 'READY', '[{"a": 1}]')"""
        )
        connection.execute((MIGRATIONS / "0003_models.sql").read_text())
        assert connection.execute("SELECT items, prompt_sha256 FROM suggestion").fetchall() == [([{"a": 1}], None)]
        assert connection.execute("SELECT companies_to_sweep()").fetchall() == [(1,)]


def test_a_failed_an_edited_and_an_unknown_migration_are_refused(empty_database, tmp_path):
    folder = shutil.copytree(MIGRATIONS, tmp_path / "sql")
    later = folder / "9999_later.sql"
    later.write_text("CREATE TABLE later (); SELECT 1 / 0")
    with pytest.raises(psycopg.errors.DivisionByZero):
        migrate(*empty_database, folder)
    later.write_text("CREATE TABLE later ()")
    assert migrate(*empty_database, folder) == [*RELEASED, "9999_later"]
    later.write_text("CREATE TABLE edited ()")
    with pytest.raises(MigrationError, match="has changed"):
        migrate(*empty_database, folder)
    with pytest.raises(MigrationError, match="newer"):
        migrate(*empty_database)
