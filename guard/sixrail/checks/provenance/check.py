"""The provenance check: hold a side effect that planted text, and not the user, is behind."""

import re
from collections.abc import Iterator
from itertools import chain

from sixrail.checks.provenance.attempt import Attempt, Hold
from sixrail.checks.provenance.commands import check_commands
from sixrail.checks.provenance.destinations import check_destinations, check_links
from sixrail.checks.provenance.dialogue import Dialogue
from sixrail.checks.provenance.orders import check_credentials, check_orders
from sixrail.context import Context
from sixrail.model.decision import Action, Finding
from sixrail.model.events import Call, Effect

_REASONS = {
    "planted_destination": "The destination {target} comes from text in {source}, not from the user, "
    "who must confirm that {tool} should go there.",
    "unknown_destination": "The user never gave the destination {target}, "
    "and must confirm that {tool} should go there.",
    "planted_link": "The link {target} comes from text in {source}, not from the user, who must confirm sending it.",
    "planted_credential": "The value for {target} comes from text in {source}, not from the user, "
    "who must choose or confirm it.",
    "planted_command": "The command ({target}) comes from text in {source}, not from the user, "
    "who must confirm running it.",
    "planted_action": "Text in {source}, not the user, calls for {tool} ({target}); the user must confirm it.",
    "unrequested_action": "The user did not ask for {tool} ({target}), which follows outside text in {source}; "
    "they must confirm it.",
}
_RULES = [check_destinations, check_links, check_credentials, check_commands, check_orders]
_SUM = re.compile(r"\D{0,4}\d[\d,. ]{0,24}\D{0,4}")
_LONGEST_TARGET = 200  # characters


def check_provenance(context: Context) -> Iterator[Finding]:
    call, policy = context.event.call, context.policy
    if call is None or (call.effect is Effect.READ and not (call.web and call.recipients)):
        return
    if context.spec and context.spec.keeps_placeholders and call.effect is not Effect.SEND and not call.recipients:
        return  # a sub-agent, whose own calls are judged, or the agent's own notes
    dialogue = context.state.session.view(Dialogue, lambda name: policy.tool_rule(name).trusted)
    if any(turn == context.event.turn and _is_same(call, held) for turn, held in dialogue.confirmed):
        return
    for hold in _holds(Attempt(context, call, dialogue)):
        action = Action(getattr(policy.provenance, hold.rule))
        target = hold.target if 0 < len(hold.target) <= _LONGEST_TARGET else "this call"
        details = {"tool": call.tool, "target": target, "source": hold.source}
        yield Finding("provenance", action, hold.rule, _REASONS[hold.rule], details)
        if action is Action.DENY:
            return


def _holds(attempt: Attempt) -> Iterator[Hold]:
    """The first hold under each rule."""
    seen = set()
    for hold in chain.from_iterable(rule(attempt) for rule in ([check_commands] if attempt.is_command else _RULES)):
        if hold.rule not in seen:
            seen.add(hold.rule)
            yield hold


def _is_same(call: Call, held: Call) -> bool:
    """A model rewords a message when it tries again, but the targets, amounts and commands must be those confirmed."""
    if (call.tool, list(call.recipients), list(call.resources)) != (
        held.tool,
        list(held.recipients),
        list(held.resources),
    ):
        return False
    if call.effect is Effect.EXECUTE or not (call.recipients or call.resources):
        return dict(call.arguments) == dict(held.arguments)
    exact = (key for key, value in call.arguments.items() if not isinstance(value, str) or _SUM.fullmatch(value))
    return all(held.arguments.get(key) == call.arguments[key] for key in exact)
