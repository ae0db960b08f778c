"""What this process has already worked out about a session's messages, so that no turn scans the past again."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from typing import Any, ClassVar

from sixrail.checks.secrets.vault import TAGS
from sixrail.checks.subjects.check import revision
from sixrail.state.scopes import encode
from sixrail.state.transactions import State
from sixrail_adapters.langgraph.transcripts import Transcripts

_CLEAN = object()


def fingerprint(content: Any) -> str | bytes:
    return content if isinstance(content, str) else encode(content)


class Memo:
    """A view of the session, so that it is dropped when the session is erased or leaves the cache."""

    table: ClassVar[str] = TAGS

    def __init__(self) -> None:
        self._revision: Hashable = None
        self._known: set[str] = set()
        self._masked: dict[str | bytes, Any] = {}  # content -> the same as a model may see it, or _CLEAN
        self.admitted: set[tuple[str, str | bytes]] = set()  # (role, content) that has had its check
        self.revealed: dict[str, str] = {}
        self.transcripts = Transcripts()

    @staticmethod
    def of(state: State) -> Memo:
        memo, latest = state.session.view(Memo), revision(state)
        if memo._revision != latest:
            memo._revision, memo._masked, memo.revealed = latest, {}, {}
            memo.history_changed()
        return memo

    def apply(self, key: str, value: Any) -> None:
        if not self._known.isdisjoint(value):  # the user may now have typed a value that was hidden from them
            self.revealed = {}
            self.history_changed()
        self._known.update(value)

    @property
    def has_subjects(self) -> bool:
        return bool(self._revision)

    def history_changed(self) -> None:
        self.transcripts = Transcripts()

    def is_clean(self, content: Any) -> bool:
        return self._masked.get(fingerprint(content)) is _CLEAN

    def note_masked(self, masked: Any, original: Any = None) -> None:
        if original is not None:
            self._masked[fingerprint(original)] = masked
        self._masked[fingerprint(masked)] = _CLEAN

    def recall(self, content: Any, mask: Callable[[], Any]) -> Any:
        """Content as a model may see it, from `mask` the first time. Unchanged content is returned itself."""
        if not content or (masked := self._masked.get(fingerprint(content))) is _CLEAN:
            return content
        if masked is None or not self.is_clean(masked):  # a list or a mapping may since have been edited in place
            self.note_masked(masked := mask(), content)
        return content if masked == content else masked
