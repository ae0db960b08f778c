"""JSON and server-sent events."""

import json
import re
from typing import Any

import orjson
from pydantic_core import from_json

Json = dict[str, Any]

EVENT_STREAM = "text/event-stream"
_LINE_END = re.compile(rb"\r\n|\n|\r")
_ENCODER = json.JSONEncoder(separators=(",", ":"), check_circular=False)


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
    data = dump_request(value)
    return data if data.isascii() else _ENCODER.encode(value).encode()


def dump_request(value: Any) -> bytes:
    try:
        return orjson.dumps(value)
    except TypeError:  # a lone surrogate, or a very large integer
        return _ENCODER.encode(value).encode()


def event(value: Any) -> bytes:
    return b"data: %s\n\n" % dump(value)


def named_event(value: Json) -> bytes:
    return b"event: %s\ndata: %s\n\n" % (value["type"].encode(errors="replace"), dump(value))


class EventReader:
    """Gives the data of each server-sent event, however the bytes are cut."""

    def __init__(self) -> None:
        self._line: list[bytes] = []
        self._data: list[bytes] = []
        self._after_return = False

    def feed(self, received: bytes) -> list[bytes]:
        if not received:
            return []
        text = received.removeprefix(b"\n") if self._after_return else received
        *ended, rest = _LINE_END.split(text) if b"\r" in text else text.split(b"\n")
        self._after_return, events = received.endswith(b"\r"), []
        if ended:
            ended[0], self._line = b"".join([*self._line, ended[0]]).removeprefix(b"\xef\xbb\xbf"), []
        for line in ended:
            if line.startswith(b"data:"):
                self._data.append(line[5:].removeprefix(b" "))
            elif not line and self._data:
                events.append(b"\n".join(self._data))
                self._data = []
        self._line.append(rest)
        return events
