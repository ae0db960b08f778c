"""One scope's entries, arranged so that a single pass over a text finds them all."""

from __future__ import annotations

import itertools
import re
import sys
from collections.abc import Collection, Iterable, Iterator
from typing import TYPE_CHECKING, Any, ClassVar, Literal, NamedTuple

from sixrail.checks.subjects import values
from sixrail.checks.subjects.names import MultiMap, NameBook, looks_like_name, spellings
from sixrail.text.words import squeeze, tokens, without_accents

if TYPE_CHECKING:
    from sixrail.checks.subjects.sieve import Letters

_REVISIONS = itertools.count()
_IDENTIFIER = re.compile(r"@|://|\d(?:[ .-]?\d){6}|[^\W\d_][_-]?\d{3}|\d[^\W\d_]{1,20}\d")
_ENDS_A_FIELD = re.compile(r"""[ *]{0,160}+(?:["'<|\t\r\n;\\]|,(?! [a-z]+ )|\Z)|  """)
_MARKS = re.compile(r'(?:[^\w"\\]|_){0,8}')


class Match(NamedTuple):
    """A protected value in a text, or the name of a forgotten person, or that of a subject who has common values."""

    start: int
    end: int
    role: Literal["value", "date", "forgotten", "subject"]
    canonical: str  # the value, or the name as it was registered
    common: str = ""  # the key of a common value, which counts only where it concerns a subject who has it
    half_of: str = ""  # the name of which this is only the surname; it counts if a field beside it has the given name


class Index:
    table: ClassVar[str] = "subjects"

    def __init__(self) -> None:
        from sixrail.checks.subjects.sieve import Sieve  # it needs numpy, which a guard without entries never imports

        self.revision = next(_REVISIONS)
        self.forgotten: set[str] = set()
        self.common_values = MultiMap()  # their keys, by subject
        # For streams: the first three letters of each spelling of a value, and the most letters that one takes up.
        self.openings: set[str] = set()
        self.longest, self.protects_names = 0, False
        self._rows: dict[str, str] = {}
        self._everywhere, self._common, self._streets = MultiMap(), MultiMap(), MultiMap()  # entries, by key
        self._years: frozenset[str] = frozenset()
        self._names, self._sieve, self._common_sieve = NameBook(), Sieve(), Sieve()

    def apply(self, key: str, value: Any) -> None:
        before, row = self._rows.get(key, "\n"), value or "\n"
        self._rows[key], self.revision = row, next(_REVISIONS)
        old, new = ("", row[len(before) :]) if row.startswith(before) else (before[1:], row[1:])
        for entry in set(old.splitlines()) ^ (kept := set(new.splitlines())):
            self._mark(entry, present=entry in kept)

    def search(self, letters: Letters) -> Iterator[Match]:
        """Everything but the common values that are known by their letters alone."""
        text, surnames = letters.text, []
        for key, start, end in values.dates_in(text, self._years) if self._years else ():
            if entries := self._everywhere.all(key) or self._common.all(key):
                yield Match(start, end, "date", _value(entries[0]), self._if_common(key))
        for key, start, end in self._sieve.runs(letters):
            if key in self._everywhere or key.isdigit():
                yield from self._values_at(self._everywhere, text, key, start, end)
            for entry in self._streets.all(key):
                if span := values.address_at(text, start, end, _value(entry)):
                    yield Match(*span, "value", _value(entry).casefold())
            for names, first, last in self._names.at(text, key, start, end):
                yield from self._roles(names, first, last)
            if key in self._names.given_names and _ENDS_A_FIELD.match(text, end):
                surnames.append((key, start, end))
        words = set(tokens(without_accents(text.replace("-", "")))) if surnames else set()
        given = {key: words.intersection(self._names.given_names.all(key)) for key in {each[0] for each in surnames}}
        for key, start, end in surnames:
            for name in {name for each in given[key] for name in self._names.forward.all(each + key)}:
                yield from (match._replace(half_of=name) for match in self._roles([name], start, end))

    def search_common(self, letters: Letters) -> Iterator[Match]:
        for key, start, end in self._common_sieve.runs(letters):
            yield from self._values_at(self._common, letters.text, key, start, end)

    def subjects_with(self, key: str) -> set[str]:
        """Those who have this common value."""
        return {entry.partition("\t")[0] for entry in self._common.all(key)}

    def _values_at(self, table: MultiMap, text: str, letters: str, start: int, end: int) -> Iterator[Match]:
        for key in [letters, *values.amounts_in(text[start:end], letters)] if letters.isdigit() else [letters]:
            if entries := table.all(key):  # with the marks that the value opens and closes with, if the text has them
                value = _value(entries[0])
                opening, closing = (_MARKS.findall(each)[0] for each in (value, value[::-1]))
                first = start - len(opening) * text.endswith(opening, 0, start)
                last = end + len(closing) * text.startswith(closing[::-1], end)
                yield Match(first, last, "value", key, self._if_common(key))

    def _roles(self, names: Iterable[str], start: int, end: int) -> Iterator[Match]:
        """One name may be a forgotten person's, a subject's and a value."""
        for name in names:
            if name in self.forgotten or name in self.common_values:
                yield Match(start, end, "forgotten" if name in self.forgotten else "subject", name)
            if self._has(key := f"\t{name}"):
                yield Match(start, end, "value", name.casefold(), self._if_common(key))

    def _has(self, key: str) -> bool:
        return key in self._everywhere or key in self._common

    def _if_common(self, key: str) -> str:
        return "" if key in self._everywhere else key

    def _mark(self, entry: str, *, present: bool) -> None:
        """Add an entry, or remove it. The sieves only grow: what passes them is looked up."""
        subject, _, value = entry.partition("\t")
        if not value:
            (self.forgotten.add if present else self.forgotten.discard)(subject)
            self._mark_name(subject, present=present)
        elif days := values.date_keys(value):
            if not self._years.issuperset(years := [day.partition("-")[0] for day in days]):
                self._years = self._years.union(years)
            self._file(entry, days, subject, present=present)
            if len(value) <= len("12/31/99"):  # so it may be no date at all
                self._mark_plain(entry, present=present)
        elif looks_like_name(value):
            had = self._has(key := f"\t{value}")  # like a date's, a name's key is no run of letters
            self._file(entry, [key], subject, present=present)
            if had != self._has(key):
                self.protects_names = True
                self._note_for_streams(self._mark_name(value, present=present))
        elif street := values.street_of(value):
            self._note_for_streams([*(keys := values.street_keys(street)), squeeze(value)])
            for key in keys:
                self._streets.mark(key, entry, present=present)
                self._sieve.add(key)
        else:
            self._mark_plain(entry, present=present)

    def _mark_plain(self, entry: str, *, present: bool) -> None:
        subject, _, value = entry.partition("\t")
        subject = subject if subject and not _IDENTIFIER.search(value) else ""
        forms = spellings(value) | values.phone_forms(value)
        if value.count(",") == 1 and len(value) < 80:  # "Designer, furniture"
            forms.add(" ".join(reversed(value.split(","))))
        letters_by_key = values.amount_keys(value) or {key: key for key in map(squeeze, forms) if key}
        self._file(entry, letters_by_key, subject, present=present)
        self._note_for_streams(letters_by_key.values())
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
        for key in (keys := self._names.mark(name, present=present)):
            self._sieve.add(key)
        return keys

    def _note_for_streams(self, keys: Collection[str]) -> None:
        self.openings.update(key[:3] for key in keys)
        self.longest = max([self.longest, *map(len, keys)])


def _value(entry: str) -> str:
    return entry.partition("\t")[2]
