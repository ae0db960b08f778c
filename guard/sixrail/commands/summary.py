"""Tally a replay for a person to read. Memory stays flat however long the file is."""

from collections import Counter
from typing import Any, NamedTuple

from rich import box
from rich.console import Console
from rich.table import Table

from sixrail.commands.terminal import printable
from sixrail.replay.conversation import Row, holds

EXAMPLES = 8


class Change(NamedTuple):
    """The events on which a second policy differs from the first."""

    newly_held: list[Row]
    newly_let_through: list[Row]


def compare(before: list[Row], after: list[Row]) -> Change:
    """An event is let through if it was held and no longer is, or was masked or annotated and is now untouched."""

    def events(rows: list[Row], *, held_only: bool) -> set[tuple[Any, ...]]:
        return {_event(row) for row in rows if holds(row) or not held_only}

    held_before, held_after = events(before, held_only=True), events(after, held_only=True)
    acted_after = {(*_event(row), row["check"]) for row in after}
    let_through = [
        row
        for row in before
        if _event(row) not in held_after and (holds(row) or (*_event(row), row["check"]) not in acted_after)
    ]
    return Change([row for row in after if holds(row) and _event(row) not in held_before], let_through)


def _event(row: Row) -> tuple[Any, ...]:
    return row["message"], row["channel"], row["call_id"]


class Tally:
    """Counts rows under one heading, and keeps the first few that are more than masking."""

    def __init__(self, title: str) -> None:
        self.title = title
        self.conversations = 0
        self._events: Counter[tuple[str, ...]] = Counter()
        self._examples: list[tuple[Any, Row]] = []

    def add(self, conversation_id: Any, rows: list[Row]) -> None:
        self.conversations += bool(rows)
        self._events.update((row["action"], row["check"], row["rule"], row["channel"]) for row in rows)
        if len(self._examples) < EXAMPLES:
            self._examples += [(conversation_id, row) for row in rows if row["action"] != "redact"][:1]

    def show(self, console: Console, total: int) -> None:
        console.print(f"\n{self.title}: {self.conversations:,} of {total:,} conversations", style="bold")
        if not self._events:
            return
        table = Table("action", "check", "rule", "channel", box=box.SIMPLE_HEAD, show_edge=False)
        table.add_column("events", justify="right")
        for key, count in self._events.most_common():
            table.add_row(*key, f"{count:,}")
        console.print(table)
        for conversation_id, row in self._examples:
            console.print(printable(f"  {conversation_id}, message {row['message']}: {row['reason']}"), style="dim")
