"""Cut a text into the blocks that a stream can finish one at a time, and a block into lines and cells."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from sixrail.checks.subjects.records import Field, read_fields
from sixrail.checks.subjects.search import Search, within
from sixrail.text.documents.literals import read_literal
from sixrail.text.views import Excerpt, Reading

OPENER = re.compile(r"""\{\s{0,200}["']|\[\s{0,200}(?:[\[{("']|\w{1,40}\(\w{1,40}=)""")  # of JSON, or a Python literal

_IN_QUOTES = r'"(?:[^"]|""){0,2000}+'
_QUOTED_CELL = rf'(?<=[,;\t]) ?{_IN_QUOTES}(?:"(?![^\r\n,;\t])|\Z)|(?<![^\r\n]){_IN_QUOTES}(?:"(?![^,;\t])|\Z)'
# In a stream, a bracket at the end may yet open a literal.
_BLOCK_MARK = re.compile(rf"(\n[ \t]*\r?\n)|({OPENER.pattern}|[\[{{]\s{{0,200}}\Z)|{_QUOTED_CELL}")
_TO_A_BRACKET = re.compile(r"""(?s)(?:[^][{}"']++|"(?:[^"\\]++|\\.)*+"?|(?<!\w)'(?:[^'\\\n]++|\\.)*+'?|')*+([][{}])""")
_WRAPPED = r"^[ -]*+[\w ]{1,40}+: \S.*+(?:\n ++(?![-*] |[\w ]{1,30}:\s)\S.*+)+|(?<=[^\n]{50}[a-z,])\n(?=[a-z]+ )"
_TIGHT_KEY = r"^([A-Za-z_-]{2,12}(?=:)|[A-Z]{2,12})[;:](?=[^\s/])"  # as in a vCard
_UNTIDY = re.compile(rf"(?m){_QUOTED_CELL}|{_WRAPPED}|{_TIGHT_KEY}")
_BULLET = r"(?:[-*+•]|\(?\d{1,4}[.)]|[A-Z][a-z]{2,8} \d{1,4}:) +"
_LINE = re.compile(rf"(?<![ \t])([ \t]*+)({_BULLET})?([^\s\0](?:[^\r\n\0]*[^\s\0])?)")
_ROW = re.compile(r"""\w{1,30}\(\w{1,30}=|\d{2}[\d:T/.-]{3}|.*?(?:[\t|]|["'], ["']|\S[,;]\S|[^\s.]  +\S)""")
_SHORT_CELLS = re.compile(r"(?:[^, ]++(?: [^, ]++){0,3}+(?:, |\Z)){3,}+\Z")


class Piece(NamedTuple):
    """A line, or one cell of a literal, of markup or of a table with a person in each column."""

    view: Reading
    field: Field | None  # the first in it
    kind: str  # `line`, `row`, `field` (a line of a record whose owner is known), `cell` or `literal`
    is_item: bool = False  # of a list or table, so that the one before it has nothing to do with it
    indent: int = 0


def block_end(text: str, start: int, *, is_whole: bool = True) -> int | None:
    """The end of the first blank line that is outside brackets, and outside a table's quoted cell."""
    while mark := _BLOCK_MARK.search(text, start):
        if mark[1]:
            return mark.end()
        if is_whole and not mark[2] and mark[0].count('"') % 2:  # a quote that never closes opens no cell
            start = mark.start() + 2
        elif (start := _closing(text, mark.start()) if mark[2] else mark.end()) < 0:
            break
    return None


def blocks(text: str) -> Iterator[tuple[int, int]]:
    start = 0
    while start < len(text):
        yield start, (start := block_end(text, start) or len(text))


def pieces(search: Search, view: Reading) -> list[Piece]:
    """All of a block's text but the keys and marks of its data, in order."""
    block = Excerpt(view, 0, len(view.text))
    if not OPENER.search(block.text):  # one line for each value, and every offset as it was
        block.text = _UNTIDY.sub(lambda odd: f"{odd[1]}=" if odd[1] else re.sub("[\r\n]", " ", odd[0]), block.text)
    fields, found, outside, done = read_fields(search, block), list[Piece](), list(block.text), 0
    for start, end in _literals(block):
        first, last = block.source(start, end)
        cells = within(fields, first, last)
        if all(first < each.start and each.end <= last for each in cells):  # or else it stands inside a value
            found += [Piece(each.value.reading(), each, "literal") for each in cells]
            outside[start:end] = "\0" * (end - start)
    for line in _LINE.finditer("".join(outside)):
        text, (start, end) = line[3], block.source(*line.span(3))
        if end <= done or not any(map(str.isalnum, text)):
            continue
        inside = [each for each in within(fields, start, end) if not each.is_key]
        if inside and (text[0] == "<" or any(each.in_column for each in inside)):
            for each in (each for each in inside if each.start >= done):
                found.append(Piece(each.value.reading(), each, "cell", each.in_column or each.label in ("td", "li")))
            done = inside[-1].end
            continue
        field = inside[0] if inside else None
        has_key = len(inside) == 1 and inside[0].label and inside[0].start > start
        is_row = not has_key and text[-1] not in ".!?" and (_ROW.match(text, 0, 400) or _SHORT_CELLS.match(text))
        is_field = field and field.label and field.owners is not None and (has_key or inside[1:] or line[1] or line[2])
        kind, is_item = "field" if is_field else "row" if is_row else "line", bool(is_row or line[2] or text[0] == "[")
        found.append(Piece(Excerpt(block, *line.span(3)), field, kind, is_item, len(line[1])))
    return sorted(found, key=lambda piece: piece.view.source(0, 1))


def _literals(block: Reading) -> Iterator[tuple[int, int]]:
    """The span of each. One that is cut short ends where the parser gives up."""
    end, is_whole = 0, True
    while opener := OPENER.search(block.text, end):
        is_whole = is_whole and (end := _closing(block.text, opener.start())) > 0
        end = end if is_whole else max(read_literal(block, opener.start())[1], opener.end())
        yield opener.start(), end


def _closing(text: str, start: int) -> int:
    """The end of the bracket that closes the one at `start`, or -1."""
    depth = 0
    while bracket := _TO_A_BRACKET.match(text, start):
        start, depth = bracket.end(), depth + (1 if bracket[1] in "[{" else -1)
        if not depth:
            return start
    return -1
