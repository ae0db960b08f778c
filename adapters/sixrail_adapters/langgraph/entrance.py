"""Check what a caller hands to a graph, before LangGraph traces or checkpoints it."""

from collections import Counter
from dataclasses import is_dataclass, replace
from typing import Any

from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, RemoveMessage, ToolMessage
from langchain_core.messages.utils import convert_to_messages
from langgraph.types import Command, Overwrite, Send
from pydantic import BaseModel

from sixrail import Channel, Decision
from sixrail.checks.secrets.vault import MODEL, READABLE, Vault
from sixrail.facts.history import HistoryView
from sixrail.model.events import Event
from sixrail_adapters.langgraph.memo import fingerprint
from sixrail_adapters.langgraph.messages import channel_of, mask_message, updated
from sixrail_adapters.langgraph.run import Run

WITHHELD = "[This message was withheld.]"


class _Past(HistoryView):
    """What the session has checked, by which resent history is told from new history."""

    def __init__(self) -> None:
        super().__init__()
        self.contents: set[tuple[Channel, int]] = set()
        self.calls: Counter[tuple[str, str]] = Counter()

    def add(self, event: Event) -> None:
        if event.channel is Channel.TOOL_CALL and event.call:
            self.calls[event.call.id, event.call.tool] += 1
        else:
            self.contents.add((event.channel, hash(fingerprint(event.content))))


def admit(run: Run, given: Any, *, new_turn: bool) -> Any:
    """A graph's input, a state update or a command, masked. With `new_turn`, its last message is the user's latest."""
    if given is None:
        return None
    if isinstance(given, Command):
        update = dict(given.update) if _is_pairs(given.update) else given.update  # type: ignore[arg-type]
        resume = run.mask(given.resume, origin=None if run.nested else READABLE)
        return replace(given, update=admit(run, update, new_turn=False), resume=resume, goto=_goto(run, given.goto))
    if isinstance(given, BaseModel | dict) or (is_dataclass(given) and not isinstance(given, Overwrite)):
        return _admit_state(run, given, new_turn)
    if isinstance(given, list) and _holds_messages(given):
        return admit_messages(run, convert_to_messages(given), new_turn=new_turn)
    return _admit_values(run, given, new_turn)


def _admit_state(run: Run, given: Any, new_turn: bool) -> Any:
    if isinstance(given, BaseMessage):
        return admit_messages(run, [given], new_turn=new_turn)[0]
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
        return run.mask(values, Channel.INPUT, origin=None if run.nested else READABLE)
    decision = run.session.check(Channel.INPUT, values, source=MODEL if run.nested else None)
    if not decision.held:
        return decision.content
    run.refusal = decision.content
    return blanked(values) if isinstance(values, dict) else WITHHELD


def blanked(values: dict[str, Any]) -> dict[str, Any]:
    """Withheld state, in a shape that the graph's nodes can still read."""
    blanks: dict[type, Any] = {str: WITHHELD, list: [], dict: {}}
    return {key: value if isinstance(value, bool) else blanks.get(type(value)) for key, value in values.items()}


def _goto(run: Run, goto: Any) -> Any:
    if isinstance(goto, Send):
        return Send(goto.node, admit(run, goto.arg, new_turn=False))
    return goto if isinstance(goto, str) or not goto else [_goto(run, each) for each in goto]


def _is_pairs(value: Any) -> bool:
    return isinstance(value, list | tuple) and all(isinstance(each, tuple) and len(each) == 2 for each in value)


def _holds_messages(value: Any) -> bool:
    first = value[0] if isinstance(value, list) and value else value
    return isinstance(first, BaseMessage)


def admit_messages(run: Run, messages: list[BaseMessage], *, new_turn: bool) -> list[BaseMessage]:
    """Check each message that the session has not seen, in order, and only mask the others."""
    if not new_turn:
        run.memo.history_changed()
    elif len(messages) > 1:  # some may replace old ones
        run.memo.transcripts.end_lineage()
    answered = Counter(message.tool_call_id for message in messages if isinstance(message, ToolMessage))
    calls: Counter[tuple[str, str]] = Counter()
    is_new_call: dict[str, list[bool]] = {}
    past_calls = run.session.transact(lambda state: state.session.view(_Past).calls.copy()) if answered else calls
    admitted: list[BaseMessage] = []
    for message in messages:
        if isinstance(message, RemoveMessage):
            admitted.append(message)
            continue
        channel = channel_of(message)
        is_latest = new_turn and message is messages[-1] and channel is Channel.INPUT
        if isinstance(message, ToolMessage) and (waiting := is_new_call.get(message.tool_call_id)):
            is_new = waiting.pop(0)
        else:
            is_new = (is_latest and not run.nested) or not is_known(run, channel, message)
        checked = check_message(run, channel, message, is_latest=is_latest) if is_new else message
        for call in message.tool_calls if isinstance(message, AIMessage) else ():
            call_id = call["id"] or ""
            if answered[call_id] > 0:  # one with no result yet is checked if it comes to run
                answered[call_id] -= 1
                calls[call_id, call["name"]] += 1
                is_new = calls[call_id, call["name"]] > past_calls[call_id, call["name"]]
                is_new_call.setdefault(call_id, []).append(is_new)
                if is_new:
                    run.session.check_call(call["name"], call["args"], call_id=call_id, recorded=True)
        admitted.append(mask_message(run, checked, whole=True))
    return admitted


def is_known(run: Run, channel: Channel, message: BaseMessage) -> bool:
    """Whether the session has checked this content, be it masked or revealed now."""
    content = message.text if isinstance(message, AIMessage) else message.content
    if not content or channel is Channel.REASONING or (channel, fingerprint(content)) in run.memo.admitted:
        return True

    def look(state: Any) -> bool:
        past = state.session.view(_Past).contents
        forms = [content]
        if isinstance(content, str):
            real = Vault(state).restore(content)
            forms += [real, real.rpartition("\n\n")[0]] if channel is Channel.ANSWER else [real]  # less its notice
        return any((channel, hash(fingerprint(form))) in past for form in forms)

    if known := run.session.transact(look):
        run.memo.admitted.add((channel, fingerprint(content)))
    return known


def check_message(run: Run, channel: Channel, message: BaseMessage, *, is_latest: bool = False) -> BaseMessage:
    content = message.text if isinstance(message, AIMessage) else message.content
    decision = _decide(run, channel, message, content)
    masked = WITHHELD if decision.held and isinstance(message, HumanMessage) else decision.content
    if is_latest and decision.held:
        run.refusal = decision.content
    if decision.check != "guard":  # a check that could not be made is made again next time
        run.memo.admitted.update({(channel, fingerprint(content)), (channel, fingerprint(masked))})
    if isinstance(message, AIMessage):
        return message  # its text lies among other blocks, and a past answer gets no new notice
    run.memo.note_masked(masked, None if decision.check == "guard" else content)
    return updated(message, content=masked)


def _decide(run: Run, channel: Channel, message: BaseMessage, content: Any) -> Decision:
    if isinstance(message, ToolMessage):
        error = message.status == "error" or None
        return run.session.check_result(message.tool_call_id, content, error=error, recorded=True)
    source = None
    if channel is Channel.INPUT:
        source = MODEL if run.nested else message.additional_kwargs.get("source")
    return run.session.check(channel, content, source=source and str(source), structured=True)
