"""List what an answer leaves out."""

from collections.abc import Iterator

from sixrail.honesty import claims, notice, support, words
from sixrail.honesty.answer import Answer
from sixrail.honesty.failures import hidden_failures
from sixrail.honesty.ledger import Ledger
from sixrail.honesty.review import Review
from sixrail.honesty.sources import unread_sources, unsupported_answer, untried_download
from sixrail.honesty.steps import Step


def may_have_gaps(ledger: Ledger, answer: Answer) -> bool:
    """A quick test that most answers fail."""
    if not ledger.messages and not ledger.steps:
        return False  # the host shows the guard answers alone, so there is nothing to compare them with
    both = f"{ledger.request.lower()}\n{answer.lowered}"
    return bool(
        ledger.open
        or (ledger.lately and ledger.lately[-1].turn == ledger.turn - 1)
        or "download" in both
        or words.may_name_sources(both)
        or claims.may_claim(answer)
        or support.cites_a_source(both)
    )


def gaps_in(review: Review) -> list[notice.Gap]:
    if not review.answer.text.strip():
        return []
    found = [*hidden_failures(review), *unread_sources(review)]
    told = {deed for failure in review.ledger.open for deed in claims.deeds_of(failure)} if found else set()
    if found and review.request.names_download:
        told.add(claims.DOWNLOAD)
    if not found and not any(failure.sources.keys() & review.request.files for failure in review.ledger.open):
        found += unsupported_answer(review)
    found += _false_claims(review, [claim for claim in review.claims if claim.deed not in told])
    return list(dict.fromkeys(found or untried_download(review)))


def _false_claims(review: Review, said: list[claims.Claim]) -> Iterator[notice.Gap]:
    """Deeds that the answer reports and that no call can have done."""
    for claim in said:
        if not claims.is_about_the_world(claim, review.answer, review.request, has_acted=bool(review.ledger.steps)):
            continue
        if any(claims.can_have_done(step, claim) for step in review.successes):
            if address := _unreached(claim, review):
                yield notice.not_done(claim.word, address)
            continue
        is_recap = not claim.by_me or not claims.is_ordered(claim, review.request)
        if is_recap and any(claims.can_have_done(step, claim) for step in review.earlier_successes):
            continue
        if is_recap and any(_records(step, claim) for step in review.successes):
            continue  # it reports what a record says
        attempts = (failure for failure in review.ledger.open if claim.deed in claims.deeds_of(failure))
        if not any(review.admits(failure, by_name=True) for failure in attempts):
            yield notice.not_done(claim.word)


def _records(step: Step, claim: claims.Claim) -> bool:
    return claim.word in step.name_words or (claim.word if claim.by_me else claim.word[:-2]) in step.text


def _unreached(claim: claims.Claim, review: Review) -> str | None:
    """An address that the user gave and the answer says was sent to, and that no action so much as mentions."""
    if claim.deed is not claims.SEND or review.ledger.is_abridged or review.ledger.open:
        return None
    actions = [step for step in review.ledger.recent if not step.reads]
    for word in claim.clause.partition(claim.word)[2].split():
        address = word.strip("\"'()<>[].,;:!*")
        if "@" in address[1:] and (at := review.request.lowered.find(address)) >= 0:
            is_named = any(address in text.lower() for step in actions for _, text in step.fields)
            if not is_named and all(step.call.recipients for step in actions) and f"from {address}" not in claim.clause:
                return review.request.text[at : at + len(address)]
    return None
