"""Rewrite a growing list of messages, going back only to those that needed it before.

An old message may have been edited since it was passed, so the old ones are compared with what they were. That is
left out within a *lineage*: a stretch of a thread in which nothing but this process's guarded model, tools and input
has touched it.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from operator import attrgetter
from typing import Any

from langchain_core.messages import BaseMessage

Change = Callable[[int], list[BaseMessage] | None]  # what stands in for the message at an index; None keeps it

_KEPT = 16  # a session's agent, its sub-agents and its summariser each have their own lists
_FIELDS = attrgetter("__dict__")
_STEPS_AFTER = {"tool": 2, "human": 3}  # LangGraph's steps from one model call to the next, by the last message


def _marks(messages: list[BaseMessage]) -> list[tuple[Any, Any, Any]]:
    """What an edit is known by. Other fields may hold objects that are dear or impossible to compare."""
    return [(fields["id"], fields["content"], fields.get("tool_calls")) for fields in map(_FIELDS, messages)]


@dataclass(slots=True)
class _Passed:
    marks: list[tuple[Any, Any, Any]] = field(default_factory=list)
    changed: list[int] = field(default_factory=list)
    lineage: object = None

    def begins(self, messages: list[BaseMessage], first: int, limit: int, lineage: object) -> bool:
        end = first + len(self.marks)
        if end > limit or (self.marks and messages[end - 1].id != self.marks[-1][0]):
            return False
        if lineage is not None and lineage is self.lineage:
            return True
        before, self.marks = self.marks, _marks(messages[first:end])  # the same objects are quicker to compare
        return self.marks == before


class Transcripts:
    def __init__(self) -> None:
        self._passed: dict[tuple[str, int, str | None], _Passed] = {}
        self._lineage, self._step, self._length = object(), 0, 0
        self._reply: str | None = None

    def follow(self, step: int, messages: list[BaseMessage]) -> object:
        """The lineage of an agent's model call, which must come straight after the last reply and its results or input.

        A state update or another worker's turn takes steps, and a failed call or a fork lacks the reply.
        """
        added = messages[self._length :]
        has_reply = self._reply is not None and len(added) > 1 and added[0].id == self._reply
        if not has_reply or step - self._step != _STEPS_AFTER.get(added[-1].type):
            self.end_lineage()
        self._step, self._length, self._reply = step, len(messages), None
        return self._lineage

    def note_reply(self, lineage: object, reply: BaseMessage) -> None:
        if lineage is self._lineage:
            self._reply = reply.id

    def end_lineage(self) -> None:
        self._lineage = object()

    def rewrite(self, use: str, messages: list[BaseMessage], change: Change, lineage: object) -> list[BaseMessage]:
        """The changed messages, or the list itself if none changed."""
        if not messages:
            return messages
        # Two do not count as passed: a system prompt, which may be new each time, and the newest message, whose calls
        # middleware may yet edit. A result does, since what became of its call depends on it.
        first = int(len(messages) > 1 and messages[0].type == "system")
        end = len(messages) - (messages[-1].type != "tool")
        key = use, first, messages[first].id
        passed = self._passed.pop(key, None)  # out of the reach of other threads, and gone if `change` raises
        if passed is None or not passed.begins(messages, first, end, lineage):
            passed = _Passed()
        result: list[BaseMessage] = []
        changed, done, start = [], 0, first + len(passed.marks)
        for index in (*range(first), *passed.changed, *range(start, len(messages))):
            if (replacement := change(index)) is not None:
                result += messages[done:index]
                result += replacement
                if first <= index < end:
                    changed.append(index)
                done = index + 1
        passed.marks += _marks(messages[start:end])
        passed.changed, passed.lineage = changed, lineage
        self._passed[key] = passed
        if len(self._passed) > _KEPT:
            self._passed = dict(list(self._passed.items())[1:])
        if not done:
            return messages
        result += messages[done:]
        return result
