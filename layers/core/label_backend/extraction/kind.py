"""The extraction task. Approving one stores its items as facts, and requests QA pairs for them."""

from collections.abc import Sequence
from typing import ClassVar, NamedTuple

from label_backend.extraction import conformance, items, matching, warnings, workspace
from label_backend.extraction.models import ExtractionWorkspace
from label_backend.graph.conflicts import values
from label_backend.graph.facts import store as facts
from label_backend.plumbing.database import Json, Tx
from label_backend.workflow import access, qa_requests
from label_backend.workflow.agreement import comparing, gold
from label_backend.workflow.kinds import TaskKind
from label_backend.workflow.loading import LoadedTask
from label_backend.workflow.review import Approved, Outcome
from label_backend.workflow.rows import ResultRow, TaskRow


class Extraction(TaskKind):
    uses_suggestion: ClassVar = True

    def check_items(self, tx: Tx, loaded: LoadedTask, given: Sequence[object] | None, *, complete: bool) -> list[Json]:
        stored = items.checked(loaded.result.items if given is None else given, loaded.unit, complete=complete)
        return conformance.required(stored, ontology) if complete and (ontology := loaded.ontology(tx)) else stored

    def part_to_approve_unreviewed(self, tx: Tx, task: TaskRow, result: ResultRow) -> list[Json] | None:
        """Leaves the whole task for a reviewer if any item has a warning."""
        loaded = LoadedTask(task, result, access.unit_of(tx, task))
        return [] if warnings.of(tx, loaded, result.items, to_approve=True) else None

    def approve(self, tx: Tx, approvals: Sequence[Approved], *, at_once: bool) -> list[Outcome]:
        """Stores the new facts, and retracts those that only an earlier approval had."""
        changes = [_change_facts(tx, approved) for approved in approvals]
        facts.insert(tx, [row for change in changes for row in change.new_rows])
        requested = qa_requests.request(tx, [one.task for one in changes if one.needs_pairs], at_once=at_once)
        return [
            Outcome(requested.get(change.task.id, change.task), approved.result, change.withdrawn_sample_ids)
            for approved, change in zip(approvals, changes, strict=True)
        ]

    def agreed(self, tx: Tx, task: TaskRow, submitted: dict[int, list[Json]]) -> list[Json]:
        return comparing.agreed(tx, task.project_id, submitted)

    def submit(self, tx: Tx, task: TaskRow, items: Sequence[Json]) -> None:
        if task.is_copy:
            comparing.record(tx, task, items)

    def discard(self, tx: Tx, task_ids: list[int]) -> None:
        gold.end(tx, task_ids)

    def workspace(self, tx: Tx, loaded: LoadedTask) -> ExtractionWorkspace:
        return workspace.of(tx, loaded)


class _FactChange(NamedTuple):
    task: TaskRow
    new_rows: list[Json]
    withdrawn_sample_ids: list[int]
    needs_pairs: bool


def _change_facts(tx: Tx, approved: Approved) -> _FactChange:
    """Applies the approval to the facts of earlier ones, and works out which facts are new."""
    task, given = approved.task, approved.result.items
    earlier = facts.rows_of_unit(tx, task.unit_id) if task.was_approved else []
    kept, removed = matching.facts_for(tx, task, earlier, given)
    withdrawn = []
    if earlier:
        from label_backend.extraction import corrections  # It loads QA and exports, which few approvals need.

        withdrawn = corrections.apply(tx, approved, list(filter(None, kept)), removed)
    added = matching.without_repeats(item for item, fact in zip(given, kept, strict=True) if fact is None)
    if added or removed:
        task = qa_requests.note_paired(tx, task, [fact.id for fact in earlier])
    rows = [facts.new_row(approved, index, item, values.key_of(item)) for index, item in enumerate(added, len(earlier))]
    return _FactChange(task, rows, withdrawn, needs_pairs=bool(added or removed))
