"""The ways to write a registered name, and how to tell it from a name that is merely like it."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from sixrail.checks.subjects.wording import FORMAL, is_given_name, is_no_name
from sixrail.detect import fold
from sixrail.text.words import squeeze, word_list

_TITLES, _SUFFIXES, _PARTICLES = (word_list(f"names.{each}") for each in ("titles", "suffixes", "particles"))
_UMLAUTS = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue", "ß": "ss", "ø": "oe", "å": "aa"})

_NAME_LIKE = re.compile(r"(?:[^\W\d_]|[ .,'’-]){4,60}")
_WORD_BEFORE = re.compile(r"( [\"”)]?|-\.| ?\.|[_+-]|)([^\W\d_]{1,30})[\"“(]?")  # a gap and a word, in reversed text
_WORD_AFTER = re.compile(r" ([^\W\d_]{2})")
_INITIAL_AFTER = re.compile(r"(?:, ?| |[._+-])([^\W\d_])(?![^\W\d_])")
_BREAK = re.compile(r"""[^\W\d_]{2}[.,;:!?] |["'][,:]""")
_LAST_PARTNER = re.compile(r" (?:and|&) [A-Z][a-z]++(?!,? [A-Z])")  # "Gill, Robert and Hart" is a firm
_DOUBLE_BARREL = re.compile(r"-[A-Z][a-z]")
_CHANCE_LETTERS = 8  # fewer turn up by chance in neighbouring words: "as a" is not the surname Asa

Found = tuple[Sequence[str], int, int]  # names as they were registered, and where in a text they start and end


class MultiMap(dict[str, str | list[str]]):
    """Several labels to a key, small enough to hold millions: most keys have one, which is kept without a list."""

    def all(self, key: str) -> Sequence[str]:
        labels = self.get(key, ())
        return (labels,) if isinstance(labels, str) else labels

    def mark(self, key: str, label: str, *, present: bool) -> None:
        """Add a label, or remove it."""
        if present and isinstance(labels := self.get(key), list):
            labels.append(label)
        elif present:
            self[key] = [*self.all(key), label] if key in self else label
        elif label in (rest := list(self.all(key))):  # a copy, since another thread may be reading
            rest.remove(label)
            self[key] = rest
            if not rest:
                del self[key]


class Name(NamedTuple):
    given: str  # empty in a name of one word
    middle: str
    surname: str


def spellings(text: str) -> set[str]:
    return {text} if text.isascii() else {text, fold(text), fold(text.translate(_UMLAUTS))}


def looks_like_name(value: str) -> bool:
    words = _parts(value) if _NAME_LIKE.fullmatch(value) else []
    if not 2 <= len(words) <= 5 or not all(word[0].isupper() or word in _PARTICLES for word in words):
        return False
    is_surname = words[-1].lower() in word_list("names.also_surnames") and is_given_name(words[0])
    return not any(is_no_name(word) for word in words[: len(words) - is_surname] if word not in _PARTICLES)


@lru_cache(maxsize=2**14)
def parse_name(name: str) -> tuple[Name, ...]:
    """One squeezed reading for each spelling. An identifier, such as `patient 17`, is all surname."""
    names = set()
    for spelling in spellings(name):
        words = [squeeze(word) for word in _parts(spelling)]
        is_full = len(words) > 1 and words[0] and words[-1] and _NAME_LIKE.fullmatch(spelling)
        names.add(Name(words[0], "".join(words[1:-1]), words[-1]) if is_full else Name("", "", squeeze(spelling)))
    return tuple(each for each in names if each.surname)


def name_words(name: str) -> set[str]:
    """The given name and surname."""
    return {word for each in parse_name(name) for word in (each.given, each.surname) if word}


def make_up(name: str, given: str, surname: str) -> bool:
    """Whether two fields make up a name and no more: "Mark Gill" is no surname of Robert Gill's."""
    first, last = squeeze(fold(given)), squeeze(fold(surname))
    return any(
        (each.given + each.middle).startswith(first) and (each.middle + each.surname).endswith(last)
        for each in parse_name(name)
    )


def _parts(name: str) -> list[str]:
    """Given names first, with no titles."""
    groups = [[word for word in group.replace(".", ". ").split() if word != "."] for group in name.split(",")]
    groups = [group for group in groups if "".join(group).replace(".", "").lower() not in {"", *_SUFFIXES}]
    words = [word.rstrip(".") for group in reversed(groups) for word in group]
    while len(words) > 2 and words[0].lower() in _TITLES:
        del words[0]
    while len(words) > 2 and words[-1].lower() in _SUFFIXES:
        del words[-1]
    return [word for word in words if word]


class NameBook:
    """Names as they were registered, by the letters of their usual forms."""

    def __init__(self) -> None:
        self.forward, self._backward, self._initial = MultiMap(), MultiMap(), MultiMap()
        self.given_names = MultiMap()  # by surname

    def mark(self, name: str, *, present: bool) -> list[str]:
        """Add a name, or remove it. Returns its keys, which are the letters to look for."""
        forms = []
        for given, middle, surname in parse_name(name):
            forms += [(self.forward, key, name) for key in {given + surname, given + middle + surname}]
            if given:
                forms += (self._backward, surname + given, name), (self._initial, given[0] + surname, name)
                forms.append((self.given_names, surname, given))
        for table, key, label in forms:
            table.mark(key, label, present=present)
        return [key for _, key, _ in forms]

    def at(self, text: str, key: str, start: int, end: int) -> Iterator[Found]:
        """The names that these letters are, or make with the words beside them."""
        if key in self.forward and _is_whole_name(text, start, end):
            yield self.forward.all(key), start, end
        if key in self._backward and _is_reversed_name(text, start, end):
            yield self._backward.all(key), start, end
        is_user_name = text[end : end + 1] == "@" or text[start - 1 : start] in ("@", "~", "/")
        if is_user_name and (len(key) >= _CHANCE_LETTERS or end - start == len(key)):
            yield self._initial.all(key), start, end
        if key not in self.given_names or (text[start - 1 : start] == " " and _DOUBLE_BARREL.match(text, end)):
            return
        if len(key) >= _CHANCE_LETTERS or " " not in text[start:end] or text[start].isupper():
            yield from self._given_before(text, key, start, end)
            if (initial := _INITIAL_AFTER.match(text, end)) and _is_reversed_name(text, start, initial.end()):
                letter, after = initial[1], text[initial.end() : initial.end() + 1]
                if after == "@" or (
                    letter.isupper() and text[start].isupper() and (after == "." or letter not in "AI")
                ):
                    yield self._initial.all(squeeze(letter) + key), start, initial.end()

    def _given_before(self, text: str, surname: str, start: int, end: int) -> Iterator[Found]:
        """Past middle names and initials."""
        backwards, place, initial = text[max(0, start - 100) : start][::-1], 0, None
        for _ in range(4):
            if not (match := _WORD_BEFORE.match(backwards, place)):
                break
            gap, word, place = match[1], match[2][::-1], match.end()
            first, given = start - match.end(2), squeeze(word)
            if len(word) == 1:
                is_initial = gap != " " if word.islower() or word in "AI" else text[start].isupper()
                if not is_initial or backwards[place : place + 1] in ("'", "’") or (not gap and word.islower()):
                    break
                initial = self._initial.all(given + surname), first, end
                continue
            if gap == " .":
                break
            if names := self.forward.all(given + surname) or self.forward.all(FORMAL.get(given, "?") + surname):
                if _is_whole_name(text, first, end):
                    middle = squeeze(text[first + len(word) : start])
                    yield [name for name in names if _may_have_middle(name, middle)], first, end
                return
            if initial and is_given_name(word):  # the initial is somebody else's middle name
                return
            if word not in _PARTICLES and (initial or not word[0].isupper() or is_no_name(word)):
                break
        if initial:
            yield initial


def _may_have_middle(name: str, written: str) -> bool:
    """Not "John B. Smith" for John A. Smith."""
    return not written or any(each.middle[:1] in written or written in each.middle for each in parse_name(name))


def _is_whole_name(text: str, start: int, end: int) -> bool:
    """Not "Robert. Gill", and not "Robert Gill-Hart"."""
    return not _BREAK.search(text, start, end) and not (" " in text[start:end] and _DOUBLE_BARREL.match(text, end))


def _is_reversed_name(text: str, start: int, end: int) -> bool:
    """Not where two names meet, as in "Anna Gill, Robert Gillespie"."""
    span = text[start:end]
    if any(mark in span for mark in ("\n", ". ", ";", '"', "',")) or (", " in span and _LAST_PARTNER.match(text, end)):
        return False
    before = _WORD_BEFORE.match(text[max(0, start - 32) : start][::-1])
    if not before or before[1] != " " or not (word := before[2][::-1])[0].isupper() or is_no_name(word):
        return True
    return not is_given_name(word) and not ((after := _WORD_AFTER.match(text, end)) and after[1][0].isupper())
