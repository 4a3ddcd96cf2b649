"""Requests new pairs for true facts whose pair was withdrawn because it also cited a retracted fact.

The QA task remembers those facts until the worker has drafted for them. A task that waits for review is not taken
from its reviewer, and a cancelled task is not reopened. In both cases the facts wait for the task's approval.
"""

from collections.abc import Sequence

from label_backend.graph.facts import store as facts
from label_backend.graph.facts.rows import FactRow
from label_backend.plumbing.database import Json, Tx
from label_backend.qa.models import Redraft
from label_backend.workflow import access, qa_requests, result_store as results, store as tasks
from label_backend.workflow.models import TaskStatus
from label_backend.workflow.rows import TaskRow

WAITING = (TaskStatus.SUBMITTED, TaskStatus.CANCELLED)


def request(tx: Tx, extraction: TaskRow, retracted_id: int) -> Redraft | None:
    """Asks for the pairs that a retraction has made necessary. The source and both tasks are locked."""
    task = tasks.qa_task_of(tx, extraction.unit_id)
    if task is None:
        return None
    pairs, every = results.read(tx, task.id).items, facts.rows_of_unit(tx, task.unit_id)
    beside = {fact_id for pair in pairs if retracted_id in pair["factIds"] for fact_id in pair["factIds"]}
    if not (unpaired := beside & uncovered(every, pairs)):
        return None
    tasks.update(tx, task, redraft_fact_ids=sorted({*task.redraft_fact_ids, *unpaired}))
    if task.status not in WAITING:
        _request_more(tx, extraction, every, at_once=True)
    return Redraft(fact_ids=sorted(unpaired), task_id=task.id, task_status=task.status)


def resume(tx: Tx, task: TaskRow, pairs: Sequence[Json], *, at_once: bool) -> None:
    """Asks for the pairs that waited for this approval, unless a person has written them. The source is locked."""
    if not task.redraft_fact_ids:
        return
    every = facts.rows_of_unit(tx, task.unit_id)
    unpaired = uncovered(every, pairs).intersection(task.redraft_fact_ids)
    tasks.update(tx, task, redraft_fact_ids=sorted(unpaired))
    if unpaired and (found := tasks.extraction_of(tx, task.unit_id)):
        extraction = access.find(tx, found.id, lock=True)
        _request_more(tx, extraction, every, at_once=at_once)


def uncovered(every: Sequence[FactRow], pairs: Sequence[Json]) -> set[int]:
    """Returns the active facts that no pair cites, not counting the pairs that cite a retracted fact."""
    live = {fact.id for fact in every if not fact.retracted}
    return live.difference(*(pair["factIds"] for pair in pairs if live.issuperset(pair["factIds"])))


def _request_more(tx: Tx, extraction: TaskRow, every: Sequence[FactRow], *, at_once: bool) -> None:
    qa_requests.request(tx, [qa_requests.note_paired(tx, extraction, [fact.id for fact in every])], at_once=at_once)
