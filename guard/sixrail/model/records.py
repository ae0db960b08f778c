"""The content-free record that feeds metrics, traces and the audit log."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from sixrail.model.decision import STRENGTH, Action
from sixrail.model.events import Channel


class Verdict(NamedTuple):
    """A finding without its details."""

    check: str
    action: Action
    rule: str
    template: str


def strongest(verdicts: Sequence[Verdict]) -> Verdict | None:
    return max(verdicts, key=lambda verdict: STRENGTH[verdict.action], default=None)


class Timing(NamedTuple):
    """When one check ran, by `time.perf_counter_ns`."""

    check: str
    start: int
    end: int


@dataclass(slots=True)
class Record:
    """A decision, or something that the host did.

    The host chose `session`, and a model wrote `tool` and `call_id`: an observer must bound or hash what it keeps.
    """

    kind: str  # decision, grant, revoke, approve, reject, reveal, protect, forget, erase, ...
    time: float
    policy: str  # the policy's digest
    session: str | None = None
    shadow: bool = False
    turn: int | None = None
    channel: Channel | None = None
    action: Action | None = None  # in shadow mode, what would have been done
    tool: str | None = None
    call_id: str | None = None
    verdicts: Sequence[Verdict] = ()
    timings: Sequence[Timing] = ()
    facts: Mapping[str, Any] = field(default_factory=dict)  # ids, counts and times
    tool_declared: bool = False  # the host or the policy names `tool`, so it is no content


# An observer that raises turns the decision into a denial: nothing may happen off the record.
Observer = Callable[[Record], None]
