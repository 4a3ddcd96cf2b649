"""A connection that stops waiting for a frozen PostgreSQL, whose own timeouts are frozen too."""

import time
from collections.abc import Generator
from typing import Any, ClassVar

import psycopg

SUSPECT_SECONDS = 1.0


class WatchedConnection(psycopg.Connection[dict[str, Any]]):
    """Ends a long wait only if a new connection gets no answer either, because a statement may simply be slow."""

    _answered_at: ClassVar[float] = 0  # On any connection, so that many that wait for one lock do not each connect.

    def wait[T](self, gen: Generator[Any, Any, T], *args: Any, **kwargs: Any) -> T:
        return super().wait(self._watching(gen), *args, **kwargs)

    def _watching[T](self, exchange: Generator[Any, Any, T]) -> Generator[Any, Any, T]:
        """Relays the exchange, and checks a silent server. psycopg resumes this ten times a second, ready or not."""
        patience = SUSPECT_SECONDS
        look_at = time.monotonic() + patience
        try:
            wanted = next(exchange)
            while True:
                ready = yield wanted
                if not ready and time.monotonic() > max(look_at, self._answered_at + SUSPECT_SECONDS):
                    self._check_server()
                    look_at = time.monotonic() + (patience := patience * 2)
                wanted = exchange.send(ready)
        except StopIteration as end:
            WatchedConnection._answered_at = time.monotonic()
            result: T = end.value
            return result

    def _check_server(self) -> None:
        try:
            psycopg.connect(self.info.dsn, password=self.info.password).close()
        except psycopg.errors.ConnectionTimeout:
            self.close()
            raise
        except psycopg.OperationalError:
            pass  # A server that refuses the connection is not frozen.
