"""Budgets: limits on what the calls of a session, a principal or a tenant add up to."""

import re
from collections.abc import Iterator
from decimal import Decimal, InvalidOperation
from functools import partial
from typing import Any, NamedTuple

from sixrail.context import Context
from sixrail.model.decision import Action, Finding
from sixrail.model.events import Call, Channel
from sixrail.policy.authority import Budget
from sixrail.state.transactions import Tables
from sixrail.text.documents import read_document, read_inside
from sixrail.text.words import tokens

BUDGETS = "budgets"  # name -> when its window began, and how much is used
COUNTED = "counted"  # name and value -> the window in which that value was counted


def check_budgets(context: Context, call: Call) -> Iterator[Finding]:
    is_call, state = context.event.channel is Channel.TOOL_CALL, context.state
    for name, budget in context.policy.budgets.items():
        if not budget.selects(call) or not (is_call or budget.distinct):
            continue
        tables = {"session": state.session, "principal": state.user, "tenant": state.tenant}[budget.per]
        if tables is None:
            yield _hold(name, Action.DENY, f"The budget {name} is per {budget.per}, and this session has none.")
            continue
        amount = _amount(call, budget.sum) if budget.sum else Decimal(0 if budget.distinct else 1)
        if amount is None:
            reason = f"The budget {name} needs `{budget.sum}` as a number that is not negative."
            yield _hold(name, Action(budget.action), reason)
            continue
        values = _values(context.event.content, budget.distinct) if budget.distinct else set()
        charge = _Charge(tables, name, budget, amount, [f"{name}\n{value}" for value in values], context.now)
        if goes_over := charge.goes_over():
            action = Action(budget.action) if is_call else Action.DENY
            yield _hold(name, action, f"This would go over the budget {name}, whose limit is {budget.limit:.15g}.")
        context.if_run.append(partial(tables.step, partial(charge.make, went_over=goes_over)))


class _Charge(NamedTuple):
    """What one event adds to a budget: an amount, and one for each of the values that is new to it."""

    tables: Tables
    name: str
    budget: Budget
    amount: Decimal
    values: list[str]
    now: float

    def goes_over(self) -> bool:
        _, used, fresh = self._standing()
        cost = self.amount + len(fresh)
        return bool(cost) and used + cost > Decimal(str(self.budget.limit))

    def make(self, *, went_over: bool) -> bool:
        """False if others have spent so much since the check that it would now go over."""
        stands = went_over or not self.goes_over()
        began, used, fresh = self._standing()
        if self.amount or fresh:
            self.tables.put(BUDGETS, self.name, [began, str(used + self.amount + len(fresh))])
        for key in fresh:
            self.tables.put(COUNTED, key, began)
        return stands

    def _standing(self) -> tuple[float, Decimal, list[str]]:
        began, used = self.tables.get(BUDGETS, self.name, (self.now, "0"))
        if self.budget.window and self.now >= began + self.budget.window:
            began, used = self.now, "0"
        counted = self.tables.many(COUNTED, self.values)
        return began, Decimal(used), [key for key in self.values if counted.get(key) != began]


def _hold(name: str, action: Action, reason: str) -> Finding:
    return Finding("authority", action, f"budget:{name}", reason)


def _amount(call: Call, argument: str) -> Decimal | None:
    try:
        amounts = [Decimal(str(amount)) for amount in _fields(call.arguments, argument)]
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
    """The different values of a field, however its name is spelled and whatever form the content has."""
    spelled = r"(?i)(?<![\w-])" + r"[\W_]?".join(tokens(re.sub("(?<=[a-z])(?=[A-Z])", " ", name))) + "s?"
    label, in_a_sentence = re.compile(rf"{spelled}\Z"), re.compile(rf"""{spelled}["']? ?[:=] ?["']?([\w@.+-]*\w)""")
    found, mentioned, is_column, document = set[str](), set[str](), False, read_document(content)
    for record in document.records:
        is_alone = len(record.values) == 1 and not record.values[0].labels
        for value in record.values:
            if label.search(" ".join(value.labels[-2:])) or (is_column and is_alone and " " not in value.text):
                found.add(value.text)
            elif re.search(spelled, value.text) and not label.fullmatch(value.text):  # it may hold data of its own
                for each in read_inside(value).values:
                    mentioned.update([each.text] if label.search(each.label) else in_a_sentence.findall(each.text))
            is_column = is_alone and (is_column or bool(label.fullmatch(value.text)))  # a file of one column
    headings = {value.label for value in document.values} if mentioned else set()  # which a page's text repeats
    found.update(each for each in mentioned if each.rstrip(":") not in headings)
    return {each.casefold().removesuffix(".0") for each in found} - {"null", "none"}
