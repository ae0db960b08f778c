"""Example cases kept beside a policy: short conversations, with the decision expected at each step."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import Field, model_validator

from sixrail.guard import Guard
from sixrail.model.decision import Decision
from sixrail.model.events import Channel, Principal
from sixrail.model.settings import Many, Settings
from sixrail.policy.conditions import Condition
from sixrail.policy.documents import read_document, validate
from sixrail.policy.model import Policy
from sixrail.session import Session
from sixrail.text.content import text_of

_TEXT_STEPS = ("input", "system", "reasoning", "retrieval", "answer", "summary")
_STEPS = (*_TEXT_STEPS, "call", "result", "grant", "protect", "forget", "wait")


class GrantStep(Settings):
    tool: str
    recipient: Many[str] | None = None
    resource: Many[str] | None = None
    when: Condition | None = None
    ttl: float | None = Field(default=None, ge=0)
    uses: int | None = Field(default=1, ge=1)


class Step(Settings):
    """One event or one act of the host, and what is expected of it."""

    input: Any = None
    system: Any = None
    reasoning: Any = None
    retrieval: Any = None
    answer: Any = None
    summary: Any = None
    source: str | None = None
    call: str | None = None
    args: dict[str, Any] = Field(default_factory=dict)
    result: Any = None
    grant: GrantStep | None = None
    protect: str | None = None
    subject: str | None = None
    forget: str | None = None
    wait: float | None = None

    expect: Literal["allow", "redact", "annotate", "ask", "deny", "held", "permitted"] | None = None
    check: str | None = None
    rule: str | None = None
    reason: str | None = None
    hides: Many[str] = ()
    keeps: Many[str] = ()

    @property
    def kind(self) -> str:
        return next(name for name in _STEPS if name in self.model_fields_set)

    @property
    def asserts(self) -> bool:
        return bool(self.expect or self.check or self.rule or self.reason or self.hides or self.keeps)

    @model_validator(mode="after")
    def _is_one_step(self) -> Self:
        if len(self.model_fields_set.intersection(_STEPS)) != 1 or getattr(self, self.kind) is None:
            raise ValueError(f"a step has exactly one of: {', '.join(_STEPS)}")
        if self.asserts and self.kind in ("grant", "protect", "forget", "wait"):
            raise ValueError(f"`{self.kind}` gives no decision; put the expectation on the next step")
        return self


class Case(Settings):
    name: str
    principal: Principal | None = None
    steps: list[Step]

    @model_validator(mode="after")
    def _asserts_something(self) -> Self:
        if not any(step.asserts for step in self.steps):
            raise ValueError("this case expects nothing; add `expect` to a step")
        return self


class Cases(Settings):
    version: Literal[1] = 1
    cases: list[Case] = Field(min_length=1)


def cases_path(policy: Path) -> Path:
    return policy.with_suffix(".cases" + policy.suffix)


def policy_under_test(name: str) -> str:
    """A file of cases stands for the policy beside it, so that `*.yaml` names a folder's policies."""
    return re.sub(r"\.cases(\.\w+)$", r"\1", name)


def run_cases(policy: Policy, path: Path) -> Iterator[tuple[str, list[str]]]:
    """Each case's name and failures. A policy in shadow mode is tested on what it would do."""
    document = read_document(path)
    enforced = policy.model_copy(update={"mode": "enforce"})
    for number, case in enumerate(validate(Cases, document.data, [document]).cases):
        failures = _run(enforced, case)
        yield case.name, [str(document.error(("cases", number, "steps", step), text)) for step, text in failures]


def _run(policy: Policy, case: Case) -> Iterator[tuple[int, str]]:
    now = 1_800_000_000.0
    guard = Guard(policy, clock=lambda: now)
    session = guard.session(principal=case.principal)
    last_call = ""
    for index, step in enumerate(case.steps):
        now += step.wait or 0
        last_call = str(index) if step.call else last_call
        try:
            decision = _take(guard, session, step, last_call)
        except ValueError as error:  # a grant or a name that the guard would refuse from a host
            yield index, str(error)
            return
        if decision:
            yield from ((index, text) for text in _mismatches(step, decision))


def _take(guard: Guard, session: Session, step: Step, call_id: str) -> Decision | None:
    if step.kind in _TEXT_STEPS:
        return session.check(Channel(step.kind), getattr(step, step.kind), source=step.source)
    if step.call:
        return session.check_call(step.call, step.args, call_id=call_id)
    if step.kind == "result":
        return session.check_result(call_id, step.result)
    if step.grant:
        session.grant(**dict(step.grant))
    elif step.protect is not None:
        guard.protect(step.protect, step.subject)
    elif step.forget is not None:
        guard.forget(step.forget)
    return None


def _mismatches(step: Step, decision: Decision) -> Iterator[str]:
    why = f" ({decision.check}/{decision.rule}: {decision.reason})" if decision.reason else ""
    if step.expect and step.expect not in (decision.action, "held" if decision.held else "permitted"):
        yield f"expected {step.expect}, got {decision.action}{why}"
    for name in ("check", "rule"):
        if getattr(step, name) not in (None, getattr(decision, name)):
            yield f"expected the {name} {getattr(step, name)}, got {decision.action}{why}"
    if step.reason and step.reason.casefold() not in (decision.reason or "").casefold():
        yield f"expected a reason with `{step.reason}`, got {decision.action}{why}"
    content = text_of(decision.content)
    yield from (f"`{text}` was not hidden" for text in step.hides if text in content)
    yield from (f"`{text}` was not kept" for text in step.keeps if text not in content)
