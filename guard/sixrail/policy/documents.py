"""Read a YAML file so that each mistake in it can be named with its file, line and likely fix."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

import yaml
from pydantic import BaseModel, ValidationError

from sixrail.model.errors import PolicyError

M = TypeVar("M", bound=BaseModel)
Location = tuple[str | int, ...]

MAX_BYTES = 2**20
MAX_NODES = 100_000
MAX_DEPTH = 128
_SYNTAX_FIXES = {  # by a word of the parser's message
    "escape": "put a pattern that holds backslashes in 'single quotes'",
    "'\\t'": "indent with spaces, not tabs",
    "alias": 'put a pattern that starts with * in quotes, as in "*@corp.test"',
    "'`'": "remove the Markdown fence",
    "another document": "a file holds one, so remove the `---`",
}


@dataclass(frozen=True)
class Document:
    name: str
    data: Any
    lines: dict[Location, int]

    def error(self, location: Location, message: str) -> PolicyError:
        while location and location not in self.lines:
            location = location[:-1]
        line = self.lines.get(location)
        return PolicyError(f"{self.name}:{line}: {message}" if line else f"{self.name}: {message}")


def read_document(path: Path) -> Document:
    try:
        with path.open("rb") as file:
            source = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise PolicyError(f"{path}: cannot be read ({error.strerror})") from None
    if len(source) > MAX_BYTES:
        raise PolicyError(f"{path}: is over the limit of {MAX_BYTES // 2**20} MiB")
    document = Document(str(path), None, {})
    try:
        loader = yaml.SafeLoader(source)
        root = loader.get_single_node()
        if root is None:
            return document
        _index(root, (), document)
        return Document(document.name, loader.construct_document(root), document.lines)
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise PolicyError(f"{path}:{line}: not valid YAML: {_syntax_fault(error, source)}") from None
    except yaml.YAMLError:
        raise PolicyError(f"{path}: is not UTF-8 text; save it as UTF-8") from None
    except RecursionError:
        raise PolicyError(f"{path}: is nested over {MAX_DEPTH} levels deep") from None
    except PolicyError:
        raise
    except ValueError as error:  # an impossible date, say
        raise PolicyError(f"{path}: not valid YAML: {error}; put the value in quotes") from None


def validate(model: type[M], data: Any, documents: Sequence[Document]) -> M:
    """Validate data that was merged from documents, the last of which wins."""
    try:
        return model.model_validate(data)
    except ValidationError as invalid:
        problems = []
        for error in invalid.errors():
            location = error["loc"]
            document = max(reversed(documents), key=lambda each: _known_depth(each, location))
            problems.append(str(document.error(location, _explain(model, error))))
        raise PolicyError("\n".join(dict.fromkeys(problems))) from None


def suggest(word: object, choices: Iterable[str]) -> str:
    choices = sorted(choices)
    close = get_close_matches(str(word).lower(), choices, n=1)
    return f"did you mean `{close[0]}`?" if close else f"expected one of: {', '.join(choices)}"


def _index(node: yaml.Node, location: Location, document: Document) -> None:
    document.lines.setdefault(location, node.start_mark.line + 1)
    if len(document.lines) > MAX_NODES or len(location) > MAX_DEPTH:
        raise document.error(location, f"has over {MAX_NODES} values or {MAX_DEPTH} levels, counting aliases")
    if isinstance(node, yaml.SequenceNode):
        for index, item in enumerate(node.value):
            _index(item, (*location, index), document)
    elif isinstance(node, yaml.MappingNode):
        for key, value in node.value:
            child, line = (*location, str(key.value)), key.start_mark.line + 1
            if child in document.lines:
                raise PolicyError(
                    f"{document.name}:{line}: `{key.value}` is given twice (first on line {document.lines[child]}); "
                    "did you mean to merge them into one?"
                )
            document.lines[child] = line
            _index(value, child, document)


def _syntax_fault(error: yaml.MarkedYAMLError, source: bytes) -> str:
    fixes = (fix for sign, fix in _SYNTAX_FIXES.items() if sign in f"{error.context} {error.problem}")
    fix = next(fixes, "check the indentation, and quote any value that holds `: `")
    if ":\xa0".encode() in source:
        fix = "a colon is followed by a no-break space; retype it as a plain one"
    return f"{str(error.problem).removeprefix('but ')}; {fix}"


def _known_depth(document: Document, location: Location) -> int:
    return max((depth for depth in range(len(location) + 1) if location[:depth] in document.lines), default=0)


def _explain(model: type[BaseModel], error: Any) -> str:
    location = error["loc"]
    path = ".".join(part for part in location if isinstance(part, str)) or "the file"
    if error["type"] in ("extra_forbidden", "unexpected_keyword_argument"):
        schema = _schema(model)
        return f"unknown key `{location[-1]}`; {suggest(location[-1], _keys(schema, schema, location[:-1]))}"
    if error["type"] in ("enum", "literal_error"):
        choices = [each.strip("' ") for each in error["ctx"]["expected"].replace(" or ", ",").split(",")]
        return f"`{error['input']}` is not a value for {path}; {suggest(error['input'], choices)}"
    if error["type"] == "missing":
        return f"{path} is missing; add it"
    if error["input"] is None and location:
        return f"{path} is empty; give it a value, or remove it"
    if error["type"] in ("model_type", "dict_type", "dataclass_type"):
        if isinstance(error["input"], list):
            return f"{path} should hold `key: value` pairs, not a list; give each entry a name in place of its dash"
        keys = _keys(_schema(model), _schema(model), location)
        if keys and ":" not in str(error["input"]):
            return f"{path} should hold `key: value` pairs, not one value; its keys are {', '.join(sorted(keys))}"
        return f"{path} should hold `key: value` pairs; check the indentation, and the space after each colon"
    if error["type"] == "string_type" and not isinstance(error["input"], dict | list | None):
        return f"{path} should be text, and YAML read this as {error['input']!r}; put it in quotes"
    if error["type"] in ("float_parsing", "int_parsing"):
        return f"{path} should be a number with no unit or separator; a length of time is in seconds"
    if error["type"] in ("tuple_type", "list_type"):
        return f"{path} should be a list; put it in [square brackets]"
    return f"{path}: {error['msg'].removeprefix('Value error, ')}"


@cache
def _schema(model: type[BaseModel]) -> dict[str, Any]:
    return model.model_json_schema()


def _keys(root: dict[str, Any], schema: dict[str, Any], location: Location) -> set[str]:
    """The keys that a JSON Schema allows at a location."""
    if "$ref" in schema:
        return _keys(root, root["$defs"][schema["$ref"].rsplit("/", 1)[1]], location)
    if "anyOf" in schema:
        return {key for option in schema["anyOf"] for key in _keys(root, option, location)}
    if not location:
        return set(schema.get("properties", ()))
    child = schema.get("properties", {}).get(location[0]) or schema.get("items") or schema.get("additionalProperties")
    return _keys(root, child, location[1:]) if isinstance(child, dict) else set()
