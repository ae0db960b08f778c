"""Find what is registered in one text, however it is disguised."""

from collections.abc import Iterable, Sequence

from sixrail.detect import Reading, readings
from sixrail.secrets.vault import PLACEHOLDER, may_hold_placeholder
from sixrail.subjects.index import Index, Sighting, Sightings
from sixrail.subjects.words import Words


class Survey:
    """Each list is in the order of the text.

    Jobs and amounts turn up in any text, and matter only where their subject does. So they are looked for when `values`
    is first read; `evident` has the other values.
    """

    __slots__ = ("_indexes", "_readings", "_values", "evident", "forgotten", "has_surname", "subjects", "text")

    def __init__(self, text: str, indexes: Sequence[Index]) -> None:
        self.text, self._indexes = text, indexes
        self.evident: list[Sighting] = []
        self.forgotten: list[Sighting] = []
        self.subjects: list[Sighting] = []  # the names of people who have common values
        self.has_surname = False  # a registered one, which a record may keep apart from the given name
        self._values: list[Sighting] | None = None
        self._readings = [(reading, Words(reading.text)) for reading in readings(text)] if text else []
        for reading, words in self._readings:
            for index in indexes:
                if found := index.search(words):
                    self._add(found, reading)
        if self.evident or self.forgotten or self.subjects:
            self.evident, self.forgotten, self.subjects = map(
                self._tidied, (self.evident, self.forgotten, self.subjects)
            )

    @property
    def values(self) -> list[Sighting]:
        if self._values is None:
            common = [
                value
                for reading, words in self._readings
                for index in self._indexes
                for value in _located(index.search_common(words), reading)
            ]
            self._values = self._tidied(self.evident + common) if common else self.evident
        return self._values

    @property
    def holds_any(self) -> bool:
        return bool(self.forgotten or self.evident or self.values)

    def _add(self, found: Sightings, reading: Reading) -> None:
        self.evident += _located(found.values, reading)
        self.forgotten += _located(found.forgotten, reading)
        self.subjects += _located(found.subjects, reading)
        self.has_surname |= found.has_surname

    def _tidied(self, sightings: list[Sighting]) -> list[Sighting]:
        """In order, each once, and none inside a placeholder."""
        if sightings and may_hold_placeholder(self.text):
            placeholders = (match.span() for match in PLACEHOLDER.finditer(self.text) if match[0][0] == "<")
            taken = {place for span in placeholders for place in range(*span)}
            sightings = [each for each in sightings if each.start not in taken]
        if len(sightings) < 2:
            return sightings
        return sorted(set(sightings), key=lambda each: (each.start, -each.end, each.canonical))


def _located(sightings: Iterable[Sighting], reading: Reading) -> Iterable[Sighting]:
    if reading.parent is None:
        return sightings
    return (
        Sighting(*reading.source(start, end), canonical, common, is_date)
        for start, end, canonical, common, is_date in sightings
    )
