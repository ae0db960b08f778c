"""RE2 searches, which take linear time on any text.

They run on `as_bytes(text)`, where offsets equal those of the str, and only locate candidates. Python's `re` then
reads each candidate, with bounded or possessive repeats.
"""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property, partial
from typing import Any

import re2

Search = Callable[[bytes, int, int], list[tuple[int, int]]]  # the span of each group; (-1, -1) for no match

_AUTOMATON_BYTES = 32 * 2**20  # RE2 builds states as it meets them, and varied text overflows its usual 8 MB
_ZEROS = bytes.maketrans(b"123456789", b"000000000")
_SYNTAX = re.compile(
    r"""(?sx)
    (?P<structure> \(\?[imsU-]*[:)] | \(\?P?<\w+> | [()|*+?] | \{\d+(?:,\d*)?\} )
    | \\Q(?P<quoted>.*?)(?:\\E|\Z)
    | \[\^?\]?(?:\[:\^?\w+:\]|\\.|[^\]])*\] | \\[pPx]\{[^}]*\} | \\[pP]. | \\x.. | \\[0-7]{1,3} | \\. | .
    """
)


def as_bytes(text: str) -> bytes:
    """One byte per character, with `?` for each that is not ASCII."""
    return text.encode("ascii", "replace")


def zeroed(data: bytes) -> bytes:
    """Every digit as 0. RE2 leaps to a pattern's first byte if that is a literal, but walks to a class."""
    return data.translate(_ZEROS)


def well_formed(text: str) -> str:
    """`text` with lone surrogates, which no native library accepts, replaced one for one."""
    return text if text.isascii() else text.encode(errors="replace").decode()


def occurs(pattern: Any, data: bytes) -> bool:
    """Whether a compiled RE2 pattern matches somewhere. It spares the match object that `search` builds."""
    return bool(pattern._regexp.Match(re2._Anchor.UNANCHORED, data, 0, len(data))[0][0] >= 0)


class Locator:
    """A pattern, compiled when it is first needed."""

    def __init__(self, pattern: str) -> None:
        self.pattern = pattern

    @cached_property
    def _search(self) -> Search:
        """RE2's own search. The match objects that its Python wrapper builds cost more than the search does."""
        return partial(re2.compile(self.pattern.encode())._regexp.Match, re2._Anchor.UNANCHORED)

    def spans(self, data: bytes) -> Iterator[tuple[int, int]]:
        search, position, length = self._search, 0, len(data)
        while position <= length and (span := search(data, position, length)[0])[0] >= 0:
            yield span
            position = span[1] + (span[0] == span[1])

    def first(self, data: bytes, start: int = 0) -> tuple[int, int] | None:
        span = self._search(data, min(start, len(data)), len(data))[0]
        return span if span[0] >= 0 else None


class Triggers:
    """Tells in one pass which of several patterns occur, so that the work for the others is skipped."""

    def __init__(self, patterns: Sequence[str]) -> None:
        self._patterns = patterns

    @cached_property
    def _set(self) -> Any:
        options = re2.Options()
        options.max_mem = _AUTOMATON_BYTES
        patterns = re2.Set.SearchSet(options)
        for pattern in (*self._patterns, "^"):
            patterns.Add(pattern.encode())
        patterns.Compile()
        return patterns._set  # without its Python wrapper

    def present(self, data: bytes) -> Sequence[int]:
        """The indexes of the patterns that occur."""
        # RE2 reports running out of memory as "no match". `^` always matches, so that case is told apart.
        if not (found := self._set.Match(data)):
            return range(len(self._patterns))
        found.remove(len(self._patterns))
        return found  # type: ignore[no-any-return]


class Tail(Locator):
    """Finds the longest end of a text that matches. RE2 reads backwards here, so the cost is that of the match."""

    def __init__(self, pattern: str) -> None:
        super().__init__(rf"(?:{pattern})\z")

    def start(self, text: str, end: int) -> int:
        """Where the match that ends at `end` begins, or `end` if there is none."""
        data = text[:end].encode(errors="replace")
        return end - len(data[span[0] :].decode()) if (span := self.first(data)) else end


def unfinished(patterns: Iterable[str]) -> Tail:
    """A `Tail` for every beginning of a match of `patterns`: each of their atoms may also be the end of the text."""

    def or_end(piece: re.Match[str]) -> str:
        if piece["structure"]:
            return "(?:" if piece[0] == "(" or piece[0].endswith(">") else piece[0]
        atoms = [piece[0]] if piece["quoted"] is None else map(re2.escape, piece["quoted"])
        return "".join(rf"(?:{atom}|\z)" for atom in atoms)

    return Tail("|".join(f"(?:{_SYNTAX.sub(or_end, pattern)})" for pattern in patterns))
