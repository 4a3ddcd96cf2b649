"""Streams a batch to S3, a page of samples at a time."""

import hashlib
import json
import re
from collections.abc import Iterator

from label_backend.exports import pictures, service, store
from label_backend.plumbing.database import ROWS_AT_ONCE, Row, Tx
from label_backend.plumbing.leases import Lease, Worker
from label_backend.plumbing.messages import Text
from label_backend.plumbing.storage import EXPORT_BUCKET
from label_backend.samples import glm
from label_backend.samples import store as samples
from label_backend.samples.models import SampleFilter

_PAGE = 1000
# JSON leaves these as they are, but some readers of JSON Lines take them for the end of a line.
_LINE_BREAKS = re.compile("[\x85\u2028\u2029]")


def _build(lease: Lease) -> None:
    with lease.step() as tx:
        batch = service.find(tx, lease.target_id)
    if "choosing" in batch["options"]:
        _choose_the_rest(lease, SampleFilter.model_validate(batch["options"]["choosing"]))
    key = f"export/{batch['batch_uuid']}.jsonl"
    digest, lines = hashlib.sha256(), 0
    # The members and their order are fixed, so an attempt that lost its lease can only write the same bytes.
    with lease.kept_alive(), EXPORT_BUCKET.stream_to(key) as stream:
        for sample, image_url in pictures.inlined(_members(lease)):
            if image_url and lease.should_hand_over:
                raise pictures.too_many(lines)
            line = _line(sample, batch["options"]["systemPrompt"], image_url).encode()
            stream.write(line)
            digest.update(line)
            lines += 1
    with lease.last_step() as tx:
        store.mark_ready(
            tx, batch["id"], [{"name": "train.jsonl", "key": key, "sha256": digest.hexdigest(), "lines": lines}]
        )


def _choose_the_rest(lease: Lease, wanted: SampleFilter) -> None:
    while True:
        with lease.step() as tx:
            store.lock_samples(tx)
            after = store.last_member_id(tx, lease.target_id)
            chosen = store.candidates(tx, samples.approved(wanted), after, ROWS_AT_ONCE)
            store.add_members(tx, lease.target_id, chosen)
            if len(chosen) < ROWS_AT_ONCE:
                store.mark_chosen(tx, lease.target_id)
                return


def _members(lease: Lease) -> Iterator[Row]:
    after = 0
    while True:
        with lease.step() as tx:
            page = store.members(tx, lease.target_id, after, _PAGE)
        if not page:
            return
        yield from page
        after = page[-1]["id"]


def _line(sample: Row, system_prompt: str, image_url: str | None) -> str:
    conversation = glm.conversation(sample["question"], sample["answer"], system_prompt, image_url)
    line = json.dumps(conversation, ensure_ascii=False, separators=(",", ":"))
    return _LINE_BREAKS.sub(lambda match: f"\\u{ord(match[0]):04x}", line) + "\n"


def _show_failure(tx: Tx, lease: Lease, cause: Text) -> None:
    store.lock_samples(tx)
    while store.free_members(tx, lease.target_id, ROWS_AT_ONCE):
        pass
    store.mark_failed(tx, lease.target_id, cause)


EXPORT = Worker(_build, _show_failure)
