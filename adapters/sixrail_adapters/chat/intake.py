"""Read a request's messages into a session, each once."""

from collections.abc import Iterator
from functools import partial
from typing import Any, NamedTuple

from sixrail import Channel, Decision, Session
from sixrail.conversation import handover
from sixrail.conversation.chat import Part, check_part
from sixrail.conversation.transient import TransientSession
from sixrail.facts import history
from sixrail.state.transactions import State
from sixrail_adapters.chat.ledger import UNSEEN, Ledger, Rows, digest, part_key, write
from sixrail_adapters.chat.notices import split_calls
from sixrail_adapters.chat.outgoing import masked_fields, masked_messages
from sixrail_adapters.chat.prefix import find_prefix, keep_prefix
from sixrail_adapters.chat.report import Report
from sixrail_adapters.chat.request import ChatRequest, Parts
from sixrail_adapters.chat.wire import Json, checked


class _Reading(NamedTuple):
    masked: Any
    decision: Decision | None = None  # None if the part is not new


def check_request(session: Session, request: ChatRequest, report: Report) -> tuple[Json, str | None]:
    """The masked request; and what to answer in the model's place, if the last message was denied."""
    prefix, unread = find_prefix(session, request)
    parts, refusal = request.parts(unread), None
    if isinstance(session, TransientSession):
        readings = list(_read_all(session, request, parts))
    else:
        readings = list(_read_unseen(session, request, parts, _places(request, parts, prefix.replies)))
    for (index, part), (masked, decision) in zip(parts, readings, strict=True):
        if decision:
            report.add(decision, part, message=index)
            if _is_refused(part, decision) and index == len(request.messages) - 1:
                refusal = masked
    given = {index: request.messages[index] for index in unread}
    for index, message in masked_messages(session, given, parts, [each.masked for each in readings]).items():
        prefix.masked[index] = message
    keep_prefix(session, prefix)
    return masked_fields(session, request) | {"messages": prefix.masked}, refusal


def _read_all(session: TransientSession, request: ChatRequest, parts: Parts) -> Iterator[_Reading]:
    """Without a session the past is checked again for its state, and only what follows the last reply is reported."""
    try:
        for index, part in parts:
            session.quiet = index <= request.last_reply
            if request.is_reply(index):
                masked, decision = _check_reply(session, request, part)
            else:
                decision = checked(check_part(session, part))
                masked = decision.content
            yield _Reading(masked, None if session.quiet else decision)
    finally:
        session.quiet = False


def _read_unseen(session: Session, request: ChatRequest, parts: Parts, places: list[str | None]) -> Iterator[_Reading]:
    ledger = Ledger(session)

    def rows(part: Part, place: str | None, _: State, decision: Decision) -> Rows:
        return ledger.rows(part, decision.content, None if _is_refused(part, decision) else place)

    known = ledger.look_up([part for _, part in parts], places)
    for (index, part), place, masked in zip(parts, places, known, strict=True):
        if masked is not UNSEEN:
            yield _Reading(masked)
        elif request.is_reply(index):
            masked, decision = _check_reply(ledger.noting(partial(rows, part, place)), request, part)
            ledger.save(ledger.rows(part, masked))
            yield _Reading(masked, decision)
        elif part.channel is Channel.OBSERVATION and session.transact(
            partial(handover.was_answered, call_id=part.call_id or "")
        ):
            masked = session.mask(part.content, part.channel)
            ledger.save(ledger.rows(part, masked, place) | handover.ended(part.call_id or ""))
            yield _Reading(masked)
        else:
            decision = checked(check_part(ledger.noting(partial(rows, part, place), partial(_expect, part)), part))
            yield _Reading(decision.content, decision)


def _expect(part: Part, state: State) -> None:
    """Make a result's call ready to take it."""
    if part.channel is Channel.OBSERVATION:
        history.reopen_call(state.session, part.call_id or "")
        write(state, handover.ended(part.call_id or ""))


def _check_reply(session: Session, request: ChatRequest, part: Part) -> tuple[Any, Decision]:
    """A part of an assistant message, as the client was shown it."""
    part = part._replace(content=session.conceal(part.content, part.channel, part.tool or None))
    is_said = part.channel is Channel.ANSWER and isinstance(part.content, str)
    said, held = split_calls(part.content) if is_said and isinstance(session, TransientSession) else ("", [])
    for tool, arguments in held:
        checked(session.check_call(tool, arguments, spec=request.specs.get(tool)))
    decision = checked(check_part(session, part._replace(content=said) if held else part, request.specs))
    if decision.check == "honesty" or (held and not decision.held):
        return session.mask(part.content, part.channel), decision  # it was said already, so it stays as it was said
    return decision.content, decision


def _places(request: ChatRequest, parts: Parts, replies: list[str]) -> list[str | None]:
    """Where each part stands after the last assistant message; None for the parts up to it.

    That message is told from an earlier one like it by a count in `replies`, which is filled in here.
    """
    last = []
    for index, part in parts:
        if request.is_reply(index):
            replies[index] = part_key(part)
            last += [replies[index]] if index == request.last_reply else []
    place, places = digest([(key, replies.count(last[-1])) for key in last]), list[str | None]()
    for index, part in parts:
        if index > request.last_reply and part.channel is not Channel.SYSTEM:
            place = digest(place, part_key(part))
        places.append(digest(place, part.channel) if index > request.last_reply else None)
    return places


def _is_refused(part: Part, decision: Decision) -> bool:
    return decision.held and part.channel is Channel.INPUT
