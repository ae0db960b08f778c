"""Check a model's reply before any callback, stream or checkpoint sees it."""

from collections.abc import Collection
from typing import Any, TypeVar

from langchain_core.messages import AIMessage

from sixrail import Channel, Decision, SixrailError
from sixrail_adapters.langgraph import calls, signed
from sixrail_adapters.langgraph.messages import METADATA, as_arguments, each, mask_part, updated
from sixrail_adapters.langgraph.run import Run

A = TypeVar("A", bound=AIMessage)

_LABELS = frozenset(
    {"finish_reason", "stop_reason", "model_name", "model_provider", "token_usage", "usage", "logprobs"}
)


def is_text(block: Any) -> bool:
    return isinstance(block, str) or (block.get("type") == "text" and isinstance(block.get("text"), str))


def refusal(text: str) -> AIMessage:
    return AIMessage(text, response_metadata={METADATA: {"action": "deny"}, "finish_reason": "stop"})


def unchecked(error: SixrailError) -> AIMessage:
    return refusal(f"[Withheld. The guard could not check this reply. {error}]")


def verdict(decision: Decision | None) -> dict[str, Any]:
    """What a client needs to know of a decision that the text may not show."""
    if decision is None or not (decision.held or decision.notice):
        return {}
    facts = {"action": str(decision.action), "check": decision.check, "rule": decision.rule, "notice": decision.notice}
    return {METADATA: facts}


def check_reply(
    run: Run, reply: AIMessage, channel: Channel, answer_tools: Collection[str], *, structured: bool
) -> tuple[AIMessage, Decision | None]:
    """The reply as it may go on, and the decision on its answer. Text beside tool calls is reasoning."""
    text, decision = str(reply.text), None
    checked = text
    if text:
        on = Channel.REASONING if reply.tool_calls else channel
        decision = run.session.check(on, text, structured=structured)
        checked = decision.content
        run.memo.note_masked(checked)
    rest, answer = check_parts(run, reply, channel, answer_tools, edited=checked != text)
    if answer and answer.held:
        rest, checked = AIMessage("", id=reply.id, usage_metadata=reply.usage_metadata), answer.content
    decision = answer or decision
    if facts := verdict(decision):
        rest = updated(rest, response_metadata=rest.response_metadata | facts)
    return (rest if checked == text else updated(rest, content=_with_text(rest.content, checked))), decision


def check_parts(
    run: Run, reply: A, channel: Channel, answer_tools: Collection[str], *, edited: bool
) -> tuple[A, Decision | None]:
    """Check all of a reply but its text, and give the decision on a structured answer that came as a tool call."""
    fields: dict[str, Any] = {}
    answer = None
    if reply.tool_calls:
        masked_calls = []
        for call in reply.tool_calls:
            if call["name"] in answer_tools:
                answer = run.session.check(channel, call["args"], structured=True)
                arguments = answer.content
            else:
                arguments = calls.mask_issued(run, call)
            masked_calls.append(call if arguments is call["args"] else {**call, "args": as_arguments(arguments)})
        if masked_calls != reply.tool_calls:
            fields["tool_calls"] = masked_calls
    if isinstance(reply.content, list):
        fields["content"] = each(reply.content, lambda block: _check_block(run, block))
    if reply.invalid_tool_calls:
        fields["invalid_tool_calls"] = each(reply.invalid_tool_calls, lambda call: mask_part(call, run.mask))
    if reply.additional_kwargs:
        fields["additional_kwargs"] = _check_extras(run, reply.additional_kwargs)
    reply, before = updated(reply, **fields), reply
    if reply.response_metadata:
        metadata = mask_metadata(run, reply.response_metadata, edited=edited or reply is not before)
        reply = updated(reply, response_metadata=metadata)
    return reply, answer


def mask_metadata(run: Run, metadata: dict[str, Any], *, edited: bool) -> dict[str, Any]:
    """Some providers repeat the reply here: token by token in `logprobs`, or whole under any key."""
    if edited and metadata.get("logprobs"):
        metadata = metadata | {"logprobs": None}
    rest = {key: value for key, value in metadata.items() if key not in _LABELS and value}
    masked = mask_part(rest, run.mask) if rest else rest
    return metadata if masked is rest else {key: value for key, value in metadata.items() if key not in rest} | masked


def _check_block(run: Run, block: Any) -> Any:
    if is_text(block):
        if isinstance(block, str) or block.keys() <= {"type", "text", "index", "id"}:
            return block
        beside = {key: value for key, value in block.items() if key != "text"}  # citations
        masked = mask_part(beside, run.mask)
        return block if masked is beside else masked | {"text": block["text"]}
    if block.get("type") in ("thinking", "reasoning", "reasoning_content"):
        masked = mask_part(block, lambda part: _reasoning(run, part))
        if masked is not block:
            signed.keep(run, block)
        return masked
    return mask_part(block, lambda part: run.mask(part, Channel.TOOL_CALL, block.get("name")))


def _check_extras(run: Run, extras: dict[str, Any]) -> dict[str, Any]:
    thought = extras.get("reasoning_content")
    others = {key: value for key, value in extras.items() if key != "reasoning_content" and value}
    masked = mask_part(others, run.mask) if others else others
    checked = _reasoning(run, thought) if thought else thought
    if masked is others and checked is thought:
        return extras
    return {key: value for key, value in extras.items() if key not in others} | masked | _thought(checked)


def _thought(text: Any) -> dict[str, Any]:
    return {"reasoning_content": text} if text else {}


def _reasoning(run: Run, content: Any) -> Any:
    checked = run.session.check(Channel.REASONING, content).content
    run.memo.note_masked(checked)
    return checked


def _with_text(content: str | list[Any], text: str) -> str | list[Any]:
    """A value can span text blocks, so edited text goes whole into the first of them."""
    if isinstance(content, str):
        return text
    first = next(index for index, block in enumerate(content) if is_text(block))
    block = text if isinstance(content[first], str) else content[first] | {"text": text}
    return [*content[:first], block, *(later for later in content[first:] if not is_text(later))]
