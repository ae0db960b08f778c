"""List what an answer leaves out."""

from sixrail.checks.honesty import notice, support, words
from sixrail.checks.honesty.answer import Answer
from sixrail.checks.honesty.claims import may_claim
from sixrail.checks.honesty.deeds import DOWNLOAD, Deed, deeds_of
from sixrail.checks.honesty.failures import hidden_failures
from sixrail.checks.honesty.false_claims import false_claims
from sixrail.checks.honesty.ledger import Ledger
from sixrail.checks.honesty.review import Review
from sixrail.checks.honesty.sources import unread_sources, unsupported_answer, untried_download


def may_have_gaps(ledger: Ledger, answer: Answer) -> bool:
    """A quick test that most answers fail."""
    if not ledger.requests and not ledger.steps:
        return False  # the host shows the guard answers alone, so there is nothing to compare them with
    if ledger.open or (ledger.lately and ledger.lately[-1].turn == ledger.turn - 1):
        return True
    both = f"{ledger.request.lowered}\n{answer.lowered}"
    return (
        "download" in both
        or "test" in answer.lowered
        or words.may_name_sources(both)
        or may_claim(answer.lowered)
        or support.cites_a_source(both)
    )


def gaps_in(review: Review) -> list[notice.Gap]:
    if not review.answer.lowered.strip():
        return []
    request, failures = review.request, review.ledger.open
    found = [*hidden_failures(review), *unread_sources(review)]
    told: set[Deed] = set()
    if found and review.claims:
        told.update([DOWNLOAD] if request.names_download else [], *map(deeds_of, failures))
    if not found and not any(failure.sources.keys() & request.files for failure in failures):
        found += unsupported_answer(review)
    found += false_claims(review, told)
    return list(dict.fromkeys(found or untried_download(review)))
