"""Replay one conversation through the code that a live session runs."""

from collections.abc import Sequence
from typing import Any, NotRequired, TypedDict

from sixrail.conversation.chat import FormatError, check_message, tool_specs
from sixrail.guard import Guard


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


def replay_conversation(guard: Guard, messages: Sequence[Any], tools: Any = None) -> list[Row]:
    """Each check's strongest finding on each event. Raises `FormatError` on a message that cannot be read."""
    session, specs, rows = guard.session(), tool_specs(tools), []
    try:
        for index, message in enumerate(messages):
            for _, channel, call_id, decision in check_message(session, message, specs):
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
    return rows
