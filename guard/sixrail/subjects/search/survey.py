"""Find what is registered in one text, however it is disguised."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Iterable, Sequence
from operator import itemgetter

from sixrail.detect import Reading, readings
from sixrail.secrets.vault import PLACEHOLDER, may_hold_placeholder
from sixrail.subjects.search.index import Index, Sighting
from sixrail.subjects.search.words import Words

_START = itemgetter(0)


class Survey:
    """Each list is in the order of the text.

    Jobs and amounts turn up in any text, and matter only where their subject does. So they are looked for when `values`
    is first read; `evident` has the other values.
    """

    evident: Sequence[Sighting] = ()
    forgotten: Sequence[Sighting] = ()
    subjects: Sequence[Sighting] = ()  # the names of people who have common values
    surnames: Sequence[Sighting] = ()  # that end a string, so that a record may have the given name in another
    _values: Sequence[Sighting] | None = None

    def __init__(self, text: str, indexes: Sequence[Index]) -> None:
        self.text, self._indexes = text, indexes
        self._readings: list[tuple[Reading, Words]] = []
        found = []
        for reading in readings(text) if text else ():
            words = Words(reading.text)
            self._readings.append((reading, words))
            for index in indexes:
                if sightings := index.search(words):
                    found.append((sightings, reading))
        if found:
            self.evident = self._merged((each.values, reading) for each, reading in found)
            self.forgotten = self._merged((each.forgotten, reading) for each, reading in found)
            self.subjects = self._merged((each.subjects, reading) for each, reading in found)
            self.surnames = self._merged((each.surnames, reading) for each, reading in found)

    @property
    def values(self) -> Sequence[Sighting]:
        if self._values is None:
            common = ((index.search_common(words), each) for each, words in self._readings for index in self._indexes)
            self._values = self._merged([*common, (self.evident, Reading(self.text))])
            self._readings = []
        return self._values

    @property
    def holds_any(self) -> bool:
        return bool(self.forgotten or self.evident or self.values)

    def has_any_in(self, start: int, end: int) -> bool:
        """Whether a span holds a value, a forgotten name, or what may be a part of one."""
        return bool(
            within(self.values, start, end) or within(self.forgotten, start, end) or within(self.surnames, start, end)
        )

    def part(self, start: int, end: int) -> Survey:
        """What a survey of one paragraph or field would find, without searching it again."""
        if end - start == len(self.text):
            return self
        part = Survey("", self._indexes)
        part.text = self.text[start:end]
        if not self.has_any_in(start, end) and not within(self.subjects, start, end):
            part._values = ()
            return part
        part.evident = part._values = _moved(self.values, start, end)
        part.forgotten, part.subjects = _moved(self.forgotten, start, end), _moved(self.subjects, start, end)
        part.surnames = _moved(self.surnames, start, end)
        if any(each.is_split for each in (*part.evident, *part.forgotten, *part.subjects)):
            return Survey(part.text, self._indexes)  # the given name may stand in another part
        return part

    def _merged(self, found: Iterable[tuple[Iterable[Sighting], Reading]]) -> list[Sighting]:
        """As they stand in the text itself: in order, each once, and none inside a placeholder."""
        sightings = [
            each if reading.parent is None else _at(each, *reading.source(each.start, each.end))
            for sightings, reading in found
            for each in sightings
        ]
        if sightings and may_hold_placeholder(self.text):
            placeholders = (match.span() for match in PLACEHOLDER.finditer(self.text) if match[0][0] == "<")
            taken = {place for span in placeholders for place in range(*span)}
            sightings = [each for each in sightings if each.start not in taken]
        if len(sightings) < 2:
            return sightings
        return sorted(set(sightings), key=lambda each: (each.start, -each.end, each.canonical))


def within(sightings: Sequence[Sighting], start: int, end: int) -> Sequence[Sighting]:
    """Those that start in a span, and the one before them if it reaches into it."""
    if not sightings:
        return ()
    first, last = bisect_left(sightings, start, key=_START), bisect_left(sightings, end, key=_START)
    return sightings[first - (first > 0 and sightings[first - 1].end > start) : last]


def _moved(sightings: Sequence[Sighting], start: int, end: int) -> list[Sighting]:
    return [
        _at(each, max(each.start, start) - start, min(each.end, end) - start) for each in within(sightings, start, end)
    ]


def _at(sighting: Sighting, start: int, end: int) -> Sighting:
    return Sighting(start, end, sighting.canonical, sighting.common, sighting.is_date, sighting.is_split)
