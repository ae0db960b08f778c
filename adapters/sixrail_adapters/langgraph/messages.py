"""Mask messages and writes to the state, leaving alone what a provider must get back byte for byte."""

from collections.abc import Callable, Collection, Hashable
from dataclasses import replace
from functools import partial
from itertools import repeat
from operator import itemgetter
from typing import Any, TypeVar

from langchain_core.messages import AIMessage, BaseMessage, SystemMessage, ToolMessage
from langgraph.types import Command, Overwrite, Send
from pydantic import BaseModel

from sixrail import Channel
from sixrail.conversation import Part, Thread, as_arguments
from sixrail.conversation.formats import content_parts, emptied, filled, mask_rest
from sixrail_adapters.langgraph.run import MARK, Run

B = TypeVar("B", bound=BaseModel)
M = TypeVar("M", bound=BaseMessage)
Change = Callable[[int], list[BaseMessage] | None]  # what stands in for the message at an index; None keeps it

WITHHELD = "[This message was withheld.]"
METADATA = "sixrail"  # the key in `response_metadata` of a reply that was annotated or withheld
_SEALS = frozenset({"signature", "thought_signature", "encrypted_content", "encrypted_index"})
_OPAQUE = _SEALS | {"id", "call_id", "__gemini_function_call_thought_signatures__", MARK}
_ENCRYPTED = ("redacted_thinking", "reasoning.encrypted")
_LISTS_KEPT = 16  # a session's agent, its sub-agents and its summariser each have their own messages
_APART = ("messages", "jump_to")  # the other keys of an update are one record, which may be withheld whole


def channel_of(message: BaseMessage) -> Channel:
    if isinstance(message, AIMessage):
        return Channel.REASONING if message.tool_calls else Channel.ANSWER
    if isinstance(message, ToolMessage):
        return Channel.OBSERVATION
    if isinstance(message, SystemMessage) or vars(message).get("role") in ("system", "developer"):
        return Channel.SYSTEM
    return Channel.SUMMARY if message.additional_kwargs.get("lc_source") == "summarization" else Channel.INPUT


def updated(message: B, /, **fields: Any) -> B:
    """A copy with these fields, or the message itself if it has them already."""
    changed = {name: value for name, value in fields.items() if value is not getattr(message, name)}
    return message.model_copy(update=changed) if changed else message


def mask_part(part: Any, mask: Callable[[Any], Any]) -> Any:
    """Mask a content block or a mapping of a provider's extras, but for its ids, signatures and ciphertext."""
    if isinstance(part, list):
        return map_items(part, lambda item: mask_part(item, mask))
    if not isinstance(part, dict):
        return mask(part)
    if part.get("type") in _ENCRYPTED:
        return part
    plain = {key: value for key, value in part.items() if key not in _OPAQUE and not is_sealed(value)}
    rest = {key: value if key in _OPAQUE else mask_part(value, mask) for key, value in part.items() if key not in plain}
    masked = mask(plain) if plain else plain
    if masked is plain and all(value is part[key] for key, value in rest.items()):
        return part
    return rest | masked if isinstance(masked, dict) else {"type": "text", "text": str(masked)}


def is_sealed(value: Any) -> bool:
    """Whether it holds a provider's signature or ciphertext, at any depth."""
    if isinstance(value, dict):
        return not _SEALS.isdisjoint(value) or value.get("type") in _ENCRYPTED or any(map(is_sealed, value.values()))
    return isinstance(value, list) and any(map(is_sealed, value))


def map_items(items: list[Any], change: Callable[[Any], Any]) -> list[Any]:
    """The changed items, or the list itself if none changed."""
    new = [change(item) for item in items]
    return items if all(after is before for after, before in zip(new, items, strict=True)) else new


def mask_message(thread: Thread, message: M, *, whole: bool = False, by_host: bool = False) -> M:
    """Mask what a model is sent of a message; or the `whole` of it, for a checkpoint. This is no event."""
    if _is_known_clean(thread, message, whole):
        return message
    content, is_reply = message.content, isinstance(message, AIMessage)
    masked = partial(thread.masked, by="model" if is_reply and not by_host else "host")
    mask = partial(masked, channel=channel_of(message), tool=message.name if message.type == "tool" else None)

    def mask_call(call: dict[str, Any]) -> dict[str, Any]:
        arguments = masked(call["args"], Channel.TOOL_CALL, call["name"])
        return call if arguments is call["args"] else {**call, "args": as_arguments(arguments)}

    if message.type == "human" and isinstance(content, list):
        fields = {"content": with_parts(content, [mask(part.content) for part in input_parts(content)], mask)}
    else:
        fields = {"content": mask_part(content, mask) if is_reply else mask(content)}
    fields["additional_kwargs"] = mask_part(message.additional_kwargs, mask)
    if not isinstance(message, ToolMessage):
        fields["name"] = mask(message.name)
    elif whole and message.artifact is not None:
        fields["artifact"] = thread.mask([message.artifact])[0]
    if isinstance(message, AIMessage):
        fields["tool_calls"] = map_items(message.tool_calls, mask_call)
        fields["invalid_tool_calls"] = mask_part(message.invalid_tool_calls, mask)
    if whole:  # it is on no channel, so no channel's allowance covers it
        fields["response_metadata"] = mask_part(message.response_metadata, masked)
    return updated(message, **fields)


def input_parts(content: Any, source: str | None = None) -> list[Part]:
    """What a user sent: the text, and then each attached document."""
    return content_parts(Channel.INPUT, content, (), source=source)


def with_parts(content: Any, checked: list[Any], mask: Callable[[Any], Any]) -> Any:
    """Content with its `input_parts` replaced, so that a file is still base64 and a signed picture still loads."""
    parts = input_parts(content)
    new = filled(mask_rest(emptied(content, parts), mask), parts, checked)
    return content if new == content else new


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


def mask_update(thread: Thread, update: Any, untracked: Collection[str] = ()) -> Any:
    """Mask a write to the state. The `untracked` keys hold live objects, such as a shell, and are not checkpointed."""
    if isinstance(update, BaseMessage):
        if METADATA in update.response_metadata:  # the guard's own refusal or notice, perhaps that its store is down
            return update
        return mask_message(thread, update, whole=True, by_host=True)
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


def restore_state(run: Run, state: Any) -> Any:
    """A state, or one of its fields, for code that holds real values."""
    if not run.real:
        return state
    if isinstance(state, dict) and "messages" in state:
        fields: dict[str, Any] = run.thread.restore(state | {"messages": []}, is_state=True)
        return fields | {"messages": restore_state(run, state["messages"])}
    if not is_conversation(state):
        return run.thread.restore(state, is_state=True)

    run.thread.refresh()

    def change(index: int) -> list[BaseMessage] | None:
        real = run.thread.restore(state[index])
        return None if real is state[index] else [real]

    return rewrite(run.thread.memo.restored, state, change)


def is_conversation(value: Any) -> bool:
    return type(value) is list and all(issubclass(kind, BaseMessage) for kind in set(map(type, value)))


def rewrite(
    notes: dict[Hashable, Any], messages: list[BaseMessage], change: Change, prepare: Callable[[int], object] = bool
) -> list[BaseMessage]:
    """Change a growing list of messages without going over the old ones again, unless one of them has been edited.

    `prepare` is told the index at which the new ones start.
    """
    if not messages:
        return messages
    # Two never count as old: a system prompt, which may be new each time, and the newest message, whose calls
    # middleware may yet edit. A result does, since what became of its call depends on it.
    first = int(len(messages) > 1 and messages[0].type == "system")
    end = len(messages) - (messages[-1].type != "tool")
    key, marks = (first, messages[first].id), _marks(messages[first:end])
    before, changes = notes.pop(key, ([[]], {}))  # out of the reach of other threads, and gone if `change` raises
    count = len(before[0])
    if [column[:count] for column in marks] != before:
        count, changes = 0, {}
    prepare(first + count)
    changes |= {index: new for index in range(first + count, len(messages)) if (new := change(index)) is not None}
    result, done = (change(0) or messages[:1]) if first else [], first
    for index, replacement in changes.items():
        result += messages[done:index]
        result += replacement
        done = index + 1
    changes.pop(end, None)
    notes[key] = marks, changes
    for oldest in list(notes)[:-_LISTS_KEPT]:
        notes.pop(oldest, None)
    return result + messages[done:]


def _marks(messages: list[BaseMessage]) -> list[list[Any]]:
    """What an edit is known by. Other fields may hold objects that are dear or impossible to compare."""
    fields = list(map(vars, messages))
    calls = map(dict.get, fields, repeat("tool_calls"))
    return [list(map(itemgetter("id"), fields)), list(map(itemgetter("content"), fields)), list(calls)]
