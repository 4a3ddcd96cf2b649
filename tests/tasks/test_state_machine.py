"""Several people do random things. A model, written from the rules alone, says what each should come to."""

from collections import Counter
from dataclasses import dataclass, field
from random import Random

import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule, run_state_machine_as_test

from tests.support.company import TEXT, WORKS_AT

SEEDED = st.integers(0, 2**32).map(Random)
REVIEWERS = ("admin", "reviewer")
PEOPLE = (*REVIEWERS, "annotator", "second")
MOVES = {
    "claim": ({"UNCLAIMED"}, "IN_PROGRESS"),
    "save": ({"IN_PROGRESS"}, "IN_PROGRESS"),
    "submit": ({"IN_PROGRESS"}, "SUBMITTED"),
    "submit nothing": ({"IN_PROGRESS"}, "SUBMITTED"),
    "approve": ({"SUBMITTED"}, "APPROVED"),
    "reject": ({"SUBMITTED"}, "REJECTED"),
    "reclaim": ({"REJECTED"}, "IN_PROGRESS"),
    "unclaim": ({"IN_PROGRESS"}, "UNCLAIMED"),
    "reassign": ({"IN_PROGRESS", "REJECTED"}, "IN_PROGRESS"),
}
LEGAL = {(origin, target) for origins, target in MOVES.values() for origin in origins} | {(None, "UNCLAIMED")}


@dataclass
class Task:
    id: int
    kind: str
    status: str = "UNCLAIMED"
    holder: str | None = None
    contributors: set = field(default_factory=set)
    owes_qa_task: bool = False
    has_items: bool = False

    def allows(self, action, person):
        if self.status not in MOVES[action][0]:
            return False
        if action in ("approve", "reject"):
            return person in REVIEWERS and person not in self.contributors
        return {"claim": True, "reassign": person == "admin"}.get(action, person == self.holder)


class Campaign(RuleBasedStateMachine):
    def __init__(self, company, people, seen):
        super().__init__()
        self.company, self.people, self.seen = company, people, seen
        self.source_id = company.source(f"{TEXT}\n\n" * 2)["id"]
        created = company.admin.post("tasks", sourceId=self.source_id)["taskIds"]
        self.tasks = [Task(task_id, "extraction") for task_id in created]

    def teardown(self):
        self.company.admin.delete(f"source/{self.source_id}", force=True)
        assert {task["status"] for task in self.company.admin.every("tasks", sourceId=self.source_id)} == {"CANCELLED"}
        self.company.stack.work()

    def attempt(self, task, action, person, receiver):
        items = [WORKS_AT if task.kind == "extraction" else {"question": "Q", "answer": "A", "itemIndexes": [0]}]
        own = f"{task.kind}/{task.id}"
        method, path, body = {
            "save": ("PUT", own, {"items": items}),
            "submit": ("POST", f"{own}/submit", {"items": items}),
            "submit nothing": ("POST", f"{own}/submit", {"items": [], "nothingToLabel": True}),
            "approve": ("POST", f"{own}/approve", {}),
            "reject": ("POST", f"{own}/reject", {"reason": "No"}),
            "reassign": ("PUT", f"tasks/{task.id}/reassign", {"userId": self.people[receiver].id, "reason": "Busy"}),
        }.get(action, ("POST", f"tasks/{task.id}/{action}", {}))
        response = self.people[person].raw(method, path, json=body)
        self.seen[response.json()["code"]] += 1
        if not task.allows(action, person):
            assert response.status_code in (403, 409), response.text
            return
        assert response.status_code == 200, response.text
        self.seen[task.kind, action] += 1
        task.status = MOVES[action][1]
        task.holder = {"claim": person, "unclaim": None, "reassign": receiver}.get(action, task.holder)
        if action.startswith(("save", "submit")):
            task.contributors.add(person)
            task.has_items = action != "submit nothing"
        task.owes_qa_task = action == "approve" and task.kind == "extraction" and task.has_items

    @rule(random=SEEDED)
    def anyone_tries_anything(self, random):
        for _ in range(3):
            self.attempt(random.choice(self.tasks), random.choice(list(MOVES)), *random.choices(PEOPLE, k=2))

    @rule(random=SEEDED)
    def people_do_what_they_may(self, random):
        """Weighted towards progress, so that runs reach the later stages."""
        for _ in range(3):
            allowed = [
                (t, action, who) for t in self.tasks for action in MOVES for who in PEOPLE if t.allows(action, who)
            ]
            weights = [{"submit": 8, "approve": 3, "reclaim": 4}.get(action, 1) for _, action, _ in allowed]
            if allowed:
                self.attempt(*random.choices(allowed, weights)[0], random.choice(PEOPLE))

    @rule(person=st.sampled_from(PEOPLE), kind=st.sampled_from(["extraction", "qa"]))
    def someone_asks_for_the_next(self, person, kind):
        given = self.people[person].post("tasks/next", phase="EXTRACTION" if kind == "extraction" else "QA_GENERATION")
        oldest = next((task for task in self.tasks if (task.kind, task.status) == (kind, "UNCLAIMED")), None)
        assert (given and given["task"]["id"]) == (oldest and oldest.id)
        if oldest:
            oldest.status, oldest.holder = "IN_PROGRESS", person

    @precondition(lambda self: any(task.owes_qa_task for task in self.tasks))
    @rule()
    def the_workers_run(self):
        self.company.stack.work("QaQueue")
        for task in [task for task in self.tasks if task.owes_qa_task]:
            task.owes_qa_task = False
            self.tasks.append(Task(self.company.admin.get(f"extraction/{task.id}")["qaGeneration"]["qaTaskId"], "qa"))
        self.tasks.sort(key=lambda task: task.id)

    @precondition(lambda self: any(task.status == "IN_PROGRESS" for task in self.tasks))
    @rule()
    def a_claim_expires(self):
        task = next(task for task in self.tasks if task.status == "IN_PROGRESS")
        self.company.stack.sql(
            "UPDATE annotation_task SET active_at = now() - interval '2 days' WHERE id = %s", task.id
        )
        self.company.stack.sweep()
        task.status, task.holder = "UNCLAIMED", None

    @invariant()
    def each_task_has_the_models_status_and_holder_and_a_history_that_leads_there(self):
        assert self.company.admin.ids("tasks", sourceId=self.source_id) == [task.id for task in self.tasks]
        for task in self.tasks:
            actual = self.company.admin.get(f"tasks/{task.id}")
            assert (actual["status"], actual["claimedBy"]) == (task.status, task.holder and self.people[task.holder].id)
            status, holder, submitters = None, None, set()
            for step in actual["history"]:
                assert step["fromStatus"] == status
                assert (status, step["toStatus"]) in LEGAL
                status, holder = step["toStatus"], step["holderId"]
                if status == "SUBMITTED":
                    submitters.add(step["operatorId"])
                assert status not in ("APPROVED", "REJECTED") or step["operatorId"] not in submitters
            assert (status, holder) == (actual["status"], actual["claimedBy"])

    @invariant()
    def the_source_agrees_with_its_tasks(self):
        unfinished = {task.kind for task in self.tasks if task.status != "APPROVED" or task.owes_qa_task}
        expected = "EXTRACTING" if "extraction" in unfinished else "QA_REVIEW" if unfinished else "APPROVED"
        assert self.company.admin.get(f"source/{self.source_id}")["status"] == expected
        self.seen[expected] += 1


@pytest.mark.slow
def test_random_work_keeps_the_invariants(company):
    company.configure(segment_chars=len(TEXT) + 4)
    people = {name: getattr(company, name) for name in PEOPLE[:3]} | {"second": company.hire("ANNOTATOR")}
    seen = Counter()
    run_state_machine_as_test(
        lambda: Campaign(company, people, seen), settings=settings(max_examples=20, stateful_step_count=30)
    )
    # Runs that never got far would prove little.
    reached = {"QA_REVIEW", "APPROVED", "SELF_REVIEW_NOT_ALLOWED", "TASK_CLAIMED", "INVALID_STATE_TRANSITION"}
    assert set(seen) >= reached | {("extraction", action) for action in MOVES} | {("qa", "approve"), ("qa", "reject")}
