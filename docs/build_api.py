"""Print the API reference from the docstrings. `make docs` keeps it in api.md."""

import dataclasses
import enum
import inspect
import re
from importlib import import_module

MODULES = ["sixrail", "sixrail.audit", "sixrail.telemetry", "sixrail_adapters.langgraph", "sixrail_adapters.plain"]
GIVEN = {"Session", "Stream", "LessonBook", "MissingExtra"}  # the guard makes these


def parameters(function):
    """The signature without types, which an editor shows better."""
    kept = [each for each in inspect.signature(function).parameters.values() if each.name != "self"]
    text = str(inspect.Signature([each.replace(annotation=each.empty) for each in kept]))
    return re.sub(r"=<[^>]*>+", "=...", text)


def doc(thing):
    text = inspect.getdoc(thing) or ""
    if not text or text.startswith(f"{getattr(thing, '__name__', '')}("):  # a dataclass makes one up
        raise SystemExit(f"{thing} has no docstring.")
    return text


def members(kind):
    for name, member in vars(kind).items():
        if name.startswith("_") or any(hasattr(base, name) for base in kind.__bases__):
            continue
        if isinstance(member, property):
            yield name, doc(member.fget)
        elif inspect.isfunction(member):
            yield f"{'await ' * inspect.iscoroutinefunction(member)}{name}{parameters(member)}", doc(member)


def fields(kind):
    if issubclass(kind, enum.Enum):
        return [each.value for each in kind]
    names = [each.name for each in dataclasses.fields(kind)] if dataclasses.is_dataclass(kind) else ()
    return [name for name in names or getattr(kind, "_fields", ()) if not name.startswith("_")]


def section(name, thing):
    is_class = inspect.isclass(thing)
    shows_call = not is_class or ("__init__" in vars(thing) and not fields(thing) and name not in GIVEN)
    yield f"### `{name}`\n"
    if shows_call:
        yield f"`{name}{parameters(thing)}`\n"
    yield f"{doc(thing)}\n"
    if is_class and fields(thing):
        yield f"{'Values' if issubclass(thing, enum.Enum) else 'Fields'}: `{'`, `'.join(fields(thing))}`.\n"
    if is_class and (rows := list(members(thing))):
        yield "| Member | Does |\n|---|---|"
        yield from (f"| `{call}` | {' '.join(text.split()).replace('|', '&#124;')} |" for call, text in rows)
        yield ""


def page():
    yield "# API reference\n\n`make docs` builds this page from the docstrings.\n"
    for module in map(import_module, MODULES):
        yield f"## `{module.__name__}`\n"
        for name in module.__all__:
            if callable(thing := getattr(module, name)):
                yield from section(name, thing)


if __name__ == "__main__":
    print("\n".join(page()).rstrip())
