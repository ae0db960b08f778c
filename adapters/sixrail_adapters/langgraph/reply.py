"""Check a model's reply before any callback, stream or checkpoint sees it."""

from typing import Any, TypeVar

from langchain_core.messages import AIMessage

from sixrail import Channel, Decision, SixrailError
from sixrail.conversation import Part, as_arguments
from sixrail_adapters.langgraph import signed
from sixrail_adapters.langgraph.messages import METADATA, each, mask_part, updated
from sixrail_adapters.langgraph.run import MARK, Run

A = TypeVar("A", bound=AIMessage)

_THOUGHT = "reasoning_content"
_LABELS = frozenset(
    {"finish_reason", "stop_reason", "model_name", "model_provider", "token_usage", "usage", "logprobs"}
)


def is_text(block: Any) -> bool:
    return isinstance(block, str) or (block.get("type") == "text" and isinstance(block.get("text"), str))


def refusal(text: str) -> AIMessage:
    return AIMessage(text, response_metadata={METADATA: {"action": "deny"}, "finish_reason": "stop"})


def unchecked(error: SixrailError) -> AIMessage:
    return refusal(f"[Withheld. The guard could not check this reply. {error}]")


class ReplyCheck:
    """The checks on the replies to one request. An answer may raise `Retry`, once."""

    def __init__(self, run: Run, channel: Channel, *, structured: bool) -> None:
        self._run, self.thread, self.turn = run, run.thread, run.thread.turn(structured=structured)
        # A sub-agent answers to its parent, whose own answer is judged against the same ledger.
        self.channel = Channel.REASONING if run.in_tool and channel is Channel.ANSWER else channel
        self._answer_tools = run.answer_tools if channel is Channel.ANSWER else ()

    def whole(self, reply: AIMessage) -> AIMessage:
        """Text beside tool calls is reasoning."""
        text = checked = str(reply.text)
        decision = None
        if text:
            checked, decision = self.turn.check_text(
                Part(Channel.REASONING if reply.tool_calls else self.channel, text)
            )
            self.thread.note_masked(checked)
        rest, answer = self.parts(reply, edited=checked != text)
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
        if self.channel is Channel.ANSWER and (mark := self.thread.mark()):
            facts[MARK] = mark
        if decision and (decision.held or decision.notice):
            facts[METADATA] = {name: getattr(decision, name) for name in ("check", "rule", "notice")}
            facts[METADATA]["action"] = str(decision.action)
        return facts

    def parts(self, reply: A, *, edited: bool) -> tuple[A, Decision | None]:
        """Check all of a reply but its text, and give the decision on a structured answer that came as a call."""
        fields: dict[str, Any] = {}
        answer, calls, mask = None, [], self.thread.mask
        for call in reply.tool_calls:
            if call["name"] in self._answer_tools:
                self.turn.structured = True
                arguments, answer = self.turn.check_text(Part(self.channel, call["args"]))
            else:
                arguments = self.thread.issued(call["id"], call["name"], call["args"], durable=self._run.checkpointed)
            calls.append(call if arguments is call["args"] else {**call, "args": as_arguments(arguments)})
        if calls != reply.tool_calls:
            fields["tool_calls"] = calls
        if isinstance(reply.content, list):
            fields["content"] = each(reply.content, self._block)
        if reply.invalid_tool_calls:
            fields["invalid_tool_calls"] = each(reply.invalid_tool_calls, lambda call: mask_part(call, mask))
        if extras := reply.additional_kwargs:
            fields["additional_kwargs"] = masked = self._rest(extras, {_THOUGHT})
            if (thought := extras.get(_THOUGHT)) and (checked := self._reasoning(thought)) is not thought:
                fields["additional_kwargs"] = masked | {_THOUGHT: checked}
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
        masked = mask_part(rest, self.thread.mask) if rest else rest
        return fields if masked is rest else {key: value for key, value in fields.items() if key not in rest} | masked

    def _block(self, block: Any) -> Any:
        if is_text(block):
            return block if isinstance(block, str) else self._rest(block, {"type", "text", "index", "id"})  # citations
        if block.get("type") not in signed.THINKING:
            return mask_part(block, lambda part: self.thread.mask(part, Channel.TOOL_CALL, block.get("name")))
        if (masked := mask_part(block, self._reasoning)) is not block:
            signed.keep(self.thread, block)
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
