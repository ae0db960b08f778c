"""The logic that SQLite and PostgreSQL share: the header, encryption, reading by difference, erasure and expiry."""

import json
import os
import re
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any

from sixrail.model.errors import StoreError
from sixrail.stores.cipher import Cipher, RowCipher, unwrap, wrap
from sixrail.stores.database import EVERY_SHELF, PAGE, RESIDENT, Database, Found, SealedRow, Swap
from sixrail.stores.interface import (
    ABSENT,
    SESSION_PREFIX,
    THROWAWAY_SECONDS,
    Delta,
    Mark,
    Row,
    Version,
    Write,
    is_throwaway,
    lost,
    throwaway_made,
)

FORMAT = 2

# A power cut must not bring back a spent grant or budget. The rest of a session can lose its last moments.
VITAL_TABLES = frozenset({"grants", "approved", "rejected", "budgets", "restricted_reads"})

_PLACE_BITS = 28  # a row's place is its commit's number, then its position in that commit
_BATCH = 200  # scopes deleted or listed, or rows fetched, by one statement
_FAR_BEHIND = 300  # commits past which a reader's copy of a session is cheaper to replace than to bring up to date
_EXPIRED = "expired"  # the epoch of a session whose rows are gone
_SWEEP_SECONDS = 60
_UNNAMED = f"{SESSION_PREFIX}unnamed-"  # format 1 kept only a hash of each name, so such a session is listed by that
_IS_UNNAMED = re.compile(rf"{_UNNAMED}([0-9a-f]{{32}})")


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
        self._next_sweep = 0.0
        self.secret = self._cipher.secret

    def read(self, seen: Mapping[str, Version]) -> dict[str, Delta]:
        readings = {name: _Reading(version, name.startswith(SESSION_PREFIX)) for name, version in seen.items()}
        self._read({self._id(name): reading for name, reading in readings.items()})
        for name, reading in readings.items():
            if reading.version.epoch == _EXPIRED:
                raise lost("it was idle, and `sixrail store expire` deleted it")
            made = reading.version == ABSENT and throwaway_made(name)
            if made and made < time.time() - THROWAWAY_SECONDS:
                raise lost("it was a throwaway, and it expired")
        return {name: Delta(r.version, r.rows, r.afresh) for name, r in readings.items() if r.version != seen[name]}

    def fetch(self, scope: str, epoch: str, table: str, keys: Sequence[str] | None) -> Sequence[Row]:
        scope_id = self._id(scope)
        if keys is None:
            reading = _Reading(Version(epoch, 0), is_session=False, shelf=self._cipher.shelf(table))
            self._read({scope_id: reading})
            return [row for row in reading.rows if row[0] == table and reading.version.epoch == epoch]
        cipher, rows = self._cipher.rows_of(scope_id, epoch), []
        for start in range(0, len(keys), _BATCH):
            ids = [cipher.row_id(table, key) for key in keys[start : start + _BATCH]]
            query = f"SELECT place, sealed FROM sixrail_rows WHERE id IN ({', '.join('?' * len(ids))})"
            rows += [row for found in self._database.select(query, ids) for row in cipher.open(*found)]
        return rows

    def commit(self, writes: Mapping[str, Write]) -> bool:
        swaps, vital, now = [], False, time.time()
        rows: dict[bytes, SealedRow] = {}
        for name, write in writes.items():
            if name.startswith(_UNNAMED) and _IS_UNNAMED.fullmatch(name):
                raise StoreError("A session that is listed without its id can only be read.")
            scope, is_session = self._id(name), name.startswith(SESSION_PREFIX)
            cipher = self._cipher.rows_of(scope, write.version.epoch)
            owner = self._id(write.owner) if write.owner else None
            written, sealed_name = (now, cipher.seal(0, [("", name, None)])) if is_session else (None, None)
            # Rounded up, so that its index seldom changes.
            expires = (now // 600 + 1) * 600 + THROWAWAY_SECONDS if is_throwaway(name) else None
            marks = write.marks.get("waits"), write.marks.get("flagged")
            swaps.append(Swap(scope, *write.expected, *write.version, owner, written, sealed_name, expires, *marks))
            rows |= {row[0]: row for row in self._sealed(scope, cipher, write, is_session)}
            vital = vital or not is_session or any(row[0] in VITAL_TABLES for row in write.rows)
            if write.expected == ABSENT and now > self._next_sweep:
                self._sweep(now)
        # Scopes are locked in the order of their ids, so two commits cannot deadlock.
        return self._database.commit(sorted(swaps), list(rows.values()), vital=vital)

    def sessions(self) -> Iterator[str]:
        after = b""
        query = "SELECT id, epoch, name FROM sixrail_scopes WHERE id > ? AND written IS NOT NULL ORDER BY id LIMIT ?"
        while batch := self._database.select(query, [after, _BATCH]):
            yield from (self._name(*found) for found in batch if found[1] != _EXPIRED)
            after = batch[-1][0]

    def marked(self, mark: Mark, since: float, limit: int | None = None) -> list[str]:
        query = f"SELECT id, epoch, name FROM sixrail_scopes WHERE {mark} > ? ORDER BY {mark} DESC LIMIT ?"
        return [self._name(*found) for found in self._database.select(query, [max(since, 0.0), limit or 2**31 - 1])]

    def erase(self, scope: str) -> int:
        scope_id, erased = self._id(scope), 0
        chosen = f"SELECT id FROM sixrail_scopes WHERE id = ? OR owner = ? LIMIT {_BATCH}"
        while gone := self._database.execute(
            f"DELETE FROM sixrail_scopes WHERE id IN ({chosen}) RETURNING id", [scope_id, scope_id]
        ):
            erased += len(gone)
        self._database.scrub()
        return erased

    def expire(self, idle: float) -> int:
        """Empty the sessions that nothing has written to for `idle` seconds, and return how many there were.

        Each keeps its hashed id, so that it is refused and not taken for a new one.
        """
        before, after, erased = time.time() - idle, b"", 0
        next_batch = f"SELECT id FROM sixrail_scopes WHERE id > ? AND written < ? ORDER BY id LIMIT {_BATCH}"
        idle_ones = "id > ? AND id <= ? AND written < ?"
        while batch := self._database.execute(next_batch, [after, before]):
            span = [after, batch[-1][0], before]
            # In this order, so that the next run finishes one that was cut short.
            close = f"UPDATE sixrail_scopes SET epoch = '{_EXPIRED}', name = NULL, waits = NULL, flagged = NULL"
            self._database.execute(f"{close} WHERE {idle_ones} RETURNING 1", span)
            chosen = f"SELECT id FROM sixrail_scopes WHERE {idle_ones}"
            self._database.execute(f"DELETE FROM sixrail_rows WHERE scope IN ({chosen}) RETURNING 1", span)
            done = f"UPDATE sixrail_scopes SET written = NULL WHERE {idle_ones} RETURNING 1"
            erased += len(self._database.execute(done, span))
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
        [(sessions, scopes)] = self._database.execute(
            "SELECT count(written), count(*) FROM sixrail_scopes WHERE epoch <> ?", [_EXPIRED]
        )
        [(rows,)] = self._database.execute("SELECT count(*) FROM sixrail_rows")
        return {"format": FORMAT, "sessions": sessions, "shared scopes": scopes - sessions, "rows": rows}

    def close(self) -> None:
        self._database.close()

    def _id(self, name: str) -> bytes:
        unnamed = _IS_UNNAMED.fullmatch(name)
        return bytes.fromhex(unnamed[1]) if unnamed else self._cipher.scope_id(name)

    def _name(self, scope: bytes, epoch: str, sealed: bytes | None) -> str:
        return self._cipher.rows_of(scope, epoch).open(0, sealed)[0][1] if sealed else _UNNAMED + scope.hex()

    def _read(self, unfinished: "dict[bytes, _Reading]") -> None:
        while unfinished:
            pages: dict[bytes, list[Found]] = {scope: [] for scope in unfinished}
            for found in self._database.read([(s, r.version.epoch, r.place, r.shelf) for s, r in unfinished.items()]):
                pages[found[0]].append(found)
            unfinished = {s: r for s, r in unfinished.items() if not r.take(pages[s], self._cipher)}

    def _sealed(self, scope: bytes, cipher: RowCipher, write: Write, is_session: bool) -> Iterator[SealedRow]:
        groups = [[row] for row in write.rows if not write.paged.get(row[0])]
        groups += [[row for row in write.rows if row[0] == table] for table, packs in write.paged.items() if packs]
        for place, group in enumerate(groups, write.version.commits << _PLACE_BITS):
            table, key, value = group[0]
            row_id = cipher.row_id(table, key) if len(group) == 1 else os.urandom(16)
            is_shelved = table in write.paged or (is_session and value is None)  # a new reader needs no deletions
            yield row_id, scope, place, cipher.seal(place, group), self._cipher.shelf(table) if is_shelved else RESIDENT

    def _sweep(self, now: float) -> None:
        """Whoever makes a session clears away some throwaway ones that have expired."""
        self._next_sweep = now + _SWEEP_SECONDS
        chosen = "SELECT id FROM sixrail_scopes WHERE expires < ? LIMIT 20"
        delete = f"DELETE FROM sixrail_scopes WHERE id IN ({chosen}) AND expires < ? RETURNING 1"
        with suppress(StoreError):  # the commit that follows reports an outage
            if self._database.select(delete, [now, now]):
                self._next_sweep = 0


class _Reading:
    """One scope's difference, gathered a page at a time. A row that is rewritten meanwhile comes again later."""

    __slots__ = ("afresh", "is_session", "place", "rows", "shelf", "version")

    def __init__(self, seen: Version, is_session: bool, shelf: int = EVERY_SHELF) -> None:
        self.version, self.is_session, self.shelf, self.afresh = seen, is_session, shelf, False
        self.place = ((seen.commits + 1) << _PLACE_BITS) - 1
        self.rows: list[Row] = []

    def take(self, page: list[Found], cipher: Cipher) -> bool:
        """Whether this page was the last."""
        if not page:
            self.version, self.rows = ABSENT, []
            return True
        scope, epoch, commits, first_place, _ = page[0]
        known, self.version = self.version, Version(epoch, commits)
        if epoch == _EXPIRED:
            return True
        if epoch != known.epoch:
            self.rows = []
        # Fewer commits than were seen means a database that was restored from a backup.
        elif commits < known.commits or (self.is_session and commits > known.commits + _FAR_BEHIND):
            self.place, self.rows, self.shelf, self.afresh = 0, [], RESIDENT, True
            return False
        if self.shelf == RESIDENT:  # a row on this page may be shelved before the next is read
            self.shelf = EVERY_SHELF
        if first_place is not None:
            rows = cipher.rows_of(scope, epoch)
            for *_, place, sealed in sorted(page, key=lambda found: found[3] or 0):
                self.place = place or 0
                self.rows += rows.open(self.place, sealed or b"")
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
        data_key = unwrap(envelope, passphrase)
        if envelope["format"] < FORMAT:
            header = database.install(json.dumps(envelope | {"format": FORMAT}), replacing=header)
        return header, data_key
    except (ValueError, KeyError, TypeError):
        raise StoreError("The store's header is damaged. Restore the database from a backup.") from None
