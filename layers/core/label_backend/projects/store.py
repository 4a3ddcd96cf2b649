from label_backend.plumbing.database import Tx
from label_backend.plumbing.paging import Listing
from label_backend.projects.models import Project

PROJECTS = Listing(Project, "project", "p", "p.*")


def insert_default(tx: Tx) -> None:
    tx.run("INSERT INTO project (name, is_default) VALUES ('Default', true)")


def find_id(tx: Tx, project_id: int | None) -> int | None:
    condition = "is_default" if project_id is None else "id = %(id)s"
    found: int | None = tx.value(f"SELECT id FROM project WHERE {condition}", id=project_id)
    return found


def all_ids(tx: Tx) -> list[int]:
    return tx.column("SELECT id FROM project ORDER BY id")
