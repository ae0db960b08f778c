"""The subjects check. Its working parts are imported when the first entry is met."""

from collections.abc import Hashable
from functools import cache
from typing import Any

from sixrail.checks.subjects import overwrites, registry
from sixrail.context import Context
from sixrail.masking.vault import Mention, Vault
from sixrail.model.decision import Finding
from sixrail.state.transactions import State
from sixrail.text.content import map_text


def check_subjects(context: Context) -> list[Finding]:
    indexes = registry.indexes(context.state)
    findings: list[Finding] = _turn().judge(context, indexes) if indexes else []
    if findings or context.state.session.count(overwrites.INCOMPLETE):
        overwrites.note_read(context, withheld=bool(findings))
        findings += overwrites.check_write(context)
    return findings


def revision(state: State) -> Hashable:
    """Changes whenever an entry that bears on this session does, so that a cache of masked content can expire."""
    return tuple(index.revision for index in registry.indexes(state))


def mask_subjects(state: State, content: Any) -> Any:
    """Content with protected values and forgotten people taken out; the same object if it holds none."""
    if not (indexes := registry.indexes(state)):
        return content
    return _turn().mask(state, indexes, content)


def without_hints(state: State, content: Any) -> Any:
    """A placeholder that was issued before its value was protected must tell nothing about it."""
    if not registry.indexes(state):
        return content
    vault = Vault(state)

    def hidden(mention: Mention) -> str | None:
        value = mention.value
        is_protected = value and value.hint and mask_subjects(state, value.spelling) != value.spelling
        return value._replace(hint="").tag if value and is_protected else None

    return map_text(content, lambda _, text: vault.replace(text, hidden))


@cache
def _turn() -> Any:
    from sixrail.checks.subjects import turn

    return turn
