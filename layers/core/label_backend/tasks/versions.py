"""Which items of one version of a task are also in another."""

import json
from collections import defaultdict, deque
from collections.abc import Sequence

from label_backend.plumbing.database import Row

_HIGHLIGHTS = ("subjectOffset", "objectOffset")  # A client need not send them back.


def identity(item: Row) -> str:
    """All that provenance says of a fact or a pair, so another evidence or type makes another fact."""
    said = {name: sorted(value) if name == "factIds" else value for name, value in item.items()}
    return json.dumps({name: value for name, value in said.items() if name not in _HIGHLIGHTS}, sort_keys=True)


def match(rows: Sequence[Row], items: Sequence[Row]) -> tuple[list[Row | None], list[Row]]:
    """For each item the first unused row whose `item_json` it is, if any. Then the rows that are left."""
    waiting: dict[str, deque[Row]] = defaultdict(deque)
    for row in rows:
        waiting[identity(row["item_json"])].append(row)
    found = [alike.popleft() if rows and (alike := waiting.get(identity(item))) else None for item in items]
    return found, [row for alike in waiting.values() for row in alike]
