from label_backend.exports.worker import EXPORT
from label_backend.graph.worker import EXPORT_GRAPH
from label_backend.lambdas.queues import queue_handler
from label_backend.plumbing.jobs import JobKind

handler = queue_handler({JobKind.EXPORT: EXPORT, JobKind.EXPORT_GRAPH: EXPORT_GRAPH})
