"""Check a model's reply before any callback, stream or checkpoint sees it."""

from contextlib import suppress
from functools import partial
from typing import Any, TypeVar

from langchain.agents.structured_output import AutoStrategy, ProviderStrategy, ToolStrategy
from langchain_core.messages import AIMessage, BaseMessage, HumanMessage
from pydantic import ValidationError

from sixrail import Channel, Decision, SixrailError
from sixrail.conversation import LEFT_OUT, Part, Thread, as_arguments, keep_signed
from sixrail_adapters.langgraph.errors import masked_error
from sixrail_adapters.langgraph.messages import METADATA, is_sealed, map_items, mask_part, updated
from sixrail_adapters.langgraph.run import MARK, Run, once_for_each

A = TypeVar("A", bound=AIMessage)

THOUGHT = "reasoning_content"
_LABELS = frozenset(
    {"finish_reason", "stop_reason", "model_name", "model_provider", "token_usage", "usage", "logprobs"}
)


def is_text(block: Any) -> bool:
    return isinstance(block, str) or (block.get("type") == "text" and isinstance(block.get("text"), str))


def refusal(text: str) -> AIMessage:
    return AIMessage(text, response_metadata={METADATA: {"action": "deny"}, "finish_reason": "stop"})


def is_refusal(answer: Any) -> bool:
    return isinstance(answer, AIMessage) and answer.response_metadata.get(METADATA, {}).get("action") == "deny"


def unchecked(error: SixrailError) -> AIMessage:
    return refusal(f"[Withheld. The guard could not check this reply. {error}]")


class ReplyCheck:
    """The checks on the replies to one request. An answer may raise `Retry`, once."""

    def __init__(self, run: Run, channel: Channel, *, structured: bool) -> None:
        self._run, self.thread, self.turn = run, run.thread, run.thread.turn(structured=structured)
        self._mask = partial(run.thread.mask, by="model")
        # A sub-agent answers to its parent, whose own answer is judged against the same ledger.
        self.channel = Channel.REASONING if run.step and channel is Channel.ANSWER else channel
        answer_format = run.request.response_format if run.request and channel is Channel.ANSWER else None
        self._answer_tools = _answer_tools(answer_format) if answer_format else ()

    def whole(self, reply: AIMessage) -> AIMessage:
        """Text beside tool calls is reasoning. Thinking is read first, as it may show whom the text is about."""
        rest, answer = self.parts(reply, edited=False)
        text = checked = str(reply.text)
        decision = None
        if text:
            channel = Channel.REASONING if reply.tool_calls else self.channel
            checked, decision = self.turn.check_text(Part(channel, text))
            self.thread.note_masked(checked)
        if checked != text:
            rest = updated(rest, response_metadata=self.metadata(rest.response_metadata, edited=True))
        if answer and answer.held:
            rest, checked = AIMessage("", id=reply.id, usage_metadata=reply.usage_metadata), answer.content
        if decision and decision.check == "guard" and self.channel is Channel.SUMMARY:
            raise SixrailError(decision.reason)  # or the notice would take the place of the history
        if facts := self.facts(answer or decision):
            rest = updated(rest, response_metadata=rest.response_metadata | facts)
        return rest if checked == text else updated(rest, content=_with_text(rest.content, checked))

    def facts(self, decision: Decision | None) -> dict[str, Any]:
        """What a client needs that the text may not show, for the reply's metadata."""
        facts: dict[str, Any] = {}
        if not self._run.step and (mark := self.thread.mark()):
            facts[MARK] = mark
        if decision and (decision.held or decision.notice):
            facts[METADATA] = {name: getattr(decision, name) for name in ("check", "rule", "notice")}
            facts[METADATA]["action"] = str(decision.action)
        return facts

    def parts(self, reply: A, *, edited: bool) -> tuple[A, Decision | None]:
        """Check all of a reply but its text, and give the decision on a structured answer that came as a call."""
        fields: dict[str, Any] = {}
        if isinstance(reply.content, list):
            fields["content"] = map_items(reply.content, self._block)
        if reply.invalid_tool_calls:
            fields["invalid_tool_calls"] = mask_part(reply.invalid_tool_calls, self._mask)
        if extras := reply.additional_kwargs:
            thoughts = {key: map_items(blocks, self._block) for key, blocks in _signed_extras(reply).items()}
            thoughts |= {THOUGHT: self._reasoning(extras[THOUGHT])} if extras.get(THOUGHT) else {}
            if (masked := self._rest(extras, thoughts) | thoughts) != extras:
                fields["additional_kwargs"] = masked
        answer, calls = None, []
        for call in reply.tool_calls:
            if call["name"] in self._answer_tools:
                self.turn.structured = True
                arguments, answer = self.turn.check_text(Part(self.channel, call["args"]))
            else:
                arguments = self.thread.issued(call["id"], call["name"], call["args"], durable=self._run.checkpointed)
            calls.append(call if arguments is call["args"] else {**call, "args": as_arguments(arguments)})
        if calls != reply.tool_calls:
            fields["tool_calls"] = calls
        reply, before = updated(reply, **fields), reply
        if reply.response_metadata:
            metadata = self.metadata(reply.response_metadata, edited=edited or reply is not before)
            reply = updated(reply, response_metadata=metadata)
        return reply, answer

    def metadata(self, metadata: dict[str, Any], *, edited: bool) -> dict[str, Any]:
        """Some providers repeat the reply here: token by token in `logprobs`, or whole under any key."""
        return self._rest(metadata | {"logprobs": None} if edited and metadata.get("logprobs") else metadata, _LABELS)

    def _rest(self, fields: dict[str, Any], kept: Any) -> dict[str, Any]:
        """Mask all fields but those that are `kept`."""
        rest = {key: value for key, value in fields.items() if key not in kept and value}
        masked = mask_part(rest, self._mask) if rest else rest
        return fields if masked is rest else {key: value for key, value in fields.items() if key not in rest} | masked

    def _block(self, block: Any) -> Any:
        if is_text(block):
            return block if isinstance(block, str) else self._rest(block, {"type", "text", "index", "id"})  # citations
        if not _is_thinking(block):
            return mask_part(block, lambda part: self._mask(part, Channel.TOOL_CALL, block.get("name")))
        if (masked := mask_part(block, self._reasoning)) is not block:
            keep_original(self.thread, block)
        return masked

    def _reasoning(self, content: Any) -> Any:
        checked = self.turn.check_text(Part(Channel.REASONING, content, aside=True)).content
        self.thread.note_masked(checked)
        return checked


def _with_text(content: str | list[Any], text: str) -> str | list[Any]:
    """A value can span text blocks, so edited text goes whole into the first of them."""
    if isinstance(content, str):
        return text
    first = next(index for index, block in enumerate(content) if is_text(block))
    block = text if isinstance(content[first], str) else content[first] | {"text": text}
    return [*content[:first], block, *(later for later in content[first:] if not is_text(later))]


def keep_original(thread: Thread, block: Any) -> None:
    """For thinking that masking has changed. A provider refuses it edited, so the original goes back to them alone."""
    if signature := _signature(block):
        keep_signed(thread.session, signature, block)


def with_originals(thread: Thread, messages: list[BaseMessage]) -> list[BaseMessage]:
    """The messages as the provider gets them."""
    if not thread.has_signed:
        return messages

    turn = max((at for at, message in enumerate(messages) if isinstance(message, HumanMessage)), default=0)

    def originals(is_past: bool, _: str | None, blocks: list[Any]) -> list[Any]:
        found = (((seal := _signature(b)) and thread.signed_original(seal, is_past=is_past)) or b for b in blocks)
        return [block for block in found if block is not LEFT_OUT]

    return [_with_blocks(message, partial(originals, at < turn)) for at, message in enumerate(messages)]


def without_edited(message: BaseMessage, masked: BaseMessage) -> BaseMessage:
    """Drop past thinking that masking has only now changed: it may be left out, but not edited."""

    def unedited(key: str | None, blocks: list[Any]) -> list[Any]:
        given = message.additional_kwargs[key] if key else message.content
        return [block for block in blocks if not _signature(block) or block in given]

    return masked if masked is message else _with_blocks(masked, unedited)


def _with_blocks(message: BaseMessage, change: Any) -> BaseMessage:
    """Change each list of a reply that may hold signed thinking: its content, and those among its extras by key."""
    if not isinstance(message, AIMessage):
        return message
    content = change(None, message.content) if isinstance(message.content, list) else message.content
    extras = {key: change(key, blocks) for key, blocks in _signed_extras(message).items()}
    return updated(message, content=content, additional_kwargs=message.additional_kwargs | extras)


def _signed_extras(reply: AIMessage) -> dict[str, list[Any]]:
    """Such as OpenRouter's `reasoning_details` and LiteLLM's `thinking_blocks`."""
    return {key: each for key, each in reply.additional_kwargs.items() if isinstance(each, list) and is_sealed(each)}


def _is_thinking(block: Any) -> bool:
    return isinstance(block, dict) and str(block.get("type")).startswith(("thinking", "reasoning"))


def _signature(block: Any) -> str:
    holders = (block, block.get("extras"), block.get(THOUGHT)) if _is_thinking(block) else ()
    return next((str(each["signature"]) for each in holders if isinstance(each, dict) and each.get("signature")), "")


@once_for_each
def _answer_tools(response_format: Any) -> frozenset[str]:
    """The tools by which a model may be asked to give a structured answer."""
    if isinstance(response_format, ProviderStrategy):
        return frozenset()
    given = response_format.schema if isinstance(response_format, AutoStrategy) else response_format
    strategy = given if isinstance(given, ToolStrategy) else ToolStrategy(given)
    return frozenset(spec.name for spec in strategy.schema_specs)


def parse(run: Run, original: Any, binding: Any, answer: Any) -> Any:
    """The hook on the parsing of a structured answer. `EmailStr` rejects a placeholder, so it gets real values."""
    if is_refusal(answer):  # which is plain text
        return None
    with suppress(ValueError):
        return original(binding, answer)
    try:
        return run.thread.mask_now(original(binding, run.thread.restore_all(answer)))
    except ValueError as error:
        failure = masked_error(run.thread, error.__cause__ if isinstance(error.__cause__, ValidationError) else error)
    raise failure
