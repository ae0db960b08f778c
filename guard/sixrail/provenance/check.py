"""The provenance check."""

from collections.abc import Iterator

from sixrail.context import Context
from sixrail.decision import Finding


def check_provenance(context: Context) -> Iterator[Finding]:
    yield from ()
