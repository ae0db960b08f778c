"""Transactions over the store: one batched read, pure work, one conditional commit, retried on conflict."""

import hashlib
import random
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Protocol, TypeVar

from sixrail.model.encoding import decode
from sixrail.model.errors import PrincipalError, StoreError
from sixrail.model.events import Principal
from sixrail.state.cache import CACHE_BYTES, ScopeCache
from sixrail.state.scopes import NO_ROWS, Scope, session_scope, tenant_scope, user_scope
from sixrail.state.tables import Tables
from sixrail.stores.interface import Delta, Store

__all__ = ["State", "Tables", "Transactions"]

T = TypeVar("T")

ATTEMPTS = 200
_CONTENDED = f"The state was changed by others {ATTEMPTS} times in a row."


class State:
    """Everything that bears on a session. `user` and `tenant` are None without a principal that names them."""

    __slots__ = ("everyone", "key", "principal", "scopes", "session", "tenant", "user")

    def __init__(self, scopes: Sequence[Scope], principal: Principal | None, key: bytes) -> None:
        self.scopes = tables = list(map(Tables, scopes))
        self.session, self.everyone = tables[0], tables[1]
        self.user = tables[2] if len(tables) > 2 else None
        self.tenant = tables[3] if len(tables) > 3 else None
        self.principal = principal
        self.key = key  # secret, and particular to the session and its copies


class Transact(Protocol):
    """Runs a function of one session's state, and commits what it writes. The function may run more than once."""

    def __call__(self, work: Callable[[State], T], /) -> T: ...


class Transactions:
    """Runs functions of state against one store. A function may run more than once, so it must have no other effect."""

    def __init__(self, store: Store, cache_bytes: int = CACHE_BYTES) -> None:
        self.store = store
        self.cache = ScopeCache(store, cache_bytes)

    def renewed(self) -> "Transactions":
        """With no session's views, which may rest on a policy. The index of everyone's protected values is kept."""
        other = Transactions(self.store, self.cache.max_bytes)
        other.cache.everyone = self.cache.everyone
        return other

    def on_session(self, session_id: str, principal: Principal | None, work: Callable[[State], T]) -> T:
        scope = self.cache.get(session_scope(session_id))
        with scope.lock:
            counted = scope.version, scope.size
            for attempt in range(ATTEMPTS):
                if state := self._open(scope, principal, is_retry=attempt > 0):
                    began = time.perf_counter()
                    result = work(state)
                    scope.worked += time.perf_counter() - began
                    if self._commit(state.scopes, state) or self._commit_on_newer(state):
                        if counted != (scope.version, scope.size):
                            self.cache.recount(scope)
                        return result
                _back_off(attempt)
        raise StoreError(_CONTENDED)

    @contextmanager
    def reading_once(self, session_id: str) -> Iterator[None]:
        """For a run of transactions with no wait between them: only the first reads the store, unless one conflicts.

        This process's other threads wait for the session meanwhile. Each commit is as conditional as ever.
        """
        scope = self.cache.get(session_scope(session_id))
        with scope.lock:
            outer, scope.read_with = scope.read_with, scope.read_with or ()
            try:
                yield
            finally:
                scope.read_with = outer and scope.read_with

    def on_scope(self, name: str, work: Callable[[Tables], T]) -> T:
        scope = self.cache.get(name)
        with scope.lock:
            for attempt in range(ATTEMPTS):
                if self._refresh([scope]):
                    tables = Tables(scope)
                    result = work(tables)
                    if self._commit([tables], None):
                        return result
                _back_off(attempt)
        raise StoreError(_CONTENDED)

    def erase(self, name: str) -> None:
        self.store.erase(name)
        self.cache.drop(name if name.startswith(session_scope("")) else None)

    def read_shared(self, principal: Principal | None) -> list[Scope]:
        """The scopes above a session, brought up to date."""
        scopes = self._above(principal)
        for attempt in range(ATTEMPTS):
            if self._refresh(scopes):
                return scopes
            _back_off(attempt)
        raise StoreError(_CONTENDED)

    def _above(self, principal: Principal | None) -> list[Scope]:
        scopes = [self.cache.everyone]
        if principal:
            scopes.append(self.cache.get(user_scope(principal.user, principal.tenant)))
            if principal.tenant:
                scopes.append(self.cache.get(tenant_scope(principal.tenant)))
        return scopes

    def _open(self, scope: Scope, given: Principal | None, *, is_retry: bool) -> State | None:
        """Read the session and the scopes above it. None if that showed another principal, whose scopes are unread."""
        stored, version = _stored_principal(scope), scope.version
        principal = given or stored
        above = self._above(principal)
        scopes = [scope, *above]
        if (is_retry or above != scope.read_with) and not self._refresh(scopes):
            return None
        if scope.read_with is not None:
            scope.read_with = above
        stored = stored if scope.version == version else _stored_principal(scope)
        if given is None and stored != principal:
            return None
        if given and stored and (given.user, given.tenant) != (stored.user, stored.tenant):
            raise PrincipalError("This session belongs to another principal.")
        seed = decode(row) if (row := scope.tables.get("meta", NO_ROWS).get("copy_of")) else scope.name
        if scope.key[0] != seed:
            data = seed.encode(errors="surrogatepass")
            scope.key = seed, hashlib.blake2b(data, key=self.store.secret, digest_size=32).digest()
        state = State(scopes, principal, scope.key[1])
        if given and given != stored:
            state.session.put("meta", "principal", [given.user, list(given.roles), given.tenant])
        return state

    def _refresh(self, scopes: Sequence[Scope]) -> bool:
        seen = {scope.name: scope.version for scope in scopes}
        deltas = self.store.read(seen)
        return not deltas or all(s.advance(seen[s.name], deltas[s.name]) for s in scopes if s.name in deltas)

    def _commit(self, scopes: Sequence[Tables], state: State | None) -> bool:
        writes = {}
        for tables in scopes:
            if tables.changes:
                owner = state.user.scope.name if state and state.user and tables is state.session else None
                writes[tables.scope.name] = tables.write(owner)
        if not writes:
            return True
        if not self.store.commit(writes):
            return False
        for tables in scopes:
            if write := writes.get(tables.scope.name):
                tables.scope.advance(write.expected, Delta(write.version, write.rows))
        return True

    def _commit_on_newer(self, state: State) -> bool:
        """Where others only spent a shared budget, charge it again and keep the rest: checking anew could take so
        long that it would lose every race."""
        shared = [tables for tables in state.scopes[1:] if tables.changes]
        for attempt in range(ATTEMPTS if shared else 0):
            if not self._refresh([state.session.scope, *(tables.scope for tables in shared)]):
                break
            if state.session.version != state.session.scope.version or not all(t.catch_up() for t in shared):
                break
            if self._commit(state.scopes, state):
                return True
            _back_off(attempt // 8)
        return False


def _stored_principal(scope: Scope) -> Principal | None:
    row = scope.tables.get("meta", NO_ROWS).get("principal")
    if not row:
        return None
    user, roles, tenant = decode(row)
    return Principal(user, tuple(roles), tenant)


def _back_off(attempt: int) -> None:
    if attempt > 1:
        time.sleep(random.uniform(0, 0.001 * min(attempt + 1, 20)))
