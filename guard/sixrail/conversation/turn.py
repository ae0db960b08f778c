"""One request to a model and its reply. It does no I/O of its own but the session's: its host sends and receives."""

import hashlib
import os
from collections.abc import Hashable, Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple

from sixrail.checks.authority import approvals
from sixrail.checks.secrets.outlets import explanation
from sixrail.checks.secrets.reveal import may_change, reveal
from sixrail.checks.subjects.check import revision
from sixrail.conversation import handover, notices, shelf, signed
from sixrail.conversation.formats import mask_rest
from sixrail.conversation.messages import Checked, CheckFailed, Message, Part, is_failure, is_reply
from sixrail.conversation.refusals import record_refusal
from sixrail.conversation.resent import Outline, Reading, is_refused, mask_readable, save, seen_rows, was_masked
from sixrail.conversation.rows import Rows, WithRows
from sixrail.conversation.transient import Rehearsal, TransientSession
from sixrail.lessons import taught
from sixrail.model.decision import Action, Decision
from sixrail.model.encoding import encode
from sixrail.model.events import Channel, ToolSpec
from sixrail.session import Session, reminded, transact
from sixrail.state.transactions import State
from sixrail.stream import Stream
from sixrail.text.content import leaves

_HELD_REPLIES = "held_replies"  # approval id -> the tool, and what the host kept of the reply that called it
_CLEAN_TOOLS = 1024
_clean_tools: set[Hashable] = set()
_MALFORMED = "Its arguments are not a JSON object, so they could not be judged."


class Retry(Exception):
    """An answer was denied. Ask the model again, with `draft` as its own message and `complaint` as the user's."""

    def __init__(self, draft: str, complaint: str) -> None:
        super().__init__()
        self.draft, self.complaint = draft, complaint


class Decided(NamedTuple):
    part: Part
    decision: Decision
    message: int | None = None  # of the request
    choice: int | None = None  # of the reply


class LiveText:
    """A text of a reply, as far as it has been streamed to the user."""

    def __init__(self, session: Session, stream: Stream) -> None:
        self._session, self.stream = session, stream
        self.written: list[str] = []
        self.masked: list[str] = []
        self.shown: list[str] = []
        self.checked: Checked | None = None  # once it is closed

    def feed(self, piece: str) -> str:
        """What the user may be shown now, often nothing."""
        self.written.append(piece)
        if not (masked := self.stream.feed(piece)):
            return ""
        self.masked.append(masked)
        self.shown.append(self._session.reveal(masked))
        return self.shown[-1]


class Reply(NamedTuple):
    """A model's message as a client may have it."""

    contents: list[Any]  # of each part: revealed text or real arguments; None takes the part out
    added: str | None  # the guard's own words, where no text of the message could take them
    held: list[tuple[Part, Decision]]
    is_verbatim: bool  # nothing was masked or held


class Turn:
    """Call `read`; then, unless there is a `refusal` or an `approved` call, ask the model, with `instructions`.

    A host that keeps masked messages and runs the tools passes the reply's text to `check_text`, and each call to a
    `ToolCall`. One that relays the reply to a client passes all of it to `check_replies`.

    If the guard itself fails, `CheckFailed` is raised; or, without `raises`, the denial is given like any other.
    """

    def __init__(
        self,
        session: Session,
        tools: Mapping[str, ToolSpec] | None = None,
        *,
        structured: bool = False,
        raises: bool = True,
    ) -> None:
        self.session, self.tools, self.structured, self._raises = session, tools or {}, structured, raises
        self.shadow = session.guard.engine.shadow
        self.is_stored = not isinstance(session, TransientSession)
        self.decisions: list[Decided] = []  # those that did more than allow
        self.refusal: str | None = None  # the answer, masked, if the last message was denied
        self.may_retry = True
        self.restores_signed = False  # some reasoning in the request was not as the provider had signed it

    def read(self, messages: Sequence[Message], *, new_turn: bool = False) -> list[list[Checked]]:
        """Check the parts that the session has not seen, in order, and mask the others.

        With `new_turn`, what follows the last reply is new even if the very same messages were read before.
        """
        last_reply = next((index for index in reversed(range(len(messages))) if is_reply(messages[index])), -1)
        outline, after = Outline([""] * len(messages), last_reply), os.urandom(8).hex() if new_turn else None
        return list(self.read_some(dict(enumerate(messages)), outline, after).values())

    def read_some(
        self, messages: Mapping[int, Message], outline: Outline, after: str | None = None
    ) -> dict[int, list[Checked]]:
        """`read` for messages by their index. `after` names what came before them, if the provider holds that."""
        read: dict[int, list[Checked]] = {index: [] for index in messages}
        turn_start = max(
            (at for at, each in messages.items() if any(p.channel is Channel.INPUT for p in each)), default=0
        )
        for index, part, checked in Reading(self.session, self.tools, messages, outline).run(after):
            if part.signature:
                checked = checked._replace(content=self._as_signed(part, checked, is_past=index < turn_start))
            read[index].append(checked)
            if checked.decision:
                self._note(Decided(part, checked.decision, message=index))
                if is_refused(part, checked.decision) and index == len(outline.replies) - 1:
                    self.refusal = checked.content
        return read

    def instructions(self, tools: Sequence[str] | None = None, *, steady: bool = False) -> str:
        """What to add to the system prompt of this request alone. `tools` are the names that the model is offered.

        For a prompt that must stay `steady`, reminders that come and go within a turn are left out.
        """
        engine, names = self.session.guard.engine, None if tools is None else [*tools]

        def work(state: State) -> str:
            reminders = (taught if steady else reminded)(engine, state, names)
            return "\n".join(filter(None, [explanation(state), *reminders]))

        return "" if self.shadow else transact(self.session, work)

    def mask(self, content: Any, *, readable: bool = False) -> Any:
        """What else a request holds. The user may read the values of `readable` content in an answer."""
        return (mask_readable if readable else Session.mask)(self.session, content, Channel.SYSTEM)

    def mask_tools(self, tools: Any) -> Any:
        """Tools come again with every request, so those that needed no masking are known by their digest."""
        digest = hashlib.blake2b(encode(tools)).digest()
        basis = self.session.guard.policy.digest, transact(self.session, revision), digest
        if basis in _clean_tools:
            return tools
        if (masked := self.mask(tools)) is tools and not self.shadow:
            if len(_clean_tools) >= _CLEAN_TOOLS:
                _clean_tools.clear()
            _clean_tools.add(basis)
        return masked

    def mask_resent(self, content: Any) -> Any:
        """What else a reply held, when the client sends it back."""
        return self.session.mask(self.session.conceal(content), Channel.SYSTEM)

    def show_other(self, content: Any) -> Any:
        """What a reply holds beside its parts, as the user may read it."""
        masked = self.session.mask(content, Channel.ANSWER)
        return self.session.reveal(masked) if any(may_change(text) for _, text in leaves(masked)) else masked

    @property
    def may_stream(self) -> bool:
        """A reply that may be asked for again cannot be shown before it is whole."""
        return self.shadow or self.session.guard.policy.honesty.action != "retry"

    @property
    def knows_placeholders(self) -> bool:
        """After `read`: whether the model may use placeholders, as in a conversation that began under `enforce`."""
        return not self.shadow or self.restores_signed or (self.is_stored and was_masked(self.session))

    def approved(self, tools: Sequence[str]) -> list[tuple[Part, Any]]:
        """The calls that a reviewer has approved, each with what `keep_held` was given of its reply. Each comes once.

        The host answers with them itself, since a model rarely repeats a call byte for byte.
        """

        def work(state: State) -> list[tuple[Part, Any]]:
            found = []
            for tool, arguments in approvals.take_approved(state, tools, self.session.guard.clock()):
                key = approvals.approval_id(state, tool, arguments)
                if not state.session.get(_HELD_REPLIES, key):  # the reviewer has edited it
                    key = next((k for k, row in state.session.items(_HELD_REPLIES) if row[0] == tool), key)
                _, kept = state.session.get(_HELD_REPLIES, key, (None, None))
                state.session.delete(_HELD_REPLIES, key)
                found.append((Part(Channel.TOOL_CALL, arguments, None, tool), kept))
            return found

        calls = transact(self.session, work) if tools and self.is_stored and not self.shadow else []
        return [(c._replace(content=self.session.conceal(c.content, c.channel, c.tool)), kept) for c, kept in calls]

    def keep_held(self, call: Part, decision: Decision, kept: Any) -> None:
        if decision.approval and self.is_stored:
            save(self.session, {(_HELD_REPLIES, decision.approval): [call.tool, kept]})

    def stream(self, *, aside: bool = False, choice: int = 0) -> LiveText:
        """Whether text is an answer is known only at its end, when a call may follow it."""
        channels = [Channel.REASONING] if aside else [Channel.ANSWER, *[Channel.REASONING] * bool(self.tools)]
        return LiveText(self.session, self._text_session(choice).stream(*channels))

    def check_text(self, part: Part, live: LiveText | None = None, *, choice: int = 0) -> Checked:
        """A text or structured answer of the model's, masked, with any notice. It raises `Retry` at most once."""
        structured = self.structured and not part.aside
        if live and live.checked:
            return live.checked
        if live:
            live.feed(part.content[sum(map(len, live.written)) :])
            rest, decision = live.stream.close(part.channel, structured=structured)
        else:
            decision = self._text_session(choice).check(part.channel, part.content, structured=structured)
            rest = decision.content
        self._note(Decided(part, decision, choice=choice))
        if decision.held and decision.rule == "retry":
            if self.may_retry:
                self.may_retry = False
                raise Retry(str(self.session.mask(part.content, part.channel)), decision.content)
            rest = f"[Withheld. {decision.reason}]"
        if live is None:
            return Checked(rest, decision)
        live.checked = Checked("".join([*live.masked, rest]), decision)
        return live.checked

    def check_replies(
        self, replies: Mapping[int, Message], live: Mapping[tuple[int, int], LiveText] | None = None
    ) -> dict[int, Reply]:
        """Check each choice. `live` has the texts that were streamed, by choice and the part's index.

        Each call that is delivered spends its grant and budget, in the order of the choices: a client may run any.
        Only the first choice's text enters the session's history. Another's does when the client sends it back.
        """
        live, texts = live or {}, dict[int, dict[int, Checked]]()
        self.may_retry = self.may_retry and len(replies) == 1
        for choice in reversed(list(replies)):
            said = [(at, part) for at, part in enumerate(replies[choice]) if part.channel is not Channel.TOOL_CALL]
            texts[choice] = {at: self.check_text(part, live.get((choice, at)), choice=choice) for at, part in said}
        return {choice: self._reply(choice, parts, texts[choice], live) for choice, parts in replies.items()}

    def show(self, masked: Any, live: LiveText | None = None, *, choice: int = 0) -> Any:
        """Text as the user reads it. When the client sends that back, the model gets the masked text again."""
        if live:
            shown = "".join([*live.shown, self.session.reveal(masked[sum(map(len, live.masked)) :])])
        else:
            shown = self.session.reveal(masked)
        if choice == 0:
            save(self.session, seen_rows(self.session, Part(Channel.ANSWER, shown), masked))
        return shown

    def report(self, first: int = 0) -> list[dict[str, Any]]:
        """The decisions, for a client in any language. Its own messages begin at the index `first`."""
        rows = []
        for part, decision, message, choice in self.decisions:
            index = None if message is None or message < first else message - first
            row: dict[str, Any] = {"message": index, "choice": choice, "channel": part.channel, "check": decision.check}
            told = {"call_id": part.call_id, "tool": part.tool or None, "reason": decision.reason}
            told["notice"] = decision.notice
            is_plain = decision.action is Action.REDACT and part.call_id is None
            row |= {"action": decision.action, "rule": decision.rule}
            row |= told if is_plain else mask_rest(told, self.show_other)
            row["approval"] = decision.approval if self.is_stored else None
            rows.append({key: value for key, value in row.items() if value is not None})
        return rows

    def _reply(
        self, choice: int, parts: Message, texts: dict[int, Checked], live: Mapping[tuple[int, int], LiveText]
    ) -> Reply:
        calls = {at: self._judge(part, choice) for at, part in enumerate(parts) if at not in texts}
        held = [(parts[at], decision) for at, decision in calls.items() if decision.held]
        masked = {at: each.content for at, each in texts.items()}
        added = "\n\n".join(notices.notice(self.session.mask(call.tool), decision) for call, decision in held)
        if added and len(held) == len(calls) and choice == 0 and self.is_stored:
            transact(self.session, partial(notices.put_to_user, added))
        last = max((at for at in texts if not parts[at].aside), default=None)
        if self.structured:  # the client parses the text, so the guard's words stand apart from it
            added = added if len(held) == len(calls) else ""
            is_begun = last is None or ((choice, last) in live and live[choice, last].shown)
            if last is not None and (denial := texts[last].decision) and denial.held and not is_begun:
                added = "\n\n".join(filter(None, [masked.pop(last), added]))
        elif added and last is not None and isinstance(masked[last], str):
            masked[last], added = f"{masked[last]}\n\n{added}", ""
        shown = {at: self.show(each, live.get((choice, at)), choice=choice) for at, each in masked.items()}
        for at, part in enumerate(parts):
            if part.signature and not self.shadow and not shown[at] == masked[at] == part.content:
                shelf.put(self.session, signed.TABLE, signed.key_of(part.signature), part.content)
        shown |= {at: decision.arguments for at, decision in calls.items()}
        findings = [
            f for each in (*calls.values(), *(t.decision for t in texts.values())) if each for f in each.findings
        ]
        return Reply(
            [shown.get(at) for at in range(len(parts))],
            self.show(added, choice=choice) if added else None,
            held,
            not held and all(finding.action is Action.ANNOTATE for finding in findings),
        )

    def _as_signed(self, part: Part, checked: Checked, *, is_past: bool) -> Any:
        """Signed reasoning as the model wrote it. Failing that, None: it may be left out, but not edited."""
        signature = part.signature or ""
        if not (kept := shelf.get(self.session, signed.TABLE, signed.key_of(signature))):
            return part.content if checked.content == part.content else None
        self.restores_signed = True
        original = transact(
            self.session, partial(signed.signed_original, signature=signature, is_past=is_past, kept=kept)
        )
        return None if original is signed.LEFT_OUT else original

    def _text_session(self, choice: int) -> Session:
        def rows(state: State, decision: Decision) -> Rows:
            """For the text as a client will get it, unless the guard adds to it."""
            shown = reveal(state, decision.content, self.session.guard.policy)[0]
            return seen_rows(self.session, Part(Channel.ANSWER, shown), decision.content)

        if choice:
            return Rehearsal(self.session)
        return WithRows(self.session, rows) if self.is_stored else self.session

    def _judge(self, call: Part, choice: int) -> Decision:
        def rows(state: State, decision: Decision) -> Rows:
            if decision.arguments is None:
                return {}
            if not self.is_stored:  # the call comes back in the next request, so the state leaves it out
                state.session.changes.clear()
                return {}
            known = seen_rows(self.session, call._replace(content=decision.arguments), decision.content)
            return known | handover.permitted(call.call_id or "", call.tool, decision.arguments)

        if call.content is None or isinstance(call.content, Mapping) or self.shadow:
            session, spec = WithRows(self.session, rows), self.tools.get(call.tool)
            decision = session.check_call(call.tool, call.content, call_id=call.call_id or "", spec=spec)
            self._note(Decided(call, decision, choice=choice))
            return decision
        # A lenient client would repair the arguments, and run a call whose recipient no check had seen.
        decision = record_refusal(self.session.guard, self.session.id, "malformed_arguments", _MALFORMED, call)
        self.decisions.append(Decided(call, decision, choice=choice))
        return decision

    def _note(self, decided: Decided) -> None:
        if self._raises and is_failure(decided.decision):
            raise CheckFailed(decided.decision)
        if decided.decision.action is not Action.ALLOW:
            self.decisions.append(decided)
