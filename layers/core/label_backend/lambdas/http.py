"""Serves declared routes as a Chalice app. Chalice keeps the request on the app, so an app serves one at a time."""

import time
import uuid
from collections.abc import Callable, Iterable

from chalice.app import Chalice, Request as ChaliceRequest, Response

from label_backend.accounts import tokens
from label_backend.lambdas.authorizer import caller_from
from label_backend.plumbing import aws, dispatch, environment, logs
from label_backend.plumbing.identity import Caller
from label_backend.plumbing.routing import Route


def http_app(name: str, routes: Iterable[Route]) -> Chalice:
    app = Chalice(app_name=name, configure_logs=False)
    for route in routes:
        # No content types are listed, because Chalice would refuse other types itself, without our error envelope.
        app.route(route.path, methods=[route.method], content_types=[])(_view(app, route))
    return app


def _view(app: Chalice, route: Route) -> Callable[..., Response]:
    def view(**path: str) -> Response:
        event = app.current_request
        assert event is not None
        body = event.raw_body
        request = dispatch.Request(
            headers=event.headers,
            path=path,
            query=event.query_params or {},
            body=body if isinstance(body, bytes) else body.encode(),
            ip_address=event.context.get("identity", {}).get("sourceIp"),
        )
        request_id, began = event.context.get("requestId") or str(uuid.uuid4()), time.monotonic()
        with logs.invocation(request_id, route=f"{route.method} {route.path}"), aws.answering_request():
            reply = dispatch.serve(route, request, lambda: _identify(event))
            logs.logger.info("Request answered", status=reply.status, code=reply.code, ms=logs.ms_since(began))
        return Response(
            reply.body,
            status_code=reply.status,
            headers={
                "Content-Type": "application/json; charset=utf-8",
                "Cache-Control": "no-store",
                "X-Content-Type-Options": "nosniff",
                "Access-Control-Allow-Origin": environment.optional("LABEL_CORS_ORIGIN", "*"),
                "Access-Control-Expose-Headers": "X-Request-Id",
                "X-Request-Id": request_id,
            },
        )

    return view


def _identify(event: ChaliceRequest) -> Caller:
    """Returns the caller. If the gateway runs no authorizer, as in LocalStack's free edition, checks the token."""
    authorized = caller_from(event.context.get("authorizer") or {})
    caller = authorized or tokens.authenticate(event.headers.get("authorization", ""))
    logs.logger.thread_safe_append_keys(company_id=caller.company_id, user_id=caller.user_id)
    return caller
