"""The contract of a store: versioned scopes of rows, read by difference and written by compare-and-swap."""

import os
import re
import time
from collections.abc import Iterator, Mapping, Sequence
from typing import Literal, NamedTuple, Protocol

from sixrail.model.errors import SessionLost

SESSION_PREFIX = "session:"
THROWAWAY_SECONDS = 86_400  # after its last write

_THROWAWAY = re.compile(rf"{SESSION_PREFIX}throwaway-(?:([0-9a-f]{{16}})-)?[0-9a-f]{{32,}}")

Mark = Literal["waits", "flagged"]
"""A time by which a session can be found: when a call last began to wait, and its last hold or notice. 0 is never."""


def throwaway_id(key: bytes | None = None) -> str:
    """A fresh id tells when it was made, so a store can refuse the session with no note of having dropped it.

    One that is derived from a key of 16 bytes or more reads as empty once it is dropped: keep only a cache there.
    """
    return f"throwaway-{key.hex()}" if key else f"throwaway-{time.time_ns():016x}-{os.urandom(16).hex()}"


def is_throwaway(scope: str) -> bool:
    return _THROWAWAY.fullmatch(scope) is not None


def throwaway_made(scope: str) -> float | None:
    """When a throwaway session was made, if its id tells."""
    match = _THROWAWAY.fullmatch(scope)
    return int(match[1], 16) / 1e9 if match and match[1] else None


def lost(cause: str) -> SessionLost:
    return SessionLost(f"This session's state was dropped: {cause}. Start a new session, or erase this one first.")


class Version(NamedTuple):
    """`epoch` is drawn at random when a scope is created, so that an erased scope is never taken for its successor."""

    epoch: str
    commits: int


ABSENT = Version("", 0)

Row = tuple[str, str, bytes | None]  # table, key, and the value as JSON; None deletes


class Delta(NamedTuple):
    """The rows written since a version, in the order of their last write.

    If the epoch has changed, or `afresh` is set, they replace the reader's copy, and paged rows may be left out.
    """

    version: Version
    rows: Sequence[Row]
    afresh: bool = False


class Write(NamedTuple):
    """Rows that take a scope from `expected` to `version`. An `owner`, once given, stays with the scope."""

    expected: Version
    version: Version
    rows: Sequence[Row]
    owner: str | None = None
    paged: Mapping[str, bool] = {}  # tables that a new reader will `fetch` -> whether these rows may be packed as one
    marks: Mapping[Mark, float] = {}


class Store(Protocol):
    """Every method is thread-safe, and raises `StoreError` with a content-free message when the store is down."""

    @property
    def durable(self) -> bool:
        """Whether state outlives the process. A durable store blocks, so async callers reach it from a thread."""

    @property
    def secret(self) -> bytes:
        """32 random bytes that last as long as the state does. They key the placeholders."""

    def read(self, seen: Mapping[str, Version]) -> dict[str, Delta]:
        """What changed in each scope since the version seen. An unchanged scope is left out; an erased one is `ABSENT`.

        Raises `SessionLost` for a session that the store dropped.
        """

    def fetch(self, scope: str, epoch: str, table: str, keys: Sequence[str] | None) -> Sequence[Row]:
        """Rows of one table: those with these keys, or with None all, oldest first. Packed rows come only with None."""

    def commit(self, writes: Mapping[str, Write]) -> bool:
        """Apply all the writes, or none and return False if a scope is no longer at its expected version."""

    def sessions(self) -> Iterator[str]:
        """The scope of every session."""

    def marked(self, mark: Mark, since: float, limit: int | None = None) -> list[str]:
        """The scopes whose mark is later than `since`, latest first."""

    def erase(self, scope: str) -> int:
        """Delete a scope and every scope that it owns, and return how many went."""

    def close(self) -> None:
        """Release connections."""
