"""Feeds SQS messages to workers. A message holds a job's id, or is an S3 event."""

import gc
import json
import time
from collections.abc import Callable
from functools import partial
from pkgutil import resolve_name
from typing import Any
from urllib.parse import unquote_plus

from aws_lambda_powertools.utilities.batch import BatchProcessor, EventType, process_partial_response
from aws_lambda_powertools.utilities.batch.types import PartialItemFailureResponse
from aws_lambda_powertools.utilities.data_classes.sqs_event import SQSRecord
from aws_lambda_powertools.utilities.typing import LambdaContext

from label_backend.jobs import chains, leases
from label_backend.jobs.kinds import carried_by
from label_backend.jobs.queues import Queue

# A worker holds pages of thousands of rows. With the default of 700, the collector would walk each page many times.
_OBJECTS_BETWEEN_COLLECTIONS = 20_000

type QueueHandler = Callable[[dict[str, Any], LambdaContext], PartialItemFailureResponse]


def queue_handler(queue: Queue, job_for_upload: Callable[[str], int | None] | None = None) -> QueueHandler:
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    workers = {kind: resolve_name(kind.worker) for kind in carried_by(queue)}

    def handle_message(record: SQSRecord, invoked_at: float) -> None:
        message = json.loads(record.body)
        if job_for_upload is None or "jobId" in message:
            with chains.reached_after(message.get("hops", 1)):
                leases.run(int(message["jobId"]), workers, invoked_at)
            return
        for event in message.get("Records", ()):  # S3's test event has no records.
            job_id = job_for_upload(unquote_plus(event["s3"]["object"]["key"]))
            if job_id is not None:
                leases.run(job_id, workers, invoked_at)

    def handler(event: dict[str, Any], context: LambdaContext) -> PartialItemFailureResponse:
        handle = partial(handle_message, invoked_at=time.monotonic())
        return process_partial_response(event, handle, BatchProcessor(EventType.SQS), context)

    return handler
