"""What detection returns, and the shape of the parts that produce it."""

from collections.abc import Callable, Iterable
from operator import itemgetter
from typing import NamedTuple

_START, _END = itemgetter(0), itemgetter(1)


class Span(NamedTuple):
    """One value in a text. `value` is canonical: the same for every spelling of that value."""

    start: int
    end: int
    kind: str
    value: str


class Evident(Span):
    """A value that its own format gave away, so that it needs no cue where it comes again."""

    __slots__ = ()


class Finder(NamedTuple):
    """One family of values. `find` gets a text and its `as_bytes` form, if the RE2 pattern `trigger` occurs in it."""

    trigger: str
    find: Callable[[str, bytes], Iterable[Span]]


def disjoint(spans: list[Span]) -> list[Span]:
    """Sort `spans` and remove overlaps without uncovering a character. Of two equal spans the earlier listed stays."""
    if len(spans) < 2:
        return spans
    kept: list[Span] = []
    covered = 0
    for span in sorted(sorted(spans, key=_END, reverse=True), key=_START):
        if span.end > covered:
            kept.append(span if span.start >= covered else Span(covered, *span[1:]))
            covered = span.end
    return kept
