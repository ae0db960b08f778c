"""Give back what a decision spent, when it could not be recorded and so became a denial."""

from decimal import Decimal
from typing import Any, NamedTuple

from sixrail.checks.authority.approvals import APPROVED
from sixrail.checks.authority.budgets import BUDGETS, COUNTED
from sixrail.checks.authority.grants import ENDED, GRANTS
from sixrail.state.transactions import State

_SPENDABLE = frozenset({GRANTS, ENDED, APPROVED, BUDGETS, COUNTED})


class Spent(NamedTuple):
    scope: int  # in `State.scopes`
    table: str
    key: str
    before: Any
    after: Any


def spending(state: State) -> list[Spent]:
    """What a transaction is about to spend."""
    return [
        Spent(scope, table, key, tables.committed(table, key), after)
        for scope, tables in enumerate(state.scopes)
        for (table, key), after in tables.changes.items()
        if table in _SPENDABLE
    ]


def refund(spent: list[Spent], state: State) -> None:
    """What others have spent meanwhile stays spent."""
    for scope, table, key, before, after in spent:
        tables = state.scopes[scope]
        now = tables.get(table, key)
        if table == BUDGETS:
            charged = Decimal(after[1]) - Decimal(before[1] if before and before[0] == after[0] else 0)
            if now and now[0] == after[0]:  # the same window
                tables.put(table, key, [now[0], str(Decimal(now[1]) - charged)])
        elif table == GRANTS and now:
            tables.put(table, key, now | {"uses": now["uses"] + 1})
        elif now == after:
            tables.put(table, key, before)
