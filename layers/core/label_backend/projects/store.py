from label_backend.plumbing.database import Row, Tx
from label_backend.plumbing.paging import Listing
from label_backend.projects.models import Project

PROJECTS = Listing(Project, "project", "p", "p.*")


def insert_default(tx: Tx) -> None:
    tx.run("INSERT INTO project (name, is_default) VALUES ('Default', true)")


def insert(tx: Tx, name: str) -> int:
    return int(tx.insert("project", name=name)["id"])


def find(tx: Tx, project_id: int | None) -> Row | None:
    condition = "is_default" if project_id is None else "id = %(id)s"
    return tx.first(f"SELECT * FROM project WHERE {condition}", id=project_id)


def update(tx: Tx, project: Row) -> Row:
    if project["is_default"]:
        tx.run("UPDATE project SET is_default = false WHERE is_default AND id <> %(id)s", id=project["id"])
    columns = {name: project[name] for name in ("name", "guidelines", "is_default", "archived")}
    return tx.update("project", project["id"], **columns)


def names(tx: Tx) -> dict[int, str]:
    return {row["id"]: row["name"] for row in tx.all("SELECT id, name FROM project")}


def archived_ids(tx: Tx) -> list[int]:
    return tx.column("SELECT id FROM project WHERE archived")


def not_archived(alias: str) -> str:
    """A condition."""
    return f"{alias}.project_id <> ALL(ARRAY(SELECT id FROM project WHERE archived))"


def all_ids(tx: Tx) -> list[int]:
    return tx.column("SELECT id FROM project ORDER BY id")
