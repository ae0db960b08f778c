"""What a label says about its value, in any language, and where labels stand in a text."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cache, lru_cache
from typing import NamedTuple

from ahocorasick_rs import AhoCorasick, BytesAhoCorasick, Implementation, MatchKind

from sixrail.detect.disguises import UNSPACED, fold
from sixrail.detect.linear import well_formed
from sixrail.model.kinds import DOCUMENT_KINDS
from sixrail.text import languages
from sixrail.text.words import without_accents

WORD = re.compile(
    rf"[A-Z]{{2,}}(?![a-z]{{2}})s?|[A-Z]?[a-z]+|[A-Z]"
    rf"|(?=[\w\u0e00-\u0e7f])[{UNSPACED}]|(?:[^\W\d_{UNSPACED}]|[\u0900-\u0dff])+"
)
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
    return [without_accents(word.lower()) for word in WORD.findall(text if text.isascii() else fold(text))]


@cache
def listed(*names: str) -> frozenset[str]:
    """The words of these lists, of all languages."""
    lists = (each.get("words", {}).get(name, "") for each in languages.section("detect").values() for name in names)
    return frozenset(without_accents(fold(" ".join(lists))).split())


def _written() -> Iterator[Label]:
    for each in languages.section("detect").values():
        for part in ("keys", "labels"):
            for kind, phrases in each.get(part, {}).items():
                yield from (Label(kind, part == "labels", "", phrase) for phrase in phrases.split(", "))


@cache
def _labels() -> dict[str, Label]:
    """By their words, joined."""
    labels = defaultdict(lambda: Label(""), {"".join(label_words(label.phrase)): label for label in _written()})
    for each in languages.section("detect").values():
        for name, module in each.get("checksums", {}).items():
            labels[name] = labels[name]._replace(checksum=module, phrase=name)
    return dict(labels)


@cache
def _english_phones() -> list[str]:
    """English puts the word that counts last, so `mobile sessions` is no phone number."""
    return str(languages.section("detect")["en"]["labels"]["phone"]).split(", ")


def _is_qualifier(word: str) -> bool:
    return word in listed("people", "filler") or word in _labels()


@lru_cache(maxsize=8192)
def ending(words: tuple[str, ...]) -> Label | None:
    """The longest phrase that these words end with."""
    starts = {len("".join(words[:index])) for index in range(len(words))}
    last, before = words[-1], max(starts)
    starts |= {before + size for size in range(3, len(last)) if _is_qualifier(last[:size])}  # as in `homephone`
    joined = "".join(words)
    for text in (joined, _GLUED_ENDING.sub("", joined)):
        for start in range(max(len(text) - 32, 0), len(text) - 1):
            if (label := _labels().get(text[start:])) and (start in starts or len(text) - start >= _DISTINCT):
                return label
    # Many languages put `my` or a case at the end of the word.
    stems = (_labels().get(last[:-size]) for size in (1, 2, 3) if len(last) - size >= _DISTINCT)
    return next((label for label in stems if label and label.is_sure), None)


@lru_cache(maxsize=8192)
def read_label(text: str) -> Label:
    """A phrase counts if only filler follows it: `phone_number` names a phone, and `phone_verified_at` does not.

    Two unknown words may follow a phrase that leaves little doubt, as many languages put their adjectives last.
    """
    words, unknown = tuple(label_words(_ASIDE.sub(" ", text[-80:])))[-8:], 0
    while words and unknown <= 2:
        if label := ending(words):
            is_foreign = (
                label.kind == "phone" and label.is_sure and without_accents(label.phrase) not in _english_phones()
            )
            is_plain = is_foreign or (label.kind in DOCUMENT_KINDS and " " in label.phrase)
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
        searcher = AhoCorasick(foreign, MatchKind.LeftmostLongest, implementation=Implementation.DFA)
        self._foreign = list(foreign.values()), searcher

    def find(self, text: str, data: bytes) -> list[Cue]:
        labels, automaton = self._plain
        cues = []
        for index, start, _ in automaton.find_matches_as_indexes(data.translate(_LETTERS) + b" "):
            label, size = labels[index]
            if size >= _DISTINCT or not _INSIDE_WORD.match(data, start):
                cues.append(Cue(start, start + size, label))
        if not text.isascii():
            foreign, searcher = self._foreign
            found = searcher.find_matches_as_indexes(well_formed(text))
            cues = sorted(cues + [Cue(start, end, foreign[index]) for index, start, end in found])
        return cues
