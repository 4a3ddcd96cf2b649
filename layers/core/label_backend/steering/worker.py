"""Does the rest of a bulk action in short steps, so that nobody waits long for a lock."""

from label_backend.accounts import service as accounts
from label_backend.accounts.models import AccountStatus
from label_backend.plumbing.database import Row, Tx
from label_backend.plumbing.errors import Code, Refusal
from label_backend.plumbing.identity import Caller
from label_backend.plumbing.leases import Lease, NotYet, Worker
from label_backend.plumbing.messages import Text
from label_backend.steering import bulk, states, store
from label_backend.steering.models import BulkStatus


def _go_on(lease: Lease) -> None:
    while not lease.should_hand_over:
        with lease.step() as tx:
            row = _locked(tx, lease)
            if row["status"] == BulkStatus.RUNNING:
                row = bulk.advance(tx, _asker(tx, row), row, in_job=True)
                lease.made_progress(tx)
        if row["status"] != BulkStatus.RUNNING:
            with lease.last_step() as tx:
                return bulk.queue_what_follows(tx, row["action"])
    raise NotYet


def _locked(tx: Tx, lease: Lease) -> Row:
    row = store.find(tx, lease.target_id, lock=True)
    assert row is not None
    return row


def _asker(tx: Tx, row: Row) -> Caller:
    """As they are now: a role that has been taken away ends the action."""
    user = accounts.get(tx, row["created_by"])
    if user.status is not AccountStatus.ACTIVE or not user.role.covers(bulk.least_role(row["action"])):
        raise Refusal(
            Code.FORBIDDEN,
            f"{user.username} may no longer do this. Someone who may can ask for the rest.",
            f"{user.username} 已无权执行此操作，可由有权限的人对其余部分重新发起。",
        )
    return Caller(user.company_id, user.id, user.username, user.role)


def _show_failure(tx: Tx, lease: Lease, cause: Text) -> None:
    if _locked(tx, lease)["status"] in states.FAIL.origins:
        store.update(tx, lease.target_id, status=states.FAIL.target, error_message=cause)


BULK = Worker(_go_on, _show_failure)
