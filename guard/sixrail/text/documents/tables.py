"""CSV, TSV, Markdown tables, a database's output and columns that are lined up with spaces."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from typing import Any

from sixrail.text.documents.records import Escapes, Pairs, Value, reads_as_prose, value_at
from sixrail.text.views import Reading

_DELIMITERS = "\t|│;,"
_LINE = re.compile(r"([^\r\n]*+)[\r\n]?")
_RULE = re.compile(r"[-+=|:,;\s\u2500-\u257f]*+")  # or a blank row
_CELLS = {
    sign: re.compile(
        rf"""[ ]*+(?:=?"((?:[^"]++|""){{0,2000}}+)" *+(?![^{sign}\r\n])|((?:\\\||[^{sign}\r\n])*+))([{sign}]?)"""
    )
    for sign in _DELIMITERS
}
_ALIGNED_CELL = re.compile(r"\S++(?: \S++)*+")
_HEADING = re.compile(
    r"[#*_`%]{0,2}[^\W\d_](?:[\w\u0900-\u0e7f .#/*`'’()%$€£°º&?\[\]\r\n-]|:(?= \d)){0,60}|[#%]|\d{1,4}|"
)
_QUOTES = Escapes(re.compile('("")'), lambda _: '"')
_FIGURE = re.compile(r"[\d@]")
_NOTHING = frozenset({"", "-", "none", "null", "nan", "n/a", "na", "unknown"})
_MOST_MISFITS = 3  # lines in a row that are no rows, after which a table has ended


def is_header(cells: list[str]) -> bool:
    """Whether these could be the headings of columns. A few may be odd, as where a form's question heads one."""
    plain = [cell for cell in cells if _HEADING.fullmatch(cell) and cell.count(" ") < 5]
    return len(plain) * 4 >= len(cells) * 3 and len({cell for cell in plain if cell and not cell.isdigit()}) > 1


def read_table(view: Reading, start: int, line: str) -> tuple[list[Any], int] | None:
    """The rows under the header `line`, which is at `start`, and their end. A line that fits no column is prose."""
    if _RULE.fullmatch(line):
        return None
    sign = max(_DELIMITERS, key=line.count)
    if sign not in line:
        sign = " "
    rows = _rows(view, start, sign)
    header, _, end, _ = next(rows, ([], 0, 0, False))
    headings = [cell.text for cell in header]
    if not is_header(headings):
        return None
    loose = sign == " " or (sign in ",;" and f"{sign} " in line)  # so may a sentence or a line of code be
    if loose and not headings[-1]:
        return None
    columns = [_offsets(cell)[1] for cell in header]
    nodes: list[Any] = [header]
    misfits: list[Value] = []
    last: list[Value] = []
    for cells, first, stop, after_gap in rows:
        if last and (after_gap or misfits) and _starts_anew(cells, last):
            break
        fits = len(cells) == len(headings)
        if fits and not last and headings.count("") > 1 + (sign in "|│") and _is_wordy(cells):
            return None  # these are titles over groups of columns, and the header follows
        if loose and not last and not (fits and _are_short(cells)) and not (sign == " " and len(cells) > 2):
            return None
        is_doubtful = not last and (loose or not fits or view.text[start - 1 : start] == " ")
        if is_doubtful and ": " in cells[0].text and cells[0].text[0].isalpha() and cells[0].text.count(" ") < 3:
            return None  # the next line of a listing
        if fits or (len(cells) > 1 and (last or len(cells) * 2 > len(headings)) and _are_short(cells)):
            if sign == " " and not fits:
                labels = [_heading_above(cell, first - start, headings, columns) for cell in cells]
            else:
                labels = [*headings, *[""] * (len(cells) - len(headings))]
            nodes += [*misfits, Pairs(zip(labels, cells, strict=False))]
            misfits, last, end = [], cells, stop
        elif len(misfits) < _MOST_MISFITS:
            misfits.append(value_at(view, first, stop, running=True))
        else:
            break
    return (nodes, end) if last else None


def _rows(view: Reading, start: int, sign: str) -> Iterator[tuple[list[Value], int, int, bool]]:
    """The cells of each row, its start and end, and whether blank rows came before it."""
    text, breaks = view.text, 0
    while start < len(text):
        line = _LINE.match(text, start)
        assert line is not None
        end = line.end(1)
        if _RULE.fullmatch(line[1]):
            breaks += line[0] != "\n" or text[start - 1] != "\r"
        else:
            if sign == " ":
                cells = [value_at(view, *cell.span()) for cell in _ALIGNED_CELL.finditer(text, start, end)]
            else:
                cells, end = _cells(view, start, sign)
            yield cells, start, end, breaks > 0
            breaks = 0
        start = end + 1


def _cells(view: Reading, start: int, sign: str) -> tuple[list[Value], int]:
    cells = []
    for cell in _CELLS[sign].finditer(view.text, start):
        group = 2 if cell[1] is None else 1
        cells.append(value_at(view, *cell.span(group), _QUOTES if group == 1 and '"' in cell[1] else None))
        if not cell[3]:
            break
    return cells, cell.end()


def _offsets(cell: Value) -> tuple[int, int]:
    assert cell.place is not None
    return cell.place[1:3]


def _heading_above(cell: Value, shift: int, headings: list[str], ends: list[int]) -> str:
    """The first heading that ends after the cell starts, if the cell reaches it."""
    start, end = (offset - shift for offset in _offsets(cell))
    index = min(bisect_left(ends, start + 1), len(ends) - 1)
    return headings[index] if end > ends[index] - len(headings[index]) else ""


def _are_short(cells: list[Value]) -> bool:
    return sum(reads_as_prose(cell.text) for cell in cells) * 3 < len(cells)


def _starts_anew(cells: list[Value], last: list[Value]) -> bool:
    """Whether a row is the header of the next table: it has a word for each column, where the last row had figures."""
    return _is_wordy(cells) and any(_FIGURE.search(cell.text) for cell in last)


def _is_wordy(cells: list[Value]) -> bool:
    texts = [cell.text for cell in cells]
    texts = texts if texts[0] or texts[-1] else texts[1:-1]  # without Markdown's borders
    return is_header(texts) and not any(_FIGURE.search(text) or text.lower() in _NOTHING for text in texts)
