"""Mask the JSON messages of a request. Those that this process met in the previous request are not read again."""

from collections.abc import Sequence
from functools import partial
from itertools import compress
from operator import ne
from typing import Any, ClassVar, NamedTuple

from sixrail.checks.subjects.check import revision
from sixrail.conversation.formats import Format, emptied, filled, mask_rest
from sixrail.conversation.messages import FormatError, Message
from sixrail.conversation.resent import Outline
from sixrail.conversation.transient import TransientSession
from sixrail.conversation.turn import Turn
from sixrail.session import transact
from sixrail.state.transactions import State

_SHORTEST = 12  # messages; fewer are not worth the memory


class _Transcript(NamedTuple):
    """A request's messages. Each list has an entry for each."""

    messages: Sequence[Any]
    contents: list[Sequence[Any]]  # of its parts, checked
    masked: list[Any]  # as the provider gets it
    replies: list[str]  # see `Outline`
    basis: object  # what else they were judged by: the format, the tools and the protected values
    size: int  # of the request, in bytes


class _Latest:
    """A view of the session, so that it goes when the session is erased or leaves the cache."""

    table: ClassVar[str] = ""

    def __init__(self) -> None:
        self.transcript = _Transcript([], [], [], [], None, 0)

    def apply(self, key: str, value: Any) -> None:
        """No table has its name."""


def read_transcript(
    turn: Turn, form: Format, messages: Sequence[Any], size: int, after: str | None = None
) -> list[Any]:
    """The messages as the provider may see them. `size` is the request's, in bytes; `after` is for `Turn.read_some`."""
    session = turn.session
    last_reply = next((at for at in reversed(range(len(messages))) if form.is_reply(messages[at])), -1)
    compare = partial(_compare, turn, form, messages, last_reply)
    if isinstance(session, TransientSession) and last_reply >= _SHORTEST:
        session.resume(partial(_fits, compare))
    known, unread, moved = transact(session, compare)
    parts = {index: _parts(form, messages, index) for index in (*moved, *unread)}
    read = turn.read_some({index: parts[index] for index in unread}, Outline(known.replies, last_reply), after)
    for index, checked in read.items():
        known.contents[index] = [each.content for each in checked]
    for is_reply, mask in ((False, turn.mask), (True, turn.mask_resent)):
        indexes = [index for index in parts if form.is_reply(messages[index]) is is_reply]
        rests = mask_rest([emptied(messages[index], parts[index]) for index in indexes], mask)
        for index, rest in zip(indexes, rests, strict=True):
            known.masked[index] = filled(rest, parts[index], known.contents[index])
    if len(messages) >= _SHORTEST:
        transact(session, partial(_keep, known._replace(size=size)))
        if isinstance(session, TransientSession):
            session.mark()  # here, so that what is set aside follows from these messages alone
    return list(known.masked)


def _parts(form: Format, messages: Sequence[Any], index: int) -> Message:
    try:
        return form.parts(messages, index)
    except FormatError as error:
        raise FormatError(f"A message is not valid: {error}.") from None


def _compare(
    turn: Turn, form: Format, messages: Sequence[Any], last_reply: int, state: State
) -> tuple[_Transcript, list[int], list[int]]:
    """What the latest request tells of this one, the messages to read, and those that say the same in a new shape.

    A client gives a message a new shape when it moves a prompt cache's mark.
    """
    latest, basis = state.session.view(_Latest).transcript, (form, turn.tools, revision(state))

    def says(given: Sequence[Any], index: int) -> list[Any]:
        return [part._replace(at=None) for part in _parts(form, given, index)]

    try:
        count = min(len(latest.messages), max(last_reply, 0)) if latest.basis == basis else 0
        changed = list(compress(range(count), map(ne, latest.messages, messages)))
        edited = {index for index in changed if says(latest.messages, index) != says(messages, index)}
    except RecursionError:  # the checks will refuse it
        count, changed, edited = 0, [], set()
    new = len(messages) - count
    contents, masked = latest.contents[:count] + [()] * new, latest.masked[:count] + [None] * new
    replies = latest.replies[:count] + [""] * new
    for index in edited:
        replies[index] = ""
    unread, moved = [*sorted(edited), *range(count, len(messages))], [at for at in changed if at not in edited]
    return _Transcript(messages, contents, masked, replies, basis, 0), unread, moved


def _fits(compare: Any, state: State) -> bool:
    """With no stored session, the state that was set aside fits only a request that first says all the same things."""
    return bool(compare(state)[1][0] == len(state.session.view(_Latest).transcript.messages) > 0)


def _keep(transcript: _Transcript, state: State) -> None:
    latest = state.session.view(_Latest)
    state.session.scope.size += 2 * (transcript.size - latest.transcript.size)  # so that the cache's bound counts it
    latest.transcript = transcript
