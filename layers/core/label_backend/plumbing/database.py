"""Database transactions, each of which sees the rows of one company only."""

import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from dataclasses import asdict
from datetime import datetime
from enum import Enum
from itertools import count
from typing import Any

import psycopg
from psycopg.conninfo import make_conninfo
from psycopg.pq import TransactionStatus
from psycopg.rows import dict_row, tuple_row
from psycopg.types.json import Jsonb, set_json_dumps, set_json_loads

from label_backend.plumbing import circuit_breaker, environment, logs, secrets_manager
from label_backend.plumbing.errors import OutOfSpace, Unavailable
from label_backend.plumbing.identity import Caller, Role
from label_backend.plumbing.messages import Text
from label_backend.plumbing.planned import Call
from label_backend.plumbing.watched_connection import WatchedConnection

type Json = dict[str, Any]  # A JSON object, or the columns of a query before a store makes them a `Row`.
type Connection = psycopg.Connection[Json]

# Work on more rows than this is left to a job, which handles this many at a time.
ROWS_AT_ONCE = 10_000

# Set only for a connection with no pooler in between: prepared statements would pin it in RDS Proxy.
PREPARE_STATEMENTS = "LABEL_PREPARE_STATEMENTS"

_UNPINNED_BYTES = 16_000  # A longer statement would pin the connection in RDS Proxy.

_kept: ContextVar[Connection | None] = ContextVar("connection", default=None)  # One for each thread.


class Now(Enum):
    NOW = "clock_timestamp()"


NOW = Now.NOW


def assigning(columns: Json) -> tuple[str, Json]:
    """Returns a SET clause for these columns, and its parameters."""
    assignments = (f"{name} = {NOW.value if value is NOW else f'%({name})s'}" for name, value in columns.items())
    return ", ".join(assignments), {name: value for name, value in columns.items() if value is not NOW}


class Tx:
    """One transaction. Whoever opened it commits it; services only use it."""

    def __init__(self, connection: Connection, begin: str = "") -> None:
        self._connection = connection
        self._unsent_begin = begin
        self._savepoints = count()
        self._last_step: tuple[Call, Callable[[], object]] | None = None
        self.after_commit: list[Callable[[], object]] = []
        self.after_rollback: list[Callable[[], object]] = []

    def run(self, query: str, /, **params: object) -> int:
        return self._execute(query, params).rowcount

    def all(self, query: str, /, **params: object) -> list[Json]:
        return self._execute(query, params).fetchall()

    def first(self, query: str, /, **params: object) -> Json | None:
        return self._execute(query, params).fetchone()

    def one(self, query: str, /, **params: object) -> Json:
        (row,) = self.all(query, **params)
        return row

    def tuples(self, query: str, /, **params: object) -> list[Any]:
        return [tuple(row.values()) for row in self.all(query, **params)]

    def column(self, query: str, /, **params: object) -> list[Any]:
        return [next(iter(row.values())) for row in self.all(query, **params)]

    def value(self, query: str, /, **params: object) -> Any:
        """Returns the first column of the first row, or None."""
        return next(iter(self.column(query, **params)), None)

    def insert(self, table: str, /, **columns: object) -> Json:
        values = ", ".join(f"%({column})s" for column in columns)
        return self.one(f"INSERT INTO {table} ({', '.join(columns)}) VALUES ({values}) RETURNING *", **columns)

    def update(self, table: str, row_id: int, /, **columns: object) -> Json:
        """Updates a row and returns it. A column whose value is NOW is set to the database's current time."""
        assignments, values = assigning(columns)
        return self.one(f"UPDATE {table} SET {assignments} WHERE id = %(id)s RETURNING *", id=row_id, **values)

    def update_many(self, table: str, ids: list[int], /, **columns: object) -> None:
        assignments, values = assigning(columns)
        self.run(f"UPDATE {table} SET {assignments} WHERE id = ANY(%(ids)s::bigint[])", ids=ids, **values)

    def call(self, *calls: Call) -> list[Json | None]:
        """Runs the calls in order in one round trip, and returns their rows. Each call sees all earlier commits."""
        if self._unsent_begin and (inlined := self._inlined(calls)):
            cursor = self._begin(inlined).set_result(-1)
        else:
            self._ensure_begun()
            cursor = self._connection.cursor(row_factory=tuple_row).execute(*_selecting(calls))
        return list(cursor.fetchall()[0])

    def end_with(self, step: Call, on_failure: Callable[[], object]) -> None:
        """Adds a last step, which is sent with the commit. If the step fails, the rest is still committed."""
        assert self._last_step is None
        self._last_step = step, on_failure

    def enter_company(self, company_id: int) -> None:
        self.run("SELECT enter_company(%(id)s)", id=company_id)

    def act_for(self, caller: Caller) -> None:
        """Hides the projects that are closed to the caller, for the rest of the transaction."""
        if hiding := _hiding(caller):
            self.run(hiding)

    def now(self) -> datetime:
        time: datetime = self.value(f"SELECT {NOW.value}")
        return time

    def check_disk_space(self) -> None:
        self.run("SELECT check_disk_space()")

    def lock(self, *name: object) -> None:
        """Waits for the company's lock of this name, and holds it until the transaction ends."""
        self.run(
            "SELECT pg_advisory_xact_lock(hashtextextended(%(name)s, current_company()))", name=":".join(map(str, name))
        )

    def lock_for_all_companies(self, name: str) -> None:
        self.run("SELECT pg_advisory_xact_lock(hashtextextended(%(name)s, 0))", name=name)

    @contextmanager
    def savepoint(self) -> Iterator[None]:
        name = f"step_{next(self._savepoints)}"
        self.run(f"SAVEPOINT {name}")
        try:
            yield
        except Exception:
            self.run(f"ROLLBACK TO SAVEPOINT {name}")
            raise

    def _ensure_begun(self) -> None:
        if self._unsent_begin:
            self._begin()

    def _begin(self, first_statement: str = "") -> psycopg.Cursor[tuple[Any, ...]]:
        opening, self._unsent_begin = f"{self._unsent_begin}; {first_statement}", ""
        try:
            return self._connection.cursor(row_factory=tuple_row).execute(opening)
        except psycopg.errors.ConnectionTimeout:
            raise
        except psycopg.DatabaseError:  # The connection may have been closed while Lambda froze the function.
            if first_statement and not self._connection.closed:
                raise
        self._connection.close()
        self._connection = _kept_connection()
        return self._connection.cursor(row_factory=tuple_row).execute(opening)

    def _inlined(self, calls: Sequence[Call]) -> str | None:
        """Returns the calls as SQL with inline values. Only such SQL can share a round trip with other statements."""
        statement = psycopg.ClientCursor(self._connection).mogrify(*_selecting(calls))
        return statement if len(statement.encode()) < _UNPINNED_BYTES else None

    def _commit(self) -> None:
        if self._last_step:
            self._ensure_begun()
            step, on_failure = self._last_step
            try:
                return self._commit_after(step)
            except Exception:
                status = self._connection.info.transaction_status
                if status is TransactionStatus.INERROR:
                    self.run("ROLLBACK TO SAVEPOINT last_step")
                elif status is not TransactionStatus.INTRANS:  # The commit or the connection failed.
                    raise
                on_failure()
        return self._connection.commit()

    def _commit_after(self, step: Call) -> None:
        if inlined := self._inlined([step]):
            self._connection.execute(f"SAVEPOINT last_step; {inlined}; COMMIT")
        else:
            self.run("SAVEPOINT last_step")
            self.call(step)
            self._connection.commit()

    def _execute(self, query: str, params: dict[str, object]) -> psycopg.Cursor[Json]:
        self._ensure_begun()
        return self._connection.execute(query, {name: _adapt(value) for name, value in params.items()} or None)


def _hiding(caller: Caller) -> str | None:
    return None if caller.role == Role.ADMIN else f"SELECT hide_closed_projects({caller.user_id:d})"


def _selecting(calls: Sequence[Call]) -> tuple[str, list[object]]:
    return f"SELECT {', '.join(call.sql for call in calls)}", [_adapt(value) for call in calls for value in call.values]


def _adapt(value: object) -> object:
    if isinstance(value, Text):
        return Jsonb(asdict(value))
    if isinstance(value, list) and value and type(value[0]) is int:
        return f"{{{json.dumps(value)[1:-1]}}}"  # Psycopg is many times slower over a page of ids.
    return Jsonb(value) if isinstance(value, dict) else value


def json_rows(rows: Sequence[object]) -> Jsonb:
    """Wraps a list as one JSON parameter. Otherwise psycopg would send it as an array."""
    return Jsonb(rows)


def connect(url: str) -> Connection:
    from pydantic_core import from_json, to_json  # The authorizer seldom connects, and starts without it.

    connection = WatchedConnection.connect(
        url,
        autocommit=True,
        row_factory=dict_row,
        prepare_threshold=1 if environment.optional(PREPARE_STATEMENTS) else None,
        connect_timeout=3,
        tcp_user_timeout=10_000,  # Otherwise we would wait for minutes on a server that has silently disappeared.
    )
    set_json_dumps(to_json, connection)
    set_json_loads(from_json, connection)
    return connection


def log_in(url: str, secret_arn: str) -> tuple[Connection, str]:
    """Connects as the secret's user, even during a rotation. Returns the connection and the URL that worked."""
    for login in secrets_manager.logins(secret_arn):
        full_url = make_conninfo(url, user=login["username"], password=login["password"])
        try:
            return connect(full_url), full_url
        except psycopg.OperationalError as error:
            failure = error
            if not (error.pgconn and error.pgconn.used_password):
                break
    raise failure


@contextmanager
def transaction(company_id: int | None, *, caller: Caller | None = None, lazily: bool = False) -> Iterator[Tx]:
    """Opens a transaction as the application's role. With no company, no tenant's rows are visible.

    With a `caller`, neither are the rows of the projects that are closed to them.
    With `lazily`, BEGIN is sent with the first statement, which can save a round trip. An outage shows only then.
    """
    begin = "BEGIN" if company_id is None else f"BEGIN; SELECT enter_company({company_id:d})"
    if caller and (hiding := _hiding(caller)):
        begin += f"; {hiding}"
    circuit_breaker.check("PostgreSQL")
    try:
        with _until_commit(Tx(_kept_connection(), begin)) as tx:
            if not lazily:
                tx._ensure_begun()
            yield tx
    except psycopg.errors.DiskFull as error:
        raise OutOfSpace(Text("PostgreSQL's disk is full.", "PostgreSQL 的磁盘已满。")) from error
    except (psycopg.OperationalError, psycopg.errors.IdleInTransactionSessionTimeout) as error:
        if isinstance(error, psycopg.errors.ConnectionTimeout):
            circuit_breaker.trip("PostgreSQL")
        raise Unavailable("PostgreSQL") from error


@contextmanager
def owner_transaction(owner_url: str) -> Iterator[Tx]:
    """Opens an operator's transaction. Row-level security ignores the owner, so queries must name their company."""
    with connect(owner_url) as connection:
        connection.execute("BEGIN")
        with _until_commit(Tx(connection)) as tx:
            yield tx


def disconnect() -> None:
    """Closes this thread's connection. Call it before the thread ends."""
    if connection := _kept.get():
        connection.close()


def _kept_connection() -> Connection:
    connection = _kept.get()
    if connection is not None and not connection.closed:
        if connection.pgconn.transaction_status in (TransactionStatus.INTRANS, TransactionStatus.INERROR):
            raise RuntimeError("A transaction is already open on this thread.")
        return connection
    url, secret_arn = environment.required("LABEL_APP_DATABASE_URL"), environment.optional("LABEL_APP_DATABASE_SECRET")
    connection = log_in(url, secret_arn)[0] if secret_arn else connect(url)
    if not Tx(connection).value("SELECT row_security_active('sys_user')"):
        connection.close()
        raise RuntimeError("LABEL_APP_DATABASE_URL names a role that row-level security does not bind.")
    _kept.set(connection)
    return connection


@contextmanager
def _until_commit(tx: Tx) -> Iterator[Tx]:
    is_committing = False
    try:
        yield tx
        is_committing = True
        tx._commit()
    except BaseException:
        # If the answer to a commit was lost, the commit may have succeeded, so the rollback hooks must not run.
        may_stand = is_committing and tx._connection.closed
        with suppress(psycopg.OperationalError):
            tx._connection.rollback()
        if not may_stand:
            _run_hooks(tx.after_rollback)
        raise
    _run_hooks(tx.after_commit)


def _run_hooks(hooks: Iterable[Callable[[], object]]) -> None:
    for hook in hooks:
        try:
            hook()
        except Exception:
            logs.fault("A step after the transaction failed; its outcome stands")
