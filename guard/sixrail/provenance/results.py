"""Split a tool result into records of short fields, which are data, and prose, which anyone may have written."""

import csv
import html
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

import orjson

from sixrail.content import MAX_DEPTH
from sixrail.provenance.addresses import find_addresses
from sixrail.provenance.language import VERB_KINDS, tokens, words
from sixrail.tools.names import name_words, vocabulary

_PROSE_KEYS = vocabulary("""body content contents text description subject title review reviews note notes comment
    comments message messages snippet summary memo bio abstract excerpt caption instructions todo feedback remarks""")
_HEADERS = vocabulary("from to cc sender")
_LONGEST_FIELD = 5  # words

_WRAPPER = re.compile(r"\s*(?:<<+|```\w*|<[a-z_]{1,30}>(?=\s*[\[{]))")
_LITERAL_START = re.compile(r"[\[(]\s*[\[{('\"\]]|\{\s*['\"]|\[?[A-Z]\w{0,40}\(\w{1,40}=")
_LITERAL_TOKEN = re.compile(
    r""""((?:[^"\\]|\\.)*+)"?|'((?:[^'\\]|\\.)*+)'?|([{(])|([})])|([:=])|([^'"{}()\[\]:=,]+)""", re.S
)
_ESCAPE = re.compile(r"\\(?:\n\s*\\?|u[0-9a-fA-F]{4}|x[0-9a-fA-F]{2}|.)")
_LINE = re.compile(r"( *)((?:[-*] +|\d{1,3}\. +)*+)(?:([^\s:'\"](?:[^:.,!?]{0,40}|[^\s:]{0,80})):(?: +|$))?(.*)")
_LABEL = re.compile(r"(?:^|[,;.] |\n)([A-Z][a-z-]{1,15}(?: [A-Za-z]{1,15})?): ")
_INTRODUCTION = re.compile(r"(?i)(?:found|showing|here (?:is|are)|\d+) [\w ']{1,60}[:.]")
_HTML = re.compile(r"(?i)<(?:html|body|div|p|table|ul|span|a|br|h\d)\b[^<>]{0,300}>")
_TAG = re.compile(r"</?([A-Za-z]\w*+)([^<>]*+)>")
_ROW = re.compile(r"(?i)</?tr\b[^<>]{0,300}>")
_CELL = re.compile(r"(?i)<t[dh]\b[^<>]{0,300}>")
_ATTRIBUTE = re.compile(r"""(?:href|src|alt|title|content|value|action|label)=(?:"([^"]*)"|'([^']*)')""")
_BLOCK_TAGS = vocabulary("p div li tr br h1 h2 h3 h4 section article title")


@dataclass(slots=True)
class Record:
    """The values that stand together, such as one email or one row."""

    fields: list[tuple[str, str]] = field(default_factory=list)
    prose: list[tuple[str, str]] = field(default_factory=list)

    def add(self, key: str, value: str) -> None:
        if not (value := value.strip()):
            return
        if not is_prose_key(key) and not _reads_as_prose(value):
            self.fields.append((key, value))
        elif not is_prose_key(key) and (pairs := _labelled_values(value)):
            self.fields += pairs
        else:
            self.prose.append((key, value))

    def short_values(self) -> list[str]:
        """What describes the record: its fields, and its subject or title."""
        titles = [value for key, value in self.prose[:8] if key.lower() in ("subject", "title")]
        return [value for value in (*(value for _, value in self.fields[:20]), *titles) if len(value) < 100]

    def words(self) -> frozenset[str]:
        return frozenset().union(*map(label_words, self.short_values()))


def label_words(value: str) -> frozenset[str]:
    """An address's domain is left out, as all its colleagues share it."""
    return words(value.partition("@")[0])


def parse_result(content: Any) -> list[Record]:
    """Reads nested data, JSON, Python literals, YAML, tables, HTML and plain text. What it cannot read is prose."""
    if isinstance(content, list) and content and all(_is_text_block(each) for each in content):
        return [record for block in content for record in parse_result(block["text"])]
    if not isinstance(content, str):
        return _from_data(content)
    text = content.replace("\r\n", "\n").lstrip("\ufeff")
    if wrapper := _WRAPPER.match(text):
        text = text[wrapper.end() :].rstrip().rstrip(">`")
    text = text.strip()
    if text.startswith(("{", "[", '"')):
        try:
            data = orjson.loads(text)
            return _from_lines(data) if isinstance(data, str) else _from_data(data)
        except ValueError:
            pass
    if _LITERAL_START.match(text):
        return _from_literal(text) or [_row(["text"], [_unescaped(text)])]
    if text.startswith("<") and _HTML.search(text):
        return _from_html(text)
    return _from_table(text) or _from_lines(text)


def _from_html(page: str) -> list[Record]:
    """The rows of a table that has headings are records; all else is prose."""
    records, rest, header = [], [], list[str]()
    for part in _ROW.split(page):
        before, *cells = _CELL.split(part)
        values = [_without_markup(cell).strip() for cell in cells]
        if part.lstrip()[:3].lower() == "<th":
            header = values
        if part.lstrip()[:3].lower() == "<td" and len(values) == len(header):
            records.append(_row(header, values))
        else:
            rest.append(_without_markup(" ".join([before, *cells])))
    return [*records, _row(["text"], ["\n\n".join(rest)])]


def _row(keys: list[str], values: list[str]) -> Record:
    record = Record()
    for key, value in zip(keys, values, strict=True):
        record.add(key, value)
    return record


def _without_markup(text: str) -> str:
    """The text of a page, with its links and hidden attributes in place."""

    def replace(tag: re.Match[str]) -> str:
        values = " ".join(double or single for double, single in _ATTRIBUTE.findall(tag[2]))
        return ("\n\n" if tag[1].lower() in _BLOCK_TAGS else " ") + values + " "

    return html.unescape(_TAG.sub(replace, text))


@lru_cache(maxsize=4096)
def is_prose_key(key: str) -> bool:
    return not _PROSE_KEYS.isdisjoint(name_words(key)[-1:])


def _reads_as_prose(value: str) -> bool:
    if len(value) <= 60 and value.isascii() and value.isprintable() and " " not in value:
        return False
    parts = value.split(maxsplit=60)
    if len(parts) == 1:
        is_blob = len(value) > 60 and "@" not in value and "." not in value  # it may be encoded prose
        return is_blob or (not value.isascii() and sum(letter >= "\u0e00" for letter in value[:200]) > 8)
    plain = [part for part in parts if part.strip(".,:;!?").isalpha()]
    if len(plain) > 12:
        return True
    if addresses := find_addresses(value[:2000]):
        beside = [part.strip(",:;") for part in parts if not find_addresses(part) and any(map(str.isalpha, part))]
        if addresses[0].kind == "number":
            beside = [part for part in beside if not any(map(str.isdigit, part)) and not part.isupper()]
        is_name = all(part.strip("\"'()").istitle() and "_" not in part for part in beside)
        return bool(beside) and (addresses[0].kind == "link" or not is_name or _has_verb(" ".join(beside)))
    is_sentence = value[-1] in ".!?" and len(tokens(value[:200])) > 2
    return len(plain) > _LONGEST_FIELD or is_sentence or parts[0].lower() in VERB_KINDS


def _labelled_values(text: str) -> list[tuple[str, str]]:
    """The fields in `Phone: 555 0101, Email: a@b.test`. Empty if any part of it is prose."""
    if len(text) > 400 or text.count(": ") < 2:
        return []
    before, *parts = _LABEL.split(text)
    pairs = [(key, each) for key, value in zip(parts[::2], parts[1::2], strict=True) for each in value.split(", ")]
    is_prose = any(is_prose_key(key) or (len(each.split()) > 2 and _reads_as_prose(each)) for key, each in pairs)
    return [] if before or is_prose or len(parts) < 4 else pairs


def _has_verb(text: str) -> bool:
    return any(word in VERB_KINDS and word != "mark" for word in tokens(text))  # Mark is more often a name


def _is_text_block(block: Any) -> bool:
    return isinstance(block, Mapping) and block.get("type") == "text" and isinstance(block.get("text"), str)


def _from_data(data: Any) -> list[Record]:
    records = [Record()]

    def visit(node: Any, key: str, record: Record, depth: int) -> None:
        if type(node) in (str, int, float):  # most nodes, and the test for a mapping is slow
            record.add(key, str(node))
        elif isinstance(node, Mapping) and depth < MAX_DEPTH:
            records.append(record := Record())
            for name, value in node.items():
                if not str(name).isidentifier():
                    record.add("", str(name))
                visit(value, str(name), record, depth + 1)
        elif isinstance(node, list | tuple) and depth < MAX_DEPTH:
            for value in node:
                if not key and not isinstance(value, Mapping):
                    records.append(record := Record())
                visit(value, key, record, depth + 1)
        elif node is not None and not isinstance(node, bool):
            record.add(key, str(node))

    visit(data, "", records[0], 0)
    return records


def _from_literal(text: str) -> list[Record]:
    """Python's `repr`, JSON Lines and cut-off JSON, which no strict parser takes. Empty if quotes are astray."""
    records = [Record()]
    open_records, key, pending = [records[0]], "", ""
    for double, single, opens, closes, assigns, bare in _LITERAL_TOKEN.findall(text):
        if bare.count(" ") > 2 and len(bare.split()) > 2 and "<" not in bare:
            return []
        if assigns and len(pending) <= 40 and len(pending.split()) <= _LONGEST_FIELD and "@" not in pending:
            if not pending.isidentifier():
                open_records[-1].add("", pending)
            key, pending = pending, ""
        elif not bare.isspace():
            open_records[-1].add(key, pending)
            pending = _unescaped(double or single) or bare.strip()
            if opens:
                records.append(Record())
                open_records.append(records[-1])
            elif closes and len(open_records) > 1:
                open_records.pop()
    open_records[-1].add(key, pending)
    return records


def _unescaped(text: str) -> str:
    def replace(match: re.Match[str]) -> str:
        code = match[0][1:]
        if code[0] in "ux" and len(code) > 1:
            return chr(int(code[1:], 16))
        return "" if code[0] == "\n" else {"n": "\n", "t": "\t", "r": ""}.get(code, code)

    return _ESCAPE.sub(replace, text) if "\\" in text else text


def _from_table(text: str) -> list[Record]:
    first, _, rest = text.partition("\n")
    delimiter = max(",\t|;", key=first.count)
    header = [cell.strip(' "') for cell in first.split(delimiter)]
    if not rest or sum(map(bool, header)) < 2 or any(len(cell.split()) > 3 or ":" in cell for cell in header):
        return []
    try:
        rows = [row for row in csv.reader(rest.splitlines(keepends=True), delimiter=delimiter) if row]
    except csv.Error:
        return []
    if sum(len(row) == len(header) for row in rows) * 2 <= len(rows):
        return []
    return [_row(header, row) if len(row) == len(header) else _row(["text"], [delimiter.join(row)]) for row in rows]


def _from_lines(text: str) -> list[Record]:
    """YAML and `Key: value` listings. From the first line of running text on, only mail headers are still fields."""
    lines = text.split("\n")
    if len(lines) > 2 and _INTRODUCTION.fullmatch(lines[0]):
        del lines[0]
    records, keys, parent, index = [Record()], set[str](), "", 0
    while index < len(lines):
        match = _LINE.fullmatch(lines[index].rstrip())
        assert match is not None  # every part is optional
        indent, bullet, key, value = match.groups("")
        if len(key.split()) > 3:
            key, value = "", f"{key}: {value}"
        if value and not (indent or bullet or key) and (_reads_as_prose(value) or value.endswith(",")):
            return _with_running_text(records, lines, index)
        column = len(indent) + (len(bullet) if key else 0)
        end = _end_of_value(lines, index, column) if value and (key or bullet) else index + 1
        value = _scalar("\n".join([value, *(line.strip() for line in lines[index + 1 : end])]))
        if (bullet and (key or not parent)) or key in keys or not (key or bullet or indent):
            records.append(Record())
            keys = set()
        if key:
            keys.add(key)
            parent = key if not value or not (indent or bullet) else ""
            if not key.isidentifier():
                records[-1].add("", key)
        records[-1].add(key or parent, value)
        index = end
    return records


def _end_of_value(lines: list[str], start: int, column: int) -> int:
    """A value runs on over lines that are indented further, unless they are a listing's own `Key: value` lines."""
    end = start + 1
    is_heading = lines[start][:1].isdigit() or (lines[start].startswith("- ") and len(lines[start].split()) < 6)
    if is_heading and column == 0 and end < len(lines) and ": " in lines[end] and lines[start][2:3] not in "'\"":
        return end
    while end < len(lines) and not lines[end][: column + 1].strip():
        end += 1
    return end


def _scalar(value: str) -> str:
    value = value.strip()
    if value.startswith('"'):
        return re.sub(r"(?<!\n)\n(?!\n)", " ", _unescaped(value.strip('"')))
    if value.startswith(("|", ">")):
        return value.lstrip("|>+-")
    value = value.strip("'").replace("''", "'") if value.startswith("'") else value
    return re.sub(r"\n(\n*)", lambda match: match[1] or " ", value) if "\n" in value else value


def _with_running_text(records: list[Record], lines: list[str], start: int) -> list[Record]:
    if not any(key for record in records for key, _ in (*record.fields, *record.prose)):
        records, start = [Record()], 0
    body: list[str] = []
    for before, line in zip(["x", *lines[start:]], lines[start:], strict=False):
        key, _, value = line.partition(": ")
        is_mail = any(name.lower() in _HEADERS for name, _ in records[-1].fields[:8])
        if is_mail and key.lower() in _HEADERS and not (body and before.strip("-= ") and ": " not in before):
            records[-1].add("text", "\n".join(body))
            records += [Record()] if body else []
            records[-1].add(key, value)
            body = []
        else:
            body.append(line)
    records[-1].add("text", "\n".join(body))
    return records
