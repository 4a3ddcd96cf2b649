"""The tables that a run prints."""

import statistics
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

from benchmarks.chaos import checks
from benchmarks.chaos.ledger import Exchange, Ledger
from benchmarks.chaos.library_checks import batches_on_retracted_facts
from benchmarks.chaos.state import State

_VIOLATIONS_SHOWN = 8


def faults(struck: Counter[str]) -> None:
    _table(["Fault", "Times"], [*sorted(struck.items()), ("All", struck.total())])


def work(ledger: Ledger, state: State) -> None:
    _table(["Acknowledged", "Times"], sorted(ledger.work.items()))
    tables = state.tables
    made = {
        "sources": len(tables["source_data"]),
        "frames": sum((unit["image_path"] or "").startswith("frames/") for unit in tables["source_unit"]),
        "tasks": len(tables["annotation_task"]),
        "facts": len(tables["fact"]),
        "samples": len(tables["training_dataset"]),
        "READY batches": sum(batch["status"] == "READY" for batch in tables["export_batch"]),
        "fine-tune jobs at the provider": len(state.tuned_files),
        "events at the webhook": len(state.events),
        "batches on a fact that was retracted later": len(dict(batches_on_retracted_facts(ledger, state))),
        "files read back": len(state.files),
        "background jobs": len(tables["job"]),
    }
    failed = Counter(f"of which {job['kind']} failed" for job in tables["job"] if job["status"] == "FAILED")
    _table(["At the end", "Count"], [*made.items(), *sorted(failed.items())])


def replies(ledger: Ledger) -> None:
    statuses = Counter(str(exchange.status or "none") for exchange in ledger.exchanges)
    _table(["Reply", "Requests"], [*sorted(statuses.items()), ("All", statuses.total())])
    by_outage: defaultdict[str, list[Exchange]] = defaultdict(list)
    for outage in ledger.outages:
        by_outage[outage.name] += checks.during(ledger, outage)
    rows = []
    for name, exchanges in sorted(by_outage.items()):
        refusals = [exchange.ended - exchange.began for exchange in exchanges if exchange.status == 503]
        times = [statistics.median(refusals), max(refusals)] if refusals else [0, 0]
        longest = max((exchange.ended - exchange.began for exchange in exchanges), default=0)
        rows.append((name, len(exchanges), len(refusals), *(f"{seconds:.3f}" for seconds in (*times, longest))))
    _table(["Outage", "Requests", "503s", "Median 503, s", "Slowest 503, s", "Slowest of all, s"], rows)


def verdicts(violations: dict[str, list[str]]) -> None:
    print()
    for promise, found in violations.items():
        print(f"VIOLATED {len(found)} times: {promise}" if found else f"Held: {promise}")
        for violation in found[:_VIOLATIONS_SHOWN]:
            print(f"    {violation}")


def _table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    lines = [header, *([str(cell) for cell in row] for row in rows)]
    first, *others = (max(map(len, column)) for column in zip(*lines, strict=True))
    print()
    for name, *figures in lines:
        print(
            name.ljust(first), *(figure.rjust(width) for figure, width in zip(figures, others, strict=True)), sep="  "
        )
