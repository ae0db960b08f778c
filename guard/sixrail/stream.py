"""Check text as a model writes it, holding back only what could still become a value."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from typing import Any, Protocol

from sixrail.checks.subjects.stream import SubjectStream
from sixrail.detect import CONTEXT
from sixrail.engine import Engine
from sixrail.masking.hints import STUB_NOUN
from sixrail.masking.masker import JsonPosition
from sixrail.masking.vault import Value, Vault, has_values
from sixrail.model.decision import Decision
from sixrail.model.events import MODEL_WRITTEN, Channel
from sixrail.state.transactions import State
from sixrail.text import links
from sixrail.text.content import MAX_SIZE

_PLACEHOLDER_START = re.compile(r'"?<(?:[A-Z][A-Za-z0-9_@.-]{0,160}>?)?\Z|"\Z')
_LONG = 256
_STRIDE = 8  # characters that must come between two looks: a look costs as much as scanning 1,000


class _Checker(Protocol):
    def check(self, channel: Channel | str, content: Any, *, structured: bool) -> Decision: ...

    async def acheck(self, channel: Channel | str, content: Any, *, structured: bool) -> Decision: ...


class Stream:
    """Feed it each piece and pass on what it returns; then close it. Feeding never touches the store.

    Joined, the pieces equal the `content` of the decision on the whole text. No piece splits a placeholder or link.
    """

    def __init__(self, session: _Checker, engine: Engine, state: State | None, channels: Sequence[Channel]) -> None:
        self._session, self._channel = session, channels[0]
        self._raw: list[str] = []
        self._size = 0
        self._released: list[str] = []
        self._shadow = engine.shadow
        self._stages: tuple[_Whole | SubjectStream | _SecretStream, ...] | None = None
        if state and not engine.shadow and _can_stream(engine, channels):
            subjects = SubjectStream(engine.policy, state, channels[0])
            secrets = _SecretStream(engine, state, channels[0])
            self._stages = _Whole(_whole_words, Vault(state).tidy), subjects, secrets, _Whole(_revealable)
        elif state and engine.shadow and has_values(state):  # placeholders from before may still come
            self._stages = (_Whole(_whole_placeholders),)

    def feed(self, text: str) -> str:
        """The masked text that may be shown now, often empty."""
        if self._size <= MAX_SIZE:
            self._raw.append(text)
        self._size += len(text)
        if self._shadow and self._stages is None:
            return text
        released = self._pass(text, last=False) if self._size <= MAX_SIZE else ""
        if released:
            self._released.append(released)
        return released

    def close(self, channel: Channel | str | None = None, *, structured: bool = False) -> tuple[str, Decision]:
        """The rest of the text, with any notice, and the decision on the whole of it."""
        decision = self._session.check(channel or self._channel, "".join(self._raw), structured=structured)
        return self._rest(decision), decision

    async def aclose(self, channel: Channel | str | None = None, *, structured: bool = False) -> tuple[str, Decision]:
        """Async `close`."""
        decision = await self._session.acheck(channel or self._channel, "".join(self._raw), structured=structured)
        return self._rest(decision), decision

    def _pass(self, text: str, *, last: bool) -> str:
        if self._stages is None:
            return ""
        try:
            for stage in self._stages:
                text = stage.feed(text, last=last)
        except Exception:  # release nothing more; the check of the whole text decides
            self._stages = None
            return ""
        return text

    def _rest(self, decision: Decision) -> str:
        if self._shadow:
            return self._pass("", last=True)
        content: str = decision.content
        if not self._released:
            return content
        if decision.held:
            return f"\n\n{content}"
        if self._stages and content == "".join(self._raw) and content.startswith(shown := "".join(self._released)):
            return content[len(shown) :]  # the whole text is clean, so its end needs no second scan
        rest = self._pass("", last=True)
        if self._stages is None:
            return "\n\n[The rest was withheld: it could not be checked as it streamed.]"
        notice = f"\n\n{decision.notice}"
        return rest + notice if decision.notice and content.endswith(notice) else rest


def _can_stream(engine: Engine, channels: Sequence[Channel]) -> bool:
    """Text cannot be taken back, so it waits whole if it might be denied, or if its undecided channel matters.

    So does text that enters the agent, where a cue far away (a table's header, a later line) can give a value away.
    """
    policy = engine.policy
    if engine.own_checks or not MODEL_WRITTEN.issuperset(channels):
        return False
    if Channel.ANSWER in channels and policy.honesty.may_withhold:
        return False
    if not policy.secrets.rules and not policy.secrets.kinds:
        return policy.secrets.action != "deny"
    actions = [{policy.secrets.action_for(kind, channel, None) for channel in channels} for kind in policy.detect.kinds]
    return all(len(each) == 1 and "deny" not in each for each in actions)


def _whole_words(text: str) -> int:
    return len(text.rstrip(links.ASCII_SIGNS))


def _whole_placeholders(text: str) -> int:
    return partial.start() if (partial := _PLACEHOLDER_START.search(text)) else len(text)


def _revealable(text: str) -> int:
    """A link waits until it is whole, and a word such as "card" until it is known whether a stub follows."""
    end = links.settled(text)
    noun = STUB_NOUN.search(text, max(0, end - 8), end)
    return noun.start() if noun else end


def _next_look(held: int) -> int:
    """Looking at a long held run again only when it has grown by a quarter keeps the cost linear."""
    return held + held // 4 if held > _LONG else held + 1


class _Whole:
    """Passes on as much of the text as is `settled`, after a `rewrite`."""

    def __init__(self, settled: Callable[[str], int], rewrite: Callable[[str], str] = str) -> None:
        self._settled, self._rewrite = settled, rewrite
        self._held: list[str] = []
        self._length, self._next_look = 0, 1

    def feed(self, piece: str, *, last: bool) -> str:
        self._held.append(piece)
        self._length += len(piece)
        if not last and self._length < self._next_look:
            return ""
        text = "".join(self._held)
        end = len(text) if last else self._settled(text)
        self._held, self._length = [text[end:]], len(text) - end
        self._next_look = _next_look(self._length)
        return self._rewrite(text[:end])


class _SecretStream:
    def __init__(self, engine: Engine, state: State, channel: Channel) -> None:
        self._masker = engine.masker(state)
        self._masks = lambda kind: engine.policy.secrets.action_for(kind, channel, None) != "allow"
        self._position = JsonPosition()
        self._context = ""  # released text that may hold a cue
        self._pending: list[str] = []
        self._length = 0
        self._next_look = 0

    def feed(self, piece: str, *, last: bool) -> str:
        self._pending.append(piece)
        self._length += len(piece)
        if not last and self._length < self._next_look:
            return ""
        scanner, start = self._masker.scanner, len(self._context)
        text = self._context + "".join(self._pending)
        end, scanned = (len(text), scanner.scan(text)) if last else scanner.settled(text, start)
        if not last and self._masker.echoes:
            end = max(start, min(end, self._masker.echoes.settled(text)))
        if not last and (partial := _PLACEHOLDER_START.search(text, max(start, end - 170), end)):
            end = partial.start()
        spans = []
        for span in self._masker.with_echoes(text, scanned) if end > start else ():
            if span.start < end < span.end:
                end = max(start, span.start)
            elif start < span.end <= end:
                spans.append(span._replace(start=max(span.start, start)))
        self._context, self._pending, self._length = text[max(0, end - CONTEXT) : end], [text[end:]], len(text) - end
        self._next_look = max(self._length + _STRIDE, _next_look(self._length))
        if end == start:
            return ""
        found: list[Value] = []
        released = self._masker.rewrite(text[:end], spans, self._masks, found, after=(start, self._position))
        for value in found:
            self._masker.vault.keep_unsaved(value)
        return released
