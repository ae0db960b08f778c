"""The messages of a long conversation that this process has checked already, and need not read again."""

from collections.abc import Hashable
from functools import partial
from itertools import compress
from operator import ne
from typing import Any, ClassVar, NamedTuple

from sixrail import Channel, Session
from sixrail.checks.subjects.check import revision
from sixrail.conversation.transient import TransientSession
from sixrail.state.transactions import State
from sixrail_adapters.chat.messages import plain, shaped_like
from sixrail_adapters.chat.request import ChatRequest
from sixrail_adapters.chat.wire import Json

SHORTEST = 12  # messages; fewer are not worth the memory


class Prefix(NamedTuple):
    """A request's messages, as they came and as the provider gets them."""

    messages: list[Any]
    masked: list[Json]
    replies: list[str]  # of each assistant message, the key of its last part
    tools: Any  # they say what a past call meant
    subjects: Hashable  # the revision of the protected values and forgotten people
    size: int  # of the request, in bytes


class _Latest:
    """A view of the session, so that it goes when the session is erased or leaves the cache."""

    table: ClassVar[str] = ""

    def __init__(self) -> None:
        self.prefix = Prefix([], [], [], None, None, 0)

    def apply(self, key: str, value: Any) -> None:
        """No table has its name."""


def find_prefix(session: Session, request: ChatRequest) -> tuple[Prefix, list[int]]:
    """The request's prefix, and the indexes of the messages that must be read to complete it."""
    found: tuple[Prefix, list[int]] | None = None

    def fits(state: State) -> bool:
        """The state that was set aside fits only a request that first says all the same things."""
        nonlocal found
        count, (prefix, unread) = len(state.session.view(_Latest).prefix.messages), _compare(session, request, state)
        found = (prefix, unread) if unread[0] == count > 0 else None
        return found is not None

    if isinstance(session, TransientSession) and request.last_reply >= SHORTEST:
        session.resume(fits)
    return found or session.transact(partial(_compare, session, request))


def keep_prefix(session: Session, prefix: Prefix) -> None:
    """Without a session the state is marked here, so that what is kept follows from these messages alone."""

    def work(state: State) -> None:
        latest = state.session.view(_Latest)
        state.session.scope.size += 2 * (prefix.size - latest.prefix.size)  # so that the cache's bound counts it
        latest.prefix = prefix

    if len(prefix.messages) >= SHORTEST:
        session.transact(work)
        if isinstance(session, TransientSession):
            session.mark()


def _compare(session: Session, request: ChatRequest, state: State) -> tuple[Prefix, list[int]]:
    """What comes before the last reply is taken from the latest request, except where it was edited."""
    known, subjects = state.session.view(_Latest).prefix, revision(state)
    try:
        holds = (known.tools, known.subjects) == (request.specs, subjects)
        count = min(len(known.messages), max(request.last_reply, 0)) if holds else 0
        changed = list(compress(range(count), map(ne, known.messages, request.messages)))
        edited = {index for index in changed if plain(known.messages[index]) != plain(request.messages[index])}
    except RecursionError:  # the checks will refuse it
        count, changed, edited = 0, [], set()
    new = range(count, len(request.messages))
    masked, replies = known.masked[:count] + [{}] * len(new), known.replies[:count] + [""] * len(new)
    mask = partial(session.guard.engine.mask, state=state, channel=Channel.SYSTEM)
    for index in changed:
        if index in edited:
            replies[index] = ""
        else:
            content = shaped_like(request.messages[index]["content"], plain(masked[index])["content"], mask)
            masked[index] = masked[index] | {"content": content}
    return Prefix(request.messages, masked, replies, request.specs, subjects, request.size), [*sorted(edited), *new]
