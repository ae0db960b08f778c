"""Cells that only their column's header gives away: in CSV, TSV, Markdown, lists of rows and a database's output."""

import re
from collections.abc import Iterator
from functools import partial

from sixrail.detect import phones
from sixrail.detect.idioms import could_be_key, could_be_password
from sixrail.detect.linear import Locator
from sixrail.detect.passwords import is_stand_in
from sixrail.detect.spans import Finder, Span

_LABELS = {
    "phone": r"phone|telefon[eo]?|mobile|msisdn|(?:\b|_)(?:tel|cell|fax)",
    "ssn": "ssn|social[ _]security",
    "card": r"card|(?:\b|_)pan",
    "password": "pass(?:word|wd)",
    "key": "secret|token|api[ _]?key",
}
_NUMBER = "(?:[ _]?(?:number|num|no|[0-9]))?"
_LAST_WORD = Locator(rf"""(?i)(?:{"|".join(_LABELS.values())}){_NUMBER}(?:"? *(?:[,;|\t]|\r?\n)|['"][,\])])""")
_LABEL = re.compile(f"(?i)(?:{'|'.join(f'(?P<{kind}>{words})' for kind, words in _LABELS.items())}){_NUMBER}\\Z")
_LINE = re.compile(r"[^\r\n]*")
_NEXT_LINE = re.compile(r"\r?\n([^\r\n]*)")
_RULER = re.compile(r"[-+|:= ]+")
_HEADING = re.compile(r"[\w .#/*\ufeff-]{0,48}")
_CELLS = {sign: re.compile(rf'(?:^|[{sign}]) *+(?:"((?:[^"]|"")*+)"|([^{sign}]*+))') for sign in "|\t;,"}
_ITEM = r""""([^"\n]*+)"|'([^'\n]*+)'|(-?[0-9][0-9.]*+|null|None|[Tt]rue|[Ff]alse)"""
_ITEMS = re.compile(_ITEM)
_ROW = re.compile(rf"[\[(]\s*+(?:(?:{_ITEM})\s*+,?\s*+)++[\])]")
_BEFORE_ROW = re.compile(r"""[\s,]*+(?:["']?\w{1,16}["']?: ?)?\s*+(?:\[\s*+(?=[\[(]))?""")
_LIST_REACH = 2000
_DIGITS = re.compile(r"\+?[0-9(][0-9 ()./-]{5,24}[0-9]")
_SIZES = {"phone": range(7, 16), "ssn": range(9, 10), "card": range(12, 20)}


def _cells(line: str, sign: str) -> list[tuple[int, str]]:
    """Each cell's offset and text, without quotes and padding."""
    return [(at, cell.rstrip()) for at, cell in map(_unquoted, _CELLS[sign].finditer(line))]


def _unquoted(cell: re.Match[str]) -> tuple[int, str]:
    """The offset and text of whichever group has matched."""
    return cell.start(cell.lastindex or 0), cell[cell.lastindex or 0]


def columns(text: str, start: int) -> Iterator[tuple[str, int, str]]:
    """The heading, offset and text of each cell below the line that begins at `start`, if that line is a header."""
    line = _LINE.match(text, start)
    assert line is not None
    sign = next((each for each in _CELLS if each in line[0]), None)
    if sign is None or (sign in ",;" and f"{sign} " in line[0]):  # a sentence, or a list of names in code
        return
    headings = [cell for _, cell in _cells(line[0], sign)]
    # A label or a key may stand before the first heading.
    if not any(headings[1:]) or not all(map(_HEADING.fullmatch, headings[1:])):
        return
    while line := _NEXT_LINE.match(text, line.end()):
        if _RULER.fullmatch(line[1]):
            continue
        cells = _cells(line[1], sign)
        if len(cells) != len(headings):
            return
        yield from ((heading, line.start(1) + at, cell) for heading, (at, cell) in zip(headings, cells, strict=True))


def _listed_columns(text: str, start: int) -> Iterator[tuple[str, int, str]]:
    """The same for a list of headings that begins at `start`, and the lists that follow it: JSON, or Python's."""
    if text.startswith('("', start) or not (row := _ROW.match(text, start)):  # only source code opens that way
        return
    headings = [cell for _, cell in _items(row)]
    while (gap := _BEFORE_ROW.match(text, row.end())) and (row := _ROW.match(text, gap.end())):
        if len(cells := _items(row)) != len(headings):
            return
        yield from ((heading, at, cell) for heading, (at, cell) in zip(headings, cells, strict=True))


def _items(row: re.Match[str]) -> list[tuple[int, str]]:
    return list(map(_unquoted, _ITEMS.finditer(row.string, *row.span())))


def _value(kind: str, cell: str, regions: tuple[str, ...]) -> str | None:
    if kind not in _SIZES:
        is_secret = could_be_password(cell) if kind == "password" else could_be_key(cell)
        return cell if is_secret and not is_stand_in(cell) and not re.search(r"""[\s"'`\\]""", cell) else None
    digits = re.sub(r"\D", "", cell) if _DIGITS.fullmatch(cell) else ""
    if len(digits) not in _SIZES[kind] or re.fullmatch(r"\d{4}-\d\d-\d\d|\d+\.\d+", cell):
        return None
    return (phones.national(digits, regions) if kind == "phone" else None) or digits


def _find(regions: tuple[str, ...], text: str, data: bytes) -> Iterator[Span]:
    floor = list_floor = 0  # where the search for each form of header may go on
    for at, end in _LAST_WORD.spans(data):
        if at >= floor:
            start = text.rfind("\n", floor, at) + 1 or floor
            cells = list(columns(text, start))
            floor = max(text.find("\n", at) % (len(text) + 1), cells[-1][1] if cells else 0)
            yield from _values(cells, regions)
        if at >= list_floor and text[end - 2] in "\"'":
            reach = max(list_floor, at - _LIST_REACH)
            start = max(text.rfind("[", reach, at), text.rfind("(", reach, at))
            cells = list(_listed_columns(text, start)) if start >= 0 else []
            list_floor = max(at, cells[-1][1] if cells else 0)
            yield from _values(cells, regions)


def _values(cells: list[tuple[str, int, str]], regions: tuple[str, ...]) -> Iterator[Span]:
    kinds: dict[str, str | None] = {}
    for heading, offset, cell in cells:
        if heading not in kinds:
            kinds[heading] = (label := _LABEL.search(heading[-48:].strip("*"))) and label.lastgroup
        if (kind := kinds[heading]) and (value := _value(kind, cell, regions)):
            yield Span(offset, offset + len(cell), kind if kind in _SIZES else "credential", value)


def finder(regions: tuple[str, ...]) -> Finder:
    return Finder(_LAST_WORD.pattern, partial(_find, regions), streams=False)
