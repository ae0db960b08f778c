"""Run a tool call once, however often its host tries it.

Theory of operation
-------------------
A permitted call spends a grant and a budget, and running it changes the world. Yet a host may come back to one call
many times: it resumes after a reviewer's answer, retries a failed step, or restarts after a crash, perhaps in two
processes at once. So a durable call has a record beside its session that says how far it got, and every change to
that record is an event in `TRANSITIONS`:

- The event is applied to the record as it is *stored*, inside a transaction. START is committed together with the
  decision that permits the call.
- An event that the table does not list for the stored state means that another attempt got there first. The
  transaction is undone, nothing is spent, and this attempt ends with an error for the model.
- A call that is found RUNNING was cut off. It may have taken effect, so it ends with an error too.
- A call that is found ENDED gives its stored output again.

A wrapped client has no such records, since it runs no tool: it hands the permitted call over (see `handover`).
"""

import hashlib
import json
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from enum import Enum, auto
from typing import Any, ClassVar, NamedTuple

from sixrail.checks.authority import approvals
from sixrail.conversation.rows import Rows, WithRows
from sixrail.conversation.transient import Rehearsal
from sixrail.engine import Request, as_mapping
from sixrail.model.decision import NOT_RUN, Decision
from sixrail.model.errors import ApprovalError, SixrailError
from sixrail.model.events import Channel, ToolSpec
from sixrail.session import Session, decide, transact
from sixrail.state.transactions import State


class CallState(Enum):
    """Each value is the field by which a stored record is known to be in that state."""

    NEW = ""
    WAITING = "asked"  # for a reviewer
    RUNNING = "started"
    PAUSED = "paused"  # its tool will be entered again, on the permission that it has
    ENDED = "output"


class CallEvent(Enum):
    ASK = auto()  # the guard holds it, and the host can wait
    START = auto()  # the guard permits it
    PAUSE = auto()
    RESUME = auto()
    END = auto()  # with a result, a refusal or a rejection
    DROP = auto()  # its tool raised, or the conversation moved on: to try again is a new call


_S, _E = CallState, CallEvent
TRANSITIONS: Mapping[CallState, Mapping[CallEvent, CallState]] = {
    _S.NEW: {_E.ASK: _S.WAITING, _E.START: _S.RUNNING, _E.END: _S.ENDED},
    _S.WAITING: {_E.ASK: _S.WAITING, _E.START: _S.RUNNING, _E.END: _S.ENDED, _E.DROP: _S.NEW},
    _S.RUNNING: {_E.PAUSE: _S.PAUSED, _E.END: _S.ENDED, _E.DROP: _S.NEW},
    _S.PAUSED: {_E.RESUME: _S.RUNNING, _E.PAUSE: _S.PAUSED, _E.END: _S.ENDED, _E.DROP: _S.NEW},
    _S.ENDED: {_E.END: _S.ENDED},
}

_RECORDS = "call_records"  # a call's key -> its record
_WRITTEN = "written_arguments"  # a call's key -> its arguments as the model wrote them, if the host holds them masked
ABANDONED = f"{NOT_RUN} The conversation moved on before it was approved or finished."
_CUT_OFF = (
    "Error: this call was started, but the process stopped before its result was recorded. "
    "It may have taken effect, so it was not run again."
)
_TAKEN = "Error: another run of this thread has taken up this call, so it was not run again."


class _Taken(SixrailError):
    """Undoes the transaction of an attempt that came second."""


class Review(NamedTuple):
    """A reviewer's answer. To approve with `arguments`, and perhaps another `tool`, is to edit the call."""

    approves: bool
    tool: str | None = None
    arguments: Mapping[str, Any] | None = None
    message: str | None = None  # for the model, with a rejection


class Reviewer(NamedTuple):
    """How a host waits. `ask` writes the question, as JSON that holds the decision's "approval"."""

    ask: Callable[[Decision, ToolSpec], dict[str, Any]]
    answer: Callable[[], Review | None]


def call_key(call_id: str | None, tool: str, arguments: Any, repeat: int = 0) -> str:
    """`repeat` tells apart equal calls that have no id."""
    try:
        call = json.dumps([call_id, tool, arguments], sort_keys=True, default=str)
    except TypeError:  # keys of mixed types
        call = repr([call_id, tool, arguments])
    key = hashlib.blake2b(call.encode(errors="surrogatepass"), digest_size=16).hexdigest()
    return call_key(f"{key} again {repeat}", tool, None) if repeat else key


@dataclass(slots=True)
class ToolCall:
    """One attempt at a call. After `begin`, its `state` says what to do.

    RUNNING: run `tool` with `arguments`; then `check_result` and `end`, or `pause`, or `drop`.
    WAITING: put `question` to a reviewer, and make another attempt later.
    ENDED: give the model `output`, which is what `end` was given, or an error's `content`, `name` and `status`.
    """

    session: Session
    id: str | None
    tool: str
    arguments: Any
    durable: bool = False  # the host may come back to it, so it has a record
    resumed: bool = False  # an earlier attempt may have left a record
    rewritten: bool = False  # `note_issued` may have kept other arguments for it
    task: Any = None  # a call with no id belongs to the step of the host that made it
    rewound: bool = False  # the host replays that step under a new name
    repeat: int = 0

    state: CallState = CallState.NEW
    key: str = ""
    edited: bool = False  # by a reviewer
    decision: Decision | None = None  # if this attempt was judged
    question: dict[str, Any] | None = None
    output: dict[str, Any] | None = None
    _has_record: bool = False  # this attempt wrote it

    def begin(self, specs: Callable[[str], ToolSpec | None], reviewer: Reviewer | None = None) -> CallState:
        """`specs` describes a tool, or gives None if there is no such tool."""
        shadow = self.session.guard.engine.shadow
        self.durable = self.durable and not shadow
        try:
            self._begin(specs, reviewer)
        except _Taken:
            self._fail(_TAKEN, is_final=False)
        except SixrailError as error:
            if shadow:
                self.state = CallState.RUNNING
            else:
                self._fail(f"{NOT_RUN} It could not be checked. {error}", is_final=False)
        return self.state

    def check_result(self, content: Any, error: bool | None = None, output: dict[str, Any] | None = None) -> Decision:
        """Given `output`, the same commit ends the call with that and the checked `content`."""
        if output is None or not self.durable:
            return self.session.check_result(self.id or "", content, error=error)

        def ended(state: State, decision: Decision) -> None:
            with suppress(_Taken):
                self._apply(state, CallEvent.END, {"content": decision.content} | output)

        decision = decide(
            self.session, Request(Channel.OBSERVATION, content, None, None, self.id or "", None, error, then=ended)
        )
        if decision.check != "guard":
            self.state, self.output = CallState.ENDED, {"content": decision.content} | output
        return decision

    def end(self, output: dict[str, Any]) -> None:
        """If it cannot be stored, the record still says that the call started."""
        if output != self.output:
            with suppress(SixrailError):
                self._move(CallEvent.END, output)
        self.state, self.output = CallState.ENDED, output

    def pause(self) -> None:
        with suppress(_Taken):
            self._move(CallEvent.PAUSE, [self.tool, self.arguments, self.edited])

    def drop(self) -> None:
        with suppress(SixrailError):
            self._move(CallEvent.DROP)

    def _begin(self, specs: Callable[[str], ToolSpec | None], reviewer: Reviewer | None) -> None:
        if self.durable or self.resumed or self.rewritten:
            self.key = call_key(self.id, self.tool, self.arguments, self.repeat)
        data: Any = None
        found = CallState.NEW
        if self.resumed or self.rewritten:
            self.arguments, (found, data) = transact(self.session, self._recall)
        if found is CallState.ENDED:
            self.state, self.output = found, data
        elif found is CallState.RUNNING:
            self.session.check_result(self.id or "", _CUT_OFF, error=True)
            self._fail(_CUT_OFF)
        elif found is CallState.PAUSED:
            self.tool, self.arguments, self.edited = data
            if not _reenters(specs(self.tool)):
                self._move(CallEvent.RESUME, True)
            self.state = CallState.RUNNING
        elif found is CallState.NEW or self._take_review(data, reviewer):
            self._judge(specs(self.tool), reviewer)

    def _take_review(self, question: dict[str, Any], reviewer: Reviewer | None) -> bool:
        """Tell the session what the reviewer said. True if the call is to be judged again."""
        approval, review = question["approval"], reviewer.answer() if reviewer else None
        if review is None:
            if not transact(self.session, lambda state: self._is_pending(state, approval)):
                return True  # it has expired, or the host has answered through the session
            self.state, self.question = CallState.WAITING, question
            return False
        with suppress(ApprovalError):  # too late: the check holds the call again
            if not review.approves:
                self.session.reject(approval)
            elif review.arguments is None:
                self.session.approve(approval)
            else:
                self.session.approve(approval, tool=review.tool or self.tool, arguments=review.arguments)
                self.tool, self.arguments, self.edited = review.tool or self.tool, review.arguments, True
        if not review.approves:
            said = f" They said: {self.session.mask(review.message)}" if review.message else ""
            self._fail(f"{NOT_RUN} A reviewer rejected it; do not try another way.{said}")
        return review.approves

    def _judge(self, spec: ToolSpec | None, reviewer: Reviewer | None) -> None:
        if spec is None:
            return self._fail(f"{NOT_RUN} The reviewer chose {self.tool}, which is no tool of this agent.")
        is_taken = False

        def start(state: State, decision: Decision) -> Rows:
            nonlocal is_taken
            is_taken = CallEvent.START not in TRANSITIONS[self._stored(state)[0]]
            if is_taken:
                raise _Taken
            if decision.held:
                return {}
            paused = [self.tool, self._permitted(decision), self.edited]
            return self._row(CallState.PAUSED, paused) if _reenters(spec) else self._row(CallState.RUNNING, True)

        session = WithRows(self.session, start) if self.durable else self.session
        self.decision = decision = session.check_call(self.tool, self.arguments, call_id=self.id or "", spec=spec)
        if is_taken:
            raise _Taken
        if not decision.held:
            self.state, self.arguments, self._has_record = CallState.RUNNING, self._permitted(decision), True
        elif decision.approval and reviewer and self.session.guard.policy.approvals.enabled and not self.edited:
            self.question = reviewer.ask(decision, spec)
            self._move(CallEvent.ASK, self.question)
            self.state = CallState.WAITING
        else:
            self._fail(decision.tool_error, is_final=decision.check != "guard")  # an outage may be over next time
        return None

    def _permitted(self, decision: Decision) -> Any:
        return decision.arguments if isinstance(self.arguments, Mapping) else (decision.arguments or {}).get("input")

    def _fail(self, text: str, *, is_final: bool = True) -> None:
        output = {"content": text, "name": self.tool, "status": "error"}
        if is_final:
            self.end(output)
        self.state, self.output = CallState.ENDED, output

    def _is_pending(self, state: State, approval: str) -> bool:
        guard = self.session.guard
        return any(
            each.id == approval for each in approvals.pending(state, guard.clock() - guard.policy.approvals.wait)
        )

    def _recall(self, state: State) -> tuple[Any, tuple[CallState, Any]]:
        return state.session.get(_WRITTEN, self.key) or self.arguments, self._stored(state)

    def _stored(self, state: State) -> tuple[CallState, Any]:
        """The record's state and its data. A record that is not this call's own counts as none."""
        if self._has_record or (self.resumed and not self.session.guard.engine.shadow):
            record = state.session.get(_RECORDS, self.key, {})
            if self.rewound or record.get("task", self.task) == self.task:
                return next(((s, record[s.value]) for s in CallState if s.value in record), (CallState.NEW, None))
        return CallState.NEW, None

    def _row(self, state: CallState, data: Any) -> Rows:
        record = {state.value: data} | ({"task": self.task} if self.id is None else {})
        return {(_RECORDS, self.key): None if state is CallState.NEW else record}

    def _apply(self, state: State, event: CallEvent, data: Any) -> None:
        after = TRANSITIONS[self._stored(state)[0]].get(event)
        if after is None:
            raise _Taken
        for (table, key), record in self._row(after, data).items():
            state.session.put(table, key, record)

    def _move(self, event: CallEvent, data: Any = None) -> None:
        if self.durable:
            transact(self.session, lambda state: self._apply(state, event, data))
            self._has_record = True


def _reenters(spec: ToolSpec | None) -> bool:
    """A sub-agent carries on from its own checkpoints, so it counts as paused for as long as it runs."""
    return bool(spec and spec.keeps_placeholders)


def would_stop(session: Session, calls: Sequence[tuple[ToolCall, ToolSpec]]) -> list[bool]:
    """For each call, whether `begin` would not run it, after those before it had spent. Nothing is committed."""

    def stops(state: State, call: ToolCall, spec: ToolSpec) -> bool:
        key = call_key(call.id, call.tool, call.arguments, call.repeat)
        if call.resumed and state.session.get(_RECORDS, key):
            return True
        arguments = as_mapping(state.session.get(_WRITTEN, key) or call.arguments)
        request = Request(Channel.TOOL_CALL, arguments, None, call.tool, call.id or "", spec)
        return session.guard.engine.decide(request, state)[0].held

    try:
        return transact(Rehearsal(session), lambda state: [stops(state, *each) for each in calls])
    except Exception:  # the real check meets it too, and denies
        return [True] * len(calls)


def note_issued(
    session: Session, call_id: str | None, tool: str, masked: Any, written: Any = None, *, known: State | None = None
) -> None:
    """A model has made a call that the host keeps `masked`, to run later with the arguments as `written`.

    Providers use an id again, so any record under it is dropped. `known` spares the store a trip if there is none.
    """
    key = call_key(call_id, tool, masked)

    def note(state: State) -> None:
        if written is not None:
            state.session.put(_WRITTEN, key, written)
        if state.session.get(_RECORDS, key):
            state.session.delete(_RECORDS, key)

    if written is not None or known is None or known.session.get(_RECORDS, key):
        transact(session, note)


class _Waiting:
    table: ClassVar[str] = _RECORDS

    def __init__(self) -> None:
        self.approvals: dict[str, str] = {}  # by the call's key

    def apply(self, key: str, value: Any) -> None:
        if value and CallState.WAITING.value in value:
            self.approvals[key] = value[CallState.WAITING.value]["approval"]
        else:
            self.approvals.pop(key, None)


def drop_waiting(session: Session, *, known: State | None = None) -> None:
    """The conversation has moved on, so no host will resume the calls that wait: take them off the reviewers' queue."""

    def work(state: State) -> list[approvals.HeldCall]:
        withdrawn = []
        if state.session.count(approvals.PENDING) and state.session.count(_RECORDS):
            for key, approval in list(state.session.view(_Waiting).approvals.items()):
                state.session.delete(_RECORDS, key)
                with suppress(ApprovalError):
                    withdrawn.append(approvals.take(state, approval, float("-inf")))
        return withdrawn

    if known is None or known.session.count(approvals.PENDING):
        for held in transact(session, work):
            lapses = held.asked + session.guard.policy.approvals.wait
            session.guard.emit("withdraw", session.id, tool=held.tool, approval=held.id, ends_wait=lapses)
