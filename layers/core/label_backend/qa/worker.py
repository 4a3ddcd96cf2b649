"""Gives an approved extraction its one QA task, with pairs from a model or from templates."""

from label_backend.ai import company_ai, failures
from label_backend.ai.operator import ProviderName
from label_backend.config import service as config
from label_backend.graph.facts import crops, store as facts
from label_backend.graph.facts.models import Fact, ImageFact
from label_backend.graph.facts.rows import FactRow
from label_backend.graph.wordings import service as wordings
from label_backend.jobs.leases import Lease, NotYet, Worker
from label_backend.plumbing.database import Tx
from label_backend.plumbing.messages import Text
from label_backend.plumbing.storage import SOURCE_BUCKET
from label_backend.qa import delivery, planning, writing
from label_backend.qa.planning import DraftPlan
from label_backend.qa.templates import images, rivals
from label_backend.qa.templates.drafting import Draft, draft_pairs
from label_backend.sources import keys
from label_backend.sources.rows import ImageUnitRow, UnitRow
from label_backend.workflow import access, locks, qa_requests, review, states, store as tasks
from label_backend.workflow.models import Generator, Phase, QaStatus
from label_backend.workflow.result_store import Drafted
from label_backend.workflow.rows import TaskRow


def _generate(lease: Lease) -> None:
    with lease.step() as tx:
        task = access.find_live(tx, lease.job.target_id)
        unit, plan = access.unit_of(tx, task), planning.of(tx, task)
        ontology, provider = config.ontology(tx, task.project_id), company_ai.provider(tx)
        approved = wordings.approved(tx, task.project_id, (writing.topic(fact)[1] for fact in plan.to_draft))
    if task.qa_status != QaStatus.PENDING:  # The sweeper made this job just as another ended.
        with lease.last_step():
            return
    if isinstance(unit, ImageUnitRow):
        _cut_missing_crops(lease, unit, plan.facts)
    written = _by_model(lease, task, unit, plan, provider)

    def from_templates(rows: list[FactRow]) -> list[Draft]:
        return draft_pairs([Fact(**row.item_json, fact_id=row.id) for row in rows], ontology, approved)

    # Draft before taking the project's `questions` lock, for which every other QA worker waits.
    drafts = None if written or isinstance(unit, ImageUnitRow) else from_templates(plan.citable)
    with lease.last_step() as tx:
        automatic = review.is_automatic(tx, task.project_id, Phase.QA_GENERATION)
        samples, questions = automatic and bool(plan.qa_task), automatic or drafts is not None
        with locks.source_and_task(tx, task, samples=samples, questions=questions) as task:
            now = planning.of(tx, task)  # Read again: the source's lock now blocks retractions and approvals.
            if now.fact_ids != plan.fact_ids or not now.unpaired <= {fact.id for fact in plan.to_draft}:
                raise NotYet
            if written:
                drafted = _still_wanted(written, now)
            elif drafts is None:
                seen = [ImageFact(**fact.item_json, fact_id=fact.id) for fact in now.citable]
                drafted = Drafted(images.draft_pairs(seen, ontology))
            else:
                current = drafts if now.citable == plan.citable else from_templates(now.citable)
                drafted = Drafted(rivals.unambiguous_pairs(tx, task, current))
            delivery.deliver(tx, task, now, drafted, automatic=automatic)


def _by_model(lease: Lease, task: TaskRow, unit: UnitRow, plan: DraftPlan, provider: str) -> writing.Written | None:
    wanted = lease.job.payload.get("generator")
    if not plan.unpaired or wanted == Generator.TEMPLATE or (not wanted and provider == ProviderName.NONE):
        return None
    try:
        return writing.write(lease, task, unit, plan.to_draft)
    except failures.Permanent as failure:
        # An AI service need not offer every endpoint: one may only cut frames.
        if not wanted and failure.status in failures.NOT_OFFERED and provider == ProviderName.SERVICE:
            return None
        raise


def _still_wanted(written: writing.Written, plan: DraftPlan) -> Drafted:
    citable = {fact.id for fact in plan.citable}
    pairs = [
        pair
        for pair in written.pairs
        if citable.issuperset(pair["factIds"]) and not plan.unpaired.isdisjoint(pair["factIds"])
    ]
    dropped = written.dropped + len(written.pairs) - len(pairs)
    return Drafted(pairs, dropped, written.call.model, written.call.prompt_sha256)


def _cut_missing_crops(lease: Lease, unit: ImageUnitRow, approved: list[FactRow]) -> None:
    """Cuts the missing crops. Each is recorded as soon as it is stored, so that a later attempt skips it."""
    if missing := [fact for fact in approved if not fact.crop_path]:
        for fact_id, key in crops.cut(lease.job.target_id, unit, missing):
            with lease.step() as tx:
                access.find_live(tx, lease.job.target_id)
                facts.set_crops(tx, {fact_id: key})


def _show_failure(tx: Tx, lease: Lease, cause: Text) -> None:
    task = access.find(tx, lease.job.target_id, lock=True)
    if task.qa_status in states.FAIL_QA.origins:
        tasks.update(tx, task, qa_status=states.FAIL_QA.target, qa_error=cause)
    if task.source_deleted_at:  # The source's deletion may have run before this worker stored a crop.
        SOURCE_BUCKET.delete_under(keys.crops(task.id))


GENERATE_QA = Worker(_generate, _show_failure, qa_requests.enqueue_pending)
