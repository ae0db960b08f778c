"""Connections to PostgreSQL that never wait long, recover by themselves, and put no part of the URL in an error."""

import threading
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

import psycopg
from psycopg.abc import PQGen
from psycopg.conninfo import conninfo_to_dict

from sixrail.model.errors import StoreError
from sixrail.model.forks import ForkAware
from sixrail.stores.database import TIMEOUT

T = TypeVar("T")

MAX_CONNECTIONS = 10

# A cloud network silently drops a connection after a few idle minutes, and libpq would first probe it after two hours.
_DEFAULTS: dict[str, Any] = {"connect_timeout": int(TIMEOUT), "keepalives_idle": 60, "application_name": "sixrail"}
_SILENT = "PostgreSQL did not answer in time."
# The driver's own messages quote the URL's parts, and in a mistyped URL one of those is the password.
_CAUSES = {
    "password": "PostgreSQL refused the user name or password.",
    "pg_hba.conf": "PostgreSQL's pg_hba.conf does not let this client in.",
    "does not exist": "PostgreSQL has no database or user of that name.",
    "too many": "PostgreSQL has no connection to spare.",
    "resolve host": "PostgreSQL's host name does not resolve. In a URL, a password's @ and / are %40 and %2F.",
    "SSL": "The TLS connection to PostgreSQL failed.",
}


class Connection(psycopg.Connection[tuple[Any, ...]]):
    """The time limit is kept on this side, because a server that hangs cannot keep its own."""

    timeout = TIMEOUT

    def wait(self, gen: PQGen[T], interval: float = 0.1, timeout: float | None = None) -> T:
        return super().wait(gen, interval, self.timeout if timeout is None else timeout)

    def rows(self, query: str, parameters: Sequence[Any]) -> list[Any]:
        return self.execute(query, parameters, binary=True).fetchall()


class Pool(ForkAware):
    """`admit` sees each new connection, and returns a reason if it must not be used."""

    def __init__(self, url: str, admit: Callable[[Connection], str | None]) -> None:
        try:
            given = conninfo_to_dict(url)
        except (psycopg.Error, ValueError):
            given = None
        if given is None:
            raise StoreError("The PostgreSQL URL cannot be read. Percent-encode any @ / : % ? or space in a password.")
        self._options: dict[str, Any] = _DEFAULTS | given
        self._admit = admit
        self._idle: list[Connection] = []
        self._inherited: list[Connection] = []
        self._start()
        self.watch_forks()

    def run(self, work: Callable[[Connection], T], *, timeout: float = TIMEOUT, repeatable: bool = False) -> T:
        """While the server is silent, one caller at a time waits for it and the others are refused at once."""
        probes = self._silent
        if probes and not self._probe.acquire(blocking=False):
            raise StoreError(_SILENT)
        try:
            if not self._slots.acquire(timeout=TIMEOUT):
                raise StoreError(_SILENT)
            try:
                if self._silent and not probes:
                    raise StoreError(_SILENT)
                return self._attempt(work, timeout, repeatable)
            finally:
                self._slots.release()
        finally:
            if probes:
                self._probe.release()

    def close(self) -> None:
        while connection := self._take_idle():
            connection.close()

    def after_fork(self, *, in_child: bool) -> None:
        """To close the parent's connections would end them for the parent too."""
        if in_child:
            self._inherited += self._idle
            self._idle = []
            self._start()

    def _start(self) -> None:
        self._slots, self._probe, self._silent = threading.Semaphore(MAX_CONNECTIONS), threading.Lock(), False

    def _attempt(self, work: Callable[[Connection], T], timeout: float, repeatable: bool) -> T:
        connection = self._take_idle()
        was_idle = connection is not None
        try:
            if connection is None:
                # A prepared statement belongs to a server's connection, which PgBouncer may change at any time.
                connection = Connection.connect(autocommit=True, prepare_threshold=None, **self._options)
                if refusal := self._admit(connection):
                    raise StoreError(refusal)
            connection.timeout = timeout
            result = work(connection)
        except BaseException as error:
            is_lost = connection is None or connection.broken
            if connection:
                connection.close()
            if not isinstance(error, psycopg.Error):
                raise
            self._silent = isinstance(error, psycopg.errors.ConnectionTimeout | psycopg.errors._WaitTimeout)
            problem = _SILENT if self._silent else _explain(error)
        else:
            self._silent = False
            self._idle.append(connection)
            return result
        if is_lost or self._silent:
            self.close()
        # An idle connection may have died with a server that is now back. A commit is never sent twice.
        if was_idle and is_lost and repeatable and not self._silent:
            return self._attempt(work, timeout, repeatable=False)
        raise StoreError(problem)

    def _take_idle(self) -> Connection | None:
        try:
            return self._idle.pop()
        except IndexError:
            return None


def _explain(error: psycopg.Error) -> str:
    if error.sqlstate:
        return f"PostgreSQL reports {type(error).__name__} (SQLSTATE {error.sqlstate})."
    return next((cause for sign, cause in _CAUSES.items() if sign in str(error)), "PostgreSQL cannot be reached.")
