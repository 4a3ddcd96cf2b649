from label_backend.plumbing.audit_trail import Audit, Entry
from label_backend.plumbing.database import Tx
from label_backend.plumbing.identity import Caller, Role
from label_backend.plumbing.models import TextId
from label_backend.plumbing.paging import Page
from label_backend.plumbing.routing import Routes
from label_backend.sources import service
from label_backend.sources.models import Source, SourceDetail, SourceQuery, Upload

routes = Routes()


@routes.post(
    "/api/source/upload", Role.UPLOADER, Audit("SOURCE_UPLOAD", "SOURCE", ("title", "create_tasks"), target="reply.id")
)
def upload_source(tx: Tx, caller: Caller, entry: Entry, form: Upload) -> Source:
    """Upload a text of up to 4 MiB. Poll the source until its `ingestStatus` is COMPLETED or FAILED."""
    entry.detail["fileName"] = form.file.name
    return service.upload(tx, caller, form)


@routes.get("/api/source/list", Role.UPLOADER)
def list_sources(tx: Tx, caller: Caller, query: SourceQuery) -> Page[Source]:
    """List sources: an UPLOADER's own, or for higher roles the company's."""
    return service.list_sources(tx, caller, query)


@routes.get("/api/source/{id}", Role.UPLOADER)
def get_source(tx: Tx, caller: Caller, id: TextId) -> SourceDetail:
    """Read a source, with links to its files."""
    return service.get(tx, caller, id)
