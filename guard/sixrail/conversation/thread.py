"""A conversation that its host keeps masked, as an agent framework keeps its state.

The host shows the guard the same messages again and again: on their way to the model, into a checkpoint and out to
the user. So a thread remembers, in this process, what each came to, and no turn scans the past again.
"""

from __future__ import annotations

import re
from collections.abc import Hashable, Sequence
from contextlib import suppress
from typing import Any, ClassVar, Literal, TypeVar

from sixrail.checks.secrets import outlets, reveal
from sixrail.checks.secrets.conceal import conceal
from sixrail.checks.subjects import check as subjects
from sixrail.conversation import signed
from sixrail.conversation.calls import drop_waiting, note_issued
from sixrail.conversation.messages import Checked, Message, Part, is_failure
from sixrail.conversation.turn import Turn
from sixrail.facts import history
from sixrail.guard import Guard
from sixrail.masking.vault import OUTSIDE, READABLE, Value, Vault
from sixrail.model.encoding import encode
from sixrail.model.errors import SixrailError, StoreError
from sixrail.model.events import Channel, Event, Principal
from sixrail.session import Session, transact
from sixrail.state.transactions import State
from sixrail.stream import Stream
from sixrail.text.content import leaves, map_text, text_of

T = TypeVar("T")
Author = Literal["user", "host", "model"]

# What the model wrote gains no origin here, so that a value that it made up is still known as one.
_ORIGINS: dict[Author, list[str]] = {"user": [READABLE], "host": [OUTSIDE], "model": []}
_MESSAGE_BYTES, _COPIES = 500, 3  # a text is held as the model last got it, as it was last shown, and revealed
_MARK = re.compile(
    r"(throwaway-[0-9a-f]{16}-[0-9a-f]+):([0-9]{1,9})"
)  # so a client can never name one of the host's threads


class Memo:
    """What this process has worked out about a session's messages. As a view, it goes when the session does."""

    table: ClassVar[str] = "memo"  # has no rows

    def __init__(self) -> None:
        self.held_bytes = 0  # about
        self.masked_at: Hashable = None
        self.clean: set[int] = set()  # hashes of content that needs no masking
        self.masked: dict[int, Any] = {}  # by the hash of the original
        self.prompts: dict[Hashable, Any] = {}  # the host's own notes on what it has masked
        self.restored: dict[Hashable, Any] = {}  # and on what it has given its tools
        self.shown_at: Hashable = None
        self.shown: dict[str, str] = {}
        self.outputs: dict[Hashable, Any] = {}  # the host's own notes on what it has revealed

    def apply(self, key: str, value: Any) -> None:
        pass


class _Answered(history.HistoryView):
    turn = 0  # of the latest answer

    def add(self, event: Event) -> None:
        if event.channel is Channel.ANSWER:
            self.turn = event.turn


class _MaskedTurn(Turn):
    def _text_session(self, choice: int) -> Session:
        """No client is sent the text from here, so there is no revealed form to note."""
        return self.session


def _hash(content: Any) -> int:
    return hash(content if isinstance(content, str) else (encode(content),))


class Thread:
    """One run's handle on a session. `refresh` it before each use of the past."""

    def __init__(self, session: Session, *, is_throwaway: bool = False) -> None:
        self.session, self._is_throwaway = session, is_throwaway
        self._engine = session.guard.engine
        self.shadow = self._engine.shadow
        self.memo = Memo()
        self.has_subjects = False  # a value is protected or a person forgotten
        self.rewritten: set[str] = set()  # tools in whose calls the model wrote out a value
        self._state: State | None = None  # as last read, for callers that may not wait on the store

    @classmethod
    def open(cls, guard: Guard, thread_id: Any, principal: Principal | None, mark: Any = None) -> Thread:
        """Without an id the session is a throwaway one: that of the reply with this `mark`, if none came after it."""
        if thread_id is not None:
            return cls(guard.session(thread_id, principal=principal))
        if found := isinstance(mark, str) and _MARK.fullmatch(mark):
            session = guard.session(found[1])

            def carries_on(state: State) -> bool:
                is_latest = state.session.view(_Answered).turn <= int(found[2]) <= history.next_place(state.session)[0]
                return is_latest and _identity(state.principal) == _identity(principal)

            with suppress(StoreError):  # it has expired
                if transact(session, carries_on):
                    return cls(guard.session(found[1], principal=principal), is_throwaway=True)
        return cls(guard.session(throwaway=True, principal=principal), is_throwaway=True)

    def under(self, guard: Guard, principal: Principal | None) -> Thread:
        """The same conversation, for a part of the agent that has a guard of its own."""
        name = f"under:{self.session.id}" if self._is_throwaway else self.session.id
        return Thread(guard.session(name, principal=principal))

    def mark(self) -> str | None:
        """What a reply must carry for `open` to find its throwaway session again."""
        if not self._is_throwaway or self._state is None or self.shadow:
            return None
        return f"{self.session.id}:{history.next_place(self._state.session)[0]}"

    def refresh(self) -> State:
        """Read the session, and drop what was worked out under other subjects or another policy."""

        def read(state: State) -> State:
            memo = state.session.view(Memo)
            if self._state and not self._state.session.version.commits:  # a first commit starts every view afresh
                vars(memo).update(vars(self.memo))
            self.memo = memo
            revision = subjects.revision(state), self._engine.policy.digest
            self.has_subjects = bool(revision[0])
            if memo.masked_at != revision:
                memo.masked_at, memo.clean, memo.masked, memo.prompts, memo.restored = revision, set(), {}, {}, {}
            return state

        self._state = transact(self.session, read)
        return self._state

    def turn(self, *, structured: bool = False) -> Turn:
        """For one request to the model. A check that cannot be made gives a denial."""
        return _MaskedTurn(self.session, structured=structured, raises=False)

    @property
    def may_stream(self) -> bool:
        """An answer that may be denied or retried cannot be shown before it is whole."""
        return self.shadow or not self._engine.policy.honesty.may_withhold

    def stream(self, *channels: Channel) -> Stream:
        """It starts on the state as last read. Closing it reads the store."""
        return Stream(self.session, self._engine, self._state, channels)

    def read(self, messages: Sequence[Message], *, new_turn: bool) -> list[list[Checked]]:
        """`Turn.read`. A new turn also takes the calls that still wait off the reviewers' queue."""
        if new_turn:
            drop_waiting(self.session, known=self._state)
        read = self.turn().read(messages, new_turn=new_turn)
        for message, results in zip(messages, read, strict=True):
            for part, (content, decision) in zip(message, results, strict=True):
                if not is_failure(decision) and part.channel is not Channel.ANSWER:
                    self.note_masked(content, part.content)
        return read

    def system(self, content: Any) -> Any:
        """A system prompt is sent with every request, and is checked the first time."""
        if not content or self.is_clean(content) or _hash(content) in self.memo.masked:
            return self.masked(content, Channel.SYSTEM)
        return self.read([[Part(Channel.SYSTEM, content)]], new_turn=False)[0][0].content

    def issued(self, call_id: str | None, tool: str, arguments: dict[str, Any], *, durable: bool) -> dict[str, Any]:
        """The arguments of a call that the model has just made, as the host may keep them. It is judged as it runs."""
        masked, written = arguments, None
        if self.mask_now(arguments, Channel.TOOL_CALL, tool) is not arguments:
            masked, written = as_arguments(self.mask(arguments, Channel.TOOL_CALL, tool, "model")), arguments
            self.rewritten.add(tool)
        self.note_masked(masked)
        if written is not None or (durable and not self.shadow):
            note_issued(self.session, call_id, tool, masked, written, known=self._state)
        return masked

    def mask(self, content: Any, channel: Channel | None = None, tool: str | None = None, by: Author = "host") -> Any:
        """Mask content that is no event. Whether the user may read its values depends on whom it is `by`."""
        if self.shadow or not content:
            return content
        return transact(self.session, lambda state: self._engine.mask(content, state, channel, tool, _ORIGINS[by]))

    def mask_now(self, content: Any, channel: Channel | None = None, tool: str | None = None) -> Any:
        """Mask without waiting on the store. New placeholders are not kept, so they will not resolve."""
        if self.shadow:
            return content
        return self._engine.mask(content, self._state or self.refresh(), channel, tool, None)

    def masked(self, content: Any, channel: Channel | None = None, tool: str | None = None, by: Author = "host") -> Any:
        """`mask`, for content that may have passed this way before. If nothing changes, it is the same object."""
        if not content or self.shadow or (key := _hash(content)) in self.memo.clean:
            return content
        masked = self.memo.masked.get(key)
        if masked is None or not self.is_clean(masked):  # a list or a mapping may since have been edited in place
            self.note_masked(masked := self.mask(content, channel, tool, by), content)
        return content if masked == content else masked

    def is_clean(self, content: Any) -> bool:
        return _hash(content) in self.memo.clean

    def note_masked(self, masked: Any, original: Any = None) -> None:
        if original is not None and original != masked:
            self.memo.masked[_hash(original)] = masked
        if (key := _hash(masked)) not in self.memo.clean:
            self.memo.clean.add(key)
            self.memo.held_bytes += _MESSAGE_BYTES + _COPIES * len(masked if isinstance(masked, str) else repr(masked))

    def restore(self, content: T, known: Any = None, *, is_state: bool = False) -> T:
        """For the host's own code: real values, but nothing protected, and no credential that `known` lacks.

        A field of the state also gets back the credentials that the caller put there.
        """

        def work(state: State) -> Any:
            def is_free(value: Value) -> bool:
                is_callers = is_state and list(vault.origins(value)[:1]) == [READABLE]
                if value.kind == "credential" and not is_callers and value.spelling not in text_of(known):
                    return False
                return bool(subjects.mask_subjects(state, value.spelling) == value.spelling)

            vault = Vault(state)
            return map_text(content, lambda _, text: vault.restore(text, is_free))

        restored: T = transact(self.session, work)
        return restored

    def restore_all(self, content: T) -> T:
        """With credentials too, for what the host itself supplied to a tool."""
        return transact(self.session, lambda state: outlets.restored(state, content))

    def without_stubs(self, content: T) -> T:
        """What the user was shown, with each stub's placeholder back in its place."""
        return (
            content if self.shadow else transact(self.session, lambda state: conceal(state, content, lambda _: False))
        )

    def as_reviewed(self, answer: T, question: Any) -> T:
        """A reviewer's answer, with each text of the question that it repeats as masked as it was there."""
        masked = {self.session.for_reviewer(text): text for _, text in leaves(question) if reveal.may_change(text)}
        repeated: T = map_text(answer, lambda _, text: masked.get(text, text))
        return repeated

    def begin_showing(self) -> None:
        """Call it before `show`: it drops what the user would by now read differently."""
        revision = reveal.revision(self.refresh()), self._engine.policy.digest
        if self.memo.shown_at != revision:
            self.memo.shown_at, self.memo.shown, self.memo.outputs = revision, {}, {}

    def show(self, *texts: str) -> list[str]:
        """`Session.reveal` for each text, in one commit."""
        shown, policy = self.memo.shown, self._engine.policy
        if new := [text for text in texts if text not in shown]:
            revealed = transact(self.session, lambda state: [reveal.reveal(state, text, policy) for text in new])
            if count := sum(count for _, count in revealed):
                try:
                    self.session.guard.emit("reveal", self.session.id, values=count)
                except OSError as error:
                    raise SixrailError("Nothing may be revealed off the record.") from error
            shown.update((text, each[0]) for text, each in zip(new, revealed, strict=True))
        return [shown[text] for text in texts]

    @property
    def has_signed(self) -> bool:
        return self._state is not None and bool(self._state.session.count(signed.TABLE))

    def signed_original(self, signature: str, *, is_past: bool) -> Any:
        return signed.signed_original(self._state or self.refresh(), signature, is_past=is_past)


def as_arguments(masked: Any) -> dict[str, Any]:
    """Arguments that were withheld whole come back as a notice, and must still be a mapping."""
    return masked if isinstance(masked, dict) else {"withheld": masked}


def _identity(principal: Principal | None) -> tuple[str, str] | None:
    return (principal.user, principal.tenant) if principal else None
