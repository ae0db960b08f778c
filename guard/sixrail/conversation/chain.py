"""A conversation that the provider holds, and that each request continues by naming the previous reply.

Such a request brings only its new messages, so the conversation needs a stored session. A caller with none gets a
throwaway one when it first continues a reply.
"""

from typing import Any

from sixrail.conversation import shelf
from sixrail.conversation.transient import TransientSession
from sixrail.session import Session

_LINKS = "links_v1"  # a reply's id -> how to continue from it


class Chain:
    """Raises `LookupError` if this session, or this caller, was never given the `previous` reply."""

    def __init__(self, given: Session, previous: str | None) -> None:
        link = shelf.get(given, _LINKS, previous) if previous else {}
        if link is None:
            raise LookupError
        self._given = self.session = given
        self.upstream: str | None = link.get("upstream")  # the latest reply that the provider holds
        self.unread: list[Any] = link.get("unread", [])  # messages to read before the request's own
        self.held_upstream: int = link.get("held_upstream", 0)  # how many of those the provider has
        self.owed: list[Any] = link.get("owed", [])  # to send first, as they are
        self.was_enforced: bool = link.get("enforced", False)
        if previous and isinstance(given, TransientSession):
            self.session = Session(given.guard, link["session"], None) if link.get("session") else given.stored_twin()

    def keep(self, reply: str, messages: list[Any], owed: list[Any]) -> None:
        """For a reply that the provider holds. `messages` are the request's and the reply's, as the client has them."""
        unread = messages if isinstance(self.session, TransientSession) else []
        self._put(reply, upstream=reply, unread=unread, held_upstream=len(unread), owed=owed)

    def keep_aside(self, reply: str, messages: list[Any]) -> None:
        """For a reply that the provider cannot go on from: the next request brings it these messages instead."""
        unread = [*self.unread[self.held_upstream :], *messages]
        self._put(reply, upstream=self.upstream, unread=unread, owed=self.owed)

    def _put(self, reply: str, **link: Any) -> None:
        link["session"] = None if self.session is self._given else self.session.id
        link["enforced"] = self.was_enforced or not self.session.guard.engine.shadow
        shelf.put(self._given, _LINKS, reply, {key: value for key, value in link.items() if value})
