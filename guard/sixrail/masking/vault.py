"""Placeholders, the values behind them, and where each value came from.

An id is a keyed hash of the session and the value, so processes agree on it without a counter, and a stream can issue
one without the store. Each value has a row of such hashes, from short to long, and takes the first that is free.
"""

import hashlib
from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple
from urllib.parse import unquote

from sixrail.masking.hints import hint
from sixrail.model.lazy import lazy
from sixrail.state.transactions import State
from sixrail.text.tags import PLACEHOLDER, written_tags

TAGS = "tags_v1"  # id -> the fields of a Value, and its origins
_SUMMARY = ("meta", "tags_v1")  # how many there are, a revision, and the latest ids of each kind
_LATEST = 4
_OLD_VALUES, _OLD_ORIGINS = "values", "origins"  # written by version 0.2.0, a row for each placeholder
_OLD_SIZE = 10

# Origins, kept in the order in which a value gained them.
TYPED = "typed"  # by the user
READABLE = "readable"  # the user may read it
MODEL = "model"
OUTSIDE = "outside"
SHARED_LINK = "shared_link"  # in a link that a tool made for the user
AT = "at:"  # comes before the name of a file in which a credential was read

LITERAL = "text"  # the kind of third parties' text that has the shape of a placeholder
PROTECTED = "PROTECTED"  # the label of a protected value, which the vault never holds

# Where a spelling stood, if that bears on putting it back.
AS_NUMBER = "number"  # in JSON text, so quotes were added around its placeholder
IN_URL = "url"  # so it is encoded already
AS_IS = "as_is"  # never to be encoded: tag-shaped text, and values whose place version 0.2.0 did not note
IN_JSON = "json"  # in a string of JSON text, so its backslashes are escapes

# An id's length, and how many values a session may have for it to be used: a slip of the pen must hit no other value.
_SIZES = ((4, 128), (6, 100_000), (8, None), (8, None), (8, None))
_LETTERS, _DIGITS = "abcdefghjkmnpqrstuvwxyz", "23456789"
_TO_SIGNS = ((_LETTERS + _DIGITS) * 9)[:256].encode()


class Value(NamedTuple):
    id: str
    kind: str
    hint: str
    spelling: str
    canonical: str
    place: str

    @staticmethod
    def of(key: str, row: list[Any]) -> "Value":
        return Value(key, row[0], row[1], row[2], row[3] or row[2], row[4])

    @property
    def tag(self) -> str:
        if self.hint and self.kind != "email":
            return f"<{self.kind.upper()}_{self.hint}_{self.id}>"
        return f"<{self.kind.upper()}_{self.id}{'@' if self.hint else ''}{self.hint}>"

    @property
    def base(self) -> str:
        """The id that all spellings of this value share."""
        return self.id.partition("_")[0]


class Mention(NamedTuple):
    """A placeholder in a text, with its value if this session issued it."""

    start: int
    end: int
    value: Value | None
    label: str


def keyed_name(state: State, kind: str, value: str) -> str:
    """A name that is long enough to need no table."""
    return f"{kind.upper()}_{_digest(state.key, value, 5).hex()}"


def has_values(state: State) -> bool:
    tables = state.session
    return bool(tables.count(TAGS) or tables.count(_OLD_VALUES) or tables.scope.unsaved or _SUMMARY in tables.changes)


def _digest(key: bytes, text: str, size: int) -> bytes:
    return hashlib.blake2b(text.encode(errors="surrogatepass"), key=key, digest_size=size).digest()


class Vault:
    def __init__(self, state: State) -> None:
        self._state, self._tables = state, state.session
        self._unkept: dict[str, Value] = {}
        self._mentions: dict[str, list[Mention]] = {}  # of the texts whose placeholders all resolve

    @lazy
    def _count(self) -> int:
        return int(self._summary["count"])

    @lazy
    def _has_old(self) -> bool:
        return bool(self._tables.count(_OLD_VALUES))

    def issue(self, kind: str, canonical: str, spelling: str, place: str = "") -> Value:
        """The first spelling of a value gets the plain id, and each other spelling that id with a number."""
        if self._has_old and (old := self._issued_before(kind, canonical, spelling, place)):
            return old
        base, first = self._base(kind, canonical)
        if first is None:
            value = Value(base, kind, hint(kind, canonical), spelling, canonical, place)
        elif (first.spelling, first.place) == (spelling, place):
            return first
        else:
            value = self._variant(first._replace(spelling=spelling, place=place))
        self._unkept[value.id] = value
        return value

    def keep(self, value: Value, origins: Iterable[str]) -> None:
        self.keep_all([value], origins)

    def keep_all(self, values: Iterable[Value], origins: Iterable[str]) -> None:
        """Save issued values with this transaction. All the spellings of one share their origins."""
        tables, origins, summary = self._tables, list(origins), None
        for value in values:
            base = value.base
            if value.id != base and not tables.get(TAGS, value.id):
                self._write(value, [])
            row = tables.get(TAGS, base)
            before = row[5] if row else self.origins(value) if len(base) == _OLD_SIZE else []
            added = [each for each in origins if each not in before] if before else origins
            if row and not added:
                continue
            self._write(value if value.id == base else self.get(base) or value._replace(id=base), before + added)
            summary = summary or self._summary
            if row:
                summary["revision"] += not {TYPED, READABLE, SHARED_LINK}.isdisjoint(added)
            else:
                summary["count"] += 1
            if not before and added and added[0] in (TYPED, OUTSIDE):
                latest = summary["latest"].setdefault(value.kind, [])
                latest.append(base)
                del latest[:-_LATEST]
        if summary:
            tables.put(*_SUMMARY, summary)

    def keep_unsaved(self, value: Value) -> None:
        """For a stream, until the check of its whole text keeps the value."""
        if not self._tables.get(TAGS, value.id):
            self._tables.scope.unsaved[value.id] = self._unkept.pop(value.id, value)

    def get(self, key: str) -> Value | None:
        if row := self._tables.get(TAGS, key):
            return Value.of(key, row)
        return self._unkept.get(key) or self._tables.scope.unsaved.get(key)

    def latest(self, kind: str) -> list[Value]:
        """The last few values of a kind that did not come from the model."""
        return list(filter(None, map(self.get, self._summary["latest"].get(kind, []))))

    def old_values(self) -> Iterator[Value]:
        return filter(None, (self._old(name) for name, _ in self._tables.items(_OLD_VALUES)))

    @property
    def revision(self) -> int:
        """How often a value has gained an origin that may let the user read it."""
        return int(self._summary["revision"])

    def origins(self, value: Value) -> list[str]:
        if row := self._tables.get(TAGS, value.base):
            origins: list[str] = row[5]
            return origins
        origins = self._tables.get(_OLD_ORIGINS, f"{value.kind.upper()}_{value.base}", [])
        return [MODEL, *origins] if "model_first" in origins else sorted(origins, key=MODEL.__eq__)

    def mentions(self, text: str) -> list[Mention]:
        if "_" not in text:
            return []
        if (found := self._mentions.get(text)) is None:
            found = list(self._find(text))
            if found and all(each.value for each in found):
                self._mentions[text] = found
        return found

    def values_in(self, text: str) -> list[Value]:
        return [each.value for each in self.mentions(text) if each.value]

    def _find(self, text: str) -> Iterator[Mention]:
        """A hint may be left out, but one that differs names some other value."""
        for start, end, label, key, domain, wrapped in written_tags(text):
            value = (len(key) >= _OLD_SIZE and self._old(f"{label.upper()}_{key}")) or self.get(key)
            labels = (value.kind, f"{value.kind}_{value.hint.lower()}") if value else ()
            # An id and a domain settle it whatever the label, as in `<tom_k7q2@acme.com>`.
            if value and domain in ("", value.hint) and (label.lower() in labels or (domain and wrapped)):
                yield Mention(start, end, value, label)
            elif label.isupper() and (value or (wrapped and PLACEHOLDER.fullmatch(f"<{label}_{key}>"))):
                yield Mention(start, end, None, label)

    def replace(self, text: str, write: Callable[[Mention], str | None]) -> str:
        """The text with what `write` gives for each placeholder. None leaves one as it is."""
        pieces, done = list[str](), 0
        for mention in self.mentions(text):
            if (new := write(mention)) is not None:
                start, end = unquoted(text, mention, new)
                pieces += text[done:start], new
                done = end
        return "".join([*pieces, text[done:]]) if pieces else text

    def restore(self, text: str, permitted: Callable[[Value], bool] = lambda _: True) -> str:
        """Put back the values that this session masked, byte for byte."""
        return self.replace(text, lambda each: each.value.spelling if each.value and permitted(each.value) else None)

    def tidy(self, text: str) -> str:
        """Write each miscopied placeholder as it was issued, so that no scan takes it for a new value."""
        return self.replace(text, lambda each: each.value.tag if each.value else None)

    @property
    def _summary(self) -> dict[str, Any]:
        summary: dict[str, Any] = self._tables.get(*_SUMMARY) or {"count": 0, "revision": 0, "latest": {}}
        return summary

    def _write(self, value: Value, origins: list[str]) -> None:
        canonical = "" if value.canonical == value.spelling else value.canonical
        self._tables.put(TAGS, value.id, [value.kind, value.hint, value.spelling, canonical, value.place, origins])
        self._unkept.pop(value.id, None)
        self._tables.scope.unsaved.pop(value.id, None)

    def _base(self, kind: str, canonical: str) -> tuple[str, Value | None]:
        """The value's plain id, and its first spelling if it has had one."""
        digest = _digest(self._state.key, f"{kind}:{canonical}", 8 * len(_SIZES))
        count = self._count + len(self._unkept) + len(self._tables.scope.unsaved)
        # Where nothing is saved yet and only short ids were issued, the value cannot have a longer one.
        free, is_new = "", count < _SIZES[0][1] and not self._tables.count(TAGS)
        signs, at = digest.translate(_TO_SIGNS).decode(), 0
        for size, limit in _SIZES:
            key = _LETTERS[digest[at] % len(_LETTERS)] + _DIGITS[digest[at + 1] % 8] + signs[at + 2 : at + size]
            at += 8
            if (known := self.get(key)) is None:
                if limit is None or is_new:
                    return free or key, None
                free = free or (key if count < limit else "")
            elif (known.kind, known.canonical) == (kind, canonical):
                return key, known
        raise ValueError("no free placeholder")

    def _variant(self, wanted: Value) -> Value:
        number = str(int.from_bytes(_digest(self._state.key, f"{wanted.place}:{wanted.spelling}", 16)))[::-1]
        for suffix in (number[:1], number[1:4], number[4:10], number[10:19], number[19:28]):
            value = wanted._replace(id=f"{wanted.id}_{suffix}")
            if self.get(value.id) in (None, value):
                return value
        raise ValueError("no free placeholder")

    def _issued_before(self, kind: str, canonical: str, spelling: str, place: str) -> Value | None:
        """In a thread that version 0.2.0 began, a value that it masked keeps its id."""
        name, bare = keyed_name(self._state, kind, canonical), place == AS_NUMBER
        if self._tables.get(_OLD_ORIGINS, name) is None and not self._tables.get(_OLD_VALUES, name):
            return None
        if bare or spelling != canonical:
            name += "_" + _digest(self._state.key, f"{bare}{spelling}", 3).hex()
        value = Value(name[len(kind) + 1 :], kind, "", spelling, canonical, place)
        self._unkept[value.id] = value
        return value

    def _old(self, name: str) -> Value | None:
        if not (row := self._tables.get(_OLD_VALUES, name)):
            return None
        kind, spelling, _, bare = row
        canonical = unquote(spelling).lower() if kind == "email" else spelling
        return Value(name[len(kind) + 1 :], kind, "", spelling, canonical, AS_NUMBER if bare else AS_IS)


def unquoted(text: str, mention: Mention, new: str) -> tuple[int, int]:
    """The span that `new` replaces: a number in JSON text loses the quotes that its placeholder needed."""
    start, end, value, _ = mention
    is_number = value is not None and value.place == AS_NUMBER and new == value.spelling
    return (start - 1, end + 1) if is_number and text[start - 1 : start] == text[end : end + 1] == '"' else (start, end)
