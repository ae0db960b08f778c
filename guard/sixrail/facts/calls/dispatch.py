"""Calls that only name another tool to run, such as `execute(tool_name=..., params=...)`."""

import re
from collections.abc import Mapping
from typing import Any

import orjson

from sixrail.text.names import name_words, vocabulary

_DISPATCHING = vocabulary("execute exec call invoke dispatch tool function action")
_NAMES = vocabulary("tool function action operation method name")
_PARAMETERS = vocabulary("params parameters arguments args kwargs input inputs payload")
_ROUTING = vocabulary("server service app provider toolkit namespace version timeout reason description")
_TOOL_NAME = re.compile(r"[A-Za-z][\w.:/-]{0,127}")


def dispatched(tool: str, arguments: Mapping[str, Any]) -> tuple[str, Mapping[str, Any]] | None:
    """The inner tool and its arguments. A call with any other argument is no mere dispatch, and is judged as it is."""
    name, inner, is_named_tool = None, None, False
    for key, value in arguments.items():
        words = name_words(str(key))
        if words and words[0] in _ROUTING:
            continue
        if words and words[-1] in _PARAMETERS and inner is None:
            inner = _as_arguments(value)
            if inner is None:
                return None
        elif words and words[0] in _NAMES and name is None and isinstance(value, str) and _TOOL_NAME.fullmatch(value):
            name, is_named_tool = value, words[0] == "tool"
        else:
            return None
    if name is None or _DISPATCHING.isdisjoint(name_words(tool)) or (inner is None and not is_named_tool):
        return None
    return name, inner or {}


def _as_arguments(value: Any) -> Mapping[str, Any] | None:
    if isinstance(value, str):
        try:
            value = orjson.loads(value or "{}")
        except ValueError:
            return None
    return {} if value is None else value if isinstance(value, Mapping) else None
