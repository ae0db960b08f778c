"""Mask the parts of a message, leaving alone what a provider must get back byte for byte."""

from collections.abc import Callable
from typing import Any, TypeVar

from langchain_core.messages import AIMessage, BaseMessage, SystemMessage, ToolMessage

from sixrail import Channel
from sixrail_adapters.langgraph.run import Run

M = TypeVar("M", bound=BaseMessage)

METADATA = "sixrail"  # the key in `response_metadata` of a reply that was annotated or withheld
_OPAQUE = frozenset({"id", "call_id", "signature", "thought_signature", "encrypted_content", "encrypted_index"})
_SIGNATURES = "__gemini_function_call_thought_signatures__"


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
    plain = {key: value for key, value in part.items() if key not in _OPAQUE and key != _SIGNATURES}
    masked = mask(plain)
    if masked is plain:
        return part
    kept = {key: value for key, value in part.items() if key not in plain}
    return kept | masked if isinstance(masked, dict) else {"type": "text", "text": str(masked)}


def each(items: list[Any], change: Callable[[Any], Any]) -> list[Any]:
    """The changed items, or the list itself if none changed."""
    new = [change(item) for item in items]
    return items if all(after is before for after, before in zip(new, items, strict=True)) else new


def masker(run: Run, channel: Channel | None, tool: str | None = None) -> Callable[[Any], Any]:
    """Masks content that has passed this way before without scanning it again."""
    return lambda content: run.memo.recall(content, lambda: run.mask(content, channel, tool))


def mask_message(run: Run, message: M, *, whole: bool = False) -> M:
    """Mask what a model is sent of a message; or the `whole` of it, for a checkpoint. This is no event."""
    if _is_known_clean(run, message, whole):
        return message
    content = message.content
    mask = masker(run, channel_of(message), message.name if isinstance(message, ToolMessage) else None)
    if isinstance(message, AIMessage) and isinstance(content, list):
        fields: dict[str, Any] = {"content": each(content, lambda block: mask_part(block, mask))}
    else:
        fields = {"content": mask(content)}
    if message.additional_kwargs:
        fields["additional_kwargs"] = mask_part(message.additional_kwargs, mask)
    if message.name and not isinstance(message, ToolMessage):
        fields["name"] = mask(message.name)
    if isinstance(message, AIMessage):
        fields["tool_calls"] = each(message.tool_calls, lambda call: _mask_call(run, call))
        fields["invalid_tool_calls"] = each(message.invalid_tool_calls, lambda call: mask_part(call, mask))
    if whole:
        metadata = message.response_metadata  # it is on no channel, so no channel's allowance covers it
        fields["response_metadata"] = metadata and mask_part(metadata, masker(run, None))
        if isinstance(message, ToolMessage) and message.artifact is not None:
            fields["artifact"] = run.mask([message.artifact])[0]
    return updated(message, **fields)


def _is_known_clean(run: Run, message: BaseMessage, whole: bool) -> bool:
    """Most messages hold nothing but text and calls, and those have passed this way before."""
    fields, is_clean = vars(message), run.memo.is_clean
    if type(content := fields["content"]) is not str or (content and not is_clean(content)):
        return False
    if fields["additional_kwargs"] or fields.get("invalid_tool_calls") or (fields["name"] and fields["type"] != "tool"):
        return False
    if whole and (fields["response_metadata"] or fields.get("artifact") is not None):
        return False
    calls = fields.get("tool_calls")
    return not calls or all(is_clean(call["args"]) for call in calls)


def _mask_call(run: Run, call: dict[str, Any]) -> dict[str, Any]:
    arguments = masker(run, Channel.TOOL_CALL, call["name"])(call["args"])
    return call if arguments is call["args"] else {**call, "args": as_arguments(arguments)}


def as_arguments(masked: Any) -> dict[str, Any]:
    """Arguments that were withheld whole come back as a notice, and must still be a mapping."""
    return masked if isinstance(masked, dict) else {"withheld": masked}
