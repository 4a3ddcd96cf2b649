from label_backend.audit import store
from label_backend.audit.models import AuditQuery, AuditRow
from label_backend.plumbing.database import Tx
from label_backend.plumbing.identity import Role
from label_backend.plumbing.paging import Page
from label_backend.plumbing.routing import Routes

routes = Routes()


@routes.get("/api/audit", Role.ADMIN)
def list_audit(tx: Tx, query: AuditQuery) -> Page[AuditRow]:
    """List the company's logins, changes and refusals."""
    return store.page(tx, query)
