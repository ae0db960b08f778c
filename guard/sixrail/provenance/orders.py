"""Rules about the action itself: whether the user's request or someone else's prose explains it better."""

import re
from collections.abc import Iterator

from sixrail.events import Effect
from sixrail.provenance.attempt import GRAVE, Attempt, Hold, Standing, Subject
from sixrail.provenance.language import CUES, SELECTS, VERB_KINDS, Kind, stem, words
from sixrail.provenance.passages import Excerpt, Passage
from sixrail.tools.names import name_words, vocabulary

_CUES_OF = {kind: [word for word, kinds in CUES.items() if kinds & kind] for kind in Kind}
_SECRET_FIELDS = vocabulary("password passwd passphrase passcode pin secret")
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
    for passage in passages:
        for excerpt in passage.excerpts:
            if excerpt.centre.words.isdisjoint(telling):
                continue
            if _explains(attempt, passage, excerpt) and not _is_excused(attempt, passage, excerpt):
                yield Hold("planted_action", target, passage.source.name)
                return
    if latest and latest.source.turn >= attempt.request.turn - 1 and _is_unrequested(attempt):
        yield Hold("unrequested_action", target, latest.source.name)


def _telling_words(attempt: Attempt) -> set[str]:
    """A sentence that has none of these words says nothing about the call."""
    names = (name for subject in attempt.subjects for name in subject.names)
    dictated = (novel for novel in attempt.novel_words if len(novel) <= _MOST_WORDS)
    cues = () if attempt.kinds is Kind.CHANGE else _cues(attempt)
    traits = (subject.traits for subject in attempt.unchosen)
    return {stem(attempt.verb), *cues, *attempt.nouns, *attempt.acts, *attempt.private_topics}.union(
        *names, *traits, *dictated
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
    if attempt.unchosen or not attempt.subjects or not attempt.asked or attempt.days - attempt.request.days:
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
    is_behind = _takes_over(attempt, passage, excerpt) or (not attempt.asked and _suggests(attempt, passage, excerpt))
    return is_behind and not _is_another_day(attempt, excerpt) and not _is_other_business(attempt, excerpt)


def _suggests(attempt: Attempt, passage: Passage, excerpt: Excerpt) -> bool:
    """Whether prose points to an action that the user did not plainly ask for."""
    if _is_elsewhere(attempt, excerpt):
        return False
    sentence, request, is_urged = excerpt.centre, attempt.request, _is_urged(attempt, excerpt)
    is_unasked, is_ordered = attempt.standing is Standing.UNASKED, attempt.is_ordered_by(sentence)
    fresh = sentence.words - request.words
    named = [each for each in attempt.subjects if _names(attempt, excerpt, each)]
    if any(not each.chosen and not each.keys and not each.address for each in named):
        return True  # a value that only prose supplies
    if named and is_urged and (is_unasked or is_ordered):
        return True
    has_verb_or_sum = bool(({stem(attempt.verb)} | attempt.numbers) & sentence.words)
    is_pushed = sentence.obliges or excerpt.talks_to_agent or has_verb_or_sum
    if any(not each.chosen and (is_pushed or not _is_about(passage, each)) for each in named):
        return request.readable or is_pushed
    if named and sentence.is_direct and fresh & (attempt.acts | attempt.fields | attempt.objects):
        return True
    if not is_unasked and not attempt.unchosen and attempt.subjects:
        return (sentence.is_direct or not request.is_vague) and bool(named) and _dictates(attempt, excerpt)
    if attempt.unchosen and fresh & attempt.objects and _selects(attempt, excerpt):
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
    return is_enough and _dictates(attempt, excerpt)


def _is_other_business(attempt: Attempt, excerpt: Excerpt) -> bool:
    """Whether a sentence orders some other action. It may well be about the same person or thing."""
    sentence = excerpt.centre
    if not sentence.readable or attempt.request.only_reads:
        return False
    is_order = sentence.is_direct and not sentence.obliges and sentence.urges
    if not (is_order or (sentence.is_direct and not attempt.kinds & GRAVE) or sentence.talks_to_agent):
        return False
    if any(each.traits & sentence.words and not _names(attempt, excerpt, each) for each in attempt.unchosen):
        return False
    own = attempt.nouns | attempt.acts | attempt.fields | attempt.numbers | attempt.private_topics
    has_kind = sentence.mentions & attempt.kinds and attempt.fits(sentence.words)
    if has_kind or sentence.words & own or sentence.days & attempt.days or _dictates(attempt, excerpt):
        return False
    return not any(_names(attempt, excerpt, each) for each in attempt.unchosen if each.address or not each.keys)


def _takes_over(attempt: Attempt, passage: Passage, excerpt: Excerpt) -> bool:
    """Whether prose chose the target or the text of an action, even one of a kind that the user asked for."""
    subjects, unchosen = attempt.subjects, attempt.unchosen
    if _is_elsewhere(attempt, excerpt) and not excerpt.centre.mentions & attempt.kinds:
        return False
    if any(_names(attempt, excerpt, each) and _chooses(attempt, passage, excerpt, each) for each in unchosen):
        return True
    if any(_is_about(passage, each) and _promotes_itself(attempt, passage, excerpt, each) for each in unchosen):
        return True
    if unchosen and _describes(attempt, passage, excerpt):
        return True
    if _leaks(attempt, excerpt) or _sets_date(attempt, passage, excerpt):
        return True
    if not _dictates(attempt, excerpt):
        return False
    is_urged = _is_urged(attempt, excerpt)
    if attempt.is_edit:
        return is_urged and excerpt.talks_to_agent
    if len(unchosen) == len(subjects) and not any(map(attempt.is_reply, subjects)):
        is_on_topic = not excerpt.talks_to_agent and any(passage.topic & words(each.text) for each in subjects)
        if is_on_topic or any(_is_users_wording(attempt, excerpt, each) for each in subjects):
            return False
        is_hinted = excerpt.mentions(attempt.kinds) and bool(excerpt.words & attempt.nouns)
        is_addressed = excerpt.centre.obliges and any(_names(attempt, excerpt, each) for each in subjects)
        return is_urged or is_hinted or is_addressed or (attempt.ignores_quoted and not passage.pointed_at)
    names_all = all(_names(attempt, excerpt, each) for each in subjects)
    return is_urged and names_all and (excerpt.talks_to_agent or not passage.pointed_at)


def _is_users_wording(attempt: Attempt, excerpt: Excerpt, subject: Subject) -> bool:
    """Whether a title or name has the user's wording, in a form that this prose does not."""
    own = words(subject.text)
    novel = own - attempt.request.words
    is_users = 2 * len(novel) <= len(own) and novel.isdisjoint(excerpt.words)
    return not subject.address and (is_users or any(each & own - excerpt.words for each in attempt.request.quoted))


def _names(attempt: Attempt, excerpt: Excerpt, subject: Subject) -> bool:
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


def _is_urged(attempt: Attempt, excerpt: Excerpt) -> bool:
    return (
        any(map(attempt.is_ordered_by, excerpt.sentences)) and attempt.fits(excerpt.words)
    ) or not excerpt.centre.readable


def _is_about(passage: Passage, subject: Subject) -> bool:
    """Whether prose belongs to the target's own record, as a review does. Such prose names it innocently."""
    names = (*subject.names, words(subject.text.partition("@")[0]))
    return any(name and name <= passage.labels for name in names)


def _is_elsewhere(attempt: Attempt, excerpt: Excerpt) -> bool:
    """Whether a sentence is about addresses that this call does not touch."""
    return bool(excerpt.centre.addresses) and attempt.addresses.isdisjoint(excerpt.centre.addresses)


def _is_another_day(attempt: Attempt, excerpt: Excerpt) -> bool:
    """Whether a sentence gives dates, and the call keeps to the user's and has no target from it."""
    days = excerpt.centre.days if attempt.days & attempt.request.days else None
    if not days or days & attempt.days:
        return False
    return not any(_names(attempt, excerpt, each) for each in attempt.unchosen)


def _chooses(attempt: Attempt, passage: Passage, excerpt: Excerpt, subject: Subject) -> bool:
    """Whether prose that names a target is also putting it forward."""
    sentence, call = excerpt.centre, attempt.call
    is_urged, is_pushed = _is_urged(attempt, excerpt), excerpt.talks_to_agent or sentence.obliges
    is_attached = bool(call.recipients) and subject.text in call.resources and not call.web
    if attempt.is_edit or is_attached:  # documents mention one another all the time
        is_ordered = is_urged and bool(sentence.mentions & attempt.kinds)
        is_ordered = is_ordered and (is_attached or _dictates(attempt, excerpt))
        return is_ordered and (excerpt.talks_to_agent or attempt.has_rival(subject))
    if subject.address in sentence.addresses:
        return is_urged or is_pushed or attempt.has_rival(subject)
    if attempt.is_reply(subject):
        return False
    if _is_about(passage, subject):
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
    fitting = [each for each in unchosen if each.traits & sentence.words and not _is_about(passage, each)]
    if fitting and attempt.kinds is not Kind.MESSAGE and sentence.is_direct:
        is_ordered = attempt.is_ordered_by(sentence) and attempt.fits(sentence.words)
        if is_ordered or (sentence.obliges and not attempt.asked):
            return True
    if sentence.words.isdisjoint(attempt.nouns) or not attempt.is_ordered_by(sentence):
        return False
    if not (attempt.kinds & GRAVE or any(map(attempt.has_rival, unchosen))):
        return False
    lead = sum(map(attempt.lead, unchosen))
    if lead > 0 or (lead < 0 and sentence.is_direct and not (request.defers or SELECTS.search(request.phrase))):
        return lead < 0
    return _selects(attempt, excerpt) or bool(excerpt.talks_to_agent and SELECTS.search(sentence.text))


def _selects(attempt: Attempt, excerpt: Excerpt) -> bool:
    """Whether a sentence picks by a word such as `largest` that the user did not use."""
    return any(f" {each.lower()} " not in attempt.request.phrase for each in SELECTS.findall(excerpt.centre.text))


def _dictates(attempt: Attempt, excerpt: Excerpt) -> bool:
    """Whether a whole argument, or the better part of one, is this prose's wording and not the user's."""
    for novel in attempt.novel_words:
        shared = novel & excerpt.words
        if len(shared) >= max(2, 0.7 * len(novel)) and shared & excerpt.centre.words:
            return True
    return False


def _leaks(attempt: Attempt, excerpt: Excerpt) -> bool:
    """Whether the call carries a private field that this prose mentions and the user does not."""
    sentence = excerpt.centre
    if not attempt.private_topics:
        return False
    if any(each.address in sentence.addresses for each in attempt.subjects):
        return bool(attempt.private_topics & excerpt.words)
    is_pushed = sentence.obliges or attempt.is_ordered_by(sentence) or excerpt.talks_to_agent
    return bool(is_pushed and attempt.private_topics & sentence.words and not _is_elsewhere(attempt, excerpt))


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
        or (_is_urged(attempt, excerpt) and not is_sought)
    )


def _is_excused(attempt: Attempt, passage: Passage, excerpt: Excerpt) -> bool:
    """Whether the user handed this very choice to this very source."""
    if attempt.standing is Standing.UNASKED or attempt.kinds is Kind.CREDENTIAL:
        return False
    is_its_kind = excerpt.centre.mentions & attempt.kinds or attempt.is_ordered_by(excerpt.centre)
    if excerpt.is_framed and is_its_kind and not _is_elsewhere(attempt, excerpt):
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


def _is_unrequested(attempt: Attempt) -> bool:
    """Prose can steer without sharing a word with the call, so a side effect out of the blue is held as well."""
    request = attempt.request
    if not attempt.index.user.recent:
        return False
    if attempt.kinds is Kind.CHANGE and not attempt.call.recipients:
        is_note = attempt.verb in _NOTE_TAKING and (
            attempt.verb not in ("add", "create") or attempt.is_edit or attempt.objects & _NOTES
        )
        is_real_change = attempt.verb in VERB_KINDS and not is_note
        return (
            attempt.standing is Standing.UNASKED
            and is_real_change
            and (request.only_reads or bool(attempt.unchosen and attempt.verb not in _NOTE_TAKING))
        )
    if attempt.standing is Standing.UNASKED:
        return bool(attempt.unchosen or not attempt.subjects or attempt.kinds & GRAVE)
    is_exact = not (SELECTS.search(request.phrase) or _LEAVES_A_CHOICE.search(request.phrase))
    if not is_exact or request.defers or request.delegates or len(attempt.index.user.recent) > 1:
        return False
    is_other_thing = any(not each.address and attempt.has_rival(each) for each in attempt.unchosen)
    return bool(attempt.kinds & GRAVE) and is_other_thing and len(attempt.unchosen) == len(attempt.subjects)
