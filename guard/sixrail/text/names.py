"""The words in the names of tools and arguments."""

import re
from functools import lru_cache

_WORD = re.compile(r"[A-Z]{2,}(?![a-z]{2})s?|[A-Z]?[a-z]+|[A-Z]|[^\W_A-Za-z\d]+")


def vocabulary(text: str) -> frozenset[str]:
    """A set of words, written as running text."""
    return frozenset(text.split())


@lru_cache(maxsize=4096)
def name_words(name: str) -> tuple[str, ...]:
    """The lower-case words of a snake, camel, kebab or dotted name, without an MCP server's prefix."""
    if name.startswith("mcp__"):
        name = name.split("__", 2)[-1]
    return tuple(word.lower() for word in _WORD.findall(name[:200]))
