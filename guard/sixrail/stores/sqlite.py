"""SQLite in WAL mode, for any number of processes on one machine."""

import os
import sqlite3
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

from sixrail.model.errors import StoreError
from sixrail.model.forks import ForkAware
from sixrail.stores.database import PAGE, TIMEOUT, Cursor, Found, SealedRow, Swap

T = TypeVar("T")

_SCHEMA = """
CREATE TABLE sixrail_store (header TEXT NOT NULL);
CREATE TABLE sixrail_scopes (
    id BLOB PRIMARY KEY, epoch TEXT NOT NULL, commits INTEGER NOT NULL, owner BLOB, written REAL
) WITHOUT ROWID;
CREATE INDEX sixrail_scopes_by_owner ON sixrail_scopes (owner) WHERE owner IS NOT NULL;
CREATE TABLE sixrail_rows (
    id BLOB NOT NULL UNIQUE,
    scope BLOB NOT NULL REFERENCES sixrail_scopes ON DELETE CASCADE,
    place INTEGER NOT NULL,
    sealed BLOB NOT NULL
);
CREATE INDEX sixrail_rows_by_place ON sixrail_rows (scope, place)
"""
_READ_ONE = f"""SELECT * FROM (
    SELECT s.id, s.epoch, s.commits, r.place, r.sealed FROM sixrail_scopes s
    LEFT JOIN sixrail_rows r ON r.scope = s.id AND r.place > iif(s.epoch = ?{{1}}, ?{{2}}, 0)
    WHERE s.id = ?{{0}} ORDER BY r.place LIMIT {PAGE}
)"""
_CREATE = "INSERT INTO sixrail_scopes VALUES (?1, ?4, ?5, ?6, ?7) ON CONFLICT DO NOTHING"
_ADVANCE = """UPDATE sixrail_scopes SET epoch = ?4, commits = ?5, owner = coalesce(?6, owner), written = ?7
    WHERE id = ?1 AND epoch = ?2 AND commits = ?3"""
_PUT = """INSERT INTO sixrail_rows VALUES (?, ?, ?, ?)
    ON CONFLICT (id) DO UPDATE SET place = excluded.place, sealed = excluded.sealed"""


class Sqlite(ForkAware):
    """One connection, taken in turn: SQLite has one writer at a time in any case."""

    def __init__(self, location: str) -> None:
        if not location.startswith("/") or location in ("/", "/:memory:") or "?" in location:
            raise StoreError("A SQLite store is a file: sqlite:///relative.db or sqlite:////absolute.db, no options.")
        self._path = Path(location[1:]).expanduser().absolute()
        self._connection: sqlite3.Connection | None = None
        self._lock = threading.Lock()
        self.watch_forks()

    def open(self, *, create: bool) -> str | None:
        try:
            with suppress(FileExistsError):
                if create:  # SQLite gives its other files the same mode
                    os.close(os.open(self._path, os.O_CREAT | os.O_EXCL, 0o600))
            self._path.stat()
            return self._using(_header)
        except OSError as error:
            raise StoreError(f"The store {self._path} cannot be opened: {error.strerror}.") from None
        except StoreError as error:
            raise StoreError(f"The store {self._path} cannot be opened. {error}") from None

    def install(self, header: str) -> str:
        def work(connection: sqlite3.Connection) -> str:
            connection.execute("BEGIN IMMEDIATE")
            if (standing := _header(connection)) is None:
                for statement in _SCHEMA.split(";"):
                    connection.execute(statement)
                connection.execute("INSERT INTO sixrail_store VALUES (?)", [header])
            connection.commit()
            return standing or header

        return self._using(work, sync=True)

    def read(self, cursors: Sequence[Cursor]) -> list[Found]:
        parameters = [each for cursor in cursors for each in cursor]
        return self._using(lambda connection: connection.execute(_read(len(cursors)), parameters).fetchall())

    def commit(self, swaps: Sequence[Swap], rows: Sequence[SealedRow], *, vital: bool) -> bool:
        def work(connection: sqlite3.Connection) -> bool:
            connection.execute("BEGIN IMMEDIATE")
            if not all(connection.execute(_ADVANCE if swap.old_epoch else _CREATE, swap).rowcount for swap in swaps):
                connection.rollback()
                return False
            connection.executemany(_PUT, rows)
            connection.commit()
            return True

        return self._using(work, sync=vital)

    def execute(self, statement: str, parameters: Sequence[Any] = ()) -> list[Any]:
        return self._using(lambda connection: connection.execute(statement, parameters).fetchall(), sync=True)

    def scrub(self) -> None:
        """`secure_delete` has zeroed the pages; their old copies are in the write-ahead log."""
        self.execute("PRAGMA wal_checkpoint(TRUNCATE)")

    def close(self) -> None:
        with self._lock:
            self._disconnect()

    def before_fork(self) -> None:
        """A child would inherit SQLite's belief that it holds the file's locks, though it holds none."""
        self._lock.acquire()
        self._disconnect()

    def after_fork(self, *, in_child: bool) -> None:
        self._lock.release()

    def _using(self, work: Callable[[sqlite3.Connection], T], *, sync: bool = False) -> T:
        if not self._lock.acquire(timeout=TIMEOUT):
            raise StoreError("SQLite is busy.")
        try:
            connection = self._connection = self._connection or self._connect()
            if not sync:
                return work(connection)
            connection.execute("PRAGMA synchronous = FULL")
            result = work(connection)
            connection.execute("PRAGMA synchronous = NORMAL")
            return result
        except BaseException as error:
            self._disconnect()  # which rolls back
            if isinstance(error, sqlite3.Error):  # its messages never quote a parameter
                raise StoreError(f"SQLite reports: {error}.") from None
            raise
        finally:
            self._lock.release()

    def _connect(self) -> sqlite3.Connection:
        address = f"{self._path.as_uri()}?mode=rw"
        connection = sqlite3.connect(address, TIMEOUT, uri=True, isolation_level=None, check_same_thread=False)
        try:
            _enter_wal(connection)
            connection.executescript("PRAGMA synchronous = NORMAL; PRAGMA foreign_keys = ON; PRAGMA secure_delete = ON")
        except BaseException:
            connection.close()
            raise
        return connection

    def _disconnect(self) -> None:
        connection, self._connection = self._connection, None
        if connection:
            connection.close()


def _enter_wal(connection: sqlite3.Connection) -> None:
    """SQLite does not wait for this lock, so processes that start together must try again."""
    deadline = time.monotonic() + TIMEOUT
    while True:
        try:
            connection.execute("PRAGMA journal_mode = WAL")
            return
        except sqlite3.OperationalError as error:
            if not error.sqlite_errorname.startswith("SQLITE_BUSY") or time.monotonic() > deadline:
                raise
            time.sleep(0.01)


def _header(connection: sqlite3.Connection) -> str | None:
    if not connection.execute("SELECT 1 FROM sqlite_master WHERE name = 'sixrail_store'").fetchall():
        return None
    return str(connection.execute("SELECT max(header) FROM sixrail_store").fetchone()[0])


@cache
def _read(scopes: int) -> str:
    return " UNION ALL ".join(_READ_ONE.format(*range(3 * scope + 1, 3 * scope + 4)) for scope in range(scopes))
