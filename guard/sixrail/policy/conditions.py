"""CEL conditions."""

from functools import lru_cache
from typing import Annotated, Any

from pydantic import AfterValidator

from sixrail.model.encoding import decode, encode

VARIABLES = ("tool", "args", "effect", "recipients", "resources", "records", "principal", "now", "result")


class ConditionError(Exception):
    """A condition has no answer for these facts, as when it reads an argument that the call lacks."""


@lru_cache(maxsize=1024)
def _compile(source: str) -> tuple[Any, frozenset[str]]:
    import cel  # slow to import, and most policies have no condition

    program = cel.compile(source)
    return program, frozenset(program.variables())


def validate(source: str) -> str:
    """Refuse a condition that does not parse, or that reads a variable which does not exist."""
    try:
        _, variables = _compile(source)
    except ValueError as error:
        fault = str(error).splitlines()[0].partition(" expecting {")[0]
        raise ValueError(f"not a CEL condition: {fault}; its operators are ==, !=, <, >, &&, ||, ! and in") from None
    squeezed = "".join(source.split())
    for name in sorted(variables - set(VARIABLES) - _TYPES):
        if f"({name}," not in squeezed:  # the variable of a macro such as all(r, ...)
            raise ValueError(f"the condition reads `{name}`; it can read {', '.join(VARIABLES)}")
    return source


def uses(source: str, variable: str) -> bool:
    return variable in _compile(source)[1]


def evaluate(source: str, facts: dict[str, Any]) -> Any:
    """A fact that is costly may be a function, which is called only if the condition reads it."""
    program, variables = _compile(source)
    try:
        read = {name: fact() if callable(fact) else fact for name, fact in facts.items() if name in variables}
        return program.execute(decode(encode(read)))
    except Exception as error:
        raise ConditionError from error


def holds(source: str, facts: dict[str, Any], *, on_error: bool) -> bool:
    """Whether a condition is true. The caller says which answer is the safe one when it cannot be evaluated."""
    try:
        answer = evaluate(source, facts)
    except ConditionError:
        return on_error
    return answer if isinstance(answer, bool) else on_error


_TYPES = {"int", "uint", "double", "string", "bool", "list", "map", "bytes"}

Condition = Annotated[str, AfterValidator(validate)]
