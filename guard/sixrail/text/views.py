"""A view of a text, with the way back to the offsets of the original."""

import re
from array import array
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Sequence
from itertools import accumulate

from sixrail.model.lazy import lazy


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

    @lazy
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


class Excerpt(Reading):
    """A slice of the parent."""

    def __init__(self, parent: Reading, start: int, end: int) -> None:
        self.text = parent.text[start:end]
        self.parent = parent
        self._offset = start

    def _in_parent(self, start: int, end: int) -> tuple[int, int]:
        return start + self._offset, end + self._offset


def without_characters(reading: Reading, character: re.Pattern[str]) -> Reading:
    """`reading` without each match of `character`. They may be half of the text, so no object is made for one."""
    kept = character.split(reading.text)
    before, after = [" "] * (2 * len(kept) - 1), [""] * (2 * len(kept) - 1)
    before[::2] = after[::2] = kept
    return Rewritten(reading, before, after) if len(kept) > 1 else reading


def rewrite(reading: Reading, unit: re.Pattern[str], replace: Callable[[str], str] | None = None) -> Reading:
    """`reading` with every match of `unit`, a pattern that is one group, replaced or dropped."""
    before = unit.split(reading.text)
    if len(before) == 1:
        return reading
    after = before.copy()
    units = before[1::2]
    if replace is None:
        after[1::2] = [""] * len(units)
    else:
        replacements = {found: replace(found) for found in set(units)}
        after[1::2] = map(replacements.__getitem__, units)
    return reading if after == before else Rewritten(reading, before, after)
