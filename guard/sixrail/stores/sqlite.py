"""SQLite in WAL mode, for any number of processes on one machine."""

import os
import sqlite3
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar

from sixrail.model.errors import StoreError
from sixrail.model.forks import ForkAware
from sixrail.stores.database import PAGE, RESIDENT, TIMEOUT, Cursor, Found, SealedRow, Swap

T = TypeVar("T")

_FORMAT_1 = """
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
_FORMAT_2 = """
ALTER TABLE sixrail_scopes ADD name BLOB;
ALTER TABLE sixrail_scopes ADD expires REAL;
ALTER TABLE sixrail_scopes ADD waits REAL;
ALTER TABLE sixrail_scopes ADD flagged REAL;
CREATE INDEX sixrail_scopes_by_expires ON sixrail_scopes (expires) WHERE expires IS NOT NULL;
CREATE INDEX sixrail_scopes_by_waits ON sixrail_scopes (waits) WHERE waits IS NOT NULL;
CREATE INDEX sixrail_scopes_by_flagged ON sixrail_scopes (flagged) WHERE flagged IS NOT NULL;
ALTER TABLE sixrail_rows ADD shelf INTEGER NOT NULL DEFAULT 0;
CREATE INDEX sixrail_resident_rows ON sixrail_rows (scope, place) WHERE shelf = 0
"""
_SCOPE = "SELECT epoch, commits FROM sixrail_scopes WHERE id = ?"
_RESIDENT = f"""SELECT place, sealed FROM sixrail_rows INDEXED BY sixrail_resident_rows
    WHERE scope = ? AND shelf = 0 AND place > ? ORDER BY place LIMIT {PAGE}"""
_SHELVED = f"""SELECT place, sealed FROM sixrail_rows
    WHERE scope = ?1 AND place > ?2 AND (?3 < 0 OR shelf IN (0, ?3)) ORDER BY place LIMIT {PAGE}"""
_CREATE = "INSERT INTO sixrail_scopes VALUES (?1, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11) ON CONFLICT DO NOTHING"
_ADVANCE = """UPDATE sixrail_scopes SET epoch = ?4, commits = ?5, owner = coalesce(?6, owner), written = ?7,
    name = ?8, expires = ?9, waits = coalesce(?10, waits), flagged = coalesce(?11, flagged)
    WHERE id = ?1 AND epoch = ?2 AND commits = ?3"""
_PUT = """INSERT INTO sixrail_rows VALUES (?, ?, ?, ?, ?)
    ON CONFLICT (id) DO UPDATE SET place = excluded.place, sealed = excluded.sealed, shelf = excluded.shelf"""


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

    def install(self, header: str, replacing: str | None = None) -> str:
        def work(connection: sqlite3.Connection) -> str:
            connection.execute("BEGIN IMMEDIATE")
            if _header(connection) == replacing:
                for statement in (_FORMAT_2 if replacing else f"{_FORMAT_1};{_FORMAT_2}").split(";"):
                    connection.execute(statement)
                connection.execute("DELETE FROM sixrail_store")
                connection.execute("INSERT INTO sixrail_store VALUES (?)", [header])
            connection.commit()
            return _header(connection) or header

        return self._using(work, sync=True)

    def read(self, cursors: Sequence[Cursor]) -> list[Found]:
        def work(connection: sqlite3.Connection) -> list[Found]:
            found: list[Found] = []
            connection.execute("BEGIN")
            for scope, known, place, shelf in cursors:
                for epoch, commits in connection.execute(_SCOPE, [scope]).fetchall():
                    if epoch != known or shelf == RESIDENT:
                        rows = connection.execute(_RESIDENT, [scope, place if epoch == known else 0]).fetchall()
                    else:
                        rows = connection.execute(_SHELVED, [scope, place, shelf]).fetchall()
                    found += [(scope, epoch, commits, at, sealed) for at, sealed in rows or [(None, None)]]
            connection.commit()
            return found

        return self._using(work)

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

    def select(self, query: str, parameters: Sequence[Any]) -> list[Any]:
        return self._using(lambda connection: connection.execute(query, parameters).fetchall())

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
