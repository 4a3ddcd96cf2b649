from label_backend.plumbing.audit_trail import Audit
from label_backend.plumbing.database import Tx
from label_backend.plumbing.identity import Caller, Role
from label_backend.plumbing.models import TextId
from label_backend.plumbing.routing import Routes
from label_backend.removal import service
from label_backend.removal.models import Removal, RemovalQuery

routes = Routes()


@routes.delete("/api/source/{id}", Role.ADMIN, Audit("SOURCE_DELETE", "SOURCE", ("force",)))
def delete_source(tx: Tx, caller: Caller, id: TextId, query: RemovalQuery) -> Removal:
    """Delete a source and its files. History, audit and built batches stay."""
    return service.delete(tx, caller, id, query.force)
