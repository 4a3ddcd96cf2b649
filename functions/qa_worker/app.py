from label_backend.checkup.worker import CHECK_MODEL
from label_backend.extraction.worker import SUGGEST
from label_backend.lambdas.queues import queue_handler
from label_backend.plumbing.jobs import JobKind
from label_backend.qa.worker import GENERATE_QA

handler = queue_handler(
    {JobKind.GENERATE_QA: GENERATE_QA, JobKind.SUGGEST_NOW: SUGGEST, JobKind.CHECK_MODEL: CHECK_MODEL}
)
