from label_backend.ingestion.service import job_for_upload
from label_backend.ingestion.worker import INGEST
from label_backend.lambdas.queues import queue_handler
from label_backend.plumbing.jobs import JobKind

handler = queue_handler({JobKind.INGEST: INGEST}, job_for_upload)
