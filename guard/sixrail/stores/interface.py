"""The contract of a store: versioned scopes of rows, read by difference and written by compare-and-swap."""

import os
import time
from collections.abc import Mapping, Sequence
from typing import NamedTuple, Protocol

SESSION_PREFIX = "session:"


def throwaway_id() -> str:
    """It tells when it was made, so a store needs no note of having dropped the session."""
    return f"throwaway-{time.time_ns():016x}{os.urandom(16).hex()}"


class Version(NamedTuple):
    """`epoch` is drawn at random when a scope is created, so that an erased scope is never taken for its successor."""

    epoch: str
    commits: int


ABSENT = Version("", 0)

Row = tuple[str, str, bytes | None]  # table, key, and the value as JSON; None deletes


class Delta(NamedTuple):
    """The rows written since a version, in the order of their last write; all of them if the epoch has changed."""

    version: Version
    rows: Sequence[Row]


class Write(NamedTuple):
    """Rows that take a scope from `expected` to `version`. An `owner`, once given, stays with the scope."""

    expected: Version
    version: Version
    rows: Sequence[Row]
    owner: str | None = None


class Store(Protocol):
    """Every method is thread-safe, and raises `StoreError` with a content-free message when the store is down."""

    @property
    def durable(self) -> bool:
        """Whether state outlives the process. A durable store blocks, so async callers reach it from a thread."""

    @property
    def secret(self) -> bytes:
        """32 random bytes that last as long as the state does. They key the placeholders."""

    def read(self, seen: Mapping[str, Version]) -> dict[str, Delta]:
        """What changed in each scope since the version seen. An unchanged scope is left out; a gone one is `ABSENT`."""

    def commit(self, writes: Mapping[str, Write]) -> bool:
        """Apply all the writes, or none and return False if a scope is no longer at its expected version."""

    def erase(self, scope: str) -> int:
        """Delete a scope and every scope that it owns, and return how many went."""

    def close(self) -> None:
        """Release connections."""
