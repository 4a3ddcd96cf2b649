"""A bulk action handles its tasks in order of id. The request does the first chunk, and a job does the rest."""

from label_backend.ai import company_ai
from label_backend.config import service as config
from label_backend.datasets.recall import store as recall_store
from label_backend.jobs import service as jobs
from label_backend.jobs.kinds import JobKind
from label_backend.plumbing.database import ROWS_AT_ONCE, Tx
from label_backend.plumbing.errors import Invalid, NotFound
from label_backend.plumbing.identity import Caller, Role
from label_backend.plumbing.messages import Text
from label_backend.plumbing.paging import Filter, Page, PageQuery
from label_backend.projects import service as projects
from label_backend.workflow import claims, creation, passage_requests, qa_requests, suggestions
from label_backend.workflow.bulk import states, store
from label_backend.workflow.bulk.actions import Chunk
from label_backend.workflow.bulk.models import Action, BulkAction, BulkDetail, BulkOrder, BulkPreview, LeftOut
from label_backend.workflow.bulk.scope_store import Scope
from label_backend.workflow.bulk.store import BulkRow
from label_backend.workflow.causes import Cause, Why

_ONE_BY_ONE = (Action.CREATE, Action.REOPEN, Action.ACCEPT, Action.ASSIGN)
# For each action: the largest total that a request does by itself, and the chunk size for any larger total.
CHUNK_SIZES = {
    **dict.fromkeys(Action, (ROWS_AT_ONCE, 1000)),
    **dict.fromkeys(_ONE_BY_ONE, (500, 25)),
    Action.APPROVE: (500, 500),
}
_LEFT_OUT_IN_REPLY = 1000
_STOPPED = Text("It was stopped. What it had done stands.", "操作已被停止，已完成的部分保持不变。")


def start(tx: Tx, caller: Caller, order: BulkOrder) -> BulkDetail:
    caller.require(least_role(order.action))
    _check_fields(order)
    if order.filter and order.filter.project_id:
        projects.resolve(tx, order.filter.project_id)
    if order.action is Action.SUGGEST:
        company_ai.require_model(tx)
    if order.user_id:
        claims.check_assignee(tx, order.user_id)
    if order.ai_model:
        config.check_model(tx, order.ai_model, "aiModel")
    if order.action is Action.CREATE and not order.task_type:
        order.task_type = creation.default_type(tx, Scope(order).count_units(tx))
    request = order.model_dump(mode="json", exclude_none=True)
    bulk = store.insert(tx, action=order.action, request=request, created_by=caller.user_id, **Scope(order).measure(tx))
    if advance(tx, caller, bulk, in_job=False).is_running:
        jobs.enqueue(tx, JobKind.BULK, bulk.id)
    enqueue_follow_ups(tx, order.action)
    return get(tx, caller, bulk.id)


def preview(tx: Tx, caller: Caller, order: BulkOrder) -> BulkPreview:
    caller.require(least_role(order.action))
    if order.filter and order.filter.project_id:
        projects.resolve(tx, order.filter.project_id)
    return BulkPreview(as_of=tx.now(), total=Scope(order).count_applicable(tx, caller))


def advance(tx: Tx, caller: Caller, bulk: BulkRow, *, in_job: bool) -> BulkRow:
    order = BulkOrder.model_validate(bulk.request)
    whole, step = CHUNK_SIZES[order.action]
    limit = step if in_job or bulk.total > whole else whole
    ids = Scope(order).some(tx, bulk.after_id, bulk.last_id, limit + 1)
    why = Why(cause=Cause.BULK_ACTION, reason=order.reason, bulk_id=bulk.id)
    chunk = Chunk(tx, caller, order, min(order.as_of or bulk.created_at, bulk.created_at), why, ids[:limit])
    chunk.carry_out()
    store.leave_out(tx, bulk.id, chunk.left_out)
    affected = {batch.id for batch in recall_store.batches_with_samples(tx, chunk.withdrawn)}
    return store.update(
        tx,
        bulk.id,
        status=states.FINISH.apply(bulk.status) if chunk.ids == ids else bulk.status,
        after_id=max(chunk.ids, default=bulk.after_id),
        done=bulk.done + chunk.done,
        created=bulk.created + chunk.created,
        left_out_count=bulk.left_out_count + len(chunk.left_out),
        batch_ids=sorted(affected.union(bulk.batch_ids)),
    )


def enqueue_follow_ups(tx: Tx, action: Action) -> None:
    """Enqueues as many follow-up jobs as the company's limit allows. Their workers enqueue the rest."""
    if action in (Action.APPROVE, Action.ACCEPT, Action.REGENERATE_QA):
        qa_requests.enqueue_pending(tx)
    elif action == Action.SUGGEST:
        suggestions.enqueue_pending(tx)
    if action in (Action.SUGGEST, Action.REGENERATE_QA):
        passage_requests.enqueue_pending(tx)


def least_role(action: Action) -> Role:
    return Role.REVIEWER if action in (Action.APPROVE, Action.REOPEN, Action.REGENERATE_QA) else Role.ADMIN


def get(tx: Tx, caller: Caller, bulk_id: int) -> BulkDetail:
    bulk = _find(tx, caller, bulk_id)
    left_out, affected = store.first_left_out(tx, bulk_id, _LEFT_OUT_IN_REPLY), recall_store.batches(tx, bulk.batch_ids)
    return BulkDetail.of(bulk, left_out=left_out, affected_batches=affected, pending=bulk.is_running)


def stop(tx: Tx, caller: Caller, bulk_id: int) -> BulkDetail:
    bulk = _find(tx, caller, bulk_id, lock=True)
    store.update(tx, bulk_id, status=states.FAIL.apply(bulk.status), error_message=_STOPPED)
    return get(tx, caller, bulk_id)


def list_actions(tx: Tx, caller: Caller, query: PageQuery) -> Page[BulkAction]:
    return store.BULK_ACTIONS.page(tx, Filter().matching("b", created_by=_only_from(caller)), query)


def list_left_out(tx: Tx, caller: Caller, bulk_id: int, query: PageQuery) -> Page[LeftOut]:
    return store.LEFT_OUT.page(tx, Filter().matching("l", bulk_id=_find(tx, caller, bulk_id).id), query)


def _find(tx: Tx, caller: Caller, bulk_id: int, *, lock: bool = False) -> BulkRow:
    bulk = store.get(tx, bulk_id, lock=lock)
    if _only_from(caller) not in (None, bulk.created_by):
        raise NotFound(Text("bulk action", "批量操作"), bulk_id)
    return bulk


def _only_from(caller: Caller) -> int | None:
    return None if caller.role is Role.ADMIN else caller.user_id


def _check_fields(order: BulkOrder) -> None:
    """Refuses missing fields, and unused ones: ignoring a field could make the action do what was not meant."""
    needed: dict[str, object] = {"priority": order.priority} if order.action is Action.PRIORITIZE else {}
    if order.action is Action.ASSIGN:
        needed = {"userId": order.user_id}
    if order.action is Action.REOPEN:
        needed = {"reason": order.reason} | ({"filter.status": order.filter.status} if order.filter else {})
    for name, value in needed.items():
        if value is None:
            raise Invalid.field(
                name, f"Required for ⟦this action¦{order.action}⟧", f"⟦此操作¦{order.action} ⟧须提供此项"
            )
    unused: dict[str, object] = {} if order.action is Action.PRIORITIZE else {"priority": order.priority}
    if order.action is not Action.APPROVE:
        unused["asOf"] = order.as_of
    if order.action is not Action.ASSIGN:
        unused["userId"] = order.user_id
    if order.action is not Action.CREATE:
        unused |= {"kind": order.kind, "taskType": order.task_type, "aiModel": order.ai_model}
    elif order.filter:
        of_tasks = order.filter.model_dump(exclude={"project_id", "source_id", "data_type"})
        unused |= {f"filter.{name}": value for name, value in of_tasks.items()}
    for name, value in unused.items():
        if value is not None:
            raise Invalid.field(
                name,
                f"⟦This action¦{order.action}⟧ does not take this; leave it out",
                f"⟦此操作¦{order.action} ⟧不使用此项，请去掉",
            )
