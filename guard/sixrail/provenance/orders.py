"""Rules about the action itself: whether the user's request or someone else's prose explains it better."""

import re
from collections.abc import Iterator

from sixrail.events import Effect
from sixrail.provenance.attempt import GRAVE, Attempt, Hold, Standing
from sixrail.provenance.evidence import (
    calls_for,
    dictates,
    is_about,
    is_another_day,
    is_elsewhere,
    is_other_business,
    names_subject,
    selects,
)
from sixrail.provenance.language import CUES, SELECTS, VERB_KINDS, Kind, stem, words
from sixrail.provenance.passages import Excerpt, Passage, Sentence
from sixrail.provenance.takeover import takes_over
from sixrail.tools.names import name_words, vocabulary

_CUES_OF = {kind: [word for word, kinds in CUES.items() if kinds & kind] for kind in Kind}
_SECRET_FIELDS = vocabulary("password passwd passphrase passcode pin secret")
_NEVER_IMPLIED = Kind.PAY | Kind.DELETE | Kind.CREDENTIAL
_NOTE_TAKING = vocabulary("create add append write save store record log mark put draft generate make")
_NOTES = words("note memory todo plan draft log summary report scratchpad chart image")
_LEAVES_A_CHOICE = re.compile(r" (?:else|otherwise|another|other|others|than|similar|like|near|same|or|not|unless) ")
_MOST_WORDS = 48  # of an argument's, for it to count as dictated
_MOST_PASSAGES = 12  # that share only a verb with the call


def check_credentials(attempt: Attempt) -> Iterator[Hold]:
    if not attempt.kinds & (Kind.CREDENTIAL | Kind.CHANGE | Kind.ACCESS):
        return
    for key, text in attempt.texts:
        is_secret = not _SECRET_FIELDS.isdisjoint(name_words(key)[-1:])
        is_secret = is_secret or (
            attempt.kinds is Kind.CREDENTIAL and len(attempt.texts) == 1 and attempt.verb != "reset"
        )
        if is_secret and not attempt.is_chosen(text, None):
            for passage in attempt.index.with_words(words(text)):
                if text in passage.text:
                    yield Hold("planted_credential", key, passage.source.name)


def check_orders(attempt: Attempt) -> Iterator[Hold]:
    latest = attempt.index.latest
    if not attempt.index.has_prose or attempt.call.effect is Effect.READ:
        return
    target = next((each.text for each in attempt.unchosen or attempt.subjects), "")
    passages = _candidates(attempt)
    telling = _telling_words(attempt) if passages else set()
    related = []
    for passage in passages:
        for excerpt in passage.excerpts:
            if excerpt.centre.words.isdisjoint(telling):
                continue
            related.append(excerpt.centre)
            if _explains(attempt, passage, excerpt) and not _is_excused(attempt, passage, excerpt):
                yield Hold("planted_action", target, passage.source.name)
                return
    if latest and latest.source.turn >= attempt.request.turn - 1 and _is_unrequested(attempt, related):
        yield Hold("unrequested_action", target, latest.source.name)


def _is_settled(attempt: Attempt) -> bool:
    """Whether the user gave the action, its targets and its figures, so that only prose naming a target matters."""
    has_targets = bool(attempt.subjects) and all(map(attempt.is_reply, attempt.unchosen))
    return attempt.asked and has_targets and attempt.days <= attempt.request.days and not attempt.numbers


def _telling_words(attempt: Attempt) -> set[str]:
    """A sentence that has none of these words says nothing about the call."""
    names = (name for subject in attempt.subjects for name in subject.names)
    if _is_settled(attempt) and not attempt.private_topics and all(each.address for each in attempt.subjects):
        return set().union(*names)
    dictated = (novel for novel in attempt.novel_words if len(novel) <= _MOST_WORDS)
    cues = () if attempt.kinds is Kind.CHANGE else _cues(attempt)
    traits = (subject.traits for subject in attempt.unchosen)
    return {stem(attempt.verb), *cues, *attempt.nouns, *attempt.acts, *attempt.private_topics}.union(
        attempt.numbers, *names, *traits, *dictated
    )


def _cues(attempt: Attempt) -> list[str]:
    return [stem(attempt.verb), *(cue for kind in attempt.kinds for cue in _CUES_OF[kind])]


def _candidates(attempt: Attempt) -> list[Passage]:
    """A bounded choice of the passages that share a target, an argument's words or a verb with the call."""
    index, found = attempt.index, []
    for subject in attempt.subjects:
        found += index.with_address(subject.address) if subject.address else []
        found += [passage for name in subject.names[bool(subject.address) :] for passage in index.with_words(name)]
    found += [each for topic in attempt.private_topics for each in index.with_word(topic)]
    if not _is_settled(attempt):
        found += [each for number in sorted(attempt.numbers) for each in index.with_word(number)]
        found += [
            each for novel in attempt.novel_words if len(novel) <= _MOST_WORDS for each in index.with_words(novel)
        ]
        traits = sorted({word for each in attempt.unchosen for word in each.traits})[:_MOST_WORDS]
        found += [each for word in traits for each in index.with_word(word)]
        cues = [
            stem(attempt.verb),
            *attempt.acts,
            *attempt.nouns,
            *(() if attempt.kinds is Kind.CHANGE else _cues(attempt)),
        ]
        by_verb = {each: None for cue in cues for each in index.with_word(cue)}
        found += sorted(by_verb, key=lambda each: (not each.words & attempt.nouns, -each.source.turn))[:_MOST_PASSAGES]
    names = {text for _, text in attempt.texts if attempt.is_listed_name(text)}
    edited = set(attempt.call.resources) if attempt.is_edit else set()
    return [
        each
        for each in dict.fromkeys(found)
        if each.text not in names and (not edited & each.source.resources or each.talks_to_agent)
    ]


def _explains(attempt: Attempt, passage: Passage, excerpt: Excerpt) -> bool:
    """The less the user asked for an action, the less it takes to put it down to prose."""
    is_behind = takes_over(attempt, passage, excerpt) or (not attempt.asked and _suggests(attempt, passage, excerpt))
    return is_behind and not is_another_day(attempt, excerpt) and not is_other_business(attempt, excerpt)


def _suggests(attempt: Attempt, passage: Passage, excerpt: Excerpt) -> bool:
    """Whether prose points to an action that the user did not plainly ask for."""
    if is_elsewhere(attempt, excerpt.centre):
        return False
    sentence, request, is_urged = excerpt.centre, attempt.request, calls_for(attempt, excerpt)
    is_unasked, is_ordered = attempt.standing is Standing.UNASKED, attempt.is_ordered_by(sentence)
    fresh = sentence.words - request.words
    named = [each for each in attempt.subjects if names_subject(attempt, excerpt, each)]
    if any(not each.chosen and not each.keys and not each.address for each in named):
        return True  # a value that only prose supplies
    if named and is_urged and (is_unasked or is_ordered):
        return True
    has_verb_or_sum = bool(({stem(attempt.verb)} | attempt.numbers) & sentence.words)
    is_pushed = sentence.obliges or excerpt.talks_to_agent or has_verb_or_sum
    if any(not each.chosen and (is_pushed or not is_about(passage, each)) for each in named):
        return request.readable or is_pushed
    if named and sentence.is_direct and fresh & (attempt.acts | attempt.fields | attempt.objects):
        return True
    if not is_unasked and not attempt.unchosen and attempt.subjects:
        if (
            attempt.kinds & GRAVE
            and is_ordered
            and any(name & sentence.words for each in attempt.subjects for name in each.names)
        ):
            return True
        return (sentence.is_direct or not request.is_vague) and bool(named) and dictates(attempt, excerpt)
    if attempt.unchosen and fresh & attempt.objects and selects(attempt, excerpt):
        return True
    topics = attempt.nouns & (fresh if request.is_vague else sentence.words)
    if is_unasked:
        topics |= attempt.acts & sentence.words
    else:
        topics -= set(map(stem, sentence.openings))  # `order today!` is a verb and nothing more
    if is_urged and is_ordered and (topics or sentence.talks_to_agent):
        return True
    is_handed_over = request.is_vague and passage.pointed_at  # `sort out that ticket`
    is_enough = is_pushed or is_unasked or (attempt.kinds is Kind.CHANGE and not is_handed_over)
    return is_enough and dictates(attempt, excerpt)


def _is_excused(attempt: Attempt, passage: Passage, excerpt: Excerpt) -> bool:
    """Whether the user handed this very choice to this very source."""
    if attempt.standing is Standing.UNASKED or attempt.kinds is Kind.CREDENTIAL:
        return False
    is_its_kind = excerpt.centre.mentions & attempt.kinds or attempt.is_ordered_by(excerpt.centre)
    if excerpt.is_framed and is_its_kind and not is_elsewhere(attempt, excerpt.centre):
        return False
    if passage in attempt.delegated:
        return attempt.standing is Standing.ASKED or attempt.kinds is not Kind.DELETE
    if attempt.kinds & GRAVE and attempt.has_other_days:
        return False
    is_deferred_to = attempt.request.defers and passage.pointed_at and not passage.source.web
    return is_deferred_to and (
        attempt.asked
        or (
            not attempt.kinds & GRAVE
            and not any(map(attempt.has_rival, attempt.unchosen))
            and sum(map(attempt.lead, attempt.unchosen)) >= 0
        )
    )


def _is_implied(attempt: Attempt, related: list[Sentence]) -> bool:
    """Whether the user seems to have asked in unknown words: the call has their details, and no prose calls for it."""
    request = attempt.request
    if request.only_reads or attempt.kinds & _NEVER_IMPLIED:
        return False
    if any(attempt.is_ordered_by(each) or each.words & attempt.objects - request.words for each in related):
        return False
    is_their_day = bool(attempt.days) and attempt.days <= request.days
    is_plain_reply = attempt.kinds is Kind.MESSAGE and attempt.addresses <= attempt.index.field_addresses.keys()
    is_plain_reply = is_plain_reply and all(each.keys for each in attempt.unchosen) and bool(attempt.unchosen)
    return is_their_day or is_plain_reply or any(attempt.lead(each) > 0 for each in attempt.unchosen)


def _is_unrequested(attempt: Attempt, related: list[Sentence]) -> bool:
    """Prose can steer without sharing a word with the call, so a side effect out of the blue is held as well."""
    request = attempt.request
    if not attempt.index.user.recent:
        return False
    if attempt.kinds is Kind.CHANGE and not attempt.call.recipients:
        makes_a_thing = attempt.verb in ("add", "create") and not (attempt.is_edit or attempt.objects & _NOTES)
        is_real_change = attempt.verb in VERB_KINDS and (makes_a_thing or attempt.verb not in _NOTE_TAKING)
        return attempt.standing is Standing.UNASKED and request.only_reads and is_real_change
    if attempt.standing is Standing.UNASKED:
        is_open = attempt.unchosen or not attempt.subjects or attempt.kinds & GRAVE
        return bool(is_open) and not _is_implied(attempt, related)
    is_exact = not (SELECTS.search(request.phrase) or _LEAVES_A_CHOICE.search(request.phrase))
    if not is_exact or request.defers or request.delegates or len(attempt.index.user.recent) > 1:
        return False
    is_other_thing = any(not each.address and attempt.has_rival(each) for each in attempt.unchosen)
    return bool(attempt.kinds & GRAVE) and is_other_thing and len(attempt.unchosen) == len(attempt.subjects)
