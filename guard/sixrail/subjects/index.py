"""One scope's entries, arranged so that a single pass over a text finds them all."""

import itertools
import re
from collections.abc import Iterator, Sequence
from typing import Any, ClassVar, NamedTuple

from sixrail.detect import Reading, readings
from sixrail.secrets.vault import PLACEHOLDER, may_hold_placeholder
from sixrail.subjects import addresses, dates
from sixrail.subjects.literals import Literals, Words, squeeze
from sixrail.subjects.multimap import MultiMap
from sixrail.subjects.names import NameBook, looks_like_name, parse_name, spellings
from sixrail.subjects.registry import ENTRIES

_REVISIONS = itertools.count()
BLANK_LINE = re.compile(r"\n[ \t]*\r?\n")
_PHONE = re.compile(r"\+[\d ().-]{10,}")
_IDENTIFIER = re.compile(r"@|://|\d(?:[ .-]?\d){6}|[^\W\d_][_-]?\d{3}|\d[^\W\d_]{1,20}\d")
_EDGES = re.compile(r"([\W_]*+).*?([\W_]{0,8})", re.DOTALL)


class Sighting(NamedTuple):
    """A protected value in a text, or the name of a person."""

    start: int
    end: int
    canonical: str  # the value, or the name as it was registered
    subjects: frozenset[str] = frozenset()  # a common value counts only where it concerns one of these
    is_date: bool = False


class Survey(NamedTuple):
    values: list[Sighting]
    forgotten: list[Sighting]


class Index:
    table: ClassVar[str] = ENTRIES

    def __init__(self) -> None:
        self.revision = next(_REVISIONS)
        self.literals = Literals()
        self.forgotten = NameBook(self.literals)
        self.names = NameBook(self.literals)
        self._rows: dict[str, str] = {}
        self._plain, self._streets, self._dates = MultiMap(), MultiMap(), dates.DateBook()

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

    def _mark(self, entry: str, *, present: bool) -> None:
        subject, _, value = entry.partition("\t")
        if not value:
            self.forgotten.mark(subject, subject, present=present)
        elif days := dates.parse_date(value):
            for day in days:
                self._dates.mark(day, entry, present=present)
        elif looks_like_name(value):
            self.names.mark(value, entry, present=present)
        else:
            street = addresses.street_of(value)
            table, keys = (self._streets, addresses.street_anchors(street)) if street else (self._plain, _keys(value))
            for key in filter(None, keys):
                table.mark(key, entry, present=present)
                if present:
                    self.literals.add(key, words=2 if street and street[0].isdigit() and street[1].isalpha() else 0)
            if street and present:  # a stream holds back as many letters as this
                self.literals.longest = max(self.literals.longest, len(value))

    def search(self, words: Words, survey: Survey) -> None:
        text = words.text
        for entries, start, end in self._dates.search(text):
            survey.values.append(_sighting(start, end, entries[0].partition("\t")[2], entries)._replace(is_date=True))
        for key, start, end in self.literals.candidates(words):
            if key in self._plain and _is_unbroken(text, start, end, key):
                survey.values.extend(self._plain_at(text, key, start, end))
            if key in self._streets:
                for entry in self._streets.all(key):
                    value = entry.partition("\t")[2]
                    if _is_unbroken(text, start, end, key) and (span := addresses.address_at(text, start, end, value)):
                        survey.values.append(Sighting(*span, value.casefold()))
            if self.names:
                for entry, first, last in names_at(self.names, text, key, start, end):
                    survey.values.append(_sighting(first, last, entry.partition("\t")[2].casefold(), [entry]))
            if self.forgotten:
                for name, first, last in names_at(self.forgotten, text, key, start, end):
                    survey.forgotten.append(Sighting(first, last, name))

    def _plain_at(self, text: str, key: bytes, start: int, end: int) -> Iterator[Sighting]:
        entries = [entry for entry in self._plain.all(key) if key.isascii() or _same_letters(text[start:end], entry)]
        if entries:
            value = entries[0].partition("\t")[2]
            opening, closing = edges.groups() if (edges := _EDGES.fullmatch(value)) else ("", "")
            start -= len(opening) * text.endswith(opening, 0, start)
            end += len(closing) * text.startswith(closing, end)
            yield _sighting(start, end, key.hex(), () if _IDENTIFIER.search(value) else entries)


def survey(text: str, indexes: Sequence[Index]) -> Survey:
    """Every value and forgotten name in a text, however it is disguised."""
    found, words = Survey([], []), None
    for reading in readings(text):
        words, here = Words(reading.text, words), Survey([], [])
        for index in indexes:
            index.search(words, here)
        if any(here):
            for sightings, into in zip(here, found, strict=True):
                into.extend(located(each, reading) for each in sightings)
    if not found.values and not found.forgotten:
        return found
    return Survey(*(outside_placeholders(text, sightings) for sightings in found))


def located(sighting: Sighting, reading: Reading) -> Sighting:
    start, end = reading.source(sighting.start, sighting.end)
    return sighting._replace(start=start, end=end)


def outside_placeholders(text: str, sightings: list[Sighting]) -> list[Sighting]:
    """In order, each once."""
    if sightings and may_hold_placeholder(text):
        taken = {place for match in PLACEHOLDER.finditer(text) if match[0][0] == "<" for place in range(*match.span())}
        sightings = [each for each in sightings if each.start not in taken]
    return sorted(set(sightings), key=lambda each: (each.start, -each.end, each.canonical))


def names_at(book: NameBook, text: str, key: bytes, start: int, end: int) -> Iterator[tuple[str, int, int]]:
    for label, first, last in book.at(text, key, start, end):
        if _is_unbroken(text, start, end, key) and (key.isascii() or _same_letters(text[start:end], label)):
            yield label, first, last


def name_words(name: str) -> set[bytes]:
    """The given name and surname."""
    return {word for each in parse_name(name) for word in (each.given, each.surname) if word}


def _keys(value: str) -> set[bytes]:
    forms = spellings(value)
    if value.count(",") == 1 and len(value) < 80:  # "Designer, furniture"
        forms.add(" ".join(reversed(value.split(","))))
    if _PHONE.fullmatch(value):
        national = re.sub(r"\D", "", value)[-10:]
        forms |= {national, f"0{national}"}
    return {squeeze(form) for form in forms}


def _sighting(start: int, end: int, canonical: str, entries: Sequence[str]) -> Sighting:
    subjects = frozenset(entry.partition("\t")[0] for entry in entries)
    return Sighting(start, end, canonical, frozenset() if "" in subjects else subjects)


def _is_unbroken(text: str, start: int, end: int, key: bytes) -> bool:
    """Whether the letters lie close together, in one paragraph."""
    return end - start <= 4 * len(key) + 16 and "\0" not in text[start:end] and not BLANK_LINE.search(text, start, end)


def _same_letters(found: str, entry: str) -> bool:
    """Squeezing gives several letters one byte, so a match beyond Latin is checked again."""
    known = set("".join(spellings(entry)).casefold())
    return all(letter in known for letter in found.casefold() if letter.isalnum() and letter > "\u2e7f")
