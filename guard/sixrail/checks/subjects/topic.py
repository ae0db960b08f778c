"""Whom a turn is about: the person in the user's question, or in the one that it follows up."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from sixrail.checks.subjects import wording
from sixrail.checks.subjects.index import Index
from sixrail.checks.subjects.names import name_words
from sixrail.checks.subjects.search import OTHERS, Owners, Search, within
from sixrail.facts.history import HistoryView, next_place
from sixrail.model.events import MODEL_WRITTEN, Channel, Event
from sixrail.state.transactions import State
from sixrail.text.content import ends, text_of
from sixrail.text.words import squeeze

# "last": the turn and person of the last question that was refused, or that named nobody. "raised": the same for the
# forgotten person whom the model brought up.
NOTED = "subjects_refused"
_EXCERPT = 2000  # a long message says whom it is about at its start or its end


class Questions(HistoryView):
    def __init__(self) -> None:
        super().__init__()
        self.turn = 0  # in which the topic was raised
        self.opening = self.latest = ""
        self.named = ""  # the last message to name a person, to which a follow-up may return after an aside
        self.returns = False  # whether the latest one does
        self.answered: tuple[object, Owners] = (None, None)  # each event of a turn asks about the same text

    def add(self, event: Event) -> None:
        if event.from_user:
            self.latest = excerpt(event.content)
            is_follow_up = bool(self.opening) and wording.is_follow_up(self.latest)
            self.returns = is_follow_up and wording.asks_of_someone_unnamed(self.latest)
            if not is_follow_up:
                self.turn, self.opening = event.turn, self.latest
            if wording.find_people(self.latest):
                self.named = self.latest


def excerpt(content: Any) -> str:
    return ends(text_of(content), _EXCERPT)


def people_in(text: str, indexes: Sequence[Index]) -> Owners:
    if not text or not any(index.forgotten or index.common_values for index in indexes):
        return None
    return Search(text, indexes).named(0, len(text)) or (OTHERS if wording.find_people(text) else None)


def of_turn(state: State, indexes: Sequence[Index]) -> Owners:
    if not state.session.scope.tables:  # a new session needs no view
        return None
    questions = state.session.view(Questions)
    turn, name = state.session.get(NOTED, "last", (-1, ""))
    texts = name * (turn >= questions.turn), questions.named * questions.returns, questions.opening, questions.latest
    if questions.answered[0] != (asked := (texts, [index.revision for index in indexes])):
        questions.answered = asked, people_in("\n\n".join(dict.fromkeys(filter(None, texts))), indexes)
    return questions.answered[1]


def of_event(event: Event, turn: Owners, indexes: Sequence[Index]) -> Owners:
    """Whom an event is about where it does not say so itself: a result is about the person that its call asked for."""
    if event.channel in (Channel.SYSTEM, Channel.INPUT):
        return (
            turn if turn and event.channel is Channel.INPUT and wording.is_follow_up(excerpt(event.content)) else None
        )
    arguments = list(event.call.arguments.values()) if event.call and event.channel not in MODEL_WRITTEN else []
    asked = people_in(excerpt([*arguments, event.source or ""]).strip(), indexes)
    return turn if asked is None else asked


def identified(state: State, event: Event, search: Search) -> str | None:
    """The one registered person whom a question with no name turns out to be about.

    The question may describe them by two of their protected values, or the model may say who it must be.
    """
    people: set[str] = set()
    if event.from_user and wording.asks_of_someone_unnamed(excerpt(event.content)):
        keys = {value.common for value in search.values if value.common}
        counts = Counter(subject for key in keys for index in search.indexes for subject in index.subjects_with(key))
        people = {subject for subject, count in counts.items() if count > 1}
    elif event.channel in MODEL_WRITTEN and search.names:
        is_asked = wording.asks_of_someone_unnamed(state.session.view(Questions).latest)
        if is_asked and all(within(search.names, *span) for span in wording.find_people(search.text)):
            people = {each.canonical for each in search.names}
    return people.pop() if len(people) == 1 else None


def raised_by_model(state: State) -> Owners:
    """The forgotten person whom the model has brought up in this turn. It can only know of them from its weights."""
    turn, name = state.session.get(NOTED, "raised", (-1, ""))
    return frozenset([name]) if name and turn == next_place(state.session)[0] else None


def follows_up(question: str, name: str) -> bool:
    alludes = not name_words(name).isdisjoint(map(squeeze, wording.lone_names(question)))
    return alludes or wording.is_follow_up(question)
