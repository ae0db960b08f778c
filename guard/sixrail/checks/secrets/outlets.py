"""What the parts around a model get: its system prompt, the host's stores, embedders and reviewers."""

from collections.abc import Callable, Container
from typing import Any, TypeVar

from sixrail.checks.subjects.check import mask_subjects, revision
from sixrail.masking.hints import HIDDEN, stub
from sixrail.masking.masker import Masker
from sixrail.masking.restore import restore_argument
from sixrail.masking.vault import PROTECTED, Mention, Vault, has_values
from sixrail.state.transactions import State
from sixrail.text.content import leaves, map_text
from sixrail.text.tags import EXPLANATION, PROTECTED_EXPLANATION

T = TypeVar("T")


def explanation(state: State) -> str:
    """What a model must be told about placeholders, once the session has any or a value is protected."""
    return " ".join([EXPLANATION] * has_values(state) + [PROTECTED_EXPLANATION] * bool(revision(state)))


def restored(state: State, content: T, only: Container[str] | None = None) -> T:
    """Content with every value that this session masked, or those of some placeholders."""
    vault = Vault(state)

    def restore(key: str, text: str) -> str:
        return restore_argument(vault, key, text) if only is None else vault.restore(text, lambda v: v.tag in only)

    real: T = map_text(content, restore)
    return real


def for_store(state: State, masker: Masker, content: T, known: Any = None) -> T:
    """Real values. A store gains no credential and no protected value: it keeps only those that are in `known`."""
    before = {text for _, text in leaves(known)}
    credentials = {each.canonical for each in masker.mask(known, lambda _: False, learn=False)[1]}
    vault = masker.vault

    def without_protected(_: str, text: str) -> str:
        return text if text in before else str(mask_subjects(state, text))

    def write(mention: Mention) -> str | None:
        if (value := mention.value) is None:
            return HIDDEN if mention.label == PROTECTED else None
        is_new = value.kind == "credential" and value.canonical not in credentials and value.spelling not in before
        return HIDDEN if is_new else value.spelling

    def unless_credential(key: str, text: str) -> str:
        if any(each.kind == "credential" for each in vault.values_in(text)):
            return vault.replace(text, write)
        return restore_argument(vault, key, text)

    real = map_text(content, unless_credential)
    if mask_subjects(state, real) is not real:
        real = map_text(real, without_protected) if before else mask_subjects(state, real)
    masked, found = masker.mask(real, lambda kind: kind == "credential", learn=False)
    is_new = (each.kind == "credential" and each.canonical not in credentials for each in found)
    kept: T = masked if any(is_new) else real
    return _replaced(vault, kept, write)


def for_embedder(state: State, masker: Masker, content: T) -> T:
    """One fixed word for each kind of value, so that an index stays valid from one session to the next."""
    masked: T = masker.mask(mask_subjects(state, content), lambda _: True)[0]
    return _replaced(masker.vault, masked, lambda each: f"[{each.value.kind if each.value else each.label.lower()}]")


def for_reviewer(state: State, content: T) -> T:
    """Real personal data, since whoever decides on a call must be able to tell whom it concerns."""

    def write(mention: Mention) -> str:
        if (value := mention.value) is None or mask_subjects(state, value.spelling) != value.spelling:
            return HIDDEN
        return stub(value.kind, value.canonical) if value.kind in ("credential", "card") else value.spelling

    return _replaced(Vault(state), content, write)


def _replaced(vault: Vault, content: T, write: Callable[[Mention], str | None]) -> T:
    replaced: T = map_text(content, lambda _, text: vault.replace(text, write))
    return replaced
