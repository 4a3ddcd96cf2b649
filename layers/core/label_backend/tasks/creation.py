"""One extraction task for each unit."""

from dataclasses import asdict

from label_backend.plumbing import jobs
from label_backend.plumbing.database import ROWS_AT_ONCE, Row, Tx
from label_backend.plumbing.errors import Code, Refusal
from label_backend.plumbing.identity import Caller
from label_backend.plumbing.leases import Lease, Worker
from label_backend.plumbing.messages import Text
from label_backend.sources import service as sources
from label_backend.sources import store as source_store
from label_backend.sources.models import IngestStatus, TaskType
from label_backend.sources.states import USABLE
from label_backend.tasks import progress, store
from label_backend.tasks.models import CreatedTasks, NewTasks

_IDS_IN_REPLY = 1000
_INCOMPLETE = "TASKS_INCOMPLETE"


def create(tx: Tx, caller: Caller, request: NewTasks) -> CreatedTasks:
    source = sources.find(tx, request.source_id, lock=True)
    if source["ingest_status"] not in USABLE:
        raise _not_ready(source)
    return create_for(tx, caller, source, request.task_type or TaskType.MANUAL, request.ai_model)


def create_for(tx: Tx, caller: Caller, source: Row, task_type: TaskType, ai_model: str | None) -> CreatedTasks:
    """The source is locked. Its first tasks are made here, so that work can begin while a job makes the rest."""
    task_ids = store.insert_extractions(tx, caller, source, range(ROWS_AT_ONCE), task_type, ai_model)
    pending = source["unit_count"] > ROWS_AT_ONCE
    if pending:
        payload = {"caller": asdict(caller), "task_type": task_type, "ai_model": ai_model}
        jobs.enqueue(tx, jobs.JobKind.CREATE_TASKS, source["id"], payload)
    progress.refresh(tx, source)
    return CreatedTasks(created=len(task_ids), task_ids=task_ids[:_IDS_IN_REPLY], pending=pending)


def _not_ready(source: Row) -> Refusal:
    if source["ingest_status"] == IngestStatus.FAILED:
        cause = Text(**source["error_message"])
        return Refusal(Code.SOURCE_NOT_READY, f"The source could not be read. {cause.en}", f"资料解析失败。{cause.zh}")
    return Refusal(
        Code.SOURCE_NOT_READY,
        "The source is still being read. Wait until its ingestStatus is COMPLETED.",
        "资料仍在解析中，请等待 ingestStatus 变为 COMPLETED。",
    )


def _create_the_rest(lease: Lease) -> None:
    order = lease.payload
    caller = Caller(**order["caller"])
    with lease.step() as tx:
        unit_count = sources.find(tx, lease.target_id)["unit_count"]
    for start in range(ROWS_AT_ONCE, unit_count, ROWS_AT_ONCE):
        with lease.step() as tx:
            source = sources.find(tx, lease.target_id, lock=True)
            indexes = range(start, start + ROWS_AT_ONCE)
            store.insert_extractions(tx, caller, source, indexes, order["task_type"], order["ai_model"])
            progress.refresh(tx, source)
    with lease.last_step() as tx:
        source_store.set_warning(tx, lease.target_id, "tasks", _INCOMPLETE, None)


def _show_failure(tx: Tx, lease: Lease, cause: Text) -> None:
    reason = Text(
        f"Not every unit has a task. Create the source's tasks again to add the rest. {cause.en}",
        f"部分片段尚无任务，请再次为该资料创建任务以补齐。{cause.zh}",
    )
    source_store.set_warning(tx, lease.target_id, "tasks", _INCOMPLETE, reason)


CREATE_TASKS = Worker(_create_the_rest, _show_failure)
