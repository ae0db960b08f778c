"""Read the sessions of a durable store as conversations."""

from collections.abc import Iterator

from sixrail.conversation import Part
from sixrail.guard import Guard
from sixrail.model.errors import SessionLost
from sixrail.model.events import Channel, Event
from sixrail.replay.reader import Conversation
from sixrail.stores import open_durable


def stored_conversations(url: str) -> Iterator[Conversation]:
    """Each event is one message. Nothing is written to the store."""
    with Guard(store=open_durable(url, create=False)) as guard:
        for session in guard.sessions():
            try:
                events, principal = session.events(), session.principal
            except SessionLost:  # it expired after it was listed
                continue
            if parts := [_part(event) for event in events if event.content is not None]:
                yield Conversation(f"session {session.id}", session.id, parts, None, {}, principal)


def _part(event: Event) -> Part:
    call = event.call
    if call and event.channel is Channel.TOOL_CALL:
        if call.via:
            return Part(event.channel, {"tool_name": call.tool, "params": call.arguments}, call.id, call.via)
        return Part(event.channel, call.arguments, call.id, call.tool)
    return Part(event.channel, event.content, call.id if call else None, error=event.error, source=event.source)
