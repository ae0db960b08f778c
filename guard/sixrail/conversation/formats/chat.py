"""Messages in the format of OpenAI's Chat Completions, with the fields that other providers add."""

from collections.abc import Sequence
from typing import Any

from sixrail.conversation.formats.parts import (
    blocks_in,
    call_part,
    content_parts,
    free_call_part,
    text_part,
    texts_in,
    thought,
)
from sixrail.conversation.formats.places import Json
from sixrail.conversation.messages import FormatError, Part
from sixrail.model.events import Channel

ROLES = ("system", "developer", "user", "assistant", "tool", "function")
REASONING_FIELDS = ("reasoning_content", "reasoning", "thinking")
_SIGNED_FIELDS = {"reasoning_details": "text", "thinking_blocks": "thinking"}  # OpenRouter's and LiteLLM's


def is_reply(message: Any) -> bool:
    return isinstance(message, dict) and message.get("role") == "assistant"


def parts(messages: Sequence[Any], index: int) -> list[Part]:
    message = messages[index]
    if not isinstance(message, dict) or message.get("role") not in ROLES:
        raise FormatError(f"a message is an object whose `role` is one of {', '.join(ROLES)}")
    role, content = message["role"], message.get("content")
    if role in ("tool", "function"):
        call_id = str(message.get("tool_call_id") or message.get("name") or "")
        error = True if message.get("is_error") or message.get("status") == "error" else None
        return content_parts(Channel.OBSERVATION, content, ("content",), call_id=call_id, error=error)
    if role != "assistant":
        return content_parts(Channel.INPUT if role == "user" else Channel.SYSTEM, content, ("content",))
    calls = _calls(message)
    channel = Channel.REASONING if calls else Channel.ANSWER
    said = [text_part(channel, texts_in(content, ("content",)))] if content else []
    if isinstance(refusal := message.get("refusal"), str):
        said.append(text_part(channel, [(("refusal",), refusal)], aside=True))
    return [*_thoughts(message), *(part for part in said if part.content), *calls]


def _thoughts(message: Json) -> list[Part]:
    found = [part for field in REASONING_FIELDS if field in message for part in thought((field,), message[field])]
    for field, key in _SIGNED_FIELDS.items():
        for index, block in blocks_in(message.get(field)):
            if block.get("signature"):
                found += thought((field, index, key), block.get(key), block["signature"], (field, index))
    for index, block in blocks_in(message.get("content")):  # Mistral's
        if pieces := texts_in(block.get("thinking"), ("content", index, "thinking")):
            found.append(text_part(Channel.REASONING, pieces, "", aside=True))
    return found


def _calls(message: Json) -> list[Part]:
    """Functions, custom tools, and the older `function_call`."""
    try:
        calls = []
        for index, call in enumerate(message.get("tool_calls") or ()):
            kind = "function" if call.get("function") else "custom"
            body, path = call[kind], ("tool_calls", index)
            is_free = "arguments" not in body and "input" in body
            read, field = (free_call_part, "input") if is_free else (call_part, "arguments")
            calls.append(read(call.get("id"), body["name"], body, (*path, kind), field, path))
        if older := message.get("function_call"):
            calls.append(
                call_part(older["name"], older["name"], older, ("function_call",), "arguments", ("function_call",))
            )
    except (AttributeError, KeyError, TypeError):
        raise FormatError("`tool_calls` is a list of objects, each with a `function` that has a `name`") from None
    return calls
