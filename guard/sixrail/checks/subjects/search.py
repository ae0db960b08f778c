"""Find what is registered in one text, however it is disguised."""

from bisect import bisect_left, bisect_right, insort
from collections.abc import Sequence
from itertools import accumulate
from operator import attrgetter
from typing import Any, TypeVar

from sixrail.checks.subjects.index import Index, Match
from sixrail.detect import readings
from sixrail.model.lazy import lazy
from sixrail.text.tags import PLACEHOLDER, may_hold_placeholder

_BETWEEN_READINGS = "\n\0\n\n"  # all are searched at once, and no value crosses this
_START = attrgetter("start")

Owners = frozenset[str] | None
"""The registered people whom something is about: empty if it is about others, None if it does not say."""
OTHERS: frozenset[str] = frozenset()
_Spanned = TypeVar("_Spanned", bound=Any)  # anything with a `start` and an `end`


class Search:
    """Each list is in the order of the text.

    Jobs and amounts turn up in any text, and matter only where their subject does. So they are looked for only when
    `values` is read; `evident` has the other values.
    """

    def __init__(self, text: str, indexes: Sequence[Index]) -> None:
        from sixrail.checks.subjects.sieve import Letters  # it needs numpy, which a guard without entries never imports

        self.text, self.indexes, self._readings = text, indexes, readings(text)
        self._letters = Letters(_BETWEEN_READINGS.join([reading.text for reading in self._readings]))
        self.names: list[Match] = []
        self.evident: list[Match] = []
        self.halves: list[Match] = []
        for match in self._located([match for index in indexes for match in index.search(self._letters)]):
            (self.halves if match.half_of else self.evident if _is_value(match) else self.names).append(match)

    @lazy
    def values(self) -> list[Match]:
        common = self._located([match for index in self.indexes for match in index.search_common(self._letters)])
        return sorted([*self.evident, *common])

    @property
    def forgotten(self) -> str | None:
        """The first forgotten person who is named."""
        return next((each.canonical for each in self.names if each.role == "forgotten"), None)

    def named(self, start: int, end: int) -> frozenset[str]:
        """The registered people who are named in a span."""
        return frozenset(each.canonical for each in within(self.names, start, end))

    def holds_any(self, start: int, end: int) -> bool:
        return any(within(matches, start, end) for matches in (self.names, self.halves, self.values))

    def confirm(self, half: Match, start: int, end: int) -> None:
        """A surname makes a name after all, with the given name at this span."""
        for match in (half, half._replace(start=start, end=end)):
            matches = self.values if _is_value(half) else self.names
            if match not in within(matches, match.start, match.end):
                insort(matches, match)

    def _located(self, matches: list[Match]) -> list[Match]:
        """As they stand in the text itself, and none inside a placeholder."""
        if matches and len(self._readings) > 1:
            offsets = [0, *accumulate(len(each.text) + len(_BETWEEN_READINGS) for each in self._readings)]
            for place, each in enumerate(matches):
                number = bisect_right(offsets, each.start) - 1
                span = self._readings[number].source(each.start - offsets[number], each.end - offsets[number])
                matches[place] = each._replace(start=span[0], end=span[1])
        if matches and may_hold_placeholder(self.text):
            taken = {place for tag in PLACEHOLDER.finditer(self.text) for place in range(*tag.span())}
            matches = [each for each in matches if each.start not in taken]
        return sorted(set(matches))


def within(matches: Sequence[_Spanned], start: int, end: int) -> Sequence[_Spanned]:
    """Those that start in a span, and those just before them that reach into it."""
    if not matches:
        return ()
    first, last = bisect_left(matches, start, key=_START), bisect_left(matches, end, key=_START)
    while first and matches[first - 1].end > start:
        first -= 1
    return matches[first:last]


def first_forgotten(owners: Owners, indexes: Sequence[Index]) -> str | None:
    return min((name for name in owners or () for index in indexes if name in index.forgotten), default=None)


def _is_value(match: Match) -> bool:
    return match.role in ("value", "date")
