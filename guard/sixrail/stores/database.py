"""What a durable store asks of a database. Everything here is already hashed or encrypted."""

from collections.abc import Sequence
from typing import Any, NamedTuple, Protocol

TIMEOUT = 5.0  # seconds that a database may take before the event is denied
PAGE = 2000  # rows of one scope in one read, so that no statement is slow however large the scope

RESIDENT, EVERY_SHELF = 0, -1
"""A row's shelf is `RESIDENT`, or if it is paged a keyed hash of its table's name."""

Cursor = tuple[bytes, str, int, int]
"""A scope's id, the epoch that the reader knows, the last place that it has read, and the shelf that it wants beside
the resident one. In another epoch it is given the resident rows from the start."""

Found = tuple[bytes, str, int, int | None, bytes | None]
"""A scope's id, epoch and count of commits, then a row's place and ciphertext, or None twice if no row is new."""

SealedRow = tuple[bytes, bytes, int, bytes, int]
"""A row's id, its scope's id, its place, its ciphertext and its shelf."""


class Swap(NamedTuple):
    """Takes a scope from one version to the next. `old_epoch` is empty for a new scope.

    `owner`, `waits` and `flagged` stay as they are when None.
    """

    id: bytes
    old_epoch: str
    old_commits: int
    epoch: str
    commits: int
    owner: bytes | None
    written: float | None  # None for a scope that never expires
    name: bytes | None  # sealed
    expires: float | None
    waits: float | None
    flagged: float | None


class Database(Protocol):
    """Every method is thread-safe, and raises `StoreError` with a content-free message."""

    def open(self, *, create: bool) -> str | None:
        """The stored header, or None if the database holds no store."""

    def install(self, header: str, replacing: str | None = None) -> str:
        """Make the tables, or upgrade those of the header `replacing`, unless another process has just done so.

        Returns the header that stands.
        """

    def read(self, cursors: Sequence[Cursor]) -> list[Found]:
        """From one snapshot, a page of each scope's rows after its cursor."""

    def commit(self, swaps: Sequence[Swap], rows: Sequence[SealedRow], *, vital: bool) -> bool:
        """All or nothing. A `vital` commit is on the disk when this returns."""

    def select(self, query: str, parameters: Sequence[Any]) -> list[Any]:
        """Like `execute`, for a quick query that an event waits for."""

    def execute(self, statement: str, parameters: Sequence[Any] = ()) -> list[Any]:
        """Run a statement that both dialects accept, with `?` for its parameters, and return its rows."""

    def scrub(self) -> None:
        """Clear what deleted rows have left in the files, as far as the database allows."""

    def close(self) -> None:
        """Release connections. A later call opens one again."""
