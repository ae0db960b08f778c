"""This process's copy of a store's scopes, kept current by differences so that a turn never rereads the past.

In a durable store a session's long tables are *paged*: a process that meets the session reads the other tables, and
fetches paged rows when they are asked for. A *log* is a table whose keys are 0, 1, 2 and so on. Its row in `WINDOWS`
says which of its rows views are fed.
"""

import threading
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Protocol, TypeVar

from sixrail.model.encoding import decode
from sixrail.state.sizes import Gauge
from sixrail.stores.interface import ABSENT, SESSION_PREFIX, Delta, Store, Version

EVERYONE = "everyone"
PAGED = "paged"  # table -> whether some of its rows are packed, so that it cannot be read by key
WINDOWS = "windows"  # log -> {"first": the first row for views, "pinned": earlier rows for them, ...}

_SCOPE_BYTES, _ROW_BYTES = 2000, 130  # what Python spends on each, beside keys and values
_MEASURED = 32_000  # bytes of rows past which a view's memory is measured, not guessed
_GUESSED = 20.0  # a view's memory for each byte of its rows
_BATCH = 96  # rows of a log that are fetched at once
_ABSENT_KEYS = 2048
NO_ROWS: dict[str, bytes] = {}


def session_scope(session_id: str) -> str:
    return SESSION_PREFIX + session_id


def tenant_scope(tenant: str) -> str:
    return f"tenant:{tenant}"


def user_scope(user: str, tenant: str) -> str:
    return f"user:{len(tenant)}:{tenant}:{user}"


class View(Protocol):
    """An index that a check derives from one table. It is fed each committed row once, when it is next asked for."""

    table: ClassVar[str]

    def apply(self, key: str, value: Any) -> None:
        """Take in a row; `value` is None when the row was deleted."""


V = TypeVar("V", bound=View)


@dataclass(slots=True)
class _Feed:
    view: Any
    unread: list[tuple[str, bytes | None]]
    fed: int = 0  # bytes


class Scope:
    """The committed tables of one session, user, tenant, or of everyone. Rows stay encoded, which is far smaller."""

    def __init__(self, name: str, store: Store | None = None) -> None:
        self.name = name
        self.version = ABSENT
        self.unsaved: dict[str, Any] = {}  # placeholders that a stream has issued and not yet committed
        self.scanned: dict[bytes, Any] = {}  # what the scanner found in the latest calls, until they are judged
        self.read_with: Sequence[Scope] | None = None  # in `Transactions.reading_once`, the scopes above it as read
        self.key = ("", b"")  # a session's seed, and the key that was derived from it
        self.worked = 0.0  # seconds of work on it since its memory was last counted
        self.lock = threading.RLock()
        self.pages_from = store if store and store.durable and name.startswith(SESSION_PREFIX) else None
        self._owns_rows = store is None or store.durable  # the memory store shares its bytes, and counts them itself
        self._costs: dict[type, float] = {}  # a kind of view's memory for each byte of rows, as last measured
        self._clear()

    def _clear(self) -> None:
        self.tables: dict[str, dict[str, bytes]] = {}
        self.partial: dict[str, bool] = {}  # tables that are not all here -> whether they are packed
        self.size = 0  # of the rows in memory
        self.bulk = 0  # bytes of all the rows that it has taken in
        self._absent: set[tuple[str, str]] = set()  # keys of partial tables that the store does not have
        self._ends: dict[str, int] = {}  # log -> a position from which all its rows are here
        self._feeds: dict[type, _Feed] = {}

    def advance(self, seen: Version, delta: Delta) -> bool:
        """Apply what followed `seen`. False if another thread has moved this copy somewhere else in the meantime."""
        with self.lock:
            if self.version != seen:
                return self.version.epoch == delta.version.epoch and self.version.commits >= delta.version.commits
            is_other = delta.version.epoch != seen.epoch
            if afresh := is_other or delta.afresh:
                self._clear()
            if is_other and seen != ABSENT:  # a first commit must not take an open stream's placeholders
                self.unsaved = {}
            for table, key, data in delta.rows:
                if self._set(table, key, data):
                    for feed in self._feeds.values():
                        if feed.view.table == table:
                            feed.unread.append((key, data))
                if table == WINDOWS and not afresh:
                    self._move_window(key)
                elif table == PAGED and data and self.pages_from and (afresh or key in self.partial):
                    self.partial[key] = decode(data)
            self.version = delta.version
            return True

    def undo(self, overwritten: Sequence[tuple[str, str, bytes | None]]) -> None:
        """Take back the latest rows, given what each replaced. A view that has been fed one is built afresh."""
        counts = Counter(table for table, key, data in reversed(overwritten) if self._set(table, key, data))
        for kind, feed in list(self._feeds.items()):
            if counts[WINDOWS] or len(feed.unread) < counts[feed.view.table]:
                del self._feeds[kind]
            else:
                del feed.unread[len(feed.unread) - counts[feed.view.table] :]
        self.unsaved = {}

    def fetch(self, table: str, keys: Iterable[str] | None = None) -> dict[str, bytes]:
        """A table's rows, among them all that have these keys; with None, all. Only read what it returns."""
        if table in self.partial and self.pages_from:
            with self.lock:
                here = self.tables.get(table, NO_ROWS)
                if keys is None or self.partial.get(table):
                    for row in self.pages_from.fetch(self.name, self.version.epoch, table, None):
                        self._set(*row)
                    self.partial.pop(table, None)
                    self._drop_views(table)
                elif wanted := [key for key in keys if key not in here and (table, key) not in self._absent]:
                    for row in self.pages_from.fetch(self.name, self.version.epoch, table, wanted):
                        self._set(*row)
                    if len(self._absent) > _ABSENT_KEYS:
                        self._absent.clear()
                    self._absent.update((table, key) for key in wanted if key not in self.tables.get(table, NO_ROWS))
        return self.tables.get(table, NO_ROWS)

    def length(self, log: str) -> int:
        """How many rows a log has."""
        if log not in self.partial:
            return len(self.tables.get(log, NO_ROWS))
        with self.lock:
            pinned, end = self._window(log)
            is_loaded, end = log in self._ends, self._ends.get(log, end)
            while True:
                ahead = () if is_loaded else map(str, [*pinned, *range(end, end + _BATCH)])
                rows, start = self.fetch(log, ahead), end
                while str(end) in rows:
                    end += 1
                if is_loaded or end < start + _BATCH:
                    self._ends[log] = end
                    return end

    def view(self, kind: type[V], *arguments: Any) -> V:
        with self.lock:
            # Taken out while it is fed, so that a view that raises is built afresh and misses no row.
            feed = self._feeds.pop(kind, None) or _Feed(kind(*arguments), self._rows_for_views(kind.table))
            view: V = feed.view
            for key, data in feed.unread:
                feed.fed += len(data or b"")
                view.apply(key, data and decode(data))
            feed.unread = []
            self._feeds[kind] = feed
            return view

    def memory(self, gauge: Gauge) -> int:
        """About how many bytes this copy takes. A view counts for no less than is usual for its kind."""
        gauge.pause -= self.worked
        total, is_due, self.worked = _SCOPE_BYTES + self.size, gauge.pause < 0, 0.0
        for kind, feed in self._feeds.items():
            cost = _GUESSED
            if feed.fed > _MEASURED:
                if is_due or kind not in gauge.usual:
                    self._costs[kind] = gauge.measure(feed.view, feed.fed)
                cost = max(self._costs.get(kind, 0), gauge.usual[kind])
            total += int(feed.fed * cost) + getattr(feed.view, "held_bytes", 0)  # what it keeps beside its rows
        return total

    def _set(self, table: str, key: str, data: bytes | None) -> bool:
        """Whether the row changed."""
        rows = self.tables.get(table) or self.tables.setdefault(table, {})
        old = rows.get(key)
        if old == data:
            return False
        if old is not None:
            self.size -= _ROW_BYTES + len(key) + len(old) * self._owns_rows
        if data is None:
            del rows[key]
        else:
            rows[key] = data
            self.bulk += len(data)
            self.size += _ROW_BYTES + len(key) + len(data) * self._owns_rows
        return True

    def _window(self, log: str) -> tuple[list[int], int]:
        window = decode(self.tables.get(WINDOWS, NO_ROWS).get(log, b"{}"))
        return window.get("pinned", []), window.get("first", 0)

    def _rows_for_views(self, table: str) -> list[tuple[str, bytes | None]]:
        if table not in self.tables.get(WINDOWS, NO_ROWS):
            return list(self.fetch(table).items())
        pinned, first = self._window(table)
        keys = list(map(str, [*pinned, *range(first, self.length(table))]))
        rows = self.fetch(table, keys)
        return [(key, rows[key]) for key in keys]

    def _drop_views(self, table: str) -> None:
        self._feeds = {kind: feed for kind, feed in self._feeds.items() if feed.view.table != table}

    def _move_window(self, log: str) -> None:
        """Views start again, and rows that the store can give back are let go."""
        self._drop_views(log)
        pinned, first = self._window(log)
        if self.pages_from and first:
            self._absent.clear()
            for key in [key for key in self.tables.get(log, NO_ROWS) if int(key) < first and int(key) not in pinned]:
                self._set(log, key, None)
            if log in self._ends or log not in self.partial:
                self._ends[log] = max(first, self._ends.get(log, 0))
            self.partial.setdefault(log, False)
