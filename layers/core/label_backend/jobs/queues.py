"""The queues of background work, and how companies share each queue's workers.

A company may take one more worker only if the workers left free are at least half as many as it already has. So alone
it gets two thirds of them, and however long its jobs take, another company's first job finds a free worker.
"""

import json
from enum import Enum, auto
from itertools import batched

from label_backend.jobs import chains
from label_backend.plumbing import aws, environment, logs
from label_backend.plumbing.logs import logger

_BUSY_FOR_EACH_FREE = 2
_SQS_BATCH = 10


class Queue(Enum):
    """After adding a queue, run `make generate`, which writes it into the templates."""

    INGEST = auto()
    QA = auto()
    EXPORT = auto()
    BULK = auto()
    VIDEO = auto()
    SUGGEST = auto()
    FINETUNE = auto()
    OCR = auto()
    WEBHOOK = auto()

    @property
    def workers(self) -> int:
        waits_for_models = self in (Queue.QA, Queue.SUGGEST)
        return int(environment.required("LABEL_MODEL_WORKERS" if waits_for_models else "LABEL_WORKERS"))

    @property
    def largest_share(self) -> int:
        """Returns how many workers a company can use while no other company needs any."""
        return sum(self.admits(company_busy=busy, all_busy=busy) for busy in range(self.workers))

    def admits(self, *, company_busy: int, all_busy: int) -> bool:
        """Tells whether a company may start a job, given its own busy workers and those of all companies."""
        return not company_busy or company_busy <= _BUSY_FOR_EACH_FREE * (self.workers - all_busy - 1)

    def send(self, job_ids: list[int], delay_seconds: int = 0) -> None:
        """Sends the jobs' messages, unless the chain is too long. The sweeper then sends them."""
        for batch in batched(job_ids if chains.may_grow() else [], _SQS_BATCH):
            with aws.sqs() as sqs:
                reply = sqs.send_message_batch(
                    QueueUrl=environment.required(f"LABEL_{self.name}_QUEUE_URL"),
                    Entries=[
                        {"Id": str(job_id), "MessageBody": _body(job_id), "DelaySeconds": delay_seconds}
                        for job_id in batch
                    ],
                )
            if refused := {entry["Id"]: entry["Code"] for entry in reply.get("Failed", ())}:
                logger.error("SQS refused messages; the sweeper will send them again", queue=self.name, jobs=refused)
                logs.count(Errors=1)


def _body(job_id: int) -> str:
    return json.dumps({"jobId": job_id, "hops": chains.next_hop()})
