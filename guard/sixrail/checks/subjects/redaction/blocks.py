"""Cut a text at its blank lines, so that a stream can finish one block at a time, and find the JSON in it."""

import ast
import json
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, NamedTuple

from sixrail.checks.subjects.search.words import BLANK_LINE

OPENER = re.compile(r"""\{\s{0,200}["']|\[\s{0,200}[\[{("']""")

_UNDECIDED = r"\[\s{0,200}\Z|\{\s{0,200}\Z"  # in a stream, this bracket may yet open a literal
_BLOCK_MARK = re.compile(f'{BLANK_LINE.pattern}|{OPENER.pattern}|{_UNDECIDED}|(?<=[^"\'][,;\t])"')
_QUOTED_CELL = re.compile(r'"(?:[^"]|""){0,2000}+(?:"|\Z)')
_TO_A_BRACKET = re.compile(r"""(?:[^][{}"']++|"(?:[^"\\\n]++|\\.)*+"?|(?<!\w)'(?:[^'\\\n]++|\\.)*+'?|')*+([][{}])""")
_INDENT = re.compile(r"\n( +)")


class Literal(NamedTuple):
    """JSON or a Python literal inside a text."""

    start: int
    end: int
    data: Any
    is_json: bool

    def written(self, data: Any, text: str) -> str:
        """Other data in the same layout."""
        indent = _INDENT.search(text, self.start, self.end)
        return (
            json.dumps(data, ensure_ascii=False, indent=indent[1] if indent else None) if self.is_json else repr(data)
        )


def block_spans(text: str) -> Iterator[tuple[int, int]]:
    start = 0
    while start < len(text):
        end = block_end(text, start) or len(text)
        yield start, end
        start = end


def block_end(text: str, start: int) -> int | None:
    """The end of the first blank line that is outside brackets, and outside a table's quoted cell."""
    while mark := _BLOCK_MARK.search(text, start):
        if mark[0][0] == "\n":
            return mark.end()
        if mark[0] == '"':
            cell = _QUOTED_CELL.match(text, mark.start())
            start = cell.end() if cell else mark.end()
            continue
        spans = _closed(text, mark.start())
        if not spans or spans[0][0] != mark.start():
            break
        start = spans[0][1]
    return None


def literals(text: str) -> Iterator[Literal]:
    """The outermost ones. Of JSON that was cut short, the parts that are complete."""
    place = 0
    while opener := OPENER.search(text, place):
        spans = _closed(text, opener.start())
        for start, end in spans:
            for parser in (json.loads, ast.literal_eval):
                with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
                    yield Literal(start, end, parser(text[start:end]), parser is json.loads)
                    break
        if not spans or spans[0][0] != opener.start():
            return
        place = spans[0][1]


def _closed(text: str, start: int) -> list[tuple[int, int]]:
    """The span of the bracket at `start`; if it never closes, those of the outermost brackets that do."""
    opened: list[int] = []
    spans: list[tuple[int, int]] = []
    while bracket := _TO_A_BRACKET.match(text, start):
        start = bracket.end()
        if bracket[1] in "[{":
            opened.append(start - 1)
        else:
            first = opened.pop()
            while spans and spans[-1][0] > first:
                spans.pop()
            spans.append((first, start))
            if not opened:
                break
    return spans
