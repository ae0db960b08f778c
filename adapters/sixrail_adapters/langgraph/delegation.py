"""Tell from a tool's code whether it should keep placeholders: it writes the graph's state, or runs a sub-agent."""

import dis
import inspect
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache, partial
from itertools import islice
from types import CodeType, FunctionType, MethodType, ModuleType
from typing import Any

from langchain_core.runnables import RunnableLambda, RunnableSequence
from langchain_core.runnables.base import RunnableBindingBase
from langchain_core.tools import BaseTool
from langgraph.pregel.protocol import PregelProtocol

from sixrail_adapters.langgraph.internals import ModelShell
from sixrail_adapters.langgraph.runnables import models_in

_COMMAND = re.compile(r"(?:<class ')?[\w.]*\bCommand\b")
_RUNS = frozenset({"invoke", "ainvoke", "stream", "astream", "batch", "abatch", "astream_events"})
_DEPTH = 5
_MOST = 64  # objects, after which no more are followed
_WIDTH = 32  # items of a container


def keeps_placeholders(tool: BaseTool) -> bool:
    functions = [getattr(tool, name, None) for name in ("func", "coroutine")]
    functions = [inspect.unwrap(each) for each in functions if each] or [tool._run]
    if any(_COMMAND.match(str(getattr(each, "__annotations__", {}).get("return"))) for each in functions):
        return True
    named = [*vars(tool).values(), *(value for function in functions for value in _named_in(function))]
    return any(map(_delegates, named)) or _reaches_delegate(functions)


def _delegates(value: Any) -> bool:
    return isinstance(value, PregelProtocol) or any(not isinstance(model, ModelShell) for model in models_in(value))


def _reaches_delegate(functions: list[Any]) -> bool:
    """Follow helpers, containers and the attributes that the code names. Some of that code must run a runnable."""
    names: set[str] = set()
    seen = {id(value): value for value in functions}
    for _ in range(_DEPTH):
        names.update(name for value in seen.values() for code in _codes(value) for name in code.co_names)
        parts = [part for value in seen.values() for part in _parts(value, names) if part is not None]
        new = {id(part): part for part in parts if id(part) not in seen}
        if not new or len(seen) > _MOST:
            break
        seen |= new
    return not _RUNS.isdisjoint(names) and any(map(_delegates, seen.values()))


def _parts(value: Any, names: set[str]) -> list[Any]:
    if isinstance(value, FunctionType):
        return [*_named_in(value), *(value.__defaults__ or ())]
    if isinstance(value, MethodType):
        names.add(value.__name__)
        return [value.__func__, value.__self__]
    if isinstance(value, partial):
        return [value.func, *value.args, *value.keywords.values()]
    if isinstance(value, dict | list | tuple):
        return list(islice(value.values() if isinstance(value, dict) else value, _WIDTH))
    if isinstance(value, RunnableSequence):
        return list(value.steps)
    if isinstance(value, RunnableBindingBase | RunnableLambda):
        return [getattr(value, name, None) for name in ("bound", "func", "afunc")]
    if isinstance(value, ModuleType):
        return [part for name in names if _delegates(part := vars(value).get(name))]
    if isinstance(value, PregelProtocol | ModelShell | str | bytes | int | float):
        return []
    holders = (*type(value).__mro__, *(value.__mro__ if isinstance(value, type) else ()))
    present = {name for holder in holders for name in names & vars(holder).keys()}
    with suppress(AttributeError):  # past any `__getattr__`, which could run code or raise
        present |= names & object.__getattribute__(value, "__dict__").keys()
    return [inspect.getattr_static(value, name, None) for name in present]


def _codes(function: Any) -> Iterator[CodeType]:
    """A function's code, with that of the functions and comprehensions inside it."""
    function = function.__func__ if isinstance(function, MethodType) else function
    waiting = [function.__code__] if isinstance(function, FunctionType) else []
    while waiting:
        yield (code := waiting.pop())
        waiting += (each for each in code.co_consts if isinstance(each, CodeType))


@lru_cache(maxsize=4096)
def _global_names(code: CodeType) -> tuple[str, ...]:
    return tuple(each.argval for each in dis.get_instructions(code) if each.opname == "LOAD_GLOBAL")


def _named_in(function: Any) -> Iterator[Any]:
    """The objects outside a function that its code names."""
    for code in _codes(function):
        yield from map(function.__globals__.get, _global_names(code))
    for cell in getattr(function, "__closure__", None) or ():
        with suppress(ValueError):  # not yet assigned
            yield cell.cell_contents
