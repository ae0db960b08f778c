"""Values as JSON bytes, as they are stored."""

import json
from typing import Any

import orjson


def encode(value: Any) -> bytes:
    """A value as JSON. orjson refuses lone surrogates and very large integers; a leading space marks those rows."""
    try:
        # Copied, because orjson's result keeps its whole work buffer: 4 KB at least, and 16 times a long string.
        return memoryview(orjson.dumps(value, default=_plain, option=orjson.OPT_NON_STR_KEYS)).tobytes()
    except TypeError:
        return b" " + json.dumps(value, default=_plain, skipkeys=True).encode()


def decode(data: bytes) -> Any:
    return json.loads(data) if data.startswith(b" ") else orjson.loads(data)


def _plain(value: Any) -> Any:
    return dict(value) if hasattr(value, "keys") or hasattr(value, "model_dump") else str(value)
