"""The two S3 buckets: one for sources and one for exports."""

import io
from collections.abc import Buffer, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime, timedelta
from itertools import batched
from typing import IO, TYPE_CHECKING, Any, BinaryIO
from urllib.parse import quote

from label_backend.plumbing import aws, environment
from label_backend.plumbing.errors import Unavailable

if TYPE_CHECKING:
    from mypy_boto3_s3.type_defs import HeadObjectOutputTypeDef

LINK_SECONDS = 3600
_CLOCKS_DIFFER = timedelta(seconds=10)
_KEYS_IN_A_REQUEST = 1000
_PART_BYTES = 8 * 2**20
_TRANSFER_SECONDS = 240  # The timeout for a request on a large object.


class Missing(Exception):
    """There is no such object."""


@dataclass(frozen=True)
class Bucket:
    variable: str

    @property
    def name(self) -> str:
        return environment.required(self.variable)

    def check(self) -> None:
        with aws.s3() as s3:
            s3.head_bucket(Bucket=self.name)

    def put(self, key: str, content: bytes | IO[bytes], content_type: str = "application/octet-stream") -> None:
        with aws.s3() as s3:
            s3.put_object(Bucket=self.name, Key=key, Body=content, ContentType=content_type)

    def get(self, key: str, at_most: int | None = None) -> bytes:
        with aws.s3() as s3:
            try:
                body = s3.get_object(Bucket=self.name, Key=key)["Body"]
            except s3.exceptions.NoSuchKey:
                raise Missing(key) from None
            try:
                return body.read(at_most)
            finally:
                body.close()

    def size(self, key: str) -> int | None:
        """Returns the object's size in bytes, or None if there is no such object."""
        found = self._head(key)
        return found["ContentLength"] if found else None

    def copy_once(self, key: str, target: str, content_type: str, since: datetime | None = None) -> None:
        """Copies an object within S3, unless it was copied already. A `target` older than `since` is replaced."""
        uploaded, found = self._head(key), self._head(target)
        if found and not (since and found["LastModified"] < since - _CLOCKS_DIFFER):
            return
        condition: Any = {} if found else {"IfNoneMatch": "*"}
        if uploaded:  # Some stores ignore IfNoneMatch. A worker that stalls here must not copy a later upload.
            condition["CopySourceIfMatch"] = uploaded["ETag"]
        with aws.s3(_TRANSFER_SECONDS) as s3:
            s3.copy_object(
                Bucket=self.name,
                Key=target,
                CopySource={"Bucket": self.name, "Key": key},
                MetadataDirective="REPLACE",
                ContentType=content_type,
                **condition,
            )

    def delete(self, *keys: str) -> None:
        with aws.s3() as s3:
            for key in keys:
                s3.delete_object(Bucket=self.name, Key=key)

    def delete_under(self, *prefixes: str) -> None:
        for prefix in prefixes:
            self.delete_many(self.list_keys(prefix))

    def delete_many(self, keys: Iterable[str]) -> None:
        for batch in batched(keys, _KEYS_IN_A_REQUEST):
            objects: Any = {"Objects": [{"Key": key} for key in batch], "Quiet": True}
            with aws.s3() as s3:
                errors = s3.delete_objects(Bucket=self.name, Delete=objects).get("Errors", ())
            if any(error["Code"] != "NoSuchKey" for error in errors):  # Unlike S3, Garage reports a key that is gone.
                raise Unavailable("S3")

    def list_keys(self, prefix: str = "") -> Iterator[str]:
        with aws.s3() as s3:
            for page in s3.get_paginator("list_objects_v2").paginate(Bucket=self.name, Prefix=prefix):
                yield from (item["Key"] for item in page.get("Contents", ()))

    @contextmanager
    def stream_from(self, key: str) -> Iterator[BinaryIO]:
        """Opens an object as a seekable file that keeps little in memory."""
        import smart_open  # Imports boto3.

        with aws.s3(_TRANSFER_SECONDS) as s3:
            transport = {"client": s3, "defer_seek": True}
            with smart_open.open(self._uri(key), "rb", compression="disable", transport_params=transport) as stream:
                yield io.BufferedReader(_Download(stream))

    @contextmanager
    def stream_to(self, key: str) -> Iterator[BinaryIO]:
        """Opens an object for writing, with one part in memory. It appears whole at the end, or not at all."""
        import smart_open

        with aws.s3() as s3, _as_outage():
            transport = {"client": s3, "min_part_size": _PART_BYTES}
            with smart_open.open(self._uri(key), "wb", transport_params=transport) as stream:
                yield stream

    def link(self, key: str, save_as: str | None = None) -> str:
        params = {"Bucket": self.name, "Key": key}
        if save_as is not None:
            params["ResponseContentDisposition"] = f"attachment; filename*=UTF-8''{quote(save_as, safe='')}"
        with aws.s3(endpoint_url=_signed_for()) as s3:
            return _as_users_reach(s3.generate_presigned_url("get_object", Params=params, ExpiresIn=LINK_SECONDS))

    def upload_form(self, key: str, max_bytes: int) -> dict[str, Any]:
        """Returns the `url` and `fields` of a POST that can write only this key."""
        with aws.s3(endpoint_url=_signed_for()) as s3:
            form = s3.generate_presigned_post(
                self.name, key, Conditions=[["content-length-range", 0, max_bytes]], ExpiresIn=LINK_SECONDS
            )
        return form | {"url": _as_users_reach(form["url"])}

    def _head(self, key: str) -> "HeadObjectOutputTypeDef | None":
        with aws.s3() as s3:
            try:
                return s3.head_object(Bucket=self.name, Key=key)
            except s3.exceptions.ClientError as error:
                if error.response["ResponseMetadata"]["HTTPStatusCode"] == 404:
                    return None
                raise

    def _uri(self, key: str) -> str:
        return f"s3://{self.name}/{key}"


def _signed_for() -> str:
    """Returns the address under which the store sees a link's request, if a server in front of it passes that on."""
    return environment.optional("LABEL_LINKS_SIGNED_FOR")


def _as_users_reach(link: str) -> str:
    return environment.optional("LABEL_LINKS_URL") + link.removeprefix(_signed_for())


@contextmanager
def _as_outage() -> Iterator[None]:
    try:
        yield
    except (OSError, ValueError) as error:  # smart_open turns S3's errors into these.
        raise Unavailable("S3") from error


class _Download(io.RawIOBase):
    """Wraps a download, so that an outage does not look like a damaged file, and a short seek needs no request."""

    def __init__(self, stream: BinaryIO) -> None:
        self._stream = stream

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def tell(self) -> int:
        return self._stream.tell()

    def readinto(self, buffer: Buffer) -> int:
        view = memoryview(buffer)
        with _as_outage():
            content = self._stream.read(len(view))
        view[: len(content)] = content
        return len(content)

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        with _as_outage():
            if whence == io.SEEK_SET and 0 <= offset - self.tell() <= _PART_BYTES:
                self._stream.read(offset - self.tell())
                return self.tell()
            return self._stream.seek(offset, whence)


SOURCE_BUCKET = Bucket("LABEL_SOURCE_BUCKET")
EXPORT_BUCKET = Bucket("LABEL_EXPORT_BUCKET")
BUCKETS = (SOURCE_BUCKET, EXPORT_BUCKET)
