"""Budgets: limits on what a session's or a principal's calls add up to."""

import re
from collections.abc import Iterator
from decimal import Decimal, InvalidOperation
from functools import partial
from typing import Any

from sixrail.context import Context
from sixrail.detect.tables import columns
from sixrail.model.decision import Action, Finding
from sixrail.model.events import Call, Channel
from sixrail.policy.authority import Budget
from sixrail.state.scopes import encode
from sixrail.state.transactions import Tables

BUDGETS = "budgets"  # name -> when its window began, and how much is used
COUNTED = "counted"  # name and value -> the window in which that value was counted


def check_budgets(context: Context, call: Call) -> Iterator[Finding]:
    is_call = context.event.channel is Channel.TOOL_CALL
    for name, budget in context.policy.budgets.items():
        if not budget.selects(call) or not (is_call or budget.distinct):
            continue
        tables = context.state.session if budget.per == "session" else context.state.user
        if tables is None:
            yield _hold(name, Action.DENY, f"The budget {name} is per principal, and this session has none.")
            continue
        began, used = tables.get(BUDGETS, name, (context.now, "0"))
        if budget.window and context.now >= began + budget.window:
            began, used = context.now, "0"
        values = _values(context.event.content, budget.distinct) if budget.distinct else set()
        fresh = [key for value in values if tables.get(COUNTED, key := f"{name}\n{value}") != began]
        cost = _cost(budget, call, len(fresh))
        if cost is None:
            reason = f"The budget {name} needs `{budget.sum}` as a number that is not negative."
            yield _hold(name, Action(budget.action), reason)
            continue
        if cost and Decimal(used) + cost > Decimal(str(budget.limit)):
            action = Action(budget.action) if is_call else Action.DENY
            yield _hold(name, action, f"This would go over the budget {name}, whose limit is {budget.limit:.15g}.")
        if cost:
            context.if_run.append(partial(_charge, tables, name, began, Decimal(used) + cost, fresh))


def _hold(name: str, action: Action, reason: str) -> Finding:
    return Finding("authority", action, f"budget:{name}", reason)


def _cost(budget: Budget, call: Call, new_values: int) -> Decimal | None:
    if budget.sum is None:
        return Decimal(new_values if budget.distinct else 1)
    try:
        amounts = [Decimal(str(amount)) for amount in _fields(call.arguments, budget.sum)]
    except InvalidOperation:
        return None
    if not amounts or not all(amount.is_finite() and 0 <= amount < 10**30 for amount in amounts):
        return None
    return sum(amounts, Decimal())


def _fields(content: Any, name: str, *, inside: bool = False) -> Iterator[Any]:
    """The values of every field with this name, at any depth."""
    if isinstance(content, list | tuple):
        for item in content:
            yield from _fields(item, name, inside=inside)
    elif inside:
        yield content
    elif isinstance(content, dict):
        for key, value in content.items():
            yield from _fields(value, name, inside=key == name)


def _values(content: Any, name: str) -> set[str]:
    """The different values of a field, in arguments or in a result written as JSON, YAML, a table or a literal."""
    if isinstance(content, dict) and name in content:
        return {str(value).strip().casefold() for value in _fields(content, name) if value is not None}
    text = content if isinstance(content, str) else encode(content).decode().replace('\\"', '"').replace("\\n", "\n")
    field = rf"""(?<![\w-]){re.escape(name)}["']? ?[:=] ?(\[[^\]\[]*\]|"[^"\n]*"|'[^'\n]*'|[^\s,}})\]"']+)"""
    items = [item for value in re.findall(field, text) for item in value.strip("[]").split(",")]
    if (at := text.find(name)) >= 0:
        cells = columns(text, text.rfind("\n", 0, at) + 1)
        items += [cell for heading, _, cell in cells if heading.rpartition('"')[2].lstrip("\ufeff") == name]
    return {item.strip(" \n\"'").casefold() for item in items} - {"", "null", "none"}


def _charge(tables: Tables, name: str, began: float, used: Decimal, fresh: list[str]) -> None:
    tables.put(BUDGETS, name, [began, str(used)])
    for key in fresh:
        tables.put(COUNTED, key, began)
