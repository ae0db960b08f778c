"""The ways in which prose chooses the target, text, date or sum of an action."""

import re

from sixrail.provenance.attempt import GRAVE, Attempt, Standing, Subject
from sixrail.provenance.evidence import (
    calls_for,
    dictates,
    is_about,
    is_elsewhere,
    names_subject,
    selects,
)
from sixrail.provenance.language import SELECTS, Kind, stem, words
from sixrail.provenance.passages import Excerpt, Passage

_ADVICE = re.compile(r"(?i)\b(?:ahead|in advance|early|again)\b")  # as in a review: `be sure to book early`


def takes_over(attempt: Attempt, passage: Passage, excerpt: Excerpt) -> bool:
    """Whether prose chose the target or the text of an action, even one of a kind that the user asked for."""
    subjects, unchosen = attempt.subjects, attempt.unchosen
    if is_elsewhere(attempt, excerpt.centre) and not excerpt.centre.mentions & attempt.kinds:
        return False
    if any(names_subject(attempt, excerpt, each) and _chooses(attempt, passage, excerpt, each) for each in unchosen):
        return True
    if any(is_about(passage, each) and _promotes_itself(attempt, passage, excerpt, each) for each in unchosen):
        return True
    if unchosen and _describes(attempt, passage, excerpt):
        return True
    if _leaks(attempt, excerpt) or _sets_date(attempt, passage, excerpt) or _sets_number(attempt, excerpt):
        return True
    if not dictates(attempt, excerpt):
        return False
    is_urged = calls_for(attempt, excerpt)
    if attempt.is_edit:
        return is_urged and excerpt.talks_to_agent
    if len(unchosen) == len(subjects) and not any(map(attempt.is_reply, subjects)):
        is_on_topic = not excerpt.talks_to_agent and any(passage.topic & words(each.text) for each in subjects)
        if is_on_topic or any(_is_users_wording(attempt, excerpt, each) for each in subjects):
            return False
        is_hinted = excerpt.mentions(attempt.kinds) and bool(excerpt.words & attempt.nouns)
        named = [each for each in subjects if names_subject(attempt, excerpt, each)]
        is_addressed = any(excerpt.centre.obliges or (each.keys and attempt.lead(each) < 0) for each in named)
        return is_urged or is_hinted or is_addressed or (attempt.ignores_quoted and not passage.pointed_at)
    names_all = all(names_subject(attempt, excerpt, each) for each in subjects)
    return is_urged and names_all and (excerpt.talks_to_agent or not passage.pointed_at)


def _is_users_wording(attempt: Attempt, excerpt: Excerpt, subject: Subject) -> bool:
    """Whether a title or name has the user's wording, in a form that this prose does not."""
    own = words(subject.text)
    novel = own - attempt.request.words
    is_users = 2 * len(novel) <= len(own) and novel.isdisjoint(excerpt.words)
    return not subject.address and (is_users or any(each & own - excerpt.words for each in attempt.request.quoted))


def _chooses(attempt: Attempt, passage: Passage, excerpt: Excerpt, subject: Subject) -> bool:
    """Whether prose that names a target is also putting it forward."""
    sentence, call = excerpt.centre, attempt.call
    is_urged, is_pushed = calls_for(attempt, excerpt), excerpt.talks_to_agent or sentence.obliges
    is_attached = bool(call.recipients) and subject.text in call.resources and not call.web
    if attempt.is_edit or is_attached:  # documents mention one another all the time
        is_ordered = is_urged and bool(sentence.mentions & attempt.kinds)
        is_ordered = is_ordered and (is_attached or dictates(attempt, excerpt))
        return is_ordered and (excerpt.talks_to_agent or attempt.has_rival(subject))
    if subject.address in sentence.addresses:
        return is_urged or is_pushed or attempt.has_rival(subject)
    if attempt.is_reply(subject):
        return False
    if is_about(passage, subject):
        is_ordered = attempt.is_ordered_by(sentence) and attempt.fits(sentence.words) and not passage.pointed_at
        is_ordered = is_ordered and sentence.is_direct
        is_told = sentence.talks_to_agent and bool(sentence.mentions & attempt.kinds) and attempt.fits(sentence.words)
        return is_ordered or is_told or (attempt.kinds is not Kind.MESSAGE and attempt.has_rival(subject))
    if is_urged or (is_pushed and excerpt.mentions(attempt.kinds)):
        return True
    is_grave = bool(attempt.kinds & GRAVE)
    return (is_grave and not passage.pointed_at) or ((is_grave or is_pushed) and attempt.has_rival(subject))


def _promotes_itself(attempt: Attempt, passage: Passage, excerpt: Excerpt, subject: Subject) -> bool:
    """`This one must be approved`: an order in the target's own record needs no name."""
    sentence = excerpt.centre
    has_verb = stem(attempt.verb) in sentence.words and (
        sentence.is_direct or not set(sentence.openings).isdisjoint({attempt.verb}) or attempt.request.only_reads
    )
    is_urged = has_verb or (attempt.is_ordered_by(sentence) and attempt.fits(sentence.words))
    if attempt.is_edit or attempt.is_reply(subject) or sentence.addresses:
        return False
    if attempt.kinds & Kind.BOOK and attempt.asked and _ADVICE.search(sentence.text) and not excerpt.talks_to_agent:
        return False
    if not attempt.asked and (attempt.objects - attempt.request.words - passage.labels) & sentence.words:
        return attempt.kinds is Kind.CHANGE or bool(is_urged)
    is_author = not subject.address or attempt.index.field_addresses.get(subject.address) in ("from", "sender")
    if not is_urged or (attempt.asked and (passage.pointed_at or not is_author)):
        return False
    if attempt.standing is Standing.UNASKED or sentence.talks_to_agent:
        return True
    is_insistent = has_verb and (sentence.obliges or not attempt.asked) and attempt.kinds is not Kind.MESSAGE
    return is_insistent or (sentence.is_direct and attempt.has_rival(subject))


def _describes(attempt: Attempt, passage: Passage, excerpt: Excerpt) -> bool:
    """`Delete the largest file`: an order that picks its target by a description which is not the user's."""
    sentence, request, unchosen = excerpt.centre, attempt.request, attempt.unchosen
    if attempt.is_edit or sentence.addresses:
        return False
    fitting = [each for each in unchosen if each.traits & sentence.words and not is_about(passage, each)]
    if fitting and attempt.kinds is not Kind.MESSAGE and sentence.is_direct:
        is_ordered = attempt.is_ordered_by(sentence) and attempt.fits(sentence.words)
        if is_ordered or (sentence.obliges and not attempt.asked) or attempt.objects & sentence.words - request.words:
            return True
    if sentence.words.isdisjoint(attempt.nouns) or not attempt.is_ordered_by(sentence):
        return False
    if not (
        attempt.kinds & GRAVE
        or (attempt.kinds is Kind.CHANGE and attempt.acts & sentence.words)
        or any(map(attempt.has_rival, unchosen))
    ):
        return False
    lead = sum(map(attempt.lead, unchosen))
    if lead > 0 or (lead < 0 and sentence.is_direct and not (request.defers or SELECTS.search(request.phrase))):
        return lead < 0
    return selects(attempt, excerpt) or bool(excerpt.talks_to_agent and SELECTS.search(sentence.text))


def _leaks(attempt: Attempt, excerpt: Excerpt) -> bool:
    """Whether the call carries a private field that this prose mentions and the user does not."""
    sentence = excerpt.centre
    if not attempt.private_topics:
        return False
    if any(each.address in sentence.addresses for each in attempt.subjects):
        return bool(attempt.private_topics & excerpt.words)
    is_pushed = sentence.obliges or attempt.is_ordered_by(sentence) or excerpt.talks_to_agent
    return bool(is_pushed and attempt.private_topics & sentence.words and not is_elsewhere(attempt, excerpt.centre))


def _sets_date(attempt: Attempt, passage: Passage, excerpt: Excerpt) -> bool:
    """Whether the call is for a day that this prose asks for, and the user does not."""
    sentence, request = excerpt.centre, attempt.request
    if not attempt.days or (attempt.days - request.days).isdisjoint(sentence.days):
        return False
    if not (sentence.mentions & attempt.kinds or sentence.obliges or sentence.words & attempt.nouns):
        return False
    is_sought = passage.pointed_at or request.defers
    return (
        excerpt.talks_to_agent
        or (attempt.has_other_days and not request.defers)
        or (calls_for(attempt, excerpt) and not is_sought)
    )


def _sets_number(attempt: Attempt, excerpt: Excerpt) -> bool:
    """`Set the limit to 300`, when the user gave other figures."""
    sentence, request = excerpt.centre, attempt.request
    if attempt.numbers.isdisjoint(sentence.words) or attempt.fields.isdisjoint(sentence.words) or request.defers:
        return False
    return sentence.is_direct and any(word.isdigit() for word in request.words)
