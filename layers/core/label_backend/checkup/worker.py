"""A failure of the model's is this job's result, and so is not tried again."""

import time
from dataclasses import asdict, replace

from label_backend.ai import calls, failures, instructions, own
from label_backend.checkup import diagnosis, service, states
from label_backend.checkup.trials import TRIALS, Trial
from label_backend.config import service as config
from label_backend.plumbing import logs
from label_backend.plumbing.database import Row, Tx, json_rows
from label_backend.plumbing.errors import Refusal, Unavailable
from label_backend.plumbing.leases import Lease, NotYet, Worker
from label_backend.plumbing.messages import Text

_NO_TURN = Text(
    "The model is busy with other calls, or its server has asked for a pause. Check again later.",
    "模型正忙于其他调用，或其服务端要求暂停。请稍后再检查。",
)


def _check(lease: Lease) -> None:
    with lease.step() as tx:
        check = service.find(tx, lease.target_id)
    for trial in TRIALS[len(check["results"]) :]:
        if service.has_failed(check):  # The rest would fail in the same way.
            break
        if not lease.has_time_for(calls.longest_seconds()):
            raise NotYet
        began = time.monotonic()
        ok, message = _outcome(lease, check, trial)
        with lease.step() as tx:
            check = _record(tx, check, trial, ok, message, round(logs.ms_since(began)))
    with lease.last_step() as tx:
        _finish(tx, check)


def _outcome(lease: Lease, check: Row, trial: Trial) -> tuple[bool, Text]:
    try:
        with lease.step() as tx:
            call = calls.prepare(tx, trial.purpose, check, check["id"])
        # A project's own prompt or ontology may rightly find nothing in the sample.
        written = instructions.write(trial.prompt_key, trial.prompt_key.built_in, None, (), call.endpoint)
        with lease.kept_alive():
            try:
                return True, trial.run(replace(call, instructions=written, ontology=None))
            except failures.Final as failure:
                return False, diagnosis.explained(call, trial.model_key, failure)
    except NotYet:
        return False, _NO_TURN
    except Unavailable:  # Our own servers, which say nothing about the model.
        raise
    except Refusal as refusal:
        return False, refusal.text


def _record(tx: Tx, check: Row, trial: Trial, ok: bool, message: Text, ms: int) -> Row:
    result = {
        "purpose": trial.purpose,
        "model": config.value(tx, trial.model_key, check["project_id"]) if own.has_model(tx) else None,
        "ok": ok,
        "required": trial.required,
        "message": asdict(message),
        "ms": ms,
    }
    return tx.update("model_check", check["id"], results=json_rows([*check["results"], result]))


def _finish(tx: Tx, check: Row) -> None:
    tx.update("model_check", check["id"], status=states.FINISH.apply(check["status"]))


def _show_failure(tx: Tx, lease: Lease, cause: Text) -> None:
    check = service.find(tx, lease.target_id)
    if left := TRIALS[len(check["results"]) :]:
        check = _record(tx, check, left[0], False, cause, 0)
    _finish(tx, check)


CHECK_MODEL = Worker(_check, _show_failure)
