"""What a model is sent: the conversation as the guard would mask it now."""

from contextlib import suppress
from itertools import islice, takewhile
from typing import Any

from langchain_core.messages import AIMessage, BaseMessage, SystemMessage, ToolMessage

from sixrail import Channel, SixrailError
from sixrail.conversation import ABANDONED
from sixrail_adapters.langgraph import signed, transcripts
from sixrail_adapters.langgraph.entrance import admit_messages, check_system
from sixrail_adapters.langgraph.messages import channel_of, mask_message, updated
from sixrail_adapters.langgraph.run import Run


def prepare(run: Run, messages: list[BaseMessage]) -> list[BaseMessage]:
    """Messages are masked on their way into the state, but nodes add their own, and subjects are forgotten later."""
    thread = run.thread
    thread.refresh()
    if run.loose:
        return admit_messages(run, messages, new_turn=True)

    def change(index: int) -> list[BaseMessage] | None:
        message = messages[index]
        is_system = channel_of(message) is Channel.SYSTEM and not run.real  # a tool may fill one with anything
        masked = check_system(run, message) if is_system else mask_message(thread, message)
        closings = []
        if isinstance(message, AIMessage):
            masked = signed.without_edited(message, masked)
            closings = _closings(message, messages, index)
        return None if masked is message and not closings else [masked, *closings]

    return transcripts.rewrite(thread.memo.prompts, messages, change)


def with_instructions(messages: list[BaseMessage], text: str) -> list[BaseMessage]:
    """Add to the system prompt of this request alone."""
    if not text:
        return messages
    if not messages or not isinstance(system := messages[0], SystemMessage):
        return [SystemMessage(text), *messages]
    content = system.content
    longer = f"{content}\n\n{text}" if isinstance(content, str) else [*content, {"type": "text", "text": text}]
    return [updated(system, content=longer), *messages[1:]]


def new_request(run: Run, original: Any, request: Any, *args: Any, **fields: Any) -> None:
    """The hook on middleware's requests, which LangSmith traces before the model has had the system prompt masked."""
    if run.traced and not run.shadow and (system := fields.pop("system_message", None)):
        with suppress(SixrailError):  # the model's own check meets it too, and answers with it
            fields["system_message"] = check_system(run, system)
    original(request, *args, **fields)


def _closings(message: AIMessage, messages: list[BaseMessage], index: int) -> list[BaseMessage]:
    """Errors for calls that new input left without a result, which providers reject."""
    if not message.tool_calls or index == len(messages) - 1:
        return []
    following = (messages[later] for later in range(index + 1, len(messages)))
    before_next_reply = takewhile(lambda each: not isinstance(each, AIMessage), islice(following, 1000))
    answered = {each.tool_call_id for each in before_next_reply if isinstance(each, ToolMessage)}
    return [
        ToolMessage(ABANDONED, tool_call_id=call["id"], name=call["name"], status="error")
        for call in message.tool_calls
        if call["id"] and call["id"] not in answered
    ]
