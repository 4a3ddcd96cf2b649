"""A loopback receiver of webhooks."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from standardwebhooks import Webhook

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

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            length = int(self.headers["Content-Length"])
            if len(body := self.rfile.read(length)) == length:  # The sender may have been killed.
                event = Webhook(receiver.secret).verify(body, dict(self.headers))
                receiver.events[self.headers["webhook-id"]] = event
                self.send_response(204)
                self.end_headers()

        def log_message(self, format: str, *args: object) -> None:
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        receiver.url = f"http://127.0.0.1:{server.server_port}/"
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield receiver
        finally:
            server.shutdown()
