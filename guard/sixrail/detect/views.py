"""A view of a text, with the way back to the offsets of the original."""

import re
from array import array
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Sequence
from functools import cached_property
from itertools import accumulate, chain, cycle
from operator import mul, sub


class Reading:
    """One view of a text. This base class is the text itself."""

    parent: "Reading | None" = None
    undecoded = False
    """Whether escapes remain because they were nested too deeply. Such text is never to be taken as clean."""

    def __init__(self, text: str) -> None:
        self.text = text

    def source(self, start: int, end: int) -> tuple[int, int]:
        """Where `self.text[start:end]` came from in the original, widened to whole encoded units."""
        reading = self
        while reading.parent is not None:
            start, end = reading._in_parent(start, end)
            reading = reading.parent
        return start, end

    def _in_parent(self, start: int, end: int) -> tuple[int, int]:
        return start, end


class Rewritten(Reading):
    """The parent with some units replaced. `before` and `after` alternate between kept text and a unit."""

    def __init__(self, parent: Reading, before: list[str], after: list[str]) -> None:
        self.text = "".join(after)
        self.parent = parent
        self._pieces = before, after

    @cached_property
    def _bounds(self) -> list[Sequence[int]]:
        """Where each piece starts, in the parent and here."""
        return [array("q", accumulate(map(len, pieces), initial=0)) for pieces in self._pieces]

    def _in_parent(self, start: int, end: int) -> tuple[int, int]:
        old, new = self._bounds
        first, last = bisect_right(new, start) - 1, max(bisect_left(new, end) - 1, 0)
        return (
            old[first] if first % 2 else old[first] + start - new[first],
            old[last + 1] if last % 2 else old[last] + end - new[last],
        )


class _Thinned(Rewritten):
    """The parent without some units. No object is kept for each, since they may be half of the text."""

    def __init__(self, parent: Reading, unit: re.Pattern[str], text: str) -> None:
        self.text, self.parent = text, parent
        self._whole, self._unit = parent.text, unit

    @cached_property
    def _bounds(self) -> list[Sequence[int]]:
        edges = chain.from_iterable(map(re.Match.span, self._unit.finditer(self._whole)))
        old = array("q", chain([0], edges, [len(self._whole)]))
        return [old, array("q", accumulate(map(mul, map(sub, old[1:], old), cycle((1, 0))), initial=0))]


class Excerpt(Reading):
    """A slice of the parent."""

    def __init__(self, parent: Reading, start: int, end: int) -> None:
        self.text = parent.text[start:end]
        self.parent = parent
        self._offset = start

    def _in_parent(self, start: int, end: int) -> tuple[int, int]:
        return start + self._offset, end + self._offset


def rewrite(reading: Reading, unit: re.Pattern[str], replace: Callable[[str], str]) -> Reading:
    """`reading` with every match of `unit`, a pattern that is one group, replaced."""
    before = unit.split(reading.text)
    if len(before) == 1:
        return reading
    after, units = before.copy(), before[1::2]
    replacements = {found: replace(found) for found in set(units)}
    after[1::2] = map(replacements.__getitem__, units)
    return reading if after == before else Rewritten(reading, before, after)


def drop(reading: Reading, unit: re.Pattern[str]) -> Reading:
    """`reading` without the matches of `unit`."""
    text, count = unit.subn("", reading.text)
    return _Thinned(reading, unit, text) if count else reading
