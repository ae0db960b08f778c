"""Add and remove protected values and forgotten people.

An entry is the line `subject TAB value`; a forgotten person has no value. Entries share rows by their hash, because a
row apiece would cost a million values half a gigabyte.
"""

import zlib
from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import Any

from sixrail.checks.subjects.index import Index
from sixrail.state.scopes import Scope
from sixrail.state.transactions import State, Tables

ENTRIES = Index.table
_ROWS = 2**14


def listed(value: Any) -> list[str]:
    """One value or many, as text. A record stands for its values, and a missing one is nothing to protect."""
    if isinstance(value, bytes):
        return [value.decode()]
    if isinstance(value, Iterable) and not isinstance(value, str):
        return [text for each in (value.values() if isinstance(value, Mapping) else value) for text in listed(each)]
    return [] if value is None else [str(value)]


def protect(tables: Tables, values: Iterable[str], subject: str | None) -> None:
    _change(tables, _entries(values, subject), present=True)


def unprotect(tables: Tables, values: Iterable[str], subject: str | None) -> None:
    _change(tables, _entries(values, subject), present=False)


def forget(tables: Tables, subject: str) -> None:
    _change(tables, [_tidy(subject, "subject") + "\t"], present=True)


def unforget(tables: Tables, subject: str) -> None:
    _change(tables, [_tidy(subject, "subject") + "\t"], present=False)


def indexes(state: State) -> list[Index]:
    """One for each scope that has entries."""
    return [index_of(tables.scope) for tables in state.scopes if tables.count(ENTRIES)]


def index_of(scope: Scope) -> Index:
    return scope.view(Index)


def _entries(values: Iterable[str], subject: str | None) -> Iterable[str]:
    owner = "" if subject is None else _tidy(subject, "subject")
    return (f"{owner}\t{_tidy(value, 'value')}" for value in values)


def _tidy(text: str, what: str) -> str:
    if not isinstance(text, str):
        raise TypeError(f"A {what} is one name, as a string.")
    letters = filter(str.isalnum, text)
    if not (next(letters, None) and next(letters, None)):
        raise ValueError(f"A {what} needs at least two letters or digits; a shorter one would match everywhere.")
    return " ".join(text.split())


def _change(tables: Tables, entries: Iterable[str], *, present: bool) -> None:
    by_row = defaultdict(list)
    for entry in entries:
        by_row[str(zlib.crc32(entry.casefold().encode(errors="surrogatepass")) % _ROWS)].append(entry)
    for key, group in by_row.items():
        row = before = tables.get(ENTRIES, key, "\n")
        if present:
            row += "".join(f"{entry}\n" for entry in dict.fromkeys(group) if f"\n{entry}\n" not in before)
        else:
            gone = {entry.casefold() for entry in group}
            row = "\n".join(entry for entry in row.split("\n") if entry.casefold() not in gone)
        if row != before:
            tables.put(ENTRIES, key, None if row == "\n" else row)
