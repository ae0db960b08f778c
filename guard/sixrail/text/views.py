"""A view of a text, with the way back to the offsets of the original."""

import re
from array import array
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Sequence
from functools import partial
from itertools import accumulate

from sixrail.model.lazy import lazy

Pieces = tuple[list[str], list[str]]  # a text before and after, each as kept text and units in turn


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
    """The parent with some units replaced. Its `pieces` are asked for only if something is found in it."""

    def __init__(self, parent: Reading, text: str, pieces: Callable[[], Pieces]) -> None:
        self.text = text
        self.parent = parent
        self._pieces = pieces

    @lazy
    def _bounds(self) -> list[Sequence[int]]:
        """Where each piece starts, in the parent and here."""
        return [array("q", accumulate(map(len, pieces), initial=0)) for pieces in self._pieces()]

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

    def pieces() -> Pieces:
        before, after = [" "] * (2 * len(kept) - 1), [""] * (2 * len(kept) - 1)
        before[::2] = after[::2] = kept
        return before, after

    kept = character.split(reading.text)
    return Rewritten(reading, "".join(kept), pieces) if len(kept) > 1 else reading


def rewrite(
    reading: Reading, unit: re.Pattern[str], replace: Callable[[str], str] | None = None, text: str | None = None
) -> Reading:
    """`reading` with every match of `unit`, a pattern that is one group, replaced or dropped.

    A caller that has a quicker way to the new `text` gives it.
    """
    pieces: Callable[[], Pieces] = partial(_pieces, reading.text, unit, replace)
    if text is None:
        known = pieces()
        text, pieces = "".join(known[1]), lambda: known
    return reading if text == reading.text else Rewritten(reading, text, pieces)


def _pieces(text: str, unit: re.Pattern[str], replace: Callable[[str], str] | None) -> Pieces:
    before = unit.split(text)
    after, units = before.copy(), before[1::2]
    if replace is None:
        after[1::2] = [""] * len(units)
    else:
        replacements = {found: replace(found) for found in set(units)}
        after[1::2] = map(replacements.__getitem__, units)
    return before, after
