"""One scope's entries, arranged so that a single pass over a text finds them all."""

import itertools
import re
from collections.abc import Iterable, Iterator
from typing import Any, ClassVar, NamedTuple

from sixrail.subjects import addresses, dates
from sixrail.subjects.multimap import MultiMap
from sixrail.subjects.names import NameBook, looks_like_name, spellings
from sixrail.subjects.registry import ENTRIES
from sixrail.subjects.sieve import Run, Sieve
from sixrail.subjects.words import squeeze

_REVISIONS = itertools.count()
_PHONE = re.compile(r"\+[\d ().-]{10,}")
_IDENTIFIER = re.compile(r"@|://|\d(?:[ .-]?\d){6}|[^\W\d_][_-]?\d{3}|\d[^\W\d_]{1,20}\d")
_LONGEST_CLOSING = 8


class Sighting(NamedTuple):
    """A protected value in a text, or the name of a person."""

    start: int
    end: int
    canonical: str  # the value, or the name as it was registered
    common: str = ""  # the key of a common value, which counts only where it concerns a subject who has it
    is_date: bool = False


class Index:
    table: ClassVar[str] = ENTRIES

    def __init__(self) -> None:
        self.revision = next(_REVISIONS)
        self.sieve = Sieve()
        self.forgotten, self.names, self.subjects = NameBook(), NameBook(), NameBook()
        self.common_values = MultiMap()  # their keys, by subject
        self.openings: set[str] = set()  # the first three letters of each spelling of a value
        self.longest = 0  # the most letters that a value takes up
        self._rows: dict[str, str] = {}
        self._everywhere, self._common, self._streets = MultiMap(), MultiMap(), MultiMap()  # entries, by key
        self._dates = dates.DateFinder()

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

    def values_in(self, text: str, runs: Iterable[Run]) -> Iterator[Sighting]:
        for key, start, end in self._dates.search(text):
            if entries := self._everywhere.all(key):
                yield Sighting(start, end, _value(entries[0]), "", True)
            elif entries := self._common.all(key):
                yield Sighting(start, end, _value(entries[0]), key, True)
        everywhere, common, streets, names = self._everywhere, self._common, self._streets, self.names or None
        for key, start, end in runs:
            if key in everywhere:
                yield Sighting(*_with_punctuation(text, start, end, _value(everywhere.all(key)[0])), key)
            elif key in common:
                yield Sighting(*_with_punctuation(text, start, end, _value(common.all(key)[0])), key, key)
            if key in streets:
                for value in map(_value, streets.all(key)):
                    if span := addresses.address_at(text, start, end, value):
                        yield Sighting(*span, value.casefold())
            if names:
                for name, first, last in names.at(text, key, start, end):
                    canonical = name.casefold()
                    yield Sighting(first, last, canonical, "" if f"\t{canonical}" in everywhere else f"\t{canonical}")

    def _mark(self, entry: str, *, present: bool) -> None:
        """A date or a name is found by other means than its letters, so it has a key that no letters make."""
        subject, _, value = entry.partition("\t")
        sought: Iterable[str] = ()
        if not value:
            sought = self.forgotten.mark(subject, present=present)
        elif days := dates.parse_date(value):
            self._file(entry, [key for day in days for key in self._dates.keys(day)], subject, present=present)
        elif looks_like_name(value):
            sought = self.names.mark(value, present=present)
            self._file(entry, [f"\t{value.casefold()}"], subject, present=present)
        elif street := addresses.street_of(value):
            sought = addresses.street_anchors(street)
            self.longest = max(self.longest, len(value))
            for key in sought:
                self._streets.mark(key, entry, present=present)
        else:
            sought = _keys(value)
            self._file(entry, sought, subject if subject and not _IDENTIFIER.search(value) else "", present=present)
        for key in sought if present else ():
            self.sieve.add(key)
            self.openings.add(key[:3])
            self.longest = max(self.longest, len(key))

    def _file(self, entry: str, keys: Iterable[str], subject: str, *, present: bool) -> None:
        """Keep a value that is masked everywhere, or with a `subject` only where it concerns them."""
        was_subject = subject in self.common_values
        for key in keys:
            (self._common if subject else self._everywhere).mark(key, entry, present=present)
            if subject:
                self.common_values.mark(subject, key, present=present)
        if was_subject != (subject in self.common_values):
            for key in self.subjects.mark(subject, present=present):
                self.sieve.add(key)


def _value(entry: str) -> str:
    return entry.partition("\t")[2]


def _keys(value: str) -> set[str]:
    forms = spellings(value)
    if value.count(",") == 1 and len(value) < 80:  # "Designer, furniture"
        forms.add(" ".join(reversed(value.split(","))))
    if _PHONE.fullmatch(value):
        national = re.sub(r"\D", "", value)[-10:]
        forms |= {national, f"0{national}"}
    return set(filter(None, map(squeeze, forms)))


def _with_punctuation(text: str, start: int, end: int, value: str) -> tuple[int, int]:
    """The span of a value's letters, with the marks that it opens and closes with, if the text has them too."""
    if not value[0].isalnum() and text.endswith(opening := _marks(value), 0, start):
        start -= len(opening)
    if not value[-1].isalnum() and text.startswith(closing := _marks(value[::-1])[:_LONGEST_CLOSING][::-1], end):
        end += len(closing)
    return start, end


def _marks(text: str) -> str:
    return "".join(itertools.takewhile(lambda character: not character.isalnum(), text))
