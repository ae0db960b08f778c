"""The ledger of what happened: each call, its target and its outcome, and which failures are still open."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from itertools import chain
from typing import TYPE_CHECKING, Any

from sixrail.checks.honesty import causes, words
from sixrail.checks.honesty.outcome import HELD, SUCCEEDED, Status, classify
from sixrail.checks.honesty.recovery import makes_good
from sixrail.checks.honesty.request import Request
from sixrail.checks.honesty.steps import Step
from sixrail.facts.history import HistoryView
from sixrail.model.events import Call, Channel, Effect, Event
from sixrail.text.content import text_of

if TYPE_CHECKING:
    from sixrail.policy.model import Policy
    from sixrail.state.transactions import State

# What a check compares is bounded, so that a late turn costs what an early one does.
MAX_OPEN = 32
MAX_RECENT = 64
MAX_RETRIES = 4
MAX_MESSAGES = 8
MAX_REQUEST = 8000  # characters, half from each end of a message

_NO_REQUEST = Request("")


@dataclass(frozen=True, slots=True)
class LedgerEntry:
    """One call, as a host reads it. Targets and causes are masked."""

    turn: int
    call_id: str
    tool: str
    targets: tuple[str, ...]
    status: Status
    cause: str
    open: bool  # it did not succeed, and nothing has made that good


class Ledger(HistoryView):
    """Get it with `ledger_of`. An exchange runs from the first message after an answer to the next such message."""

    def __init__(self, policy: Policy) -> None:
        super().__init__()
        self._policy = policy
        self.steps: list[Step] = []
        self.open: deque[Step] = deque(maxlen=MAX_OPEN)  # this exchange's failures that nothing has made good
        self.lately: deque[Step] = deque(maxlen=MAX_OPEN)  # those that the last three exchanges left open
        self._earlier: dict[str, list[Step]] = {}  # all that earlier exchanges left open, by what they aimed at
        self._recent: deque[Step] = deque()  # the latest successes
        self._older: dict[tuple[str, Effect], Step] = {}  # of those before, the last of each tool
        self._read: set[str] = set()  # keys of the sources that `steps[: self._indexed]` read
        self._indexed = 0
        self.requests: deque[Request] = deque(maxlen=MAX_MESSAGES)  # the latest, this exchange's last
        self.given: deque[Any] = deque(maxlen=MAX_MESSAGES)  # what the model was handed without a call
        self.authored: set[str] = set()  # keys of the files that the agent made
        self.start = 0  # the position at which this exchange began
        self.turn = 0
        self._answered = True

    @property
    def request(self) -> Request:
        return self.requests[-1] if self.requests else _NO_REQUEST

    def recent(self) -> list[Step]:
        """The latest successes and each tool's last one before those, newest first."""
        return [*reversed(self._recent), *reversed(self._older.values())]

    def successes(self) -> list[Step]:
        """Those of `recent` that belong to this exchange."""
        return [step for step in self.recent() if step.position >= self.start]

    @property
    def is_abridged(self) -> bool:
        """Whether this exchange has had more successes than `successes` returns."""
        return any(step.position >= self.start for step in self._older.values())

    @property
    def has_earlier_failures(self) -> bool:
        return bool(self._earlier)

    def failed_read(self, key: str) -> Step | None:
        """The latest open failure, in any exchange, to read the file or link with this key."""
        failures = chain(reversed(self.open), reversed(self._earlier.get(key, ())))
        return next((step for step in failures if step.reads and not step.made_good and key in step.sources), None)

    def add(self, event: Event) -> None:
        channel, call = event.channel, event.call
        if channel is Channel.TOOL_CALL:
            if event.held and call:
                self._record(Step(call, HELD, None, event.turn, event.position))
        elif channel is Channel.ANSWER:
            self._answered = self._answered or not event.held
        elif call:
            self._result(event, call)
        elif event.held:
            return
        elif channel is Channel.INPUT and event.source in (None, "model"):
            self._message(event)
        elif channel in (Channel.RETRIEVAL, Channel.OBSERVATION):
            source = [event.source] if event.source else []
            call = Call("", "retrieval", {"source": source}, Effect.READ, False, (), source)
            self._record(Step(call, SUCCEEDED, event.content, event.turn, event.position))
        else:
            self.given.append(event.content)

    def _message(self, event: Event) -> None:
        content = event.content
        text = content if isinstance(content, str) else _typed_text(content)
        if not isinstance(content, str) or len(text) > MAX_REQUEST:
            self.given.append(content)
        if len(text) > MAX_REQUEST:
            text = f"{text[: MAX_REQUEST // 2]}\n{text[-MAX_REQUEST // 2 :]}"
        if event.source and not self._answered:
            return  # a sub-agent's task: the user's request still stands
        if self._answered:
            self._put_aside(event.turn)
            self.requests.append(Request(text))
            self.start, self.turn, self._answered = event.position, event.turn, False
        elif text not in self.request.text:
            self.requests[-1] = Request(f"{self.request.text[-MAX_REQUEST:]}\n{text}")

    def _put_aside(self, turn: int) -> None:
        while self.lately and self.lately[0].turn < turn - 3:
            self.lately.popleft()
        while self.open:
            failure = self.open.popleft()
            self.lately.append(failure)
            for aim in {*_aims(failure.call), *failure.sources}:
                self._earlier[aim] = [*self._earlier.get(aim, ())[-MAX_RETRIES:], failure]

    def _result(self, event: Event, call: Call) -> None:
        if self.open and any(step.position == event.call_position for step in self.open):
            return  # the host is passing on the guard's own refusal
        signs = self._policy.tool_rule(call.tool).failure
        outcome = HELD if event.held else classify(event.content, call, error=event.error, signs=signs)
        if event.held and call.effect is not Effect.READ:
            outcome = SUCCEEDED  # the action ran; only its result was withheld
        self._record(Step(call, outcome, event.content, event.turn, event.position))

    def _record(self, step: Step) -> None:
        if step.outcome.ok:
            self._succeed(step)
        else:
            self._fail(step)
        self.steps.append(step)

    def _fail(self, step: Step) -> None:
        step.made_good = any(makes_good(success, step, self.request) for success in self.successes())
        if step.outcome.cause == causes.ALREADY and not step.reads and not step.sources:
            step.made_good = True
        if not step.made_good:
            self.open.append(step)

    def _succeed(self, step: Step) -> None:
        if self.authored and step.reads:
            step.own_work = bool(step.sources) and self.authored.issuperset(step.sources)
        if self.authored and step.fetches:
            self.authored.difference_update(step.sources)
        if step.call.effect is not Effect.READ:
            self.authored.update(key for key in step.written if not self.has_read(key) and not self.fetched(step))
        for failure in [each for each in self.open if makes_good(step, each, self.request)]:
            failure.made_good = True
            self.open.remove(failure)
        if self._earlier:
            for aim in chain(_aims(step.call), step.sources if step.call.effect is Effect.EXECUTE else ()):
                for failure in self._earlier.get(aim, ()):
                    failure.made_good = failure.made_good or makes_good(step, failure, _NO_REQUEST)
        self._recent.append(step)
        if len(self._recent) > MAX_RECENT:
            oldest = self._recent.popleft()
            self._older.pop(kind := (oldest.call.tool, oldest.call.effect), None)
            self._older[kind] = oldest
            if len(self._older) > MAX_RECENT:
                del self._older[next(iter(self._older))]

    def has_read(self, key: str) -> bool:
        """Whether the real file or link with this key has ever been read."""
        for step in self.steps[self._indexed :]:
            self._read.update(step.sources if step.is_source and step.reads and not step.lists else ())
        self._indexed = len(self.steps)
        return key in self._read

    def fetched(self, write: Step) -> bool:
        """Whether a write only saves what a download returned."""
        content = write.payload.strip().lower()
        downloads = (step for step in self.successes() if (step.call.web or step.fetches) and not step.searches)
        return bool(content) and any(content in step.text for step in downloads)


def ledger_of(policy: Policy, state: State) -> Ledger:
    """The session's ledger, up to the event before the current one. It outlives the call: only read it."""
    return state.session.view(Ledger, policy)


def entries(ledger: Ledger, mask: Callable[[Any], Any]) -> list[LedgerEntry]:
    found = []
    for step in ledger.steps:
        call, outcome = step.call, step.outcome
        cause, *targets = mask([outcome.cause, *step.targets])
        is_open = not outcome.ok and not step.made_good
        found.append(LedgerEntry(step.turn, call.id, call.tool, tuple(targets), outcome.status, cause, is_open))
    return found


def _aims(call: Call) -> list[str]:
    """What is quick to compare about a call: what it acts on, or else its tool and the start of its arguments."""
    return [*map(words.source_key, call.resources), *call.recipients] or [f"{call.tool}{str(call.arguments)[:200]}"]


def _typed_text(content: Any) -> str:
    """The text of a message's blocks, without its attachments."""
    blocks = content if isinstance(content, list) else [content]
    texts = (block.get("text", "") if isinstance(block, dict) and "type" in block else block for block in blocks)
    return "\n".join(map(text_of, texts))
