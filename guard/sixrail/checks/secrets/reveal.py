"""Give the user their own data back, at the outer edge."""

from typing import TypeVar

from sixrail.checks.secrets.vault import READABLE, TYPED, Value, Vault
from sixrail.checks.subjects.check import mask_subjects
from sixrail.state.transactions import State
from sixrail.text.content import map_text

T = TypeVar("T")


def reveal(state: State, content: T) -> tuple[T, int]:
    """Content with the values that the user may read, and how many those were."""
    vault, count = Vault(state), 0

    def may_read(value: Value) -> bool:
        nonlocal count
        origins = vault.origins(value)
        readable = value.kind != "credential" and (TYPED in origins or READABLE in origins)
        readable = readable and mask_subjects(state, value.spelling) == value.spelling
        count += readable
        return readable

    return map_text(content, lambda _, text: vault.restore(text, may_read)), count
