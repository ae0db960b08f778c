"""Find what is registered in one text, however it is disguised."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from itertools import accumulate, chain
from operator import itemgetter

from sixrail.checks.subjects.search.index import Index, Sighting
from sixrail.checks.subjects.search.sieve import Sieve
from sixrail.checks.subjects.search.words import Words, squeeze
from sixrail.detect import readings
from sixrail.text.tags import PLACEHOLDER, may_hold_placeholder

_BETWEEN_READINGS = "\n\0\n\n"  # all are searched at once, and no value crosses this
_FEW = 200  # values; a sieve for more takes longer to make than it saves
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
        if not text:
            self._values = ()
            return
        self._readings = readings(text)
        self._words = Words(_BETWEEN_READINGS.join([reading.text for reading in self._readings]))
        if found := [sightings for index in indexes if (sightings := index.search(self._words))]:
            self.evident, self.forgotten, self.subjects, self.surnames = map(self._located, zip(*found, strict=True))

    @property
    def values(self) -> Sequence[Sighting]:
        if self._values is None:
            common = self._located(index.search_common(self._words) for index in self._indexes)
            self._values = _ordered([*self.evident, *common]) if common else self.evident
            del self._words  # which is several times the size of the text
        return self._values

    @property
    def holds_any(self) -> bool:
        return bool(self.forgotten or self.evident or self.values)

    def has_value_of(self, subjects: Iterable[str]) -> bool:
        """A sieve for their few values is much quicker than going through every job and amount in the text."""
        keys = {key for subject in subjects for index in self._indexes for key in index.common_values.all(subject)}
        if self._values is None and len(keys) < _FEW and keys.isdisjoint(each.common for each in self.evident):
            sieve = Sieve()
            for key in keys:
                sieve.add(squeeze(key))
            if not sieve.runs(self._words):
                return False
        return any(value.common in keys for value in self.values)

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
            return part
        part.evident = part._values = _moved(self.values, start, end)
        part.forgotten, part.subjects = _moved(self.forgotten, start, end), _moved(self.subjects, start, end)
        part.surnames = _moved(self.surnames, start, end)
        if any(each.is_split for each in (*part.evident, *part.forgotten, *part.subjects)):
            return Survey(part.text, self._indexes)  # the given name may stand in another part
        return part

    def _located(self, found: Iterable[Iterable[Sighting]]) -> Sequence[Sighting]:
        """As they stand in the text itself, and none inside a placeholder."""
        if not (sightings := list(chain.from_iterable(found))):
            return ()
        if len(self._readings) > 1:
            offsets = [0, *accumulate(len(each.text) + len(_BETWEEN_READINGS) for each in self._readings)]
            for place, each in enumerate(sightings):
                number = bisect_right(offsets, each.start) - 1
                start, end = each.start - offsets[number], each.end - offsets[number]
                sightings[place] = _at(each, *self._readings[number].source(start, end))
        if may_hold_placeholder(self.text):
            placeholders = (match.span() for match in PLACEHOLDER.finditer(self.text))
            taken = {place for span in placeholders for place in range(*span)}
            sightings = [each for each in sightings if each.start not in taken]
        return _ordered(sightings)


def _ordered(sightings: Iterable[Sighting]) -> list[Sighting]:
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
