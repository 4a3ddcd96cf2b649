"""Feeds SQS messages to workers. A message holds a job's id, or is an S3 event."""

import json
from collections.abc import Callable, Mapping
from typing import Any
from urllib.parse import unquote_plus

from aws_lambda_powertools.utilities.batch import BatchProcessor, EventType, process_partial_response
from aws_lambda_powertools.utilities.batch.types import PartialItemFailureResponse
from aws_lambda_powertools.utilities.data_classes.sqs_event import SQSRecord
from aws_lambda_powertools.utilities.typing import LambdaContext

from label_backend.plumbing import leases
from label_backend.plumbing.jobs import JobKind
from label_backend.plumbing.leases import Worker

type QueueHandler = Callable[[dict[str, Any], LambdaContext], PartialItemFailureResponse]


def queue_handler(
    workers: Mapping[JobKind, Worker], job_for_upload: Callable[[str], int | None] | None = None
) -> QueueHandler:
    def handle_message(record: SQSRecord) -> None:
        message = json.loads(record.body)
        if job_for_upload is None or "jobId" in message:
            leases.run(int(message["jobId"]), workers)
            return
        for event in message.get("Records", ()):  # S3's test event has none.
            job_id = job_for_upload(unquote_plus(event["s3"]["object"]["key"]))
            if job_id is not None:
                leases.run(job_id, workers)

    def handler(event: dict[str, Any], context: LambdaContext) -> PartialItemFailureResponse:
        return process_partial_response(event, handle_message, BatchProcessor(EventType.SQS), context)

    return handler
