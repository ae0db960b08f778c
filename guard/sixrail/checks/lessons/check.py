"""The lessons check: hold a call that is known to go wrong, or that breaks a pinned rule."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from sixrail.checks.lessons.inhibition import EDITED, inhibitions, learn, may_be_mended, with_alternative
from sixrail.checks.lessons.lesson import live_rules, save, shelves
from sixrail.checks.lessons.teaching import learn_from_user
from sixrail.context import Context
from sixrail.model.decision import Action, Finding
from sixrail.model.events import Call, Channel
from sixrail.model.settings import matches
from sixrail.policy import conditions


def check_lessons(context: Context) -> Iterator[Finding]:
    call = context.event.call
    if call and context.event.channel is Channel.OBSERVATION and context.policy.lessons.enabled:
        yield from learn(context, call)
    elif call and context.event.channel is Channel.TOOL_CALL and shelves(context.state):
        yield from _check_pins(context, call)
        yield from _check_inhibitions(context, call)
    elif not call and context.policy.lessons.enabled:
        learn_from_user(context)


def _check_pins(context: Context, call: Call) -> Iterator[Finding]:
    for _, pin in live_rules(context.state, context.now):
        if not pin.require or not matches(call.tool, [pin.tool or "*"]):
            continue
        if not conditions.holds(pin.require, context.facts(), on_error=False):
            yield Finding(
                "lessons", Action.DENY, "pinned", "This call breaks a pinned rule: {rule}", {"rule": pin.text}
            )


def _check_inhibitions(context: Context, call: Call) -> Iterator[Finding]:
    for tables, lesson in inhibitions(context, call):
        if lesson.trial is not None and (context.now >= lesson.trial or may_be_mended(context, call, lesson)):
            next_trial = context.now + context.policy.lessons.trial_after
            context.if_run.append(partial(save, tables, replace(lesson, trial=next_trial)))
            context.if_run.append(partial(context.state.session.delete, "meta", EDITED))
            yield Finding("lessons", Action.ALLOW, "trial", "This call tries whether the tool has been mended.")
        else:
            template = "Calls like this one have gone wrong before: {evidence}"
            yield Finding(
                "lessons", Action.DENY, "inhibition", template, {"evidence": with_alternative(tables, lesson)}
            )
