"""The value that follows a key in a listing, however it is quoted or wrapped."""

import re
from typing import Any

from sixrail.text.documents.literals import BACKSLASHES, CONSTANTS, OPENING, quoted, read_literal
from sixrail.text.documents.records import Escapes, Pairs, Value, is_prose_label, reads_as_prose, value_at
from sixrail.text.views import Reading

TAB = 2
"""The columns of a tab, so that a key after `- ` and one indented by a tab more stand under each other."""

_QUOTED = re.compile(r"""(?:"((?:[^"\\]++|\\.)*+)"|'((?:[^']++|'')*+)')[ ,;]*+(?:#[^\r\n]*+)?(?![^\r\n])""", re.S)
_APOSTROPHES = Escapes(re.compile("('')"), lambda _: "'")
_BLOCK = re.compile(r"[|>][-+\d]{0,2}\s*")
_NEXT_LINE = re.compile(r"[\r\n](?:[ \t]*+[\r\n])*+([ \t]++)([^\r\n]++)")
_FOLD = re.compile(r"(?<![ \t\\])[ \t]*+\r?\n((?:[ \t]*+\r?\n)*+)[ \t]*+")
_INDENT = re.compile(r"\n[ \t]++")
_ASSIGNMENT = re.compile(r"""[ ,;]*+([\w.-]{1,60}+)=(?:"((?:[^"\\\n]|\\.)*+)"|'((?:[^'\\\n]|\\.)*+)'|([^\s;]*+))""")
_NEXT_KEY = re.compile(r"(?:[,;]| \|) ([^\W\d][\w-]{1,20}(?: [^\W\d]{1,15}){0,2}): ")


def read_scalar(view: Reading, start: int, end: int, column: int | None) -> tuple[Value, int]:
    """The value that has the rest of a line, and its end. It runs on over the lines that are indented past `column`."""
    text = view.text
    if string := _QUOTED.match(text, start, len(text) if column is not None else end):
        is_double = string.lastindex == 1
        value = quoted(view, *string.span(1)) if is_double else value_at(view, *string.span(2), _APOSTROPHES)
        if string.end() > end:
            value = value._replace(text=BACKSLASHES.decode(_folded(string[1])) if is_double else _folded(value.text))
        return value, string.end()
    stop = end
    while column is not None and (line := _NEXT_LINE.match(text, stop)) and len(line[1].expandtabs(TAB)) > column:
        stop = line.end()
    if stop == end:
        value = value_at(view, start, end)
        return value._replace(text="") if value.text in ("null", "~") else value, end
    is_block = _BLOCK.fullmatch(text, start, end)
    value = value_at(view, end if is_block else start, stop)
    return value._replace(text=_INDENT.sub("\n", value.text) if is_block else _folded(value.text)), stop


def _folded(text: str) -> str:
    """YAML's wrapped lines, joined. A blank line stands for a line break."""
    return _FOLD.sub(lambda fold: "\n" * fold[1].count("\n") or " ", text).strip()


def read_assignments(view: Reading, start: int) -> tuple[Pairs, int]:
    """`id=7 name="Ana"`, as logs and pydantic models print, and its end."""
    pairs = Pairs()
    node: Any
    while pair := _ASSIGNMENT.match(view.text, start):
        start = pair.end()
        if pair.lastindex != 4:
            node = quoted(view, *pair.span(pair.lastindex or 0))
        elif OPENING.match(view.text, pair.start(4)):
            node, start, _ = read_literal(view, pair.start(4))
        else:
            node = value_at(view, *pair.span(4))._replace(text=CONSTANTS.get(pair[4], pair[4]))
        pairs.append((pair[1] if pair[1].isidentifier() else value_at(view, *pair.span(1)), node))
    return pairs, start


def read_keys_in_line(view: Reading, key: str, start: int, end: int, *, past_prose: bool) -> Pairs:
    """`Id: 7, From: Ana, Body: Hello`. The first value that is prose takes the rest of the line."""
    pairs = Pairs()
    for following in _NEXT_KEY.finditer(view.text, start, end):
        value = value_at(view, start, following.start())
        if not past_prose and (is_prose_label(key) or reads_as_prose(value.text)):
            break
        pairs.append((key, value))
        key, start = following[1], following.end()
    pairs.append((key, value_at(view, start, end)))
    return pairs
