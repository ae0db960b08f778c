"""A session as it was last read, for hooks that run on an event loop and may not wait on the store."""

from collections.abc import Hashable
from typing import Any

from sixrail.checks.subjects.check import revision
from sixrail.model.events import Channel
from sixrail.session import Session
from sixrail.state.transactions import State
from sixrail.stream import Stream


class Snapshot:
    def __init__(self, session: Session) -> None:
        self.session = session
        self.state: State | None = None
        self.subjects: Hashable = ()  # changes when a value is protected or a person forgotten

    def refresh(self) -> State:
        self.state, self.subjects = self.session.transact(lambda state: (state, revision(state)))
        return self.state

    def mask(self, content: Any, channel: Channel | None = None, tool: str | None = None) -> Any:
        """New placeholders are not kept, so they will not resolve."""
        return self.session.guard.engine.mask(content, self.state or self.refresh(), channel, tool, None)

    def stream(self, *channels: Channel) -> Stream:
        """Closing it reads the store."""
        return Stream(self.session, self.session.guard.engine, self.state, channels)
