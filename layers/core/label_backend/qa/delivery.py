"""Puts drafted pairs into the extraction's one QA task."""

from label_backend.datasets.samples.models import SampleStatus
from label_backend.graph.facts import store as facts
from label_backend.plumbing.database import Json, Tx
from label_backend.qa import checks
from label_backend.qa.models import MAX_ANSWER_CHARS, MAX_QUESTION_CHARS
from label_backend.qa.pairs import samples_of
from label_backend.qa.planning import DraftPlan
from label_backend.workflow import access, result_store as results, sizes, states, steps, store as tasks
from label_backend.workflow.causes import Cause, Why
from label_backend.workflow.models import TaskStatus
from label_backend.workflow.result_store import Drafted
from label_backend.workflow.rows import TaskRow


def deliver(tx: Tx, extraction: TaskRow, plan: DraftPlan, drafted: Drafted, *, automatic: bool) -> None:
    """Creates or extends the QA task. The caller holds the locks under which it read `plan`."""
    if not plan.fact_ids and not plan.qa_task:
        tasks.update(tx, extraction, qa_status=states.DROP_QA.apply(extraction.qa_status))
        return
    tasks.update(tx, extraction, qa_status=states.FINISH_QA.apply(extraction.qa_status))
    if plan.qa_task:
        task = access.find(tx, plan.qa_task.id, lock=True)
        result = results.read(tx, task.id)
        earlier = _submittable(tx, task, plan, result.items)
        drafted = _fitted(drafted._replace(pairs=_submittable(tx, task, plan, drafted.pairs)), earlier)
        task = _add(tx, task, plan, earlier, drafted, result.revision + 1)
        result = results.read(tx, task.id)
    else:
        drafted = _fitted(drafted, [])
        task = access.find(tx, tasks.insert_qa_task(tx, extraction.id, drafted.model))
        result = results.write_draft(tx, task.id, drafted)
    # Only a person may submit a draft that a person has worked on, or work that someone rejected or cancelled.
    is_untouched = not (task.contributor_ids or task.past_contributor_ids or _was_sent_back(task))
    if automatic and drafted.pairs and task.status == TaskStatus.UNCLAIMED and is_untouched:
        steps.submit_unheld_locked(tx, task, result, at_once=False)
    else:  # Check the pairs now, so that whoever opens the task need not wait for the checks.
        cited = facts.citable(tx, task.unit_id)
        checks.findings(tx, task.id, result, cited, checks.SUBMIT_BUDGET)


def _fitted(drafted: Drafted, earlier: list[Json]) -> Drafted:
    """Leaves out, and counts, the pairs that a save would refuse. Their facts then show as uncovered."""
    capacity = sizes.Capacity()
    for pair in earlier:
        capacity.try_add(pair)
    pairs = [
        pair
        for pair in drafted.pairs
        if len(pair["question"]) <= MAX_QUESTION_CHARS
        and len(pair["answer"]) <= MAX_ANSWER_CHARS
        and capacity.try_add(pair)
    ]
    return drafted._replace(pairs=pairs, dropped=drafted.dropped + len(drafted.pairs) - len(pairs))


def _was_sent_back(task: TaskRow) -> bool:
    cause = task.why_reopened and task.why_reopened.cause
    only_for_new_pairs = cause in (Cause.FACTS_CORRECTED, Cause.FACT_RETRACTED)
    return bool(task.reject_reason or (task.reopen_reason and not only_for_new_pairs))


def _submittable(tx: Tx, task: TaskRow, plan: DraftPlan, pairs: list[Json]) -> list[Json]:
    live = {fact.id for fact in plan.facts if not fact.retracted}
    return [
        pair
        for pair, sample in zip(pairs, samples_of(tx, task, pairs), strict=True)
        if live.issuperset(pair["factIds"]) and not (sample and sample.status == SampleStatus.WITHDRAWN)
    ]


def _add(tx: Tx, task: TaskRow, plan: DraftPlan, earlier: list[Json], drafted: Drafted, revision: int) -> TaskRow:
    """Adds the new pairs after `earlier`, which holds the task's existing pairs that can still be submitted."""
    if not plan.fact_ids and task.status in states.CANCEL.origins:
        steps.cancel_locked(tx, None, [task], Why(cause=Cause.NO_FACTS_LEFT))
        return access.find(tx, task.id)
    if not plan.unpaired and task.status != TaskStatus.UNCLAIMED:
        return task
    cause = Cause.FACT_RETRACTED if plan.unpaired <= set(task.redraft_fact_ids) else Cause.FACTS_CORRECTED
    task = tasks.update(tx, task, redraft_fact_ids=[])
    results.write(tx, task.id, [*earlier, *drafted.pairs], revision)
    results.count_dropped(tx, task.id, drafted.dropped)
    if drafted.pairs:
        results.credit_redraft(tx, task, drafted.model, drafted.prompt_sha256, drafted.pairs)
    if task.status not in states.REOPEN.origins:
        return task
    has_unwanted = task.status == TaskStatus.CANCELLED and any(pair not in drafted.pairs for pair in earlier)
    cause = Cause.FACTS_CORRECTED_AFTER_CANCELLING if has_unwanted else cause
    return steps.reopen_locked(tx, None, task, Why(cause=cause))
