"""Rewrite a growing list of messages without going over the old ones again, unless one of them has been edited."""

from collections.abc import Callable, Hashable
from itertools import repeat
from operator import itemgetter
from typing import Any

from langchain_core.messages import BaseMessage

Change = Callable[[int], list[BaseMessage] | None]  # what stands in for the message at an index; None keeps it

_KEPT = 16  # a session's agent, its sub-agents and its summariser each have their own lists


def rewrite(
    notes: dict[Hashable, Any], messages: list[BaseMessage], change: Change, prepare: Callable[[int], object] = bool
) -> list[BaseMessage]:
    """The changed messages. `prepare` is told the index at which the new ones start."""
    if not messages:
        return messages
    # Two never count as old: a system prompt, which may be new each time, and the newest message, whose calls
    # middleware may yet edit. A result does, since what became of its call depends on it.
    first = int(len(messages) > 1 and messages[0].type == "system")
    end = len(messages) - (messages[-1].type != "tool")
    key, marks = (first, messages[first].id), _marks(messages[first:end])
    before, changes = notes.pop(key, ([[]], {}))  # out of the reach of other threads, and gone if `change` raises
    count = len(before[0])
    if [column[:count] for column in marks] != before:
        count, changes = 0, {}
    prepare(first + count)
    changes |= {index: new for index in range(first + count, len(messages)) if (new := change(index)) is not None}
    result, done = (change(0) or messages[:1]) if first else [], first
    for index, replacement in changes.items():
        result += messages[done:index]
        result += replacement
        done = index + 1
    changes.pop(end, None)
    notes[key] = marks, changes
    for oldest in list(notes)[:-_KEPT]:
        notes.pop(oldest, None)
    return result + messages[done:]


def _marks(messages: list[BaseMessage]) -> list[list[Any]]:
    """What an edit is known by. Other fields may hold objects that are dear or impossible to compare."""
    fields = list(map(vars, messages))
    calls = map(dict.get, fields, repeat("tool_calls"))
    return [list(map(itemgetter("id"), fields)), list(map(itemgetter("content"), fields)), list(calls)]
