"""A session's latest holds and notices, kept for whoever reviews them. In shadow mode, those that would have been."""

from collections.abc import Sequence
from typing import Any

from sixrail.model.decision import STRENGTH, Action, Finding
from sixrail.model.events import Event
from sixrail.state.transactions import Tables

FLAGS = "flags"  # a ring of KEPT rows
KEPT = 20


def note(
    session: Tables, event: Event, findings: Sequence[Finding], now: float, approval: str | None, *, shadow: bool
) -> None:
    """The findings are masked already."""
    acted = [each for each in findings if STRENGTH[each.action] >= STRENGTH[Action.ANNOTATE]]
    if not acted:
        return
    acted.sort(key=lambda each: -STRENGTH[each.action])
    row: dict[str, Any] = {"time": now, "position": event.position, "channel": event.channel, "shadow": shadow}
    row |= {"action": acted[0].action, "tool": event.call and event.call.tool, "approval": approval, "answer": None}
    row["findings"] = list(map(described, acted))
    count = session.get("meta", FLAGS, 0)
    session.put(FLAGS, str(count % KEPT), row)
    session.put("meta", FLAGS, count + 1)
    session.marks["flagged"] = now


def described(finding: Finding) -> dict[str, Any]:
    named = {"check": finding.check, "rule": finding.rule, "reason": finding.reason, "notice": finding.notice}
    return named | {"explanation": finding.explanation and finding.explanation._asdict()}


def note_answer(session: Tables, approval: str, answer: str, reviewer: str | None) -> None:
    for key, row in session.items(FLAGS):
        if row["approval"] == approval and not row["answer"]:
            session.put(FLAGS, key, row | {"answer": answer, "reviewer": reviewer})


def latest(session: Tables) -> list[dict[str, Any]]:
    return sorted((row for _, row in session.items(FLAGS)), key=lambda row: -row["position"])
