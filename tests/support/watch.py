"""Records what the functions in this process ask of AWS and PostgreSQL, so that every test also checks that."""

import threading

import boto3
import botocore.signers
import psycopg

from label_backend.plumbing import secrets_manager
from label_infra.local import template
from label_infra.local.template import ACCOUNT, REGION
from tests.support import pinning, policies

calls = set()
"""(function, IAM action, resource)"""
statements = set()
queues_with_delays = set()
"""The URLs of the queues in which a delayed message may be waiting."""

_WRITES = ("PutObject", "CopyObject", "CreateMultipartUpload", "UploadPart", "CompleteMultipartUpload")


def take_objections():
    denied = sorted(call for call in calls if not policies.allows(*call))
    pinned = [(why, statement) for statement in statements if (why := pinning.reason(statement))]
    calls.clear()
    statements.clear()
    return denied + pinned


def _function():
    return getattr(threading.current_thread(), "function", None)


def _note(action, resource):
    if function := _function():
        calls.add((function, action, resource))


def _s3_needs(operation, params, *, is_link):
    bucket = f"arn:aws:s3:::{params['Bucket']}"
    key = f"{bucket}/{params.get('Key')}"
    if operation in ("HeadObject", "GetObject"):
        # Without ListBucket a missing file answers 403, and the code must tell that from an outage.
        return [("s3:GetObject", key), *([] if is_link else [("s3:ListBucket", bucket)])]
    if operation == "CopyObject":
        source = params["CopySource"]
        source = source if isinstance(source, str) else f"{source['Bucket']}/{source['Key']}"
        return [("s3:PutObject", key), ("s3:GetObject", f"arn:aws:s3:::{source}")]
    if operation == "DeleteObjects":
        return [("s3:DeleteObject", f"{bucket}/{item['Key']}") for item in params["Delete"]["Objects"]]
    if operation in ("HeadBucket", "ListObjectsV2"):
        return [("s3:ListBucket", bucket)]
    if operation == "CreateBucket" and is_link:  # botocore's stand-in for an upload form, which is noted below.
        return []
    return [("s3:PutObject" if operation in _WRITES else f"s3:{operation}", key)]


def _on_call(params, model, context, **_):
    service = model.service_model.service_name
    if not _function():
        return
    if service == "s3":
        for need in _s3_needs(model.name, params, is_link=context.get("is_presign_request")):
            _note(*need)
    elif service == "sqs":
        if any(entry.get("DelaySeconds") for entry in params.get("Entries", ())):
            queues_with_delays.add(params["QueueUrl"])
        queue = params["QueueUrl"].rpartition("/")[2]
        _note(f"sqs:{model.name.removesuffix('Batch')}", f"arn:aws:sqs:{REGION}:{ACCOUNT}:{queue}")
    else:
        _note(f"{service}:{model.name}", params["SecretId"])


def _before(owner, name, notice):
    original = getattr(owner, name)

    def noticed(*arguments, **options):
        notice(*arguments, **options)
        return original(*arguments, **options)

    setattr(owner, name, noticed)


def _name_the_running_function(load=template.Function.load):
    def load_watched(function):
        handler = load(function)

        def invoke(event):
            thread, outer = threading.current_thread(), _function()
            thread.function = function.name
            try:
                return handler(event)
            finally:
                thread.function = outer

        return invoke

    template.Function.load = load_watched
    _before(threading.Thread, "start", lambda thread: setattr(thread, "function", _function()))


def _on_statement(cursor, query, *_, **__):
    # The owner's connections last for one command, and may pin.
    if _function() and cursor.connection.info.user.endswith("_app"):
        statements.add(query)


def begin():
    """Before the first boto3 client is made."""
    _name_the_running_function()
    boto3.setup_default_session()  # The product's. The tests' own clients have another.
    boto3.DEFAULT_SESSION.events.register("before-parameter-build", _on_call)
    _before(
        botocore.signers,
        "generate_presigned_post",
        lambda _, bucket, key, **__: _note("s3:PutObject", f"arn:aws:s3:::{bucket}/{key}"),
    )
    _before(secrets_manager, "_signed", lambda arn, _: _note("secretsmanager:GetSecretValue", arn))
    _before(psycopg.Cursor, "execute", _on_statement)
