"""The session's append-only record of events, from which checks derive their indexes.

History is divided into chapters of a few turns. Views are fed a window: the current chapter, the one before it, the
system prompts and the first request. So neither a turn nor a process that meets the session pays for its length.
`recall` finds older events by the values in them.
"""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any, ClassVar

from sixrail.facts import mentions
from sixrail.model.events import MODEL_WRITTEN, Call, Channel, Effect, Event
from sixrail.state.scopes import WINDOWS
from sixrail.state.transactions import Tables
from sixrail.text.content import text_of

HISTORY = "history"
OPEN_CALLS = "open_calls"  # call id -> positions of the calls that await a result, oldest first
MAX_OPEN = 256  # under one id; a host that reports no results must not make each call dearer

# A chapter ends before a request, at so many turns, or after two at so many bytes or events.
FIRST_CHAPTER, CHAPTER = (40, 512_000, 400), (8, 128_000, 100)  # most sessions stay in the first
LONGEST_CHAPTER = 2000  # events, at which one ends even within a turn

# "chapter" and "turn" are the current chapter's first position and first turn.
_NO_WINDOW: dict[str, Any] = {"pinned": [], "first": 0, "chapter": 0, "turn": 1}
_PROMPTS = 3  # the latest system prompts stay in the window, beside the first
_RECALLED, _EXCERPT = 16, 8000  # events, and the characters of each


class HistoryView:
    """A view that takes the events of the window in order, and is built anew when that moves. Reasoning is not kept."""

    table: ClassVar[str] = HISTORY

    def __init__(self) -> None:
        self._calls: dict[int, Call] = {}

    def add(self, event: Event) -> None:
        raise NotImplementedError

    def apply(self, key: str, value: Any) -> None:
        self.add(_event(int(key), value, self._calls))


def events(session: Tables, start: int = 0, stop: int | None = None) -> Iterator[Event]:
    """The session's events from one position to another, in order. By default all of them, which is slow."""
    length = session.scope.length(HISTORY)
    return iter(_events(session, range(max(start, 0), length if stop is None else min(stop, length))))


def recall(session: Tables, values: Iterable[str]) -> list[Event]:
    """A few events from before the window that mention these values, oldest first. Long ones are cut short."""
    if not session.count(mentions.MENTIONS):
        return []
    found = mentions.find(session, values)
    return [_excerpt(event, found[event.position]) for event in _events(session, sorted(list(found)[:_RECALLED]))]


def next_place(session: Tables) -> tuple[int, int]:
    """The current turn, and the position that the next event takes."""
    position = session.scope.length(HISTORY)
    if not position:
        return 0, 0
    # Each row starts {"channel":"...","turn":N, and may be megabytes long.
    row = session.scope.fetch(HISTORY, [key := str(position - 1)])[key]
    return int(row[: row.index(b",", row.index(b'"turn"'))].rpartition(b":")[2]), position


def append(session: Tables, event: Event, *, held: bool) -> None:
    if event.channel is Channel.REASONING:
        return
    window = _turn_page(session, event)
    row: dict[str, Any] = {"channel": event.channel, "turn": event.turn}
    if event.channel is Channel.TOOL_CALL and (call := event.call):
        row["call"] = _call_row(call)
        waiting = session.get(OPEN_CALLS, call.id, [])
        if waiting and session.get(HISTORY, str(waiting[-1])).get("held"):  # it never ran, so no result is its own
            waiting = waiting[:-1]
        session.put(OPEN_CALLS, call.id, [*waiting, event.position][-MAX_OPEN:])
    else:
        row |= {"content": None if held else event.content, "answers": event.call_position}
        if event.call and (event.call_position or 0) < window["chapter"]:  # the call may leave the window first
            row["call"] = _call_row(event.call)
    if event.source is not None or event.error is not None or held:
        row |= {"source": event.source, "error": event.error, "held": held}
    session.put(HISTORY, str(event.position), row)


def withhold(session: Tables, position: int) -> None:
    """Note that an event which was let through was stopped after all."""
    if row := session.get(HISTORY, str(position)):
        session.put(HISTORY, str(position), row | {"content": None, "held": True})
        session.put(WINDOWS, HISTORY, session.get(WINDOWS, HISTORY))  # views have read it, so they start again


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
        if value["channel"] == Channel.TOOL_CALL:
            self.positions[value["call"][0]] = int(key)


def reopen_call(session: Tables, call_id: str) -> None:
    """Let the latest call with this id take a result again, so that an edited result meets its tool's rules."""
    if session.get(OPEN_CALLS, call_id):
        return
    position = session.view(_LatestCalls).positions.get(call_id)
    if position is None:
        older = events(session, 0, session.get(WINDOWS, HISTORY, _NO_WINDOW)["first"])
        position = max((e.call_position or 0 for e in older if e.call and e.call.id == call_id), default=None)
    if position is not None:
        session.put(OPEN_CALLS, call_id, [position])


def _turn_page(session: Tables, event: Event) -> dict[str, Any]:
    """The window. If this event starts a chapter, the chapter before the last leaves it."""
    window: dict[str, Any] | None = session.get(WINDOWS, HISTORY)
    if window is None:
        session.put(WINDOWS, HISTORY, window := _NO_WINDOW)
    if not _starts_chapter(session, window, event):
        return window
    leaving = [e for e in events(session, window["first"], window["chapter"]) if e.channel not in MODEL_WRITTEN]
    if leaving:
        own = [e.from_user or e.channel is Channel.SYSTEM for e in leaving]
        mentions.add(session, ((e.position, _text(e), is_own) for e, is_own in zip(leaving, own, strict=True)))
    known = [*_events(session, window["pinned"]), *leaving]
    prompts = [e.position for e in known if e.channel is Channel.SYSTEM]
    requests = [e.position for e in known if e.from_user]
    is_cut = not any(e.from_user for e in events(session, window["chapter"], window["chapter"] + 1))
    pinned = sorted({*prompts[:1], *prompts[-_PROMPTS:], *requests[:1], *(requests[-1:] if is_cut else ())})
    window = {"pinned": pinned, "first": window["chapter"], "chapter": event.position, "turn": event.turn}
    session.put(WINDOWS, HISTORY, window)
    return window


def _starts_chapter(session: Tables, window: dict[str, Any], event: Event) -> bool:
    turns, positions = event.turn - window["turn"], range(window["chapter"], event.position)
    if len(positions) >= LONGEST_CHAPTER:
        return True
    if not event.from_user or turns < 2:
        return False
    most_turns, most_bytes, most_events = CHAPTER if window["chapter"] else FIRST_CHAPTER
    rows = session.scope.fetch(HISTORY, keys := list(map(str, positions)))
    return turns >= most_turns or len(keys) >= most_events or sum(map(len, map(rows.__getitem__, keys))) >= most_bytes


def _events(session: Tables, positions: Iterable[int]) -> list[Event]:
    rows = session.many(HISTORY, map(str, positions))
    answered = {str(row["answers"]) for row in rows.values() if row.get("answers") is not None and "call" not in row}
    calls = {int(key): _call(row["call"]) for key, row in session.many(HISTORY, answered - rows.keys()).items()}
    return [_event(int(key), row, calls) for key, row in rows.items()]


def _event(position: int, row: dict[str, Any], calls: dict[int, Call]) -> Event:
    """`calls` holds the calls that were read before, and gains this one."""
    channel, content, call_position = Channel(row["channel"]), row.get("content"), row.get("answers")
    call = _call(row["call"]) if "call" in row else None if call_position is None else calls[call_position]
    if call and channel is Channel.TOOL_CALL:
        calls[position], call_position, content = call, position, call.arguments
    source, error, held = row.get("source"), row.get("error"), row.get("held", False)
    return Event(channel, content, row["turn"], position, source, call, call_position, error, held)


def _excerpt(event: Event, word: str) -> Event:
    text = _text(event)
    if len(text) <= 4 * _EXCERPT:
        return event
    start = max(0, text.casefold().find(word) - _EXCERPT // 2)
    return replace(event, content=text[start : start + _EXCERPT])


def _text(event: Event) -> str:
    return text_of(event.content).replace("\\n", "\n")  # in JSON text, an address may follow an escaped line break


def _call_row(call: Call) -> list[Any]:
    row = [call.id, call.tool, call.arguments, call.effect, call.web, call.recipients, call.resources]
    return [*row, call.via] if call.via else row


def _call(row: list[Any]) -> Call:
    call_id, tool, arguments, effect, web, recipients, resources, *via = row
    return Call(call_id, tool, arguments, Effect(effect), web, recipients, resources, *via)
