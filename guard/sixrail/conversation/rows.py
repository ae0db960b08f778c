"""Writes that belong to a decision, and are committed with it or not at all."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any, TypeVar

from sixrail.engine import Request
from sixrail.model.decision import Decision
from sixrail.model.records import Record
from sixrail.session import Session, transact
from sixrail.state.transactions import State

T = TypeVar("T")
Rows = dict[tuple[str, str], Any]  # by table and key; None deletes


def write(state: State, rows: Rows) -> None:
    for (table, key), value in rows.items():
        if state.session.get(table, key) != value:
            state.session.put(table, key, value)


class WithRows(Session):
    """A session whose checks also write `rows`, in the same commit. `before` runs first in each transaction."""

    def __init__(
        self, session: Session, rows: Callable[[State, Decision], Rows], before: Callable[[State], None] | None = None
    ) -> None:
        super().__init__(session.guard, session.id, None)
        self._session, self._rows, self._before = session, rows, before
        self._written: Rows = {}

    def _decide(self, request: Request) -> Decision:
        def note(state: State, decision: Decision) -> None:
            rows = self._rows(state, decision)
            self._written = {place: value for place, value in rows.items() if state.session.get(*place) != value}
            write(state, self._written)

        return super()._decide(replace(request, then=note))

    def _transact(self, work: Callable[[State], T]) -> T:
        def prepared(state: State) -> T:
            if self._before:
                self._before(state)
            return work(state)

        return transact(self._session, prepared)

    def _publish(self, record: Record) -> None:
        """An event that could not be recorded is denied, so it must not count as seen or permitted."""
        try:
            super()._publish(record)
        except Exception:
            transact(self._session, lambda state: write(state, dict.fromkeys(self._written)))
            raise
