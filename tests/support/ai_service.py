"""A loopback server in the place of the users' AI service."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from tests.support import files
from tests.support.api import Client


class AiService:
    def __init__(self, s3):
        self.s3, self.requests, self.status, self.before_reply = s3, [], 202, lambda request: None
        service = self

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
                service.requests.append(request | {"path": self.path, "authorization": self.headers["Authorization"]})
                service.before_reply(request)
                self.send_response(service.status)
                self.end_headers()
                self.wfile.write(json.dumps(request).encode())  # As validation errors echo their input.

            def log_message(self, *_):
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()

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
