"""This process's copy of a store's scopes, kept current by differences so that a turn never rereads the past."""

import json
import threading
from collections import Counter, OrderedDict
from collections.abc import Sequence
from typing import Any, ClassVar, Protocol, TypeVar

import orjson

from sixrail.model.forks import ForkAware
from sixrail.stores.interface import ABSENT, SESSION_PREFIX, Delta, Version

EVERYONE = "everyone"
CACHED_SCOPES = 1024
CACHED_BYTES = 64 * 2**20  # of sessions, as stored
_UNCACHED = (None, 0)


def session_scope(session_id: str) -> str:
    return SESSION_PREFIX + session_id


def tenant_scope(tenant: str) -> str:
    return f"tenant:{tenant}"


def user_scope(user: str, tenant: str) -> str:
    return f"user:{len(tenant)}:{tenant}:{user}"


def encode(value: Any) -> bytes:
    """A value as JSON. orjson refuses lone surrogates and very large integers; a leading space marks those rows."""
    try:
        # Copied, because orjson's result keeps its whole work buffer: 4 KB at least, and 16 times a long string.
        return memoryview(orjson.dumps(value, default=_plain, option=orjson.OPT_NON_STR_KEYS)).tobytes()
    except TypeError:
        return b" " + json.dumps(value, default=_plain, skipkeys=True).encode()


def decode(data: bytes) -> Any:
    return json.loads(data) if data.startswith(b" ") else orjson.loads(data)


def _plain(value: Any) -> Any:
    return dict(value) if hasattr(value, "keys") or hasattr(value, "model_dump") else str(value)


class View(Protocol):
    """An index that a check derives from one table. It is fed each committed row once, when it is next asked for."""

    table: ClassVar[str]

    def apply(self, key: str, value: Any) -> None:
        """Take in a row; `value` is None when the row was deleted."""


V = TypeVar("V", bound=View)


class Scope:
    """The committed tables of one session, user, tenant, or of everyone."""

    __slots__ = ("_views", "key", "lock", "name", "read_with", "size", "tables", "unsaved", "version")

    def __init__(self, name: str) -> None:
        self.name = name
        self.version = ABSENT
        self.tables: dict[str, dict[str, Any]] = {}
        self.unsaved: dict[str, Any] = {}  # placeholders that a stream has issued and not yet committed
        self.read_with: Sequence[Scope] | None = None  # in `Transactions.reading_once`, the scopes above it as read
        self.key = ("", b"")  # a session's seed, and the key that was derived from it
        self.size = 0
        self.lock = threading.RLock()
        self._views: dict[type, tuple[Any, list[tuple[str, Any]]]] = {}

    def advance(self, seen: Version, delta: Delta) -> bool:
        """Apply what followed `seen`. False if another thread has moved this copy somewhere else in the meantime."""
        with self.lock:
            if self.version != seen:
                return self.version.epoch == delta.version.epoch and self.version.commits >= delta.version.commits
            # Fewer commits than were seen means a database restored from a backup, and the delta is then whole.
            if delta.version.epoch != seen.epoch or delta.version.commits < seen.commits:
                self.tables, self._views, self.size = {}, {}, 0
                if seen != ABSENT:  # a first commit must not take an open stream's placeholders
                    self.unsaved = {}
            for table, key, data in delta.rows:
                rows = self.tables.setdefault(table, {})
                if data is None:
                    value = None
                    rows.pop(key, None)
                else:
                    self.size += 0 if key in rows else len(data)
                    value = rows[key] = decode(data)
                for view, unread in self._views.values():
                    if view.table == table:
                        unread.append((key, value))
            self.version = delta.version
            return True

    def undo(self, overwritten: Sequence[tuple[str, str, Any]]) -> None:
        """Take back the latest rows, given what each replaced. A view that has been fed one is built afresh."""
        for table, key, value in reversed(overwritten):
            if value is None:
                self.tables[table].pop(key, None)
            else:
                self.tables[table][key] = value
        counts = Counter(table for table, _, _ in overwritten)
        for kind, (view, unread) in list(self._views.items()):
            if len(unread) < counts[view.table]:
                del self._views[kind]
            else:
                del unread[len(unread) - counts[view.table] :]
        self.unsaved = {}

    def view(self, kind: type[V], *arguments: Any) -> V:
        with self.lock:
            # Taken out while it is fed, so that a view that raises is built afresh and misses no row.
            view, unread = self._views.pop(kind, None) or (kind(*arguments), self.tables.get(kind.table, {}).items())
            for key, value in unread:
                view.apply(key, value)
            self._views[kind] = (view, [])
            return view


class ScopeCache(ForkAware):
    """The most recently used scopes. One that is dropped is read again from the store."""

    def __init__(self) -> None:
        self.everyone = Scope(EVERYONE)
        self._scopes: OrderedDict[str, tuple[Scope, int]] = OrderedDict()
        self._bytes = 0
        self._lock = threading.Lock()
        self.watch_forks()

    def after_fork(self, *, in_child: bool) -> None:
        """A scope that another thread had locked would stay locked, and may be half changed."""
        if in_child:
            self._scopes, self._bytes, self._lock = OrderedDict(), 0, threading.Lock()
            if self.everyone.lock.acquire(blocking=False):
                self.everyone.lock.release()
            else:
                self.everyone = Scope(EVERYONE)

    def get(self, name: str) -> Scope:
        if name == EVERYONE:
            return self.everyone
        with self._lock:
            scope, counted = self._scopes.get(name, _UNCACHED)
            if scope is None or scope.size != counted:
                return self._keep(self._take(name))
            self._scopes.move_to_end(name)
            return scope

    def take(self, name: str) -> Scope:
        """A scope for one caller alone, who may `put` it back."""
        with self._lock:
            return self._take(name)

    def put(self, scope: Scope) -> None:
        with self._lock:
            self._take(scope.name)
            self._keep(scope)

    def drop(self, name: str | None = None) -> None:
        """Forget one scope, or all of them."""
        with self._lock:
            for each in [name] if name else list(self._scopes):
                self._take(each)

    def _take(self, name: str) -> Scope:
        scope, counted = self._scopes.pop(name) if name in self._scopes else (Scope(name), 0)
        self._bytes -= counted
        return scope

    def _keep(self, scope: Scope) -> Scope:
        size = scope.size if scope.name.startswith(SESSION_PREFIX) else 0
        self._scopes[scope.name] = (scope, size)
        self._bytes += size
        while len(self._scopes) > CACHED_SCOPES or (self._bytes - size > CACHED_BYTES):
            self._bytes -= self._scopes.popitem(last=False)[1][1]
        return scope
