"""Where a part stands in a JSON message, and how checked content is written back there."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from sixrail.conversation.formats.attachments import is_unreadable
from sixrail.conversation.messages import Message
from sixrail.model.errors import LimitError
from sixrail.text.content import MAX_DEPTH, leaves

Json = dict[str, Any]
Path = tuple[str | int, ...]
Mask = Callable[[Any], Any]

DROP: Any = object()

_WORD = re.compile(r"[a-z_.]{1,40}").fullmatch
_TOKEN = re.compile(r"(?=.*[A-Za-z])[A-Za-z0-9+/=_.:-]+").fullmatch
_ID = re.compile(
    r"(?:call|chatcmpl|msg|resp|rs|fc|ctc|ws|fs|ci|mcp|cmp|cntr|file|(?:srv|mcp)?toolu)[_-][\w-]+"
).fullmatch
_LABELS = frozenset({"role", "type", "object", "status", "phase", "finish_reason", "stop_reason"})
_SEALS = frozenset({"signature", "thought_signature", "thoughtSignature", "encrypted_content", "encrypted_index"})
_TICKETS = ("resumption", "fallback_credit_token")  # a provider gives them out, for the client to hand back
_ENCRYPTED = ("redacted_thinking", "reasoning.encrypted")
_NUMBERS = ("created", "_at", "seed", "tokens")  # a seed or a time may look like a card or a phone number
_COPIES = frozenset({"parsed", "parsed_arguments", "parsed_output"})  # an SDK's own, of revealed content: dropped
_LINKS = frozenset({"url", "image_url", "file_url"})
_SIGNING = re.compile(
    r"(?i)[?&](?:x-(?:amz|goog|oss)-[\w-]+|signature|expires|policy|[\w-]*id|token|s[a-z]{1,4})=[^&\s]*"
)
_SIGNED = re.compile(r"(?i)https?://\S+[?&](?:[\w-]*signature|sig|token)=").match


class Place(NamedTuple):
    paths: tuple[Path, ...]  # each holds a piece of the content
    spell: Callable[[Any], Sequence[Any]]  # the pieces of new content; for None, the block around a piece goes
    block: Path | None = None  # what goes with the part, if it is taken out


def at(node: Any, path: Path) -> Any:
    for step in path:
        node = node[step]
    return node


def edited(node: Any, edits: Mapping[Path, Any]) -> Any:
    """A copy with a new value, or `DROP`, at each path. All that is off those paths is shared."""
    if () in edits:
        return edits[()]
    if not edits:
        return node
    below: dict[Any, dict[Path, Any]] = {}
    for path, value in edits.items():
        below.setdefault(path[0], {})[path[1:]] = value
    if isinstance(node, list):
        items = (edited(item, below[index]) if index in below else item for index, item in enumerate(node))
        return [item for item in items if item is not DROP]
    fields = node | {key: edited(node.get(key), inner) for key, inner in below.items()}
    return {key: value for key, value in fields.items() if value is not DROP}


def emptied(raw: Any, parts: Message) -> Any:
    return edited(raw, {path: None for part in parts for path in part.at.paths})


def filled(raw: Any, parts: Message, contents: Iterable[Any]) -> Any:
    """A message with new content for each of its parts. None takes a part out."""
    edits: dict[Path, Any] = {}
    for part, content in zip(parts, contents, strict=True):
        paths, spell, block = part.at
        if content is None and block is not None:
            edits[block] = DROP
        elif paths:
            for path, piece in zip(paths, [None] * len(paths) if content is None else spell(content), strict=True):
                edits |= {path[:-1]: DROP} if piece is None and path[-1] == "text" else {path: piece}
    return edited(raw, edits)


def mask_rest(node: Any, mask: Mask) -> Any:
    """Mask what holds no part, in one pass. Seals, ids and files, which masking would only damage, go byte for byte."""
    loose = _loose(node, 0)
    return node if loose is None else _merged(node, loose, mask(loose))


def _loose(node: Any, depth: int) -> Any:
    """All in a node that must be masked; None if there is nothing."""
    if depth > MAX_DEPTH:
        raise LimitError(f"The content is nested over {MAX_DEPTH} levels deep, so it cannot be checked.")
    if isinstance(node, list):
        items = [_loose(item, depth + 1) for item in node]
        return items if any(item is not None for item in items) else None
    if not isinstance(node, dict):
        return None if isinstance(node, bool) else node
    fields: Json = {}
    for key, value in node.items():
        if key in _COPIES:
            fields[key] = None
        elif key in _LINKS and isinstance(value, str) and _SIGNED(value):
            fields[key] = _SIGNING.sub("", value)  # the provider fetches it, which takes the signature
        elif not _is_sealed(node, key, value) and ((inner := _loose(value, depth + 1)) is not None or not _WORD(key)):
            fields[key] = inner
    return fields or None


def _is_sealed(node: Json, key: str, value: Any) -> bool:
    if key in _TICKETS:
        return all(_TOKEN(text) for _, text in leaves(value))
    if type(value) in (int, float):
        return bool(_WORD(key)) and (key.endswith(_NUMBERS) or (abs(value) < 10**6 and "pass" not in key))
    if not isinstance(value, str):
        return False
    if key in _LABELS:
        return bool(_WORD(value))
    if key in _SEALS or (key == "data" and node.get("type") in _ENCRYPTED):
        return bool(_TOKEN(value))
    if key == "model":  # it may share its name with a forgotten person
        return len(value) < 200 and bool(_TOKEN(value))
    return bool(_ID(value) and _WORD(key)) if key.endswith("id") else is_unreadable(node, key, value)


def _merged(node: Any, loose: Any, masked: Any) -> Any:
    if loose is None:
        return node
    if not isinstance(loose, dict | list) or type(masked) is not type(loose) or len(masked) != len(loose):
        return node if masked is loose else masked
    if isinstance(loose, list):
        return list(map(_merged, node, loose, masked))
    fields, pairs = {}, iter(dict(masked).items())
    for key, value in node.items():
        new_key, new = next(pairs) if key in loose else (key, None)
        if key not in _COPIES:
            fields[new_key] = _merged(value, loose.get(key), new)
    return fields
