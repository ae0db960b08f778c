"""Take protected values and forgotten people out of a text, or out of nested content."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from sixrail.checks.subjects import wording
from sixrail.checks.subjects.blocks import OPENER, blocks
from sixrail.checks.subjects.index import Index, Match
from sixrail.checks.subjects.passages import Passages, Unit
from sixrail.checks.subjects.search import Owners, Search, first_forgotten, within
from sixrail.masking.vault import keyed_name
from sixrail.state.transactions import State
from sixrail.text.content import Walk, is_payload
from sixrail.text.views import Excerpt, Reading

PROTECTED, FORGOTTEN = "protected", "forgotten"
_STRING = re.compile(r'(?s)"((?:[^"\\]++|\\.)*+)"')
_ESCAPE = re.compile(r'\\(["\\])')
_NO_STRING = re.compile(r"(?:-?\d[\d.eE+-]*|[Tt]rue|[Ff]alse)\s*(?:[],})]|\Z)")
_AFTER_A_STRING = re.compile(r"\s*[]:,})]")
_FOLLOWS_ON = re.compile(r"[ \t\r]*+\n?[ \t*-]*")

Edit = tuple[int, int, str]


class Redactor:
    """Reads one piece of content. `topic` is whom it is about unless it says otherwise; `last` is who "he" is."""

    def __init__(self, state: State, indexes: Sequence[Index], topic: Owners = None, last: Owners = None) -> None:
        self.rules: set[str] = set()  # those that took something out
        self._state, self._indexes, self._people = state, indexes, {*(topic or ()), *(last or ())}
        self._passages = Passages(topic, last)
        self._unsettled: list[tuple[Search, int, int, list[Unit]]] = []

    def redact(self, content: Any, search: Search) -> Any:
        """`search` is of `as_text(content)`. Content that holds nothing is returned itself."""
        text = search.text
        if self._needs_owners(search):
            spans = blocks(text) if isinstance(content, str) else [(0, len(text))]
            new = "".join([*(self.block(search, *span) for span in spans), self.rest()])
        else:
            masked = (each for each in search.evident if not each.common)
            new = _spliced(text, 0, len(text), [(*each[:2], self._mask(PROTECTED, each.canonical)) for each in masked])
        if new == text or isinstance(content, str):
            return content if new == text else new
        leaves = _STRING.findall(new)
        if len(leaves) != len(_STRING.findall(text)):
            raise ValueError("the content lost its shape")
        return _AsJson(_ESCAPE.sub(r"\1", leaf) for leaf in leaves).visit([content], "", -1)[0]

    def block(self, search: Search, start: int, end: int) -> str:
        """The text that is now settled. Facts that come before any name wait for the next block, or for `rest`."""
        units = self._passages.read(search, Excerpt(Reading(search.text), start, end))
        self._unsettled.append((search, start, end, sorted(units, key=lambda unit: unit.start)))
        return "" if self._passages.waiting else self.rest()

    def rest(self) -> str:
        settled, self._unsettled = self._unsettled, []
        return "".join(_spliced(each[0].text, *each[1:3], self._edits(*each)) for each in settled)

    def _needs_owners(self, search: Search) -> bool:
        """Whether it makes any difference whom each passage is about, or what is in quotes."""
        people = self._people.union(each.canonical for each in (*search.names, *search.halves))
        if first_forgotten(frozenset(people), self._indexes) or any(each.role == "value" for each in search.halves):
            return True
        if any(not each.common for each in search.evident) and OPENER.search(search.text):
            return True
        if any(each.role == "date" for each in search.evident) and wording.says("birth", search.text):
            return True
        keys = {key for name in people for index in self._indexes for key in index.common_values.all(name)}
        return bool(keys) and any(each.common in keys for each in search.values)

    def _edits(self, search: Search, start: int, end: int, units: list[Unit]) -> Iterator[Edit]:
        for unit in units:
            if person := first_forgotten(unit.owners, self._indexes):
                yield _in_unit(search.text, unit, (unit.start, unit.end, self._mask(FORGOTTEN, person)), start)
        for name in within(search.names, start, end):
            if name.role == "forgotten" and not within(units, name.start, name.end):  # in a key or a tag
                yield name.start, name.end, self._mask(FORGOTTEN, name.canonical)
        for value in within(search.values, start, end):
            around = within(units, value.start, value.end)
            near = search.text[max(start, value.start - 60) : min(end, value.end + 30)]
            if value.common and not any(self._concerns_its_subject(value, unit, near) for unit in around):
                continue
            mask = self._mask(PROTECTED, value.canonical)
            if not any(unit.in_literal for unit in around):
                yield value.start, value.end, mask
            for unit in (each for each in around if each.in_literal):
                yield _in_unit(search.text, unit, (max(value.start, unit.start), min(value.end, unit.end), mask), start)

    def _concerns_its_subject(self, value: Match, unit: Unit, near: str) -> bool:
        """In a passage about nobody, a value is taken for the last person's, and a date of birth for its subject's."""
        if unit.owners is None and value.role == "date" and wording.says("birth", f"{unit.label} {near}"):
            return True
        owners = unit.after if unit.owners is None else unit.owners
        return any(value.common in index.common_values.all(name) for name in owners or () for index in self._indexes)

    def _mask(self, rule: str, canonical: str) -> str:
        self.rules.add(rule)
        return placeholder(self._state, canonical)


def placeholder(state: State, canonical: str) -> str:
    return f"<{keyed_name(state, 'protected', canonical)}>"


def as_text(content: Any) -> str:
    if isinstance(content, str):
        return content
    (walk := _AsJson(())).visit([content], "", -1)
    return "".join(walk.parts)


class _AsJson(Walk):
    """Writes content much like JSON, with each key and value in quotes, and replaces these in turn by `leaves`."""

    def __init__(self, leaves: Iterable[str]) -> None:
        super().__init__(self._leaf)
        self.parts: list[str] = []
        self._leaves = iter(leaves)

    def _leaf(self, key: str, text: str) -> str:
        self.parts += '"', text.replace("\\", "\\\\").replace('"', '\\"'), '", '
        return next(self._leaves, text)

    def visit(self, node: Any, key: str, depth: int) -> Any:
        if node is None or isinstance(node, int | float):
            return self.text(node, key, str(node).removesuffix(".0"))
        return super().visit(node, key, depth)

    def collection(self, node: Any, key: str, depth: int) -> Any:
        self.parts.append("[")
        new = super().collection(node, key, depth)
        self.parts.append("], ")
        return new

    def mapping(self, node: Mapping[Any, Any], depth: int) -> Any:
        pairs = self._pairs(node, depth)
        return node if all(a is b[0] and node[a] is b[1] for a, b in zip(node, pairs, strict=True)) else dict(pairs)

    def fields(self, values: dict[str, Any], depth: int) -> dict[str, Any]:
        pairs = zip(values.items(), self._pairs(values, depth), strict=True)
        return {name: new for (name, old), (_, new) in pairs if new is not old}

    def _pairs(self, node: Mapping[Any, Any], depth: int) -> list[tuple[Any, Any]]:
        self.parts.append("{")
        pairs = []
        for key, value in node.items():
            if not is_payload(node, key, value):
                key, self.parts[-1] = self.text(key, "", str(key)), '": '
                value = self.visit(value, "", depth)
            pairs.append((key, value))
        self.parts.append("}, ")
        return pairs


def _in_unit(text: str, unit: Unit, edit: Edit, block_start: int) -> Edit:
    """A number in a literal becomes a string, in the quotes that closed the string before it."""
    is_bare = unit.in_literal and text[unit.start - 1] not in "\"'" and _NO_STRING.match(text, unit.start)
    if not is_bare:
        return edit
    place = text.rfind('"', block_start, unit.start)
    place = max(place, text.rfind("'", max(place, block_start), unit.start))
    escapes = len(before := text[max(0, place - 8) : place]) - len(before.rstrip("\\"))  # if it is inside a string
    quote = text[place - escapes * (escapes % 2) : place + 1] if _AFTER_A_STRING.match(text, place + 1) else ""
    quote = '"' if place < 0 else quote
    return unit.start, unit.end, quote + edit[2] + quote


def _spliced(text: str, start: int, end: int, edits: Iterable[Edit]) -> str:
    """Where edits overlap, the first and longest stands for them all. So does one for sentences that follow on."""
    parts: list[str] = []
    for first, last, new in sorted(edits, key=lambda edit: (edit[0], -edit[1])):
        follows_on = parts[-1:] == [new] and _FOLLOWS_ON.fullmatch(text, start, max(start, first))
        if first >= start and not follows_on:
            parts += text[start:first], new
        start = max(start, last)
    return "".join([*parts, text[start:end]])
