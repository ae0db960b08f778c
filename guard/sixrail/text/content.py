"""Reach every piece of text in nested content."""

import copy
import dataclasses
from collections.abc import Callable, Mapping
from typing import Any

from pydantic import BaseModel

from sixrail.model.errors import LimitError

MAX_SIZE = 16 * 2**20  # characters
MAX_DEPTH = 128
NODE_SIZE = 2  # what a container, flag or small number counts for

Rewrite = Callable[[str, str], str]  # (the nearest key, the text) -> the new text

_TEXTS, _NUMBERS, _COLLECTIONS = (str, bytes), (int, float), (list, tuple, set, frozenset)
_MAPPINGS = (dict, Mapping)  # an abstract class is slow to test for
_URL_KEYS, _DATA_KEYS = ("url", "image_url", "file_data"), ("data", "base64")
_PAYLOAD_KEYS = frozenset(_URL_KEYS + _DATA_KEYS)
_SHORT_SECRETS = ("password", "Password", "PASSWORD", "passcode")
_MEDIA_BLOCKS = frozenset({"image", "audio", "video", "file", "base64"})
_MEDIA_TYPES = ("image/", "audio/", "video/", "application/pdf")
_MEDIA_URLS = tuple(f"data:{kind}" for kind in _MEDIA_TYPES)


def check_size(size: int) -> None:
    if size > MAX_SIZE:
        raise LimitError(f"The content is over the limit of {MAX_SIZE // 2**20} MiB, so it cannot be checked.")


def map_text(content: Any, rewrite: Rewrite) -> Any:
    """Rewrite strings, keys and long numbers, in order. Whatever does not change is shared with the original."""
    return Walk(rewrite).visit(content, "", 0)


def leaves(content: Any) -> list[tuple[str, str]]:
    """The (key, text) pairs that `map_text` visits. Raises `LimitError` past the size or nesting limit."""
    found: list[tuple[str, str]] = []

    def collect(key: str, text: str) -> str:
        found.append((key, text))
        return text

    map_text(content, collect)
    return found


def is_large(content: Any, size: int = 16_000) -> bool:
    """Whether checking content may take more than a few milliseconds. It reads no further than it must."""
    unread = [content]
    while unread and size > 0:
        node = unread.pop()
        if isinstance(node, _TEXTS):
            size -= len(node)
        elif isinstance(node, (*_COLLECTIONS, dict)):
            size -= 16 * len(node)
            unread += () if size <= 0 else node.values() if isinstance(node, dict) else node
        elif isinstance(node, BaseModel) or dataclasses.is_dataclass(node):
            unread.append(getattr(node, "__dict__", None))
    return size <= 0


def text_of(content: Any) -> str:
    """All the text in some content, a leaf to a line."""
    return content if isinstance(content, str) else "\n".join(text for _, text in leaves(content))


def ends(text: str, size: int) -> str:
    """A text of up to this size, or the two ends of a longer one."""
    return text if len(text) <= size else f"{text[: size // 2]}\n{text[-size // 2 :]}"


def is_payload(block: Mapping[Any, Any], key: Any, value: Any) -> bool:
    """Whether this field holds the bytes of a picture, sound or PDF, which rewriting would only damage."""
    if key in _URL_KEYS:
        return isinstance(value, str) and value.startswith(_MEDIA_URLS) and " " not in value
    if key not in _DATA_KEYS or not isinstance(value, str) or " " in value or "@" in value:
        return False
    mime = block.get("mime_type") or block.get("media_type") or block.get("mimeType")
    if mime:
        return str(mime).startswith(_MEDIA_TYPES)
    return str(block.get("type")) in _MEDIA_BLOCKS - {"file"} or block.get("format") in ("wav", "mp3")


class Walk:
    smallest_number = 10**6

    def __init__(self, rewrite: Rewrite) -> None:
        self.rewrite = rewrite
        self.size = 0

    def visit(self, node: Any, key: str, depth: int) -> Any:
        is_text = isinstance(node, str)
        self.size += len(node) if is_text or isinstance(node, bytes) else NODE_SIZE
        if self.size > MAX_SIZE:
            check_size(self.size)
        if is_text:
            new = self.rewrite(key, node)
            return node if new == node else new
        if node is None or node is True or node is False:
            return node
        if isinstance(node, _NUMBERS):
            counts = abs(node) >= self.smallest_number or key.endswith(_SHORT_SECRETS)
            is_whole = isinstance(node, int) or node.is_integer()
            return self.text(node, key, str(int(node))) if counts and is_whole else node
        if isinstance(node, bytes):
            new = self.text(node, key, node.decode(errors="surrogateescape"))
            return node if new is node else new.encode(errors="surrogateescape")
        if depth >= MAX_DEPTH:
            raise LimitError(f"The content is nested over {MAX_DEPTH} levels deep, so it cannot be checked.")
        if isinstance(node, _COLLECTIONS):
            return self.collection(node, key, depth + 1)
        if isinstance(node, _MAPPINGS):
            return self.mapping(node, depth + 1)
        if isinstance(node, BaseModel):
            changed = self.fields(dict(node), depth + 1)
            return node.model_copy(update=changed) if changed else node
        if dataclasses.is_dataclass(node) and not isinstance(node, type):
            return self.dataclass(node, depth + 1)
        return self.opaque(node, key, depth + 1)

    def text(self, node: Any, key: str, text: str) -> Any:
        new = self.rewrite(key, text)
        return node if new == text else new

    def mapping(self, node: Mapping[Any, Any], depth: int) -> Any:
        new, same = {}, True
        for key, value in node.items():
            new_key = self.visit(key, "", depth)
            is_bytes = key in _PAYLOAD_KEYS and is_payload(node, key, value)
            new_value = value if is_bytes else self.visit(value, str(key), depth)
            new[new_key] = new_value
            same = same and new_key is key and new_value is value
        return node if same else new

    def collection(self, node: Any, key: str, depth: int) -> Any:
        new = [self.visit(item, key, depth) for item in node]
        if all(after is before for after, before in zip(new, node, strict=True)):
            return node
        return node._make(new) if hasattr(node, "_make") else type(node)(new)

    def fields(self, values: dict[str, Any], depth: int) -> dict[str, Any]:
        changed = {}
        for name, old in values.items():
            self.rewrite("", name)  # it cannot change, but it is a label as a mapping's key is
            if (new := self.visit(old, name, depth)) is not old:
                changed[name] = new
        return changed

    def dataclass(self, node: Any, depth: int) -> Any:
        changed = self.fields({f.name: getattr(node, f.name) for f in dataclasses.fields(node)}, depth)
        new = copy.copy(node) if changed else node
        for name, value in changed.items():
            object.__setattr__(new, name, value)
        return new

    def opaque(self, node: Any, key: str, depth: int) -> Any:
        """An object that cannot be rebuilt gives way to its rewritten text, or to its rewritten attributes."""
        shown = self.text(node, key, str(node))
        attributes = {} if callable(node) else getattr(node, "__dict__", {})
        public = {name: value for name, value in attributes.items() if not name.startswith("_")}
        changed = self.fields(public, depth)
        return shown if shown is not node or not changed else public | changed
