"""State in this process's memory."""

import os
import threading
from collections import OrderedDict
from collections.abc import Mapping
from dataclasses import dataclass, field

from sixrail.model.forks import ForkAware
from sixrail.stores.interface import ABSENT, SESSION_PREFIX, Delta, Version, Write


@dataclass(slots=True)
class _Scope:
    version: Version = ABSENT
    rows: dict[tuple[str, str], tuple[int, bytes | None]] = field(default_factory=dict)  # oldest write first
    owner: str | None = None
    size: int = 0

    def since(self, seen: Version) -> Delta:
        known = seen.commits if seen.epoch == self.version.epoch else 0
        rows = []
        for (table, key), (commit, value) in reversed(self.rows.items()):
            if commit <= known:
                break
            rows.append((table, key, value))
        return Delta(self.version, rows[::-1])


class MemoryStore(ForkAware):
    """Past either bound, the session that was written longest ago is dropped. Other scopes are never dropped."""

    durable = False

    def __init__(self, max_sessions: int = 10_000, max_bytes: int = 512 * 2**20) -> None:
        self.secret = os.urandom(32)
        self._max_sessions, self._max_bytes = max_sessions, max_bytes
        self._scopes: dict[str, _Scope] = {}
        self._sessions: OrderedDict[str, None] = OrderedDict()
        self._session_bytes = 0
        self._lock = threading.Lock()
        self.watch_forks()

    def read(self, seen: Mapping[str, Version]) -> dict[str, Delta]:
        with self._lock:
            scopes = self._scopes
            return {
                name: scope.since(version)
                for name, version in seen.items()
                if (scope := scopes.get(name, _NOTHING)).version != version
            }

    def commit(self, writes: Mapping[str, Write]) -> bool:
        with self._lock:
            for name, write in writes.items():
                if self._scopes.get(name, _NOTHING).version != write.expected:
                    return False
            for name, write in writes.items():
                self._write(name, write)
            while len(self._sessions) > 1 and (
                len(self._sessions) > self._max_sessions or self._session_bytes > self._max_bytes
            ):
                self._drop(next(iter(self._sessions)))
            return True

    def erase(self, scope: str) -> int:
        with self._lock:
            may_own = not scope.startswith(SESSION_PREFIX)
            owned = [name for name, other in self._scopes.items() if other.owner == scope] if may_own else []
            names = {scope, *owned} & self._scopes.keys()
            for name in names:
                self._drop(name)
            return len(names)

    def close(self) -> None:
        """There is nothing to release."""

    def before_fork(self) -> None:
        self._lock.acquire()

    def after_fork(self, *, in_child: bool) -> None:
        self._lock.release()

    def _write(self, name: str, write: Write) -> None:
        scope = self._scopes.get(name) or self._scopes.setdefault(name, _Scope())
        scope.version, scope.owner = write.version, write.owner or scope.owner
        growth = 0
        for table, key, value in write.rows:
            _, old = scope.rows.pop((table, key), (0, None))
            scope.rows[table, key] = (write.version.commits, value)
            growth += len(value or b"") - len(old or b"")
        if name.startswith(SESSION_PREFIX):
            scope.size += growth
            self._session_bytes += growth
            self._sessions[name] = None
            self._sessions.move_to_end(name)

    def _drop(self, name: str) -> None:
        self._session_bytes -= self._scopes.pop(name, _NOTHING).size
        self._sessions.pop(name, None)


_NOTHING = _Scope()
