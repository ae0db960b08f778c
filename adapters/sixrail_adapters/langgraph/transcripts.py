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
_ID, _CONTENT = attrgetter("id"), attrgetter("content")
_AFTER_TOOLS, _AFTER_INPUT = 2, 3  # LangGraph's steps from one model call to the next


@dataclass(slots=True)
class _Passed:
    ids: list[Any] = field(default_factory=list)
    contents: list[Any] = field(default_factory=list)
    changed: list[int] = field(default_factory=list)
    lineage: object = None

    def begins(self, messages: list[BaseMessage], lineage: object) -> bool:
        count = len(self.ids)
        if count >= len(messages) or (count and messages[count - 1].id != self.ids[-1]):
            return False
        if lineage is not None and lineage is self.lineage:
            return not count or messages[0].content == self.contents[0]  # a system prompt is no part of the thread
        old = messages[:count]
        before, self.contents = self.contents, list(map(_CONTENT, old))  # the same objects are quicker to compare
        return self.contents == before and list(map(_ID, old)) == self.ids


class Transcripts:
    def __init__(self) -> None:
        self._passed: dict[tuple[str, str | None], _Passed] = {}
        self._lineage, self._step, self._length = object(), 0, 0

    def follow(self, step: int, messages: list[BaseMessage]) -> object:
        """The lineage of an agent's model call. A state update or another worker's turn takes steps, and so ends it."""
        if step - self._step not in (_AFTER_TOOLS, _AFTER_INPUT) or len(messages) < self._length + 2:
            self.end_lineage()
        self._step, self._length = step, len(messages)
        return self._lineage

    def end_lineage(self) -> None:
        self._lineage = object()

    def rewrite(self, use: str, messages: list[BaseMessage], change: Change, lineage: object) -> list[BaseMessage]:
        """The changed messages, or the list itself if none changed."""
        if not messages:
            return messages
        newest = len(messages) - 1  # middleware may yet edit its calls, so it does not count as passed
        key = use, messages[0].id or messages[min(1, newest)].id
        passed = self._passed.pop(key, None)  # out of the reach of other threads, and gone if `change` raises
        if passed is None or not passed.begins(messages, lineage):
            passed = _Passed()
        result: list[BaseMessage] = []
        changed, done, start = [], 0, len(passed.ids)
        for index in (*passed.changed, *range(start, len(messages))):
            if (replacement := change(index)) is not None:
                result += messages[done:index]
                result += replacement
                changed.append(index)
                done = index + 1
        passed.ids += map(_ID, messages[start:newest])
        passed.contents += map(_CONTENT, messages[start:newest])
        passed.changed, passed.lineage = changed[:-1] if done > newest else changed, lineage
        self._passed[key] = passed
        if len(self._passed) > _KEPT:
            self._passed = dict(list(self._passed.items())[1:])
        if not changed:
            return messages
        result += messages[done:]
        return result
