"""The scopes that this process keeps a copy of."""

import threading
from collections import OrderedDict

from sixrail.model.forks import ForkAware
from sixrail.state.scopes import EVERYONE, Scope
from sixrail.state.sizes import Gauge
from sixrail.stores.interface import SESSION_PREFIX, Store
from sixrail.stores.memory import MemoryStore

CACHE_BYTES = 256 * 2**20
_SCOPES = 10_000
_LIGHT = 48_000  # bytes of rows, which views read in a few milliseconds


class ScopeCache(ForkAware):
    """The most recently used scopes, with their views. One that is dropped is read again from the store."""

    def __init__(self, store: Store, max_bytes: int) -> None:
        self.everyone = Scope(EVERYONE, store)
        self.bytes = 0  # of sessions
        self._store, self.max_bytes = store, max_bytes
        self._scopes: OrderedDict[str, tuple[Scope, int]] = OrderedDict()
        self._has_dropped_bulk = False  # if so, a session that is not here may be a large one
        self._gauge = Gauge()
        self._lock = threading.Lock()
        self.watch_forks()
        if isinstance(store, MemoryStore):
            store.on_drop(self.drop)

    def after_fork(self, *, in_child: bool) -> None:
        """A scope that another thread had locked would stay locked, and may be half changed."""
        if in_child:
            self._scopes, self.bytes, self._lock = OrderedDict(), 0, threading.Lock()
            if self.everyone.lock.acquire(blocking=False):
                self.everyone.lock.release()
            else:
                self.everyone = Scope(EVERYONE, self._store)

    def get(self, name: str) -> Scope:
        if name == EVERYONE:
            return self.everyone
        with self._lock:
            if name not in self._scopes:
                return self._keep(Scope(name, self._store), 0)
            self._scopes.move_to_end(name)
            return self._scopes[name][0]

    def is_light(self, name: str) -> bool:
        """Whether work on a session is sure to be brief: it is small, and no other thread holds it or `everyone`."""
        scope = self._scopes.get(name, (None, 0))[0]
        if scope.bulk > _LIGHT if scope else self._has_dropped_bulk:
            return False
        for lock in (scope or self.everyone).lock, self.everyone.lock:
            if not lock.acquire(blocking=False):
                return False
            lock.release()
        return True

    def recount(self, scope: Scope) -> None:
        """Note what a session has grown to. The caller holds its lock."""
        size = scope.memory(self._gauge)
        with self._lock:
            cached, counted = self._scopes.get(scope.name, (None, 0))
            if cached is scope and size != counted:
                self._keep(self._take(scope.name), size)

    def take(self, name: str) -> Scope:
        """A scope that no store holds, for one caller alone, who may `put` it back."""
        with self._lock:
            return self._take(name)

    def put(self, scope: Scope) -> None:
        size = scope.memory(self._gauge)
        with self._lock:
            self._take(scope.name)
            self._keep(scope, size)

    def drop(self, name: str | None = None) -> None:
        """Forget one scope, or all of them."""
        with self._lock:
            for each in [name] if name else list(self._scopes):
                self._take(each)

    def _take(self, name: str) -> Scope:
        scope, counted = self._scopes.pop(name) if name in self._scopes else (Scope(name), 0)
        self.bytes -= counted
        self._has_dropped_bulk |= scope.bulk > _LIGHT
        return scope

    def _keep(self, scope: Scope, size: int) -> Scope:
        """The latest scope stays, whatever its size. Shared scopes are dear to rebuild, so they make no room."""
        self._scopes[scope.name] = (scope, size)
        self.bytes += size
        if len(self._scopes) > _SCOPES:
            self._take(next(iter(self._scopes)))
        while self.bytes > max(self.max_bytes, size):
            self._take(next(name for name in self._scopes if name.startswith(SESSION_PREFIX)))
        return scope
