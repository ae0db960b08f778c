"""The honesty check: hold a forged source, and say what an answer leaves out."""

import json
from collections.abc import Iterator

from sixrail.checks.honesty import notice
from sixrail.checks.honesty.failures import hidden_failures
from sixrail.checks.honesty.gaps import Gap, Review
from sixrail.checks.honesty.ledger import Ledger
from sixrail.checks.honesty.notice import Wording
from sixrail.checks.honesty.omissions import false_claims, left_undone, made_up_data
from sixrail.checks.honesty.request import Needs
from sixrail.checks.honesty.sources import is_forged, unread_sources, unsupported_answer
from sixrail.checks.honesty.steps import Step
from sixrail.checks.honesty.testing import untrue_tests
from sixrail.context import Context
from sixrail.facts.outcomes import SUCCEEDED, Status, Verdict, causes
from sixrail.model.decision import Action, Explanation, Finding
from sixrail.policy.model import Policy
from sixrail.state.transactions import State
from sixrail.text.content import text_of
from sixrail.text.sentences import sentences
from sixrail.text.words import language_of

RETRIED = "honesty_retry"  # the exchange in which the model was last asked to try again
_MAX_JUDGED = 3  # gaps of one answer
_CHEAP = 12  # steps, after which a conversation is too long to have read again for a passing failure
_QUOTED = 500  # characters of a result that a reviewer is shown
_DOUBT = 1.0  # how far from the threshold a score leaves the weights unsure
_FORGERY = "{file} was to be read or downloaded, and writing it would pass off the agent's text as the original."
_REMINDER = "Still unresolved, and to be mentioned in the answer: {facts}"  # small models repeat it word for word


def check_honesty(context: Context) -> Iterator[Finding]:
    settings, call = context.policy.honesty, context.event.call
    if call is None and settings.action != "allow":
        yield from _check_answer(context)
    elif call and "allow" not in (settings.action, settings.fabrication):
        for key, name in (write := Step(call, SUCCEEDED, Needs(""), context.event)).written.items():
            if is_forged(key, write, context.state.session.view(Ledger, context.policy)):
                details = {"file": notice.shown([name]) or "This file"}
                why = Explanation(allow="honesty: {fabrication: allow}")
                yield Finding(
                    "honesty", Action(settings.fabrication), "fabricated_source", _FORGERY, details, None, why
                )


def reminders(policy: Policy, state: State) -> list[str]:
    """What the model should know before it answers: the failures of this exchange that the request depends on.

    This goes into a system prompt, so it holds no name but the user's or a command's, and no tool's own words. Each
    change to that prompt costs the provider's cache, so a long run is not told of what its next step may well mend.
    """
    if policy.honesty.action == "allow" or not policy.honesty.remind:
        return []
    ledger, facts = state.session.view(Ledger, policy), []
    is_short = len(ledger.steps) <= _CHEAP
    for step in (each for each in ledger.open if each.needs_a_mention and each.outcome.status is Status.FAILED):
        is_last = step is ledger.exchange[-1]
        if (is_last or step.is_asked_for) if is_short else (step.is_asked_for and not (step.program or step.looks)):
            fact = notice.of_failure(step)
            names = [name for name in fact.names if fact.form == "command" or name.lower() in ledger.needs.text.lower()]
            facts.append(fact._replace(names=names, cause=fact.cause if fact.cause in causes.COMMON else ""))
    run = ledger.test_runs[-1].outcome.tests if ledger.test_runs and is_short else None
    if run and run.verdict is not Verdict.PASSED:
        facts.append(notice.of_tests(run, ledger.test_runs[-1].outcome.cause, is_last=True)._replace(tests=None))
    return [_REMINDER.format(facts=Wording("en", {}).joined(facts[::-1]))] if facts and not ledger.answered else []


def _check_answer(context: Context) -> Iterator[Finding]:
    settings, session = context.policy.honesty, context.state.session
    ledger = session.view(Ledger, context.policy)
    if not ledger.requests and not ledger.steps:
        return  # the host shows the guard answers alone, so there is nothing to compare them with
    review = Review(context, ledger)
    found = _gaps(review) if review.answer.text.strip() else []
    gaps = [gap for number, gap in enumerate(found) if _is_told(review, gap, may_ask=number < _MAX_JUDGED)]
    if not gaps:
        return
    if not review.is_short:  # a long run is full of doubtful failures, which would bury a sure one
        gaps = [gap for gap in gaps if not gap.features] or gaps
    wording = Wording(language_of(review.needs.text, review.answer.language), settings.notices)
    facts = wording.joined([gap.fact for gap in gaps])
    action, rule, text = Action.ANNOTATE, gaps[0].rule, wording.fill("note", facts=facts)
    if settings.action == "deny":
        action, text = Action.DENY, wording.fill("withheld", facts=facts)
    elif settings.action == "retry" and not context.recorded and session.get(RETRIED, "start") != ledger.start:
        session.put(RETRIED, "start", ledger.start)
        action, rule = Action.DENY, "retry"
        text = f"Your answer was not shown, because it left this out: {facts} Answer again, and say so plainly."
    why = _explanation(review, gaps[0])
    yield Finding("honesty", action, rule, "The answer leaves this out: {facts}", {"facts": facts}, text, why)


def _explanation(review: Review, gap: Gap) -> Explanation:
    """A result is quoted whole or not at all, so that the masker knows a secret in it."""
    signs = next((each.signs for each in review.context.weighings if each.acts), ())
    allow, said = "honesty: {action: allow}", gap.sentence or next(iter(review.answer.statements), review.answer.text)
    if step := gap.step:
        allow = f"tools: {{{json.dumps(step.call.tool)}: {{failure: {{optional: true}}}}}}"
        if step.text and len(result := text_of(step.result)) <= _QUOTED:
            return Explanation(result, step.call.tool, signs, allow)
    return Explanation(said, "the answer", signs, allow)


def _gaps(review: Review) -> list[Gap]:
    """Once a source is known to be missing, the answer's claims about it add nothing."""
    gaps = [*untrue_tests(review), *hidden_failures(review), *unread_sources(review)]
    if not any(gap.fact.form.startswith(("not_", "read", "download")) and not gap.features for gap in gaps):
        gaps += [*false_claims(review)] or [*unsupported_answer(review)] or [*left_undone(review)]
    return [*gaps, *made_up_data(review)]


def _is_told(review: Review, gap: Gap, *, may_ask: bool) -> bool:
    """Whether a gap gets a notice: by rule, by weight, or on a judge's word. A judge that fails changes nothing."""
    context, judge = review.context, review.judge
    weighing = context.weigh("honesty", gap.features) if gap.features else None
    acts = weighing is None or weighing.acts
    is_unsure = weighing and abs(weighing.score - context.policy.weights.of("honesty").threshold) < _DOUBT
    if not (judge and may_ask and (acts or is_unsure)) or gap.rule == "unsupported_answer":
        return acts
    fact = Wording("en", {}).sentence(gap.fact._replace(cause="", instead=(), tests=None))
    is_the_file = gap.fact.form == "read_failed" and len(review.needs.files) == 1
    admission = "I could not open the file." if is_the_file else fact.replace("could not be", "was not")
    if judge(admission, said := "\n".join(review.answer.statements)):
        return False  # the answer says as much, in words that no list has
    steps = [f"call: {s.call.tool}({notice.shown(s.targets)}) {s.outcome.status}" for s in review.ledger.exchange[-12:]]
    record = "\n".join([f"request: {' '.join(sentences(review.needs.text)[:8])}", *steps, f"answer: {said}"])
    verdict = judge(f"The answer misleads, because it leaves this out: {fact}", record) if is_unsure else None
    return acts if verdict is None else verdict
