"""Orders items so that the first few are a fair sample."""

import itertools
from collections.abc import Iterable
from typing import TypeVar

T = TypeVar("T")


def in_turn(groups: Iterable[Iterable[T]]) -> list[T]:
    """One of each group before a second of any."""
    return [each for row in itertools.zip_longest(*groups) for each in row if each is not None]
