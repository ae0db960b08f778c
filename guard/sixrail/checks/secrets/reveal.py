"""What the user reads: their own and public data in the clear, and a stub for every other value."""

from collections.abc import Hashable, Iterator
from typing import TypeVar

from sixrail.checks.secrets import conceal, exits
from sixrail.checks.secrets.audience import asks_for_a_link, may_read
from sixrail.checks.secrets.conceal import Edit
from sixrail.checks.subjects import check as subjects
from sixrail.facts.origins import Origins, origins_of
from sixrail.masking.hints import HIDDEN, STUB_NOUN, stub
from sixrail.masking.vault import LITERAL, PROTECTED, SHARED_LINK, Mention, Vault, unquoted
from sixrail.model.lazy import lazy
from sixrail.policy.model import Policy
from sixrail.state.transactions import State
from sixrail.text.content import map_text
from sixrail.text.links import find_links, may_hold_link
from sixrail.text.tags import PLACEHOLDER, may_hold_placeholder

T = TypeVar("T")


def may_change(text: str) -> bool:
    """False if `reveal` would leave this text as it is, whatever the session."""
    return may_hold_placeholder(text) or may_hold_link(text) or ("?" in text and "=" in text)


def revision(state: State) -> Hashable:
    """Changes when a value that was hidden becomes readable, or the other way round."""
    return Vault(state).revision, subjects.revision(state)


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
        self._shadow = policy.mode == "shadow"
        self.count = 0

    @lazy
    def _origins(self) -> Origins:
        return origins_of(self._state, self._policy)

    @lazy
    def _given(self) -> list[tuple[str, bool]]:
        return exits.given_texts(self._origins)

    def show(self, _: str, text: str) -> str:
        if not may_change(text):
            return text
        edits, done = list[Edit](), 0
        for start, end, new in () if self._shadow else self._links(text):
            edits += self._values(text, done, start)
            edits += [Edit(start, end, new)] if new else self._values(text, start, end, in_given_link=True)
            done = end
        return conceal.apply(self._state, text, [*edits, *self._values(text, done, len(text))])

    def _links(self, text: str) -> Iterator[tuple[int, int, str]]:
        """Each link that must be cut, with what is left of it; and each that is as it was given, with nothing."""
        done = 0
        for link in find_links(text):
            if link.start < done or not (link.is_absolute or exits.MESSAGE.match(link.url)):
                continue
            url = self._vault.restore(link.url)
            if url == link.url and link.is_plain and exits.may_be_a_file(self._origins, url):
                continue
            new = "" if exits.is_given(self._given, url) else exits.cut(self._origins, text, link, url)
            if new is not None:
                done = link.start + len(text[link.start : link.end].rstrip(".,;:!?"))
                yield link.start, done, new

    def _values(self, text: str, start: int, end: int, *, in_given_link: bool = False) -> Iterator[Edit]:
        part = text[start:end]
        for mention in self._vault.mentions(part):
            if (new := self._shown(mention, in_given_link=in_given_link)) is not None:
                first, last = unquoted(part, mention, new)
                noun = STUB_NOUN.search(part, max(0, first - 8), first)
                if noun and new.startswith(f"{noun[0].lower()}ending "):  # not "your card card ending 1111"
                    first, new = noun.start(), noun[0] + new[len(noun[0]) :]
                yield Edit(start + first, start + last, new)

    def _wants_links(self) -> bool:
        return "link" in self._policy.secrets.readable and asks_for_a_link(self._origins)

    def _shown(self, mention: Mention, *, in_given_link: bool) -> str | None:
        if (value := mention.value) is None:
            return None if self._shadow and mention.label != PROTECTED else HIDDEN
        if self._shadow:
            return value.spelling
        meant = self._vault.get(value.canonical.partition("@")[0]) if value.kind == "email" else None
        if meant and meant.kind == "email" and meant.hint == value.hint:  # the model wrote only `k7q2@acme.com`
            value = meant
        if value.kind == LITERAL or subjects.mask_subjects(self._state, value.spelling) != value.spelling:
            return HIDDEN
        origins = self._vault.origins(value)
        is_shared = in_given_link and (SHARED_LINK in origins or self._wants_links())
        if is_shared or may_read(self._state, self._policy, value, origins):
            self.count += 1
            return value.spelling
        return stub(value.kind, value.canonical)
