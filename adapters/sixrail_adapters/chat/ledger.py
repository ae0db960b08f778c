"""What a session has already seen of the history that its client resends, and what the provider was given for it."""

import hashlib
import json
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any, TypeVar

from sixrail import Channel, Decision, Session
from sixrail.checks.subjects.check import mask_subjects
from sixrail.conversation.chat import Part
from sixrail.conversation.transient import TransientSession
from sixrail.engine import Request
from sixrail.model.errors import LimitError
from sixrail.model.records import Record
from sixrail.state.transactions import State

T = TypeVar("T")
Rows = dict[tuple[str, str], Any]  # by table and key; None deletes

_TABLE = "resent"
UNSEEN: Any = object()


def digest(*values: Any) -> str:
    try:
        return hashlib.blake2b(json.dumps(values, sort_keys=True, default=str).encode(), digest_size=16).hexdigest()
    except RecursionError:
        raise LimitError("The content is nested too deeply to be checked.") from None


def part_key(part: Part) -> str:
    """A client may trim whitespace, reorder arguments, or drop the calls that made some text reasoning."""
    channel = Channel.ANSWER if part.channel is Channel.REASONING else part.channel
    content = part.content.strip() if isinstance(part.content, str) else part.content
    return digest(channel, part.call_id, part.tool, part.error, content)


class Ledger:
    """A part is known by its content, so trimming or editing the history leaves the other parts known.

    What follows the last assistant message also has a place, because a second "yes" is a new turn.
    """

    def __init__(self, session: Session) -> None:
        self._session = session
        self.keeps = not isinstance(session, TransientSession)
        self._policy = session.guard.policy.digest

    def look_up(self, parts: Sequence[Part], places: Sequence[str | None]) -> list[Any]:
        """The masked content of each part, or `UNSEEN`."""
        engine, keys = self._session.guard.engine, [part_key(part) for part in parts]

        def recall(state: State, part: Part, key: str, place: str | None) -> Any:
            row = state.session.get(_TABLE, key)
            if row is None or (place and not state.session.get(_TABLE, place)):
                return UNSEEN
            content = row.get("masked", part.content)
            if row["policy"] != self._policy:
                return engine.mask(content, state, part.channel)
            return mask_subjects(state, content)  # a value may have been protected since

        return self._session.transact(lambda state: [recall(state, *e) for e in zip(parts, keys, places, strict=True)])

    def rows(self, part: Part, masked: Any, place: str | None = None) -> Rows:
        """What makes a part known."""
        if not self.keeps:
            return {}
        row = {"policy": self._policy} | ({} if masked == part.content else {"masked": masked})
        return {(_TABLE, part_key(part)): row} | ({(_TABLE, place): True} if place else {})

    def save(self, rows: Rows) -> None:
        if rows and self.keeps:
            self._session.transact(lambda state: write(state, rows))

    def noting(
        self, rows: Callable[[State, Decision], Rows], first: Callable[[State], None] = lambda _: None
    ) -> Session:
        """The session, for a check whose commit also holds `rows`. No kill comes between the two, and no trip."""
        return _Noting(self._session, rows, first) if self.keeps else self._session


def write(state: State, rows: Rows) -> None:
    for (table, key), value in rows.items():
        if state.session.get(table, key) != value:
            state.session.put(table, key, value)


class _Noting(Session):
    def __init__(
        self, session: Session, rows: Callable[[State, Decision], Rows], first: Callable[[State], None]
    ) -> None:
        super().__init__(session.guard, session.id, None)
        self._session, self._rows, self._first = session, rows, first
        self._written: Rows = {}

    def decide(self, request: Request) -> Decision:
        def note(state: State, decision: Decision) -> None:
            self._written = self._rows(state, decision)
            write(state, self._written)

        return super().decide(replace(request, then=note))

    def transact(self, work: Callable[[State], T]) -> T:
        def prepared(state: State) -> T:
            self._first(state)
            return work(state)

        return self._session.transact(prepared)

    def _publish(self, record: Record) -> None:
        """An event that could not be recorded is denied, so it must not count as seen or permitted."""
        try:
            super()._publish(record)
        except Exception:
            self._session.transact(lambda state: write(state, dict.fromkeys(self._written)))
            raise
