from label_backend.lambdas.queues import queue_handler
from label_backend.plumbing.jobs import JobKind
from label_backend.video.worker import VIDEO

handler = queue_handler({JobKind.VIDEO: VIDEO})
