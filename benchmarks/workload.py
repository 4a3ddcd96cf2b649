"""What annotators work on at both servers: texts of 500 characters, and five triples on six spans of each."""

import random
from typing import Any

OPENING = "Harbour Freight bought Tianhe Rail in Wuhan, and Mei Lin then left Delta Cargo of Ningbo to lead it."
NAMES = {
    "Harbour Freight": "ORG",
    "Tianhe Rail": "ORG",
    "Wuhan": "LOC",
    "Mei Lin": "PER",
    "Delta Cargo": "ORG",
    "Ningbo": "LOC",
}
LINKS = [
    ("Harbour Freight", "owns", "Tianhe Rail"),
    ("Tianhe Rail", "based_in", "Wuhan"),
    ("Mei Lin", "left", "Delta Cargo"),
    ("Delta Cargo", "based_in", "Ningbo"),
    ("Mei Lin", "leads", "Tianhe Rail"),
]
TEXT_CHARS = 500
_FILLER = "freight volumes rose along every northern route although winter storms closed several ports twice"


def text(number: int) -> str:
    return f"{OPENING} Note {number}: {' '.join(random.Random(number).choices(_FILLER.split(), k=90))}"[:TEXT_CHARS]


def span(name: str) -> dict[str, int]:
    return {"start": OPENING.index(name), "end": OPENING.index(name) + len(name)}


TRIPLES: list[dict[str, Any]] = [
    {
        "subject": subject,
        "predicate": predicate,
        "object": target,
        "subjectType": NAMES[subject],
        "objectType": NAMES[target],
        "subjectOffset": span(subject),
        "objectOffset": span(target),
        "sourceOffset": span(OPENING),
    }
    for subject, predicate, target in LINKS
]
