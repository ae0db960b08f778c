"""PostgreSQL, for replicas on several machines. A read is one round trip, and so is a commit."""

from base64 import b64encode
from collections.abc import Sequence
from importlib.resources import files
from typing import Any

import orjson
from psycopg import errors

from sixrail.stores.database import PAGE, TIMEOUT, Cursor, Found, SealedRow, Swap
from sixrail.stores.pool import Connection, Pool

_INSTALL_LOCK = int.from_bytes(b"sixrail")
_SECONDS_PER_ROW = 0.001  # on top of the timeout, so that a million protected values can be written at once
_MAINTENANCE_TIMEOUT, _UPGRADE_TIMEOUT = 60.0, 3600.0


class Postgres:
    def __init__(self, url: str) -> None:
        self._pool = Pool(url, self._check_identity)
        self._store_id: str | None = None

    def open(self, *, create: bool) -> str | None:
        return self._pool.run(self._header, repeatable=True)

    def install(self, header: str, replacing: str | None = None) -> str:
        """All in one transaction, since behind PgBouncer the next may run on another connection."""

        def work(connection: Connection) -> str:
            with connection.transaction():
                connection.execute("SET TRANSACTION ISOLATION LEVEL READ COMMITTED")
                connection.execute("SELECT pg_advisory_xact_lock(%s)", [_INSTALL_LOCK])
                connection.execute("CREATE TABLE IF NOT EXISTS sixrail_store (header text NOT NULL)")
                if (standing := connection.rows("SELECT max(header) FROM sixrail_store", [])[0][0]) == replacing:
                    for script in ["postgres-2.sql"] if replacing else ["postgres-1.sql", "postgres-2.sql"]:
                        connection.execute(files(__package__).joinpath(script).read_bytes())
                    connection.execute("DELETE FROM sixrail_store")
                    connection.execute("INSERT INTO sixrail_store VALUES (%s)", [standing := header])
            self._store_id = _store_id(standing)
            return str(standing)

        return self._pool.run(work, timeout=_UPGRADE_TIMEOUT if replacing else _MAINTENANCE_TIMEOUT)

    def read(self, cursors: Sequence[Cursor]) -> list[Found]:
        query = f"SELECT * FROM sixrail_read_2(%s::json, {PAGE})"
        return self._pool.run(lambda connection: connection.rows(query, [_json(cursors)]), repeatable=True)

    def commit(self, swaps: Sequence[Swap], rows: Sequence[SealedRow], *, vital: bool) -> bool:
        def work(connection: Connection) -> bool:
            try:
                return bool(connection.rows("SELECT sixrail_commit_2(%s::json, %s::json)", parameters)[0][0])
            except errors.SerializationFailure:  # at the end of the transaction, where that is the server's default
                return False

        parameters = [_json(swaps), _json(rows)]
        return self._pool.run(work, timeout=TIMEOUT + len(rows) * _SECONDS_PER_ROW)

    def select(self, query: str, parameters: Sequence[Any]) -> list[Any]:
        return self._pool.run(lambda connection: connection.rows(query.replace("?", "%s"), parameters), repeatable=True)

    def execute(self, statement: str, parameters: Sequence[Any] = ()) -> list[Any]:
        query = statement.replace("?", "%s")
        return self._pool.run(
            lambda connection: connection.execute(query, parameters).fetchall(),
            timeout=_MAINTENANCE_TIMEOUT,
            repeatable=True,
        )

    def scrub(self) -> None:
        """Deleted rows are left to autovacuum."""

    def close(self) -> None:
        self._pool.close()

    def _header(self, connection: Connection) -> str | None:
        if not connection.rows("SELECT to_regclass('sixrail_store') IS NOT NULL", [])[0][0]:
            return None
        header = str(connection.rows("SELECT max(header) FROM sixrail_store", [])[0][0])
        self._store_id = self._store_id or _store_id(header)
        return header

    def _check_identity(self, connection: Connection) -> str | None:
        """In a database that was made anew, this worker's keys would write state that no other worker can see."""
        if self._store_id and _store_id(self._header(connection) or "") != self._store_id:
            return "The database no longer holds the store that this process opened. Restart the process."
        return None


def _store_id(header: str) -> str | None:
    try:
        return str(orjson.loads(header)["id"])
    except (ValueError, KeyError, TypeError):
        return None


def _json(records: Sequence[tuple[Any, ...]]) -> str:
    return orjson.dumps([tuple(each) for each in records], default=lambda data: b64encode(data).decode()).decode()
