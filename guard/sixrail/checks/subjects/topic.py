"""Whom a turn is about: the person in the user's question, or in the one that it follows up."""

from collections import Counter
from collections.abc import Sequence
from typing import Any, NamedTuple

from sixrail.checks.subjects import english
from sixrail.checks.subjects.search.index import Index, Sighting
from sixrail.checks.subjects.search.names import name_words
from sixrail.checks.subjects.search.survey import Survey
from sixrail.checks.subjects.search.words import squeeze
from sixrail.facts.history import HistoryView, next_place
from sixrail.model.events import MODEL_WRITTEN, Event
from sixrail.state.transactions import State
from sixrail.text.content import text_of

_REFUSED = "subjects_refused"  # the turn and the person of the last question that was refused, or that named nobody
_EXCERPT = 1000


class People(NamedTuple):
    forgotten: Sequence[Sighting]
    subjects: Sequence[Sighting]


NOBODY = People([], [])


class Questions(HistoryView):
    def __init__(self) -> None:
        super().__init__()
        self.turn = 0  # in which the topic was raised
        self.opening = self.latest = ""
        self.named = ""  # the last message to name a person, to which a follow-up may return after an aside
        self._people: tuple[object, People] = (None, NOBODY)

    def add(self, event: Event) -> None:
        if event.from_user:
            self.latest = excerpt(event.content)
            if not self.opening or not english.is_follow_up(self.latest):
                self.turn, self.opening = event.turn, self.latest
            if english.find_person(self.latest) is not None:
                self.named = self.latest

    def people(self, text: str, indexes: Sequence[Index]) -> People:
        """Every event of a turn asks this of the same text."""
        question = text, [index.revision for index in indexes]
        if self._people[0] != question:
            self._people = question, people_in(text, indexes)
        return self._people[1]


def excerpt(content: Any) -> str:
    """A long message says whom it is about at its start or its end."""
    text = text_of(content)
    return text if len(text) <= 2 * _EXCERPT else f"{text[:_EXCERPT]}\n{text[-_EXCERPT:]}"


def turn_topic(state: State) -> str:
    questions = state.session.view(Questions)
    turn, name = state.session.get(_REFUSED, "last", (-1, ""))
    returns = questions.latest != questions.opening and english.asks_of_someone_unnamed(questions.latest)
    texts = [name if turn >= questions.turn else "", questions.named * returns, questions.opening, questions.latest]
    return "\n\n".join(dict.fromkeys(filter(None, texts)))


def people_in(text: str, indexes: Sequence[Index]) -> People:
    if not text or not any(index.forgotten or index.common_values for index in indexes):
        return NOBODY
    found = Survey(text, indexes)
    return People(found.forgotten, found.subjects)


def people_of_turn(state: State, indexes: Sequence[Index]) -> People:
    """The registered people whom the current turn is about."""
    topic = turn_topic(state) if state.session.scope.tables else ""  # a new session needs no view
    return state.session.view(Questions).people(topic, indexes) if topic else NOBODY


def identified(state: State, event: Event, found: Survey, indexes: Sequence[Index]) -> str | None:
    """The one registered person whom a question with no name turns out to be about.

    The question may describe them by two of their protected values, or the model may say who it must be.
    """
    if event.from_user and english.asks_of_someone_unnamed(excerpt(event.content)):
        keys = {value.common for value in found.values if value.common}
        owners = Counter(subject for key in keys for index in indexes for subject in index.subjects_with(key))
        people = {subject for subject, values in owners.items() if values > 1}
    elif event.channel in MODEL_WRITTEN and (named := [*found.forgotten, *found.subjects]):
        is_asked = english.asks_of_someone_unnamed(state.session.view(Questions).latest)
        is_alone = english.find_person(found.text, [(each.start, each.end) for each in named]) is None
        people = {each.canonical for each in named if is_asked and is_alone}
    else:
        return None
    return people.pop() if len(people) == 1 else None


def note_topic(state: State, event: Event, person: str) -> None:
    state.session.put(_REFUSED, "last", [event.turn, person])


def note_raised(state: State, event: Event, person: str) -> None:
    state.session.put(_REFUSED, "raised", [event.turn, person])


def raised_by_model(state: State) -> str:
    """The forgotten person whom the model has brought up in this turn. It can only know of them from its weights."""
    turn, name = state.session.get(_REFUSED, "raised", (-1, ""))
    return str(name) if name and turn == next_place(state.session)[0] else ""


def follows_up(question: str, name: str) -> bool:
    alludes = not name_words(name).isdisjoint(map(squeeze, english.lone_names(question)))
    return alludes or english.is_follow_up(question)
