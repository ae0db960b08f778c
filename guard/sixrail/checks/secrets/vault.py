"""Placeholders, the values behind them, and where each value came from."""

import hashlib
import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from sixrail.state.transactions import State

# Models drop the brackets and the capitals now and then, so a placeholder is read without them too.
PLACEHOLDER = re.compile(r"<?(?P<name>[A-Z][A-Z0-9_]{0,39}_[0-9a-f]{10}(?:_[0-9a-f]{6})?)(?![0-9a-f])>?")
_HASH = re.compile(r"_[0-9a-f]{10}")
_FIND = re.compile(rf'(?P<open>"?)(?:<|(?<![A-Za-z0-9_]))(?i:{PLACEHOLDER.pattern[2:]})(?P<close>"?)')
_JSON_ESCAPE = re.compile(r"\\u([0-9A-Ca-c][0-9A-Fa-f]{3})")
FILE_BODY = re.compile(r"(?i)(?:^|_)(?:code|script|contents?|text|str|string|data|body|old|new|find|replace)$")

VALUES = "values"  # placeholder -> Value
ORIGINS = "origins"  # a value's plain placeholder -> origins

TYPED = "typed"  # by the user
READABLE = "readable"  # from a tool whose audience is the user
MODEL = "model"
MODEL_FIRST = "model_first"  # the model wrote it before it came from anywhere else
OUTSIDE = "outside"


class Value(NamedTuple):
    kind: str
    spelling: str
    base: str  # the name of the placeholder for the value's canonical spelling
    bare: bool  # it stood as a number in JSON text, so quotes were added around its placeholder


def keyed_name(state: State, kind: str, value: str) -> str:
    """The name of the placeholder that stands for a value in this session."""
    return f"{kind.upper()}_{_digest(state.key, value, 5)}"


def _digest(key: bytes, text: str, size: int) -> str:
    return hashlib.blake2b(text.encode(errors="surrogatepass"), key=key, digest_size=size).hexdigest()


def may_hold_placeholder(text: str) -> bool:
    return "_" in text and _HASH.search(text) is not None


class Vault:
    def __init__(self, state: State) -> None:
        self._state = state
        self._tables = state.session

    def issue(self, kind: str, canonical: str, spelling: str, *, bare: bool = False) -> tuple[str, Value]:
        """A placeholder's name depends only on the session and the spelling, so a stream can issue one unaided."""
        name = base = keyed_name(self._state, kind, canonical)
        if bare or spelling != canonical:
            name += "_" + _digest(self._state.key, f"{bare}{spelling}", 3)
        return name, Value(kind, spelling, base, bare)

    def keep(self, name: str, value: Value, origins: set[str]) -> None:
        known = self._tables.get(VALUES, name)
        if known is None:
            self._tables.put(VALUES, name, list(value))
            self._tables.scope.unsaved.pop(name, None)
        elif known[1] != value.spelling:
            raise ValueError("two values share a placeholder")
        before = self._tables.get(ORIGINS, value.base, ())
        if not origins.issubset(before):
            first = [MODEL_FIRST] if before == [MODEL] else []
            self._tables.put(ORIGINS, value.base, sorted(origins.union(before, first)))

    def keep_unsaved(self, name: str, value: Value) -> None:
        self._tables.scope.unsaved[name] = value

    def get(self, name: str) -> Value | None:
        if not name[:2].isupper() and (digest := _HASH.search(name)):
            name = name[: digest.start()].upper() + name[digest.start() :]
        known = self._tables.get(VALUES, name) or self._tables.scope.unsaved.get(name)
        return Value(*known) if known else None

    def origins(self, value: Value) -> list[str]:
        origins: list[str] = self._tables.get(ORIGINS, value.base, [])
        return origins

    def mentions(self, text: str) -> Iterator[tuple[str, Value | None]]:
        """Each placeholder in a text, with its value if this session issued it."""
        if may_hold_placeholder(text):
            for match in _FIND.finditer(text):
                value = self.get(match["name"])
                if value or (f"<{match['name']}>" in match[0] and PLACEHOLDER.fullmatch(match["name"])):
                    yield match["name"], value

    def restore_argument(self, key: str, text: str) -> str:
        """A lone value that was read in JSON as `\\u002B44...` is meant as `+44...`, except by an editor."""
        restored = self.restore(text)
        if restored is text or "\\u" not in restored or FILE_BODY.search(key):
            return restored
        value = self.get(text.strip("<>"))
        is_escaped = value is not None and value.kind != "credential"
        return _JSON_ESCAPE.sub(lambda match: chr(int(match[1], 16)), restored) if is_escaped else restored

    def restore(self, text: str, permitted: Callable[[Value], bool] | None = None) -> str:
        """Put back the values that this session masked, byte for byte."""
        if not may_hold_placeholder(text):
            return text

        def put_back(match: re.Match[str]) -> str:
            value = self.get(match["name"])
            if value is None or (permitted and not permitted(value)):
                return match[0]
            if value.bare and match["open"] and match["close"]:
                return value.spelling
            before, after = match[0].split(match["name"])
            if before.endswith("<") and (after.startswith(">") or match[0] == text):
                before, after = before[:-1], after.removeprefix(">")
            return before + value.spelling + after

        return _FIND.sub(put_back, text)
