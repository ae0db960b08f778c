"""The words of each language, as data: one YAML file a language, with a section for each use."""

from functools import cache
from importlib.resources import files
from typing import Any

import yaml


@cache
def _languages() -> dict[str, dict[str, Any]]:
    found: dict[str, dict[str, Any]] = {}
    for file in sorted(files(__name__).iterdir(), key=lambda file: file.name):
        if file.name.endswith(".yaml"):
            found.setdefault(file.name.partition(".")[0], {}).update(yaml.load(file.read_bytes(), yaml.CSafeLoader))
    return found


def section(name: str) -> dict[str, Any]:
    """One section of every language that has it, by language code."""
    return {code: sections[name] for code, sections in _languages().items() if name in sections}
