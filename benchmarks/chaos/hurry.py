"""The short run's clock: it brings due times forward, and runs the sweeper several times a second."""

import logging
import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import psycopg

from label_backend.jobs.sweeper import sweep
from label_backend.plumbing import database, logs
from label_backend.plumbing.errors import Unavailable
from label_infra.local.running import Services

_PAUSE_SECONDS = 0.5
_WORK_SECONDS = 8  # With less, a slow machine's workers lose every lease before they finish.
_OCR_SECONDS = 40  # A new worker first loads its models.
_START_SECONDS = 20  # In which a fine-tune's start gets its turn at the model, and outlasts a hang.


@contextmanager
def hurried(services: Services, model_seconds: float) -> Iterator[None]:
    os.environ.update(services.environment | {"POWERTOOLS_METRICS_DISABLED": "true"})
    logs.logger.setLevel(logging.CRITICAL)  # The sweeper meets the outages too.
    over = threading.Event()

    def keep_hurrying() -> None:
        while not over.wait(_PAUSE_SECONDS):
            with suppress(psycopg.OperationalError, Unavailable, RuntimeError):
                _bring_forward(services.owner_url, model_seconds)
                sweep()

    thread = threading.Thread(target=keep_hurrying)
    thread.start()
    try:
        yield
    finally:
        over.set()
        thread.join()


def _bring_forward(owner_url: str, model_seconds: float) -> None:
    """A lease, or a fine-tune's unanswered start, is left alone for as long as a call to the model may be under way."""
    with database.owner_transaction(owner_url) as tx:
        tx.run(
            """UPDATE job SET due_at = now() WHERE id IN (
                   SELECT id FROM job WHERE status = 'PENDING' AND updated_at < now() - interval '1 second'
                       OR status = 'RUNNING' AND updated_at < now() - interval '1 second'
                           * CASE WHEN kind = 'OCR' THEN %(ocr_seconds)s ELSE %(seconds)s END
                   FOR UPDATE SKIP LOCKED)""",
            ocr_seconds=_OCR_SECONDS,
            seconds=model_seconds + _WORK_SECONDS,
        )
        tx.run(
            """UPDATE finetune_run SET asked_at = asked_at - interval '1 hour' WHERE id IN (
                   SELECT id FROM finetune_run WHERE asked_at < now() - %(seconds)s * interval '1 second'
                   FOR UPDATE SKIP LOCKED)""",
            seconds=_START_SECONDS,
        )
