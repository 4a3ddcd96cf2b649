"""All that the commands show. File names and servers' words pass through here, and so cannot steer a terminal."""

import json
import re
import sys
from typing import Any, NoReturn

import click
from tqdm import tqdm

# Controls, line separators, changes of direction, and the stand-ins for a file name's undecodable bytes.
_UNSAFE = re.compile("[\0-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def harmless(text: str) -> str:
    return _UNSAFE.sub(lambda found: f"\\u{ord(found[0]):04x}", text)


def say(line: str) -> None:
    click.echo(harmless(line).encode(sys.stdout.encoding, "backslashreplace").decode(sys.stdout.encoding))


def note(line: str) -> None:
    """On stderr, above any progress bar."""
    tqdm.write(harmless(line), file=sys.stderr)


def say_json(value: object) -> None:
    click.echo(harmless(json.dumps(value, ensure_ascii=False)).encode())


def bar(title: str, total: int | None = None, **style: Any) -> "tqdm[NoReturn]":
    """Shown only on a terminal."""
    return tqdm(desc=title, total=total, file=sys.stderr, disable=None, leave=False, dynamic_ncols=True, **style)


def bytes_bar(title: str, total: int | None) -> "tqdm[NoReturn]":
    return bar(title, total, unit="B", unit_scale=True, unit_divisor=1024)


def clock(title: str) -> "tqdm[NoReturn]":
    """For a wait of unknown length."""
    return bar(title, bar_format="{desc} [{elapsed}]{postfix}")


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
