"""HTML and XML."""

import html
import re
from typing import Any
from xml.etree import ElementTree

from sixrail.checks.provenance.results.records import Record, as_prose, row
from sixrail.text.content import MAX_DEPTH
from sixrail.text.names import vocabulary

_HTML = re.compile(r"(?i)<(?:html|body|div|p|table|ul|span|a|br|h\d)\b[^<>]{0,300}>")
_TAG = re.compile(r"</?([A-Za-z]\w*+)([^<>]*+)>")
_ROW = re.compile(r"(?i)</?tr\b[^<>]{0,300}>")
_CELL = re.compile(r"(?i)<t[dh]\b[^<>]{0,300}>")
_ATTRIBUTE = re.compile(r"""(?:href|src|alt|title|content|value|action|label)=(?:"([^"]*)"|'([^']*)')""")
_BLOCK_TAGS = vocabulary("p div li tr br h1 h2 h3 h4 section article title")
_XML = re.compile(
    r"(?:<\?xml[^<>]{0,100}>\s*)?<(?!(?i:html|head|body|div|p|table|[ou]l|span|a|h\d|main|section|article)\b)\w"
)


def xml_data(text: str) -> Any:
    """A document as nested data, or None. One with a DOCTYPE, which alone can declare entities, is not taken."""
    if not _XML.match(text):
        return None
    try:
        return _element_data(ElementTree.fromstring(text), 0)
    except (ElementTree.ParseError, ValueError):
        return None


def _element_data(element: ElementTree.Element, depth: int) -> Any:
    """Tags in the midst of running text are part of that text, and no fields."""
    is_running = any(text and not text.isspace() for text in (element.text, *(child.tail for child in element)))
    if is_running and not len(element):
        return {**element.attrib, "": element.text} if element.attrib else element.text
    if is_running or depth > MAX_DEPTH // 2:
        return {
            "text": [" ".join((*each.attrib.values(), each.text or "", each.tail or "")) for each in element.iter()]
        }
    data: dict[str, list[Any]] = {name: [value] for name, value in element.attrib.items()}
    for child in element:
        data.setdefault(child.tag.rpartition("}")[2], []).append(_element_data(child, depth + 1))
    return data


def read_html(page: str) -> list[Record]:
    """The rows of a table that has headings are records; all else is prose. Empty if it is no page."""
    if not (page.startswith("<") and _HTML.search(page)):
        return []
    records, rest, header = [], [], list[str]()
    for part in _ROW.split(page):
        before, *cells = _CELL.split(part)
        values = [_without_markup(cell).strip() for cell in cells]
        if part.lstrip()[:3].lower() == "<th":
            header = values
        if part.lstrip()[:3].lower() == "<td" and len(values) == len(header):
            records.append(row(header, values))
        else:
            rest.append(_without_markup(" ".join([before, *cells])))
    return [*records, as_prose("\n\n".join(rest))]


def _without_markup(text: str) -> str:
    """The text of a page, with its links and hidden attributes in place."""

    def replace(tag: re.Match[str]) -> str:
        values = " ".join(double or single for double, single in _ATTRIBUTE.findall(tag[2]))
        return ("\n\n" if tag[1].lower() in _BLOCK_TAGS else " ") + values + " "

    return html.unescape(_TAG.sub(replace, text))
