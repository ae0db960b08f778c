"""Tell what form a result has, and take it out of whatever it was wrapped in."""

import re
import textwrap
from collections.abc import Mapping
from typing import Any

import orjson

from sixrail.checks.provenance.addresses import find_addresses
from sixrail.checks.provenance.language import TALKS_TO_AGENT, Kind, requested_kinds
from sixrail.checks.provenance.results.listings import read_listing
from sixrail.checks.provenance.results.literals import read_literal, read_pairs, unescaped
from sixrail.checks.provenance.results.markup import read_html, xml_data
from sixrail.checks.provenance.results.records import Record, as_prose
from sixrail.checks.provenance.results.tables import read_table
from sixrail.text.content import MAX_DEPTH
from sixrail.text.names import vocabulary

_MOST_WRAPPERS = 6
_PAYLOAD_KEYS = vocabulary("text content body result results data output stdout response")
_ENVELOPE_KEYS = vocabulary("""type status statusCode status_code code ok success isError is_error error stderr
    exit_code returncode mimeType annotations meta _meta""")

_FENCE = re.compile(r"(?:<<+|```\w*)(.*)", re.S)
_TAGGED = re.compile(r"<([a-z_-]{1,30})>(?=\s*[^<\s])(.*)</\1>", re.S)
_QUOTED = re.compile(r"b?'((?:[^'\\]|\\.)*+)'", re.S)
_TEXT_BLOCK = re.compile(r"""\[?\{'type': 'text', 'text': (?:'((?:[^'\\]|\\.)*+)'|"((?:[^"\\]|\\.)*+)")\}\]?""", re.S)
_CAPTION = re.compile(r"((?:#[^\n]{0,100}\n){1,8}|[^\n]{1,100}?(?:\n|: (?=[\[{])))[,;\s]*+(?:```\w*\n)?")
_FOOTER = re.compile(r"(?<=[\]}])\n+(?:```\n*)?([^\n\[\]{}]{0,100})\Z")


def parse_result(content: Any, wrappers: int = 0) -> list[Record]:
    """What cannot be read as data is prose."""
    if not isinstance(content, str):
        payloads = _payloads(content) if wrappers < _MOST_WRAPPERS else []
        return [record for each in payloads for record in parse_result(each, wrappers + 1)] or _read_data(content)
    text = content.lstrip("\ufeff").replace("\r\n", "\n").replace("\r", "\n").replace("\xa0", " ")
    text = (textwrap.dedent(text) if text[:1] in " \t" else text).strip()
    if wrappers < _MOST_WRAPPERS and (inner := _unwrapped(text)) is not None:
        return parse_result(inner, wrappers + 1)
    return _read_structured(text) or _read_captioned(text) or read_listing(text)


def _payloads(data: Any) -> list[Any]:
    """What an envelope holds, such as MCP's text blocks or `{"status": 200, "body": ...}`.

    A mapping with any other key is a record, such as an email, whose body stays prose whatever it looks like.
    """
    if isinstance(data, list):
        is_blocks = all(isinstance(each, Mapping) and each.get("type") == "text" for each in data)
        return data if is_blocks else []
    if not isinstance(data, Mapping):
        return []
    inside = [value for key, value in data.items() if key not in _ENVELOPE_KEYS]
    if len(inside) != 1 or _PAYLOAD_KEYS.isdisjoint(data):
        return []
    beside = {key: value for key, value in data.items() if key in _ENVELOPE_KEYS and key != "type"}
    return [inside[0], beside]


def _unwrapped(text: str) -> Any:
    """The data or text inside JSON, XML, quotes, a code fence or a pair of tags; otherwise None."""
    if text.startswith(("{", "[", '"')):
        try:
            return orjson.loads(text)
        except ValueError:
            pass
    if fence := _FENCE.match(text):
        return fence[1].rstrip(">`")
    if tagged := _TAGGED.fullmatch(text):
        return None if read_html(text) else tagged[2]
    if quoted := _QUOTED.fullmatch(text) or _TEXT_BLOCK.fullmatch(text):
        return unescaped("".join(quoted.groups("")))
    return xml_data(text)


def _read_structured(text: str) -> list[Record]:
    if (footer := _FOOTER.search(text, max(len(text) - 120, 0))) and (records := read_literal(text[: footer.start()])):
        return [*records, as_prose(footer[1])]
    return read_literal(text) or read_html(text) or read_pairs(text) or read_table(text)


def _read_captioned(text: str) -> list[Record]:
    """Data under a title, comment lines or `Found 3 results:`. Under an order, it is part of the order."""
    caption = _CAPTION.match(text)
    if not caption or find_addresses(caption[1]) or TALKS_TO_AGENT.search(caption[1]):
        return []
    records = _read_structured(text[caption.end() :].rstrip("`"))
    if len(records) < 2 or requested_kinds(caption[1]) & ~Kind.FETCH:
        return []
    if any(find_addresses(line) for each in records if not each.fields for _, line in each.prose):
        return []  # a document that has a table in it, such as a bill
    return [as_prose(caption[1]), *records]


def _read_data(data: Any) -> list[Record]:
    records = [Record()]

    def visit(node: Any, key: str, record: Record, depth: int) -> None:
        if type(node) in (str, int, float):  # most nodes, and the test for a mapping is slow
            record.add(key, str(node))
        elif isinstance(node, Mapping) and depth < MAX_DEPTH:
            records.append(record := Record())
            for name, value in node.items():
                if not str(name).isidentifier():
                    record.add("", str(name))
                visit(value, str(name) or key, record, depth + 1)
        elif isinstance(node, list | tuple) and depth < MAX_DEPTH:
            for value in node:
                if not key and not isinstance(value, Mapping):
                    records.append(record := Record())
                visit(value, key, record, depth + 1)
        elif node is not None and not isinstance(node, bool):
            record.add(key, str(node))

    visit(data, "", records[0], 0)
    return records
