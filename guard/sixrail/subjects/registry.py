"""Add and remove protected values and forgotten people."""

from collections.abc import Iterable

from sixrail.state import Tables


def protect(tables: Tables, values: Iterable[str], subject: str | None) -> None:
    raise NotImplementedError


def unprotect(tables: Tables, values: Iterable[str], subject: str | None) -> None:
    raise NotImplementedError


def forget(tables: Tables, subject: str) -> None:
    raise NotImplementedError


def unforget(tables: Tables, subject: str) -> None:
    raise NotImplementedError
