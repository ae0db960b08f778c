"""Signed thinking. A provider rejects it edited, so the original waits outside the graph and goes back only to them."""

import hashlib
from typing import Any

from langchain_core.messages import AIMessage, BaseMessage, HumanMessage

from sixrail.checks.subjects.check import mask_subjects
from sixrail_adapters.langgraph.messages import updated
from sixrail_adapters.langgraph.run import Run

_ORIGINALS = "signed_thinking"


def _key(block: Any) -> str | None:
    if not isinstance(block, dict) or block.get("type") not in ("thinking", "reasoning", "reasoning_content"):
        return None
    holders = (block, block.get("extras"), block.get("reasoning_content"))
    signature = next((each["signature"] for each in holders if isinstance(each, dict) and each.get("signature")), None)
    return hashlib.sha256(str(signature).encode()).hexdigest()[:32] if signature else None


def keep(run: Run, original: Any) -> None:
    """Call it with a block that masking has changed."""
    if key := _key(original):
        run.session.transact(lambda state: state.session.put(_ORIGINALS, key, original))


def without_edited(message: BaseMessage, masked: BaseMessage) -> BaseMessage:
    """Drop past thinking that masking has only now changed: it may be left out, but not edited."""
    if masked.content is message.content or isinstance(masked.content, str):
        return masked
    pairs = zip(message.content, masked.content, strict=True)
    return updated(masked, content=[after for before, after in pairs if after is before or not _key(before)])


def restore(run: Run, messages: list[BaseMessage]) -> list[BaseMessage]:
    """Put the originals back. One from an earlier turn is left out if it holds something protected or forgotten."""
    state = run.state
    if state is None or not state.session.count(_ORIGINALS):
        return messages
    backwards = reversed(range(len(messages)))
    turn_start = next((index for index in backwards if isinstance(messages[index], HumanMessage)), -1)

    def change(index: int) -> list[BaseMessage] | None:
        message = messages[index]
        if not isinstance(message, AIMessage) or not isinstance(message.content, list):
            return None
        originals = [state.session.get(_ORIGINALS, _key(block) or "") for block in message.content]
        if not any(originals):
            return None
        blocks = [
            original or block
            for original, block in zip(originals, message.content, strict=True)
            if original is None or index > turn_start or mask_subjects(state, original) == original
        ]
        return [updated(message, content=blocks)]

    return run.memo.transcripts.rewrite("signed", messages, change, run.lineage)
