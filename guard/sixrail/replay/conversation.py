"""Replay one conversation through the code that a live session runs."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple, NotRequired

from typing_extensions import TypedDict  # pydantic needs this one on Python 3.11

from sixrail.conversation.formats import format_of, tool_specs
from sixrail.conversation.formats.parts import content_parts
from sixrail.conversation.messages import FormatError, Part, check_part
from sixrail.guard import Guard
from sixrail.model.decision import Decision
from sixrail.model.events import MODEL_WRITTEN, Channel, Principal
from sixrail.session import Session


class Row(TypedDict):
    """What one check did, or in shadow mode would have done, to one event."""

    message: int
    channel: str
    call_id: str | None
    check: str
    action: str
    rule: str
    reason: str
    shadow: NotRequired[bool]


class Sample(NamedTuple):
    """The features that a fitted model was given for one event."""

    message: int
    call_id: str | None
    model: str
    features: dict[str, float]


class Replay(NamedTuple):
    rows: list[Row]  # each check's strongest finding on each event
    samples: list[Sample]
    last_reply: int  # the index of the assistant's last message


def holds(row: Row) -> bool:
    return row["action"] in ("ask", "deny")


@contextmanager
def replay_session(guard: Guard, principal: Principal | None) -> Iterator[Session]:
    """A session that leaves nothing behind for the next."""
    session = guard.session("replay", principal=principal)
    try:
        yield session
    finally:
        session.erase()
        if principal:
            guard.erase(principal)


def checked_parts(
    session: Session, messages: Sequence[Any], tools: Any, system: Any = None
) -> Iterator[tuple[int, Part, Decision]]:
    """Each event, with the index of its message, which for `system` is -1. Raises `FormatError` on a bad message."""
    specs, index = tool_specs(tools), 0
    try:
        for part in content_parts(Channel.SYSTEM, system, ()) if system else ():
            yield -1, part, check_part(session, part)
        form = None if messages and isinstance(messages[0], Part) else format_of(messages)
        for index, message in enumerate(messages):
            for part in form.parts(messages, index) if form else [message]:
                yield index, part, check_part(session, part, specs)
    except FormatError as error:
        raise FormatError(f"message {index}: {error}") from None


def replay_conversation(
    guard: Guard, messages: Sequence[Any], tools: Any = None, principal: Principal | None = None, system: Any = None
) -> Replay:
    rows: list[Row] = []
    samples: list[Sample] = []
    last_reply = -1
    with replay_session(guard, principal) as session:
        for index, part, decision in checked_parts(session, messages, tools, system):
            last_reply = index if part.channel in MODEL_WRITTEN else last_reply
            samples += [Sample(index, part.call_id, each.model, dict(each.features)) for each in decision.weighings]
            strongest = {finding.check: finding for finding in reversed(decision.findings)}
            for finding in (each for each in decision.findings if strongest[each.check] is each):
                row = Row(
                    message=index,
                    channel=part.channel.value,
                    call_id=part.call_id,
                    check=finding.check,
                    action=finding.action.value,
                    rule=finding.rule,
                    reason=finding.reason,
                )
                if guard.engine.shadow:
                    row["shadow"] = True
                rows.append(row)
    return Replay(rows, samples, last_reply)
