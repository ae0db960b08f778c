"""What a model is sent: the conversation as the guard would mask it now."""

from itertools import islice, takewhile
from typing import Any

from langchain_core.messages import AIMessage, BaseMessage, SystemMessage, ToolMessage

from sixrail import Channel
from sixrail.checks.lessons.lesson import shelves
from sixrail.model.decision import NOT_RUN
from sixrail_adapters.langgraph import signed
from sixrail_adapters.langgraph.entrance import admit_messages, check_message, is_known
from sixrail_adapters.langgraph.messages import channel_of, mask_message, updated
from sixrail_adapters.langgraph.run import Run, current_step

_ABANDONED = f"{NOT_RUN} The conversation moved on before it was approved or finished."


def prepare(run: Run, messages: list[BaseMessage]) -> list[BaseMessage]:
    """Messages are masked on their way into the state, but nodes add their own, and subjects are forgotten later."""
    run.refresh()
    if run.loose:
        admitted = admit_messages(run, messages, new_turn=True)
        return messages if run.shadow else admitted

    def change(index: int) -> list[BaseMessage] | None:
        message = messages[index]
        masked = check_system(run, message) if channel_of(message) is Channel.SYSTEM else mask_message(run, message)
        closings = []
        if isinstance(message, AIMessage):
            masked = signed.without_edited(message, masked)
            closings = _closings(message, messages, index)
        return None if masked is message and not closings else [masked, *closings]

    if run.sealed:
        run.lineage = run.memo.transcripts.follow(current_step(), messages)
    prepared = run.memo.transcripts.rewrite("prompt", messages, change, run.lineage)
    return messages if run.shadow else prepared


def with_reminders(run: Run, messages: list[BaseMessage], tools: Any) -> list[BaseMessage]:
    """Add the session's lessons to the system prompt of this request alone. `tools` are in a provider's format."""
    if run.state and not shelves(run.state):  # as `prepare` has just read it
        return messages
    names = [each.get("function", each).get("name") for each in tools or () if isinstance(each, dict)]
    if not (reminders := run.session.reminders(names if names and all(names) else None)):
        return messages
    text = "\n".join(reminders)
    if not messages or not isinstance(system := messages[0], SystemMessage):
        return [SystemMessage(text), *messages]
    content = system.content
    longer = f"{content}\n\n{text}" if isinstance(content, str) else [*content, {"type": "text", "text": text}]
    return [updated(system, content=longer), *messages[1:]]


def check_system(run: Run, message: BaseMessage) -> BaseMessage:
    """A system prompt is sent with every request, and is checked the first time."""
    if not is_known(run, Channel.SYSTEM, message):
        message = check_message(run, Channel.SYSTEM, message)
    return mask_message(run, message)


def _closings(message: AIMessage, messages: list[BaseMessage], index: int) -> list[BaseMessage]:
    """Errors for calls that new input left without a result, which providers reject."""
    if not message.tool_calls or index == len(messages) - 1:
        return []
    following = (messages[later] for later in range(index + 1, len(messages)))
    before_next_reply = takewhile(lambda each: not isinstance(each, AIMessage), islice(following, 1000))
    answered = {each.tool_call_id for each in before_next_reply if isinstance(each, ToolMessage)}
    return [
        ToolMessage(_ABANDONED, tool_call_id=call["id"], name=call["name"], status="error")
        for call in message.tool_calls
        if call["id"] and call["id"] not in answered
    ]
