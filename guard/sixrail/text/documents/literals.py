"""JSON, Python's `repr` and the like, also when they are cut short or not quite valid."""

import json
import re
from functools import lru_cache
from typing import Any

from sixrail.text.documents.records import DEEPEST, Escapes, Pairs, Value, value_at
from sixrail.text.views import Reading

OPENING = re.compile(
    r"""(?:[\[(]\s*+(?:[\[{('"\]]|-?\d[\d.]*+,)|\{\s*+(?:['"}]|\w{1,40}: )"""
    r"""|\[?[A-Z]\w{0,40}\((?:\w{1,40}=|[\[{]))"""
)
"""How a literal starts."""

# A single quote ends its string only where a string can end, as some tools leave those inside it unescaped.
_DOUBLE, _SINGLE = r'(?:[^"\\]++|\\.?)*+', r"(?:[^'\\]++|\\.?|'(?!\s*+(?:[,:}\])]|\Z)))*+"
_TOKEN = re.compile(
    rf"""[\s,]*+(?:(?:"({_DOUBLE})"|'({_SINGLE})'|([\w.-]{{1,60}}+))\s*+(?::(?!//)|=>?)\s*+)?"""
    rf"""(?:[bu]?"({_DOUBLE})"?|[bu]?'({_SINGLE})'?|([\w.]{{0,60}}+[{{(\[])|([}})\]])"""
    r"""|(<[^<>\n]{0,200}>|[^\s,'"{}()\[\]][^\n,'"{}()\[\]]*+)|\Z)""",
    re.S,
)
_OPENS, _CLOSES, _BARE = 6, 7, 8
CONSTANTS = {"null": "", "None": "", "True": "true", "False": "false"}
_decode = json.JSONDecoder(strict=False).decode
_LETTERS = {"n": "\n", "t": "\t", "r": "\r", "b": "\b", "f": "\f", "\n": "", "\r": ""}


@lru_cache(maxsize=1024)
def _unescaped(escape: str) -> str:
    if len(escape) == 2 or escape[1] in "\r\n":
        return _LETTERS.get(escape[1], escape[1] if escape[1] in "\\/'\" " else escape)
    return escape.encode().decode("unicode_escape").encode("utf-16", "surrogatepass").decode("utf-16", "replace")


BACKSLASHES = Escapes(
    re.compile(r"(\\(?:(?:u[dD][89abAB][0-9a-fA-F]{2}\\)?u[0-9a-fA-F]{4}|x[0-9a-fA-F]{2}|\r?\n *|.))"),
    _unescaped,
)


def quoted(view: Reading, start: int, end: int) -> Value:
    """The string between these offsets, whose escapes are backslashes."""
    written = view.text[start:end]
    if "\\" not in written:
        return value_at(view, start, end)
    try:  # far quicker, where the escapes are those of JSON
        return Value((), _decode(f'"{written}"').strip(), False, (view, start, end, BACKSLASHES))
    except ValueError:
        return value_at(view, start, end, BACKSLASHES)


def read_literal(view: Reading, start: int) -> tuple[Any, int, bool]:
    """The literal that opens at `start`, its end, and whether it is sound. Stray words end an unsound one."""
    top: list[Any] = []
    stack: list[Any] = [top]
    end = start
    while (token := _TOKEN.match(view.text, end)) and (group := token.lastindex or 0) > 3:
        node: Any = None
        if group == _BARE:
            node = value_at(view, *token.span(group))
            if node.text.count(" ") > 2 and node.text[0] != "<":
                return top[:1], end, False
            if node.text in CONSTANTS:
                node = node._replace(text=CONSTANTS[node.text])
        elif group == _OPENS:
            if len(stack) > DEEPEST:
                return top[:1], end, False
            node = [] if token[group] in "[(" else Pairs()
        elif group != _CLOSES:
            node = quoted(view, *token.span(group))
        end = token.end()
        if node is None:
            stack.pop()
        else:
            key = token[1] or token[2] or token[3] or ""
            if key and not key.isidentifier():
                key = quoted(view, *token.span(1 if token[1] else 2 if token[2] else 3))
            if type(stack[-1]) is Pairs:
                stack[-1].append((key, node))
            else:
                stack[-1].append(Pairs([(key, node)]) if key else node)
            if group == _OPENS:
                stack.append(node)
        if len(stack) < 2:
            break
    return top[0] if top else top, end, True
