"""The guard: a policy, a store and a clock."""

import copy
import os
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any, Self

from sixrail.checks.authority.approvals import HeldCall
from sixrail.checks.lessons.book import LessonBook
from sixrail.checks.subjects import registry
from sixrail.engine import Engine
from sixrail.judge import as_judge
from sixrail.model.errors import SessionLost
from sixrail.model.events import Principal, RecordLookup
from sixrail.model.records import Observer, Record
from sixrail.policy.load import PolicySource, load_policy
from sixrail.session import Session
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


class Guard:
    """Make one for the application, and a session for each conversation. It is safe to share between threads.

    `policy` is a built-in's name, a YAML file or a mapping. `store` is `sqlite:///FILE` or `postgresql://...`; by
    default state is kept in memory. Each of the `observers` is given a content-free record of every decision.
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
        judge: Any = None,
        records: RecordLookup | None = None,
        cache_bytes: int = CACHE_BYTES,
    ) -> None:
        self.observers = list(observers)
        if any(isinstance(each, type) or not callable(each) for each in self.observers):
            raise TypeError('`observers` are objects such as Metrics() and AuditLog("audit.jsonl").')
        self.policy = load_policy(policy)
        self.clock = clock
        self.engine = Engine(self.policy, clock, as_judge(self.policy.judge if judge is None else judge), records)
        self.store = open_store(store and str(store)) if isinstance(store, str | os.PathLike | None) else store
        self.transactions = Transactions(self.store, cache_bytes)

    def with_policy(self, policy: PolicySource) -> "Guard":
        """A guard on the same store and observers. This one carries on under its own policy."""
        other, engine = copy.copy(self), self.engine
        other.policy = load_policy(policy)
        judge = engine.judge if other.policy.judge == self.policy.judge else as_judge(other.policy.judge)
        other.engine = Engine(other.policy, self.clock, judge, engine.records)
        other.transactions = self.transactions.renewed()
        return other

    @property
    def blocks(self) -> bool:
        """Whether a check waits on a database or a model, so that async callers need a thread for it."""
        asks_the_host = bool(self.engine.judge or self.engine.records)
        return self.store.durable or self.engine.scanner.slow or self.policy.honesty.is_slow or asks_the_host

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
        values = registry.listed(value)
        self._change("unprotect", scope, lambda tables: registry.unprotect(tables, values, subject))

    def forget(self, subject: str, *, scope: Reach = None) -> None:
        """Suppress everything about a person. Nothing is erased from a model, an index or a database."""
        self._change("forget", scope, lambda tables: registry.forget(tables, subject))

    def unforget(self, subject: str, *, scope: Reach = None) -> None:
        self._change("unforget", scope, lambda tables: registry.unforget(tables, subject))

    def lessons(self, principal: Principal) -> LessonBook:
        """The lessons that a principal's sessions share."""
        return LessonBook(self.session(f"lessons:{scope_name(principal)}", principal=principal), for_principal=True)

    def erase(self, principal: Principal) -> None:
        """Delete a principal's sessions, budgets and lessons, and the values protected for them alone."""
        self.transactions.erase(scope_name(principal))
        self.emit("erase", None)

    def close(self) -> None:
        self.store.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def emit(self, kind: str, session_id: str | None, *, tool: str | None = None, **facts: Any) -> None:
        """Record something that the host did."""
        if self.observers:
            if facts.get("reviewer", "") is None:
                del facts["reviewer"]
            record = Record(kind, self.clock(), self.policy.digest, session_id, self.engine.shadow, facts=facts)
            record.tool, record.tool_declared = tool, kind == "grant" or tool in self.policy.tools
            self.publish(record)

    def publish(self, record: Record) -> None:
        """Show a record to every observer, and then raise what the first to fail raised."""
        failure = None
        for observer in self.observers:
            try:
                observer(record)
            except Exception as error:
                failure = failure or error
        if failure:
            raise failure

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
