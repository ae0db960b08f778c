"""The ways to write one person's name, and how to tell it from a name that is merely like it."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from sixrail.detect import fold
from sixrail.subjects.english import ALSO_SURNAMES, NOT_NAMES, is_given_name
from sixrail.subjects.literals import Literals, squeeze
from sixrail.subjects.multimap import MultiMap

_TITLES = frozenset({"mr", "mrs", "ms", "miss", "mx", "dr", "prof", "sir", "dame", "rev"})
_SUFFIXES = frozenset({"jr", "sr", "ii", "iii", "iv", "v", "md", "phd", "dds", "dvm", "esq"})
_PARTICLES = frozenset({"van", "von", "der", "den", "de", "del", "la", "le", "di", "da", "dos", "bin", "al"})
_FAMILIAR = """bob:robert rob:robert bobby:robert bill:william mike:michael jim:james tom:thomas dave:david dan:daniel
joe:joseph dick:richard rick:richard tony:anthony steve:steven matt:matthew nick:nicholas ben:benjamin ed:edward
andy:andrew chris:christopher alex:alexander sam:samuel tim:timothy greg:gregory jeff:jeffrey liz:elizabeth
beth:elizabeth kate:katherine jen:jennifer jenny:jennifer sue:susan meg:margaret maggie:margaret becky:rebecca"""
_FORMAL = {short: long for short, _, long in (pair.partition(b":") for pair in _FAMILIAR.encode().split())}
_UMLAUTS = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue", "ß": "ss", "ø": "oe", "å": "aa"})

_WORD = r"[^\W\d_]{1,30}"
_NAME_LIKE = re.compile(r"(?:[^\W\d_]|[ .,'’-]){4,60}")
_BEFORE_REVERSED = re.compile(rf"( [\"”)]?|-\.| ?\.|[_+-]|)({_WORD})[\"“(]?")  # a gap and a word, in reversed text
_AFTER = re.compile(rf"(, ?| |[._+-])({_WORD})")
_NEXT = re.compile(rf" ({_WORD})")
_BREAK = re.compile(r"[^\W\d_]{2}[.,;:!?] ")
_LAST_PARTNER = re.compile(r" (?:and|&) [A-Z][a-z]++(?!,? [A-Z])")  # "Gill, Robert and Hart" is a firm
_DOUBLE_BARREL = re.compile(r"-[A-Z][a-z]")
_SURNAME_FIELD = re.compile(r"(?:(?:last|family)[ _-]?name|surname|\blast)\W{1,6}\Z", re.IGNORECASE)
_GIVEN_FIELD = re.compile(rf"(?:(?:first|given|fore)[ _-]?name|\bfirst|\bgiven)\W{{1,6}}({_WORD})", re.IGNORECASE)
_CELL_BORDER = re.compile(r"[|\t]|[,;](?! )")
_FIELD_REACH = 160


class Name(NamedTuple):
    given: bytes  # empty in a name of one word
    middle: bytes
    surname: bytes
    one_word: bool  # the surname is


def spellings(text: str) -> set[str]:
    return {text} if text.isascii() else {text, fold(text), fold(text.translate(_UMLAUTS))}


def looks_like_name(value: str) -> bool:
    words = _parts(value) if _NAME_LIKE.fullmatch(value) else []
    telling = words[:-1] if words and words[-1].lower() in ALSO_SURNAMES and is_given_name(words[0]) else words
    if not 2 <= len(words) <= 5 or any(word.lower() in NOT_NAMES for word in telling if len(word) > 1):
        return False
    return all(word[0].isupper() or word in _PARTICLES for word in words)


@lru_cache(maxsize=2**14)
def parse_name(name: str) -> tuple[Name, ...]:
    """One reading for each spelling. An identifier, such as `patient 17`, is all surname."""
    names = set()
    for spelling in spellings(name):
        words = _parts(spelling)
        if len(words) < 2 or not _NAME_LIKE.fullmatch(spelling) or not (squeeze(words[0]) and squeeze(words[-1])):
            names.add(Name(b"", b"", squeeze(spelling), False))
        else:
            one_word = words[-1].isascii() and words[-1].isalpha() and words[-1][1:].islower()
            names.add(Name(squeeze(words[0]), squeeze("".join(words[1:-1])), squeeze(words[-1]), one_word))
    return tuple(each for each in names if each.surname)


def _parts(name: str) -> list[str]:
    """Given names first, with no titles."""
    groups = [[word for word in group.replace(".", ". ").split() if word != "."] for group in name.split(",")]
    groups = [group for group in groups if "".join(group).replace(".", "").lower() not in {"", *_SUFFIXES}]
    words = [word.rstrip(".") for group in reversed(groups) for word in group]
    while len(words) > 2 and words[0].lower() in _TITLES:
        del words[0]
    while len(words) > 2 and words[-1].lower() in _SUFFIXES:
        del words[-1]
    return words


class NameBook:
    """Names, each with a label that is handed back wherever it is found."""

    def __init__(self, literals: Literals) -> None:
        self._literals = literals
        self._forward, self._backward, self._initial = MultiMap(), MultiMap(), MultiMap()
        self._surnames: set[bytes] = set()

    def __bool__(self) -> bool:
        return bool(self._forward)

    def mark(self, name: str, label: str, *, present: bool) -> None:
        for given, middle, surname, one_word in parse_name(name):
            keys = [(self._forward, key) for key in {given + surname, given + middle + surname}]
            if given:
                keys += (self._backward, surname + given), (self._initial, given[:1] + surname)
            for table, key in keys:
                table.mark(key, label, present=present)
                if present:
                    self._literals.add(key, words=int(table is self._initial))
            if given and present and surname not in self._surnames:
                self._surnames.add(surname)
                self._literals.add(surname, words=int(one_word))

    def at(self, text: str, key: bytes, start: int, end: int) -> Iterator[tuple[str, int, int]]:
        """(label, start, end) for each name that this candidate is, or is the surname of."""
        if key in self._forward and _is_whole_name(text, start, end):
            yield from ((label, start, end) for label in self._forward.all(key))
        if key in self._backward and _is_reversed_name(text, start, end):
            yield from ((label, start, end) for label in self._backward.all(key))
        if key in self._initial and (text[end : end + 1] == "@" or text[start - 1 : start] in ("@", "~", "/")):
            yield from ((label, start, end) for label in self._initial.all(key))
        if key in self._surnames and not (text[start - 1 : start] == " " and _DOUBLE_BARREL.match(text, end)):
            yield from self._given_before(text, key, start, end)
            yield from self._initial_after(text, key, start, end)
            yield from self._given_in_field(text, key, start, end)
            yield from self._given_in_row(text, key, start, end)

    def _given_before(self, text: str, surname: bytes, start: int, end: int) -> Iterator[tuple[str, int, int]]:
        """Past middle names and initials."""
        backwards, place, initial = text[max(0, start - 100) : start][::-1], 0, None
        for _ in range(4):
            if not (match := _BEFORE_REVERSED.match(backwards, place)):
                break
            gap, word, place = match[1], match[2][::-1], match.end()
            if len(word) == 1:
                is_initial = gap != " " if word.islower() or word in "AI" else text[start].isupper()
                if not is_initial or backwards[place : place + 1] in ("'", "’") or (not gap and word.islower()):
                    break
                initial = word, start - match.end(2)
                continue
            if gap == " .":
                break
            given = squeeze(word)
            if labels := self._forward.all(given + surname) or self._forward.all(_FORMAL.get(given, b"?") + surname):
                first = start - match.end(2)
                middle = squeeze(text[first + len(word) : start])
                if _is_whole_name(text, first, end):
                    yield from ((label, first, end) for label in labels if _may_have_middle(label, middle))
                return
            if initial and is_given_name(word):  # the initial is somebody else's middle name
                return
            if word not in _PARTICLES and (initial or not word[0].isupper() or word.lower() in NOT_NAMES):
                break
        if initial:
            yield from ((label, initial[1], end) for label in self._initial.all(squeeze(initial[0]) + surname))

    def _initial_after(self, text: str, surname: bytes, start: int, end: int) -> Iterator[tuple[str, int, int]]:
        match = _AFTER.match(text, end)
        if not match or len(match[2]) > 1 or not _is_reversed_name(text, start, match.end()):
            return
        after = text[match.end() : match.end() + 1]
        if after == "@" or (match[2].isupper() and text[start].isupper() and (after == "." or match[2] not in "AI")):
            yield from ((label, start, match.end()) for label in self._initial.all(squeeze(match[2]) + surname))

    def _given_in_field(self, text: str, surname: bytes, start: int, end: int) -> Iterator[tuple[str, int, int]]:
        """`first_name: Robert` and `last_name: Gill`. Which of the two comes first is taken from the first record."""
        if text[start - 2 : start - 1].isalpha() or not _SURNAME_FIELD.search(text, max(0, start - 20), start):
            return
        earlier = list(_GIVEN_FIELD.finditer(text, max(0, start - _FIELD_REACH), start))[-1:]
        later = _GIVEN_FIELD.search(text, end, end + _FIELD_REACH)
        fields = [*earlier, *([later] if later else [])]
        if fields:
            nearest = min(fields, key=lambda field: text[min(end, field.end()) : max(start, field.start())].count("\n"))
            yield from ((label, start, end) for label in self._forward.all(squeeze(nearest[1]) + surname))

    def _given_in_row(self, text: str, surname: bytes, start: int, end: int) -> Iterator[tuple[str, int, int]]:
        """The two names in cells of their own, with other cells between them."""
        before = _CELL_BORDER.split(text[max(0, start - _FIELD_REACH) : start].rpartition("\n")[2])
        after = _CELL_BORDER.split(text[end : end + _FIELD_REACH].partition("\n")[0])
        if not before[-1].strip(' "') and not after[0].strip(' "\r'):
            for given in filter(None, map(squeeze, {*before[:-2], *after[2:]})):
                yield from ((label, start, end) for label in self._forward.all(given + surname))


def _may_have_middle(label: str, written: bytes) -> bool:
    """Not "John B. Smith" for John A. Smith."""
    middles = [name.middle for name in parse_name(label.rpartition("\t")[2])]
    return not written or not middles or any(not each or each[:1] in written or written in each for each in middles)


def _is_whole_name(text: str, start: int, end: int) -> bool:
    """Not "Robert. Gill", and not "Robert Gill-Hart"."""
    span = text[start:end]
    return not _BREAK.search(span) and not (" " in span and _DOUBLE_BARREL.match(text, end))


def _is_reversed_name(text: str, start: int, end: int) -> bool:
    """Not where two names meet, as in "Anna Gill, Robert Gillespie"."""
    span = text[start:end]
    if "\n" in span or ". " in span or ";" in span or (", " in span and _LAST_PARTNER.match(text, end)):
        return False
    before = _BEFORE_REVERSED.match(text[max(0, start - 32) : start][::-1])
    if not before or before[1] != " " or not before[2][-1].isupper() or before[2][::-1].lower() in NOT_NAMES:
        return True
    following = _NEXT.match(text, end)
    return not is_given_name(before[2][::-1]) and not (following and following[1][0].isupper() and following[1][1:])
