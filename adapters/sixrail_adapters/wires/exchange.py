"""One request and its reply, as bytes in and bytes out."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import NamedTuple

from sixrail import Channel, Session, SixrailError
from sixrail.conversation import Runtime, TransientSession, reading_once, record_outage, record_refusal
from sixrail_adapters.wires.errors import ApiError, as_api_error, bad_reply, upstream_error
from sixrail_adapters.wires.events import EVENT_STREAM, Json, dump, dump_request, parse_object

MAX_REPLY = 128 * 2**20  # bytes
HOP_HEADERS = ("content-length", "content-encoding", "transfer-encoding", "accept-encoding", "connection")
_NOT_ADMITTED = ("principal", "unknown_session")
# The headers by which a client paces and traces its requests.
_PASSED: tuple[str, ...] = ("x-request-id", "request-id", "retry-after", "x-should-retry", "openai-processing-ms")
_PASSED += ("x-ratelimit-", "anthropic-ratelimit-")


class Caller(NamedTuple):
    """Without a `session` the request's messages are the whole state, and `name` keeps callers' placeholders apart."""

    guard: Runtime
    session: Session | None = None
    name: str = ""
    admit: Callable[[], object] | None = None  # raises if the caller may not use the session


class Exchange:
    """Call `open`. While that or `end` gives None: send `outgoing`, then call `begin`, `feed` and `end`.

    `status` and `headers` are settled once any of these has returned bytes. If one raises, `fail` gives the last bytes.
    This one masks a request that is no turn of a conversation, and passes its reply on whole.
    """

    def __init__(self, caller: Caller, body: bytes, *, is_anthropic: bool = False) -> None:
        self.caller, self.guard, self.outgoing, self.is_anthropic = caller, caller.guard, body, is_anthropic
        self.session = caller.session or TransientSession(caller.guard, caller.name.encode(errors="replace"))
        self.shadow = caller.guard.policy.mode == "shadow"
        self.status, self.headers = 200, {"content-type": "application/json"}
        self.done = False  # the upstream has said that its stream is over
        self.gathers = True  # `feed` only keeps the bytes for `end`
        self.size = 0  # of what has been received
        self.is_verbatim = False  # shadow mode: both ways, the bytes go as they came
        self.mend: Callable[[Json, bytes], Json | None] | None = None  # see `Wire.mended`
        self._channel = Channel.INPUT  # what an outage denies
        self._received: list[bytes] = []

    def open(self) -> bytes | None:
        """Check the request. Returns the reply, if the guard gives one itself."""
        given, self.is_verbatim = self.outgoing, self.shadow
        try:
            with reading_once(self.caller.session):
                if self.caller.admit:
                    self.caller.admit()
                if (body := parse_object(given)) is None:
                    raise ApiError(400, "invalid_json", "The request's body must be a JSON object.")
                return self.check(body)
        except Exception as error:
            if not self.shadow or (isinstance(error, SixrailError) and as_api_error(error).code in _NOT_ADMITTED):
                raise
            self.note(error)
            self.is_verbatim = True
            return None
        finally:
            self.outgoing = given if self.is_verbatim else self.outgoing

    def check(self, body: Json) -> bytes | None:
        raise NotImplementedError

    def begin(self, status: int, headers: Mapping[str, str]) -> None:
        self.status, self.done, self.size, self._received, self._channel = status, False, 0, [], Channel.ANSWER
        self.headers |= {name.lower(): value for name, value in headers.items() if name.lower().startswith(_PASSED)}
        if self.is_verbatim:
            self.headers["content-type"] = headers.get("content-type", "application/json")

    def feed(self, received: bytes) -> bytes:
        self.size += len(received)
        if self.size > MAX_REPLY and not self.is_verbatim:
            raise bad_reply(f"is over {MAX_REPLY // 2**20} MiB")
        self._received += [received] if self.gathers else []
        return b""

    def end(self) -> bytes | None:
        """The rest of the reply, or None if the request is to be sent again."""
        data = b"".join(self._received)
        if self.status == 200 or self.is_verbatim:
            return data
        if self.status == 400 and self.mend and (mended := self.mend(parse_object(self.outgoing) or {}, data)):
            self.outgoing = dump_request(mended)
            return None
        raise self.refusal(data)

    def fail(self, error: SixrailError) -> bytes:
        record_outage(self.guard, self._channel, error)
        failure = as_api_error(error)
        self.status, self.headers["content-type"] = failure.status, "application/json"
        return dump(failure.body(anthropic=self.is_anthropic))

    def refusal(self, data: bytes) -> ApiError:
        """The error for a reply that the upstream did not mean as an answer."""
        if self.status >= 400 or self.status == 200:
            return upstream_error(self.session, self.status, data)
        return bad_reply(f"has the status {self.status}")

    def note(self, error: Exception) -> None:
        """In shadow mode, record what `enforce` would have refused."""
        record_outage(self.guard, self._channel, error)
        if isinstance(error, SixrailError) and (failure := as_api_error(error)).status < 500:
            with suppress(SixrailError):
                record_refusal(self.guard, self.session.id, failure.code, str(failure))

    @property
    def is_quick(self) -> bool:
        """Whether `feed` waits on nothing."""
        return self.gathers or (isinstance(self.session, TransientSession) and not self.session.waits)

    @property
    def streams(self) -> bool:
        """Whether the reply may come in more than one piece."""
        return EVENT_STREAM in self.headers["content-type"]
