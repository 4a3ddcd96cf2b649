"""Clients for AWS. boto3 is slow to import, so it is loaded by the first call that needs it."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar
from functools import cache
from threading import Lock
from typing import TYPE_CHECKING, Any

from label_backend.plumbing import circuit_breaker, environment
from label_backend.plumbing.errors import Unavailable

if TYPE_CHECKING:
    from mypy_boto3_s3 import S3Client
    from mypy_boto3_secretsmanager import SecretsManagerClient
    from mypy_boto3_sqs import SQSClient

# A request can queue behind others that wait for the same frozen server, so its own wait must be a fraction of ten
# seconds. A call with this read timeout is not tried again after it.
BRIEF_SECONDS = 3

_in_request: ContextVar[bool] = ContextVar("in_request", default=False)
_making_client = Lock()  # boto3's clients are thread-safe, but making one is not.


@contextmanager
def answering_request() -> Iterator[None]:
    """Makes the block's calls to S3 brief. Workers can afford to wait longer."""
    token = _in_request.set(True)
    try:
        yield
    finally:
        _in_request.reset(token)


@cache
def _client(service: Any, endpoint_url: str, read_timeout: int) -> Any:
    import boto3
    from botocore.config import Config

    config = Config(
        signature_version="s3v4" if service == "s3" else "v4",
        # Links then name the bucket's own region. S3's global host does not serve some, such as Hong Kong.
        s3={"addressing_style": "path" if endpoint_url else "virtual"},
        connect_timeout=2,
        read_timeout=read_timeout,
        retries={"mode": "standard", "total_max_attempts": 2},
    )
    with _making_client:
        client = boto3.client(service, endpoint_url=endpoint_url or None, config=config)
    if read_timeout <= BRIEF_SECONDS:
        client.meta.events.register_first(f"needs-retry.{service}", _give_up_after_timeout)
    return client


def _give_up_after_timeout(caught_exception: Exception | None, **_: object) -> None:
    """Other failures, such as a kept connection that has been closed, still get their second try."""
    from botocore.exceptions import ReadTimeoutError

    if isinstance(caught_exception, ReadTimeoutError):
        raise caught_exception


@contextmanager
def _guarded_client(service: str, name: str, read_timeout: int, endpoint_url: str = "") -> Iterator[Any]:
    from botocore.exceptions import BotoCoreError, ClientError, ConnectTimeoutError, ReadTimeoutError

    endpoint_url = endpoint_url or environment.optional("AWS_ENDPOINT_URL")
    server = endpoint_url or name  # An emulator is one server for all the services.
    circuit_breaker.check(server, name)
    try:
        yield _client(service, endpoint_url, read_timeout)
    except (BotoCoreError, ClientError) as error:
        if isinstance(error, ConnectTimeoutError | ReadTimeoutError):
            circuit_breaker.trip(server)
        raise Unavailable(name) from error


def s3(read_timeout: int = 10, endpoint_url: str = "") -> AbstractContextManager["S3Client"]:
    seconds = BRIEF_SECONDS if _in_request.get() else read_timeout
    return _guarded_client("s3", "S3", seconds, endpoint_url or environment.optional("AWS_ENDPOINT_URL_S3"))


def sqs() -> AbstractContextManager["SQSClient"]:
    return _guarded_client("sqs", "SQS", BRIEF_SECONDS)


def secrets_manager() -> AbstractContextManager["SecretsManagerClient"]:
    return _guarded_client("secretsmanager", "Secrets Manager", read_timeout=10)
