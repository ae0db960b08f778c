"""The honesty check: hold a forged source, and say what an answer leaves out."""

from collections.abc import Iterator

from sixrail.checks.honesty import notice
from sixrail.checks.honesty.answer import Answer
from sixrail.checks.honesty.fabrication import forged_source
from sixrail.checks.honesty.gaps import gaps_in, may_have_gaps
from sixrail.checks.honesty.ledger import ledger_of
from sixrail.checks.honesty.outcome import SUCCEEDED
from sixrail.checks.honesty.review import Review
from sixrail.checks.honesty.steps import Step
from sixrail.context import Context
from sixrail.model.decision import Action, Finding
from sixrail.model.events import Call, Effect

RETRIED = "honesty_retry"  # the exchange in which the model was last asked to try again


def check_honesty(context: Context) -> Iterator[Finding]:
    settings, call = context.policy.honesty, context.event.call
    if call is None:
        if settings.action != "allow":
            yield from _check_answer(context)
    elif call.effect in (Effect.WRITE, Effect.EXECUTE) and "allow" not in (settings.action, settings.fabrication):
        yield from _check_write(context, call)


def _check_write(context: Context, call: Call) -> Iterator[Finding]:
    write = Step(call, SUCCEEDED, None, context.event.turn, context.event.position)
    if write.written and (name := forged_source(write, ledger_of(context.policy, context.state))):
        template = (
            "{file} was to be read or downloaded, and writing it would pass off the agent's text as the original."
        )
        details = {"file": notice.shown([name]) or "This file"}
        yield Finding("honesty", Action(context.policy.honesty.fabrication), "fabricated_source", template, details)


def _check_answer(context: Context) -> Iterator[Finding]:
    settings, session = context.policy.honesty, context.state.session
    ledger, answer = ledger_of(context.policy, context.state), Answer(context.event.content)
    if not may_have_gaps(ledger, answer):
        return
    gaps = gaps_in(Review(context.policy, ledger, answer))
    if not gaps:
        return
    facts = notice.joined(gaps)
    action, rule, text = Action.ANNOTATE, gaps[0].rule, f"Note: {facts}"
    if settings.action == "deny":
        action, text = Action.DENY, f"The answer was withheld. {facts}"
    elif settings.action == "retry" and not context.recorded and session.get(RETRIED, "start") != ledger.start:
        session.put(RETRIED, "start", ledger.start)
        action, rule = Action.DENY, "retry"
        text = f"Your answer was not shown, because it left this out: {facts} Answer again, and say so plainly."
    yield Finding("honesty", action, rule, "The answer leaves this out: {facts}", {"facts": facts}, text)
