"""Taking back a fact that has turned out wrong."""

from label_backend.exports import store as batches
from label_backend.facts import states
from label_backend.facts import store as facts
from label_backend.graph import service
from label_backend.graph.models import Retraction
from label_backend.plumbing.database import NOW, Tx
from label_backend.plumbing.identity import Caller
from label_backend.qa import store as questions
from label_backend.samples import store as samples
from label_backend.sources import store as sources
from label_backend.tasks import access
from label_backend.tasks import store as tasks
from label_backend.tasks.models import Phase


def retract(tx: Tx, caller: Caller, fact_id: int, reason: str) -> Retraction:
    """Whatever could put the fact into a sample or a batch has either committed, and is seen here, or sees it gone."""
    batches.lock_samples(tx)  # Choosing a batch's samples, and every other withdrawal.
    fact = service.find_fact(tx, fact_id)
    status = states.RETRACT.apply(fact["status"])
    sources.find(tx, fact["source_id"], lock=True)  # Opening the QA task.
    unit_id = access.find(tx, fact["task_id"])["unit_id"]
    if qa_task := tasks.find_for_unit(tx, unit_id, Phase.QA_GENERATION):
        tasks.find(tx, qa_task["id"], lock=True)  # Saving, submitting and reviewing its pairs.
    facts.update(tx, fact_id, status=status, retract_reason=reason, retracted_by=caller.user_id, retracted_at=NOW)
    questions.forget_for_fact(tx, fact)
    citing = samples.citing(tx, fact_id)
    samples.withdraw(tx, citing)
    return Retraction(withdrawn_sample_ids=citing, affected_batches=batches.holding(tx, "id", citing))
