"""A loopback receiver of webhooks."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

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

    class Handler(loopback.QuietHandler):
        def do_POST(self) -> None:
            if (body := self.whole_body()) is not None:
                event = Webhook(receiver.secret).verify(body, dict(self.headers))
                receiver.events[self.headers["webhook-id"]] = event
                self.send_response(204)
                self.end_headers()

    with loopback.serving(Handler) as url:
        receiver.url = f"{url}/"
        yield receiver
