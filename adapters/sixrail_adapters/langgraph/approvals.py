"""Held calls as interrupts, in the shape of LangChain's `HumanInTheLoopMiddleware`.

`interrupt()` hands out answers by position, so parallel calls in one task could take each other's. Here each call's
interrupt has an id of its own, and reads only the answer that bears it.
"""

from collections.abc import Sequence
from typing import Any

from langgraph.types import Interrupt

from sixrail import Decision, ToolSpec
from sixrail.conversation import Review, Reviewer, ToolCall
from sixrail_adapters.langgraph import private
from sixrail_adapters.langgraph.run import Run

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


def reviewer(run: Run, call: ToolCall, settings: dict[str, Any]) -> Reviewer:
    def ask(decision: Decision, spec: ToolSpec) -> dict[str, Any]:
        """The interrupt's payload. It is checkpointed, so it holds placeholders until it leaves the graph."""
        held = next((each for each in run.session.pending() if each.id == decision.approval), None)
        to = f" to {', '.join(run.thread.mask(list(held.recipients)))}" if held and held.recipients else ""
        description = f"The guard held a call of {call.tool}{to}. {held.reason if held else decision.reason}"
        review = {"action_name": call.tool, "allowed_decisions": list(_DECISIONS), "args_schema": dict(spec.schema)}
        return {
            "action_requests": [{"name": call.tool, "args": decision.content, "description": description}],
            "review_configs": [review],
            "approval": decision.approval,
        }

    def answer() -> Review | None:
        given = (settings.get(private.RESUME_MAP) or {}).get(call.key)
        if given is None and run.embedded:  # the answer bears no id, and the first to ask for it takes it
            given = settings[private.SCRATCHPAD].get_null_resume(True)
        if given is None:
            return None
        (decision,) = _decisions(given, 1)
        edit = decision["edited_action"] if decision["type"] == "edit" else {}
        return Review(decision["type"] != "reject", edit.get("name"), edit.get("args"), decision.get("message"))

    return Reviewer(ask, answer)


def is_review(payload: Any) -> bool:
    """Whether an interrupt asks someone to decide on calls, be it the guard's or `HumanInTheLoopMiddleware`'s."""
    return isinstance(payload, dict) and ("action_requests" in payload or payload.get("type") == "tool_approval")


def addressed(run: Run, resume: Any, waiting: Sequence[Interrupt]) -> Any:
    """Address an answer to the held calls that wait. One that cannot be read leaves them waiting."""
    reviews = [each for each in waiting if is_review(each.value)]
    held = [each for each in reviews if "approval" in each.value]
    if reviews:
        resume = run.thread.as_reviewed(resume, [each.value for each in reviews])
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
