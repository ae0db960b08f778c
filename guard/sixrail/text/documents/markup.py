"""XML and HTML."""

import html
import re
from typing import Any

from sixrail.text.documents.records import DEEPEST, Escapes, Pairs, Value, value_at
from sixrail.text.names import vocabulary
from sixrail.text.views import Reading

_PAGE = re.compile(r"(?i)<(?:!doctype html|html|head|body|div|p|table|[oud]l|span|a|br|h\d|main|section|form)[\s>/]")
_TAG = re.compile(
    r"<(/?)(?:[\w.-]++:)?([^\W\d][^\s<>/=]*+)([^<>]*+)>|<!\[CDATA\[(.*?)(?:\]\]>|\Z)|<\?xml[^<>]*+>", re.S
)
_ATTRIBUTE = re.compile(r"""(?<![\w.-])([\w.-]++)\s*+=\s*+(?:"([^"]*+)"|'([^']*+)')""")
_ROW = re.compile(r"(?is)<tr\b[^<>]*+>((?:[^<]++|<(?!/?(?:tr|table)\b))*+)(?:</tr>)?")
_CELL = re.compile(r"(?is)<t([dh])\b[^<>]*+>((?:[^<]++|<(?!/?t[dh]\b))*+)")
_WRAPPED = re.compile(r"(?:\s*+<(?!a )\w[^<>]*+>)*+([^<>]++)(?:</\w++>\s*+)*+")
_ENTITY = r"&#?\w{1,8};"
_SHOWN = vocabulary("href src alt title content value action label placeholder name")
_BLOCKS = vocabulary("p div li tr br dd h1 h2 h3 h4 h5 h6 section article title table form")


def _plain(unit: str) -> str:
    """An entity's character. A tag leaves its links and the attributes that may hide text."""
    if not (tag := _TAG.match(unit)):
        return html.unescape(unit)
    name = (tag[2] or "").lower()
    if tag[1]:
        return "\n\n" if name in _BLOCKS else ": " if name in ("dt", "th") else " " if name in ("td", "a") else ""
    shown = [html.unescape(double or single) for key, double, single in _ATTRIBUTE.findall(unit) if key in _SHOWN]
    return ("\n" if name in _BLOCKS else " " * bool(shown)) + "".join(f"{each} " for each in shown)


_ENTITIES = Escapes(re.compile(f"({_ENTITY})"), html.unescape)
_MARKUP = Escapes(re.compile(rf"(</?[A-Za-z][^<>]*+>|{_ENTITY})"), _plain)


def is_page(text: str, start: int) -> bool:
    return _PAGE.match(text, start) is not None


def read_page(view: Reading, start: int) -> list[Any]:
    """The rows of a table that has headings are records. All else is prose."""
    nodes: list[Any] = []
    header: list[str] = []
    for row in _ROW.finditer(view.text, start):
        found = list(_CELL.finditer(view.text, *row.span(1)))
        cells = [value_at(view, *_inside(view.text, *cell.span(2)), _MARKUP) for cell in found]
        if all(cell[1] in "hH" for cell in found):
            header = [cell.text for cell in cells]
        elif len(cells) == len(header):
            nodes += [value_at(view, start, row.start(), _MARKUP, running=True), Pairs(zip(header, cells, strict=True))]
            start = row.end()
    return [*nodes, value_at(view, start, len(view.text), _MARKUP, running=True)]


def _inside(text: str, start: int, end: int) -> tuple[int, int]:
    """A cell without the plain tags around its text."""
    plain = _WRAPPED.fullmatch(text, start, end)
    return plain.span(1) if plain else (start, end)


def read_element(view: Reading, start: int) -> tuple[Pairs, int]:
    """The XML element that opens at `start`, and its end. Tags in the midst of running text are part of that text."""
    text, top = view.text, Pairs()
    stack: list[tuple[str, Pairs, int, int]] = [("", top, start, 0)]  # name, pairs, content's start, attributes
    end = start
    while tag := _TAG.search(text, end):
        name, pairs, content, attributes = stack[-1]
        if tag.start() > end and not text[end : tag.start()].isspace():
            if pairs is top:
                break
            if not (tag[1] and tag[2] == name and len(pairs) == attributes):  # text beside tags
                close = re.compile(rf"</(?:[\w.-]+:)?{re.escape(name)}\s*>|\Z").search(text, end)
                assert close is not None
                pairs[attributes:] = [("", value_at(view, content, close.start(), _MARKUP, running=True))]
                end = close.end()
                stack.pop()
                if len(stack) == 1:
                    break
                continue
            pairs.append(("", _text(view, end, tag.start())))
        if tag[4] is not None:
            pairs.append(("", value_at(view, *tag.span(4))))
        elif tag[2] and not tag[1]:
            if len(stack) > DEEPEST:
                break
            found = _ATTRIBUTE.finditer(text, *tag.span(3))
            child = Pairs((each[1], _text(view, *each.span(each.lastindex or 0))) for each in found)
            pairs.append((tag[2], child))
            if not tag[3].endswith("/"):
                stack.append((tag[2], child, tag.end(), len(child)))
        elif tag[1] and pairs is not top:
            stack.pop()
            if len(pairs) == 1 and not attributes and not pairs[0][0]:  # only text, so no record of its own
                stack[-1][1][-1] = (name, pairs[0][1])
        end = tag.end()
        if len(stack) == 1 and top:
            break
    if len(stack) > 1 and not tag:  # cut short
        stack[-1][1].append(("", _text(view, end, end := len(text))))
    return top, end


def _text(view: Reading, start: int, end: int) -> Value:
    return value_at(view, start, end, _ENTITIES if view.text.find("&", start, end) >= 0 else None)
