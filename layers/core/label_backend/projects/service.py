from label_backend.plumbing.database import Tx
from label_backend.plumbing.errors import NotFound
from label_backend.plumbing.messages import Text
from label_backend.projects import store


def resolve(tx: Tx, project_id: int | None) -> int:
    """The project that a request names, or the company's default one."""
    found = store.find_id(tx, project_id)
    if found is None:
        raise NotFound(Text("project", "项目"), project_id or "")
    return found
