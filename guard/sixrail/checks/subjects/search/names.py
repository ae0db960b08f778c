"""The ways to write one person's name, and how to tell it from a name that is merely like it."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from sixrail.checks.subjects.english import ALSO_SURNAMES, NOT_NAMES, is_given_name
from sixrail.checks.subjects.search.multimap import MultiMap
from sixrail.checks.subjects.search.words import BLANK_LINE, squeeze
from sixrail.detect import fold

_TITLES = frozenset({"mr", "mrs", "ms", "miss", "mx", "dr", "prof", "sir", "dame", "rev"})
_SUFFIXES = frozenset({"jr", "sr", "ii", "iii", "iv", "v", "md", "phd", "dds", "dvm", "esq"})
_PARTICLES = frozenset({"van", "von", "der", "den", "de", "del", "la", "le", "di", "da", "dos", "bin", "al"})
_FAMILIAR = """bob:robert rob:robert bobby:robert bill:william mike:michael jim:james tom:thomas dave:david dan:daniel
joe:joseph dick:richard rick:richard tony:anthony steve:steven matt:matthew nick:nicholas ben:benjamin ed:edward
andy:andrew chris:christopher alex:alexander sam:samuel tim:timothy greg:gregory jeff:jeffrey liz:elizabeth
beth:elizabeth kate:katherine jen:jennifer jenny:jennifer sue:susan meg:margaret maggie:margaret becky:rebecca"""
_FORMAL = dict(pair.split(":") for pair in _FAMILIAR.split())
_UMLAUTS = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue", "ß": "ss", "ø": "oe", "å": "aa"})

_WORD = r"[^\W\d_]{1,30}"
_NAME_LIKE = re.compile(r"(?:[^\W\d_]|[ .,'’-]){4,60}")
_BEFORE_REVERSED = re.compile(rf"( [\"”)]?|-\.| ?\.|[_+-]|)({_WORD})[\"“(]?")  # a gap and a word, in reversed text
_INITIAL_AFTER = re.compile(r"(?:, ?| |[._+-])([^\W\d_])(?![^\W\d_])")
_NEXT = re.compile(rf" ({_WORD})")
_BREAK = re.compile(r"[^\W\d_]{2}[.,;:!?] ")
_LAST_PARTNER = re.compile(r" (?:and|&) [A-Z][a-z]++(?!,? [A-Z])")  # "Gill, Robert and Hart" is a firm
_DOUBLE_BARREL = re.compile(r"-[A-Z][a-z]")
_MORE_SURNAME = rf"((?:{_WORD} ){{0,3}})"  # "van der", or the first of two surnames
_SURNAME_FIELD = re.compile(rf"(?:(?:last|family)[ _-]?name|surname|\b(?:last|lname))\W{{1,6}}{_MORE_SURNAME}\Z")
_GIVEN_FIELD = re.compile(rf"(?i)(?<!/)(?:(?:first|given|fore)[ _-]?name|\b(?:first|given|fname))\W{{1,6}}({_WORD})")
_CELL_OPENING = re.compile(rf'[ "]*{_MORE_SURNAME}')
_CELL_CLOSING = re.compile(r'[ "\r]{0,160}(?:[|\t\n]|[,;](?! )|\Z)')
_CELL_BORDER = re.compile(r"[|\t]|[,;](?! )")
_RECORD_END = re.compile(r"\}|</\w+></|\), \w+\(")
_LABEL_REACH, _FIELD_REACH = 40, 160
_CHANCE_LETTERS = 8  # fewer turn up by chance in neighbouring words: "as a" is not the surname Asa

Found = tuple[str, int, int]  # a name as it was registered, and where in a text it starts and ends


class Name(NamedTuple):
    given: str  # empty in a name of one word
    middle: str
    surname: str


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
            names.add(Name("", "", squeeze(spelling)))
        else:
            names.add(Name(squeeze(words[0]), squeeze("".join(words[1:-1])), squeeze(words[-1])))
    return tuple(each for each in names if each.surname)


def name_words(name: str) -> set[str]:
    """The given name and surname."""
    return {word for each in parse_name(name) for word in (each.given, each.surname) if word}


def ends_with(name: str, written: str) -> bool:
    """Whether the words `written` are the last of a name's own."""
    return any((each.middle + each.surname).endswith(squeeze(written)) for each in parse_name(name))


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
    """Names as they were registered, by the letters of their usual forms."""

    def __init__(self) -> None:
        self._forward, self._backward, self._initial = MultiMap(), MultiMap(), MultiMap()
        self._surnames: set[str] = set()

    def __contains__(self, letters: str) -> bool:
        return letters in self._forward

    def mark(self, name: str, *, present: bool) -> list[str]:
        """Add a name, or remove it. Returns its keys, which are the letters to look for."""
        keys = []
        for given, middle, surname in parse_name(name):
            forms = [(self._forward, key) for key in {given + surname, given + middle + surname}]
            if given:
                forms += (self._backward, surname + given), (self._initial, given[:1] + surname)
                self._surnames.add(surname)
                keys.append(surname)
            for table, key in forms:
                table.mark(key, name, present=present)
                keys.append(key)
        return keys

    def is_surname(self, text: str, key: str, start: int, end: int) -> bool:
        """Not the start of "Gill-Hart", not small words that happen to spell one, and not "may" among other words."""
        if key not in self._surnames or _is_in_running_text(text, start, end):
            return False
        if text[start - 1 : start] == " " and _DOUBLE_BARREL.match(text, end):
            return False
        return len(key) >= _CHANCE_LETTERS or " " not in text[start:end] or text[start].isupper()

    def at(self, text: str, key: str, start: int, end: int) -> list[Found]:
        """Each name that these letters are."""
        found: list[Found] = []
        if key in self._forward and _is_whole_name(text, start, end):
            found += _each(self._forward, key, start, end)
        if key in self._backward and _is_reversed_name(text, start, end):
            found += _each(self._backward, key, start, end)
        if key in self._initial and _is_user_name(text, key, start, end):
            found += _each(self._initial, key, start, end)
        return found

    def around(self, text: str, surname: str, start: int, end: int) -> list[Found]:
        """Each name that a surname makes with the words beside it."""
        return [*self._given_before(text, surname, start, end), *self._initial_after(text, surname, start, end)]

    def apart(self, text: str, surname: str, start: int, end: int) -> list[Found]:
        """Each name that a surname makes with another field or cell. The span is the surname's."""
        return [*self._given_in_field(text, surname, start, end), *self._given_in_row(text, surname, start, end)]

    def _given_before(self, text: str, surname: str, start: int, end: int) -> Iterator[Found]:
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
            if names := self._forward.all(given + surname) or self._forward.all(_FORMAL.get(given, "?") + surname):
                first = start - match.end(2)
                middle = squeeze(text[first + len(word) : start])
                if _is_whole_name(text, first, end):
                    yield from ((name, first, end) for name in names if _may_have_middle(name, middle))
                return
            if initial and is_given_name(word):  # the initial is somebody else's middle name
                return
            if word not in _PARTICLES and (initial or not word[0].isupper() or word.lower() in NOT_NAMES):
                break
        if initial:
            yield from _each(self._initial, squeeze(initial[0]) + surname, initial[1], end)

    def _initial_after(self, text: str, surname: str, start: int, end: int) -> Iterator[Found]:
        match = _INITIAL_AFTER.match(text, end)
        if not match or not _is_reversed_name(text, start, match.end()):
            return
        after = text[match.end() : match.end() + 1]
        if after == "@" or (match[1].isupper() and text[start].isupper() and (after == "." or match[1] not in "AI")):
            yield from _each(self._initial, squeeze(match[1]) + surname, start, match.end())

    def _given_in_field(self, text: str, surname: str, start: int, end: int) -> Iterator[Found]:
        """`last_name: Gill`, with the `first_name: Robert` that is nearest to it."""
        label = text[max(0, start - _LABEL_REACH) : start].lower()
        if not ("last" in label or "name" in label) or not (labelled := _SURNAME_FIELD.search(label)):
            return
        earlier = list(_GIVEN_FIELD.finditer(text, max(0, start - _FIELD_REACH), start))[-1:]
        later = _GIVEN_FIELD.search(text, end, end + _FIELD_REACH)
        fields = [*earlier, *([later] if later else [])]
        if fields:
            nearest = min(fields, key=lambda field: _distance(text[min(end, field.end()) : max(start, field.start())]))
            yield from self._with_middle(squeeze(nearest[1]) + surname, labelled[1], start, end)

    def _given_in_row(self, text: str, surname: str, start: int, end: int) -> Iterator[Found]:
        """The two names in cells of their own, with other cells between them."""
        if not _CELL_CLOSING.match(text, end):
            return
        before = _CELL_BORDER.split(text[max(0, start - _FIELD_REACH) : start].rpartition("\n")[2])
        after = _CELL_BORDER.split(text[end : end + _FIELD_REACH].partition("\n")[0])
        if opening := _CELL_OPENING.fullmatch(before[-1]):
            for given in filter(None, map(squeeze, {*before[:-2], *after[2:]})):
                yield from self._with_middle(given + surname, opening[1], start, end)

    def _with_middle(self, key: str, written: str, start: int, end: int) -> Iterator[Found]:
        """The words `written` before the surname must be the name's own."""
        for name in self._forward.all(key):
            if any(each.middle.endswith(squeeze(written)) for each in parse_name(name)):
                yield name, start - len(written), end


def _distance(between: str) -> tuple[bool, int, bool]:
    """Paragraphs apart, lines apart, or in separate records on one line."""
    return BLANK_LINE.search(between) is not None, between.count("\n"), _RECORD_END.search(between) is not None


def _each(table: MultiMap, key: str, start: int, end: int) -> list[Found]:
    return [(name, start, end) for name in table.all(key)]


def _is_user_name(text: str, key: str, start: int, end: int) -> bool:
    """An initial and a surname, in an email address, a mention or a path."""
    is_marked = text[end : end + 1] == "@" or text[start - 1 : start] in ("@", "~", "/")
    return is_marked and (len(key) >= _CHANCE_LETTERS or end - start == len(key))


def _is_in_running_text(text: str, start: int, end: int) -> bool:
    """Whether the words on either side can be no part of a name, and no field or cell."""
    if text[start - 1 : start] != " " or _INITIAL_AFTER.match(text, end):
        return False
    word = text[max(0, start - 32) : start - 1].rpartition(" ")[2]
    return len(word) > 1 and word.isalpha() and word.islower() and word not in _FORMAL and word not in _PARTICLES


def _may_have_middle(name: str, written: str) -> bool:
    """Not "John B. Smith" for John A. Smith."""
    middles = [each.middle for each in parse_name(name)]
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
