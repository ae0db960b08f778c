"""Files that a message carries in base64. One of text is checked like any text; any other cannot be read."""

import base64
import codecs
from collections.abc import Callable, Mapping
from typing import Any

from sixrail.text.content import is_payload

_MARK = ";base64,"


def attached_text(data: str) -> tuple[str, Callable[[str], list[str]]] | None:
    """The text in base64 or in a data URL, and how to write another text the same way."""
    head, mark, _ = data[:200].partition(_MARK)
    head = head + mark if mark else ""
    try:
        raw = base64.b64decode("".join(data[len(head) :].splitlines()), validate=True)
        is_wide = raw.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
        encoding = "utf-16" if is_wide else "utf-8-sig" if raw.startswith(codecs.BOM_UTF8) else "utf-8"
        text = raw.decode(encoding, "surrogateescape")
    except ValueError:
        return None
    if "\0" in text or text.startswith("%PDF"):
        return None

    def written(new: str) -> list[str]:
        return [data if new == text else head + base64.b64encode(new.encode(encoding, "surrogateescape")).decode()]

    return text, written


def is_unreadable(block: Mapping[str, Any], key: str, value: str) -> bool:
    """Whether this field holds a picture, a sound or a document that is not text."""
    if key == "result":
        return block.get("type") == "image_generation_call" and _is_base64(value)
    if is_payload(block, key, value):
        return True
    is_file = key == "file_data" or (key == "data" and block.get("type") == "base64")
    return is_file and _is_base64(value) and attached_text(value) is None


def _is_base64(value: str) -> bool:
    try:
        return bool(base64.b64decode("".join(value.rpartition(_MARK)[2].splitlines()), validate=True))
    except ValueError:
        return False
