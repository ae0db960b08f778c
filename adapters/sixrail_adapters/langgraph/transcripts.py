"""Rewrite a growing list of messages, going back only to those that needed it before.

An old message may have been edited since it was passed, so the old ones are compared with what they were. That is
left out within a *lineage*: a stretch of a thread in which nothing but this process's guarded model, tools and input
has touched it.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import repeat
from operator import attrgetter, itemgetter
from typing import Any

from langchain_core.messages import BaseMessage

Change = Callable[[int], list[BaseMessage] | None]  # what stands in for the message at an index; None keeps it
Marks = tuple[list[Any], list[Any], list[Any]]  # each message's id, content and calls

_KEPT = 16  # a session's agent, its sub-agents and its summariser each have their own lists
_FIELDS, _ID, _CONTENT = attrgetter("__dict__"), itemgetter("id"), itemgetter("content")
_STEPS_AFTER = {"tool": 2, "human": 3}  # LangGraph's steps from one model call to the next, by the last message


def _marks(messages: list[BaseMessage]) -> Marks:
    """What an edit is known by. Other fields may hold objects that are dear or impossible to compare."""
    fields = list(map(_FIELDS, messages))
    return list(map(_ID, fields)), list(map(_CONTENT, fields)), list(map(dict.get, fields, repeat("tool_calls")))


@dataclass(slots=True)
class _Passed:
    marks: Marks = field(default_factory=lambda: ([], [], []))
    changed: list[int] = field(default_factory=list)
    lineage: object = None

    def begins(self, messages: list[BaseMessage], first: int, limit: int, lineage: object) -> bool:
        ids = self.marks[0]
        end = first + len(ids)
        if end > limit or (ids and messages[end - 1].id != ids[-1]):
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
        changed, done, start = [], 0, first + len(passed.marks[0])
        for index in (*range(first), *passed.changed, *range(start, len(messages))):
            if (replacement := change(index)) is not None:
                result += messages[done:index]
                result += replacement
                if first <= index < end:
                    changed.append(index)
                done = index + 1
        for column, added in zip(passed.marks, _marks(messages[start:end]), strict=True):
            column += added
        passed.changed, passed.lineage = changed, lineage
        self._passed[key] = passed
        if len(self._passed) > _KEPT:
            self._passed = dict(list(self._passed.items())[1:])
        if not done:
            return messages
        result += messages[done:]
        return result
