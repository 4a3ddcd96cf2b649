"""Finishes a deletion."""

from label_backend.exports import store as batches
from label_backend.plumbing import jobs
from label_backend.plumbing.database import ROWS_AT_ONCE, Tx
from label_backend.plumbing.identity import Caller
from label_backend.plumbing.leases import Lease, Worker
from label_backend.plumbing.messages import Text
from label_backend.plumbing.storage import SOURCE_BUCKET
from label_backend.removal import service
from label_backend.sources import keys, store


def _remove(lease: Lease) -> None:
    more = True
    while more:
        with lease.step() as tx:
            batches.lock_samples(tx)
            source = store.find(tx, lease.target_id, lock=True)
            more = service.withdraw_some(tx, Caller(**lease.payload), lease.target_id)
    assert source is not None
    for start in range(0, source["unit_count"], ROWS_AT_ONCE):
        with lease.step() as tx:
            store.erase_unit_texts(tx, source["id"], range(start, start + ROWS_AT_ONCE))
    SOURCE_BUCKET.delete(*keys.every_key(source))
    with lease.last_step():
        pass


def _start_again(tx: Tx, lease: Lease, cause: Text) -> None:
    """Nobody can see a deleted source to retry it, so the sweeper does, until it is gone."""
    jobs.record(tx, jobs.JobKind.REMOVE_SOURCE, lease.target_id, lease.payload)


REMOVE_SOURCE = Worker(_remove, _start_again)
