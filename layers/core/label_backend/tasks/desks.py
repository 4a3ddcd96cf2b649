"""A task with all that working on it needs, in one trip to the database."""

from typing import NamedTuple

from label_backend.config import keys
from label_backend.config import store as settings
from label_backend.config.models import ReviewMode
from label_backend.plumbing.database import Row, Tx
from label_backend.plumbing.planned import Call, Planned
from label_backend.sources import units
from label_backend.tasks import access, results, store
from label_backend.tasks.models import Phase
from label_backend.tasks.results import Result

_TASK = "FROM annotation_task t WHERE t.id = %(id)s"
_UNIT = Planned(units.selecting(f"(SELECT unit_id {_TASK})"))
_LOCK_UNLESS_AUTOMATIC = Planned(
    f"""SELECT {settings.in_force(f"'{keys.ONTOLOGY.name}'", "t.project_id")} AS ontology {_TASK}
        AND {settings.in_force(f"'{keys.REVIEW_EXTRACTION.name}'", "t.project_id")} IS DISTINCT FROM '{ReviewMode.AUTO}'
        FOR NO KEY UPDATE OF t""",
)


class Desk(NamedTuple):
    task: Row
    result: Result
    unit: Row


def read(tx: Tx, task_id: int, phase: Phase | None, first: Call | None = None) -> Desk:
    """`first` is a step that locks the task, which is then read as that step left it."""
    return _desk(task_id, phase, *tx.call(*filter(None, [first]), *_reading(task_id))[-3:])


def lock(tx: Tx, task_id: int, phase: Phase) -> Desk:
    return read(tx, task_id, phase, store.LOCK(id=task_id))


def lock_extraction_unless_automatic(tx: Tx, task_id: int) -> tuple[Desk, str | None] | None:
    """With its project's ontology, as it is stored. Under the policy AUTO, other locks must come before the task's."""
    locked, *rows = tx.call(_LOCK_UNLESS_AUTOMATIC(id=task_id), *_reading(task_id))
    return (_desk(task_id, Phase.EXTRACTION, *rows), locked["ontology"]) if locked else None


def _reading(task_id: int) -> list[Call]:
    return [store.FIND(id=task_id), results.READ(id=task_id), _UNIT(id=task_id)]


def _desk(task_id: int, phase: Phase | None, *rows: Row | None) -> Desk:
    task, result, unit = rows
    return Desk(access.found(task, task_id, phase), Result(**result or {}), access.with_content(unit, task_id))
