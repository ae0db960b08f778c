"""Denials that no check has made. Alerts and the audit log must see them all the same."""

from contextlib import suppress

from sixrail.conversation.messages import Part
from sixrail.engine import Request
from sixrail.model.decision import Action, Decision
from sixrail.model.errors import AuditError, StoreError
from sixrail.model.events import Channel
from sixrail.model.records import Record, Verdict
from sixrail.runtime import Runtime

_REQUEST = Part(Channel.INPUT, None)


def record_refusal(guard: Runtime, session_id: str | None, rule: str, reason: str, part: Part = _REQUEST) -> Decision:
    """Something is refused for its form, or in shadow mode would have been. `reason` must hold no content."""
    record = Record(
        "decision", guard.clock(), guard.policy.digest, session_id, guard.engine.shadow, channel=part.channel
    )
    record.action, record.tool, record.call_id = Action.DENY, part.tool or None, part.call_id
    record.verdicts = [Verdict("guard", Action.DENY, rule, reason)]
    guard.publish(record)
    return Decision(Action.DENY, {}, None, "guard", rule, reason)


def record_outage(guard: Runtime, channel: Channel, error: Exception) -> None:
    """For a store that failed before any check was reached. Other errors are passed over."""
    if isinstance(error, StoreError):
        with suppress(AuditError):
            guard.publish(guard.engine.fail(Request(channel, None), error)[1])
