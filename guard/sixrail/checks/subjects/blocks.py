"""Cut a text into the blocks that a stream can finish one at a time, and a block into lines and cells."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from sixrail.checks.subjects.records import Field, Records
from sixrail.checks.subjects.search import Search, within
from sixrail.text.documents.literals import read_literal
from sixrail.text.views import Excerpt, Reading

OPENER = re.compile(r"""\{\s{0,200}["']|\[\s{0,200}(?:[\[{("']|\w{1,40}\(\w{1,40}=)""")  # of JSON, or a Python literal

_QUOTED_CELL = r'(?<![^\r\n,;\t])(?<!["\'].) ?"(?:[^"]|""){0,2000}+(?:"|\Z)'
_BLOCK_MARK = re.compile(rf"(\n[ \t]*\r?\n)|({OPENER.pattern}|[\[{{]\s{{0,200}}\Z)|(?<=[,;\t]){_QUOTED_CELL}")
_TO_A_BRACKET = re.compile(r"""(?s)(?:[^][{}"']++|"(?:[^"\\]++|\\.)*+"?|(?<!\w)'(?:[^'\\\n]++|\\.)*+'?|')*+([][{}])""")
_WRAPPED = r"^[ -]*+[\w ]{1,40}+: \S.*+(?:\n ++(?![-*] |[\w ]{1,30}:\s)\S.*+)+|(?<=[^\n]{50}[a-z,])\n(?=[a-z]+ )"
_TIGHT_KEY = r"^([A-Za-z_-]{2,12}(?=:)|[A-Z]{2,12})[;:](?=[^\s/])"  # as in a vCard
_UNTIDY = re.compile(rf"(?m){_QUOTED_CELL}(?![^\r\n,;\t])|{_WRAPPED}|{_TIGHT_KEY}")
_LINE = re.compile(r"([ \t]*+)((?:[-*+•]|\(?\d{1,4}[.)]|[A-Z][a-z]{2,8} \d{1,4}:) +)?([^\s\0](?:[^\r\n\0]*[^\s\0])?)")
_ROW = re.compile(r"""\w{1,30}\(\w{1,30}=|\d{2}[\d:T/.-]{3}|.*?(?:[\t|]|["'], ["']|\S[,;]\S|[^\s.]  +\S)""")
_SHORT_CELLS = re.compile(r"(?:[^, ]++(?: [^, ]++){0,3}+(?:, |\Z)){3,}+\Z")


class Piece(NamedTuple):
    """A line, or one cell of a literal, of markup or of a table with a person in each column."""

    view: Reading  # which leads back to the block
    field: Field | None  # the first in it
    kind: str  # `line`, `row`, `field` (a line of a record whose owner is known), `cell` or `literal`
    is_item: bool = False  # of a list or table, so that the one before it has nothing to do with it
    indent: int = 0


def block_end(text: str, start: int) -> int | None:
    """The end of the first blank line that is outside brackets, and outside a table's quoted cell."""
    while mark := _BLOCK_MARK.search(text, start):
        if mark[1]:
            return mark.end()
        if (start := _closing(text, mark.start()) if mark[2] else mark.end()) < 0:
            break
    return None


def blocks(text: str) -> Iterator[tuple[int, int]]:
    start = 0
    while start < len(text):
        yield start, (start := block_end(text, start) or len(text))


def pieces(search: Search, view: Reading) -> list[Piece]:
    """All of a block's text but the keys and marks of its data, in order."""
    text, found, parts, done = view.text, [], list[str](), 0
    if not OPENER.search(text):  # one line for each value, and every offset as it was
        text = _UNTIDY.sub(lambda odd: f"{odd[1]}=" if odd[1] else odd[0].replace("\n", " ").replace("\r", " "), text)
    block, fields = Reading(text), Records(search, view, text).fields
    while opener := OPENER.search(text, done):
        start = opener.start()
        end = max(_closing(text, start), 0) or max(read_literal(block, start)[1], opener.end())
        cells = within(fields, start, end)
        if all(start < each.start and each.end <= end for each in cells):
            found += [(each.start, Piece(each.value.reading(), each, "literal")) for each in cells]
            parts += text[done:start], "\0" * (end - start)
        else:  # it stands inside a value
            parts.append(text[done:end])
        done = end
    done = 0
    for line in _LINE.finditer("".join(parts) + text[sum(map(len, parts)) :]):
        inside = [each for each in within(fields, *line.span(3)) if not each.is_key]
        if line.end() <= done or not any(map(str.isalnum, line[3])):
            continue
        if inside and (line[3][0] == "<" or any(each.in_column for each in inside)):
            found += [(each.start, _cell(each)) for each in inside if each.start >= done]
            done = inside[-1].end
            continue
        field = next(iter(inside), None)
        has_key = bool(field and field.label and field.start > line.start(3) and not inside[1:])
        is_row = (
            not has_key and line[3][-1] not in ".!?" and (_ROW.match(line[3], 0, 400) or _SHORT_CELLS.match(line[3]))
        )
        is_field = field and field.label and field.owners is not None and (has_key or inside[1:] or line[1] or line[2])
        kind = "field" if is_field else "row" if is_row else "line"
        is_item = bool(is_row or line[2] or line[3][0] == "[")
        found.append((line.start(), Piece(Excerpt(block, *line.span(3)), field, kind, is_item, len(line[1]))))
    return [piece for _, piece in sorted(found, key=lambda each: each[0])]


def _cell(field: Field) -> Piece:
    return Piece(field.value.reading(), field, "cell", field.in_column or field.label in ("td", "li"))


def _closing(text: str, start: int) -> int:
    """The end of the bracket that closes the one at `start`, or -1."""
    depth = 0
    while bracket := _TO_A_BRACKET.match(text, start):
        start, depth = bracket.end(), depth + (1 if bracket[1] in "[{" else -1)
        if not depth:
            return start
    return -1
