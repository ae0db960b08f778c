"""Read the providers' JSON into parts, for the gateway, the client wrappers and replay alike."""

from collections.abc import Sequence
from typing import Any, Protocol

from sixrail.conversation.formats import anthropic, chat, responses
from sixrail.conversation.formats.parts import blocks_in, content_parts, tool_specs
from sixrail.conversation.formats.places import DROP, Json, Path, at, edited, emptied, filled, mask_rest
from sixrail.conversation.messages import Part

__all__ = [
    "DROP",
    "Format",
    "Json",
    "Path",
    "anthropic",
    "at",
    "blocks_in",
    "chat",
    "content_parts",
    "edited",
    "emptied",
    "filled",
    "format_of",
    "mask_rest",
    "responses",
    "tool_specs",
]


class Format(Protocol):
    """Each module here is one."""

    def is_reply(self, message: Any, /) -> bool:
        """Whether a model wrote it."""

    def parts(self, messages: Sequence[Any], index: int, /) -> list[Part]:
        """The events in one message, each with its `Place`. Raises `FormatError`."""


def format_of(messages: Sequence[Any]) -> Format:
    """The format of a recorded conversation. Plain texts read the same in each."""
    for message in messages:
        if not isinstance(message, dict):
            continue
        if "role" not in message and "type" in message:
            return responses
        if message.get("role") == "tool" or message.get("tool_calls"):
            break
        for block in message["content"] if isinstance(message.get("content"), list) else ():
            kind = block.get("type") if isinstance(block, dict) else None
            if kind in ("tool_use", "tool_result") or (kind == "thinking" and "signature" in block):
                return anthropic
    return chat
