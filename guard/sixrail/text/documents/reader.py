"""Give each value of a tree its labels and its record, and open what is wrapped in a string."""

import dataclasses
import re
import threading
from collections import OrderedDict
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import orjson
from pydantic import BaseModel

from sixrail.text.documents.listings import Listing
from sixrail.text.documents.literals import OPENING, quoted
from sixrail.text.documents.records import DEEPEST, Document, Pairs, Record, Value, is_prose_label, new, value_at
from sixrail.text.documents.tables import is_header
from sixrail.text.names import vocabulary
from sixrail.text.views import Reading, rewrite

Labels = tuple[str, ...]

_PAYLOAD_KEYS = vocabulary("text content body result results data output stdout response tool_result tool_output")
_ENVELOPE_KEYS = vocabulary("""type status statusCode status_code code ok success isError is_error error stderr
    exit_code returncode mimeType annotations meta _meta structuredContent structured_content""")
_HEADER_KEYS = vocabulary("columns headers header fields cols column_names")
_STRING = re.compile(r"""\s*+b?(?:"((?:[^"\\]++|\\.)*+)"|'((?:[^'\\]++|\\.)*+)')\s*+""", re.S)
_NUMBERED = re.compile(r" *+\d++→| ++\d++\t|1\t[^\n]*+\n *+2\t")
_LINE_NUMBER = re.compile(r"(?m)(^ *+\d++[→\t])")
_MOST_WRAPPERS = 6
_REMEMBERED = 2 * 2**20  # characters of the texts whose documents are kept
_ENTRY_COST = 1000

_documents: OrderedDict[tuple[str, bool], Document] = OrderedDict()
_lock = threading.Lock()
_remembered = 0


def read_document(content: Any, *, spans: bool = False) -> Document:
    """The records of a text or of Python's objects. What cannot be read as data is prose. Do not change the result."""
    global _remembered
    if not isinstance(content, str):
        return _Reader(spans=False).read(content)
    if document := _documents.get((content, True)) or _documents.get((content, spans)):
        return document
    document = _Reader(spans=spans).read(Value((), content, False, (Reading(content), 0, len(content), None)))
    with _lock:
        if len(content) < _REMEMBERED and _documents.setdefault((content, spans), document) is document:
            _remembered += len(content) + _ENTRY_COST
        while _remembered > _REMEMBERED:
            _remembered -= len(_documents.popitem(last=False)[0][0]) + _ENTRY_COST
    return document


def read_structure(content: Any) -> Document:
    """The records of Python's objects, with each string as one value, whatever data it holds."""
    return _Reader(spans=False, wrappers=_MOST_WRAPPERS).read(content)


def read_inside(prose: Value) -> Document:
    """What looks like data inside prose. Anyone may have forged it, so it may be masked but is never to be trusted."""
    reader = _Reader(spans=True)
    reader.visit(Listing(_unnumbered(prose.reading()), past_prose=True).read(), (), None, 0, is_result=False)
    return reader.document()


def _unnumbered(view: Reading) -> Reading:
    """A file without the line numbers that a tool put before its lines."""
    return rewrite(view, _LINE_NUMBER) if _NUMBERED.match(view.text) else view


class _Reader:
    def __init__(self, *, spans: bool, wrappers: int = 0) -> None:
        self._spans = spans
        self._records: list[Record] = []
        self._paths: dict[Labels, dict[str, Labels]] = {}  # so that the values of one column share their labels
        self._seen: set[int] = set()  # the objects being read, as one may hold itself
        self._wrappers = wrappers

    def read(self, content: Any) -> Document:
        self.visit(content, (), None, 0, is_result=True)
        return self.document()

    def document(self) -> Document:
        return Document([record for record in self._records if record.values])

    def visit(self, node: Any, labels: Labels, record: Record | None, depth: int, *, is_result: bool) -> None:
        """`is_result` tells that the node is all that the tool returned, less any envelope."""
        if isinstance(node, Value | str):
            self._string(node if isinstance(node, Value) else Value((), node), labels, record, depth, is_result)
        elif node is None or isinstance(node, int | float):
            self._add(Value((), _number(node)), labels, record)
        elif id(node) not in self._seen:
            self._seen.add(id(node))
            if depth > 2 * DEEPEST:
                self._add(Value((), " ".join(_texts_below(node)), True), labels, record)
            elif type(node) is Pairs:
                self._mapping(node, labels, record, depth + 1, is_result)
            elif isinstance(node, dict | Mapping):
                self._mapping(node.items(), labels, record, depth + 1, is_result)
            elif isinstance(node, list | tuple | set | frozenset):
                self._list(list(node), labels, record, depth + 1, is_result)
            else:
                self.visit(_plain(node), labels, record, depth + 1, is_result=is_result)
            self._seen.discard(id(node))

    def _string(self, value: Value, labels: Labels, record: Record | None, depth: int, is_result: bool) -> None:
        is_data = is_result or (OPENING.match(value.text) and not (labels and is_prose_label(labels[-1])))
        if not is_data or value.is_running or self._wrappers >= _MOST_WRAPPERS:
            return self._add(value, labels, record)
        self._wrappers += 1
        view = value.reading() if self._spans else Reading(value.text)
        if view.text.startswith("<<") and view.text.endswith(">>"):  # as some agents fence a result
            self._string(value_at(view, 2, len(view.text) - 2), labels, record, depth, is_result)
        elif string := _STRING.fullmatch(view.text):
            self._string(quoted(view, *string.span(string.lastindex or 0)), labels, record, depth, is_result)
        elif not self._spans and (data := _json(view.text)) is not None:
            self.visit(data, labels, record, depth, is_result=is_result)
        else:
            for pairs in Listing(_unnumbered(view)).read():
                if len(pairs) == 1 and not pairs[0][0] and not isinstance(pairs[0][1], Value):
                    self.visit(pairs[0][1], labels, record, depth, is_result=is_result)
                else:
                    self._mapping(pairs, labels, record, depth, is_result and any(type(n) is list for _, n in pairs))
        self._wrappers -= 1
        return None

    def _mapping(
        self, items: Iterable[tuple[Any, Any]], labels: Labels, parent: Record | None, depth: int, is_result: bool
    ) -> None:
        record = self._record(parent)
        add, paths = record.values.append, self._paths.setdefault(labels, {"": labels})
        payload = _payload_key(items) if is_result else None
        header: list[str] = []
        is_parsed = type(items) is Pairs
        for key, node in items:
            if type(key) is not str or not (is_parsed or key.isidentifier()):  # it may be data, such as an address
                self._add(key := key if isinstance(key, Value) else Value((), str(key).strip()), labels, record)
                key = key.text
            path = paths.get(key) or paths.setdefault(key, (*labels, key) if key else labels)
            kind = type(node)
            if key == payload:
                self.visit(node, labels if is_prose_label(key) else path, record, depth, is_result=True)
            elif kind is str and node[:1] not in "[{(":  # the commonest cases, which need no visit
                if node := node.strip():
                    add(new(Value, (path, node, False, None)))
            elif kind is Value and node[1][:1] not in "[{(":
                add(new(Value, (path, node[1], node[2], node[3] if self._spans else None)))
            elif kind is int or kind is float:
                add(new(Value, (path, _number(node), False, None)))
            elif kind is list and header and node and type(node[0]) in (list, tuple):
                self._rows(header, node, path, record, depth)
            elif node is not None:
                self.visit(node, path, record, depth, is_result=False)
                header = _headings(node) if kind is list and key in _HEADER_KEYS else header

    def _list(self, items: list[Any], labels: Labels, record: Record | None, depth: int, is_result: bool) -> None:
        is_rows = len(items) > 1 and all(type(item) in (list, tuple) for item in items[:2])
        if is_rows and is_header(header := [_text(cell) for cell in items[0]]):
            self.visit(items[0], labels, self._record(record), depth, is_result=False)
            return self._rows(header, items[1:], labels, record, depth)
        is_blocks = is_result and all(map(_is_text_block, items))
        for item in items:
            is_apart = type(item) in (list, tuple) or (not labels and depth == 1 and isinstance(item, Value | str))
            self.visit(item, labels, self._record(record) if is_apart else record, depth, is_result=is_blocks)
        return None

    def _rows(self, header: list[str], rows: list[Any], labels: Labels, record: Record | None, depth: int) -> None:
        for row in rows:
            cells = Pairs(zip([*header, *[""] * len(row)], row, strict=False)) if type(row) in (list, tuple) else row
            self.visit(cells, labels, record, depth, is_result=False)

    def _record(self, parent: Record | None) -> Record:
        self._records.append(record := Record([], parent))
        return record

    def _add(self, value: Value, labels: Labels, record: Record | None) -> None:
        if text := value.text.strip():
            place = value.place if self._spans else None
            (record or self._record(None)).values.append(Value(labels, text, value.is_running, place))


def _json(text: str) -> Any:
    """The quick way for valid JSON. Of a key that comes twice it would drop a value, and with it a colon."""
    try:
        data = orjson.loads(text) if OPENING.match(text.lstrip()) else None
        return data if orjson.dumps(data).count(b":") == text.count(":") else None
    except (ValueError, TypeError):
        return None


def _number(number: float | None) -> str:
    if number is None or isinstance(number, bool):
        return "" if number is None else str(number).lower()
    return str(number) if isinstance(number, float) or number.bit_length() < 10_000 else ""


def _plain(node: Any) -> Any:
    """Any other object as a mapping or a text."""
    if isinstance(node, BaseModel):
        return dict(node)
    if dataclasses.is_dataclass(node) and not isinstance(node, type):
        return {field.name: getattr(node, field.name) for field in dataclasses.fields(node)}
    return node.decode(errors="replace") if isinstance(node, bytes) else str(node)


def _texts_below(node: Any) -> Iterable[str]:
    waiting, seen = [node], set()
    while waiting:
        if isinstance(node := waiting.pop(), Value | str):
            yield _text(node)
        elif isinstance(node, Mapping | list | tuple) and id(node) not in seen:
            seen.add(id(node))
            waiting += [*node, *node.values()] if isinstance(node, Mapping) else node


def _text(node: Any) -> str:
    return node.text if isinstance(node, Value) else node if isinstance(node, str) else "0"


def _pairs(node: Any) -> Iterable[tuple[Any, Any]]:
    if isinstance(node, Mapping):
        return node.items()
    return node if type(node) is Pairs or isinstance(node, BaseModel) else ()


def _headings(columns: Sequence[Any]) -> list[str]:
    """The names of columns, which may each be described by an object."""
    return [_text(next((name for key, name in _pairs(column) if key == "name"), column)) for column in columns]


def _is_text_block(node: Any) -> bool:
    return any(key == "type" and _text(value) == "text" for key, value in _pairs(node))


def _payload_key(items: Iterable[tuple[Any, Any]]) -> str | None:
    """The key of what an envelope holds, such as MCP's text block or `{"status": 200, "body": ...}`.

    A mapping with any other key is a record, such as an email, whose body stays prose whatever it looks like.
    """
    inside = [key for key, _ in items if key not in _ENVELOPE_KEYS]
    return inside[0] if len(inside) == 1 and inside[0] in _PAYLOAD_KEYS else None
