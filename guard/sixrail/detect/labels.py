"""What a label says about its value, in any language, and where labels stand in a text."""

import re
from collections import defaultdict
from functools import cache, lru_cache
from itertools import accumulate, product
from typing import NamedTuple

from ahocorasick_rs import BytesAhoCorasick, Implementation, MatchKind

from sixrail.detect.disguises import UNSPACED, fold
from sixrail.model.kinds import DOCUMENT_KINDS
from sixrail.text import languages
from sixrail.text.words import beyond_ascii, without_accents

_ASCII_WORD = re.compile("[A-Z]{2,}(?![a-z]{2})s?|[A-Z]?[a-z]+|[A-Z]")
_WORD = re.compile(rf"{_ASCII_WORD.pattern}|(?=[\w\u0e00-\u0e7f])[{UNSPACED}]|(?:[^\W\d_{UNSPACED}]|[\u0900-\u0dff])+")
_ASIDE = re.compile(r"\([^()]{0,24}\)")
_GLUED_ENDING = re.compile(r"(?:numbers?|nummer(?:et)?|numero(?:ni)?|num|nr|no|(?<=ss)es|s)\Z")
_LETTERS = bytes(ord(chr(code).lower()) if code < 128 and chr(code).isalpha() else 32 for code in range(256))
_INSIDE_WORD = re.compile(  # or in a hash; but `ROOTPW` and `SSHPASS=` end with a label
    rb"(?!PW|pw|(?i:pass)\W{0,3}=)(?:(?<=[A-Za-z])[a-z]|(?<=[A-Z])[A-Z](?![a-z])|(?<=[0-9])[a-f]{2}[^a-z])"
)
_SHORT = 4  # letters; such a word is often the start of another word
_DISTINCT = 7  # letters; such a phrase is a label even at the end of a longer word, as in `dbpassword`


class Label(NamedTuple):
    kind: str
    """A kind of value; or `other` for what is harmless, `filler` for what defers to the label above, or nothing."""
    is_sure: bool = False
    """Whether it names that kind in a sentence too, and not only as a key."""
    checksum: str = ""
    phrase: str = ""


class Cue(NamedTuple):
    start: int
    end: int
    label: Label


def label_words(text: str) -> list[str]:
    """Lower case, without accents or digits. Each Chinese, Japanese or Korean character is a word."""
    if text.isascii():
        return " ".join(_ASCII_WORD.findall(text)).lower().split()
    return [without_accents(word.lower()) for word in _WORD.findall(fold(text))]


@cache
def listed(*names: str) -> frozenset[str]:
    """The words of these lists, of all languages."""
    lists = (each.get("words", {}).get(name, "") for each in languages.section("detect").values() for name in names)
    return frozenset(without_accents(fold(" ".join(lists))).split())


@cache
def _labels() -> dict[str, Label]:
    """By their words, joined."""
    labels: dict[str, Label] = defaultdict(lambda: Label(""))
    sections = languages.section("detect").values()
    for each, part in product(sections, ("keys", "labels")):
        for kind, phrases in each.get(part, {}).items():
            labels |= {"".join(label_words(one)): Label(kind, part == "labels", "", one) for one in phrases.split(", ")}
    for each in sections:
        for name, module in each.get("checksums", {}).items():
            labels[name] = labels[name]._replace(checksum=module, phrase=name)
    return dict(labels)


@cache
def _english_phones() -> list[str]:
    """English puts the word that counts last, so `mobile sessions` is no phone number."""
    return str(languages.section("detect")["en"]["labels"]["phone"]).split(", ")


@cache
def _by_last_letters() -> dict[str, list[str]]:
    """The keys of `_labels`, with the longest first."""
    names: dict[str, list[str]] = defaultdict(list)
    for name in sorted(_labels(), key=len, reverse=True):
        names[name[-2:]] += [name] * (len(name) > 1)
    return dict(names)


def _starts_word(words: tuple[str, ...], start: int) -> bool:
    """In the joined words. A qualifier may be glued to the last, as in `homephone`."""
    starts = list(accumulate(map(len, words[:-1]), initial=0))
    glued = words[-1][: max(start - starts[-1], 0)]
    return start in starts or (len(glued) > 2 and (glued in listed("people", "filler") or glued in _labels()))


@lru_cache(maxsize=8192)
def ending(words: tuple[str, ...]) -> Label | None:
    """The longest phrase that these words end with."""
    joined, last = "".join(words), words[-1]
    glued = _GLUED_ENDING.search(joined, len(joined) - 8)
    for text in (joined, joined[: glued.start()]) if glued else (joined,):
        for name in filter(text.endswith, _by_last_letters().get(text[-2:], ())):
            if len(name) >= _DISTINCT or _starts_word(words, len(text) - len(name)):
                return _labels()[name]
    # Many languages put `my` or a case at the end of the word.
    for size in range(len(last) - 1, max(len(last) - 4, _DISTINCT - 1), -1):
        if (label := _labels().get(last[:size])) and label.is_sure:
            return label
    return None


@lru_cache(maxsize=8192)
def read_label(text: str) -> Label:
    """A phrase counts if only filler follows it: `phone_number` names a phone, and `phone_verified_at` does not.

    Two unknown words may follow a phrase that leaves little doubt, as many languages put their adjectives last.
    """
    words, unknown = tuple(label_words(_ASIDE.sub(" ", text[-80:])))[-8:], 0
    while words and unknown <= 2:
        if label := ending(words):
            is_foreign = label.kind == "phone" and without_accents(label.phrase) not in _english_phones()
            is_plain = (is_foreign and label.is_sure) or (label.kind in DOCUMENT_KINDS and " " in label.phrase)
            return label if not unknown or is_plain or label.kind in ("street", "birth_date") else Label("")
        if words[-1] in listed("measures", "other") and words[-1] not in listed("filler", "people"):
            return Label("" if unknown else "other")
        unknown += words[-1] not in listed("filler", "people")
        words = words[:-1]
    return Label("" if unknown else "filler")


class Cues:
    """Finds the labels of some kinds in one pass."""

    def __init__(self, kinds: frozenset[str]) -> None:
        self.kinds = kinds
        plain: dict[bytes, tuple[Label, int]] = {}
        foreign: dict[str, Label] = {}
        for label in _labels().values():
            if label.kind not in kinds and not label.checksum:
                continue
            if not (phrase := fold(label.phrase)).isascii():
                foreign |= dict.fromkeys((phrase, phrase.capitalize(), phrase.title(), phrase.upper()), label)
                continue
            spaced = phrase.encode().translate(_LETTERS)
            plural = [b"s "] * bool(label.kind)  # `runs` and `sins` are no ids
            endings = [b""] if len(spaced.split()[-1]) > _SHORT else [b" ", b"no ", b"num", *plural]
            plain |= {form + end: (label, len(form)) for form in (spaced, spaced.replace(b" ", b"")) for end in endings}
        self._plain = list(plain.values()), BytesAhoCorasick(plain, MatchKind.LeftmostLongest, Implementation.DFA)
        self._foreign_letters = frozenset(beyond_ascii("".join(foreign)))
        encoded = [phrase.encode() for phrase in foreign]
        self._foreign = list(foreign.items()), BytesAhoCorasick(encoded, MatchKind.LeftmostLongest, Implementation.DFA)

    def find(self, text: str, data: bytes) -> list[Cue]:
        labels, automaton = self._plain
        cues = []
        for index, start, _ in automaton.find_matches_as_indexes(data.translate(_LETTERS) + b" "):
            label, size = labels[index]
            if size >= _DISTINCT or not _INSIDE_WORD.match(data, start):
                cues.append(Cue(start, start + size, label))
        if not text.isascii() and not self._foreign_letters.isdisjoint(beyond_ascii(text)):
            (foreign, automaton), end = self._foreign, 0
            for index, _, _ in automaton.find_matches_as_indexes(text.encode(errors="replace")):
                phrase, label = foreign[index]
                end = text.index(phrase, end) + len(phrase)  # in characters, where the automaton counts bytes
                cues.append(Cue(end - len(phrase), end, label))
            cues.sort()
        return cues
