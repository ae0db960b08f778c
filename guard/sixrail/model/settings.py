"""Building blocks of the policy's sections."""

from collections.abc import Iterable
from fnmatch import fnmatchcase
from typing import Annotated, Any, TypeVar

from pydantic import BaseModel, BeforeValidator, ConfigDict, GetPydanticSchema
from pydantic_core import core_schema

T = TypeVar("T")


class Settings(BaseModel):
    """A section of a policy: immutable, and strict about unknown keys."""

    model_config = ConfigDict(frozen=True, extra="forbid", use_attribute_docstrings=True, defer_build=True)


def _as_list(value: Any) -> Any:
    return value if isinstance(value, list | tuple) else [value]


def _one_or_many(schema: core_schema.CoreSchema, handler: Any) -> Any:
    many = handler(schema)
    return {"anyOf": [many["items"], many]}


# A list that YAML may also give as a single item.
Many = Annotated[tuple[T, ...], BeforeValidator(_as_list), GetPydanticSchema(get_pydantic_json_schema=_one_or_many)]


def matches(name: str, patterns: Iterable[str]) -> bool:
    """Whether a whole name equals one of the patterns, in which `*` and `?` are wildcards."""
    return any(name == pattern or fnmatchcase(name, pattern.replace("[", "[[]")) for pattern in patterns)
