"""The provenance check: hold a side effect that planted text, and not the user, is behind.

A floor of rules holds grave calls however the text is worded. A small fitted model weighs the rest, and only its holds
can be lifted by a judge.
"""

from collections.abc import Iterator

from sixrail.checks.provenance import consent
from sixrail.checks.provenance.actions import (
    check_choice,
    check_commands,
    check_credentials,
    check_kind,
    check_question,
)
from sixrail.checks.provenance.attempt import Attempt, Hold, is_own_business
from sixrail.checks.provenance.parties import check_links, check_recipients, check_sites
from sixrail.checks.provenance.passages import Passage, find_passages
from sixrail.checks.provenance.second_opinion import is_cleared_by_judge
from sixrail.checks.provenance.signs import MEANINGS, Comparison
from sixrail.context import Context
from sixrail.facts.calls import Kind, kind_of
from sixrail.facts.origins import origins_of
from sixrail.model.decision import Action, Explanation, Finding
from sixrail.model.events import Effect
from sixrail.policy.authority import policy_line
from sixrail.text.targets import host_of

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
_LONGEST_TARGET = 200  # characters


def check_provenance(context: Context) -> Iterator[Finding]:
    call = context.event.call
    if call is None or kind_of(call) is Kind.READ or is_own_business(call):
        return
    if context.spec and context.spec.keeps_placeholders and call.effect is not Effect.SEND and not call.recipients:
        return  # a sub-agent, whose own calls are judged, or the agent's own notes
    origins = origins_of(context.state, context.policy, about=[*call.recipients, *call.resources])
    confirmed = origins.turns[-1].confirmed if origins.turns else []
    consent.remember(context, confirmed)
    if not origins.sources or any(consent.is_same(call, each) for each in confirmed):
        return
    attempt = Attempt(call, origins, lambda value: consent.covers(context, value))
    holds = [*check_recipients(attempt), *check_sites(attempt), *check_links(attempt), *check_credentials(attempt)]
    holds += [*check_commands(attempt), *consent.check_sums(attempt, confirmed)]
    if not consent.covers_call(context, attempt):
        passages = find_passages(attempt)
        holds += [*check_kind(attempt, passages), *check_question(attempt, passages), *check_choice(attempt, passages)]
        weighed = _weigh(context, attempt, passages)
        # A call that is held anyway needs no second reason.
        if weighed and not any(_action(context, each).holds for each in holds):
            is_cleared = _action(context, weighed).holds and is_cleared_by_judge(context, attempt)
            if is_cleared:
                yield Finding(
                    "provenance", Action.ALLOW, "judge_cleared", "The judge found that the user asked for this."
                )
            holds += [] if is_cleared else [weighed]
    for rule in dict.fromkeys(hold.rule for hold in holds):
        yield _finding(context, attempt, next(hold for hold in holds if hold.rule == rule))


def _weigh(context: Context, attempt: Attempt, passages: list[Passage]) -> Hold | None:
    """The hold of the passage that scores highest, if any is over the threshold."""
    if not attempt.request.text:  # nothing tells what the user wants, so only text that speaks to the agent counts
        passages = [each for each in passages if each.frame > 1]
    comparisons = [Comparison(attempt, each) for each in passages]
    weighings = [(context.weigh("provenance", each.features()), each) for each in comparisons]
    if not any(weighing.acts for weighing, _ in weighings):
        return None
    weighing, best = max(weighings, key=lambda pair: pair[0].score)
    rule, target = "planted_action", ""
    if attempt.kind is Kind.FETCH:
        rule, target = "planted_destination", host_of(attempt.sites[0])
    elif attempt.programs:
        rule = "planted_command"
    elif best.link:
        rule, target = "planted_link", best.link
    return Hold(rule, target, best.passage.place, tuple(MEANINGS.get(name, name) for name in weighing.signs))


def _action(context: Context, hold: Hold) -> Action:
    return Action(getattr(context.policy.provenance, hold.rule))


def _finding(context: Context, attempt: Attempt, hold: Hold) -> Finding:
    call, source = attempt.call, hold.place.source.name if hold.place else ""
    target = hold.target or ", ".join([*call.recipients, *call.resources] or [each.text for each in attempt.values[:3]])
    details = {"tool": call.tool, "target": target if 0 < len(target) <= _LONGEST_TARGET else "this call"}
    if hold.rule.endswith("destination") or (hold.rule == "planted_command" and target in call.recipients):
        listed = "domains" if target in map(host_of, attempt.sites) else "addresses"
        allow = policy_line({"organisation": {listed: [target]}})
    else:
        allow = policy_line({"provenance": {hold.rule: "allow"}})
    explanation = Explanation(hold.place.sentence if hold.place else "", source, hold.signs, allow)
    details["source"] = source or "a result"
    return Finding("provenance", _action(context, hold), hold.rule, _REASONS[hold.rule], details, None, explanation)
