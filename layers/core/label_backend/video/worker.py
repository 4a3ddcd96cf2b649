"""Takes a video job one step on, from whatever state it finds. One job row stays open until the video job ends."""

import math
from datetime import UTC, datetime

from label_backend.ai import endpoints, own
from label_backend.ai import service as ai
from label_backend.ai.operator import ProviderName
from label_backend.plumbing import logs
from label_backend.plumbing.database import NOW, Row, Tx
from label_backend.plumbing.errors import Code, Invalid, Refusal, Transient
from label_backend.plumbing.leases import Lease, LeaseLost, NotYet, Worker
from label_backend.plumbing.messages import Text
from label_backend.plumbing.storage import SOURCE_BUCKET
from label_backend.sources import keys
from label_backend.sources import store as sources
from label_backend.video import callbacks, descriptions, frames, service, states, store
from label_backend.video.models import JobType, VideoJobStatus
from label_media.errors import Unreadable

_DIED = Transient(
    Text("The worker stopped without a word, as when it runs out of memory.", "处理进程意外中止，可能是内存不足。")
)
_SILENT = Transient(Text("The AI service did not call back before the deadline.", "AI 服务未在期限内回调。"))
_BROKE = Transient(
    Text(
        "An internal error stopped the work. If it recurs, tell the operator.",
        "内部错误导致处理中断。如仍失败，请联系运维人员。",
    )
)


def _advance(lease: Lease) -> None:
    with lease.step() as tx:
        source, job = service.locked(tx, lease.target_id)
        died = job["status"] == VideoJobStatus.RUNNING and lease.tries > 1 and not job["deadline_at"]
        callback_url = None
        if job["status"] != VideoJobStatus.RUNNING:
            job = store.update(
                tx,
                job["id"],
                status=states.RUN.apply(job["status"]),
                started_at=job["started_at"] or NOW,
            )
            # Output that is only half taken in is kept.
            if own.provider(tx) == ProviderName.SERVICE and not job["output_path"]:
                job, callback_url = callbacks.expect(tx, source, job)
    failure = _DIED if died else _attempt(lease, source, job, callback_url)
    if failure:
        wait = service.retry_wait(job)
        with lease.last_step() if wait is None else lease.postponed(max(wait, failure.retry_after)) as tx:
            service.record_failure(tx, *service.locked(tx, job["id"]), failure.text)


def _attempt(lease: Lease, source: Row, job: Row, callback_url: str | None) -> Transient | None:
    """Gives up the lease, or else returns a failure that the job's retries may get past."""
    describes = job["job_type"] == JobType.VIDEO_TO_TEXT
    try:
        if callback_url:
            _ask_the_service(lease, source, job, callback_url)
        if job["deadline_at"]:
            return _await_callback(lease, job["deadline_at"])
        if describes:
            _describe(lease, source, job)
        elif frames.collect(lease, job) if job["output_path"] else frames.cut(lease, source, job):
            _succeed(lease)
        else:
            with lease.postponed(0):
                pass
    except (LeaseLost, NotYet):
        raise
    except frames.TooManyFrames:
        raise service.too_many_frames() from None
    except Invalid as error:  # The service's output is at fault, so the next attempt asks for it anew.
        if not job["output_path"]:
            raise
        with lease.step() as tx:
            store.update(tx, service.locked(tx, job["id"])[1]["id"], output_path=None, processed_units=0, position=None)
        return Transient(error.text)
    except Unreadable as error:
        return Transient(Text(error.en, error.zh))
    except Exception as error:
        if not isinstance(error, Refusal) or error.code is Code.UNAVAILABLE:
            logs.fault("A video job's attempt failed")
        if not isinstance(error, Refusal):
            return _BROKE
        if isinstance(error, Transient):
            return error
        if describes:  # Such as a spent quota, or a reply that was filtered.
            raise
        return Transient(error.text)
    return None


def _ask_the_service(lease: Lease, source: Row, job: Row, callback_url: str) -> None:
    params = job["params"]
    request = {
        "bucket": SOURCE_BUCKET.name,
        "video_path": source["file_path"],
        "job_id": job["id"],
        "callback_url": callback_url,
        "output_prefix": callbacks.prefix(job),
    }
    if job["job_type"] == JobType.FRAME_EXTRACT:
        with lease.step() as tx:
            endpoint = endpoints.in_force(tx, source["project_id"])
        order = {"frame_interval": params["frameInterval"], "mode": params["mode"]}
        ai.start(endpoint, "video/extract-frames", request | order)
        return
    with lease.step() as tx:
        call = descriptions.call_for(tx, source, job)
    try:
        with lease.kept_alive():
            ai.start_description(call, request | {"start_sec": params["startSec"], "end_sec": params["endSec"]})
    except NotYet:  # Nothing was sent, so no callback may be awaited.
        with lease.step() as tx:
            status = states.PUT_OFF.apply(service.locked(tx, job["id"])[1]["status"])
            store.update(tx, job["id"], status=status, deadline_at=None)
        raise


def _describe(lease: Lease, source: Row, job: Row) -> None:
    document = descriptions.delivered(job) if job["output_path"] else descriptions.written_here(lease, source, job)
    with lease.last_step() as tx:
        source, job = service.locked(tx, job["id"])
        derived = descriptions.publish(tx, source, job, document)
        made = {"derived_source_id": derived["id"], "output_path": derived["file_path"]}
        service.end(tx, source, job, states.SUCCEED, processed_units=job["total_units"], error_message=None, **made)


def _await_callback(lease: Lease, deadline: datetime) -> Transient | None:
    seconds = math.ceil((deadline - datetime.now(UTC)).total_seconds())
    if seconds <= 0:
        return _SILENT
    with lease.postponed(seconds):
        return None


def _succeed(lease: Lease) -> None:
    with lease.last_step() as tx:
        source, job = service.locked(tx, lease.target_id)
        output_path = job["output_path"] or keys.frames(source["id"])
        service.end(
            tx,
            source,
            job,
            states.SUCCEED,
            total_units=job["processed_units"],
            output_path=output_path,
            error_message=None,
        )


def _show_failure(tx: Tx, lease: Lease, cause: Text) -> None:
    job = store.find(tx, lease.target_id)
    source = job and sources.find(tx, job["source_id"], lock=True)
    assert job and source  # noqa: PT018
    if job["status"] == VideoJobStatus.PENDING:
        job["status"] = states.RUN.apply(job["status"])
    service.end(tx, source, job, states.FAIL, error_message=cause)
    if source["deleted_at"]:  # Its removal may have run before these files were written.
        SOURCE_BUCKET.delete_under(keys.frames(source["id"]), keys.job_output(job["id"]))


VIDEO = Worker(_advance, _show_failure)
