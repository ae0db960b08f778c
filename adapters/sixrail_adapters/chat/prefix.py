"""The start of a long conversation, which this process has checked already and need not read again."""

from collections import Counter
from collections.abc import Hashable
from typing import Any, ClassVar, NamedTuple

from sixrail import Session
from sixrail.state import State
from sixrail.subjects.check import revision
from sixrail.transient import TransientSession
from sixrail_adapters.chat.wire import Json

SHORTEST = 12  # messages; fewer are not worth the memory


class Prefix(NamedTuple):
    """An earlier request's messages, as they came and as the provider got them."""

    messages: list[Any]
    masked: list[Json]
    replies: Counter[str]  # how often each part of an assistant message is in them
    tools: Any  # they say what a past call meant
    subjects: Hashable  # the revision of the protected values and forgotten people
    size: int = 0  # of that request, in bytes


class _Latest:
    """A view of the session, so that it goes when the session is erased or leaves the cache."""

    table: ClassVar[str] = ""

    def __init__(self) -> None:
        self.prefix = Prefix([], [], Counter(), None, None)

    def apply(self, key: str, value: Any) -> None:
        """No table has its name."""


def find_prefix(session: Session, answered: list[Any], tools: Any) -> Prefix:
    """What is known of `answered`, the messages before the last reply. It is empty unless it matches exactly."""

    def fitting(state: State) -> Prefix:
        known, subjects = state.session.view(_Latest).prefix, revision(state)
        try:
            if (known.tools, known.subjects, known.messages) == (tools, subjects, answered[: len(known.messages)]):
                return known
        except RecursionError:  # the checks will refuse it
            pass
        return Prefix([], [], Counter(), tools, subjects)

    if isinstance(session, TransientSession) and len(answered) >= SHORTEST:
        session.resume(lambda state: bool(fitting(state).messages))
    return session.transact(fitting)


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
