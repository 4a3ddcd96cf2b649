"""Gives an approved extraction its one QA task, with pairs from a model or from templates."""

from label_backend.ai import failures, operator
from label_backend.ai import service as ai_service
from label_backend.config import service as config
from label_backend.facts import crops
from label_backend.facts import store as facts
from label_backend.facts.models import Fact, ImageFact
from label_backend.plumbing.database import Row, Tx
from label_backend.plumbing.leases import Lease, Worker
from label_backend.plumbing.messages import Text
from label_backend.plumbing.storage import SOURCE_BUCKET
from label_backend.qa import store, writing
from label_backend.qa.templates import pictures
from label_backend.qa.templates.drafting import Draft, draft_pairs
from label_backend.sources import keys
from label_backend.sources import service as sources
from label_backend.tasks import access, progress, results, states
from label_backend.tasks import store as tasks
from label_backend.tasks.models import Generator, Phase


def _generate(lease: Lease) -> None:
    with lease.step() as tx:
        task = access.find(tx, lease.target_id, Phase.EXTRACTION)
        unit = access.unit_of(tx, task)
        approved = facts.rows_of_unit(tx, task["unit_id"])
    if unit["image_path"]:
        _cut_missing_crops(lease, unit, approved)
    is_any_left = not all(fact["retracted"] for fact in approved)
    if written := is_any_left and _by_model(lease, task, unit, approved):
        with lease.last_step() as tx:
            source = sources.find(tx, task["source_id"], lock=True)
            citable = {fact["id"] for fact in _citable(tx, task)}
            pairs = [pair for pair in written.pairs if citable.issuperset(pair["factIds"])]
            dropped = written.dropped + len(written.pairs) - len(pairs)
            qa_task_id = _open_qa_task(tx, source, task, pairs, written.call.model, dropped)
            results.credit_model(tx, qa_task_id, written.call.model, written.call.prompt_sha256, pairs)
    else:
        _by_templates(lease, task, unit, approved)


def _by_model(lease: Lease, task: Row, unit: Row, approved: list[Row]) -> writing.Written | None:
    wanted = lease.payload.get("generator")
    if wanted == Generator.TEMPLATE or not (wanted or operator.has_model()):
        return None
    try:
        return writing.write(lease, task, unit, approved)
    except failures.Final as failure:
        # An AI service need not offer every endpoint: one may only cut frames.
        if not wanted and failure.status in (404, 405, 501) and ai_service.is_the_provider():
            return None
        raise


def _by_templates(lease: Lease, task: Row, unit: Row, approved: list[Row]) -> None:
    with lease.step() as tx:
        ontology = config.ontology(tx, task["project_id"])
    if unit["image_path"]:
        with lease.last_step() as tx:
            source = sources.find(tx, task["source_id"], lock=True)
            seen = [ImageFact(**row["item_json"], fact_id=row["id"]) for row in _citable(tx, task)]
            _open_qa_task(tx, source, task, pictures.draft_pairs(seen, ontology))
        return

    def drafted(rows: list[Row]) -> list[Draft]:
        return draft_pairs([Fact(**row["item_json"], fact_id=row["id"]) for row in rows], ontology)

    drafts = drafted(approved)  # Before the project's lock, for which every other QA worker waits.
    with lease.last_step() as tx:
        store.lock_questions(tx, task["project_id"])
        source = sources.find(tx, task["source_id"], lock=True)
        if len(citable := _citable(tx, task)) < len(approved):
            drafts = drafted(citable)
        part = unit["unit_index"] + 1 if source["unit_count"] > 1 else None
        pairs = [
            {"question": _unambiguous(tx, task, draft, part), "answer": draft.answer, "factIds": draft.fact_ids}
            for draft in drafts
        ]
        _open_qa_task(tx, source, task, pairs)


def _citable(tx: Tx, task: Row) -> list[Row]:
    """Read under the source's lock, for which a retraction waits."""
    return [fact for fact in facts.rows_of_unit(tx, task["unit_id"]) if not fact["retracted"]]


def _cut_missing_crops(lease: Lease, unit: Row, approved: list[Row]) -> None:
    """Each is recorded as it is stored, so a later attempt goes on from there."""
    if missing := [fact for fact in approved if not fact["crop_path"]]:
        for fact_id, key in crops.cut(lease.target_id, unit, missing):
            with lease.step() as tx:
                access.find(tx, lease.target_id, Phase.EXTRACTION)
                facts.set_crops(tx, {fact_id: key})


def _open_qa_task(tx: Tx, source: Row, task: Row, pairs: list[Row], model: str | None = None, dropped: int = 0) -> int:
    task = access.find(tx, task["id"], lock=True)
    tasks.update(tx, task, qa_status=states.FINISH_QA.apply(task["qa_status"]))
    qa_task_id = tasks.insert_qa_task(tx, task["id"], model)
    results.write(tx, qa_task_id, pairs, 0, generator=Generator.MODEL if model else Generator.TEMPLATE, dropped=dropped)
    progress.refresh(tx, source)
    return qa_task_id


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
    tasks.update(tx, task, qa_status=states.FAIL_QA.apply(task["qa_status"]), qa_error=cause)
    if task["source_deleted_at"]:  # Its removal may have run before this worker stored a crop.
        SOURCE_BUCKET.delete_under(keys.crops(task["id"]))


GENERATE_QA = Worker(_generate, _show_failure)
