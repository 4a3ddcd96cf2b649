"""How a command ends. Scripts depend on these numbers."""

from enum import IntEnum


class Exit(IntEnum):
    OK = 0
    FAILED = 1
    USAGE = 2
    PARTLY_FAILED = 3
    NOT_ALLOWED = 4
    UNREACHABLE = 5
    TIMED_OUT = 6
    INTERRUPTED = 130


class Failure(Exception):
    """The message names the cause and the remedy."""

    def __init__(self, message: str, exit_code: Exit = Exit.FAILED, code: str | None = None) -> None:
        super().__init__(message)
        self.exit_code, self.code = exit_code, code or exit_code.name


class Refused(Failure):
    """Of one request, so a command that makes many can go on with the others."""
