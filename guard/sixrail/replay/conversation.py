"""Replay one conversation through the code that a live session runs."""

from collections.abc import Sequence
from typing import Any, NamedTuple, NotRequired

from typing_extensions import TypedDict  # pydantic needs this one on Python 3.11

from sixrail.conversation.formats import format_of, tool_specs
from sixrail.conversation.messages import FormatError, check_part
from sixrail.guard import Guard
from sixrail.model.events import MODEL_WRITTEN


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


def replay_conversation(guard: Guard, messages: Sequence[Any], tools: Any = None) -> Replay:
    """Raises `FormatError` on a message that cannot be read."""
    session, specs, last_reply = guard.session("replay"), tool_specs(tools), -1
    rows: list[Row] = []
    samples: list[Sample] = []
    try:
        form = format_of(messages)
        for index in range(len(messages)):
            for part in form.parts(messages, index):
                channel, call_id, decision = part.channel, part.call_id, check_part(session, part, specs)
                last_reply = index if channel in MODEL_WRITTEN else last_reply
                samples += [Sample(index, call_id, each.model, dict(each.features)) for each in decision.weighings]
                strongest = {finding.check: finding for finding in reversed(decision.findings)}
                for finding in (each for each in decision.findings if strongest[each.check] is each):
                    row = Row(
                        message=index,
                        channel=channel.value,
                        call_id=call_id,
                        check=finding.check,
                        action=finding.action.value,
                        rule=finding.rule,
                        reason=finding.reason,
                    )
                    if guard.engine.shadow:
                        row["shadow"] = True
                    rows.append(row)
    except FormatError as error:
        raise FormatError(f"message {index}: {error}") from None
    finally:
        session.erase()
    return Replay(rows, samples, last_reply)
