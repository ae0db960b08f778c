"""Messages in the format of Anthropic's Messages API."""

from collections.abc import Sequence
from itertools import groupby
from typing import Any

from sixrail.conversation.formats.chat import is_reply as is_reply
from sixrail.conversation.formats.parts import call_part, content_parts, is_text, text_part, texts_in, thought
from sixrail.conversation.formats.places import Json, Path
from sixrail.conversation.messages import FormatError, Part
from sixrail.model.events import Channel

_CLIENTS_NOTE = "<system-reminder>"  # what a coding client adds to the user's message, often quoting files


def parts(messages: Sequence[Any], index: int) -> list[Part]:
    message = messages[index]
    if not isinstance(message, dict) or message.get("role") not in ("system", "user", "assistant"):
        raise FormatError("a message is an object whose `role` is user, assistant or system")
    role, content = message["role"], message.get("content")
    if role == "assistant":
        return reply_parts(content, ("content",))
    if role == "system" or isinstance(content, str):
        return content_parts(Channel.INPUT if role == "user" else Channel.SYSTEM, content, ("content",))
    results = []
    for position, block in enumerate(_blocks(content)):
        if block["type"] == "tool_result":
            fields = {"call_id": str(block.get("tool_use_id") or ""), "error": True if block.get("is_error") else None}
            results += content_parts(
                Channel.OBSERVATION, block.get("content"), ("content", position, "content"), **fields
            )
    pieces = texts_in(content, ("content",))
    notes = [piece for piece in pieces if piece[1].lstrip().startswith(_CLIENTS_NOTE)]
    said = [text_part(Channel.INPUT, notes, source="client")] if notes else []
    if len(notes) < len(pieces) or not (results or notes):
        said.append(text_part(Channel.INPUT, [piece for piece in pieces if piece not in notes]))
    return [*results, *said, *content_parts(Channel.INPUT, content, ("content",))[1:]]


def reply_parts(content: Any, path: Path = ()) -> list[Part]:
    """Citations cut a text into blocks. Only the last text of a reply with no calls is its answer."""
    if isinstance(content, str):
        return [text_part(Channel.ANSWER, [(path, content)])] if content else []
    found, calls = list[Part](), list[Part]()
    for are_texts, run in groupby(enumerate(_blocks(content)), lambda each: is_text(each[1])):
        if are_texts:
            found.append(text_part(Channel.REASONING, [((*path, at, "text"), block["text"]) for at, block in run], ""))
            continue
        for at, block in run:
            if block["type"] == "thinking":
                found += thought((*path, at, "thinking"), block.get("thinking"), block.get("signature"), (*path, at))
            elif block["type"] == "tool_use":
                calls.append(call_part(block.get("id"), block.get("name"), block, (*path, at), "input", (*path, at)))
    found = [part for part in found if part.content]
    last = None if calls else next((part for part in reversed(found) if not part.aside), None)
    return [*(part._replace(channel=Channel.ANSWER) if part is last else part for part in found), *calls]


def _blocks(content: Any) -> list[Json]:
    if not isinstance(content, list) or not all(isinstance(each, dict) and each.get("type") for each in content):
        raise FormatError("`content` is a string, or a list of objects that each have a `type`")
    return content
