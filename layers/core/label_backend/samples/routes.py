from label_backend.plumbing.audit_trail import Audit
from label_backend.plumbing.database import Tx
from label_backend.plumbing.identity import Caller, Role
from label_backend.plumbing.models import TextId
from label_backend.plumbing.paging import Page
from label_backend.plumbing.routing import Routes
from label_backend.samples import service, store
from label_backend.samples.models import Sample, SampleDetail, SampleQuery, Withdrawal, WithdrawalOrder

routes = Routes()


@routes.get("/api/training/samples", Role.ADMIN)
def list_samples(tx: Tx, query: SampleQuery) -> Page[Sample]:
    """List approved samples: by default, those not yet exported."""
    return store.page(tx, query)


@routes.get("/api/training/samples/{id}", Role.ADMIN)
def get_sample(tx: Tx, id: TextId) -> SampleDetail:
    """Read a sample, with its facts, their evidence, and the people and models behind it."""
    return service.get(tx, id)


@routes.post("/api/training/samples/{id}/withdraw", Role.REVIEWER, Audit("SAMPLE_WITHDRAW", "SAMPLE", ("reason",)))
def withdraw_sample(tx: Tx, caller: Caller, id: TextId, body: WithdrawalOrder) -> Withdrawal:
    """Keep one sample out of every later batch. Its facts stay. The QA workspace gives each pair's `sampleId`."""
    return service.withdraw(tx, caller, id, body.reason)
