"""Take the checked content out of a message, and put it back."""

import json
from collections.abc import Callable, Mapping
from itertools import islice
from typing import Any

from sixrail.conversation.chat import CACHE_MARKS, flatten
from sixrail_adapters.chat.wire import Json

_CLIENT_SIDE = frozenset({"parsed", "parsed_arguments"})  # the SDK's own copies of revealed content


def call_bodies(message: Json) -> list[Json]:
    """The objects that hold each call's name and arguments, in the order of `sixrail.conversation.chat.tool_calls`."""
    if message.get("role", "assistant") != "assistant":
        return []
    bodies = [call.get("function") or call["custom"] for call in message.get("tool_calls") or ()]
    return [*bodies, message["function_call"]] if message.get("function_call") else bodies


def write_arguments(body: Json, arguments: Any, *, wrapped: bool = False) -> None:
    """Always written afresh, so that what is read next is exactly what was judged, with no repeated key."""
    if "arguments" not in body and "input" in body:
        body["input"] = arguments["input"]
        return
    if wrapped and isinstance(arguments, Mapping) and "input" in arguments:
        arguments = arguments["input"]
    body["arguments"] = arguments if isinstance(arguments, str) else json.dumps(arguments, ensure_ascii=False)


def plain(message: Any) -> Any:
    """A message as the checks read it. A client moves its prompt-cache marks from turn to turn, so they are left out.

    Text parts become one string, so that no value hides across two.
    """
    if not isinstance(message, dict) or not isinstance(parts := message.get("content"), list):
        return message
    return message | {"content": flatten([_unmarked(part) for part in parts])}


def shaped_like(given: Any, checked: Any, mask: Callable[[Any], Any]) -> Any:
    """The checked form of plain content, with the parts that it was given in, and their marks masked."""
    if not given and not checked:
        return given
    if not isinstance(given, list):
        return checked
    parts = _cut_like(given, checked) if isinstance(checked, str) else checked
    if not isinstance(parts, list) or not any(marks := [_marks(part) for part in given[-len(parts) :]]):
        return parts
    return [part | mark if mark else part for part, mark in zip(parts, mask(marks), strict=True)]


def _cut_like(given: list[Any], text: str) -> Any:
    counts = [part["text"].count("\n") + 1 if _is_text(part) else 0 for part in given]
    if not all(counts):
        return text
    if sum(counts) != text.count("\n") + 1:
        return [{"type": "text", "text": text}]
    lines = iter(text.split("\n"))
    return [{"type": "text", "text": "\n".join(islice(lines, count))} for count in counts]


def _marks(part: Any) -> Json:
    return {key: value for key, value in part.items() if key in CACHE_MARKS} if isinstance(part, dict) else {}


def _unmarked(part: Any) -> Any:
    marks = _marks(part)
    return {key: value for key, value in part.items() if key not in marks} if marks else part


def _is_text(part: Any) -> bool:
    return isinstance(part, dict) and isinstance(part.get("text"), str)


def with_instructions(messages: list[Json], text: str) -> list[Json]:
    """Add to the system prompt. Many chat templates take only one, at the start."""
    first, content = messages[0], messages[0].get("content") or ""
    if first["role"] not in ("system", "developer"):
        return [{"role": "system", "content": text}, *messages]
    longer = [*content, {"type": "text", "text": text}] if isinstance(content, list) else f"{content}\n\n{text}"
    return [first | {"content": longer}, *messages[1:]]


def emptied(message: Json, fields: set[str]) -> Json:
    """A copy of a message without the content that its parts hold."""
    copy = {key: value for key, value in message.items() if key not in _CLIENT_SIDE}
    copy |= dict.fromkeys(fields - {"tool_calls"})
    if "tool_calls" in fields:
        if copy.get("tool_calls"):
            copy["tool_calls"] = [_emptied_call(call) for call in copy["tool_calls"]]
        if copy.get("function_call"):
            copy["function_call"] = _emptied_body(copy["function_call"])
    return copy


def _emptied_call(call: Json) -> Json:
    kind = "function" if call.get("function") else "custom"
    return call | {kind: _emptied_body(call[kind])}


def _emptied_body(body: Json) -> Json:
    field = "input" if "arguments" not in body and "input" in body else "arguments"
    return {key: value for key, value in body.items() if key not in _CLIENT_SIDE} | {field: None}
