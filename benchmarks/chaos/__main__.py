"""`make chaos`."""

import shutil
import signal
import sys
import tempfile
import time
from collections import Counter, deque
from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import dataclass
from pathlib import Path
from random import Random

import click

from benchmarks.chaos import (
    checks,
    clients,
    faults,
    intruders,
    library,
    model,
    receiver,
    report,
    settling,
    stack,
    state,
)
from benchmarks.chaos.crowd import STAFF, Crowd
from benchmarks.chaos.faults import Fault, Injector, Pace
from benchmarks.chaos.hurry import hurried
from benchmarks.chaos.ledger import Ledger
from benchmarks.chaos.session import Session, Visitor, client_of
from label_infra.local import emulator
from label_infra.local.store import Store

_EVERYTHING = clients.EVERY_WORK | library.EVERY_WORK | intruders.EVERY_PROBE
_FAULTS_BEFORE_A_RETRY = 10


@dataclass(frozen=True)
class Plan:
    faults: int
    pace: Pace
    model_seconds: float
    prompt_seconds: float
    settle_seconds: float
    hurries: bool


# A freeze and a hang outlast what the product may wait. Settling allows for a lease, the longest resend gap and a poll.
FULL = Plan(
    faults=200,
    pace=Pace(gap=1.5, downtime=3, freeze=24, hang=15, full_disk=8, sits_out_freezes=True),
    model_seconds=5,
    prompt_seconds=10,
    settle_seconds=1500,
    hurries=False,
)
# Its limits allow for a busy machine.
SHORT = Plan(
    faults=len(faults.FAULTS),
    pace=Pace(gap=0.1, downtime=0, freeze=0.5, hang=5, full_disk=1, sits_out_freezes=False),
    model_seconds=2,
    prompt_seconds=25,
    settle_seconds=300,
    hurries=True,
)


@click.command()
@click.option("--seed", default=1, show_default=True, help="Fixes the order of the faults and the clients' choices.")
@click.option("--faults", "count", type=click.IntRange(len(faults.FAULTS)), help=f"[default: {FULL.faults}]")
@click.option("--short", is_flag=True, help="Each kind of fault once, on a hurried clock.")
def main(seed: int, count: int | None, short: bool) -> None:
    plan, folder = SHORT if short else FULL, Path(tempfile.mkdtemp(prefix="chaos-"))
    emulator.keep_away_from_aws()
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # So that the stack is thawed and stopped then too.
    try:
        violations = _run(plan, seed, count or plan.faults, folder)
    except stack.Broken as error:
        violations = {"The stack keeps working": [str(error)]}
    report.verdicts(violations)
    if any(violations.values()):
        sys.exit(f"Seed {seed} failed. The stack's data and logs are in {folder}")
    shutil.rmtree(folder)


def _run(plan: Plan, seed: int, count: int, folder: Path) -> dict[str, list[str]]:
    ledger, began = Ledger(), time.monotonic()

    def say(news: str) -> None:
        print(f"{time.monotonic() - began:6.1f} s  {news}", flush=True)

    with (
        model.serving() as provider,
        receiver.serving() as webhook,
        stack.started(
            folder,
            LABEL_AI_PROVIDER="chat",
            LABEL_AI_BASE_URL=provider.url,
            LABEL_AI_TIMEOUT_SECONDS=str(plan.model_seconds),
            LABEL_WEBHOOK_ALLOWED_URLS=webhook.url,
        ) as up,
        client_of(up.url) as http,
        hurried(up.services, plan.model_seconds) if plan.hurries else nullcontext(),
    ):
        admin = Session(http, ledger, "admin")
        webhook.secret = admin.post("webhooks", url=webhook.url, events=list(receiver.EVENTS))["secret"]
        with Crowd(http, ledger, seed) as crowd:
            say(f"{len(STAFF)} clients are at work, with seed {seed}")
            injector = Injector(up, provider, Visitor(http, ledger), plan.pace)
            if plan.hurries:
                say("Due times are moved forward in the database, and the sweeper is invoked from here")
            up.wait_for("the first approval", lambda: ledger.work["approvals of EXTRACTION"] or crowd.crashes)
            due = deque(faults.schedule(seed, count, can_fill_disk=up.disk is not None))
            struck = _strike_all(injector, due, say)
            injector.finish()
            say("Settling" if plan.hurries else "Settling on the product's own clocks")
            wait = settling.Settling(up, admin, plan.settle_seconds, pause_seconds=0.3 if plan.hurries else 3)
            wait.until(lambda _: not _left_out(ledger) or bool(crowd.crashes))
            say("No more work is begun")
            crowd.closing.set()
            wait.until(lambda tables: (settling.is_at_rest(tables) and not crowd.is_busy) or bool(crowd.crashes))
        tables = wait.until(settling.is_at_rest)  # A last request may have begun something.
        say("Checking")
        files = state.read_files(Store.of(up.services.environment), tables)
        found = state.State(tables, files, provider.tuned_files, list(webhook.events.values()))
    report.faults(struck)
    report.work(ledger, found)
    report.replies(ledger)
    untested = [f"There were no {work}." for work in _left_out(ledger)]
    return checks.violations(ledger, found, plan.prompt_seconds) | {"All the work was done": untested + crowd.crashes}


def _strike_all(injector: Injector, due: deque[tuple[Fault, Random]], say: Callable[[str], None]) -> Counter[str]:
    struck, last_struck_at = Counter[str](), time.monotonic()
    while due:
        fault, choices = due.popleft()
        say(f"Fault {struck.total() + 1}: {fault.name}")
        try:
            injector.strike(fault, choices)
        except stack.NothingToStrike:
            if time.monotonic() - last_struck_at > FULL.settle_seconds / 2:
                raise stack.Broken("The work has stopped.") from None
            say("It found nothing to strike, and comes again later")
            due.insert(_FAULTS_BEFORE_A_RETRY, (fault, choices))
        else:
            struck[fault.name] += 1
            last_struck_at = time.monotonic()
    return struck


def _left_out(ledger: Ledger) -> list[str]:
    return sorted(work for work in _EVERYTHING if not ledger.work[work])


if __name__ == "__main__":
    main()
