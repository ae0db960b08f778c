"""The logic that SQLite and PostgreSQL share: the header, encryption, reading by difference, erasure and expiry."""

import json
import os
import time
from collections.abc import Mapping
from typing import Any

from sixrail.model.errors import StoreError
from sixrail.stores.cipher import Cipher, unwrap, wrap
from sixrail.stores.database import PAGE, Database, Found, SealedRow, Swap
from sixrail.stores.interface import ABSENT, SESSION_PREFIX, Delta, Row, Version, Write

FORMAT = 1

# A power cut must not bring back a spent grant or budget. The rest of a session can lose its last moments.
VITAL_TABLES = frozenset({"grants", "approved", "rejected", "budgets", "restricted_reads"})

_PLACE_BITS = 28  # a row's place is its commit's number, then its position in that commit
_BATCH = 200  # scopes deleted by one statement


class DurableStore:
    """Encrypted state in a database. The database sees sizes, times and keyed hashes, and nothing else."""

    durable = True

    def __init__(self, database: Database, passphrase: str, *, create: bool = True) -> None:
        self._database = database
        try:
            self._header, self._data_key = _unlock(database, passphrase, create=create)
        except BaseException:
            database.close()
            raise
        self._cipher = Cipher(self._data_key)
        self.secret = self._cipher.secret

    def read(self, seen: Mapping[str, Version]) -> dict[str, Delta]:
        names = {self._cipher.scope_id(name): name for name in seen}
        readings = {scope: _Reading(seen[name]) for scope, name in names.items()}
        unfinished = readings
        while unfinished:
            pages: dict[bytes, list[Found]] = {scope: [] for scope in unfinished}
            for found in self._database.read([(scope, r.version.epoch, r.place) for scope, r in unfinished.items()]):
                pages[found[0]].append(found)
            unfinished = {s: r for s, r in unfinished.items() if not r.take(pages[s], self._cipher)}
        return {names[s]: Delta(r.version, r.rows) for s, r in readings.items() if r.version != r.seen}

    def commit(self, writes: Mapping[str, Write]) -> bool:
        swaps, vital = [], False
        rows: dict[bytes, SealedRow] = {}
        for name, write in writes.items():
            scope, is_session = self._cipher.scope_id(name), name.startswith(SESSION_PREFIX)
            owner = self._cipher.scope_id(write.owner) if write.owner else None
            swaps.append(Swap(scope, *write.expected, *write.version, owner, time.time() if is_session else None))
            cipher = self._cipher.rows_of(scope, write.version.epoch)
            for place, row in enumerate(write.rows, write.version.commits << _PLACE_BITS):
                row_id, sealed = cipher.seal(place, row)
                rows[row_id] = row_id, scope, place, sealed
                vital = vital or not is_session or row[0] in VITAL_TABLES
        # Scopes are locked in the order of their ids, so two commits cannot deadlock.
        return self._database.commit(sorted(swaps), list(rows.values()), vital=vital)

    def erase(self, scope: str) -> int:
        scope_id, erased = self._cipher.scope_id(scope), 0
        chosen = f"SELECT id FROM sixrail_scopes WHERE id = ? OR owner = ? LIMIT {_BATCH}"
        while gone := self._database.execute(
            f"DELETE FROM sixrail_scopes WHERE id IN ({chosen}) RETURNING id", [scope_id, scope_id]
        ):
            erased += len(gone)
        self._database.scrub()
        return erased

    def expire(self, idle: float) -> int:
        """Erase the sessions that nothing has written to for `idle` seconds, and return how many there were."""
        before, after, erased = time.time() - idle, b"", 0
        next_batch = f"SELECT id FROM sixrail_scopes WHERE id > ? AND written < ? ORDER BY id LIMIT {_BATCH}"
        while batch := self._database.execute(next_batch, [after, before]):
            delete = "DELETE FROM sixrail_scopes WHERE id > ? AND id <= ? AND written < ? RETURNING id"
            erased += len(self._database.execute(delete, [after, batch[-1][0], before]))
            after = batch[-1][0]
        self._database.scrub()
        return erased

    def rotate_key(self, passphrase: str) -> None:
        """Wrap the data key under a new passphrase. No row is rewritten, and running workers carry on."""
        if not passphrase.strip():
            raise StoreError("The new passphrase is empty.")
        header = json.dumps(json.loads(self._header) | wrap(self._data_key, passphrase))
        swap = "UPDATE sixrail_store SET header = ? WHERE header = ? RETURNING 1"
        if not self._database.execute(swap, [header, self._header]):
            raise StoreError("The passphrase was changed by someone else since this store was opened.")
        self._header = header
        self._database.scrub()

    def status(self) -> dict[str, int]:
        [(sessions, scopes)] = self._database.execute("SELECT count(written), count(*) FROM sixrail_scopes")
        [(rows,)] = self._database.execute("SELECT count(*) FROM sixrail_rows")
        return {"format": FORMAT, "sessions": sessions, "shared scopes": scopes - sessions, "rows": rows}

    def close(self) -> None:
        self._database.close()


class _Reading:
    """One scope's difference, gathered a page at a time. A row that is rewritten meanwhile comes again later."""

    __slots__ = ("place", "rows", "seen", "version")

    def __init__(self, seen: Version) -> None:
        self.seen = self.version = seen
        self.place = ((seen.commits + 1) << _PLACE_BITS) - 1
        self.rows: list[Row] = []

    def take(self, page: list[Found], cipher: Cipher) -> bool:
        """Whether this page was the last."""
        if not page:
            self.version, self.rows = ABSENT, []
            return True
        scope, epoch, commits, first_place, _ = page[0]
        known, self.version = self.version, Version(epoch, commits)
        if epoch != known.epoch:
            self.rows = []
        elif commits < known.commits:  # the database was restored from a backup
            self.place, self.rows = 0, []
            return False
        if first_place is not None:
            rows = cipher.rows_of(scope, epoch)
            for *_, place, sealed in sorted(page, key=lambda found: found[3] or 0):
                self.place = place or 0
                self.rows.append(rows.open(self.place, sealed or b""))
        return len(page) < PAGE


def _unlock(database: Database, passphrase: str, *, create: bool) -> tuple[str, bytes]:
    """The header, and the data key in it. Of processes that start together, all take the first one's key."""
    header = database.open(create=create)
    if header is None:
        if not create:
            raise StoreError("That database holds no sixrail store.")
        data_key = os.urandom(32)
        ours = json.dumps({"format": FORMAT, "id": os.urandom(8).hex()} | wrap(data_key, passphrase))
        if (header := database.install(ours)) == ours:
            return header, data_key
    try:
        envelope: dict[str, Any] = json.loads(header)
        if envelope["format"] > FORMAT:
            raise StoreError(
                f"This store has format {envelope['format']}, and this sixrail reads up to {FORMAT}. Upgrade sixrail."
            )
        return header, unwrap(envelope, passphrase)
    except (ValueError, KeyError, TypeError):
        raise StoreError("The store's header is damaged. Restore the database from a backup.") from None
