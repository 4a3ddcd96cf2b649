"""Who may review a task, and what an approval records about that."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from label_backend.config import keys, service as config
from label_backend.config.models import WEAKEST_FIRST, ReviewMode
from label_backend.plumbing.database import Json, Tx
from label_backend.plumbing.errors import Code, Refusal
from label_backend.plumbing.identity import Caller
from label_backend.projects import store as projects
from label_backend.workflow import states, versions
from label_backend.workflow.causes import Cause, Why
from label_backend.workflow.models import Phase
from label_backend.workflow.rows import ResultRow, TaskRow

POLICIES = {Phase.EXTRACTION: keys.REVIEW_EXTRACTION, Phase.QA_GENERATION: keys.REVIEW_QA}


@dataclass(frozen=True)
class Verdict:
    reviewer: Caller | None
    mode: ReviewMode
    why: Why | None = None

    @property
    def reviewer_id(self) -> int | None:
        return self.reviewer.user_id if self.reviewer else None

    def improves_on(self, mode: ReviewMode, author_ids: Sequence[int]) -> bool:
        """Tells whether this review is stronger than `mode`. An author's review never counts as independent."""
        if self.mode is ReviewMode.INDEPENDENT and self.reviewer_id in author_ids:
            return False
        return WEAKEST_FIRST.index(self.mode) > WEAKEST_FIRST.index(mode)


UNREVIEWED = Verdict(None, ReviewMode.AUTO, Why(cause=Cause.NOT_REVIEWED))


class Submission(NamedTuple):
    task: TaskRow
    result: ResultRow
    before_corrections: list[Json] | None = None
    """The items that the reviewer was given, if `result` has the reviewer's corrections."""


@dataclass(frozen=True)
class Approved:
    id: int
    task: TaskRow
    result: ResultRow
    verdict: Verdict
    submitted: frozenset[str] | None = None
    """The identities of the items that the reviewer was given, if they made corrections."""
    part: list[Json] | None = None
    """The only items that are approved, if the policy AUTO left the others for a reviewer."""

    def corrector_of(self, item: Json) -> int | None:
        is_theirs = self.submitted is not None and versions.identity(item) not in self.submitted
        return self.verdict.reviewer_id if is_theirs else None


class Outcome(NamedTuple):
    task: TaskRow
    result: ResultRow
    withdrawn_sample_ids: Sequence[int] = ()


def is_automatic(tx: Tx, project_id: int, phase: Phase) -> bool:
    return config.value(tx, POLICIES[phase], project_id) == ReviewMode.AUTO


def verdict_of(tx: Tx, caller: Caller, task: TaskRow) -> Verdict:
    """Returns the caller's verdict, or refuses if they may not approve the locked task. It writes nothing."""
    states.APPROVE.apply(task.status)
    return Verdict(caller, required_mode(tx, caller, task))


def mode_for(tx: Tx, caller: Caller, task: TaskRow) -> ReviewMode | None:
    """Returns the review mode that the caller's review would really have, or None if the policy forbids it."""
    if task.is_copy:
        return None
    if caller.user_id not in task.contributor_ids:
        return ReviewMode.INDEPENDENT
    policy = config.value(tx, POLICIES[task.phase], task.project_id)
    return None if policy == ReviewMode.INDEPENDENT else ReviewMode.SELF


def open_to_authors(tx: Tx, project_id: int | None) -> list[tuple[int, Phase]]:
    """Returns each project and phase whose policy lets people review their own work."""
    return [
        (each_id, phase)
        for each_id in ([project_id] if project_id else projects.all_ids(tx))
        for phase, policy in POLICIES.items()
        if config.value(tx, policy, each_id) != ReviewMode.INDEPENDENT
    ]


def required_mode(tx: Tx, caller: Caller, task: TaskRow) -> ReviewMode:
    mode = mode_for(tx, caller, task)
    if task.is_copy and caller.user_id not in task.contributor_ids:
        raise Refusal(
            Code.INVALID_STATE_TRANSITION,
            "This task is compared with other people's work on its unit, and is not reviewed by itself.",
            "此任务用于与同一单元的其他标注对比，不单独审核。",
        )
    if mode is None:
        raise Refusal(
            Code.SELF_REVIEW_NOT_ALLOWED,
            "You saved or submitted this work, so someone else must review it. "
            "To work alone, have ⟦an admin choose “Any reviewer, the author too” in Settings¦"
            "an ADMIN set review_extraction and review_qa to SELF⟧.",
            "您保存或提交过这项任务，须由其他人审核。如需独自工作，请管理员⟦在“设置”中选择“本人也可审核”¦"
            "把 review_extraction 和 review_qa 设为 SELF⟧。",
        )
    return mode
