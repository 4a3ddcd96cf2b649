"""Reads each file back from Garage before its write counts as done.

Garage 2.2 does not notice when a block's last write fails. So on a full disk it acknowledges a file that it has cut
short. It does check a block's hash at each read.
"""

import os
from contextlib import suppress
from typing import TYPE_CHECKING

from botocore.exceptions import BotoCoreError, ClientError, ReadTimeoutError

from label_backend.plumbing import aws

if TYPE_CHECKING:
    from mypy_boto3_s3 import S3Client

_BLOCK_BYTES = 2**20


def check(bucket: str, key: str) -> None:
    """Raises Unavailable unless the file can be read to its end, or has been removed already."""
    if os.environ.get("LABEL_S3_URL"):  # Not Garage.
        return
    with aws.s3() as s3:  # The functions' own client, so that a request waits no longer than it does for the write.
        try:
            for _ in s3.get_object(Bucket=bucket, Key=key)["Body"].iter_chunks(_BLOCK_BYTES):
                pass
        except s3.exceptions.NoSuchKey:
            return
        except ReadTimeoutError:  # The store is frozen, which says nothing about its blocks.
            raise
        except (BotoCoreError, ClientError):
            _set_damaged_blocks_aside(s3, bucket, key)
            raise


def _set_damaged_blocks_aside(s3: "S3Client", bucket: str, key: str) -> None:
    """Garage drops a damaged block once it has read it. Until then, it would reuse it for the same bytes."""
    for start in range(0, s3.head_object(Bucket=bucket, Key=key)["ContentLength"], _BLOCK_BYTES):
        with suppress(BotoCoreError, ClientError):
            s3.get_object(Bucket=bucket, Key=key, Range=f"bytes={start}-{start + _BLOCK_BYTES - 1}")["Body"].read()
