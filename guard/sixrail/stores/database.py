"""What a durable store asks of a database. Everything here is already hashed or encrypted."""

from collections.abc import Sequence
from typing import Any, NamedTuple, Protocol

TIMEOUT = 5.0  # seconds that a database may take before the event is denied
PAGE = 2000  # rows of one scope in one read, so that no statement is slow however large the scope

Cursor = tuple[bytes, str, int]
"""A scope's id, the epoch that the reader knows, and the last place that it has read."""

Found = tuple[bytes, str, int, int | None, bytes | None]
"""A scope's id, epoch and count of commits, then a row's place and ciphertext, or None twice if no row is new."""

SealedRow = tuple[bytes, bytes, int, bytes]
"""A row's id, its scope's id, its place and its ciphertext."""


class Swap(NamedTuple):
    """Takes a scope from one version to the next. `old_epoch` is empty for a new scope."""

    id: bytes
    old_epoch: str
    old_commits: int
    epoch: str
    commits: int
    owner: bytes | None
    written: float | None  # None for a scope that never expires


class Database(Protocol):
    """Every method is thread-safe, and raises `StoreError` with a content-free message."""

    def open(self, *, create: bool) -> str | None:
        """The stored header, or None if the database holds no store."""

    def install(self, header: str) -> str:
        """Make the tables with this header, unless another process has just done so. Returns the one that stands."""

    def read(self, cursors: Sequence[Cursor]) -> list[Found]:
        """From one snapshot, a page of each scope's rows after its cursor; from the start if its epoch differs."""

    def commit(self, swaps: Sequence[Swap], rows: Sequence[SealedRow], *, vital: bool) -> bool:
        """All or nothing. A `vital` commit is on the disk when this returns."""

    def execute(self, statement: str, parameters: Sequence[Any] = ()) -> list[Any]:
        """Run a statement that both dialects accept, with `?` for its parameters, and return its rows."""

    def scrub(self) -> None:
        """Clear what deleted rows have left in the files, as far as the database allows."""

    def close(self) -> None:
        """Release connections. A later call opens one again."""
