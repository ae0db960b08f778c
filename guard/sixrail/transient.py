"""Sessions that leave nothing in the store."""

import hashlib
from collections.abc import Callable
from typing import TypeVar

from sixrail.events import Principal
from sixrail.guard import Guard
from sixrail.records import Record
from sixrail.scopes import Scope, session_scope
from sixrail.session import Session
from sixrail.state import State
from sixrail.stores.interface import Delta

T = TypeVar("T")


class TransientSession(Session):
    """A session whose state lives in this object alone, for a caller that brings its whole history each time.

    Equal seeds give equal placeholders, and nothing else: a placeholder resolves only if this object met its value.
    Protected values and forgotten people are read from the store once. While `quiet`, decisions are not published.
    """

    def __init__(self, guard: Guard, seed: bytes, principal: Principal | None = None) -> None:
        digest = hashlib.blake2b(seed, key=guard.store.secret, person=b"transient").digest()
        super().__init__(guard, f"transient-{digest[32:48].hex()}", principal)
        self.quiet = False
        self._key = digest[:32]
        self._scope = Scope(session_scope(self.id))
        self._shared: list[Scope] = []

    def transact(self, work: Callable[[State], T]) -> T:
        self._shared = self._shared or self.guard.transactions.read_shared(self._principal)
        state = State([self._scope, *self._shared], self._principal, self._key)
        result = work(state)
        if state.session.changes:
            write = state.session.write(None)
            self._scope.advance(write.expected, Delta(write.version, write.rows))
        return result

    def _publish(self, record: Record) -> None:
        if not self.quiet:
            super()._publish(record)


class Rehearsal(Session):
    """Decides as a session would and commits nothing, for an alternative that the caller may discard."""

    def __init__(self, session: Session) -> None:
        super().__init__(session.guard, session.id, None)
        self._session = session

    def transact(self, work: Callable[[State], T]) -> T:
        def rehearse(state: State) -> T:
            result = work(state)
            for tables in state.scopes:
                tables.changes.clear()
            return result

        return self._session.transact(rehearse)
