"""Short passages for the slow recognisers, whose time grows faster than their input."""

import re
from collections.abc import Iterator
from typing import NamedTuple

# Four letters before a full stop keep "Mr. Gill" together. A span cannot hold a quote, so JSON text stays valid.
_BOUNDARY = re.compile(r'[\n\0"。]|(?<=[a-z]{4}[.!?]) ')
_STEP, _MARGIN = 300, 100


class Window(NamedTuple):
    """A passage, and the part of it that it answers for. The margins around that part belong to its neighbours."""

    start: int
    end: int
    own_start: int

    def owns(self, position: int) -> bool:
        return self.own_start <= position < self.own_start + _STEP


def windows(text: str) -> Iterator[Window]:
    """Each sentence or line of `text`, a long one in overlapping parts."""
    start = 0
    for sentence in _BOUNDARY.split(text):
        end = start + len(sentence)
        if any(map(str.isalnum, sentence)):
            for own_start in range(start, end, _STEP):
                yield Window(max(start, own_start - _MARGIN), min(end, own_start + _STEP + _MARGIN), own_start)
        start = end + 1


def outside_sentence(text: str, position: int) -> int:
    """The start of the sentence that holds `position`."""
    return max((boundary.end() for boundary in _BOUNDARY.finditer(text, 0, position)), default=0)
