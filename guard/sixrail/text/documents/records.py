"""The values of a document, the records that they stand in, and which of them are prose."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import Any, NamedTuple

from sixrail.text import languages
from sixrail.text.addresses import find_addresses
from sixrail.text.names import name_words
from sixrail.text.views import Excerpt, Reading, rewrite
from sixrail.text.words import UNSPACED, without_accents

LONGEST_FIELD = 5  # words
DEEPEST = 64  # levels; what lies deeper is kept as prose
new = tuple.__new__  # twice as fast as a named tuple's own constructor

_SENTENCE_END = re.compile(r"[.!?]$|[^\W\dA-Z]{4}[.!?]\s|[a-z.!?]\n")
_UNSPACED_PROSE = re.compile(
    f"[{UNSPACED}\u0e00-\u0e7f]{{13}}|[。！？]|[{UNSPACED}]，|[{UNSPACED}]{{5}}[ :：]?[!-~]{{1,64}}(?:@|://)"
)
_PLAIN_WORD = re.compile(r"(?<!\S)[^\W\d_]++(?:['’][a-z]+)?[.,:;!?]?(?!\S)")


class Escapes(NamedTuple):
    """How a form writes what cannot stand as it is. `unit` is a pattern that is one group."""

    unit: re.Pattern[str]
    meaning: Callable[[str], str]

    def decode(self, text: str) -> str:
        return self.unit.sub(lambda match: self.meaning(match[0]), text)


class Value(NamedTuple):
    """A string, number or flag of a document, or a stretch of its running text."""

    labels: tuple[str, ...]
    """The keys, tags or headings above it, with the nearest last."""
    text: str
    is_running: bool = False
    """Whether it is running text by its place, whatever it looks like."""
    place: tuple[Reading, int, int, Escapes | None] | None = None

    @property
    def label(self) -> str:
        return self.labels[-1] if self.labels else ""

    @property
    def is_prose(self) -> bool:
        """Whether it is text that anyone may have written, and no short field."""
        return self.is_running or is_prose_label(self.label) or reads_as_prose(self.text)

    @property
    def span(self) -> tuple[int, int]:
        """Where it is written in the original, without its quotes. It needs a text that was read with `spans`."""
        assert self.place is not None
        return self.place[0].source(self.place[1], self.place[2])

    def reading(self) -> Reading:
        """Its text with the way back to the original, if it has a span. Wrapped lines stay as they are written."""
        if self.place is None:
            return Reading(self.text)
        view, start, end, escapes = self.place
        return rewrite(Excerpt(view, start, end), *escapes) if escapes else Excerpt(view, start, end)


@dataclass(slots=True, eq=False)
class Record:
    """The values that stand together, such as one email or one row. An object inside it is a record of its own."""

    values: list[Value]
    parent: "Record | None" = None

    @property
    def fields(self) -> list[Value]:
        return [value for value in self.values if not value.is_prose]

    @property
    def prose(self) -> list[Value]:
        return [value for value in self.values if value.is_prose]


@dataclass(slots=True, eq=False)
class Document:
    records: list[Record]

    @property
    def values(self) -> list[Value]:
        return [value for record in self.records for value in record.values]


class Pairs(list[tuple[str | Value, Any]]):
    """A mapping as it is written: a key may come twice, or be empty. A key that may be data is a `Value`."""

    __slots__ = ()


def value_at(view: Reading, start: int, end: int, escapes: Escapes | None = None, *, running: bool = False) -> Value:
    """The value that is written here, without the space around it, and as yet without labels."""
    written = view.text[start:end]
    if len(text := written.strip()) < len(written):
        start += len(written) - len(written.lstrip())
        end = start + len(text)
    return new(Value, ((), escapes.decode(text).strip() if escapes else text, running, (view, start, end, escapes)))


@lru_cache(maxsize=4096)
def is_prose_label(label: str) -> bool:
    """Whether a label names what people write freely, such as `body` or `review_text`."""
    return not _prose_labels().isdisjoint(name_words(without_accents(label))[-1:])


@cache
def _prose_labels() -> frozenset[str]:
    return frozenset(" ".join(languages.section("prose_labels").values()).split())


def reads_as_prose(text: str) -> bool:
    if not text.isascii() and _UNSPACED_PROSE.search(text, 0, 400):
        return True
    parts = text.split(maxsplit=40)
    if len(parts) < 2:
        return len(text) > 60 and not ("@" in text or "." in text or "://" in text)  # it may be encoded prose
    if len(parts) > 40 or len(words := _PLAIN_WORD.findall(text)) > LONGEST_FIELD:
        return True
    if words and (addresses := find_addresses(text)):  # a name may stand beside an address, but no other word
        return addresses[0].kind == "link" or any(word.islower() for word in words)
    return len(parts) > 2 and bool(words) and _SENTENCE_END.search(text) is not None
