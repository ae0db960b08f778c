"""Sessions that leave nothing in the store."""

import hashlib
import time
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from typing import Any, TypeVar

from sixrail.model.events import Principal
from sixrail.model.records import Record
from sixrail.runtime import Runtime
from sixrail.session import Session, transact
from sixrail.state.scopes import Scope, session_scope
from sixrail.state.transactions import State
from sixrail.stores.interface import Delta, throwaway_id

T = TypeVar("T")


class TransientSession(Session):
    """A session whose state lives in this object alone, for a caller that brings its whole history each time.

    Equal seeds give equal placeholders, and nothing else: a placeholder resolves only if this object met its value.
    `name` tells apart the conversations of one seed.
    Protected values and forgotten people are read from the store once. While `quiet`, or for good if
    it `is_silent`, decisions are not published.
    """

    def __init__(self, guard: Runtime, seed: bytes, principal: Principal | None = None, name: str = "") -> None:
        self.seed = f"transient:{hashlib.blake2b(seed, digest_size=16).hexdigest()}"
        self._key = hashlib.blake2b(self.seed.encode(), key=guard.store.secret, digest_size=32).digest()
        super().__init__(guard, f"transient-{self.keyed(name).hex()}", principal)
        self.quiet = self.is_silent = False
        self._scope = Scope(session_scope(self.id))
        self._shared: list[Scope] = []
        self._marked_size = 0
        self._overwritten: list[tuple[str, str, Any]] | None = None  # since `mark`

    @property
    def waits(self) -> bool:
        """Whether its checks may take long whatever their size. Only a detector's model would make them."""
        return self.guard.engine.scanner.slow

    def keyed(self, name: str) -> bytes:
        """A digest that only this seed gives."""
        return hashlib.blake2b(name.encode(errors="surrogatepass"), key=self._key, digest_size=16).digest()

    def stored_twin(self) -> Session:
        """An empty throwaway session in the store, which gives the same placeholders."""
        twin = Session(self.guard, throwaway_id(), self._principal)
        transact(twin, lambda state: state.session.put("meta", "copy_of", self.seed))
        return twin

    def resume(self, fits: Callable[[State], bool]) -> None:
        """Carry on from the state that this seed last set aside in this process, if there is one and it fits."""
        fresh, self._scope = self._scope, self.guard.transactions.cache.take(self._scope.name)
        if not self._transact(fits):
            self._scope = fresh

    def mark(self) -> None:
        self._overwritten, self._marked_size = [], self._scope.size

    def set_aside(self) -> None:
        """Leave the state as it was at `mark`, if there was one, for `resume`. This object is then empty."""
        if self._overwritten is not None:
            scope, self._scope = self._scope, Scope(self._scope.name)
            scope.undo(self._overwritten)
            scope.size, self._overwritten = self._marked_size, None
            self.guard.transactions.cache.put(scope)

    def _transact(self, work: Callable[[State], T]) -> T:
        self._shared = self._shared or self.guard.transactions.read_shared(self._principal)
        state = State([self._scope, *self._shared], self._principal, self._key)
        began = time.perf_counter()
        result = work(state)
        self._scope.worked += time.perf_counter() - began
        if state.session.changes:
            write, tables = state.session.write(None), self._scope.tables
            if self._overwritten is not None:
                self._overwritten += [(table, key, tables.get(table, {}).get(key)) for table, key, _ in write.rows]
            self._scope.advance(write.expected, Delta(write.version, write.rows))
        return result

    def _publish(self, record: Record) -> None:
        if not (self.quiet or self.is_silent):
            super()._publish(record)


class Rehearsal(Session):
    """Decides as a session would and commits nothing, for an alternative that the caller may discard."""

    def __init__(self, session: Session) -> None:
        super().__init__(session.guard, session.id, None)
        self._session = session

    def _transact(self, work: Callable[[State], T]) -> T:
        def rehearse(state: State) -> T:
            result = work(state)
            for tables in state.scopes:
                tables.changes.clear()
            return result

        return transact(self._session, rehearse)


def reading_once(session: Session | None) -> AbstractContextManager[None]:
    """For a run of checks with no wait between them: only the first reads the store."""
    if session is None or isinstance(session, TransientSession):
        return nullcontext()
    return session.guard.transactions.reading_once(session.id)
