from label_backend.extraction.automatic import ACCEPT_SUGGESTIONS
from label_backend.extraction.worker import SUGGEST
from label_backend.lambdas.queues import queue_handler
from label_backend.plumbing.jobs import JobKind

handler = queue_handler({JobKind.SUGGEST: SUGGEST, JobKind.ACCEPT_SUGGESTIONS: ACCEPT_SUGGESTIONS})
