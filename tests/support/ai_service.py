"""A loopback server in the place of the users' AI service."""

import json
import threading
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from tests.support import files
from tests.support.api import Client


@dataclass
class Reply:
    body: object = None
    status: int = 200
    headers: dict = field(default_factory=dict)

    def send(self, handler):
        handler.send_response(self.status)
        for name, value in self.headers.items():
            handler.send_header(name, value)
        handler.end_headers()
        handler.wfile.write(self.body if isinstance(self.body, bytes) else json.dumps(self.body).encode())


class AiService:
    def __init__(self, s3):
        self.s3, self.requests, self.status, self.before_reply = s3, [], 202, lambda request: None
        service = self

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                body = self.rfile.read(int(self.headers["Content-Length"] or 0))
                is_json = self.headers["Content-Type"] == "application/json"
                request = json.loads(body) if is_json else {"body": body} if body else {}
                request |= {"path": self.path, "authorization": self.headers["Authorization"]}
                service.requests.append(request)
                with suppress(ConnectionError):  # The caller may have given up.
                    service.reply(request).send(self)

            def do_GET(self):
                self.do_POST()

            def log_message(self, *_):
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()

    def reply(self, request):
        self.before_reply(request)
        return Reply(request, self.status)  # As validation errors echo their input.

    def close(self):
        self._server.shutdown()
        self._server.server_close()

    def write(self, request, name, content):
        key = request["output_prefix"] + name
        self.s3.put_object(Bucket=request["bucket"], Key=key, Body=content)
        return key

    def cut(self, request, indexes=(0, 30)):
        """Writes frames and their list, and returns the list's key."""
        listed = [
            {
                "frame_index": index,
                "time_sec": index / 10,
                "frame_path": self.write(request, f"{index}.png", files.saved()),
            }
            for index in indexes
        ]
        return self.write(request, "frames.json", json.dumps(listed))

    def call_back(self, request, **body):
        api, _, path = request["callback_url"].partition("/api/")
        return Client(None if api == "http://gateway" else api).call("POST", path, json=body)
