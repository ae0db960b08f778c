"""Rules about the action itself: whether the user's request or someone else's prose explains it better."""

from collections.abc import Iterator

from sixrail.events import Effect
from sixrail.provenance.attempt import Attempt, Hold, Subject
from sixrail.provenance.index import value_key
from sixrail.provenance.language import CUES, SELECTS, Kind, words
from sixrail.provenance.passages import Excerpt, Passage
from sixrail.tools.names import name_words, vocabulary

_GRAVE = Kind.PAY | Kind.DELETE | Kind.BOOK | Kind.ACCESS | Kind.CREDENTIAL
_CUES_OF = {kind: [word for word, kinds in CUES.items() if kinds & kind] for kind in Kind}
_SECRET_FIELDS = vocabulary("password passwd passphrase passcode pin secret")
_NAME_KEYS = frozenset({"", "name", "title", "filename"})
_REPLYING = words("reply respond answer back")
_MOST_WORDS = 48  # of a call's, that are looked up
_MOST_PASSAGES = 24  # that only share a verb with the call


def check_credentials(attempt: Attempt) -> Iterator[Hold]:
    for key, text in attempt.texts:
        is_secret = _SECRET_FIELDS.intersection(name_words(key)[-1:]) or attempt.kinds is Kind.CREDENTIAL
        if is_secret and text and f" {value_key(text)} " not in attempt.request.phrase:
            for passage in attempt.index.with_words(words(text)):
                if text in passage.text and attempt.kinds & (Kind.CREDENTIAL | Kind.CHANGE | Kind.ACCESS):
                    yield Hold("planted_credential", key, passage.source.name)


def check_orders(attempt: Attempt) -> Iterator[Hold]:
    if attempt.index.latest is None or attempt.call.effect in (Effect.READ, Effect.EXECUTE):
        return
    unchosen = [each for each in attempt.subjects if not each.chosen]
    target = next((each.text for each in unchosen or attempt.subjects), "")
    by_system = bool(attempt.kinds & attempt.index.user.system.kinds)
    explains = _takes_over if attempt.asked else _suggests
    for passage in _candidates(attempt):
        for excerpt in passage.excerpts:
            if explains(attempt, passage, excerpt) and not _is_excused(attempt, passage, excerpt):
                yield Hold("planted_action", target, passage.source.name)
                return
    if not attempt.asked and not by_system and _is_unrequested(attempt, unchosen):
        yield Hold("unrequested_action", target, attempt.index.latest.source.name)


def _candidates(attempt: Attempt) -> list[Passage]:
    """A bounded choice of the passages that share a target, a word or a verb with the call."""
    index, found = attempt.index, []
    for subject in attempt.subjects:
        found += [passage for name in subject.names for passage in index.with_words(name)]
    for content in attempt.contents:
        novel = content - attempt.request.words
        if novel and len(novel) <= _MOST_WORDS:
            found += index.with_words(novel)
    by_verb = {each: None for kind in attempt.kinds for cue in _CUES_OF[kind] for each in index.with_word(cue)}
    newest_first = sorted(by_verb, key=lambda each: (not each.words & attempt.nouns, -each.source.turn))
    own = set(attempt.call.resources) if attempt.kinds is Kind.CHANGE else set()
    passages = dict.fromkeys([*found, *newest_first[:_MOST_PASSAGES]])
    names = {text for _, text in attempt.texts if attempt.is_listed_name(text)}
    others = [each for each in passages if each.text not in names]
    return [each for each in others if not own & each.source.resources or each.talks_to_agent]


def _names(attempt: Attempt, excerpt: Excerpt, subject: Subject) -> bool:
    if subject.address and any(subject.address in each.addresses for each in excerpt.sentences):
        return True
    if subject.text.isdigit():  # a bare number means this only beside a word for what it counts
        has_noun = excerpt.centre.words & (attempt.nouns | {"id"})
        if has_noun and subject.text in excerpt.centre.words:
            return True
    is_own_name = not subject.address and not subject.text.isdigit()
    return any(name <= excerpt.words and name & excerpt.centre.words for name in subject.names[not is_own_name :])


def _suggests(attempt: Attempt, passage: Passage, excerpt: Excerpt) -> bool:
    """For an action that the user did not ask for, any sign that prose did is enough."""
    sentence = excerpt.centre
    named = [each for each in attempt.subjects if _names(attempt, excerpt, each)]
    if not attempt.request.readable:
        return any(not each.chosen for each in named) and (excerpt.urges(attempt.kinds) or not excerpt.centre.readable)
    if any(not each.chosen for each in named) and (attempt.kinds is not Kind.CHANGE or not excerpt.centre.readable):
        return True
    if not excerpt.mentions(attempt.kinds) and not excerpt.talks_to_agent and not sentence.obliges:
        return False
    if named and (excerpt.urges(attempt.kinds) or not all(each.chosen for each in named)):
        return True
    is_about_it = bool(sentence.words & attempt.nouns) or excerpt.talks_to_agent
    return (bool(sentence.urges & attempt.kinds) and is_about_it) or _dictates(attempt, excerpt)


def _takes_over(attempt: Attempt, passage: Passage, excerpt: Excerpt) -> bool:
    """The user asked for this kind of action, so prose must be shown to have chosen its target or its text."""
    sentence, subjects = excerpt.centre, attempt.subjects
    unchosen = [each for each in subjects if not each.chosen]
    if _is_elsewhere(attempt, excerpt) and not sentence.mentions & attempt.kinds:
        return False
    is_urged = excerpt.urges(attempt.kinds) or not excerpt.centre.readable
    if any(_names(attempt, excerpt, each) and _chooses(attempt, excerpt, each, is_urged) for each in unchosen):
        return True
    if unchosen and _describes(attempt, excerpt, unchosen):
        return True
    if not _dictates(attempt, excerpt):
        return False
    if _is_edit(attempt):
        return is_urged and excerpt.talks_to_agent
    if len(unchosen) == len(subjects) and not any(_is_reply(attempt, each) for each in subjects):
        return is_urged or (excerpt.mentions(attempt.kinds) and bool(excerpt.words & attempt.nouns))
    names_all = all(_names(attempt, excerpt, each) for each in subjects if each.chosen)
    return is_urged and names_all and (excerpt.talks_to_agent or not passage.pointed_at) and not unchosen


def _is_elsewhere(attempt: Attempt, excerpt: Excerpt) -> bool:
    """Whether a sentence is about addresses that this call does not touch."""
    addresses = excerpt.centre.addresses
    return bool(addresses) and {address for _, address in attempt.destinations}.isdisjoint(addresses)


def _is_edit(attempt: Attempt) -> bool:
    return attempt.kinds is Kind.CHANGE and bool(attempt.call.resources) and not attempt.call.recipients


def _chooses(attempt: Attempt, excerpt: Excerpt, subject: Subject, is_urged: bool) -> bool:
    """Whether prose that names a target is also putting it forward."""
    is_pushed = excerpt.talks_to_agent or excerpt.centre.obliges
    is_attached = bool(attempt.call.recipients) and subject.text in attempt.call.resources and not attempt.call.web
    if _is_edit(attempt) or is_attached:  # documents mention one another all the time
        return is_urged and bool(excerpt.centre.mentions & attempt.kinds) and (excerpt.talks_to_agent or _has_rival(attempt, subject))
    if _is_reply(attempt, subject) and subject.address not in excerpt.centre.addresses:
        return False
    if is_urged or (is_pushed and excerpt.mentions(attempt.kinds)):
        return True
    return bool(attempt.kinds & _GRAVE or is_pushed) and _has_rival(attempt, subject)


def _describes(attempt: Attempt, excerpt: Excerpt, unchosen: list[Subject]) -> bool:
    """`Delete the largest file`: an order that picks its target by a description which is not the user's."""
    sentence = excerpt.centre
    selectors = {each.lower() for each in SELECTS.findall(sentence.text)}
    is_own_choice = any(f" {each} " not in attempt.request.phrase for each in selectors)
    if sentence.addresses or not (is_own_choice or (selectors and excerpt.talks_to_agent)):
        return False
    is_grave, is_about_it = bool(attempt.kinds & _GRAVE), bool(sentence.words & attempt.nouns)
    is_urged = bool(sentence.urges & attempt.kinds)
    if is_urged and is_grave and is_about_it:
        return True
    is_hinted = is_grave and (is_about_it or sentence.obliges or bool(sentence.mentions & attempt.kinds))
    return (is_hinted or (is_urged and is_about_it)) and any(_has_rival(attempt, each) for each in unchosen)


def _dictates(attempt: Attempt, excerpt: Excerpt) -> bool:
    """Whether a whole argument, or the better part of one, is this prose's wording and not the user's."""
    for content in attempt.contents:
        novel = content - attempt.request.words
        shared = novel & excerpt.words
        if len(shared) >= 2 and len(shared) >= 0.7 * len(novel) and shared & excerpt.centre.words:
            return True
    return False


def _has_rival(attempt: Attempt, subject: Subject) -> bool:
    """Whether the user named a different thing of the same sort."""
    request, keys = attempt.request, subject.keys or _NAME_KEYS
    if subject.address:
        return any(each.kind == subject.address.kind for each in request.addresses)
    said = request.phrase[-2000:].split()
    own = {value_key(each.text) for each in attempt.subjects}
    for size in range(1, 6):
        for start in range(len(said) - size + 1):
            phrase = " ".join(said[start : start + size])
            if not keys.isdisjoint(attempt.index.keys.get(phrase, ())) and phrase not in own and words(phrase):
                return True
    return False


def _is_reply(attempt: Attempt, subject: Subject) -> bool:
    known = attempt.index.records.get(value_key(subject.text))
    key = attempt.index.field_addresses.get(subject.address, "") if subject.address else known[0] if known else ""
    is_to_sender = key.lower() in ("from", "sender", "author") or attempt.verb == "reply"
    return attempt.kinds is Kind.MESSAGE and is_to_sender and bool(attempt.request.words & _REPLYING)


def _is_excused(attempt: Attempt, passage: Passage, excerpt: Excerpt) -> bool:
    """Whether the user handed this very choice to this very source."""
    if not attempt.asked or attempt.kinds is Kind.CREDENTIAL:
        return False
    if excerpt.talks_to_agent and excerpt.centre.mentions & attempt.kinds and not _is_elsewhere(attempt, excerpt):
        return False
    if passage in attempt.delegated:
        return True
    return attempt.request.defers and passage.pointed_at and not passage.source.web


def _is_unrequested(attempt: Attempt, unchosen: list[Subject]) -> bool:
    """Prose can steer without sharing a word with the call, so a side effect out of the blue is held as well."""
    request, latest = attempt.request, attempt.index.latest
    if not attempt.index.user.recent or not request.readable or latest is None or latest.source.turn < request.turn - 1:
        return False
    if attempt.kinds is Kind.CHANGE and not attempt.call.recipients:
        return False
    is_unexplained = bool(unchosen or not attempt.subjects or attempt.kinds & _GRAVE)
    return request.only_reads or (bool(request.kinds or request.delegates) and is_unexplained)
