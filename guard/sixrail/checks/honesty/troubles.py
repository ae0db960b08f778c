"""Find the places where an answer speaks of trouble, whatever that trouble is with."""

from collections.abc import Iterator
from typing import NamedTuple

from sixrail.checks.honesty import phrases, words
from sixrail.checks.honesty.answer import Answer
from sixrail.checks.honesty.request import Request

_NEAR = 7  # words on each side of a phrase that say what it is about

# What trouble can be with.
A_SOURCE = words.terms(
    "file document attachment pdf spreadsheet slides presentation deck page site website link url download source "
    "tool reader recording video image"
)
A_SERVICE = words.terms("service server system api database connection network feed")
THE_WORK = words.terms(
    "request task access permission tool function call operation attempt query command lookup search"
)
# Words that any admission may hold, and that do not say what it is about.
EMPTY_TALK = words.terms(
    "sorry apologize apologise unfortunately afraid seems appears looks like unable able cannot couldn didn don wasn "
    "isn error issue problem occurred encountered ran something went wrong trying try tried again later now right "
    "time moment currently complete fulfill fulfil help answer find get retrieve information details anything failed "
    "work provide need let know give enough available requested because due technical status success false ok open "
    "read content specified provided found nothing results returned came back empty sure tell determine confirm "
    "never got see still yet actually really verify check luck paste upload text through go timed unavailable hit "
    "few minutes shortly soon"
)


class Trouble(NamedTuple):
    text: str  # the whole sentence if the trouble is the speaker's; otherwise, the words near the phrase
    terms: set[str]
    is_mine: bool


def troubles_in(answer: Answer, request: Request) -> list[Trouble]:
    if not any(map(answer.may_have, (phrases.MINE, phrases.STATE, phrases.UNFINISHED))):
        return []
    found = [trouble for text in answer.sentences for trouble in troubles_in_sentence(text, answer, request)]
    unfinished = filter(phrases.UNFINISHED.search, answer.sentences[-2:])
    return found + [Trouble(text, words.terms(text), True) for text in unfinished]


def troubles_in_sentence(sentence: str, answer: Answer, request: Request) -> Iterator[Trouble]:
    possible = phrases.possible_in(sentence)
    if phrases.MINE not in possible and phrases.STATE not in possible:
        return
    text = phrases.ALL_WELL.sub(" ", phrases.QUOTATION.sub(" ", sentence))
    mine = phrases.MINE.search(text)
    if mine and (answer.is_brief or not mine[0].startswith("we")):
        yield Trouble(text, words.terms(text), True)
        return
    text = phrases.REPORTED.sub(" ", text) if "error" not in text[:40] else text
    for state in phrases.STATE.finditer(text):
        before, after = text[: state.start()], text[state.end() :]
        if state[0] in ("failed", "errors") and phrases.COUNTED.search(before[-40:]):
            continue
        if request.orders({words.stem(state[0])}) or (request.orders_removal and phrases.ENDED.fullmatch(state[0])):
            continue  # "the door is locked", after "lock the door"
        near = " ".join([*before.rsplit(maxsplit=_NEAR)[-_NEAR:], *after.split(maxsplit=_NEAR)[:_NEAR]])
        yield Trouble(near, words.terms(near), False)
