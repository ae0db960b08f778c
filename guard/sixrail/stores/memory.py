"""State in this process's memory."""

import hashlib
import os
import threading
import time
import weakref
from collections import OrderedDict, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from sixrail.model.forks import ForkAware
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

_SCOPE_BYTES, _ROW_BYTES = 800, 260  # what Python spends on each, beside keys and values
_IN_USE = 600  # seconds after its last write in which a session may well go on


@dataclass(slots=True)
class _Scope:
    version: Version = ABSENT
    rows: dict[tuple[str, str], tuple[int, bytes | None]] = field(default_factory=dict)  # oldest write first
    owner: str | None = None
    size: int = _SCOPE_BYTES

    def since(self, seen: Version) -> Delta:
        known = seen.commits if seen.epoch == self.version.epoch else 0
        rows = []
        for (table, key), (commit, value) in reversed(self.rows.items()):
            if commit <= known:
                break
            rows.append((table, key, value))
        return Delta(self.version, rows[::-1])


class MemoryStore(ForkAware):
    """Past either bound a session is dropped, and refused from then on. Other scopes are never dropped.

    Throwaway sessions go first, then those that were written only once, then the one written longest ago.
    """

    durable = False

    def __init__(self, max_sessions: int = 10_000, max_bytes: int = 512 * 2**20) -> None:
        self.secret = os.urandom(32)
        self._max_sessions, self._max_bytes = max_sessions, max_bytes
        self._scopes: dict[str, _Scope] = {}
        self._queues: list[OrderedDict[str, float]] = [OrderedDict() for _ in range(3)]  # last writes, in that order
        self._session_bytes = 0
        self._marks: dict[Mark, dict[str, float]] = {"waits": {}, "flagged": {}}
        self._dropped: dict[bytes, bytearray] = defaultdict(bytearray)  # 8 bytes of each name's hash, in buckets
        self._newest_dropped = 0.0  # when the newest of the dropped throwaway sessions was made
        self._watchers: list[weakref.WeakMethod[Callable[[str], None]]] = []
        self._lock = threading.Lock()
        self.watch_forks()

    def on_drop(self, forget: Callable[[str], None]) -> None:
        """Call a method with each dropped session's name. A cache shares its rows, and must let them go too."""
        with self._lock:
            self._watchers = [*(each for each in self._watchers if each()), weakref.WeakMethod(forget)]

    def read(self, seen: Mapping[str, Version]) -> dict[str, Delta]:
        deltas = {}
        with self._lock:
            for name, version in seen.items():
                scope = self._scopes.get(name, _NOTHING)
                if scope is _NOTHING and (self._dropped or self._newest_dropped):
                    self._refuse_if_dropped(name)
                if scope.version != version:
                    deltas[name] = scope.since(version)
        return deltas

    def fetch(self, scope: str, epoch: str, table: str, keys: Sequence[str] | None) -> Sequence[Row]:
        """Nothing is ever left out of a read."""
        return ()

    def commit(self, writes: Mapping[str, Write]) -> bool:
        with self._lock:
            for name, write in writes.items():
                if self._scopes.get(name, _NOTHING).version != write.expected:
                    return False
            now = time.time()
            for name, write in writes.items():
                self._write(name, write, now)
            while (surplus := self._next_to_drop(now)) and surplus not in writes:
                self._drop(surplus)
            return True

    def sessions(self) -> Iterator[str]:
        with self._lock:
            return iter([name for queue in self._queues for name in queue])

    def marked(self, mark: Mark, since: float, limit: int | None = None) -> list[str]:
        with self._lock:
            found = [(moment, name) for name, moment in self._marks[mark].items() if moment > since]
        return [name for _, name in sorted(found, reverse=True)[:limit]]

    def erase(self, scope: str) -> int:
        with self._lock:
            may_own = not scope.startswith(SESSION_PREFIX)
            owned = [name for name, other in self._scopes.items() if other.owner == scope] if may_own else []
            names = {scope, *owned} & self._scopes.keys()
            for name in names:
                self._delete(name)
            bucket, digest = _digest(scope)
            if bucket in self._dropped:
                self._dropped[bucket] = self._dropped[bucket].replace(digest, b"")
            return len(names)

    def close(self) -> None:
        """There is nothing to release."""

    def before_fork(self) -> None:
        self._lock.acquire()

    def after_fork(self, *, in_child: bool) -> None:
        self._lock.release()

    def _write(self, name: str, write: Write, now: float) -> None:
        scope = self._scopes.get(name) or self._scopes.setdefault(name, _Scope())
        is_new, growth = scope.version == ABSENT, 0
        scope.version, scope.owner = write.version, write.owner or scope.owner
        for table, key, value in write.rows:
            commit, old = scope.rows.pop((table, key), (0, None))
            scope.rows[table, key] = (write.version.commits, value)
            growth += len(value or b"") - len(old or b"") + (0 if commit else _ROW_BYTES + len(key))
        for mark, moment in write.marks.items():
            self._marks[mark].pop(name, None)
            if moment:
                self._marks[mark][name] = moment
        if name.startswith(SESSION_PREFIX):
            scope.size += growth
            self._session_bytes += scope.size if is_new else growth
            throwaway, once, others = self._queues
            once.pop(name, None)
            queue = throwaway if name in throwaway or (is_new and is_throwaway(name)) else once if is_new else others
            queue[name] = now
            queue.move_to_end(name)

    def _next_to_drop(self, now: float) -> str | None:
        throwaway, once, others = self._queues
        if throwaway and next(iter(throwaway.values())) < now - THROWAWAY_SECONDS:
            return next(iter(throwaway))
        count = len(throwaway) + len(once) + len(others)
        if count <= self._max_sessions and self._session_bytes <= self._max_bytes:
            return None
        # The lesser kinds keep a tenth of the places, or in a full store no new session could take its second step.
        for queue in self._queues:
            is_idle = queue and next(iter(queue.values())) < now - _IN_USE
            if is_idle or len(queue) > max(1, count // 10):
                return next(iter(queue))
        return next(iter(others or once or throwaway))

    def _drop(self, name: str) -> None:
        self._delete(name)
        for watcher in self._watchers:
            if forget := watcher():
                forget(name)
        if made := throwaway_made(name):
            self._newest_dropped = max(self._newest_dropped, made)
        elif not is_throwaway(name):
            bucket, digest = _digest(name)
            self._dropped[bucket] += digest

    def _delete(self, name: str) -> None:
        scope = self._scopes.pop(name)
        self._session_bytes -= scope.size if name.startswith(SESSION_PREFIX) else 0
        for names in (*self._queues, *self._marks.values()):
            names.pop(name, None)

    def _refuse_if_dropped(self, name: str) -> None:
        if made := throwaway_made(name):
            if made <= self._newest_dropped:
                raise lost("it was a throwaway, and it expired or the memory store was full")
        else:
            bucket, digest = _digest(name)
            if digest in self._dropped.get(bucket, b""):
                raise lost("the memory store was full (use a durable store, or give MemoryStore higher bounds)")


def _digest(name: str) -> tuple[bytes, bytes]:
    digest = hashlib.blake2b(name.encode(errors="surrogatepass"), digest_size=9).digest()
    return digest[:1], digest[1:]


_NOTHING = _Scope()
