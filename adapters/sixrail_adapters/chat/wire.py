"""JSON, server-sent events and errors, as the `openai` client expects them."""

import json
import re
from contextlib import suppress
from typing import Any

from pydantic_core import from_json

from sixrail import Channel, Decision, Guard, PrincipalError, SixrailError, StoreError
from sixrail.conversation.chat import FormatError
from sixrail.engine import Request
from sixrail.model.errors import AuditError, LimitError

Json = dict[str, Any]

DONE = b"data: [DONE]\n\n"
UNGUARDED_ROUTE = "This route or method is refused: of OpenAI's API, only chat completions and models are guarded."
_LINE_END = re.compile(rb"\r\n|\n|\r")
_ENCODER = json.JSONEncoder(separators=(",", ":"), check_circular=False)
_FAILURES = {"store_down": 503, "limit": 413, "principal": 403}


class ApiError(SixrailError):
    """A refusal with an HTTP status. Its message quotes nothing from the request."""

    def __init__(self, status: int, code: str, message: str, param: str | None = None) -> None:
        super().__init__(message)
        self.status = status
        kind = "invalid_request_error" if status < 500 else "server_error"
        self.body: Json = {"error": {"message": message, "type": kind, "param": param, "code": code}}


def as_api_error(error: SixrailError) -> ApiError:
    if isinstance(error, ApiError):
        return error
    if isinstance(error, StoreError):
        return ApiError(503, "store_down", f"The guard's store is unavailable, so nothing can be checked. {error}")
    if isinstance(error, AuditError):
        return ApiError(500, "audit_failed", f"Nothing may happen off the record. {error}")
    if isinstance(error, LimitError):
        return ApiError(413, "limit", str(error))
    if isinstance(error, PrincipalError):
        return ApiError(403, "principal", str(error))
    return ApiError(400, "invalid_request" if isinstance(error, FormatError) else "refused", str(error))


def count_outage(guard: Guard, channel: Channel, error: Exception) -> None:
    """A store that fails before any check is reached has denied an event all the same, and alerts must see that."""
    if isinstance(error, StoreError):
        with suppress(AuditError):
            guard.publish(guard.engine.fail(Request(channel, None), error)[1])


def checked(decision: Decision) -> Decision:
    """A denial because the guard itself failed is an error that the client may retry, not a verdict to show."""
    if decision.held and decision.check == "guard":
        raise ApiError(_FAILURES.get(decision.rule or "", 500), decision.rule or "", decision.reason or "")
    return decision


def bad_reply(what: str) -> ApiError:
    return ApiError(502, "bad_upstream_reply", f"The upstream's reply {what}, so it was not passed on.")


def parse_object(data: bytes | str) -> Json | None:
    try:
        value = _parse(data)
    except (ValueError, RecursionError):
        return None
    return value if isinstance(value, dict) else None


def _parse(data: bytes | str) -> Any:
    """The faster parser refuses a lone surrogate, which a client sends when it cuts text inside an emoji."""
    try:
        return from_json(data, cache_strings="keys")
    except (ValueError, TypeError):
        return json.loads(data)


def dump(value: Any) -> bytes:
    """For a client. It is ASCII, since some readers of events take U+2028 for the end of a line."""
    return _ENCODER.encode(value).encode()


def event(value: Any) -> bytes:
    return b"data: " + dump(value) + b"\n\n"


class EventReader:
    """Gives the data of each server-sent event, however the bytes are cut."""

    def __init__(self) -> None:
        self._line: list[bytes] = []
        self._data: list[bytes] = []
        self._after_return = False

    def feed(self, received: bytes) -> list[bytes]:
        if not received:
            return []
        *ended, rest = _LINE_END.split(received.removeprefix(b"\n") if self._after_return else received)
        self._after_return = received.endswith(b"\r")
        events = []
        for end in ended:
            line, self._line = b"".join([*self._line, end]).removeprefix(b"\xef\xbb\xbf"), []
            if line.startswith(b"data:"):
                self._data.append(line[5:].removeprefix(b" "))
            elif not line and self._data:
                events.append(b"\n".join(self._data))
                self._data = []
        self._line.append(rest)
        return events
