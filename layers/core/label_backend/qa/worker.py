"""Gives an approved extraction its one QA task, with pairs from a model or from templates."""

from label_backend.ai import failures, own
from label_backend.ai.operator import ProviderName
from label_backend.config import service as config
from label_backend.facts import crops
from label_backend.facts import store as facts
from label_backend.facts.models import Fact, ImageFact
from label_backend.plumbing.database import Row, Tx
from label_backend.plumbing.leases import Lease, NotYet, Worker
from label_backend.plumbing.messages import Text
from label_backend.plumbing.storage import SOURCE_BUCKET
from label_backend.qa import delivery, needs, store, writing
from label_backend.qa.delivery import Drafted
from label_backend.qa.needs import Need
from label_backend.qa.templates import pictures
from label_backend.qa.templates.drafting import Draft, draft_pairs
from label_backend.samples import recall
from label_backend.sources import keys
from label_backend.tasks import access, progress, review, states
from label_backend.tasks import store as tasks
from label_backend.tasks.models import Generator, Phase, QaStatus


def _generate(lease: Lease) -> None:
    with lease.step() as tx:
        task = access.find(tx, lease.target_id, Phase.EXTRACTION)
        unit, need = access.unit_of(tx, task), needs.of(tx, task)
        ontology, provider = config.ontology(tx, task["project_id"]), own.provider(tx)
    if task["qa_status"] != QaStatus.PENDING:  # The sweeper made this job just as another ended.
        with lease.last_step():
            return
    if unit["image_path"]:
        _cut_missing_crops(lease, unit, need.facts)
    written = _by_model(lease, task, unit, need, provider)

    def from_templates(rows: list[Row]) -> list[Draft]:
        return draft_pairs([Fact(**row["item_json"], fact_id=row["id"]) for row in rows], ontology)

    # Before the project's lock, for which every other QA worker waits.
    drafts = None if written or unit["image_path"] else from_templates(need.citable)
    with lease.last_step() as tx:
        automatic = review.is_automatic(tx, task["project_id"], Phase.QA_GENERATION)
        if automatic and need.qa_task:
            recall.lock(tx)
        if automatic or drafts is not None:
            store.lock_questions(tx, task["project_id"])
        source, task = access.with_source(tx, task)
        now = needs.of(tx, task)  # Under the source's lock, for which a retraction and an approval wait.
        if now.version != need.version or not now.unpaired <= {fact["id"] for fact in need.material}:
            raise NotYet
        if written:
            drafted = _still_wanted(written, now)
        elif drafts is None:
            seen = [ImageFact(**row["item_json"], fact_id=row["id"]) for row in now.citable]
            drafted = Drafted(pictures.draft_pairs(seen, ontology))
        else:
            part = unit["unit_index"] + 1 if source["unit_count"] > 1 else None
            drafted = _worded(tx, task, drafts if now.citable == need.citable else from_templates(now.citable), part)
        delivery.deliver(tx, task, now, drafted, automatic=automatic)
        progress.refresh(tx, source)


def _by_model(lease: Lease, task: Row, unit: Row, need: Need, provider: str) -> writing.Written | None:
    wanted = lease.payload.get("generator")
    if not need.unpaired or wanted == Generator.TEMPLATE or (not wanted and provider == ProviderName.NONE):
        return None
    try:
        return writing.write(lease, task, unit, need.material)
    except failures.Final as failure:
        # An AI service need not offer every endpoint: one may only cut frames.
        if not wanted and failure.status in failures.NOT_OFFERED and provider == ProviderName.SERVICE:
            return None
        raise


def _still_wanted(written: writing.Written, need: Need) -> Drafted:
    citable = {fact["id"] for fact in need.citable}
    pairs = [
        pair
        for pair in written.pairs
        if citable.issuperset(pair["factIds"]) and not need.unpaired.isdisjoint(pair["factIds"])
    ]
    dropped = written.dropped + len(written.pairs) - len(pairs)
    return Drafted(pairs, dropped, written.call.model, written.call.prompt_sha256)


def _worded(tx: Tx, task: Row, drafts: list[Draft], part: int | None) -> Drafted:
    return Drafted(
        [
            {"question": _unambiguous(tx, task, draft, part), "answer": draft.answer, "factIds": draft.fact_ids}
            for draft in drafts
        ]
    )


def _cut_missing_crops(lease: Lease, unit: Row, approved: list[Row]) -> None:
    """Each is recorded as it is stored, so a later attempt goes on from there."""
    if missing := [fact for fact in approved if not fact["crop_path"]]:
        for fact_id, key in crops.cut(lease.target_id, unit, missing):
            with lease.step() as tx:
                access.find(tx, lease.target_id, Phase.EXTRACTION)
                facts.set_crops(tx, {fact_id: key})


def _unambiguous(tx: Tx, task: Row, draft: Draft, part: int | None) -> str:
    """A pair cites only its own unit's facts. If another unit answers the question differently, it names its source."""
    if store.reserve(tx, task, draft.asks, draft.answers, draft.fact_ids):
        return draft.question
    title = task["source_title"]
    if not store.reserve(tx, task, (*draft.asks, title, part), draft.answers, draft.fact_ids):
        title = f"{title} #{task['source_id']}"
    return draft.language.according_to(title, part, draft.question)


def _show_failure(tx: Tx, lease: Lease, cause: Text) -> None:
    task = access.find(tx, lease.target_id, lock=True)
    if task["qa_status"] in states.FAIL_QA.origins:
        tasks.update(tx, task, qa_status=states.FAIL_QA.target, qa_error=cause)
    if task["source_deleted_at"]:  # Its removal may have run before this worker stored a crop.
        SOURCE_BUCKET.delete_under(keys.crops(task["id"]))


GENERATE_QA = Worker(_generate, _show_failure)
