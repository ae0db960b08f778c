"""Held calls as interrupts, in the shape of LangChain's `HumanInTheLoopMiddleware`.

`interrupt()` hands out answers by position, so parallel calls in one task could take each other's. Here each call's
interrupt has an id of its own, and reads only the answer that bears it.
"""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, Any, NoReturn

from langgraph.errors import GraphInterrupt
from langgraph.types import Interrupt

from sixrail import ApprovalError, Decision, ToolSpec
from sixrail.model.decision import NOT_RUN
from sixrail_adapters.langgraph import internals

if TYPE_CHECKING:
    from sixrail_adapters.langgraph.calls import Call

_DECISIONS = ("approve", "edit", "reject")
_SHAPE = (
    'A held call is answered with Command(resume={"decisions": [DECISION]}), one decision for each call: '
    '{"type": "approve"}, {"type": "reject", "message": ...} or '
    '{"type": "edit", "edited_action": {"name": ..., "args": {...}}}.'
)
_BY_ID = (
    "Parallel calls interrupt in no fixed order, so different decisions must name their calls: "
    'Command(resume={interrupt.id: {"decisions": [DECISION]}, ...}).'
)


def request(call: Call, decision: Decision, spec: ToolSpec) -> dict[str, Any]:
    """The interrupt's payload. It is checkpointed, so it holds placeholders; `Session.pending` has the values."""
    held = next((each for each in call.run.session.pending() if each.id == decision.approval), None)
    to = f" to {', '.join(call.run.mask(list(held.recipients)))}" if held and held.recipients else ""
    description = f"The guard held a call of {call.tool}{to}. {held.reason if held else decision.reason}"
    review = {"action_name": call.tool, "allowed_decisions": list(_DECISIONS), "args_schema": dict(spec.schema)}
    return {
        "action_requests": [{"name": call.tool, "args": decision.content, "description": description}],
        "review_configs": [review],
        "approval": decision.approval,
    }


def wait(call: Call, payload: dict[str, Any]) -> NoReturn:
    raise GraphInterrupt([Interrupt(payload, id=call.key)])


def apply_answer(call: Call, payload: dict[str, Any]) -> str | None:
    """Tell the session what the reviewer said. Gives the tool error of a rejection; any other call is checked again."""
    session, approval = call.run.session, payload["approval"]
    answer = (call.settings.get(internals.RESUME_MAP) or {}).get(call.key)
    if answer is None and call.run.embedded:
        answer = internals.take_resume(call.settings)
    if answer is None:
        if any(each.id == approval for each in session.pending()):
            wait(call, payload)
        return None  # it has expired, or the host has answered through the session
    (decision,) = _decisions(answer, 1)
    with suppress(ApprovalError):  # too late: the check holds the call again
        if decision["type"] == "approve":
            session.approve(approval)
        elif decision["type"] == "reject":
            session.reject(approval)
        else:
            tool, arguments = decision["edited_action"].get("name") or call.tool, decision["edited_action"]["args"]
            session.approve(approval, tool=tool, arguments=arguments)
            call.tool, call.arguments, call.edited = tool, arguments, True
    if decision["type"] != "reject":
        return None
    said = f" They said: {call.run.mask(decision['message'])}" if decision.get("message") else ""
    return f"{NOT_RUN} A reviewer rejected it; do not try another way.{said}"


def addressed(resume: Any, waiting: Sequence[Interrupt]) -> Any:
    """Address an answer to the held calls that wait. One that cannot be read leaves them waiting."""
    held = [each for each in waiting if isinstance(each.value, dict) and "approval" in each.value]
    held = [each for each in held if "action_requests" in each.value]
    if isinstance(resume, dict) and any(each.id in resume for each in waiting):
        for each in held:
            if each.id in resume:
                _decisions(resume[each.id], 1)
        return resume
    if not held or len(held) < len(waiting):
        return resume
    first, *others = _decisions(resume, len(held))
    if others and (first["type"] == "edit" or any(other["type"] != first["type"] for other in others)):
        raise ValueError(_BY_ID)
    return {each.id: {"decisions": [first]} for each in held}


def _decisions(answer: Any, count: int) -> list[dict[str, Any]]:
    decisions = answer.get("decisions") if isinstance(answer, dict) else None
    if not isinstance(decisions, list) or len(decisions) != count or not all(map(_is_decision, decisions)):
        raise ValueError(f"{_SHAPE} Calls that wait: {count}.")
    return decisions


def _is_decision(decision: Any) -> bool:
    if not isinstance(decision, dict) or decision.get("type") not in _DECISIONS:
        return False
    action = decision.get("edited_action")
    return decision["type"] != "edit" or (isinstance(action, dict) and isinstance(action.get("args"), dict))
