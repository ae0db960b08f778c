"""Mask messages and writes to the state, leaving alone what a provider must get back byte for byte."""

from collections.abc import Callable, Collection
from dataclasses import replace
from functools import partial
from typing import Any, TypeVar

from langchain_core.messages import AIMessage, BaseMessage, SystemMessage, ToolMessage
from langgraph.types import Command, Overwrite, Send

from sixrail import Channel
from sixrail.conversation import Thread, as_arguments
from sixrail_adapters.langgraph.run import MARK

M = TypeVar("M", bound=BaseMessage)

WITHHELD = "[This message was withheld.]"
METADATA = "sixrail"  # the key in `response_metadata` of a reply that was annotated or withheld
_OPAQUE = frozenset({"id", "call_id", "signature", "thought_signature", "encrypted_content", "encrypted_index"})
_OPAQUE |= {"__gemini_function_call_thought_signatures__", MARK}
_APART = ("messages", "jump_to")  # the other keys of an update are one record, which may be withheld whole


def channel_of(message: BaseMessage) -> Channel:
    if isinstance(message, AIMessage):
        return Channel.REASONING if message.tool_calls else Channel.ANSWER
    if isinstance(message, ToolMessage):
        return Channel.OBSERVATION
    if isinstance(message, SystemMessage) or vars(message).get("role") in ("system", "developer"):
        return Channel.SYSTEM
    return Channel.SUMMARY if message.additional_kwargs.get("lc_source") == "summarization" else Channel.INPUT


def updated(message: M, **fields: Any) -> M:
    """A copy with these fields, or the message itself if it has them already."""
    changed = {name: value for name, value in fields.items() if value is not getattr(message, name)}
    return message.model_copy(update=changed) if changed else message


def mask_part(part: Any, mask: Callable[[Any], Any]) -> Any:
    """Mask a content block or a mapping of a provider's extras, but for its ids, signatures and ciphertext."""
    if not isinstance(part, dict):
        return mask(part)
    if part.get("type") == "redacted_thinking":
        return part
    plain = {key: value for key, value in part.items() if key not in _OPAQUE}
    masked = mask(plain)
    if masked is plain:
        return part
    kept = {key: value for key, value in part.items() if key not in plain}
    return kept | masked if isinstance(masked, dict) else {"type": "text", "text": str(masked)}


def each(items: list[Any], change: Callable[[Any], Any]) -> list[Any]:
    """The changed items, or the list itself if none changed."""
    new = [change(item) for item in items]
    return items if all(after is before for after, before in zip(new, items, strict=True)) else new


def mask_message(thread: Thread, message: M, *, whole: bool = False) -> M:
    """Mask what a model is sent of a message; or the `whole` of it, for a checkpoint. This is no event."""
    if _is_known_clean(thread, message, whole):
        return message
    content = message.content
    mask = partial(thread.masked, channel=channel_of(message), tool=message.name if message.type == "tool" else None)
    if isinstance(message, AIMessage) and isinstance(content, list):
        fields: dict[str, Any] = {"content": each(content, lambda block: mask_part(block, mask))}
    else:
        fields = {"content": mask(content)}
    if message.additional_kwargs:
        fields["additional_kwargs"] = mask_part(message.additional_kwargs, mask)
    if message.name and not isinstance(message, ToolMessage):
        fields["name"] = mask(message.name)
    if isinstance(message, AIMessage):
        fields["tool_calls"] = each(message.tool_calls, lambda call: _mask_call(thread, call))
        fields["invalid_tool_calls"] = each(message.invalid_tool_calls, lambda call: mask_part(call, mask))
    if whole:
        metadata = message.response_metadata  # it is on no channel, so no channel's allowance covers it
        fields["response_metadata"] = metadata and mask_part(metadata, thread.masked)
        if isinstance(message, ToolMessage) and message.artifact is not None:
            fields["artifact"] = thread.mask([message.artifact])[0]
    return updated(message, **fields)


def _is_known_clean(thread: Thread, message: BaseMessage, whole: bool) -> bool:
    """Most messages hold nothing but text and calls, and those have passed this way before."""
    fields, is_clean = vars(message), thread.is_clean
    if type(content := fields["content"]) is not str or (content and not is_clean(content)):
        return False
    if fields["additional_kwargs"] or fields.get("invalid_tool_calls") or (fields["name"] and fields["type"] != "tool"):
        return False
    if whole and (fields["response_metadata"] or fields.get("artifact") is not None):
        return False
    calls = fields.get("tool_calls")
    return not calls or all(is_clean(call["args"]) for call in calls)


def _mask_call(thread: Thread, call: dict[str, Any]) -> dict[str, Any]:
    arguments = thread.masked(call["args"], Channel.TOOL_CALL, call["name"])
    return call if arguments is call["args"] else {**call, "args": as_arguments(arguments)}


def mask_update(thread: Thread, update: Any, untracked: Collection[str] = ()) -> Any:
    """Mask a write to the state. The `untracked` keys hold live objects, such as a shell, and are not checkpointed."""
    if isinstance(update, BaseMessage):
        if METADATA in update.response_metadata:  # the guard's own refusal or notice, perhaps that its store is down
            return update
        return mask_message(thread, update, whole=True)
    if isinstance(update, Command):
        masked_update = mask_update(thread, update.update, untracked)
        return replace(update, update=masked_update, goto=mask_update(thread, update.goto))
    if isinstance(update, Send):
        arg = mask_update(thread, update.arg, untracked)
        return update if arg is update.arg else Send(update.node, arg)
    if isinstance(update, Overwrite):
        return Overwrite(mask_update(thread, update.value))
    if isinstance(update, list | tuple) and any(map(_is_graph_object, update)):
        masked_items = [mask_update(thread, item, untracked) for item in update]
        return masked_items if isinstance(update, list) else tuple(masked_items)
    if isinstance(update, dict):
        fields = {key: value for key, value in update.items() if key not in untracked}
        apart = {key: value for key, value in fields.items() if key in _APART or _is_graph_object(value)}
        record = {key: value for key, value in fields.items() if key not in apart}
        masked = thread.mask(record)
        kept = {key: value for key, value in update.items() if key in untracked}
        kept |= {key: mask_update(thread, value) for key, value in apart.items()}
        return kept | (masked if isinstance(masked, dict) else blanked(record))
    return thread.mask(update)


def blanked(values: dict[str, Any]) -> dict[str, Any]:
    """Withheld state, in a shape that the graph's nodes can still read."""
    blanks: dict[type, Any] = {str: WITHHELD, list: [], dict: {}}
    return {key: value if isinstance(value, bool) else blanks.get(type(value)) for key, value in values.items()}


def _is_graph_object(value: Any) -> bool:
    if isinstance(value, list | tuple):
        return any(map(_is_graph_object, value))
    if isinstance(value, dict):
        return any(map(_is_graph_object, value.values()))
    return isinstance(value, BaseMessage | Command | Send | Overwrite)
