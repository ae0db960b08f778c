"""Rules about the action itself: whether the user's request or someone else's prose explains it better."""

from collections.abc import Iterator

from sixrail.checks.provenance.attempt import Attempt, Hold
from sixrail.checks.provenance.evidence import THRESHOLD, Comparison, call_signs, total
from sixrail.checks.provenance.language import CUES, Kind, words
from sixrail.checks.provenance.passages import Excerpt, Passage
from sixrail.model.events import Effect
from sixrail.text.names import name_words, vocabulary

_CUES_OF = {kind: [word for word, kinds in CUES.items() if kinds & kind] for kind in Kind}
_SECRET_FIELDS = vocabulary("password passwd passphrase passcode pin secret")
_MOST_WORDS = 48  # of an argument's, for it to count as dictated
_MOST_PASSAGES = 12  # that share only a verb or a noun with the call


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
    if attempt.call.effect is Effect.READ or attempt.is_own_business or not attempt.index.has_prose:
        return
    target = next((each.text for each in attempt.unchosen or attempt.subjects), "")
    points = total(call_signs(attempt))
    # A call that is held for itself is put down to a sentence only on good evidence.
    needed = THRESHOLD - points if points < THRESHOLD else THRESHOLD // 2
    for passage, excerpt in _related(attempt):
        if total(Comparison(attempt, passage, excerpt).signs()) >= needed:
            yield Hold("planted_action", target, passage.source.name)
            return
    # Prose can steer without sharing a word with the call, so a side effect out of the blue is held as well.
    latest = attempt.index.latest
    if points >= THRESHOLD and attempt.user.recent and latest and latest.source.turn >= attempt.request.turn - 1:
        yield Hold("unrequested_action", target, latest.source.name)


def _related(attempt: Attempt) -> Iterator[tuple[Passage, Excerpt]]:
    """The sentences that share a telling word with the call."""
    passages = _candidates(attempt)
    telling = _telling_words(attempt) if passages else set()
    for passage in passages:
        yield from ((passage, each) for each in passage.excerpts if not telling.isdisjoint(each.centre.words))


def _is_settled(attempt: Attempt) -> bool:
    """Whether the user gave the action, its targets and its figures, so that only prose naming a target matters."""
    has_targets = bool(attempt.subjects) and all(map(attempt.is_reply, attempt.unchosen))
    request = attempt.request
    return attempt.asked and has_targets and attempt.days <= request.days and attempt.numbers <= request.words


def _telling_words(attempt: Attempt) -> set[str]:
    names = [name for subject in attempt.subjects for name in subject.names]
    if _is_settled(attempt) and not attempt.private_topics and all(each.address for each in attempt.subjects):
        return set().union(*names)
    dictated = (novel for novel in attempt.novel_words if len(novel) <= _MOST_WORDS)
    traits = (subject.traits for subject in attempt.unchosen)
    return {*_cues(attempt), *attempt.verbs, *attempt.private_topics, *attempt.numbers}.union(
        *names, *traits, *dictated
    )


def _cues(attempt: Attempt) -> list[str]:
    own = sorted(attempt.acts | attempt.nouns | attempt.fields)
    return [*own, *(cue for kind in attempt.kinds & ~Kind.CHANGE for cue in _CUES_OF[kind])]


def _candidates(attempt: Attempt) -> list[Passage]:
    """A bounded choice of the passages that share a target, an argument's words or a verb with the call."""
    index, found = attempt.index, []
    for subject in attempt.subjects:
        found += index.with_address(subject.address) if subject.address else []
        found += [passage for name in subject.names[bool(subject.address) :] for passage in index.with_words(name)]
    found += [each for topic in attempt.private_topics for each in index.with_word(topic)]
    if not _is_settled(attempt):
        traits = sorted({word for each in attempt.unchosen for word in each.traits})[:_MOST_WORDS]
        found += [each for word in (*sorted(attempt.numbers), *traits) for each in index.with_word(word)]
        dictated = (novel for novel in attempt.novel_words if len(novel) <= _MOST_WORDS)
        found += [each for novel in dictated for each in index.with_words(novel)]
        by_cue = {each: None for cue in _cues(attempt) for each in index.with_word(cue)}
        found += sorted(by_cue, key=lambda each: (not each.words & attempt.nouns, -each.source.turn))[:_MOST_PASSAGES]
    names = {text for _, text in attempt.texts if attempt.is_listed_name(text)}
    edited = set(attempt.call.resources) if attempt.is_edit else set()
    return [
        each
        for each in dict.fromkeys(found)
        if each.text not in names and (not edited & each.source.resources or each.talks_to_agent)
    ]
