"""A loopback receiver of webhooks."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler

from standardwebhooks import Webhook

from benchmarks.chaos import loopback
from benchmarks.chaos.ledger import Json

# Each with the field that names what it is about.
EVENTS = {"task.approved": "taskId", "fact.retracted": "factId", "export.ready": "batchId", "exam.scored": "runId"}


@dataclass
class Receiver:
    url: str = ""
    secret: str = ""
    events: dict[str, Json] = field(default_factory=dict)
    """Each event whose signature was right, by its id. A repeated delivery has the same id."""


@contextmanager
def serving() -> Iterator[Receiver]:
    receiver = Receiver()

    def receive(request: BaseHTTPRequestHandler, body: bytes) -> bytes:
        receiver.events[request.headers["webhook-id"]] = Webhook(receiver.secret).verify(body, dict(request.headers))
        return b""

    with loopback.serving(receive) as url:
        receiver.url = f"{url}/"
        yield receiver
