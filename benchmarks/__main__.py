"""`make bench`: every part but `ocr` and `teach`, or those that are named. It fails when a target is missed."""

import sys
from collections.abc import Callable
from functools import partial

from benchmarks import (
    busy,
    cold_start,
    growth,
    ingestion,
    large_export,
    neighbours,
    ocr,
    recipes,
    search,
    side_by_side,
    transfer,
)
from benchmarks.teach import experiment
from label_infra.local import emulator

PARTS: dict[str, Callable[[], list[str]]] = {
    "peer": side_by_side.run,
    "busy": busy.run,
    "growth": growth.run,
    "export": large_export.run,
    "recipes": recipes.run,
    "search": search.run,
    "neighbours": neighbours.run,
    "cold-start": cold_start.run,
    "ingestion": partial(ingestion.run, []),
    "transfer": transfer.run,
    "ocr": ocr.run,
    "teach": experiment.run,
}
NEED_THE_CORPUS = {"ocr", "teach"}


def main(names: list[str]) -> int:
    emulator.keep_away_from_aws()
    files = [name for name in names if name not in PARTS]
    if unknown := [name for name in files if not any(name in case.name for case in ingestion.CASES)]:
        sys.exit(f"{unknown[0]!r} is none of {', '.join(PARTS)}, nor part of the name of a file of ingestion's.")
    chosen = names or PARTS.keys() - NEED_THE_CORPUS
    misses = [miss for name, run in PARTS.items() if name in chosen for miss in run()]
    misses += ingestion.run(files) if files else []
    print("\n".join(misses) or "Every target was met.")
    return bool(misses)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
