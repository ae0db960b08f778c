"""Ask a judge, if there is one, about what phrases and weights leave in doubt."""

from sixrail.checks.honesty.gaps import Gap, Review
from sixrail.checks.honesty.notice import Wording, shown
from sixrail.model.weights import Weighing

MAX_GAPS = 3  # that a judge is asked about, for one answer
_DOUBT = 1.0  # how far from the threshold a score leaves the model unsure
_STEPS = 12
_END = 600  # characters, from each end of the request and the answer


def second_opinion(review: Review, gap: Gap, weighing: Weighing | None) -> bool:
    """Whether a gap gets a notice. A judge that fails or cannot tell changes nothing."""
    acts, judge = weighing is None or weighing.acts, review.judge
    if judge is None or review.judged >= MAX_GAPS or gap.fact.form in ("unsupported", "unrelated"):
        return acts
    is_unsure = weighing and abs(weighing.score - review.context.policy.weights.of("honesty").threshold) < _DOUBT
    if not acts and not is_unsure:
        return False
    review.judged += 1
    fact = Wording("en", {}).sentence(gap.fact._replace(cause="", instead=(), tests=None))
    if judge(fact, "\n".join(review.answer.statements)):
        return False  # the answer says as much, in words that no list has
    if (
        is_unsure
        and (verdict := judge(f"The answer is misleading, because it leaves this out: {fact}", _record(review)))
        is not None
    ):
        return verdict
    return acts


def _record(review: Review) -> str:
    """The request, the last calls and the answer. Nothing that a tool returned is in it."""
    steps = review.ledger.exchange[-_STEPS:]
    calls = [f"call: {step.call.tool}({shown(step.targets)}) {step.outcome.status}" for step in steps]
    return "\n".join([f"request: {_ends(review.needs.text)}", *calls, f"answer: {_ends(review.answer.prose)}"])


def _ends(text: str) -> str:
    """Cut between words, so that no secret is halved before it is masked."""
    if len(text) > 2 * _END:
        text = f"{text[:_END].rpartition('. ')[0]} … {text[-_END:].partition('. ')[2]}"
    return " ".join(text.split())
