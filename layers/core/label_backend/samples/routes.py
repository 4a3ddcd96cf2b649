from label_backend.plumbing.database import Tx
from label_backend.plumbing.identity import Role
from label_backend.plumbing.paging import Page
from label_backend.plumbing.routing import Routes
from label_backend.samples import store
from label_backend.samples.models import Sample, SampleQuery

routes = Routes()


@routes.get("/api/training/samples", Role.ADMIN)
def list_samples(tx: Tx, query: SampleQuery) -> Page[Sample]:
    """List approved samples: by default, those not yet exported."""
    return store.SAMPLES.page(tx, store.approved(query), query, store.shown)
