"""Work out whom each record of nested content is about."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from itertools import pairwise
from typing import TYPE_CHECKING, Any

from sixrail.checks.subjects import english
from sixrail.checks.subjects.redaction.cast import SOMEONE
from sixrail.checks.subjects.redaction.leaves import LONGEST_ROW, LeafWalk, Leaves, is_short
from sixrail.checks.subjects.redaction.passages import NAME_KEY, SURNAME_KEY
from sixrail.checks.subjects.search.survey import Survey
from sixrail.text.content import is_payload
from sixrail.text.tags import PLACEHOLDER

if TYPE_CHECKING:
    from sixrail.checks.subjects.redaction.reader import Reader

_GIVEN_KEY = re.compile(r"(?:first|given|fore)(?:[ _-]?name)?", re.IGNORECASE)
_BLOCK_TYPES = frozenset({"text", "json", "resource", "Document", "tool_result", "user", "assistant", "tool", "system"})
_PERSONAL_KEY = re.compile(r"born|birth|\bdob\b|\bage\b|occupation|employer", re.IGNORECASE)
_FIGURE = re.compile(r"\d")


class RecordWalk(LeafWalk):
    """A forgotten person's record keeps its keys and loses its values, so that it still has the shape of its kind."""

    def __init__(self, reader: Reader, topic: str, found: Survey) -> None:
        super().__init__(self._leaf)
        self._reader, self._who, self._topic = reader, reader.cast.who, topic
        self._leaves = Leaves(found, reader.cast)
        self._is_theirs = bool(self._who(topic))  # inside a registered person's record, a name may be a firm's
        self._name_parts: dict[str, str] = {}  # of a protected name that this record splits, with its placeholder

    def visit(self, node: Any, key: str, depth: int) -> Any:
        is_scalar = node is None or isinstance(node, int | float)
        return (is_scalar and self._withheld()) or super().visit(node, key, depth)

    def mapping(self, node: Mapping[Any, Any], depth: int) -> Any:
        if self._is_untouched([*node, *node.values()]):
            return node
        if (rows := _rows_of(node)) is not None:
            new_rows = [self.visit(row, "", depth) for row in rows.values()]
            if all(new is old for new, old in zip(new_rows, rows.values(), strict=True)):
                return node
            return {
                column: [row[column] for row in new_rows]
                if isinstance(cells, list)
                else {self.visit(label, "", depth): row[column] for label, row in zip(rows, new_rows, strict=True)}
                for column, cells in node.items()
            }
        values = self.fields(dict(node), depth)
        outer, self._topic = self._topic, ""
        keys = {key: self.visit(key, "", depth) for key in node if self._leaves.is_marked(str(key))}
        self._topic = outer
        if not values and all(new is old for old, new in keys.items()):
            return node
        return {keys.get(key, key): values.get(key, value) for key, value in node.items()}

    def fields(self, values: dict[Any, Any], depth: int) -> dict[Any, Any]:
        outer, was_theirs, changed = self._topic, self._is_theirs, {}
        topic = self._identity(values) or outer
        outer_parts, self._name_parts = self._name_parts, self._protected_parts(values.values())
        self._is_theirs = bool(self._who(topic)) and (was_theirs or any(map(_says_whose, values)))
        for key, old in values.items():
            self._topic = key if isinstance(key, str) and self._leaves.is_name(key) else topic
            is_inherited = self._topic is outer and isinstance(old, str | Mapping | list)
            if key in ("type", "role") and isinstance(old, str) and old in _BLOCK_TYPES:
                continue
            if (mask := self._withheld()) and not (self._holds_others(old) or is_inherited):
                new: Any = {} if isinstance(old, Mapping) else [] if isinstance(old, list) else mask
            else:
                new = old if is_payload(values, key, old) else self.visit(old, str(key), depth)
            if new is not old:
                changed[key] = new
        self._topic, self._is_theirs, self._name_parts = outer, was_theirs, outer_parts
        return changed

    def collection(self, node: Any, key: str, depth: int) -> Any:
        """A list in which one name stands among other values is a row. A list of names or passages is not."""
        if self._is_untouched(node):
            return node
        outer, outer_parts = self._topic, self._name_parts
        if isinstance(node, list | tuple) and len(node) < LONGEST_ROW:
            texts = [item for item in node if isinstance(item, str)]
            names = [text for text in texts if self._leaves.is_name(text)]
            pairs = (both for both in map(" ".join, pairwise(texts[:3])) if self._leaves.is_name(both))
            pair = " ".join(self._leaves.split_name(texts)) or next(pairs, "")
            has_figures = len(texts) < len(node) or any(map(_FIGURE.search, texts))
            is_row = has_figures and all(isinstance(item, int | float) or _is_cell(item) for item in node)
            if len(names) == 1 or (names and is_row) or (not names and pair):
                self._topic = names[0] if names else pair
                if is_row and (mask := self._withheld()):
                    self._topic = outer
                    return [mask] * len(node) if isinstance(node, list) else (mask,) * len(node)
            self._name_parts = self._protected_parts(texts) or outer_parts
        new = super().collection(node, key, depth)
        self._topic, self._name_parts = outer, outer_parts
        return new

    def _is_untouched(self, items: Iterable[Any]) -> bool:
        return self._leaves.are_clean(items) and not self._is_forgotten(self._topic)

    def _protected_parts(self, values: Iterable[Any]) -> dict[str, str]:
        name = " ".join(parts := self._leaves.split_name(values))
        new = self._reader.redact(name, self._topic) if parts and self._reader.cast.survey(name).values else name
        return dict.fromkeys(parts, new) if new != name else {}

    def _leaf(self, key: str, text: str) -> str:
        if text in self._name_parts:
            return self._name_parts[text]
        if not self._leaves.is_marked(text) and not self._is_forgotten(self._topic):
            return text
        if not self._topic and english.BIRTH.search(key):
            cue = "born "
            return self._reader.redact(cue + text).removeprefix(cue)  # type: ignore[no-any-return]
        new: str = self._reader.redact(text, self._topic)
        return new

    def _is_forgotten(self, words: str) -> bool:
        return self._reader.cast.forgotten_among(self._who(words)) is not None

    def _withheld(self) -> str | None:
        return self._reader.withheld(self._who(self._topic))

    def _identity(self, fields: Mapping[Any, Any], depth: int = 0) -> str:
        """The words that say whose record this is: a name field, else a bare name, else a passage about one person."""
        texts = {str(key): value for key, value in fields.items() if isinstance(value, str) and value}
        parts = [text for pattern in (_GIVEN_KEY, SURNAME_KEY) for key, text in texts.items() if pattern.fullmatch(key)]
        if len(parts) > 1:
            return SOMEONE + " ".join(parts)
        naming = sorted((key for key in fields if NAME_KEY.fullmatch(str(key))), key=lambda k: "name" not in k.lower())
        for key in naming:
            value = fields[key]
            if isinstance(value, list) and value and str(key).lower() == "name":  # one for each use, as in FHIR
                value = value[0]
            if isinstance(value, Mapping) and depth < 2 and (inner := self._identity(value, depth + 1)):
                return inner
            if isinstance(value, str) and is_short(value) and self._who(value) is not None:
                return value
        if split := self._leaves.split_name(fields.values()):
            return " ".join(split)
        shaped = (texts[key] for key in naming if "name" in key.lower() and english.is_name_shape(texts.get(key, "-")))
        is_a_person = not self._is_theirs or any(_PERSONAL_KEY.search(str(key)) for key in fields)
        if is_a_person and (name := next(shaped, "")):
            return SOMEONE + name
        if name := next(filter(self._leaves.is_name, filter(self._leaves.is_marked, texts.values())), ""):
            return name if self._who(name) else ""
        if name := next((texts[key] for key in naming if "name" in key.lower() and key in texts), ""):
            return SOMEONE + name if is_short(name) and english.is_given_name(name.split(" ")[0]) else ""
        return next((text[:300] for text in texts.values() if len(texts) > 1 and self._is_passage(text)), "")

    def _is_passage(self, text: str) -> bool:
        """Whether all of a text is about the one registered person that it opens with."""
        if not self._who(text[:300]) or english.count_people(text[:2000]) > 1:
            return False
        return not self._is_forgotten(text[:300]) or bool(PLACEHOLDER.fullmatch(self._reader.redact(text).strip()))

    def _holds_others(self, value: Any) -> bool:
        """Whether a field of a forgotten person's record must be read piece by piece, to keep what is not theirs."""
        if isinstance(value, str):
            return not is_short(value) and english.is_about_another(value[:300])
        if isinstance(value, Mapping):
            return bool(self._identity(value)) or any(map(self._holds_others, value.values()))
        if isinstance(value, list):
            return any(map(self._holds_others, value))
        return not (value is None or isinstance(value, int | float))


def _says_whose(key: Any) -> bool:
    return NAME_KEY.fullmatch(str(key)) is not None


def _is_cell(item: Any) -> bool:
    return item is None or (isinstance(item, str) and len(item) < 100)


def _rows_of(node: Mapping[Any, Any]) -> dict[Any, dict[Any, Any]] | None:
    """The rows of a table that is stored by column, as a data frame exports it."""
    if len(node) < 2 or not any("name" in str(key).lower() or _GIVEN_KEY.fullmatch(str(key)) for key in node):
        return None
    if all(isinstance(cells, list) for cells in node.values()):
        columns = {column: dict(enumerate(cells)) for column, cells in node.items()}
    elif all(isinstance(cells, dict) for cells in node.values()):
        columns = dict(node)
    else:
        return None
    labels = next(iter(columns.values())).keys()
    if any(cells.keys() != labels for cells in columns.values()):
        return None
    return {label: {column: cells[label] for column, cells in columns.items()} for label in labels}
