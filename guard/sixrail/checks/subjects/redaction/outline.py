"""The lines of a block: which are prose, list items, rows or fields, and how they nest."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from sixrail.detect.linear import Locator, as_bytes

_LINE_END = re.compile(
    r"\n|\r(?!\n)|<(?<=[^\n]<)(?=(?:tr|li|p|h\d|person|record|item|row|entry|customer|patient|doc\w*)[ >])"
    r"|\), (?=[A-Z]\w{1,30}\(\w{1,30}=)"
)
_BULLET = re.compile(r"[ \t]*+(?:(?:[-*+•]|\(?\d{1,4}[.)]|(?:Doc|Document|Result|Passage|Source) \d{1,4}:) +)?")
_FIELD = re.compile(
    r"[*\"']{0,2}([^\W\d][\w /()-]{0,30}?)[*\"']{0,2} ?[:=]|<(?!h\d|li>|[uo]l>)(\w+)>"
    r"|\| *([^\W\d][\w ]{0,30})\|[^|]*\|\s*\Z"
)
_OPENS_A_ROW = re.compile(r"\[|<(?!h\d)|\w{1,30}\(\w{1,30}=|\d{2}[\d:T/.-]{3}")
_CELL = r"[^, ]*(?: [^, ]+){0,3}"
_BETWEEN_CELLS = Locator(rf"""\t|', '|\||\S[,;]\S|[^\s.]  +\S|", "|^(?:{_CELL}, ){{2,}}{_CELL}$""")
_HEADING = re.compile(r"#{1,6}(?= )")
_DEEPEST = 12
_WRAPPED = 50  # characters; a shorter line was not broken for lack of room
_LONGEST_JOINED = 2000


@dataclass(slots=True)
class Line:
    start: int  # after any bullet
    end: int
    indent: int
    is_item: bool  # of a list or table, so that its neighbours have nothing to do with it
    key: str | None
    children: list[Line] = field(default_factory=list)

    @property
    def reach(self) -> int:
        return self.children[-1].reach if self.children else self.end


def outline(text: str, is_name: Callable[[int, int], bool]) -> list[Line]:
    """The outermost lines. A label for which `is_name` holds is not the key of a field."""
    top: list[Line] = []
    open_lines: list[Line] = []
    for line in _lines(text, is_name):
        while open_lines and (line.indent <= open_lines[-1].indent or len(open_lines) > _DEEPEST):
            open_lines.pop()
        (open_lines[-1].children if open_lines else top).append(line)
        open_lines.append(line)
    return top


def grouped(lines: list[Line]) -> Iterator[list[Line]]:
    """Fields make one record until a key comes again. Any other line stands alone."""
    group: list[Line] = []
    keys: set[str | None] = set()
    for line in lines:
        is_whole = line.is_item and bool(line.children)
        if group and (line.key is None or None in keys or line.key in keys or is_whole):
            yield group
            group, keys = [], set()
        group.append(line)
        keys.add(None if is_whole else line.key)
    if group:
        yield group


def has_cells(line: str) -> bool:
    return bool(_OPENS_A_ROW.match(line) or _BETWEEN_CELLS.first(as_bytes(line)))


def heading_level(text: str, start: int = 0) -> int:
    """Of the Markdown heading that starts here, or 0."""
    return len(match[0]) if (match := _HEADING.match(text, start)) else 0


def _lines(text: str, is_name: Callable[[int, int], bool]) -> Iterator[Line]:
    last = None
    for offset, end in _spans(text):
        raw = text[offset:end].rstrip()
        lead = bullet.end() if (bullet := _BULLET.match(raw)) else 0
        if not (words := raw[lead:]):
            continue
        start, key = offset + lead, None
        if (match := _FIELD.match(words)) and not is_name(start, start + match.end(match.lastindex or 0)):
            key = match[match.lastindex or 0].strip().lower()
        is_item = bool(raw[:lead].strip()) or words[0] == "[" or (words[-1] not in ".!?" and has_cells(words))
        line = Line(start, offset + len(raw), len(raw) - len(raw.lstrip()), is_item, key)
        if last and last.end - last.start < _LONGEST_JOINED and _runs_on(text[last.start : last.end], last, line):
            last.end = line.end
            continue
        if last:
            yield last
        last = line
    if last:
        yield last


def _spans(text: str) -> Iterator[tuple[int, int]]:
    """An element of XML or HTML starts a line too, and so does each object in the `repr` of a list."""
    start = 0
    for mark in _LINE_END.finditer(text):
        yield start, mark.end() - 1
        start = mark.end() - (mark[0] == "<")
    yield start, len(text)


def _runs_on(before: str, last: Line, line: Line) -> bool:
    """Whether a line is the rest of a wrapped sentence, or of a quoted cell."""
    if last.is_item and before.count('"') % 2:
        return True
    if line.is_item or line.key or last.is_item or before.endswith((".", "!", "?", ":")) or before[0] == "#":
        return False
    return not last.key and len(before) > _WRAPPED
