"""The session's append-only record of events, from which checks derive their indexes."""

from collections.abc import Iterable, Iterator
from typing import Any, ClassVar

from sixrail.model.events import Call, Channel, Effect, Event
from sixrail.state.transactions import Tables

HISTORY = "history"
OPEN_CALLS = "open_calls"  # call id -> positions of the calls that await a result, oldest first
MAX_OPEN = 256  # under one id; a host that reports no results must not make each call dearer


class HistoryView:
    """A view that takes the session's past events in order. Reasoning is not kept."""

    table: ClassVar[str] = HISTORY

    def __init__(self) -> None:
        self._calls: dict[int, Call] = {}

    def add(self, event: Event) -> None:
        raise NotImplementedError

    def apply(self, key: str, value: Any) -> None:
        position, channel = int(key), Channel(value["channel"])
        content, call_position = value.get("content"), value.get("answers")
        if channel is Channel.TOOL_CALL:
            call_position = position
            self._calls[position] = _call(value["call"])
            content = self._calls[position].arguments
        call = None if call_position is None else self._calls[call_position]
        source, error, held = value.get("source"), value.get("error"), value.get("held", False)
        self.add(Event(channel, content, value["turn"], position, source, call, call_position, error, held))


class _Events(HistoryView):
    def __init__(self) -> None:
        super().__init__()
        self.events: list[Event] = []

    def add(self, event: Event) -> None:
        self.events.append(event)


def events(session: Tables) -> Iterator[Event]:
    """Every event of the session, in order."""
    return iter(session.view(_Events).events)


def recall(session: Tables, values: Iterable[str]) -> list[Event]:
    """The events before the views' window that mention these values. The window is the whole session for now."""
    return []


def next_place(session: Tables) -> tuple[int, int]:
    """The current turn, and the position that the next event takes."""
    position = session.count(HISTORY)
    return (session.get(HISTORY, str(position - 1))["turn"] if position else 0), position


def append(session: Tables, event: Event, *, held: bool) -> None:
    if event.channel is Channel.REASONING:
        return
    row: dict[str, Any] = {"channel": event.channel, "turn": event.turn}
    if event.channel is Channel.TOOL_CALL and (call := event.call):
        row["call"] = [call.id, call.tool, call.arguments, call.effect, call.web, call.recipients, call.resources]
        row["call"] += [call.via] if call.via else []
        waiting = session.get(OPEN_CALLS, call.id, [])
        if waiting and session.get(HISTORY, str(waiting[-1])).get("held"):  # it never ran, so no result is its own
            waiting = waiting[:-1]
        session.put(OPEN_CALLS, call.id, [*waiting, event.position][-MAX_OPEN:])
    else:
        row |= {"content": None if held else event.content, "answers": event.call_position}
    if event.source is not None or event.error is not None or held:
        row |= {"source": event.source, "error": event.error, "held": held}
    session.put(HISTORY, str(event.position), row)


def close_call(session: Tables, call_id: str) -> tuple[Call | None, int | None]:
    """The oldest call with this id that has no result yet, and its position."""
    waiting = session.get(OPEN_CALLS, call_id)
    if not waiting:
        return None, None
    session.put(OPEN_CALLS, call_id, waiting[1:] or None)
    return _call(session.get(HISTORY, str(waiting[0]))["call"]), waiting[0]


class _LatestCalls:
    table: ClassVar[str] = HISTORY

    def __init__(self) -> None:
        self.positions: dict[str, int] = {}

    def apply(self, key: str, value: Any) -> None:
        if "call" in value:
            self.positions[value["call"][0]] = int(key)


def reopen_call(session: Tables, call_id: str) -> None:
    """Let the latest call with this id take a result again, so that an edited result meets its tool's rules."""
    if not session.get(OPEN_CALLS, call_id) and call_id in (latest := session.view(_LatestCalls).positions):
        session.put(OPEN_CALLS, call_id, [latest[call_id]])


def _call(row: list[Any]) -> Call:
    call_id, tool, arguments, effect, web, recipients, resources, *via = row
    return Call(call_id, tool, arguments, Effect(effect), web, recipients, resources, *via)
