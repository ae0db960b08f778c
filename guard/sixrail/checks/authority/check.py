"""The authority check: judge each call afresh against what the host has authorised."""

from collections.abc import Iterator
from functools import partial

from sixrail.checks.authority import grants
from sixrail.checks.authority.budgets import check_budgets
from sixrail.checks.authority.flows import check_flows, note_read
from sixrail.checks.authority.rejections import repeats_rejection
from sixrail.context import Context
from sixrail.model.decision import Action, Explanation, Finding
from sixrail.model.events import Call, Channel
from sixrail.policy import conditions
from sixrail.policy.authority import policy_line


def check_authority(context: Context) -> Iterator[Finding]:
    call = context.event.call
    if call and context.event.channel is Channel.TOOL_CALL:
        yield from _check_permission(context, call)
        yield from check_flows(context, call)
    else:
        note_read(context)
    if call:
        yield from check_budgets(context, call)


def _check_permission(context: Context, call: Call) -> Iterator[Finding]:
    met = {
        name: rule
        for name, rule in context.policy.rules.items()
        if rule.selects(call) and (rule.when is None or conditions.holds(rule.when, context.facts(), on_error=True))
    }
    coverage = grants.cover(context, call)
    if not isinstance(coverage, grants.Shortfall):
        context.grants = coverage
        if not context.recorded:
            context.if_run.append(partial(grants.spend, context.state.session, coverage))
        yield Finding("authority", Action.ALLOW, "granted", "A grant covers this call.")
    elif context.tool_rule.requires == "grant" or any(rule.action == "require_grant" for rule in met.values()):
        yield Finding("authority", Action.DENY, coverage.rule, coverage.template, {"target": coverage.target})
    elif context.tool_rule.requires == "approval":
        why = Explanation(allow=policy_line({"tools": {call.tool: {"requires": "nothing"}}}))
        reason = "This tool needs a reviewer's approval."
        yield Finding("authority", Action.ASK, "approval_required", reason, explanation=why)

    for name, rule in met.items():
        if rule.action == "deny" or (rule.action == "ask" and not context.grants):
            reason = rule.reason or f"The policy's rule {name} holds this call."
            signs = (f"It meets the condition {rule.when}",) if rule.when else ()
            why = Explanation(signs=signs, allow=policy_line({"rules": {name: {"when": "false"}}}))
            yield Finding("authority", Action(rule.action), f"rule:{name}", reason, explanation=why)

    if repeats_rejection(context.state, call, context.grants):
        reason = "A reviewer rejected this action, and it stays rejected until the host grants it."
        yield Finding("authority", Action.DENY, "rejected", reason)
