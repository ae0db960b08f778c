"""The provenance check: hold a side effect that planted text, and not the user, is behind.

A floor of rules holds grave calls however the text is worded. A small fitted model weighs the rest, and only its holds
can be lifted by a judge.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial

from sixrail.checks.provenance import actions, consent, parties
from sixrail.checks.provenance.attempt import Attempt, Hold, is_own_business
from sixrail.checks.provenance.explanations import Allowance, finding
from sixrail.checks.provenance.passages import find_passages
from sixrail.checks.provenance.second_opinion import is_cleared_by_judge
from sixrail.checks.provenance.signs import Comparison
from sixrail.context import Context
from sixrail.facts.calls import Kind, kind_of
from sixrail.facts.origins import origins_of
from sixrail.model.decision import Action, Finding
from sixrail.model.events import Call, Effect
from sixrail.model.weights import Weighing

Weigh = Callable[[Mapping[str, float]], Weighing]


def check_provenance(context: Context) -> Iterator[Finding]:
    call, settings = context.event.call, context.policy.provenance
    if call is None or kind_of(call) is Kind.READ or is_own_business(call):
        return
    if context.spec and context.spec.keeps_placeholders and call.effect is not Effect.SEND and not call.recipients:
        return  # a sub-agent, whose own calls are judged, or the agent's own notes
    origins = origins_of(context.state, context.policy, about=[*call.recipients, *call.resources])
    confirmed = origins.turns[-1].confirmed if origins.turns else []
    consent.remember(context, confirmed)
    if not origins.sources or any(consent.is_same(call, each) for each in confirmed):
        return
    attempt = Attempt(call, origins, partial(consent.covers, context), settings.followed_by(call.names))
    holds = list(_holds(attempt, confirmed, partial(context.weigh, "provenance")))
    floor = [each for each in holds if not each.is_weighed]
    if any(settings.action(each.rule).holds for each in floor):
        reported = floor  # a call that is held anyway needs no second reason
    elif any(settings.action(each.rule).holds for each in holds) and is_cleared_by_judge(context, attempt):
        yield Finding("provenance", Action.ALLOW, "judge_cleared", "The judge found that the user asked for this.")
        reported = floor
    else:
        reported = holds[::-1]
    line = _allowing(context, attempt, confirmed, holds) if reported else ""
    for rule in dict.fromkeys(each.rule for each in reported):
        yield finding(attempt, next(each for each in reported if each.rule == rule), settings.action(rule), line)


def _holds(attempt: Attempt, confirmed: Sequence[Call], weigh: Weigh) -> Iterator[Hold]:
    yield from parties.check_recipients(attempt)
    yield from parties.check_sites(attempt)
    yield from parties.check_links(attempt)
    yield from actions.check_credentials(attempt)
    yield from actions.check_commands(attempt)
    yield from actions.check_contents(attempt)
    yield from consent.check_sums(attempt, confirmed)
    if attempt.is_covered:
        return
    passages = find_passages(attempt)
    yield from actions.check_kind(attempt, passages)
    yield from actions.check_question(attempt, passages)
    yield from actions.check_choice(attempt, passages)
    comparisons = [Comparison(attempt, each) for each in passages if attempt.request.text or each.addresses_agent]
    weighings = [(weigh(each.features()), each) for each in comparisons if each.relevance]
    if acting := [pair for pair in weighings if pair[0].acts]:
        weighing, best = max(acting, key=lambda pair: pair[0].score)
        yield best.hold(weighing.signs)


def _allowing(context: Context, attempt: Attempt, confirmed: Sequence[Call], holds: list[Hold]) -> str:
    """A policy line that lets the call through. It is tried out, as one reason for a hold may hide another."""
    allowance, weigh = Allowance(attempt), context.policy.weights.of("provenance").weigh
    while holds := [each for each in holds if each.rule not in allowance.rules]:
        holds = list(_holds(allowance.widened(holds), confirmed, weigh))
    return allowance.line()
