"""Tables that give each person a column."""

import re
from collections.abc import Iterator

from sixrail.checks.subjects import english

Span = tuple[int, int]
_CELL = re.compile(r"[^|\t\s](?:[^|\t]*[^|\t\s])?")
_BORDER = re.compile(r"[|\t]")


def cells(text: str, start: int, end: int) -> Iterator[tuple[int, Span]]:
    """Each filled cell of a row, with the number of its column."""
    column = 0
    for cell in _CELL.finditer(text, start, end):
        column += len(_BORDER.findall(text, start, cell.start()))
        start = cell.end()
        yield column, cell.span()


def people_across(text: str, start: int, end: int) -> dict[int, Span]:
    """The names of a row that holds two or more, and nothing else but a label before them."""
    row = list(cells(text, start, end))
    names = {column: span for column, span in row if _is_name(text[slice(*span)])}
    is_header = len(names) > 1 and all(column in names for column, _ in row[1:])
    return names if is_header and (row[0][0] not in names or text[start:end].startswith(("| |", "||"))) else {}


def _is_name(cell: str) -> bool:
    return len(cell) < 60 and not any(map(str.isdigit, cell)) and any(english.name_shapes(cell))
