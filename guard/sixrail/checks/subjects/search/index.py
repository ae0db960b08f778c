"""One scope's entries, arranged so that a single pass over a text finds them all."""

import itertools
import re
import sys
from collections.abc import Iterable, Iterator
from typing import Any, ClassVar, NamedTuple

from sixrail.checks.subjects.registry import ENTRIES
from sixrail.checks.subjects.search import addresses, dates, numbers
from sixrail.checks.subjects.search.multimap import MultiMap
from sixrail.checks.subjects.search.names import NameBook, looks_like_name, parse_name, spellings
from sixrail.checks.subjects.search.sieve import Sieve
from sixrail.checks.subjects.search.words import Words, squeeze

_REVISIONS = itertools.count()
_IDENTIFIER = re.compile(r"@|://|\d(?:[ .-]?\d){6}|[^\W\d_][_-]?\d{3}|\d[^\W\d_]{1,20}\d")
_ENDS_A_STRING = re.compile(r"[\"']\s{0,200}[],})]|\n\0|\Z")
_LONGEST_CLOSING = 8


class Sighting(NamedTuple):
    """A protected value in a text, or the name of a person."""

    start: int
    end: int
    canonical: str  # the value, or the name as it was registered
    common: str = ""  # the key of a common value, which counts only where it concerns a subject who has it
    is_date: bool = False
    is_split: bool = False  # only a surname, whose given name stands in another field


class Sightings(NamedTuple):
    values: list[Sighting]
    forgotten: list[Sighting]
    subjects: list[Sighting]
    surnames: list[Sighting]  # one counts as common if only subjects bear it


class Index:
    table: ClassVar[str] = ENTRIES

    def __init__(self) -> None:
        self.revision = next(_REVISIONS)
        self.forgotten: set[str] = set()
        self.protects_names = False
        self.common_values = MultiMap()  # their keys, by subject
        self.openings: set[str] = set()  # the first three letters of each spelling of a value
        self.longest = 0  # the most letters that a value takes up
        self._rows: dict[str, str] = {}
        self._everywhere, self._common, self._streets = MultiMap(), MultiMap(), MultiMap()  # entries, by key
        self._sought_surnames: set[str] = set()  # of all who were ever forgotten or protected, and no mere subjects
        self._dates, self._names = dates.DateFinder(), NameBook()
        self._sieve, self._common_sieve = Sieve(), Sieve()

    def apply(self, key: str, value: Any) -> None:
        before, row = self._rows.get(key, "\n"), value or "\n"
        self._rows[key] = row
        self.revision = next(_REVISIONS)
        if row.startswith(before):
            added = row[len(before) :].splitlines()
        else:
            old, new = set(before[1:].splitlines()), set(row[1:].splitlines())
            added = list(new - old)
            for entry in old - new:
                self._mark(entry, present=False)
        for entry in added:
            self._mark(entry, present=True)

    def search(self, words: Words) -> Sightings | None:
        """Everything but the common values that are known by their letters alone."""
        text, runs = words.text, self._sieve.runs(words)
        days = self._dates.search(text) if words.has_digits else []
        if not runs and not days:
            return None
        found = Sightings([], [], [], [])
        for key, start, end in days:
            if entries := self._everywhere.all(key) or self._common.all(key):
                found.values.append(Sighting(start, end, _value(entries[0]), self._if_common(key), is_date=True))
        for key, start, end in runs:
            if key in self._everywhere or key.isdigit():
                found.values.extend(_values_at(self._everywhere, text, key, start, end))
            if key in self._streets:
                for value in map(_value, self._streets.all(key)):
                    if span := addresses.address_at(text, start, end, value):
                        found.values.append(Sighting(*span, value.casefold()))
            for name, first, last in self._names.at(text, key, start, end):
                self._add_name(found, Sighting(first, last, name))
            if self._names.is_surname(text, key, start, end):
                self._add_surname(found, text, key, start, end)
        return found if any(found) else None

    def search_common(self, words: Words) -> Iterator[Sighting]:
        for key, start, end in self._common_sieve.runs(words):
            for value in _values_at(self._common, words.text, key, start, end):
                yield Sighting(value.start, value.end, value.canonical, self._if_common(value.canonical))

    def has_name(self, given: str, surname: str) -> bool:
        """Both are squeezed."""
        return given + surname in self._names

    def _add_surname(self, found: Sightings, text: str, surname: str, start: int, end: int) -> None:
        if _ENDS_A_STRING.match(text, end):
            found.surnames.append(Sighting(start, end, surname, "" if surname in self._sought_surnames else surname))
        for name, first, last in self._names.around(text, surname, start, end):
            self._add_name(found, Sighting(first, last, name))
        for name, first, last in self._names.apart(text, surname, start, end):
            self._add_name(found, Sighting(first, last, name, is_split=True))

    def _add_name(self, found: Sightings, sighting: Sighting) -> None:
        """One name may be a forgotten person's, a subject's and a value."""
        name = sighting.canonical
        if name in self.forgotten:
            found.forgotten.append(sighting)
        if name in self.common_values:
            found.subjects.append(sighting)
        if self._has(key := _name_key(name)):
            found.values.append(sighting._replace(canonical=name.casefold(), common=self._if_common(key)))

    def subjects_with(self, key: str) -> set[str]:
        """Those who have this common value."""
        return {entry.partition("\t")[0] for entry in self._common.all(key)}

    def _has(self, key: str) -> bool:
        return key in self._everywhere or key in self._common

    def _if_common(self, key: str) -> str:
        return "" if key in self._everywhere else key

    def _mark(self, entry: str, *, present: bool) -> None:
        subject, _, value = entry.partition("\t")
        if not value:
            (self.forgotten.add if present else self.forgotten.discard)(subject)
            self._sought_surnames.update(name.surname for name in parse_name(subject))
            self._mark_name(subject, present=present)
        elif days := dates.parse_date(value):
            self._file(entry, [key for day in days for key in self._dates.keys(day)], subject, present=present)
            if dates.has_short_year(value):  # so it may be no date at all
                self._mark_plain(entry, present=present)
        elif looks_like_name(value):
            had = self._has(key := _name_key(value))
            self._file(entry, [key], subject, present=present)
            if had != self._has(key):
                self.protects_names = True
                self._sought_surnames.update(name.surname for name in parse_name(value))
                self._note_spellings(self._mark_name(value, present=present))
        elif street := addresses.street_of(value):
            self.longest = max(self.longest, len(value))
            self._note_spellings(keys := addresses.street_anchors(street))
            for key in keys:
                self._streets.mark(key, entry, present=present)
                self._sieve.add(key)
        else:
            self._mark_plain(entry, present=present)

    def _mark_plain(self, entry: str, *, present: bool) -> None:
        subject, _, value = entry.partition("\t")
        subject = subject if subject and not _IDENTIFIER.search(value) else ""
        letters_by_key = numbers.amount_keys(value) or {key: key for key in _keys(value)}
        self._file(entry, letters_by_key, subject, present=present)
        self._note_spellings(letters_by_key.values())
        for letters in letters_by_key.values():
            (self._common_sieve if subject else self._sieve).add(letters)

    def _file(self, entry: str, keys: Iterable[str], subject: str, *, present: bool) -> None:
        """Keep a value that is masked everywhere, or with a `subject` only where it concerns them."""
        was_subject = subject in self.common_values
        for key in keys:
            (self._common if subject else self._everywhere).mark(key, entry, present=present)
            if subject:
                self.common_values.mark(subject, sys.intern(key), present=present)
        if was_subject != (subject in self.common_values):
            self._mark_name(subject, present=present)

    def _mark_name(self, name: str, *, present: bool) -> list[str]:
        keys = self._names.mark(name, present=present)
        for key in keys:
            self._sieve.add(key)
        return keys

    def _note_spellings(self, keys: Iterable[str]) -> None:
        for key in keys:
            self.openings.add(key[:3])
            self.longest = max(self.longest, len(key))


def _name_key(name: str) -> str:
    """Like a date's, it is no run of letters."""
    return f"\t{name}"


def _value(entry: str) -> str:
    return entry.partition("\t")[2]


def _keys(value: str) -> set[str]:
    forms = spellings(value)
    if value.count(",") == 1 and len(value) < 80:  # "Designer, furniture"
        forms.add(" ".join(reversed(value.split(","))))
    forms |= numbers.phone_forms(value)
    return set(filter(None, map(squeeze, forms)))


def _values_at(table: MultiMap, text: str, letters: str, start: int, end: int) -> list[Sighting]:
    keys = [letters, *numbers.amounts_in(text[start:end], letters)] if letters.isdigit() else [letters]
    return [Sighting(*_with_marks(text, start, end, _value(table.all(key)[0])), key) for key in keys if key in table]


def _with_marks(text: str, start: int, end: int, value: str) -> tuple[int, int]:
    """The span of a value's letters, with the marks that it opens and closes with, if the text has them too."""
    if not value[0].isalnum() and text.endswith(opening := _marks(value), 0, start):
        start -= len(opening)
    if not value[-1].isalnum() and text.startswith(closing := _marks(value[::-1])[:_LONGEST_CLOSING][::-1], end):
        end += len(closing)
    return start, end


def _marks(text: str) -> str:
    return "".join(itertools.takewhile(lambda character: not character.isalnum(), text))
