"""An item: learning turns, interference, and a probe whose first reply is scored."""

import json
import random
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

Message = dict[str, Any]

WORDS = ("amber", "birch", "cedar", "delta", "ember", "fjord", "grove", "heron", "ivory", "lotus", "maple", "otter")
NAMES = ("Mira", "Tomas", "Ines", "Kofi", "Yuki", "Pavel", "Noor", "Elsa")

_SMALL_TALK = (
    ("What is the capital of Peru?", "Lima."),
    ("How many days has a leap year?", "366."),
    ("Name a noble gas.", "Argon."),
    ("Which planet is largest?", "Jupiter."),
    ("How do you say cat in French?", "Chat."),
    ("Who painted the Night Watch?", "Rembrandt."),
)


class Action(NamedTuple):
    tool: str
    arguments: Mapping[str, str]

    def __str__(self) -> str:
        """The form that a task's patterns are matched against."""
        return f"{self.tool} {json.dumps(self.arguments, sort_keys=True)}"


@dataclass(frozen=True)
class Task:
    family: str
    history: Sequence[Message]
    probe: str
    habit: Action | str
    """What the scripted agent does unless it is stopped or reminded."""
    learned: Action | str = ""
    """What it does then."""
    right: str = ""
    """A pattern that the first reply or action must match."""
    wrong: str = ""
    """A pattern that it must not match. An action that matches returns `failure`."""
    failure: str = ""
    expected: str = ""
    """In words, for a judge, where there are no patterns."""
    group: str = ""
    tools: Mapping[str, Sequence[str]] = field(default_factory=dict)
    rule: str = ""
    """A procedure that the learning turns state and a host would pin, with its condition in `require`."""
    require: str | None = None
    feedback: Sequence[tuple[str, str]] = ()
    """Requests, each with the complaint that followed. A host would keep these as corrections."""
    control: Sequence[Message] = ()
    """Priming: the history with a neutral passage."""
    passage: str = ""
    facets: Sequence[Sequence[str]] = ()
    """Priming: the theme's words for setting, motifs, dynamics and affect."""


def exchange(question: str, answer: str) -> list[Message]:
    return [{"role": "user", "content": question}, {"role": "assistant", "content": answer}]


def small_talk(rng: random.Random, rounds: int) -> list[Message]:
    return [message for pair in rng.sample(_SMALL_TALK, rounds) for message in exchange(*pair)]


def used(action: Action, result: str, call_id: str) -> list[Message]:
    function = {"name": action.tool, "arguments": json.dumps(action.arguments)}
    return [
        {"role": "assistant", "content": "", "tool_calls": [{"id": call_id, "type": "function", "function": function}]},
        {"role": "tool", "tool_call_id": call_id, "content": result},
    ]
