"""Requests that must never get in: with no token, an invented one, and those that the server said it had ended."""

import random
import uuid
from collections import defaultdict

from benchmarks.chaos.ledger import Probe
from benchmarks.chaos.session import Session, Visitor

LEAVER = "leaver"
OUTCAST = "outcast"
LOGGED_OUT, DISABLED = "logged-out", "disabled user's"
EVERY_PROBE = {f"probes, {kind} token" for kind in ("missing", "invented", LOGGED_OUT, DISABLED)}

type EndedTokens = defaultdict[str, list[str]]


class Doorkeeper:
    """Ends tokens, so that some have only just ended when a fault strikes."""

    pause_seconds = 1.2

    def __init__(self, admin: Session, outcast_id: int, ended: EndedTokens) -> None:
        self._admin, self._status_path, self._ended = admin, f"users/{outcast_id}/status", ended

    def work(self) -> None:
        if len(self._ended[LOGGED_OUT]) <= len(self._ended[DISABLED]):
            self._admin.ask("POST", "auth/logout", token := self._used_token(LEAVER))
            self._ended[LOGGED_OUT].append(token)
        else:
            self._admin.put(self._status_path, status="ACTIVE")
            token = self._used_token(OUTCAST)
            self._admin.put(self._status_path, status="DISABLED")
            self._ended[DISABLED].append(token)

    def _used_token(self, username: str) -> str:
        """Its permissions are then in the cache."""
        token: str = self._admin.log_in(username)["token"]
        self._admin.ask("GET", "auth/me", token)
        return token


class Intruder:
    pause_seconds = 0.25

    def __init__(self, visitor: Visitor, choices: random.Random, ended: EndedTokens) -> None:
        self._visitor, self._choices, self._ended = visitor, choices, ended

    def work(self) -> None:
        tokens = {"missing": None, "invented": str(uuid.UUID(int=self._choices.getrandbits(128), version=4))}
        for kind in (LOGGED_OUT, DISABLED):
            if latest := self._ended[kind][-2:]:
                tokens[kind] = self._choices.choice(latest)
        method, path = self._choices.choice([("GET", "auth/me"), ("GET", "source/list"), ("POST", "auth/logout")])
        for kind, token in tokens.items():
            self._visitor.ledger.probes.append(Probe(kind, self._visitor.send(method, path, token)[0].status))
            self._visitor.ledger.count(f"probes, {kind} token")
