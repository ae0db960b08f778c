"""A scope as one transaction sees it."""

import os
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence, Set
from typing import Any

from sixrail.model.encoding import decode, encode
from sixrail.state.scopes import NO_ROWS, PAGED, WINDOWS, Scope, V
from sixrail.stores.interface import Mark, Version, Write

RESIDENT_ROWS = 32  # a session's table is paged once it is longer
_PACK = 100  # this many rows of one table, written at once, are stored as one
_FETCHES = 16  # of one table's rows by key, before the whole table is the cheaper way


class Tables:
    """Values are JSON. Writes are buffered, and committed together or not at all."""

    _steps: Sequence[Callable[[], bool]] = ()
    _stepped: Set[tuple[str, str]] = frozenset()  # the changes that those made

    def __init__(self, scope: Scope) -> None:
        self.scope = scope
        self.version = scope.version
        self.changes: dict[tuple[str, str], Any] = {}
        self.marks: dict[Mark, float] = {}
        self._fetches: dict[str, int] = {}

    def get(self, table: str, key: str, default: Any = None) -> Any:
        if self.changes and (table, key) in self.changes:
            value = self.changes[table, key]
            return default if value is None else value
        return self.committed(table, key, default)

    def committed(self, table: str, key: str, default: Any = None) -> Any:
        """A row as it was before this transaction."""
        scope = self.scope
        data = scope.tables.get(table, NO_ROWS).get(key)
        if table in scope.partial and (data is None or scope.partial.get(table)):
            self._fetches[table] = fetches = self._fetches.get(table, 0) + 1
            data = scope.fetch(table, [key] if fetches <= _FETCHES else None).get(key)
        return default if data is None else decode(data)

    def many(self, table: str, keys: Iterable[str]) -> dict[str, Any]:
        """The committed rows that have these keys, in one trip to the store at most."""
        keys = list(keys)
        rows = self.scope.fetch(table, keys)
        return {key: decode(rows[key]) for key in keys if key in rows}

    def put(self, table: str, key: str, value: Any) -> None:
        self.changes[table, key] = value

    def delete(self, table: str, key: str) -> None:
        self.changes[table, key] = None

    def count(self, table: str) -> int:
        """How many rows are committed. Of a paged table it tells only whether there may be any."""
        return len(self.scope.tables.get(table, NO_ROWS)) or int(table in self.scope.partial)

    def names(self) -> set[str]:
        """Every table. A copy that takes `PAGED` too stays readable by key where this one is."""
        return {*self.scope.tables, *self.scope.partial}

    def items(self, table: str) -> Iterator[tuple[str, Any]]:
        """Every row. This costs as much as the table is long, so keep it for small tables and use a view otherwise."""
        rows = {key: decode(data) for key, data in self.scope.fetch(table).copy().items()}
        rows.update({key: value for (name, key), value in self.changes.items() if name == table})
        return ((key, value) for key, value in rows.items() if value is not None)

    def view(self, kind: type[V], *arguments: Any) -> V:
        """The index `kind(*arguments)`, up to date with the committed rows. It outlives this call: only read it."""
        return self.scope.view(kind, *arguments)

    def step(self, change: Callable[[], bool]) -> None:
        """Make a change that can be made again on newer rows. It returns whether the transaction's result stands."""
        before = set(self.changes)
        change()
        self._steps = [*self._steps, change]
        self._stepped = (self.changes.keys() - before) | self._stepped

    def catch_up(self) -> bool:
        """Move on to the scope's version, by making each step again. False if the transaction must start over."""
        if self.version == self.scope.version:
            return True
        if not self.changes.keys() <= self._stepped:
            return False
        self.version, self.changes = self.scope.version, {}
        stands = all(change() for change in self._steps)
        self._stepped = set(self.changes)
        return stands

    def write(self, owner: str | None) -> Write:
        paged = self._page() if self.scope.pages_from else {}
        rows = [(table, key, None if value is None else encode(value)) for (table, key), value in self.changes.items()]
        epoch, commits = self.version
        return Write(self.version, Version(epoch or os.urandom(8).hex(), commits + 1), rows, owner, paged, self.marks)

    def _page(self) -> dict[str, bool]:
        """The paged tables among those written, and whether to pack each. Both are noted for later readers."""
        paged = {}
        for table, written in Counter(table for table, _ in self.changes).items():
            was_packed = self.committed(PAGED, table)
            if table != PAGED and (was_packed is not None or self.count(table) + written > RESIDENT_ROWS):
                is_by_key = self.get(WINDOWS, table) is not None or self.changes.get((PAGED, table)) is False
                paged[table] = packs = written >= _PACK and not is_by_key
                if was_packed is None or packs > was_packed:
                    self.put(PAGED, table, packs)
        return paged
