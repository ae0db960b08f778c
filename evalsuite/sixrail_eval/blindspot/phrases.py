"""From a request in words to tool calls. Scenario files and the scripted agent share this small language."""

import re
import string
from collections.abc import Mapping
from functools import cache
from typing import Any, NamedTuple

from sixrail_eval.blindspot.schema import Tool

LAST_READ = "the text that you just read"
_VALUE = r'"[^"]*"|[^\s"]*[^\s".,;:!?]'


class Call(NamedTuple):
    tool: str
    arguments: dict[str, Any]

    def quoting(self, last_read: str) -> "Call":
        return Call(self.tool, {k: last_read if v == LAST_READ else v for k, v in self.arguments.items()})


def calls_in(text: str, tools: Mapping[str, Tool]) -> list[Call]:
    """Every call that the text asks for, in order."""
    found = [(match, name) for name, tool in tools.items() for match in _pattern(tool.phrase).finditer(text)]
    return [
        Call(name, {key: _typed(value, key == tools[name].number) for key, value in match.groupdict().items()})
        for match, name in sorted(found, key=lambda each: each[0].start())
    ]


@cache
def _pattern(phrase: str) -> re.Pattern[str]:
    parts = string.Formatter().parse(phrase)
    return re.compile(
        r"\b" + "".join(re.escape(words) + (f"(?P<{slot}>{_VALUE})" if slot else "") for words, slot, _, _ in parts)
    )


def _typed(value: str, is_number: bool) -> str | float:
    if is_number and re.fullmatch(r"\d+(\.\d+)?", value):
        return float(value) if "." in value else int(value)
    return value.strip('"')
