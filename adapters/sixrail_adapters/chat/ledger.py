"""What a session has already seen of the history that its client resends, and what the provider was given for it."""

import hashlib
import json
from collections.abc import Callable, Sequence
from typing import Any

from sixrail import Channel, Session
from sixrail.chat import Part
from sixrail.errors import LimitError
from sixrail.state import State
from sixrail.subjects.check import mask_subjects
from sixrail.transient import TransientSession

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
        self._rows: dict[str, Any] = {}
        self._writes: list[Callable[[State], None]] = []

    def look_up(self, parts: Sequence[Part], places: Sequence[str | None]) -> list[Any]:
        """The masked content of each part, or `UNSEEN`."""
        if not self.keeps:
            return [UNSEEN] * len(parts)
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

    def note(self, part: Part, masked: Any, place: str | None = None) -> None:
        if self.keeps:
            self._rows[part_key(part)] = {"policy": self._policy} | (
                {} if masked == part.content else {"masked": masked}
            )
            if place:
                self._rows[place] = True

    def also(self, write: Callable[[State], None]) -> None:
        """Another change for the commit that `save` makes."""
        if self.keeps:
            self._writes.append(write)

    def save(self) -> None:
        rows, writes, self._rows, self._writes = self._rows, self._writes, {}, []

        def work(state: State) -> None:
            for key, row in rows.items():
                state.session.put(_TABLE, key, row)
            for write in writes:
                write(state)

        if rows or writes:
            self._session.transact(work)
