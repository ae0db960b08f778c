"""Read a conversation in OpenAI's chat format into a session, as history that has already happened."""

import json
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from sixrail.model.decision import Decision
from sixrail.model.errors import SixrailError
from sixrail.model.events import Channel, ToolSpec
from sixrail.session import Session

ROLES = ("system", "developer", "user", "assistant", "tool", "function")
CACHE_MARKS = frozenset({"cache_control", "prompt_cache_breakpoint"})
REASONING_FIELDS = ("reasoning_content", "reasoning")


class FormatError(SixrailError, ValueError):
    """A message is not in the chat format. The error quotes none of it."""


class ToolCall(NamedTuple):
    id: str
    tool: str
    arguments: Any


class Checked(NamedTuple):
    """The decision on one part of a message. `field` is the message's key that held it."""

    field: str
    channel: Channel
    call_id: str | None
    decision: Decision


class Part(NamedTuple):
    """One event in a message. `field` is the message's key that holds it."""

    field: str
    channel: Channel
    content: Any
    call_id: str | None = None
    tool: str = ""
    error: bool | None = None


def check_message(session: Session, message: Any, specs: Mapping[str, ToolSpec] | None = None) -> Iterator[Checked]:
    """Check each part of a message in order."""
    for part in message_parts(message):
        yield Checked(part.field, part.channel, part.call_id, check_part(session, part, specs))


def check_part(session: Session, part: Part, specs: Mapping[str, ToolSpec] | None = None) -> Decision:
    if part.channel is Channel.OBSERVATION:
        return session.check_result(part.call_id or "", part.content, error=part.error, recorded=True)
    if part.channel is Channel.TOOL_CALL:
        spec = specs.get(part.tool) if specs else None
        return session.check_call(part.tool, part.content, call_id=part.call_id or "", spec=spec, recorded=True)
    return session.check(part.channel, part.content)


def message_parts(message: Any) -> list[Part]:
    """Text beside tool calls is reasoning; without them it is an answer."""
    if not isinstance(message, Mapping) or message.get("role") not in ROLES:
        raise FormatError(f"a message is an object whose `role` is one of {', '.join(ROLES)}")
    role, content = message["role"], flatten(message.get("content"))
    if role in ("tool", "function"):
        call_id = str(message.get("tool_call_id") or message.get("name") or "")
        error = True if message.get("is_error") or message.get("status") == "error" else None
        return [Part("content", Channel.OBSERVATION, content, call_id, error=error)]
    if role != "assistant":
        return [Part("content", Channel.INPUT if role == "user" else Channel.SYSTEM, content)]
    calls = tool_calls(message)
    channel = Channel.REASONING if calls else Channel.ANSWER
    texts = [Part(field, Channel.REASONING, message.get(field)) for field in REASONING_FIELDS]
    texts += Part("content", channel, content), Part("refusal", channel, message.get("refusal"))
    called = [Part("tool_calls", Channel.TOOL_CALL, call.arguments, call.id, call.tool) for call in calls]
    return [part for part in texts if part.content] + called


def flatten(content: Any) -> Any:
    """Content that is only text parts, as one string. Anything else stays as it is."""
    if content is None:
        return ""
    if isinstance(content, list) and all(_is_plain_text(part) for part in content):
        return "\n".join(part["text"] for part in content)
    return content


def tool_calls(message: Mapping[str, Any]) -> list[ToolCall]:
    """An assistant message's calls: functions, custom tools, and the older `function_call`."""
    try:
        calls = []
        for call in message.get("tool_calls") or ():
            body = call.get("function") or call["custom"]
            calls.append(ToolCall(str(call.get("id") or ""), str(body["name"]), _arguments(body)))
        if older := message.get("function_call"):
            calls.append(ToolCall(str(older["name"]), str(older["name"]), _arguments(older)))
    except (AttributeError, KeyError, TypeError):
        raise FormatError("`tool_calls` is a list of objects, each with a `function` that has a `name`") from None
    return calls


def tool_specs(tools: Any) -> dict[str, ToolSpec]:
    """What a request's `tools`, or an MCP server's list, say about each tool."""
    try:
        bodies = [tool.get("function") or tool.get("custom") or tool for tool in tools or ()]
        return {str(body["name"]): _spec(body) for body in bodies}
    except (AttributeError, KeyError, TypeError, ValueError):
        raise FormatError("`tools` is a list of objects, each with a `function` that has a `name`") from None


def _spec(body: Mapping[str, Any]) -> ToolSpec:
    schema = body.get("parameters") or body.get("inputSchema") or {}
    return ToolSpec(str(body.get("description") or ""), dict(schema), dict(body.get("annotations") or {}))


def _is_plain_text(part: Any) -> bool:
    return isinstance(part, dict) and part.keys() - CACHE_MARKS == {"type", "text"} and isinstance(part["text"], str)


def _arguments(body: Mapping[str, Any]) -> Any:
    """Arguments that are not JSON are still checked, as text."""
    if "arguments" not in body and "input" in body:  # a custom tool takes free text
        return {"input": body["input"]}
    arguments = body.get("arguments")
    try:
        return json.loads(arguments or "{}")
    except (TypeError, ValueError, RecursionError):
        return arguments
