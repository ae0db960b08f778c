"""One request and its reply, as bytes in and bytes out."""

import os
import time
from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager, nullcontext, suppress
from typing import Any

from sixrail import Channel, Guard, Session, SixrailError, StoreError
from sixrail.conversation.transient import TransientSession
from sixrail.state.scopes import encode
from sixrail_adapters.chat.chunks import Chunks, head_of, remaining_chunks
from sixrail_adapters.chat.intake import check_request
from sixrail_adapters.chat.messages import with_instructions
from sixrail_adapters.chat.reply import Replies, Retry
from sixrail_adapters.chat.report import Report
from sixrail_adapters.chat.request import ChatRequest
from sixrail_adapters.chat.wire import (
    DONE,
    ApiError,
    EventReader,
    Json,
    as_api_error,
    bad_reply,
    count_outage,
    dump,
    event,
    parse_object,
)

Admit = Callable[[], object]

EVENT_STREAM = "text/event-stream"
MAX_REPLY = 128 * 2**20  # bytes
_QUIET_SECONDS = 5  # a stream that is held back for longer gets a comment, so that no proxy takes it for dead
_PASSED_HEADERS = ("x-request-id", "retry-after", "x-should-retry", "x-ratelimit-", "openai-processing-ms")
_NEEDS_SESSION = (
    "The policy uses grants or budgets, which a request's own messages cannot carry, so it needs a session. "
    "On the gateway, get one from POST /v1/sessions and name it in the X-Sixrail-Session header."
)


class Exchange:
    """Call `open`. While that or `end` gives None: send `outgoing`, then call `begin`, `feed` and `end`.

    `status` and `headers` are settled once any of these has returned bytes. If one raises, `fail` gives the last bytes.
    Without a session the request's messages are the whole state, and `client` keeps placeholders apart.
    `admit` raises if the caller may not use the session.
    """

    def __init__(self, guard: Guard, session: Session | None, body: bytes, client: str, admit: Admit | None) -> None:
        self.guard, self._session, self._client, self._admit = guard, session, client, admit
        self._channel = Channel.INPUT  # what an outage denies
        self.outgoing = body
        self.status = 200
        self.headers = {"content-type": "application/json"}
        self.done = False  # the upstream has said that its stream is over
        self._streams = self._started = self._retried = False
        self._spoke = time.monotonic()
        self._report = Report(can_approve=session is not None)
        self._usage: Any = None
        self._chunks: Chunks | None = None
        self._events: EventReader | None = None
        self._received: list[bytes] = []
        self.size = 0  # bytes received

    def open(self) -> bytes | None:
        """Check the request. Returns the reply, if the guard gives one itself."""
        with self._reading_once():
            if self._admit:
                self._admit()
            return self._open()

    def _open(self) -> bytes | None:
        body = parse_object(self.outgoing)
        if body is None:
            raise ApiError(400, "invalid_json", "The request's body must be a JSON object.")
        request = ChatRequest(body, len(self.outgoing))
        if not self.guard.engine.shadow:
            request.refuse_unguardable(self.guard.policy)
            if self._session is None and self.guard.policy.needs_state:
                raise ApiError(400, "session_required", _NEEDS_SESSION)
        self._streams = bool(body.get("stream"))
        self._session = self._session or TransientSession(self.guard, dump([self._client, request.opening()]))
        self._replies = Replies(self._session, request, self._report)
        self._masked, refusal = check_request(self._session, request, self._report)
        if refusal is not None:
            choice = self._replies.refusal(refusal)
            return self._write(self._own_completion([choice | {"index": n} for n in range(request.choices)]))
        if not self.guard.engine.shadow and (message := self._replies.approved()):
            completion = self._own_completion([{"index": 0, "message": message, "finish_reason": "tool_calls"}])
            return self._write(self._replies.check(completion, {}, may_retry=False))
        if reminders := self._session.reminders(request.specs):
            self._masked["messages"] = with_instructions(self._masked["messages"], "\n".join(reminders))
        self.outgoing = encode(self._masked)
        return None

    def begin(self, status: int, headers: Mapping[str, str]) -> None:
        self.status, self.done, self._received, self._channel = status, False, [], Channel.ANSWER
        self.headers |= passed_headers(headers)
        self._events = EventReader() if status == 200 and EVENT_STREAM in headers.get("content-type", "") else None
        self._chunks = Chunks(self._replies, self._chunks.head if self._chunks else None) if self._events else None

    @property
    def blocks(self) -> bool:
        """Whether the next step may wait on a database or a model. Without a session, only `open` reads the store."""
        if isinstance(self._session, TransientSession):
            return self.guard.engine.scanner.slow or self.guard.policy.honesty.is_slow
        return self.guard.blocks

    @property
    def gathers(self) -> bool:
        """Whether `feed` only keeps the bytes for `end`."""
        return self._events is None

    def feed(self, received: bytes) -> bytes:
        self.size += len(received)
        if self.size > MAX_REPLY:
            raise bad_reply(f"is over {MAX_REPLY // 2**20} MiB")
        if self._events is None or self._chunks is None:
            self._received.append(received)
            return b""
        passed = []
        for data in self._events.feed(received):
            self.done = self.done or data.strip() == b"[DONE]"
            if data.strip() and not self.done and (chunk := self._chunks.feed(self._parsed(data))):
                passed.append(event(chunk))
        if not passed and time.monotonic() > self._spoke + _QUIET_SECONDS:
            passed.append(b": checking\n\n")
        return self._emit(b"".join(passed)) if passed and self._streams else b""

    def end(self) -> bytes | None:
        """The rest of the reply, or None if the model gets one more try."""
        with self._reading_once():
            last = self._end()
        if last is not None and isinstance(self._session, TransientSession):
            self._session.set_aside()
        return last

    def _end(self) -> bytes | None:
        if self._chunks is None:
            completion = self._parsed(b"".join(self._received))
        else:
            last = Exchange.feed(self, b"\n\n")  # ends an event that was left open; a subclass must not relay it
            if not (self.done or self._chunks.finished):
                raise bad_reply("broke off")
            completion = self._chunks.completion()
        may_retry = not self._retried and self._replies.request.choices == 1
        try:
            reply = self._replies.check(completion, self._chunks.live if self._chunks else {}, may_retry=may_retry)
        except Retry as retry:
            self._retried, self._usage = True, completion.get("usage")
            self.outgoing = encode(self._masked | {"messages": self._masked["messages"] + retry.messages})
            return None
        if self._usage and reply.get("usage"):
            reply["usage"] = _summed(reply["usage"], self._usage)
        return (last if self._chunks else b"") + self._write(reply)

    def fail(self, error: SixrailError) -> bytes:
        count_outage(self.guard, self._channel, error)
        failure = as_api_error(error)
        if self._started:
            return event(failure.body)
        self.status = failure.status
        return dump(failure.body)

    def _reading_once(self) -> AbstractContextManager[None]:
        if self._session is None or isinstance(self._session, TransientSession):
            return nullcontext()
        return self.guard.transactions.reading_once(self._session.id)

    def _parsed(self, data: bytes) -> Json:
        parsed = parse_object(data)
        if self.status >= 400 or (parsed and parsed.get("error")):
            raise upstream_error(self._replies.session, self.status, data)
        if parsed is None or self.status != 200:
            raise bad_reply("is not a JSON object" if self.status == 200 else f"has the status {self.status}")
        return parsed

    def _own_completion(self, choices: list[Json]) -> Json:
        head = {"id": f"chatcmpl-{os.urandom(12).hex()}", "object": "chat.completion", "created": int(time.time())}
        completion = head | {"model": self._masked.get("model", ""), "choices": choices}
        if not self._streams or self._replies.request.wants_usage:
            completion["usage"] = {"prompt_tokens": 0, "completion_tokens": 0, "total_tokens": 0}
        return completion

    def _write(self, reply: Json) -> bytes:
        if self._report.rows:
            reply["sixrail"] = {"decisions": self._report.rows}
        if not self._streams:
            return dump(reply | {"object": "chat.completion"})
        head, live = (self._chunks.head, self._chunks.live) if self._chunks else (None, {})
        apart = self._replies.request.wants_usage
        chunks = remaining_chunks(reply, head or head_of(reply), live, begun=head is not None, usage_apart=apart)
        return self._emit(b"".join([*map(event, chunks), DONE]))

    def _emit(self, data: bytes) -> bytes:
        self._started, self._spoke = True, time.monotonic()
        self.headers |= {"content-type": EVENT_STREAM, "cache-control": "no-cache", "x-accel-buffering": "no"}
        return data


class ShadowExchange(Exchange):
    """Runs the same checks for the record, and passes every byte on as it came, even if they fail."""

    def open(self) -> None:
        self._watching = False
        try:
            super().open()
        except StoreError as error:
            count_outage(self.guard, self._channel, error)

    def _open(self) -> None:
        body = self.outgoing
        try:
            super()._open()
            self._watching = True
        except Exception as error:
            count_outage(self.guard, self._channel, error)
        self.outgoing = body

    def begin(self, status: int, headers: Mapping[str, str]) -> None:
        if self._watching:
            super().begin(status, headers)
        self._watching = self._watching and status == 200
        self.status, self._whole = status, list[bytes]()
        self._relays = EVENT_STREAM in headers.get("content-type", "")
        self.headers |= passed_headers(headers) | {"content-type": headers.get("content-type", "application/json")}

    def feed(self, received: bytes) -> bytes:
        self._watch(received)
        if self._relays and not self.done:  # a client hangs up at the last event, so it waits for the last check
            return self._emit(received)
        self._whole.append(received)
        return b""

    def end(self) -> bytes:
        if self._watching:
            with suppress(Exception):
                super().end()
        return b"".join(self._whole)

    def _watch(self, received: bytes) -> None:
        try:
            if self._watching:
                super().feed(received)
        except Exception:
            self._watching = False

    def _write(self, reply: Json) -> bytes:
        return b""


def new_exchange(
    guard: Guard, session: Session | None, body: bytes, client: str = "", admit: Admit | None = None
) -> Exchange:
    return (ShadowExchange if guard.engine.shadow else Exchange)(guard, session, body, client, admit)


def passed_headers(headers: Mapping[str, str]) -> dict[str, str]:
    """Those by which a client paces and traces its requests."""
    return {name.lower(): value for name, value in headers.items() if name.lower().startswith(_PASSED_HEADERS)}


def upstream_error(session: Session, status: int, data: bytes) -> ApiError:
    """The upstream's own error, masked, since it may quote anything."""
    error = ApiError(status if status >= 400 else 502, "upstream_error", f"The upstream answered {status}.")
    with suppress(SixrailError):
        body = session.mask(parse_object(data) or data.decode(errors="replace"))
        if isinstance(body, dict) and isinstance(body.get("error"), dict):
            error.body = body
        else:
            error.body["error"]["message"] += f" {body}"[:1000]
    return error


def _summed(usage: Any, earlier: Any) -> Any:
    if isinstance(usage, dict) and isinstance(earlier, dict):
        return {key: _summed(value, earlier.get(key)) for key, value in usage.items()}
    return usage + earlier if isinstance(usage, int | float) and isinstance(earlier, int | float) else usage
