"""The keys, strings and numbers of nested content, and what a survey found in each."""

from collections.abc import Iterable
from typing import Any

from sixrail.checks.subjects import english
from sixrail.checks.subjects.redaction.cast import Cast
from sixrail.checks.subjects.search.survey import Survey, within
from sixrail.text.content import Walk

LONGEST_ROW = 200  # values
_SEPARATOR = "\n\0\n"
_SHORT = 6  # words; a longer field speaks of a person, and does not just name them


class LeafWalk(Walk):
    smallest_number = 10


def all_text(content: Any) -> str:
    """Every leaf of some content, as one text."""
    if isinstance(content, str):
        return content
    texts: list[str] = []

    def collect(_: str, text: str) -> str:
        texts.append(text)
        return text

    LeafWalk(collect).visit(content, "", 0)
    return _SEPARATOR.join(texts)


def is_short(text: str) -> bool:
    return len(text) < 100 and text.count(" ") < _SHORT and "\n" not in text


class Leaves:
    """`found` is the survey of `all_text`."""

    def __init__(self, found: Survey, cast: Cast) -> None:
        self._cast = cast
        self._marked: set[str] = set()
        self._surnames: set[str] = set()  # the leaves that end with a registered one
        start = 0
        for leaf in found.text.split(_SEPARATOR):
            end = start + len(leaf)
            cast.keep(found, start, end)
            if cast.survey(leaf).holds_any:
                self._marked.add(leaf)
            if within(found.surnames, end - 1, end):
                self._surnames.add(leaf)
            start = end + len(_SEPARATOR)

    def is_marked(self, leaf: str) -> bool:
        """Whether it may hold a value or a forgotten name."""
        return leaf in self._marked or _SEPARATOR in leaf

    def are_clean(self, items: Iterable[Any]) -> bool:
        """Whether all of these are leaves in which nothing was found."""
        for item in items:
            if isinstance(item, str):
                if item in self._surnames or self.is_marked(item):
                    return False
            elif isinstance(item, int | float):
                if item % 1 == 0 and str(int(item)) in self._marked:
                    return False
            elif item is not None:
                return False
        return True

    def is_name(self, text: str) -> bool:
        """Whether a text is a name and no more."""
        if not is_short(text) or (not text.islower() and english.LOWER_CASE_WORD.search(text)):
            return False
        return (text in self._marked or " " in text or "," in text) and self._cast.who(text) is not None

    def split_name(self, values: Iterable[Any]) -> tuple[str, ...]:
        """The given name and the surname, if two of a record's values make up a registered name."""
        items = [item for value in values for item in (value[:1] if isinstance(value, list) else [value])]
        texts = [item for item in items[:LONGEST_ROW] if isinstance(item, str) and is_short(item)]
        pairs = ((given, surname) for surname in texts if surname in self._surnames for given in texts)
        return next((pair for pair in pairs if self._cast.make_a_name(*pair)), ())
