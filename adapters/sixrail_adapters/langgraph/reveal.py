"""The outer edge: the caller gets the values that the user may read, and a stub for each other one."""

import copy
import dataclasses
from contextlib import suppress
from typing import Any

from langchain_core.messages import AIMessageChunk, BaseMessage, BaseMessageChunk
from langgraph.types import Interrupt
from pydantic import BaseModel, TypeAdapter

from sixrail import SixrailError
from sixrail.conversation import Thread, may_change
from sixrail_adapters.langgraph.calls import is_review
from sixrail_adapters.langgraph.messages import is_conversation, mask_message, rewrite, updated

_LONG = 12  # messages
_NO_TEXT = frozenset({"type", "id", "tool_call_id", "status", "usage_metadata", "chunk_position"})


def reveal(thread: Thread, output: Any) -> Any:
    """A revealed copy of whatever a graph gives out. What the graph itself holds is never changed."""
    if _is_plain_token(output):
        return output
    try:
        return _Revealer(thread).visit(output)
    except SixrailError:  # the store is down, or the thread is another principal's
        return output if thread.shadow else thread.session.reveal(output)


def _is_plain_token(output: Any) -> bool:
    """The commonest output by far: a piece of a reply with no placeholder, and where it came from."""
    if type(output) is not tuple or len(output) != 2 or type(chunk := output[0]) is not AIMessageChunk:
        return False
    is_text = type(chunk.content) is str and not chunk.additional_kwargs and not chunk.tool_call_chunks
    return is_text and not may_change(str(chunk.content))


class _Revealer:
    def __init__(self, thread: Thread) -> None:
        self._thread, self._is_fresh = thread, False
        self._shown: dict[str, str] = {}  # each text is looked at once, though keys and names come in every message

    def visit(self, node: Any) -> Any:
        if isinstance(node, str):
            if (shown := self._shown.get(node)) is None:
                shown = self._shown[node] = self._fresh().show(node)[0] if may_change(node) else node
            return node if shown == node else shown
        if node is None or isinstance(node, int | float):
            return node
        if isinstance(node, dict):
            return self._mapping(node)
        if isinstance(node, list | tuple):
            return self._sequence(node)
        if isinstance(node, BaseMessage):
            return self._message(node)
        if isinstance(node, BaseModel):
            changed = self._fields(vars(node))
            return node.model_copy(update=changed) if changed else node
        if isinstance(node, Interrupt) and is_review(node.value):
            return _replaced(node, {"value": self._thread.session.for_reviewer(node.value)})
        if dataclasses.is_dataclass(node) and not isinstance(node, type):
            values = {each.name: getattr(node, each.name) for each in dataclasses.fields(node)}
            return _replaced(node, self._fields(values))
        return node

    def _fresh(self) -> Thread:
        """The store is read once at most, and never for a token without a placeholder."""
        if not self._is_fresh:
            self._thread.begin_showing()
            self._is_fresh = True
        return self._thread

    def _message(self, message: BaseMessage) -> BaseMessage:
        if not isinstance(message, BaseMessageChunk) and self._fresh().has_subjects:
            # It may have been checkpointed before a value in it was protected.
            message = mask_message(self._thread, message, whole=getattr(message, "artifact", None) is not None)
        parts = {name: part for name, part in vars(message).items() if part and name not in _NO_TEXT}
        return updated(message, **self._fields(parts))

    def _fields(self, values: dict[str, Any]) -> dict[str, Any]:
        return {name: new for name, old in values.items() if (new := self.visit(old)) is not old}

    def _mapping(self, node: dict[Any, Any]) -> Any:
        changed = self._fields(node)
        if "structured_response" in changed:
            changed["structured_response"] = _retyped(changed["structured_response"])
        keys = {key: new for key in node if isinstance(key, str) and (new := self.visit(key)) is not key}
        if not changed and not keys:
            return node
        return {keys.get(key, key): changed.get(key, value) for key, value in node.items()}

    def _sequence(self, node: Any) -> Any:
        if type(node) is tuple and len(node) == 2 and isinstance(node[1], dict) and "langgraph_node" in node[1]:
            return self.visit(node[0]), node[1]  # a streamed token, and where it came from
        if len(node) > _LONG and is_conversation(node):
            return self._conversation(node)
        new = [self.visit(item) for item in node]
        if all(after is before for after, before in zip(new, node, strict=True)):
            return node
        return node._make(new) if hasattr(node, "_make") else type(node)(new)

    def _conversation(self, messages: list[BaseMessage]) -> list[BaseMessage]:
        def prepare(start: int) -> None:
            """The new texts are revealed together, which takes one commit."""
            texts = {text: text for each in messages[start:] if isinstance(text := each.content, str)}
            changing = list(filter(may_change, texts))
            self._shown |= texts | dict(zip(changing, self._thread.show(*changing), strict=True))

        def change(index: int) -> list[BaseMessage] | None:
            revealed = self._message(messages[index])
            return None if revealed is messages[index] else [revealed]

        return rewrite(self._fresh().memo.outputs, messages, change, prepare)


def _replaced(node: Any, changed: dict[str, Any]) -> Any:
    node = copy.copy(node) if changed else node
    for name, value in changed.items():
        object.__setattr__(node, name, value)
    return node


def _retyped(response: Any) -> Any:
    """Give revealed values their fields' types again. One that is a stub leaves the object as it is."""
    if isinstance(response, BaseModel) or dataclasses.is_dataclass(response):
        with suppress(Exception):
            return TypeAdapter(type(response)).validate_python(dict(vars(response)), by_name=True)
    return response
