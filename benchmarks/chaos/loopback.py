"""Serves the stand-ins for what is outside the product."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@contextmanager
def serving(answer: Callable[[BaseHTTPRequestHandler, bytes], bytes]) -> Iterator[str]:
    """Yields the server's address. `answer` gets each request with its body, and returns the body of a 200."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            length = int(self.headers.get("Content-Length", 0))
            with suppress(ConnectionError):  # The caller may have given up, or been killed.
                if len(body := self.rfile.read(length)) == length:
                    reply = answer(self, body)
                    self.send_response(200)
                    self.end_headers()
                    self.wfile.write(reply)

        def do_GET(self) -> None:
            self.do_POST()

        def log_message(self, format: str, *args: object) -> None:
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()
