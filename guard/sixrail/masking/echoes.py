"""Values that were recognised only by a cue, as in "password: ...", and must stay masked when they come back bare."""

import re
from bisect import bisect_left, insort
from typing import Any, ClassVar

from ahocorasick_rs import AhoCorasick, Implementation, MatchKind

from sixrail.detect import Span
from sixrail.text.dates import months
from sixrail.text.linear import well_formed
from sixrail.text.tags import PLACEHOLDER
from sixrail.text.words import UNSPACED, function_words

CUED = "cued"  # spelling -> kind and canonical value
PERSON = "person"
_LETTER = re.compile(rf"[^\W\d_{UNSPACED}]")
MIN_LENGTH, MAX_LENGTH = 6, 200


def is_distinctive(spelling: str) -> bool:
    """A plain word that once served as a password would otherwise be masked wherever it is used."""
    is_word = spelling.isalpha() and spelling[1:].islower()
    return MIN_LENGTH <= len(spelling) <= MAX_LENGTH and spelling.isprintable() and not is_word


def name_forms(text: str, span: Span) -> set[str]:
    """How a person's name may recur: whole or by any part that is no common word, and in capitals too."""
    if span.kind != PERSON:
        return set()
    name = text[span.start : span.end]
    parts = [part for part in re.findall(r"[\w'’-]{3,}", name) if part[0].isupper()]
    forms = {name, *(part for part in parts if part.lower() not in function_words() and part.lower() not in months())}
    if len(parts) > 1:
        forms |= {name.lower(), name.title(), name.upper(), *(part.title() for part in forms if part.isupper())}
    return {form for form in forms if len(form) > 1 and (" " in form or form.lower() not in function_words())}


class Echoes:
    """Automata that merge like the digits of a binary counter, so that adding a value never rebuilds them all."""

    table: ClassVar[str] = CUED

    def __init__(self) -> None:
        self.values: dict[str, tuple[str, str]] = {}
        self._sorted: list[str] = []
        self._fresh: list[str] = []
        self._automata: list[tuple[list[str], AhoCorasick]] = []

    def apply(self, key: str, value: Any) -> None:
        if key not in self.values:
            self._fresh.append(key)
            insort(self._sorted, key)
        self.values[key] = tuple(value)

    def find(self, text: str) -> list[Span]:
        """They may overlap, but none starts inside a placeholder, whose hint may be part of a value."""
        if self._fresh:
            self._build()
        readable = well_formed(text)
        spans = [
            Span(start, end, *self.values[spellings[index]])
            for spellings, automaton in self._automata
            for index, start, end in automaton.find_matches_as_indexes(readable)
            if not self.is_inside_word(text, start, end)
        ]
        if not spans or "<" not in text:
            return spans
        inside = {at for match in PLACEHOLDER.finditer(text) for at in range(*match.span())}
        return [span for span in spans if span.start not in inside]

    def is_inside_word(self, text: str, start: int, end: int) -> bool:
        """A number is part of a longer one only among digits; and a name among letters. The rest is distinctive."""
        if self.values.get(text[start:end], "-")[0] == PERSON:
            return bool(_LETTER.search(text[start - 1 : start] + text[end : end + 1]))
        return text[start:end].isdigit() and (text[start - 1 : start].isdigit() or text[end : end + 1].isdigit())

    def settled(self, text: str) -> int:
        """Where the end of a text starts to look like one of the values."""
        for start in range(max(0, len(text) - MAX_LENGTH), len(text)):
            index = bisect_left(self._sorted, text[start:])
            if index < len(self._sorted) and self._sorted[index].startswith(text[start:]):
                return start
        return len(text)

    def _build(self) -> None:
        spellings, self._fresh = self._fresh, []
        while self._automata and len(self._automata[-1][0]) <= 4 * len(spellings):
            spellings += self._automata.pop()[0]
        patterns = list(map(well_formed, spellings))
        automaton = AhoCorasick(patterns, MatchKind.LeftmostLongest, implementation=Implementation.ContiguousNFA)
        self._automata.append((spellings, automaton))
