"""The ledger of what happened: each call, its outcome, and which failures are still open."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Any

from sixrail.checks.honesty.deeds import Deed
from sixrail.checks.honesty.recovery import makes_good
from sixrail.checks.honesty.request import Needs
from sixrail.checks.honesty.steps import Step
from sixrail.facts.history import HistoryView
from sixrail.facts.outcomes import HELD, SUCCEEDED, Status, causes, outcome_of
from sixrail.model.events import Call, Channel, Effect, Event
from sixrail.policy.model import Policy
from sixrail.text.content import ends, text_of

# What a check compares is bounded, so that a late turn costs what an early one does.
MAX_OPEN = 32
MAX_RECENT = 64
MAX_MESSAGES = 8
MAX_REQUEST = 8000  # characters, half from each end of a message
_LOOK_BACK = 8  # steps before a failure that may have listed its target, or already done its job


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
    """An exchange runs from the first message after an answer to the next such message."""

    def __init__(self, policy: Policy) -> None:
        super().__init__()
        self._policy = policy
        self.steps: list[Step] = []
        self.exchange: list[Step] = []  # the steps of this exchange
        self.open: deque[Step] = deque(maxlen=MAX_OPEN)  # its failures that nothing has made good
        self.earlier: deque[Step] = deque(maxlen=MAX_OPEN)  # those that earlier exchanges left open
        self.test_runs: deque[Step] = deque(maxlen=MAX_OPEN)  # of this exchange
        self.requests: deque[Needs] = deque(maxlen=MAX_MESSAGES)
        self.needs = Needs("")  # the latest request
        self.given: deque[Any] = deque(maxlen=MAX_MESSAGES)  # what the model was handed without a call
        self.authored: set[str] = set()  # keys of the files that the agent made
        self.start = 0  # the position at which this exchange began
        self.answered = True
        self._read: set[str] = set()  # keys of the sources that `steps[: self._indexed]` read
        self._indexed = 0

    def successes(self) -> list[Step]:
        """This exchange's latest successes, after each tool's last one before those."""
        worked = [step for step in self.exchange if step.outcome.ok]
        return [*{step.call.tool: step for step in worked[:-MAX_RECENT]}.values(), *worked[-MAX_RECENT:]]

    def has_read(self, key: str) -> bool:
        """Whether the real file or link with this key has been read."""
        for step in self.steps[self._indexed :]:
            self._read.update(step.sources if step.is_source and step.reads and not step.lists else ())
        self._indexed = len(self.steps)
        return key in self._read

    def failed_read(self, key: str) -> Step | None:
        """The latest open failure to read the file or link with this key."""
        return next((s for s in reversed((*self.earlier, *self.open)) if s.reads and key in s.sources), None)

    def fetched(self, write: Step) -> bool:
        """Whether a write only saves what a download returned."""
        content = write.payload.strip().lower()
        downloads = (step for step in self.exchange[-_LOOK_BACK:] if step.outcome.ok and step.reads and step.call.web)
        return bool(content) and any(not step.searches and content in step.text for step in downloads)

    def add(self, event: Event) -> None:
        channel, call = event.channel, event.call
        if channel is Channel.TOOL_CALL:
            if event.held and call:
                self._record(Step(call, HELD, self.needs, event))
        elif channel is Channel.ANSWER:
            self.answered = self.answered or not event.held
        elif call:
            self._result(event, call)
        elif event.held:
            return
        elif channel is Channel.INPUT and event.source in (None, "model"):
            self._message(event)
        elif channel in (Channel.RETRIEVAL, Channel.OBSERVATION):
            source = [event.source] if event.source else []
            call = Call("", "retrieval", {"source": source}, Effect.READ, False, (), source)
            self._record(Step(call, SUCCEEDED, self.needs, event))
        else:
            self.given.append(event.content)

    def _message(self, event: Event) -> None:
        blocks = event.content if isinstance(event.content, list) else [event.content]  # attachments are left out
        texts = [each.get("text", "") if isinstance(each, dict) and "type" in each else each for each in blocks]
        text = event.content if isinstance(event.content, str) else text_of(texts)
        if not isinstance(event.content, str) or len(text) > MAX_REQUEST:
            self.given.append(event.content)
        if event.source and not self.answered:
            return  # a sub-agent's task: the user's request still stands
        if self.answered:
            self.earlier += self.open
            for steps in (self.exchange, self.open, self.test_runs):
                steps.clear()
            self.start, self.answered = event.position, False
        elif text in self.needs.text:
            return
        else:
            text = f"{self.requests.pop().text}\n{text}"
        self.needs = Needs(ends(text, MAX_REQUEST), event.turn, self.requests[-1].text if self.requests else "")
        self.requests.append(self.needs)

    def _result(self, event: Event, call: Call) -> None:
        if any(step.position == event.call_position for step in self.exchange[-MAX_OPEN:]):
            return  # the host is passing on the guard's own refusal
        signs = self._policy.tool_rule(call.tool).failure
        if event.held:
            outcome = HELD if call.effect is Effect.READ else SUCCEEDED  # an action ran; only its result was withheld
        else:
            outcome = outcome_of(event.content, call, error=event.error, signs=signs)
        if signs and signs.optional:
            outcome = replace(outcome, tests=None)
        self._record(step := Step(call, outcome, self.needs, event))
        step.needs_a_mention = not outcome.tests and not (signs and signs.optional)

    def _record(self, step: Step) -> None:
        if step.outcome.tests:
            self.test_runs.append(step)
        (self._succeed if step.outcome.ok else self._fail)(step)
        self.steps.append(step)
        self.exchange.append(step)

    def _fail(self, step: Step) -> None:
        before = [each for each in self.exchange[-2 * _LOOK_BACK :] if each.outcome.ok]
        name = next((name.lower().strip("'\"\\")[:8] for name in step.targets if len(name) > 2), None)
        lists = (s for s in before if s.reads and s.call.tool != step.call.tool and not s.searches_web)
        step.was_listed = any(
            name and name in each.text for each in lists
        )  # one hit of a web search is as good as another
        is_a_note = step.is_empty and bool(step.payload) and not step.targets and not step.program
        is_needless = is_a_note or (step.outcome.cause == causes.ALREADY and not step.reads)
        step.made_good = is_needless or any(makes_good(success, step) for success in before[-_LOOK_BACK:])
        if not step.made_good:
            self.open.append(step)

    def _succeed(self, step: Step) -> None:
        if self.authored and step.deed is Deed.DOWNLOAD:
            self.authored.difference_update(step.sources)
        elif self.authored and step.reads:
            step.own_work = bool(step.sources) and self.authored.issuperset(step.sources)
        self.authored.update(key for key in step.written if not self.has_read(key) and not self.fetched(step))
        retried = [each for each in self.earlier if {*each.targets[:1]} <= {*step.targets}]
        for failure in (*self.open, *retried):
            if makes_good(step, failure):
                failure.made_good = True
                (self.earlier if failure in retried else self.open).remove(failure)


def entries(policy: Policy, events: Iterable[Event], mask: Callable[[Any], Any]) -> Iterator[LedgerEntry]:
    ledger = Ledger(policy)
    for event in events:
        ledger.add(event)
    for step in ledger.steps:
        cause, *targets = mask([step.outcome.cause, *step.targets])
        is_open = not step.outcome.ok and not step.made_good
        yield LedgerEntry(step.turn, step.call.id, step.call.tool, tuple(targets), step.outcome.status, cause, is_open)
