"""Approving and rejecting, alike in both phases."""

from dataclasses import dataclass, replace

from label_backend.config import keys
from label_backend.config import service as config
from label_backend.config.models import ReviewMode
from label_backend.plumbing.database import NOW, Row, Tx
from label_backend.plumbing.errors import Code, Refusal
from label_backend.plumbing.identity import Caller
from label_backend.sources import service as sources
from label_backend.tasks import access, drafts, results, states, store
from label_backend.tasks.models import Approval, Phase
from label_backend.tasks.results import Result

_POLICIES = {Phase.EXTRACTION: keys.REVIEW_EXTRACTION, Phase.QA_GENERATION: keys.REVIEW_QA}


@dataclass(frozen=True)
class Approved:
    id: int
    source: Row
    task: Row
    result: Result


def approve(tx: Tx, caller: Caller, task_id: int, phase: Phase, request: Approval) -> Approved:
    """The phase then stores what the approval yields, and refreshes the source, which is left locked."""
    source = sources.find(tx, access.find(tx, task_id, phase)["source_id"], lock=True)
    task = access.find(tx, task_id, phase, lock=True)
    states.APPROVE.apply(task["status"])
    mode = _required_mode(tx, caller, task)
    result = results.read(tx, task_id)
    drafts.check_revision(result, request)
    task = store.move(tx, task, states.APPROVE, caller, completed_at=NOW)
    approval_id = results.finalize(tx, task_id, result, caller.user_id, mode)
    return Approved(approval_id, source, task, replace(result, is_final=True))


def reject(tx: Tx, caller: Caller, task_id: int, phase: Phase, reason: str) -> Row:
    task = access.find(tx, task_id, phase, lock=True)
    states.REJECT.apply(task["status"])
    _required_mode(tx, caller, task)
    return store.move(tx, task, states.REJECT, caller, reason, reject_reason=reason)


def mode_for(tx: Tx, caller: Caller, task: Row) -> ReviewMode | None:
    """What kind of review the caller's would be, whatever the policy allows. None if they may not review."""
    if caller.user_id not in task["contributor_ids"]:
        return ReviewMode.INDEPENDENT
    policy = config.value(tx, _POLICIES[task["phase"]], task["project_id"])
    return ReviewMode.SELF if policy == ReviewMode.SELF else None


def _required_mode(tx: Tx, caller: Caller, task: Row) -> ReviewMode:
    mode = mode_for(tx, caller, task)
    if mode is None:
        raise Refusal(
            Code.SELF_REVIEW_NOT_ALLOWED,
            "You saved or submitted this work, so someone else must review it.",
            "您保存或提交过这项任务，须由其他人审核。",
        )
    return mode
