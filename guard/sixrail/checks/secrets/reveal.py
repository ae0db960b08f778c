"""What the user reads: their own data in the clear, and a stub for every other value."""

from collections.abc import Hashable
from typing import TypeVar

from sixrail.checks.secrets import conceal
from sixrail.checks.secrets.hints import HIDDEN, stub
from sixrail.checks.secrets.vault import LITERAL, READABLE, TYPED, Issued, Mention, Value, Vault, unquoted
from sixrail.checks.subjects import check as subjects
from sixrail.policy.model import Policy
from sixrail.state.transactions import State
from sixrail.text.content import map_text
from sixrail.text.tags import PLACEHOLDER, may_hold_placeholder

T = TypeVar("T")


def may_change(text: str) -> bool:
    """False if `reveal` would leave this text as it is, whatever the session."""
    return may_hold_placeholder(text)


def revision(state: State) -> Hashable:
    """Changes whenever `reveal` might give another answer for the same text."""
    return state.session.view(Issued).commits, subjects.revision(state)


def reveal(state: State, content: T, policy: Policy) -> tuple[T, int]:
    """Content as the user may read it, and how many real values that shows."""
    revealer = _Revealer(state, policy)
    return map_text(content, revealer.show), revealer.count


def without_tags(content: T) -> T:
    """For when the store cannot say what any placeholder stands for."""
    hidden: T = map_text(content, lambda _, text: PLACEHOLDER.sub(HIDDEN, text))
    return hidden


class _Revealer:
    def __init__(self, state: State, policy: Policy) -> None:
        self._state, self._policy, self._vault = state, policy, Vault(state)
        self.count = 0

    def show(self, _: str, text: str) -> str:
        if not may_change(text):
            return text
        edits = []
        for mention in self._vault.mentions(text):
            new = self._value(mention)
            edits.append(conceal.Edit(*unquoted(text, mention, new), new))
        return conceal.apply(self._state, text, edits)

    def _value(self, mention: Mention) -> str:
        value = mention.value
        if value is None or subjects.mask_subjects(self._state, value.spelling) != value.spelling:
            return HIDDEN
        if not self._may_read(value):
            return stub(value.kind, value.canonical)
        self.count += 1
        return value.spelling

    def _may_read(self, value: Value) -> bool:
        if self._policy.mode == "shadow":
            return True
        origins = self._vault.origins(value)
        return value.kind not in ("credential", LITERAL) and (TYPED in origins or READABLE in origins)
