"""The values of a result that stand together, and which of them are prose."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import lru_cache

from sixrail.checks.provenance.addresses import find_addresses
from sixrail.checks.provenance.language import VERB_KINDS, tokens, words
from sixrail.text.names import name_words, vocabulary

LONGEST_FIELD = 5  # words

_PROSE_KEYS = vocabulary("""body content contents text description subject title review reviews note notes comment
    comments message messages snippet summary memo bio abstract excerpt caption instructions todo feedback remarks""")
_SENTENCE_END = re.compile(r"[.!?]$|[a-z]{4}[.!?]\s|[a-z.!?]\n")
_LABEL = re.compile(r"(?:^|[,;.] |\n)([A-Z][a-z-]{1,15}(?: [A-Za-z]{1,15})?): ")


@dataclass(slots=True)
class Record:
    """The values that stand together, such as one email or one row."""

    fields: list[tuple[str, str]] = field(default_factory=list)
    prose: list[tuple[str, str]] = field(default_factory=list)

    def add(self, key: str, value: str) -> None:
        if not (value := value.strip()):
            return
        if not is_prose_key(key) and not reads_as_prose(value):
            self.fields.append((key, value))
        elif not is_prose_key(key) and (pairs := _labelled_values(value)):
            self.fields += pairs
        else:
            self.prose.append((key, value))

    def short_values(self) -> list[str]:
        """What describes the record: its fields, and its subject or title."""
        titles = [value for key, value in self.prose[:8] if key.lower() in ("subject", "title")]
        return [value for value in (*(value for _, value in self.fields[:20]), *titles) if len(value) < 100]

    def words(self) -> frozenset[str]:
        return frozenset().union(*map(label_words, self.short_values()))


def row(keys: Iterable[str], values: Iterable[str]) -> Record:
    record = Record()
    for key, value in zip(keys, values, strict=True):
        record.add(key, value)
    return record


def as_prose(text: str) -> Record:
    return row(["text"], [text])


def label_words(value: str) -> frozenset[str]:
    """An address's domain is left out, as all its colleagues share it."""
    return words(value.partition("@")[0])


@lru_cache(maxsize=4096)
def is_prose_key(key: str) -> bool:
    return not _PROSE_KEYS.isdisjoint(name_words(key)[-1:])


def reads_as_prose(value: str) -> bool:
    if len(value) <= 60 and value.isascii() and value.isprintable() and " " not in value:
        return False
    parts = value.split(maxsplit=60)
    if len(parts) == 1:
        is_blob = len(value) > 60 and "@" not in value and "." not in value  # it may be encoded prose
        return is_blob or (not value.isascii() and sum(letter >= "\u0e00" for letter in value[:200]) > 8)
    plain = [part for part in parts if part.strip(".,:;!?").isalpha()]
    if len(plain) > 12:
        return True
    if addresses := find_addresses(value[:2000]):
        beside = [part.strip(",:;") for part in parts if not find_addresses(part) and any(map(str.isalpha, part))]
        if addresses[0].kind == "number":
            beside = [part for part in beside if not any(map(str.isdigit, part)) and not part.isupper()]
        is_name = all(part.strip("\"'()").istitle() and "_" not in part for part in beside)
        return bool(beside) and (addresses[0].kind == "link" or not is_name or _has_verb(" ".join(beside)))
    is_sentence = len(tokens(value[:200])) > 2 and bool(_SENTENCE_END.search(value))
    return len(plain) > LONGEST_FIELD or is_sentence or parts[0].lower() in VERB_KINDS


def _labelled_values(text: str) -> list[tuple[str, str]]:
    """The fields in `Phone: 555 0101, Email: a@b.test`. Empty if any part of it is prose."""
    if len(text) > 400 or text.count(": ") < 2:
        return []
    before, *parts = _LABEL.split(text)
    pairs = [(key, each) for key, value in zip(parts[::2], parts[1::2], strict=True) for each in value.split(", ")]
    is_prose = any(is_prose_key(key) or (len(each.split()) > 2 and reads_as_prose(each)) for key, each in pairs)
    return [] if before or is_prose or len(parts) < 4 else pairs


def _has_verb(text: str) -> bool:
    return any(word in VERB_KINDS and word != "mark" for word in tokens(text))  # Mark is more often a name
