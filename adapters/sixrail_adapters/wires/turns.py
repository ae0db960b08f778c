"""A turn of a conversation: carries a codec's request and reply through the core's `Turn`."""

import time
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from sixrail import Channel, SixrailError
from sixrail.conversation import (
    PLACEHOLDER,
    Message,
    Reply,
    Retry,
    TransientSession,
    Turn,
    matches,
    read_transcript,
    reading_once,
)
from sixrail.conversation.formats import DROP, Path, at, edited, emptied, filled, mask_rest
from sixrail_adapters.wires.errors import ApiError, as_api_error, bad_reply
from sixrail_adapters.wires.events import EVENT_STREAM, EventReader, Json, dump, dump_request, parse_object
from sixrail_adapters.wires.exchange import Caller, Exchange
from sixrail_adapters.wires.wire import Streamer, Wire

_QUIET_SECONDS = 5  # a stream that is held back for longer gets a sign of life, so that no proxy takes it for dead
_MALFORMED = (LookupError, TypeError, ValueError, AttributeError, RecursionError)
_ACCESS = ("authorization", "authorization_token", "headers", "authentication")  # a provider's tool needs them
_PROVIDER_TOOL = "A tool that the provider executes never passes the guard; list it under the policy's provider_tools."
_NEEDS_SESSION = (
    "The policy uses grants, budgets or flows, which a request's own messages cannot carry, so it needs a session. "
    "On the gateway, get one from POST /v1/sessions and name it in the X-Sixrail-Session header."
)
_OTHER_CHOICE = "[The approved call is in the first choice.]"


class TurnExchange(Exchange):
    def __init__(self, kind: type[Wire], caller: Caller, body: bytes, *, is_anthropic: bool = False) -> None:
        super().__init__(caller, body, is_anthropic=is_anthropic)
        self._kind = kind
        self._is_checked = self._has_spoken = False
        self._spoke = time.monotonic()
        self._usage: Any = None  # of an answer that was asked for again
        self._events: EventReader | None = None

    def check(self, body: Json) -> bytes | None:
        self._wire = wire = self._kind(body)
        self.mend = wire.mended
        try:
            refuse_unguardable(self.caller, wire)
            if self.caller.session is None and self.guard.policy.needs_state:
                raise ApiError(400, "session_required", _NEEDS_SESSION)
        except ApiError as error:
            if not self.shadow:
                raise
            self.note(error)
        seed, name = seed_of(self.caller, wire), "" if self.caller.session else repr(wire.opening())
        self.session = wire.join(self.caller.session or TransientSession(self.guard, seed, name=name))
        self._turn = turn = Turn(self.session, wire.specs, structured=wire.schema is not None)
        with reading_once(self.session):
            self._messages = read_transcript(turn, wire.format, wire.messages, len(self.outgoing), wire.after)
            self._streamer: Streamer = wire.streamer(turn)
            self._is_checked, self.is_verbatim = True, not (turn.knows_placeholders or wire.knows_placeholders)
            if turn.refusal is not None:
                return self._own_reply([], turn.show(turn.refusal))
            if calls := turn.approved(wire.callable()):
                return self._own_reply(calls, _OTHER_CHOICE)
            if not self.is_verbatim:
                self._fields = masked_fields(turn, wire)
                self._instructions = turn.instructions(list(wire.specs), steady=wire.is_steady())
                self.outgoing = dump_request(wire.request(self._fields, self._messages, self._instructions))
        return None

    def begin(self, status: int, headers: Mapping[str, str]) -> None:
        super().begin(status, headers)
        self.gathers = status != 200 or EVENT_STREAM not in headers.get("content-type", "")
        self._events, self._last = None if self.gathers else EventReader(), list[bytes]()
        if self._is_checked:
            self._streamer = self._wire.streamer(self._turn)
            if not self.gathers and not self._wire.body.get("stream") and not self.is_verbatim:
                raise bad_reply("is a stream, which was not asked for")

    def feed(self, received: bytes) -> bytes:
        super().feed(received)
        if self.gathers:
            return b""
        if not self.is_verbatim:
            passed = self._read(received)
            if not passed and time.monotonic() > self._spoke + _QUIET_SECONDS:
                passed = self._wire.keep_alive
            return self._emit(passed) if passed else b""
        try:
            if self._is_checked:
                self._read(received)
        except Exception:
            self._is_checked = False
        if self.done:  # a client hangs up at the last event, so that waits for the last check
            self._last.append(received)
        return b"" if self.done else self._emit(received)

    def end(self) -> bytes | None:
        data = b"".join(self._received if self.gathers else self._last)
        if not self.is_verbatim:
            return self._end(data) if self.status == 200 else super().end()
        with suppress(Exception):
            checked = self._end(data) if self._is_checked and self.status == 200 else None
            if checked and self.gathers and PLACEHOLDER.search(data.decode(errors="replace")):
                return checked  # from before the policy went back to shadow mode
        return data

    def fail(self, error: SixrailError) -> bytes:
        body = super().fail(error)
        if not self._has_spoken:
            return body
        self.status, self.headers["content-type"] = 200, EVENT_STREAM
        return self._streamer.error(as_api_error(error)) if self._is_checked else b""

    def _read(self, received: bytes) -> bytes:
        assert self._events
        passed = []
        for data in self._events.feed(received):
            self._streamer.is_over = self._streamer.is_over or (data.strip() == b"[DONE]" and self._streamer.has_done)
            if data.strip() not in (b"", b"[DONE]") and not self._streamer.is_over:
                event = self._parsed(data)
                try:
                    passed.append(self._streamer.feed(event))
                except _MALFORMED:
                    raise bad_reply("holds a malformed event") from None
        self.done = self._streamer.is_over
        return b"".join(passed)

    def _parsed(self, data: bytes) -> Json:
        if (parsed := parse_object(data)) is None:
            raise bad_reply("is not a JSON object")
        failed = parsed.get("response") if parsed.get("type") == "response.failed" else parsed
        if parsed.get("type") in ("error", "response.failed") or parsed.get("error"):
            error = failed.get("error") if isinstance(failed, dict) else None
            raise self.refusal(dump({"error": error or {key: parsed.get(key) for key in ("code", "message")}}))
        return parsed

    def _end(self, data: bytes) -> bytes | None:
        wire = self._wire
        last = b"" if self.gathers else self._read(b"\n\n")  # ends an event that was left open
        with reading_once(self.session):
            try:
                if (given := self._parsed(data) if self.gathers else self._streamer.reply()) is None:
                    raise bad_reply("broke off")
                written = self._write(self._checked(given), is_own=False)
            except Retry as retry:
                again = [{"role": "assistant", "content": retry.draft}, {"role": "user", "content": retry.complaint}]
                self._usage = given and given.get("usage")
                self.outgoing = dump_request(wire.request(self._fields, self._messages + again, self._instructions))
                return None
            except _MALFORMED:
                raise bad_reply("holds a malformed message") from None
        if isinstance(self.session, TransientSession):
            self.session.set_aside()
        return last + written

    def _checked(self, given: Json) -> Json:
        wire, turn = self._wire, self._turn
        roots, echoed = wire.roots(given), wire.echoed(given)
        parts = {choice: wire.reply_parts(at(given, root)) for choice, root in roots.items()}
        tokens = {n: {path: at(given, path) for path in wire.tokens(given, root)} for n, root in roots.items()}
        rest: dict[Path, Any] = {root: emptied(at(given, root), parts[choice]) for choice, root in roots.items()}
        reply = edited(given, rest | {(field,): DROP for field in (*echoed, "sixrail")})
        reply = edited(reply, {path: None for each in tokens.values() for path in each})
        reply = mask_rest(reply, turn.show_other) | echoed
        for choice, outcome in turn.check_replies(parts, self._live(parts)).items():
            if tokens[choice] and outcome.is_verbatim:
                spelt = [list(tokens[choice].values()), _spelt(list(tokens[choice].values()))]
                reply = edited(reply, tokens[choice]) if turn.show_other(spelt) == spelt else reply
            for call, decision in outcome.held:
                contents: list[Any] = [{} if each is None else each for each in outcome.contents]
                message = filled(at(reply, roots[choice]), parts[choice], contents)
                turn.keep_held(call, decision, wire.kept(message, call))
            reply = wire.deliver(reply, roots[choice], parts[choice], outcome)
        if self._usage and reply.get("usage"):
            reply["usage"] = _summed(reply["usage"], self._usage)
        return dict(reply)

    def _live(self, parts: Mapping[int, Message]) -> dict[tuple[int, int], Any]:
        """The streamed texts, by their parts. Each must be how its part begins."""
        found = {(n, part.at.paths[0]): (index, part) for n, each in parts.items() for index, part in enumerate(each)}
        live = {}
        for (choice, path), text in self._streamer.live.items():
            index, part = found[choice, path]
            written = "".join(text.written)
            if part.content != written and (text.checked or not part.content.startswith(written)):
                raise bad_reply("is not what it streamed")
            live[choice, index] = text
        return live

    def _own_reply(self, calls: list[Any], text: str) -> bytes:
        """Approved calls in the first choice, or else `text`, which the other choices have too."""
        wire, reply = self._wire, self._wire.own_reply(calls)
        for root in wire.roots(reply).values():
            parts = [part for part in wire.reply_parts(at(reply, root)) if part.channel is Channel.TOOL_CALL]
            outcome = self._turn.check_replies({0: parts})[0] if parts else Reply([], text, [], is_verbatim=False)
            reply = wire.deliver(reply, root, parts, outcome)
        return self._write(reply, is_own=True)

    def _write(self, reply: Json, *, is_own: bool) -> bytes:
        self._wire.delivered(self._turn, reply, is_own=is_own)
        if self._turn.decisions:
            reply["sixrail"] = {"decisions": self._turn.report(self._wire.first)}
        if not self._wire.body.get("stream"):
            return dump(reply)
        return b"" if self.is_verbatim else self._emit(self._streamer.rest(reply))

    def _emit(self, data: bytes) -> bytes:
        self._has_spoken, self._spoke = True, time.monotonic()
        self.headers |= {"content-type": EVENT_STREAM, "cache-control": "no-cache", "x-accel-buffering": "no"}
        return data


def seed_of(caller: Caller, wire: Wire) -> bytes:
    """With no session a value keeps its placeholder for as long as this stays, however the history is trimmed."""
    return dump([caller.name, wire.user()])


def refuse_unguardable(caller: Caller, wire: Wire) -> None:
    wire.refuse_unreadable()
    allowed = caller.guard.policy.provider_tools
    if not all(any(matches(name, allowed) for name in tool.names) for tool in wire.provider_tools):
        raise ApiError(400, "provider_tool", _PROVIDER_TOOL, "tools")


def masked_fields(turn: Turn, wire: Wire) -> Json:
    """All of a request but its messages."""
    fields = {key: value for key, value in wire.body.items() if key not in wire.message_fields}
    apart: dict[Path, Any] = {}
    for path in (tool.path for tool in wire.provider_tools if tool.path):
        for holder in (path, (*path, "parameters")):
            with suppress(LookupError, TypeError):
                apart |= {(*holder, key): at(fields, holder)[key] for key in _ACCESS if key in at(fields, holder)}
    fields = edited(fields, dict.fromkeys(apart))
    own = {"tools": turn.mask_tools(fields["tools"])} if fields.get("tools") else {}
    if wire.schema:  # the client reads the answer by this schema, so it gets back the values that it lists
        own[wire.schema] = turn.mask(fields[wire.schema], readable=True)
    return dict(edited(mask_rest(fields | dict.fromkeys(own), turn.mask) | own, apart))


def _spelt(tokens: Any) -> str:
    """The text of the chosen tokens, which may be more than the message shows."""
    if isinstance(tokens, dict):
        return str(tokens["token"]) if "token" in tokens else _spelt(list(tokens.values()))
    return "".join(map(_spelt, tokens)) if isinstance(tokens, list) else tokens if isinstance(tokens, str) else ""


def _summed(usage: Any, earlier: Any) -> Any:
    if isinstance(usage, dict) and isinstance(earlier, dict):
        return {key: _summed(value, earlier.get(key)) for key, value in usage.items()}
    return usage + earlier if isinstance(usage, int | float) and isinstance(earlier, int | float) else usage
