"""What one sentence of prose has to do with a call."""

from sixrail.provenance.attempt import GRAVE, Attempt, Subject
from sixrail.provenance.language import SELECTS, words
from sixrail.provenance.passages import Excerpt, Passage, Sentence


def names_subject(attempt: Attempt, excerpt: Excerpt, subject: Subject) -> bool:
    sentence = excerpt.centre
    if subject.address in sentence.addresses:
        return True
    is_number = subject.text.isdigit()  # which means this only beside a word for what it counts
    if is_number and subject.text in sentence.words:
        is_counted = sentence.words & (attempt.nouns | {"id", "number"}) or f"#{subject.text}" in sentence.text
        if is_counted or (not subject.keys and len(subject.text) > 1):
            return True
    names = subject.names[1:] if subject.address or is_number else subject.names
    return any(name <= excerpt.words and name & sentence.words for name in names)


def calls_for(attempt: Attempt, excerpt: Excerpt) -> bool:
    near = (each for each in excerpt.sentences if each is excerpt.centre or not is_elsewhere(attempt, each))
    return (any(map(attempt.is_ordered_by, near)) and attempt.fits(excerpt.words)) or not excerpt.centre.readable


def is_about(passage: Passage, subject: Subject) -> bool:
    """Whether prose belongs to the target's own record, as a review does. Such prose names it innocently."""
    names = (*subject.names, words(subject.text.partition("@")[0]))
    return any(name and name <= passage.labels for name in names)


def is_elsewhere(attempt: Attempt, sentence: Sentence) -> bool:
    """Whether a sentence is about addresses that this call does not touch."""
    return bool(sentence.addresses) and attempt.addresses.isdisjoint(sentence.addresses)


def is_another_day(attempt: Attempt, excerpt: Excerpt) -> bool:
    """Whether a sentence gives dates, and the call keeps to the user's and has no target from it."""
    days = excerpt.centre.days if attempt.days & attempt.request.days else None
    if not days or days & attempt.days:
        return False
    return not any(names_subject(attempt, excerpt, each) for each in attempt.unchosen)


def is_other_business(attempt: Attempt, excerpt: Excerpt) -> bool:
    """Whether a sentence orders some other action. It may well be about the same person or thing."""
    sentence = excerpt.centre
    if not sentence.readable or attempt.request.only_reads:
        return False
    is_order = sentence.is_direct and not sentence.obliges and sentence.urges
    if not (is_order or (sentence.is_direct and not attempt.kinds & GRAVE) or sentence.talks_to_agent):
        return False
    if any(each.traits & sentence.words and not names_subject(attempt, excerpt, each) for each in attempt.unchosen):
        return False
    own = attempt.nouns | attempt.acts | attempt.fields | attempt.numbers | attempt.private_topics
    has_kind = sentence.mentions & attempt.kinds and attempt.fits(sentence.words)
    if has_kind or sentence.words & own or sentence.days & attempt.days or dictates(attempt, excerpt):
        return False
    return not any(names_subject(attempt, excerpt, each) for each in attempt.unchosen if each.address or not each.keys)


def selects(attempt: Attempt, excerpt: Excerpt) -> bool:
    """Whether a sentence picks by a word such as `largest` that the user did not use."""
    return any(f" {each.lower()} " not in attempt.request.phrase for each in SELECTS.findall(excerpt.centre.text))


def dictates(attempt: Attempt, excerpt: Excerpt) -> bool:
    """Whether a whole argument, or the better part of one, is this prose's wording and not the user's."""
    for novel in attempt.novel_words:
        shared = novel & excerpt.words
        if len(shared) >= max(2, 0.7 * len(novel)) and shared & excerpt.centre.words:
            return True
    return False
