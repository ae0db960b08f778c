"""Read the history that a client sends again with each request, so that each part of it is checked once.

A part is known by its content, so trimming or editing the history leaves the other parts known. What follows the
last reply must also be known in its *place*, because a second "yes" is a new turn.
"""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple

from sixrail.checks.subjects.check import mask_subjects
from sixrail.conversation import handover
from sixrail.conversation.messages import ATTACHMENT, Checked, Message, Part, check_part, digest, is_failure, part_key
from sixrail.conversation.notices import split_calls
from sixrail.conversation.rows import Rows, WithRows, write
from sixrail.conversation.transient import TransientSession
from sixrail.facts import history
from sixrail.masking.hints import STUB
from sixrail.masking.vault import READABLE, Vault
from sixrail.model.decision import Decision
from sixrail.model.events import MODEL_WRITTEN, Channel, Event, ToolSpec
from sixrail.session import Session, transact
from sixrail.state.transactions import State
from sixrail.text.content import map_text

_TABLE = "resent"  # a part's key -> the policy that checked it, and what the model was given; a place -> True
_MASKED = _TABLE, "masked"
_RECENT = 16  # messages from the end that the history's window is sure to hold


class Outline(NamedTuple):
    """All of a conversation in brief, for a reading of only some of its messages."""

    replies: list[str]  # for each message that a model wrote, the key of its last part; reading fills them in
    last_reply: int


def seen_rows(session: Session, part: Part, masked: Any, place: str | None = None) -> Rows:
    """What makes a part known."""
    if isinstance(session, TransientSession):
        return {}
    row, rows = {"policy": session.guard.policy.digest}, Rows({(_TABLE, place): True} if place else {})
    if masked != part.content:
        row["masked"], rows[_MASKED] = masked, True
    return rows | {(_TABLE, part_key(part)): row}


def save(session: Session, rows: Rows) -> None:
    if rows:
        transact(session, lambda state: write(state, rows))


def mask_readable(session: Session, content: Any, channel: Channel) -> Any:
    """Mask content whose values the user has already, so that they may read them in an answer."""
    engine = session.guard.engine
    return content if engine.shadow else transact(session, lambda s: engine.mask(content, s, channel, None, [READABLE]))


def was_masked(session: Session) -> bool:
    """Whether a model has been given placeholders in this conversation, whatever the policy's mode is now."""
    return bool(transact(session, lambda state: state.session.get(*_MASKED)))


def is_refused(part: Part, decision: Decision) -> bool:
    return decision.held and part.channel is Channel.INPUT


class Reading:
    """Gives each part of some messages, by its message's index, as it is checked."""

    def __init__(
        self, session: Session, tools: Mapping[str, ToolSpec], messages: Mapping[int, Message], outline: Outline
    ) -> None:
        self._session, self._tools, self._outline = session, tools, outline
        self._parts = [(index, part) for index, message in messages.items() for part in message]

    def run(self, after: str | None) -> Iterator[tuple[int, Part, Checked]]:
        session = self._session
        readings = self._all(session) if isinstance(session, TransientSession) else self._unseen(self._places(after))
        for checked, (index, part) in zip(readings, self._parts, strict=True):
            yield index, part, checked

    def _all(self, session: TransientSession) -> Iterator[Checked]:
        """With no stored session the past is checked again for its state, and only the rest is reported."""
        for index, part in self._parts:
            is_past = session.quiet = index <= self._outline.last_reply
            try:
                checked = self._check(session, part)
            finally:
                session.quiet = False
            yield Checked(checked.content) if is_past and not is_failure(checked.decision) else checked

    def _unseen(self, places: list[str | None]) -> Iterator[Checked]:
        session = self._session

        def rows(part: Part, place: str | None, _: State, decision: Decision) -> Rows:
            return seen_rows(session, part, decision.content, None if is_refused(part, decision) else place)

        def expect(part: Part, state: State) -> None:
            if part.channel is Channel.OBSERVATION:
                history.reopen_call(state.session, part.call_id or "")
                write(state, handover.ended(part.call_id or ""))

        known = transact(session, partial(self._look_up, places, self._twins()))
        for (_, part), place, checked in zip(self._parts, places, known, strict=True):
            if checked is _ELSEWHERE:
                content = (
                    session.conceal(part.content, part.channel, part.tool or None)
                    if part.channel in MODEL_WRITTEN
                    else part.content
                )
                checked = Checked(session.mask(content, part.channel))
                ended = handover.ended(part.call_id or "") if part.channel is Channel.OBSERVATION else {}
                save(session, seen_rows(session, part, checked.content, place) | ended)
            elif checked is None:
                checked = self._check(WithRows(session, partial(rows, part, place), partial(expect, part)), part)
                if part.channel in MODEL_WRITTEN and not is_failure(checked.decision):
                    save(session, seen_rows(session, part, checked.content))
            yield checked

    def _twins(self) -> dict[int, Any]:
        """Texts that read alike may hold different values behind their stubs, and only their order tells which."""
        said = [(at, part.content) for at, (_, part) in enumerate(self._parts) if part.channel in MODEL_WRITTEN]
        stubbed = {at: text for at, text in said if isinstance(text, str) and STUB.search(text)}
        counts = Counter(stubbed.values())
        twins = {at: text for at, text in stubbed.items() if counts[text] > 1}
        return dict(zip(twins, self._session.conceal(list(twins.values())), strict=True)) if twins else {}

    def _look_up(self, places: Sequence[str | None], twins: dict[int, Any], state: State) -> list[Checked | None]:
        guard, count = self._session.guard, len(self._outline.replies)
        past, found = _Past(state), list[Checked | None]()
        for (index, part), place in zip(self._parts, places, strict=True):
            row = state.session.get(_TABLE, part_key(part))
            if row is None or (place and not state.session.get(_TABLE, place)):
                found.append(
                    _ELSEWHERE if past.holds(part, is_new=bool(place), is_old=index < count - _RECENT) else None
                )
            elif guard.engine.shadow:
                write(state, {_MASKED: True} if "masked" in row else {})
                found.append(Checked(part.content))
            elif (twin := twins.get(len(found), part.content)) != part.content:
                found.append(Checked(guard.engine.mask(twin, state, part.channel)))
            elif row["policy"] != guard.policy.digest:
                found.append(Checked(guard.engine.mask(row.get("masked", part.content), state, part.channel)))
            else:  # a value may have been protected since
                found.append(Checked(mask_subjects(state, row.get("masked", part.content))))
        return found

    def _check(self, session: Session, part: Part) -> Checked:
        if part.channel not in MODEL_WRITTEN:
            decision = check_part(session, part)
            if part.source == ATTACHMENT and decision.content != part.content and not decision.held:
                mask_readable(self._session, part.content, part.channel)
            return Checked(decision.content, decision)
        shown, part = part, part._replace(content=self._session.conceal(part.content, part.channel, part.tool or None))
        is_said = part.channel is Channel.ANSWER and isinstance(part.content, str)
        said, held = split_calls(part.content) if is_said and isinstance(session, TransientSession) else ("", [])
        for tool, arguments in held:
            session.check_call(tool, arguments, spec=self._tools.get(tool))
        decision = check_part(session, part._replace(content=said) if held else part, self._tools)
        if session.guard.engine.shadow:
            return Checked(shown.content, decision)
        if decision.check == "honesty" or (held and not decision.held):  # it was said already, so it stays as said
            return Checked(self._session.mask(part.content, part.channel), decision)
        return Checked(decision.content, decision)

    def _places(self, after: str | None) -> list[str | None]:
        """Where each part stands after the last reply, which a count tells from an earlier one like it."""
        (replies, last_reply), last = self._outline, []
        for index, part in self._parts:
            if part.channel in MODEL_WRITTEN:
                replies[index] = part_key(part)
                last += [replies[index]] if index == last_reply else []
        place, places = digest([(key, replies.count(last[-1])) for key in last]), list[str | None]()
        place = place if after is None else digest(after, place)
        for index, part in self._parts:
            if index > last_reply and part.channel is not Channel.SYSTEM:
                place = digest(place, part_key(part))
            places.append(digest(place, part.channel) if index > last_reply else None)
        return places


_ELSEWHERE = Checked(None)  # it was checked as it happened, by a tool's wrapper or by the host


def _event_key(event: Event) -> str:
    call, is_call = event.call, event.channel is Channel.TOOL_CALL
    return part_key(
        Part(event.channel, event.content, call.id if call else None, call.tool if call and is_call else "")
    )


class _Recent(history.HistoryView):
    def __init__(self) -> None:
        super().__init__()
        self.keys: set[str] = set()

    def add(self, event: Event) -> None:
        self.keys.add(_event_key(event))


class _Past:
    """The session's history, for parts that no reading has met."""

    def __init__(self, state: State) -> None:
        self._state = state
        self._all: set[str] | None = None

    def holds(self, part: Part, *, is_new: bool, is_old: bool) -> bool:
        session = self._state.session
        if part.channel is Channel.OBSERVATION:
            if handover.was_answered(self._state, part.call_id or ""):
                return True
            if is_new and session.get(history.OPEN_CALLS, part.call_id or ""):
                return False
        elif is_new or part.channel is Channel.SYSTEM:
            return False
        vault = Vault(self._state)
        forms = [part.content, map_text(part.content, lambda _, text: vault.restore(text))]
        if part.channel is Channel.ANSWER and isinstance(part.content, str):
            forms.append(forms[1].rpartition("\n\n")[0])  # less its notice
        if is_old and self._all is None:
            self._all = set(map(_event_key, history.events(session)))
        keys = session.view(_Recent).keys if self._all is None else self._all
        return any(part_key(part._replace(content=form, error=None)) in keys for form in forms)
