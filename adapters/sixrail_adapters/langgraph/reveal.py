"""The outer edge: give the caller back the values that the user may read."""

import copy
import dataclasses
from contextlib import suppress
from typing import Any

from langchain_core.messages import AIMessageChunk, BaseMessage, BaseMessageChunk
from pydantic import BaseModel, TypeAdapter

from sixrail import SixrailError
from sixrail.checks.secrets.reveal import may_change
from sixrail_adapters.langgraph.messages import mask_message, updated
from sixrail_adapters.langgraph.run import Run

_LONG = 12  # messages
_CHUNK_PARTS = ("content", "additional_kwargs", "tool_call_chunks", "tool_calls", "invalid_tool_calls")


def reveal(run: Run, output: Any) -> Any:
    """A revealed copy of whatever a graph gives out. What the graph itself holds is never changed."""
    if run.nested or _is_plain_token(output):
        return output
    try:
        return _Revealer(run).visit(output)
    except SixrailError:  # the store is down, or the thread is another principal's
        return output


def _is_plain_token(output: Any) -> bool:
    """The commonest output by far: a piece of a reply with no placeholder, and where it came from."""
    if type(output) is not tuple or len(output) != 2 or type(chunk := output[0]) is not AIMessageChunk:
        return False
    if type(text := chunk.content) is not str or chunk.additional_kwargs:
        return False
    if chunk.tool_call_chunks:
        text += repr((chunk.tool_call_chunks, chunk.tool_calls, chunk.invalid_tool_calls))
    return not may_change(text)


class _Revealer:
    def __init__(self, run: Run) -> None:
        self._run, self._is_fresh = run, False

    def visit(self, node: Any) -> Any:
        if isinstance(node, str):
            return self._text(node) if may_change(node) else node
        if node is None or isinstance(node, int | float):
            return node
        if isinstance(node, dict):
            return self._mapping(node) if node else node
        if isinstance(node, list | tuple):
            return self._sequence(node) if node else node
        if type(node) is AIMessageChunk:
            parts = {name: part for name in _CHUNK_PARTS if (part := getattr(node, name))}
            return updated(node, **self._fields(parts))
        if isinstance(node, BaseMessage) and not isinstance(node, BaseMessageChunk) and self._memo().has_subjects:
            # It may have been checkpointed before a value in it was protected.
            node = mask_message(self._run, node, whole=getattr(node, "artifact", None) is not None)
        if isinstance(node, BaseModel):
            changed = self._fields(vars(node))
            return node.model_copy(update=changed) if changed else node
        if dataclasses.is_dataclass(node) and not isinstance(node, type):
            changed = self._fields({each.name: getattr(node, each.name) for each in dataclasses.fields(node)})
            node = copy.copy(node) if changed else node
            for name, value in changed.items():
                object.__setattr__(node, name, value)
        return node

    def _memo(self) -> Any:
        """The store is read once at most, and never for a token without a placeholder."""
        if not self._is_fresh:
            self._run.refresh()
            self._is_fresh = True
        return self._run.memo

    def _text(self, text: str) -> str:
        memo = self._memo()
        if (revealed := memo.revealed.get(text)) is None:
            revealed = memo.revealed[text] = self._run.session.reveal(text)
        return text if revealed == text else revealed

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
        if len(node) > _LONG and self._is_conversation(node):

            def change(index: int) -> list[BaseMessage] | None:
                revealed = self.visit(node[index])
                return None if revealed is node[index] else [revealed]

            return self._memo().transcripts.rewrite("output", node, change, self._run.lineage)
        new = [self.visit(item) for item in node]
        if all(after is before for after, before in zip(new, node, strict=True)):
            return node
        return node._make(new) if hasattr(node, "_make") else type(node)(new)

    def _is_conversation(self, node: Any) -> bool:
        if type(node) is not list or not isinstance(node[0], BaseMessage):
            return False
        return self._run.sealed or all(issubclass(kind, BaseMessage) for kind in set(map(type, node)))


def _retyped(response: Any) -> Any:
    """Give revealed values their fields' types again. One that stays masked leaves the object as it is."""
    if isinstance(response, BaseModel) or dataclasses.is_dataclass(response):
        with suppress(Exception):
            return TypeAdapter(type(response)).validate_python(dict(vars(response)), by_name=True)
    return response
