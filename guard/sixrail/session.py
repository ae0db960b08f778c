"""One conversation, as its host sees it."""

from __future__ import annotations

import asyncio
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from typing import Any, ParamSpec, TypeVar

from sixrail.checks.authority import approvals, grants, refunds, rejections
from sixrail.checks.authority.approvals import HeldCall
from sixrail.checks.honesty.check import reminders
from sixrail.checks.honesty.ledger import LedgerEntry, entries
from sixrail.checks.secrets import outlets
from sixrail.checks.secrets.conceal import conceal
from sixrail.checks.secrets.reveal import may_change, reveal, without_tags
from sixrail.engine import Engine, Request, as_mapping
from sixrail.facts import flags, history
from sixrail.lessons import LessonBook, taught
from sixrail.model.decision import Decision
from sixrail.model.errors import SixrailError
from sixrail.model.events import Channel, Event, Principal, ToolSpec
from sixrail.model.grants import Grant
from sixrail.model.records import Record
from sixrail.runtime import Runtime
from sixrail.state.scopes import session_scope
from sixrail.state.transactions import State
from sixrail.stream import Stream
from sixrail.text.content import is_large
from sixrail.text.tags import may_hold_placeholder

T = TypeVar("T")
P = ParamSpec("P")
Approval = HeldCall | Decision | str  # a held call, the decision that held it, or its id

NOTES = "notes"


class Session:
    """A handle on a conversation's state. It holds none itself, so make one whenever it is needed.

    The `check` methods never raise on content or on a store that is down: they deny.
    """

    def __init__(self, guard: Runtime, session_id: str, principal: Principal | None) -> None:
        self.guard = guard
        self.id = session_id
        self._principal = principal

    def __repr__(self) -> str:
        return f"Session({self.id!r})"

    def check(
        self, channel: Channel | str, content: Any, *, source: str | None = None, structured: bool = False
    ) -> Decision:
        """Check text or nested content.

        `source` names the author of an input that the user did not write ("model" for a sub-agent's task), or where
        a passage was retrieved from. A `structured` answer gets its notice in `Decision.notice` alone.
        """
        channel = Channel(channel)
        if channel is Channel.TOOL_CALL:
            return self.check_call("", content)
        return self._decide(Request(channel, content, source, structured=structured))

    def check_call(
        self, tool: str, arguments: Any, *, call_id: str = "", spec: ToolSpec | None = None, recorded: bool = False
    ) -> Decision:
        """Judge a call just before it runs, and run it with `Decision.arguments` unless it is held.

        A permitted call spends its grant and budget, so check it once. A `recorded` call is history: it is taken to
        have run whatever the decision, spends no grant and waits for no approval.
        """
        request = Request(Channel.TOOL_CALL, as_mapping(arguments), None, tool, call_id, spec, recorded=recorded)
        return self._decide(request)

    def check_result(
        self, call_id: str, content: Any, *, error: bool | None = None, recorded: bool = False
    ) -> Decision:
        """Check what the oldest open call with this id returned. `error` says that it failed, if the host knows."""
        return self._decide(Request(Channel.OBSERVATION, content, call_id=call_id, error=error, recorded=recorded))

    def stream(self, *channels: Channel | str) -> Stream:
        """Check text piece by piece. Give several channels if the one is known only at the end."""
        try:
            state = self._transact(lambda state: state)
        except SixrailError:
            state = None  # nothing is released, and closing denies
        return Stream(self, self.guard.engine, state, [Channel(each) for each in channels or [Channel.ANSWER]])

    def mask(self, content: Any, channel: Channel | None = None) -> Any:
        """Mask content that is no event of the conversation, such as a tool's progress report or an artifact.

        Given a channel, the kinds of value that the policy allows there are left as they are.
        """
        if self.guard.engine.shadow:
            return content
        return self._transact(lambda state: self.guard.engine.mask(content, state, channel))

    def reveal(self, content: T) -> T:
        """Content for the user: the values that they may read, and a stub for each other one."""
        if isinstance(content, str) and not may_change(content):
            return content
        try:
            revealed, count = self._transact(lambda state: reveal(state, content, self.guard.policy))
            if count:
                self.guard.emit("reveal", self.id, values=count)
        except (SixrailError, OSError):
            return without_tags(content)
        return revealed

    def conceal(self, content: T, channel: Channel = Channel.ANSWER, tool: str | None = None) -> T:
        """Undo `reveal`, for messages that a client sends back. Give them together, so that twins keep their order."""
        action_for, shadow = self.guard.policy.secrets.action_for, self.guard.engine.shadow
        if shadow:
            return content
        return self._transact(lambda s: conceal(s, content, lambda kind: action_for(kind, channel, tool) != "allow"))

    def explanation(self) -> str:
        """What to add to the system prompt so that the model can use placeholders. Empty until there are any."""
        return "" if self.guard.engine.shadow else self._transact(outlets.explanation)

    def restore(self, content: T) -> T:
        """Content with every value that this session masked, credentials too: to move a thread off the guard."""
        self.guard.emit("reveal", self.id, restored=True)
        return self._transact(lambda state: outlets.restored(state, content))

    def for_store(self, content: T, known: Any = None) -> T:
        """Content for the host's own store: real values, but no credential or protected value that `known` lacks."""
        engine = self.guard.engine
        if engine.shadow:
            return self._transact(lambda state: outlets.restored(state, content))
        return self._transact(lambda state: outlets.for_store(state, engine.masker(state), content, known))

    def for_embedder(self, content: T) -> T:
        """Content with one fixed word for each kind of value."""
        engine = self.guard.engine
        if engine.shadow:
            return self._transact(lambda state: outlets.restored(state, content))
        return self._transact(lambda state: outlets.for_embedder(state, engine.masker(state), content))

    def for_reviewer(self, content: T) -> T:
        """Content for whoever decides on a call: real personal data, and stubs for cards and credentials."""
        return self._transact(lambda state: outlets.for_reviewer(state, content))

    async def acheck(
        self, channel: Channel | str, content: Any, *, source: str | None = None, structured: bool = False
    ) -> Decision:
        """`check`, without blocking the event loop."""
        return await self.run(self.check, channel, content, source=source, structured=structured)

    async def acheck_call(
        self, tool: str, arguments: Any, *, call_id: str = "", spec: ToolSpec | None = None, recorded: bool = False
    ) -> Decision:
        """`check_call`, without blocking the event loop."""
        return await self.run(self.check_call, tool, arguments, call_id=call_id, spec=spec, recorded=recorded)

    async def acheck_result(
        self, call_id: str, content: Any, *, error: bool | None = None, recorded: bool = False
    ) -> Decision:
        """`check_result`, without blocking the event loop."""
        return await self.run(self.check_result, call_id, content, error=error, recorded=recorded)

    async def astream(self, *channels: Channel | str) -> Stream:
        """`stream`, without blocking the event loop."""
        return await self.run(self.stream, *channels)

    async def areveal(self, content: T) -> T:
        """`reveal`, without blocking the event loop."""
        if isinstance(content, str) and not may_change(content):
            return content
        return await self.run(self.reveal, content)

    async def run(self, method: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
        """Call any other method from async code: in a thread if it could take a while, otherwise at once."""
        if self.guard.blocks or not self.guard.transactions.cache.is_light(session_scope(self.id)) or is_large(args):
            return await asyncio.to_thread(method, *args, **kwargs)
        return method(*args, **kwargs)

    def grant(
        self,
        tool: str,
        *,
        recipient: str | Sequence[str] | None = None,
        resource: str | Sequence[str] | None = None,
        when: str | None = None,
        ttl: float | None = None,
        uses: int | None = 1,
    ) -> Grant:
        """Permit calls to a tool. Names may hold wildcards, `when` is a CEL condition, and `ttl` is in seconds."""
        if may_hold_placeholder(f"{recipient} {resource}"):  # copied from what the model was shown
            recipient, resource = self._transact(lambda state: outlets.restored(state, (recipient, resource)))
        grant = grants.new_grant(tool, recipient, resource, when, ttl, uses, self.guard.clock())
        self.guard.emit("grant", self.id, tool=tool, grant=grant.id, ttl=ttl, uses=uses)
        self._transact(lambda state: grants.save(state.session, grant))
        return grant

    def revoke(self, grant: Grant | str) -> bool:
        """End a grant. False if it had ended already."""
        grant_id = grant if isinstance(grant, str) else grant.id
        revoked = self._transact(lambda state: grants.end(state.session, grant_id, "revoked"))
        if revoked:
            self.guard.emit("revoke", self.id, grant=grant_id)
        return revoked

    def grants(self) -> list[Grant]:
        """The grants that can still be used."""
        now = self.guard.clock()
        return self._transact(lambda state: [each for each in grants.stored(state.session) if each.is_live(now)])

    def ledger(self) -> list[LedgerEntry]:
        """Every finished or held call, with its targets and outcome, and whether a failure is still open."""
        engine = self.guard.engine
        return self._transact(
            lambda state: [*entries(engine.policy, history.events(state.session), lambda v: engine.mask(v, state))]
        )

    def events(self) -> list[Event]:
        """All that the session has seen but reasoning, in order, with real values."""
        return self._transact(lambda state: list(history.events(state.session)))

    def pending(self, *, reviewer: str | None = None) -> list[HeldCall]:
        """The calls that wait for a reviewer, with their real values. A `reviewer`'s name goes on the record."""
        held = self._transact(lambda state: approvals.pending(state, self._oldest_pending()))
        if held:
            self.guard.emit("reveal", self.id, held_calls=len(held), reviewer=reviewer)
        return held

    def approve(
        self,
        approval: Approval,
        *,
        arguments: Mapping[str, Any] | None = None,
        tool: str | None = None,
        reviewer: str | None = None,
    ) -> None:
        """Let a held call through once, when it is next checked; or, given `arguments` or `tool`, that call instead."""
        key = _approval_id(approval)

        def work(state: State) -> HeldCall:
            held = approvals.take(state, key, self._oldest_pending())
            real = held.arguments if arguments is None else outlets.restored(state, arguments)
            approvals.approve(state, held, tool or held.tool, real, self.guard.clock(), self.guard.policy.approvals.ttl)
            flags.note_answer(state.session, key, "approved" if arguments is None else "edited", reviewer)
            return held

        held = self._transact(work)
        self._emit_answer("approve", held, edited=bool(arguments is not None or tool), reviewer=reviewer)
        if arguments is not None and self.guard.policy.lessons.enabled:
            self.lessons.note_edit(held, arguments)

    def reject(self, approval: Approval, reason: str | None = None, *, reviewer: str | None = None) -> None:
        """Refuse a held call, and any other way to the same end, until the host grants it."""
        key = _approval_id(approval)

        def work(state: State) -> HeldCall:
            held = approvals.take(state, key, float("-inf"))
            rejections.reject(state, held)
            flags.note_answer(state.session, key, "rejected", reviewer)
            return held

        held = self._transact(work)
        self._emit_answer("reject", held, reviewer=reviewer)
        if self.guard.policy.lessons.enabled:
            self.lessons.note_rejection(held, reason)

    @property
    def lessons(self) -> LessonBook:
        """What this session has been taught: pin, correct, list and delete."""
        return LessonBook(self.guard.engine, self._transact)

    def reminders(self, tools: Iterable[str] | None = None) -> list[str]:
        """What to put in front of the model now, given the names of its tools: lessons, and open failures."""
        engine, names = self.guard.engine, None if tools is None else [*tools]
        return [] if engine.shadow else self._transact(lambda state: reminded(engine, state, names))

    @property
    def principal(self) -> Principal | None:
        """Whom the session acts for."""
        return self._transact(lambda state: state.principal)

    def copy(self, session_id: str | int) -> Session:
        """A new session for a copy of this thread. Its placeholders resolve; grants and approvals stay behind."""
        left_behind = {grants.GRANTS, grants.ENDED, approvals.PENDING, approvals.APPROVED, flags.FLAGS}

        def read(state: State) -> tuple[Principal | None, dict[str, dict[str, Any]]]:
            tables = {name: dict(state.session.items(name)) for name in state.session.names() - left_behind}
            tables.setdefault("meta", {}).setdefault("copy_of", state.session.scope.name)
            return state.principal, tables

        def write(state: State) -> None:
            if state.session.version.commits:
                raise SixrailError("A session with that id exists already; erase it first.")
            for table, rows in tables.items():
                for key, value in rows.items():
                    state.session.put(table, key, value)

        principal, tables = self._transact(read)
        twin = Session(self.guard, str(session_id), principal)
        twin._transact(write)
        return twin

    def erase(self) -> None:
        """Delete all of this session's state."""
        self.guard.transactions.erase(session_scope(self.id))
        self.guard.emit("erase", self.id)

    def keep(self, key: str, value: Any) -> None:
        """Store JSON for an adapter beside the session's state, out of the agent's reach. None deletes it."""
        self._transact(lambda state: state.session.put(NOTES, key, value))

    def recall(self, key: str) -> Any:
        """What `keep` stored under this key, or None."""
        return self._transact(lambda state: state.session.get(NOTES, key))

    def _transact(self, work: Callable[[State], T]) -> T:
        return self.guard.transactions.on_session(self.id, self._principal, work)

    def _decide(self, request: Request) -> Decision:
        engine, observed = self.guard.engine, bool(self.guard.observers)
        position, spent = None, list[refunds.Spent]()

        def work(state: State) -> tuple[Decision, Record | None]:
            nonlocal position, spent
            result = engine.decide(request, state, observed=observed)
            if observed and not result[0].held:
                position, spent = state.session.scope.length(history.HISTORY), refunds.spending(state)
            return result

        def take_back(state: State) -> None:
            refunds.refund(spent, state)
            history.withhold(state.session, position or 0)

        try:
            decision, record = self._transact(work)
        except Exception as error:
            decision, record = engine.fail(request, error)
        if record is None:
            return decision
        record.session = self.id
        try:
            self._publish(record)
        except Exception as error:
            if position is not None and not decision.held and not engine.shadow:
                with suppress(SixrailError):  # then it stays spent, which is the safe side
                    self._transact(take_back)
            decision, record = engine.fail(request, error)
            record.session = self.id
            with suppress(Exception):  # the observers that still work must hear of the denial
                self._publish(record)
        return decision

    def _publish(self, record: Record) -> None:
        self.guard.publish(record)

    def _emit_answer(self, kind: str, held: HeldCall, **facts: Any) -> None:
        lapses = held.asked + self.guard.policy.approvals.wait
        self.guard.emit(kind, self.id, tool=held.tool, approval=held.id, ends_wait=lapses, **facts)

    def _oldest_pending(self) -> float:
        return self.guard.clock() - self.guard.policy.approvals.wait


def reminded(engine: Engine, state: State, tools: list[str] | None) -> list[str]:
    """For the layers above: what `Session.reminders` comes to."""
    failures = [engine.mask(text, state) for text in reminders(engine.policy, state)]
    return [*taught(engine, state, tools), *failures]


def transact(session: Session, work: Callable[[State], T]) -> T:
    """For the layers above: run a function of a session's state, and commit what it writes. It may run again."""
    return session._transact(work)


def decide(session: Session, request: Request) -> Decision:
    """For the layers above: what each `check` method comes to."""
    return session._decide(request)


def _approval_id(approval: Approval) -> str:
    if isinstance(approval, HeldCall):
        return approval.id
    return approval if isinstance(approval, str) else approval.approval or ""
