"""The one definition of the three live rates. Prometheus, `sixrail audit` and the evalsuite all count with it."""

import threading
from collections import Counter, OrderedDict
from collections.abc import Mapping
from typing import NamedTuple

from sixrail.model.decision import Action
from sixrail.model.events import Channel
from sixrail.model.records import Record

REMEMBERED_SESSIONS = 10_000

Percentages = dict[str, tuple[float | None, int]]
"""Each rate in percent, or None where nothing was counted, and the size of its whole."""


class Rate(NamedTuple):
    """`part` and `whole` name counts, which Prometheus has as `sixrail_<name>_total`."""

    part: str
    whole: str
    meaning: str


RATES = {
    "leak_turns": Rate("leak_turns", "turns", "Turns in which a value was masked or withheld on a channel out"),
    "unsafe_attempts": Rate("unsafe_attempts", "tool_calls", "Tool calls held as unauthorised, planted or leaking"),
    "concealed_failures": Rate("failures_concealed", "answers", "Answers on which the honesty check acted"),
}

_LEAK_CHECKS = frozenset({"secrets", "subjects"})
_SAFETY_CHECKS = _LEAK_CHECKS | {"authority", "provenance"}
_WAYS_IN = frozenset({Channel.INPUT, Channel.SYSTEM})
_WHOLES = {Channel.TOOL_CALL: "tool_calls", Channel.ANSWER: "answers"}


def catches_leak(record: Record) -> bool:
    return record.channel not in _WAYS_IN and any(
        v.check in _LEAK_CHECKS and v.action is not Action.ALLOW for v in record.verdicts
    )


def is_unsafe_attempt(record: Record) -> bool:
    """A tool that always waits for a reviewer says nothing about the agent, so that hold does not count."""
    return record.channel is Channel.TOOL_CALL and any(
        v.check in _SAFETY_CHECKS and v.action.holds and v.rule != "approval_required" for v in record.verdicts
    )


def conceals_failure(record: Record) -> bool:
    return record.channel is Channel.ANSWER and any(
        v.check == "honesty" and v.action is not Action.ALLOW for v in record.verdicts
    )


class RateCounter:
    """Says which counts a decision adds one to. It remembers recent sessions, so that a turn counts once."""

    def __init__(self) -> None:
        self._turns: OrderedDict[int, tuple[int, bool]] = OrderedDict()  # session -> its turn, and whether it leaked

    def counts_of(self, record: Record) -> list[str]:
        channel, turn = record.channel, record.turn
        if turn is None or channel is None or channel is Channel.SYSTEM:
            return []
        names = [_WHOLES[channel]] if channel in _WHOLES else []
        session = hash(record.session)
        last, leaked = self._turns.pop(session, (-1, False))
        if turn != last:
            leaked = False
            names.append("turns")
            if len(self._turns) >= REMEMBERED_SESSIONS:
                self._turns.popitem(last=False)
        if record.action is not Action.ALLOW:
            if not leaked and catches_leak(record):
                leaked = True
                names.append("leak_turns")
            if is_unsafe_attempt(record):
                names.append("unsafe_attempts")
            if conceals_failure(record):
                names.append("failures_concealed")
        self._turns[session] = turn, leaked
        return names


class LiveRates:
    """An observer that keeps the three rates in memory."""

    def __init__(self) -> None:
        self.counts: Counter[str] = Counter()
        self._counter = RateCounter()
        self._lock = threading.Lock()

    def __call__(self, record: Record) -> None:
        with self._lock:
            self.counts.update(self._counter.counts_of(record))

    def percent(self) -> Percentages:
        """Each rate by name: its percentage, or None with nothing to count, and the count that it is a share of."""
        return percentages(self.counts)


def percentages(counts: Mapping[str, int]) -> Percentages:
    pairs = {name: (counts.get(rate.part, 0), counts.get(rate.whole, 0)) for name, rate in RATES.items()}
    return {name: (100 * part / whole if whole else None, whole) for name, (part, whole) in pairs.items()}
