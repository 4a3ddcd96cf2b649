from label_backend.lambdas.queues import queue_handler
from label_backend.plumbing.jobs import JobKind
from label_backend.removal.worker import REMOVE_SOURCE
from label_backend.steering.worker import BULK
from label_backend.tasks.creation import CREATE_TASKS

handler = queue_handler({JobKind.CREATE_TASKS: CREATE_TASKS, JobKind.REMOVE_SOURCE: REMOVE_SOURCE, JobKind.BULK: BULK})
