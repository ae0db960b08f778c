"""What the guard answers."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any, NamedTuple

from sixrail.model.weights import Weighing


class Action(StrEnum):
    """From weakest to strongest."""

    ALLOW = "allow"
    REDACT = "redact"
    ANNOTATE = "annotate"
    ASK = "ask"
    DENY = "deny"

    @property
    def holds(self) -> bool:
        """Whether it stops the event."""
        return self is Action.ASK or self is Action.DENY


STRENGTH = {action: rank for rank, action in enumerate(Action)}


class Explanation(NamedTuple):
    """Why a check acted, for the person who reviews it. It is masked, and goes to neither the model nor telemetry."""

    sentence: str = ""  # the text that best accounts for the event
    source: str = ""  # where that text was read
    signs: tuple[str, ...] = ()  # what weighed most, in plain words
    allow: str = ""  # a line of YAML that would let it through


@dataclass(frozen=True, slots=True)
class Finding:
    """One check's verdict on an event. A finding that allows is only counted.

    `rule` and `template` hold no content, so they can go to telemetry. Whatever came from the conversation goes
    in `details`, which fill the template's `{names}`; they and `notice` are masked before anyone sees them.
    """

    check: str
    action: Action
    rule: str
    template: str
    details: Mapping[str, str] = field(default_factory=dict)
    notice: str | None = None  # added to annotated content; put in the place of denied content
    explanation: Explanation | None = None

    @property
    def reason(self) -> str:
        """The template, filled in."""
        return self.template.format_map(self.details) if self.details else self.template


@dataclass(frozen=True, slots=True)
class Decision:
    """The strongest finding on an event, and the content as it may go on.

    In shadow mode `action` is always `allow`, `content` is untouched, and `findings` say what would have been done.
    """

    action: Action
    content: Any
    arguments: dict[str, Any] | None = field(default=None, repr=False)
    check: str | None = None
    rule: str | None = None
    reason: str | None = None
    notice: str | None = None  # also the end of `content`, unless that is structured
    approval: str | None = None  # the id that `Session.approve` and `Session.reject` take
    findings: tuple[Finding, ...] = field(default=(), repr=False)
    weighings: Sequence[Weighing] = field(default=(), repr=False)  # each use of a fitted model, acted on or not

    @property
    def held(self) -> bool:
        """Whether the action is `ask` or `deny`."""
        return self.action.holds

    @property
    def tool_error(self) -> str:
        """What to tell the model in place of a held call's result."""
        if made_up := next((each for each in self.findings if each.rule == MADE_UP), None):
            return f"{NOT_RUN} {made_up.reason}"
        if self.action is Action.ASK:
            advice = (
                "ask the user to confirm it"
                if user_decides(self.findings)
                else "tell the user that it waits for approval"
            )
            return f"{NOT_RUN} {self.reason} Do not try another way: {advice}."
        return f"{NOT_RUN} {self.reason}"


def user_decides(findings: Sequence[Finding]) -> bool:
    """Whether the user's own word lifts every hold among these findings."""
    holds = (each for each in findings if each.action.holds)
    return all(
        each.action is Action.ASK and (each.check == "provenance" or each.rule == UNNAMED_SITE) for each in holds
    )


UNNAMED_SITE = "unnamed_site"  # the one rule about secrets that the user can lift
MADE_UP = "made_up_value"  # the rule of a hold that the model can lift itself, by calling again
NOT_RUN = "Error: the guard did not run this call."
