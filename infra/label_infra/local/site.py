"""The application behind Caddy. Only Caddy can reach its socket, so the two headers that it sets are believed."""

import gc
from collections.abc import Iterable
from pathlib import Path
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from label_backend.plumbing.errors import Unavailable
from label_infra.local import events
from label_infra.local.gateway import Gateway


def application(data_folder: str) -> WSGIApplication:
    events.watch_own_writes()
    gateway = Gateway(Path(data_folder))
    gc.freeze()  # Otherwise each full garbage collection would scan all imported objects, during a request.

    def serve(environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        if location := environ.get("HTTP_X_STORED_AT"):
            start_response(_status_of_upload(location), [])
            return []
        environ["REMOTE_ADDR"] = environ["HTTP_X_CLIENT_ADDRESS"]
        return gateway(environ, start_response)

    return serve


def _status_of_upload(location: str) -> str:
    try:
        events.form_stored(location)
    except Unavailable:
        return "507 Insufficient Storage"
    return "204 No Content"
