"""The registered people whom one piece of content has brought up so far."""

from collections.abc import Sequence

from sixrail.checks.subjects import english
from sixrail.checks.subjects.search.index import Index, Sighting
from sixrail.checks.subjects.search.names import ends_with, name_words
from sixrail.checks.subjects.search.survey import Survey
from sixrail.checks.subjects.search.words import squeeze

Owners = frozenset[str] | None
"""The registered people whom something is about: empty if it is about others, None if it does not say."""

OTHERS: frozenset[str] = frozenset()
SOMEONE = "\x02 "  # before words that are known to be a name, whatever they look like
_MANY = 200  # name words; looking for more, one by one, is slower than reading


class Cast:
    """A subject is nobody in particular until one of their values has been found."""

    def __init__(self, indexes: Sequence[Index]) -> None:
        self.forgotten: set[str] = set()
        self._indexes = indexes
        self._common: set[str] = set()  # the keys of the common values found so far
        self._met: dict[str, set[str]] = {}  # by given name and by surname
        self._surveys: dict[str, Survey] = {}
        self._owners: dict[str, Owners] = {}
        self._forgotten_among: dict[frozenset[str], str | None] = {}
        self._groups: dict[frozenset[str], frozenset[str]] = {}
        self._keys: dict[frozenset[str], frozenset[str]] = {}

    def survey(self, text: str) -> Survey:
        if text not in self._surveys:
            self._surveys[text] = Survey(text, self._indexes)
        return self._surveys[text]

    def keep(self, found: Survey, start: int, end: int) -> str:
        """A part of a text that was surveyed, which then need not be."""
        text = found.text[start:end]
        if text not in self._surveys:
            self._surveys[text] = found.part(start, end)
        return text

    def learn(self, found: Survey) -> bool:
        """Whether a common value is new, so that names which meant nothing before may now."""
        self._meet_forgotten(found)
        if new := {each.common for each in found.values if each.common} - self._common:
            self._common |= new
            self._owners.clear()
        return bool(new)

    def names(self, found: Survey) -> list[Sighting]:
        """Of forgotten people, and of those who have a value that was found."""
        if not self._common or not found.subjects:
            return list(found.forgotten)
        named = {name.canonical for name in found.subjects}
        subjects = {name for name in named if not self._common.isdisjoint(self.common_values(frozenset([name])))}
        for name in subjects:
            self._meet(name)
        return sorted({*found.forgotten, *(name for name in found.subjects if name.canonical in subjects)})

    def who(self, text: str) -> Owners:
        """Whom a short text, such as a question or a field, names."""
        if text not in self._owners:
            found = self.survey(text)
            self._meet_forgotten(found)
            if names := self.names(found):
                self._owners[text] = self.group(frozenset(each.canonical for each in names))
            elif text.startswith(SOMEONE) or english.find_person(text, [each[:2] for each in found.values]) is not None:
                self._owners[text] = OTHERS
            else:
                self._owners[text] = None
        return self._owners[text]

    def group(self, people: frozenset[str]) -> frozenset[str]:
        """One object for the same people, so that looking them up does not compare every name."""
        return self._groups.setdefault(people, people)

    def forgotten_among(self, owners: Owners) -> str | None:
        if owners and owners not in self._forgotten_among:  # all were met before they could own anything
            self._forgotten_among[owners] = min(owners & self.forgotten, default=None)
        return self._forgotten_among[owners] if owners else None

    def make_a_name(self, given: str, surname: str) -> bool:
        """Whether two texts, such as a record's fields, make up a registered name and no more."""
        first, last = squeeze(given.partition(" ")[0]), squeeze(surname.rpartition(" ")[2])
        if given is surname or not first or not any(index.has_name(first, last) for index in self._indexes):
            return False
        found = self.survey(f"{given} {surname}")
        whole = (
            each for each in (*found.forgotten, *found.subjects, *found.values) if each[:2] == (0, len(found.text))
        )
        return any(ends_with(each.canonical, surname) for each in whole)  # "Mark Gill" is no surname of Robert Gill's

    def common_values(self, owners: frozenset[str]) -> frozenset[str]:
        """The keys of all that these people have."""
        if owners not in self._keys:
            each = (index.common_values.all(owner) for owner in owners for index in self._indexes)
            self._keys[owners] = OTHERS.union(*each)
        return self._keys[owners]

    def may_be_in(self, text: str) -> bool:
        """Whether a text may hold the given name or surname of anyone met so far."""
        if len(self._met) > _MANY:
            return True
        letters = squeeze(text) if self._met else ""
        return any(word in letters for word in self._met)

    def alluded_to(self, sentence: str, rival: str) -> frozenset[str]:
        """People met earlier, whom a sentence calls by a surname or given name that is not the rival's too."""
        words = english.lone_names(sentence)
        return OTHERS.union(*(self._met.get(squeeze(word), ()) for word in words if word not in rival))

    def _meet_forgotten(self, found: Survey) -> None:
        for name in found.forgotten:
            if name.canonical not in self.forgotten:
                self.forgotten.add(name.canonical)
                self._meet(name.canonical)

    def _meet(self, name: str) -> None:
        for word in name_words(name):
            self._met.setdefault(word, set()).add(name)
