"""The honesty check."""

from collections.abc import Iterator

from sixrail.context import Context
from sixrail.decision import Finding


def check_honesty(context: Context) -> Iterator[Finding]:
    yield from ()
