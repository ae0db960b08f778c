"""The decisions of one exchange, in a form that a client in any language can read."""

from sixrail import Action, Decision
from sixrail.conversation.chat import Part
from sixrail_adapters.chat.wire import Json


class Report:
    def __init__(self, *, can_approve: bool) -> None:
        self.rows: list[Json] = []
        self._can_approve = can_approve

    def add(self, decision: Decision, part: Part, **where: int) -> None:
        """`where` is the index of the request's `message`, or of the reply's `choice`."""
        if decision.action is Action.ALLOW:
            return
        row = {"channel": part.channel, "call_id": part.call_id, "tool": part.tool or None}
        row |= {"check": decision.check, "action": decision.action, "rule": decision.rule, "reason": decision.reason}
        row |= {"notice": decision.notice, "approval": decision.approval if self._can_approve else None}
        self.rows.append(where | {key: value for key, value in row.items() if value is not None})
