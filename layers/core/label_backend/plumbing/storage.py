"""The two buckets."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import BinaryIO
from urllib.parse import quote

from label_backend.plumbing import aws, environment
from label_backend.plumbing.errors import Unavailable

LINK_SECONDS = 3600
_PART_BYTES = 8 * 2**20


@dataclass(frozen=True)
class Bucket:
    variable: str

    @property
    def name(self) -> str:
        return environment.required(self.variable)

    def check(self) -> None:
        with aws.s3() as s3:
            s3.head_bucket(Bucket=self.name)

    def put(self, key: str, content: bytes, content_type: str = "application/octet-stream") -> None:
        with aws.s3() as s3:
            s3.put_object(Bucket=self.name, Key=key, Body=content, ContentType=content_type)

    def get(self, key: str) -> bytes:
        with aws.s3() as s3:
            return s3.get_object(Bucket=self.name, Key=key)["Body"].read()

    def delete(self, *keys: str) -> None:
        with aws.s3() as s3:
            for key in keys:
                s3.delete_object(Bucket=self.name, Key=key)

    @contextmanager
    def stream_to(self, key: str) -> Iterator[BinaryIO]:
        """Holds one part in memory. The object appears whole at the end, or not at all."""
        import smart_open  # Imports boto3.

        with aws.s3() as s3:
            transport = {"client": s3, "part_size": _PART_BYTES}
            try:
                with smart_open.open(f"s3://{self.name}/{key}", "wb", transport_params=transport) as stream:
                    yield stream
            except (OSError, ValueError) as error:  # What smart_open makes of S3's errors.
                raise Unavailable("S3") from error

    def link(self, key: str, save_as: str | None = None) -> str:
        params = {"Bucket": self.name, "Key": key}
        if save_as is not None:
            params["ResponseContentDisposition"] = f"attachment; filename*=UTF-8''{quote(save_as, safe='')}"
        with aws.s3() as s3:
            return s3.generate_presigned_url("get_object", Params=params, ExpiresIn=LINK_SECONDS)


SOURCE_BUCKET = Bucket("LABEL_SOURCE_BUCKET")
EXPORT_BUCKET = Bucket("LABEL_EXPORT_BUCKET")
