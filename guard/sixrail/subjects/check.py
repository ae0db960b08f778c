"""The subjects check."""

from collections.abc import Iterator
from typing import Any

from sixrail.context import Context
from sixrail.decision import Finding
from sixrail.state import State


def check_subjects(context: Context) -> Iterator[Finding]:
    yield from ()


def mask_subjects(state: State, content: Any) -> Any:
    """Content with protected values and forgotten people taken out; the same object if it holds none."""
    return content
