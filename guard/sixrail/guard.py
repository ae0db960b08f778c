"""The guard: a policy, a store and a clock."""

import copy
import os
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Self

from sixrail.checks.authority.approvals import HeldCall
from sixrail.checks.subjects import registry
from sixrail.context import Check
from sixrail.engine import Engine
from sixrail.judge import as_judge
from sixrail.lessons import LessonBook
from sixrail.model.errors import SessionLost
from sixrail.model.events import Principal, RecordLookup
from sixrail.model.records import Observer
from sixrail.policy.load import PolicySource, load_policy
from sixrail.runtime import Runtime
from sixrail.session import Session, transact
from sixrail.state.cache import CACHE_BYTES
from sixrail.state.scopes import EVERYONE, session_scope, tenant_scope, user_scope
from sixrail.state.transactions import Tables, Transactions
from sixrail.stores import Store, open_store
from sixrail.stores.interface import SESSION_PREFIX, throwaway_id


@dataclass(frozen=True, slots=True)
class Tenant:
    """Every session whose principal has this tenant."""

    name: str


Reach = Session | Principal | Tenant | None  # None is every session


class Guard(Runtime):
    """Make one for the application, and a session for each conversation. It is safe to share between threads.

    `policy` is a built-in's name, a YAML file or a mapping. `store` is `sqlite:///FILE` or `postgresql://...`; by
    default state is kept in memory. Each of the `observers` is given a content-free record of every decision.
    `checks` are your own functions from a `Context` to findings; they run on every event, after the built-in ones.
    `judge` is a chat model, or a function from a prompt to its reply, that gives a second opinion on doubtful cases.
    `records(resource, tool)` gives the fields of a record, such as its owner, for conditions that read `records`.
    `cache_bytes` bounds the memory that this process spends on its copies of sessions and their indexes.
    """

    def __init__(
        self,
        policy: PolicySource = None,
        *,
        store: str | Store | None = None,
        clock: Callable[[], float] = time.time,
        observers: Iterable[Observer] = (),
        checks: Iterable[Check] = (),
        judge: Any = None,
        records: RecordLookup | None = None,
        cache_bytes: int = CACHE_BYTES,
    ) -> None:
        self.observers = list(observers)
        if any(isinstance(each, type) or not callable(each) for each in self.observers):
            raise TypeError('`observers` are objects such as Metrics() and AuditLog("audit.jsonl").')
        loaded = load_policy(policy)
        self.engine = Engine(loaded, clock, as_judge(loaded.judge if judge is None else judge), records, checks)
        self.store = open_store(store and str(store)) if isinstance(store, str | os.PathLike | None) else store
        self.transactions = Transactions(self.store, cache_bytes)

    def with_policy(self, policy: PolicySource) -> "Guard":
        """A guard on the same store and observers. This one carries on under its own policy."""
        other, engine, loaded = copy.copy(self), self.engine, load_policy(policy)
        judge = engine.judge if loaded.judge == self.policy.judge else as_judge(loaded.judge)
        other.engine = Engine(loaded, self.clock, judge, engine.records, engine.host_checks)
        other.transactions = self.transactions.renewed()
        return other

    def session(
        self, session_id: str | int | None = None, *, principal: Principal | None = None, throwaway: bool = False
    ) -> Session:
        """The session with this id, or a fresh one. A principal stays with the session from its first use.

        A fresh session can be `throwaway`: it expires a day after its last use, and a full store drops it first.
        """
        if throwaway:
            if session_id is not None:
                raise ValueError("A throwaway session gets an id of its own, so give none.")
            session_id = throwaway_id()
        if principal:
            if not isinstance(principal, Principal):
                raise TypeError('`principal` must be a sixrail.Principal, such as Principal("ana").')
            roles = principal.roles
            principal = replace(principal, roles=(roles,) if isinstance(roles, str) else tuple(roles))
        return Session(self, os.urandom(16).hex() if session_id is None else str(session_id), principal)

    def sessions(self) -> Iterator[Session]:
        """Every session in the store."""
        return (self.session(name.removeprefix(SESSION_PREFIX)) for name in self.store.sessions())

    def pending(self, *, reviewer: str | None = None) -> list[HeldCall]:
        """The calls that wait for a reviewer in any session, oldest first. Sessions with none cost nothing."""
        held = []
        for name in self.store.marked("waits", self.clock() - self.policy.approvals.wait):
            with suppress(SessionLost):
                held += self.session(name.removeprefix(SESSION_PREFIX)).pending(reviewer=reviewer)
        return sorted(held, key=lambda call: call.asked)

    def protect(self, value: str | Iterable[str], subject: str | None = None, *, scope: Reach = None) -> None:
        """Keep a value, or many, out of every channel and every tool. `subject` names the person it is about."""
        values = registry.listed(value)
        self._change("protect", scope, lambda tables: registry.protect(tables, values, subject))

    def unprotect(self, value: str | Iterable[str], subject: str | None = None, *, scope: Reach = None) -> None:
        """Undo `protect`, in the same scope."""
        values = registry.listed(value)
        self._change("unprotect", scope, lambda tables: registry.unprotect(tables, values, subject))

    def forget(self, subject: str, *, scope: Reach = None) -> None:
        """Suppress everything about a person. Nothing is erased from a model, an index or a database."""
        self._change("forget", scope, lambda tables: registry.forget(tables, subject))

    def unforget(self, subject: str, *, scope: Reach = None) -> None:
        """Undo `forget`, in the same scope."""
        self._change("unforget", scope, lambda tables: registry.unforget(tables, subject))

    def lessons(self, principal: Principal) -> LessonBook:
        """The lessons that a principal's sessions share."""
        session = self.session(f"lessons:{scope_name(principal)}", principal=principal)
        return LessonBook(self.engine, partial(transact, session), for_principal=True)

    def erase(self, principal: Principal) -> None:
        """Delete a principal's sessions, budgets and lessons, and the values protected for them alone."""
        self.transactions.erase(scope_name(principal))
        self.emit("erase", None)

    def close(self) -> None:
        """Close the store. A guard is also a context manager."""
        self.store.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _change(self, kind: str, scope: Reach, work: Callable[[Tables], None]) -> None:
        self.transactions.on_scope(scope_name(scope), work)
        registry.index_of(self.transactions.cache.get(scope_name(scope)))  # now, so that no check waits for it
        self.emit(kind, scope.id if isinstance(scope, Session) else None)


def scope_name(scope: Reach) -> str:
    match scope:
        case None:
            return EVERYONE
        case Session():
            return session_scope(scope.id)
        case Principal():
            return user_scope(scope.user, scope.tenant)
        case Tenant():
            return tenant_scope(scope.name)
    raise TypeError("`scope` is a Session, a Principal, a Tenant, or None for every session.")
