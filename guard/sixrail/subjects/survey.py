"""Find what is registered in one text, however it is disguised."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property

from sixrail.detect import Reading, readings
from sixrail.secrets.vault import PLACEHOLDER, may_hold_placeholder
from sixrail.subjects.index import Index, Sighting
from sixrail.subjects.names import NameBook
from sixrail.subjects.sieve import Run
from sixrail.subjects.words import Words


class Survey:
    """Each list is in the order of the text. A survey is true if it found a value or a forgotten name."""

    def __init__(self, text: str, indexes: Sequence[Index]) -> None:
        self.values: list[Sighting] = []
        self.forgotten: list[Sighting] = []
        self._sifted: list[tuple[Index, Reading, list[Run]]] = []
        for reading in readings(text) if text and indexes else ():
            words = Words(reading.text)
            for index in indexes:
                runs = index.sieve.runs(words)
                self.values += _located(index.values_in(reading.text, runs), reading)
                if runs:
                    self._sifted.append((index, reading, runs))
                    self.forgotten += _located(_names(index.forgotten, reading.text, runs), reading)
        if self.values or self.forgotten:
            self.values, self.forgotten = _tidied(text, self.values), _tidied(text, self.forgotten)

    def __bool__(self) -> bool:
        return bool(self.values or self.forgotten)

    @cached_property
    def subjects(self) -> list[Sighting]:
        """The names of people who have common values."""
        return [
            name
            for index, reading, runs in self._sifted
            for name in _located(_names(index.subjects, reading.text, runs), reading)
        ]


def _names(book: NameBook, text: str, runs: list[Run]) -> Iterator[Sighting]:
    for key, start, end in runs if book else ():
        for name, first, last in book.at(text, key, start, end):
            yield Sighting(first, last, name)


def _located(sightings: Iterable[Sighting], reading: Reading) -> Iterable[Sighting]:
    if reading.parent is None:
        return sightings
    return (
        Sighting(*reading.source(start, end), canonical, common, is_date)
        for start, end, canonical, common, is_date in sightings
    )


def _tidied(text: str, sightings: list[Sighting]) -> list[Sighting]:
    """In order, each once, and none inside a placeholder."""
    if sightings and may_hold_placeholder(text):
        taken = {place for match in PLACEHOLDER.finditer(text) if match[0][0] == "<" for place in range(*match.span())}
        sightings = [each for each in sightings if each.start not in taken]
    return sorted(set(sightings), key=lambda each: (each.start, -each.end, each.canonical))
