"""Undo what the user was shown, for a client that sends its messages back.

Two people can share a stub, so a stub is restored by its place: each text that was shown with one leaves a note of
what it replaced. A real value is restored too, since the words that gave it away may be missing from the message.
"""

import hashlib
from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any, ClassVar, NamedTuple, TypeVar

from sixrail.detect.spans import disjoint
from sixrail.masking.echoes import Echoes
from sixrail.masking.hints import HIDDEN, STUB, stub
from sixrail.masking.vault import LITERAL, MODEL, TAGS, Value, Vault, has_values
from sixrail.state.transactions import State
from sixrail.text.content import leaves, map_text
from sixrail.text.tags import PLACEHOLDER

T = TypeVar("T")

SHOWN = "shown_v1"  # digest of a text as it was shown -> for each text that looked so, the edits that bring it back
_SHORT = 8  # characters; a shorter value counts only where it stands alone


class Edit(NamedTuple):
    start: int
    end: int
    text: str


def apply(state: State, text: str, edits: Sequence[Edit]) -> str:
    """The text as it is to be shown. If that holds a stub, the way back is noted."""
    shown, undo = _edited(text, edits)
    if any(STUB.search(each.text) for each in edits):
        key, way_back = _key(state, shown), [list(each) for each in undo]
        if way_back not in (known := state.session.get(SHOWN, key, [])):
            state.session.put(SHOWN, key, [*known, way_back])
    return shown


def conceal(state: State, content: T, masks: Callable[[str], bool]) -> T:
    """Resent content with placeholders again, for the kinds that `masks` picks."""
    if not has_values(state) and not state.session.count(SHOWN):
        return content
    known = state.session.view(_Known, Vault(state))
    copies, met = Counter(text for _, text in leaves(content)), Counter[str]()

    def by_stub(text: str) -> str:
        """With no note, as in a conversation that has no session, a stub must fit one value alone."""
        ways = state.session.get(SHOWN, _key(state, text), [])
        if not ways:
            return STUB.sub(lambda match: known.stubs.get(match[0][0].lower() + match[0][1:]) or match[0], text)
        met[text] += 1
        if len(ways) > 1 and len(ways) != copies[text]:
            return text
        return _edited(text, [Edit(*each) for each in ways[min(met[text], len(ways)) - 1]])[0]

    def rewrite(_: str, text: str) -> str:
        text = by_stub(text) if STUB.search(text) else text
        spans = disjoint(known.find(text))
        return _edited(text, [Edit(start, end, tag) for start, end, kind, tag in spans if masks(kind)])[0]

    concealed: T = map_text(content, rewrite)
    return concealed


class _Known(Echoes):
    """Every value that has a placeholder. A span's `value` is that placeholder."""

    table: ClassVar[str] = TAGS

    def __init__(self, vault: Vault) -> None:
        super().__init__()
        self.stubs: dict[str, str] = {}  # stub -> the placeholder, or "" if it fits several values
        self._bases: dict[str, str] = {}
        for value in vault.old_values():
            self._add(value, vault.origins(value))

    def apply(self, key: str, value: Any) -> None:
        self._add(Value.of(key, value), value[5])

    def is_inside_word(self, text: str, start: int, end: int) -> bool:
        neighbours = text[start - 1 : start] + text[end : end + 1]
        return end - start < _SHORT and any(each.isascii() and each.isalnum() for each in neighbours)

    def _add(self, value: Value, origins: list[str]) -> None:
        if value.kind == LITERAL or PLACEHOLDER.search(value.spelling):
            return
        if not value.place or value.spelling not in self.values:
            super().apply(value.spelling, (value.kind, value.tag))
        if (short := stub(value.kind, value.canonical)) != HIDDEN and origins != [MODEL]:
            is_alone = self._bases.setdefault(short, value.base) == value.base
            self.stubs[short] = self.stubs.get(short, value.tag) if is_alone else ""


def _edited(text: str, edits: Sequence[Edit]) -> tuple[str, list[Edit]]:
    """The text after some edits, which are in order; and the edits that undo them."""
    pieces, undo, done, shift = list[str](), list[Edit](), 0, 0
    for start, end, new in edits:
        pieces += text[done:start], new
        undo.append(Edit(start + shift, start + shift + len(new), text[start:end]))
        done, shift = end, shift + len(new) - (end - start)
    return "".join([*pieces, text[done:]]), undo


def _key(state: State, text: str) -> str:
    return hashlib.blake2b(text.encode(errors="surrogatepass"), key=state.key, digest_size=12).hexdigest()
