"""Taking back a fact that has turned out wrong."""

from label_backend.facts import states
from label_backend.graph import service
from label_backend.graph.models import Retraction
from label_backend.plumbing.database import Tx
from label_backend.plumbing.identity import Caller
from label_backend.samples import recall
from label_backend.sources import store as sources
from label_backend.tasks import access


def retract(tx: Tx, caller: Caller, fact_id: int, reason: str) -> Retraction:
    recall.lock(tx)
    fact = service.find_fact(tx, fact_id)
    states.RETRACT.apply(fact["status"])
    sources.find(tx, fact["source_id"], lock=True)  # Opening the QA task.
    citing = recall.retract(tx, access.find(tx, fact["task_id"]), [fact_id], caller.user_id, reason)
    return Retraction(withdrawn_sample_ids=citing, affected_batches=recall.holding(tx, "id", citing))
