from label_backend.plumbing.database import Tx
from label_backend.plumbing.identity import Role
from label_backend.plumbing.paging import Filter, Page, PageQuery
from label_backend.plumbing.routing import Routes
from label_backend.projects import store
from label_backend.projects.models import Project

routes = Routes()


@routes.get("/api/projects", Role.UPLOADER)
def list_projects(tx: Tx, query: PageQuery) -> Page[Project]:
    """List the company's projects."""
    return store.PROJECTS.page(tx, Filter(), query)
