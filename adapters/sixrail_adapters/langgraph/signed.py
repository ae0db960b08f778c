"""Signed thinking. A provider rejects it edited, so the original waits outside the graph and goes back only to them."""

from typing import Any

from langchain_core.messages import AIMessage, BaseMessage, HumanMessage

from sixrail.conversation import LEFT_OUT, Thread, keep_signed
from sixrail_adapters.langgraph.messages import updated

THINKING = ("thinking", "reasoning", "reasoning_content")


def _signature(block: Any) -> str:
    if not isinstance(block, dict) or block.get("type") not in THINKING:
        return ""
    holders = (block, block.get("extras"), block.get("reasoning_content"))
    return next((str(each["signature"]) for each in holders if isinstance(each, dict) and each.get("signature")), "")


def keep(thread: Thread, original: Any) -> None:
    """Call it with a block that masking has changed."""
    if signature := _signature(original):
        keep_signed(thread.session, signature, original)


def without_edited(message: BaseMessage, masked: BaseMessage) -> BaseMessage:
    """Drop past thinking that masking has only now changed: it may be left out, but not edited."""
    if masked.content is message.content or isinstance(masked.content, str):
        return masked
    pairs = zip(message.content, masked.content, strict=True)
    return updated(masked, content=[after for before, after in pairs if after is before or not _signature(before)])


def restore(thread: Thread, messages: list[BaseMessage]) -> list[BaseMessage]:
    if not thread.has_signed:
        return messages
    restored, is_past = [], False
    for message in reversed(messages):
        is_past = is_past or isinstance(message, HumanMessage)
        if isinstance(message, AIMessage) and isinstance(message.content, list):
            blocks = [
                ((signature := _signature(block)) and thread.signed_original(signature, is_past=is_past)) or block
                for block in message.content
            ]
            message = updated(message, content=[block for block in blocks if block is not LEFT_OUT])
        restored.append(message)
    return restored[::-1]
