from label_backend.finetunes.worker import FINETUNE
from label_backend.lambdas.queues import queue_handler
from label_backend.plumbing.jobs import JobKind

handler = queue_handler({JobKind.FINETUNE: FINETUNE})
