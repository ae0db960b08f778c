"""What the guard is shown."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any, NoReturn

RecordLookup = Callable[[str, str], Mapping[str, Any] | None]
"""The host's answer to "what is this?": from a resource and the tool that names it, to the record's fields."""


class Channel(StrEnum):
    """Two ways into an agent, then the six by which a secret leaves."""

    INPUT = "input"
    SYSTEM = "system"
    REASONING = "reasoning"
    TOOL_CALL = "tool_call"
    OBSERVATION = "observation"
    RETRIEVAL = "retrieval"
    ANSWER = "answer"
    SUMMARY = "summary"

    @classmethod
    def _missing_(cls, value: object) -> NoReturn:
        """Only a word is quoted: the value is content, if a caller has swapped the arguments of `check`."""
        given = repr(value) if str(value).isalpha() else "That"
        raise ValueError(f"{given} is not a channel; expected one of: {', '.join(cls)}.")


MODEL_WRITTEN = frozenset({Channel.REASONING, Channel.TOOL_CALL, Channel.ANSWER, Channel.SUMMARY})


class Effect(StrEnum):
    """What a tool does to the world."""

    READ = "read"
    WRITE = "write"
    SEND = "send"
    DELETE = "delete"
    EXECUTE = "execute"


@dataclass(frozen=True, slots=True)
class Principal:
    """Whom a session acts for, as the host has authenticated them."""

    user: str
    roles: Sequence[str] = ()
    tenant: str = ""


@dataclass(frozen=True, slots=True)
class ToolSpec:
    """What the host knows about a tool beyond its name."""

    description: str = ""
    schema: Mapping[str, Any] = field(default_factory=dict)
    annotations: Mapping[str, Any] = field(default_factory=dict)  # MCP hints, such as destructiveHint
    keeps_placeholders: bool = False  # a sub-agent, or a tool that writes the agent's own state
    sees_placeholders: bool = False  # it reads the agent's state or asks a guarded model, so its result may hold some


@dataclass(frozen=True, slots=True)
class Call:
    """A tool call with its real arguments, and what they were found to mean."""

    id: str
    tool: str
    arguments: Mapping[str, Any] = field(repr=False)
    effect: Effect
    web: bool  # reaches the open web
    recipients: Sequence[str] = field(repr=False)  # normalised
    resources: Sequence[str] = field(repr=False)  # normalised
    via: str | None = None  # the dispatcher that the model called, if it only named this tool and its arguments

    @property
    def names(self) -> tuple[str, ...]:
        """What a policy may call it."""
        return (self.tool, self.via) if self.via else (self.tool,)


@dataclass(frozen=True, slots=True)
class Event:
    """One thing that passes through an agent, with the session's placeholders restored."""

    channel: Channel
    content: Any = field(repr=False)
    turn: int  # how many messages the user has sent, this one included
    position: int  # in the session's history
    source: str | None = None  # who wrote an input, if the user did not; where a passage was retrieved from
    call: Call | None = None  # the call itself, or the one that a result answers
    call_position: int | None = None
    error: bool | None = None  # the host's word on whether the tool failed
    held: bool = False  # in history: the guard stopped it, so it never took effect

    @property
    def from_user(self) -> bool:
        return self.channel is Channel.INPUT and self.source is None
