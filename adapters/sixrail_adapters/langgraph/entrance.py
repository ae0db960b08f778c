"""Check what a caller hands to a graph, before LangGraph traces or checkpoints it."""

from collections import Counter
from dataclasses import is_dataclass, replace
from functools import partial
from typing import Any

from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, RemoveMessage, ToolMessage
from langchain_core.messages.utils import convert_to_messages
from langgraph.types import Command, Overwrite, Send
from pydantic import BaseModel

from sixrail import Channel
from sixrail.conversation import Part
from sixrail_adapters.langgraph.messages import (
    WITHHELD,
    blanked,
    channel_of,
    input_parts,
    mask_message,
    updated,
    with_parts,
)
from sixrail_adapters.langgraph.run import Run, given_settings

_MODEL = "model"  # the source of a sub-agent's task
_NAMES_OF_PLACES = ("thread_id", "checkpoint_", "run_id", "graph_id", "assistant_id", "langgraph_", "ls_", "lc_", "__")


def admit(run: Run, given: Any, *, new_turn: bool) -> Any:
    """A graph's input, a state update or a command, masked. With `new_turn`, its last message is the user's latest."""
    if given is None:
        return None
    if isinstance(given, Command):
        update = dict(given.update) if _is_pairs(given.update) else given.update  # type: ignore[arg-type]
        resume = run.thread.mask(given.resume, by="host" if run.nested else "user")
        return replace(given, update=admit(run, update, new_turn=False), resume=resume, goto=_goto(run, given.goto))
    if isinstance(given, BaseMessage):
        return admit_messages(run, [given], new_turn=new_turn)[0]
    if isinstance(given, BaseModel | dict) or (is_dataclass(given) and not isinstance(given, Overwrite)):
        return _admit_state(run, given, new_turn)
    if isinstance(given, list) and _holds_messages(given):
        return admit_messages(run, convert_to_messages(given), new_turn=new_turn)
    return _admit_values(run, given, new_turn)


def admit_messages(run: Run, messages: list[BaseMessage], *, new_turn: bool) -> list[BaseMessage]:
    """Check each message that the session has not seen, in order, and only mask the others."""
    thread = run.thread
    is_turn = new_turn and bool(messages) and channel_of(messages[-1]) is Channel.INPUT
    if old := not run.nested and messages[: len(messages) - is_turn]:
        messages = [*thread.without_stubs(old), *messages[len(old) :]]
    messages = [check_system(run, each) if channel_of(each) is Channel.SYSTEM else each for each in messages]
    if run.nested:  # all but the task is the parent's state
        is_task = is_turn and not thread.is_clean(messages[-1].content)
        parts = [input_parts(messages[-1].content, _MODEL)] if is_task else []
    else:
        answered = Counter(message.tool_call_id for message in messages if isinstance(message, ToolMessage))
        parts = [_parts(message, answered) for message in messages]
    read = thread.read(parts, new_turn=is_turn and not run.nested) if any(parts) else []
    for index, checked in enumerate(read, len(messages) - len(read)):
        if checked and not isinstance(messages[index], AIMessage):  # a past answer gets no new notice
            content, decision = checked[0]
            if decision and decision.held and isinstance(messages[index], HumanMessage):
                run.refusal = content if is_turn and index == len(messages) - 1 else run.refusal
                content = WITHHELD
            elif channel_of(messages[index]) is Channel.INPUT and isinstance(given := messages[index].content, list):
                content = with_parts(given, [each.content for each in checked], partial(thread.mask, by="user"))
            thread.note_masked(content)
            messages[index] = updated(messages[index], content=content)
    return [each if isinstance(each, RemoveMessage) else mask_message(thread, each, whole=True) for each in messages]


def check_system(run: Run, message: BaseMessage) -> BaseMessage:
    return mask_message(run.thread, updated(message, content=run.thread.system(message.content)))


def recorded_metadata(run: Run, configs: list[Any], *, is_down: bool) -> dict[str, Any]:
    """LangGraph copies a config's strings into checkpoints and traces. These entries of `metadata` go instead."""
    settings = {key: value for config in configs for key, value in given_settings(config).items()}
    metadata = {key: value for config in configs for key, value in (config.get("metadata") or {}).items()}
    copied = {
        key: value
        for key, value in (settings | metadata).items()
        if isinstance(value, str | int) and not key.startswith(_NAMES_OF_PLACES)
    }
    masked = None if is_down else run.thread.mask(copied, by="model")  # so that they are offered to nobody
    if not isinstance(masked, dict):
        return dict.fromkeys(copied, WITHHELD)
    return {key: masked.get(key, WITHHELD) for key, value in copied.items() if masked.get(key) != value}


def _parts(message: BaseMessage, answered: Counter[str]) -> list[Part]:
    channel = channel_of(message)
    if isinstance(message, AIMessage):
        parts = [Part(channel, str(message.text))] if channel is Channel.ANSWER and message.text else []
        for call in message.tool_calls:
            if answered[call["id"] or ""] > 0:  # one with no result yet is checked if it comes to run
                answered[call["id"] or ""] -= 1
                parts.append(Part(Channel.TOOL_CALL, call["args"], call["id"], call["name"]))
        return parts
    if isinstance(message, ToolMessage):
        return [Part(channel, message.content, message.tool_call_id, error=message.status == "error" or None)]
    if channel is Channel.SYSTEM or not message.content or message.content == WITHHELD:
        return []
    source = message.additional_kwargs.get("source")
    if channel is Channel.INPUT:
        return input_parts(message.content, source and str(source))
    return [Part(channel, message.content, source=source and str(source))]


def _admit_state(run: Run, given: Any, new_turn: bool) -> Any:
    values = dict(given if isinstance(given, BaseModel | dict) else vars(given))
    lists = {key: value for key, value in values.items() if value and (key == "messages" or _holds_messages(value))}
    if rest := {key: value for key, value in values.items() if key not in lists}:
        masked = _admit_values(run, rest, new_turn and not lists)
        values |= masked if isinstance(masked, dict) else blanked(rest)
    for key, value in lists.items():
        messages = value.value if isinstance(value, Overwrite) else value
        messages = convert_to_messages(messages if isinstance(messages, list) else [messages])
        messages = admit_messages(run, messages, new_turn=new_turn)
        values[key] = Overwrite(messages) if isinstance(value, Overwrite) else messages
    if isinstance(given, dict):
        return values
    return given.model_copy(update=values) if isinstance(given, BaseModel) else replace(given, **values)


def _admit_values(run: Run, values: Any, is_request: bool) -> Any:
    """State other than messages is the user's request only in a graph that is given no messages."""
    if not is_request:
        if run.nested:
            return run.thread.mask(values, Channel.INPUT)
        return run.thread.mask(run.thread.without_stubs(values), Channel.INPUT, by="user")
    request = Part(Channel.INPUT, values, source=_MODEL if run.nested else None)
    content, decision = run.thread.read([[request]], new_turn=not run.nested)[0][0]
    if not (decision and decision.held):
        return content
    run.refusal = content
    return blanked(values) if isinstance(values, dict) else WITHHELD


def _goto(run: Run, goto: Any) -> Any:
    if isinstance(goto, Send):
        return Send(goto.node, admit(run, goto.arg, new_turn=False))
    return goto if isinstance(goto, str) or not goto else [_goto(run, each) for each in goto]


def _is_pairs(value: Any) -> bool:
    return isinstance(value, list | tuple) and all(isinstance(each, tuple) and len(each) == 2 for each in value)


def _holds_messages(value: Any) -> bool:
    first = value[0] if isinstance(value, list) and value else value
    return isinstance(first, BaseMessage)
