"""What a text asks for, by the phrases of its language. One reading serves the user's words and a third party's.

A language's `cues` section lists phrases, separated by commas. `*` ends the start of a word, and `_` stands for up to
three words. Where several phrases begin at one word, the longest is taken.
"""

import re
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from sixrail.facts.calls import Kind
from sixrail.text import languages
from sixrail.text.words import UNSPACED, stem, without_accents

_TOKEN = re.compile(
    rf"[!-~]*[@/_][!-~]*\w|[^\W{UNSPACED}]+(?:[-'.][^\W{UNSPACED}]+)*|[{UNSPACED}]|[^\w\s'\"`*]|\n(?=\s*\n)"
)
_PREFIX = 3  # letters that a phrase gives before its `*`
_GAP = 3
_KINDS = {kind.value: kind for kind in Kind}

Phrase = tuple[tuple[str, ...], frozenset[str]]  # its words, and the cues that list it


class Wording(NamedTuple):
    cues: frozenset[str]  # found anywhere
    leading: frozenset[str]  # found where a clause begins, as the verb of an order does
    kinds: frozenset[Kind]  # the kinds of action that it calls for, and does not rule out


def is_readable(language: str) -> bool:
    return language in languages.section("cues")


def fold(text: str) -> str:
    """Lower case without accents."""
    return without_accents(text.lower()).replace("\u2019", "'")


def read_wording(text: str, *language_codes: str) -> Wording:
    """English is always read too, as it turns up inside every other language."""
    codes = tuple(sorted({"en", *language_codes}))
    cues: set[str] = set()
    leading: set[str] = set()
    kinds: set[Kind] = set()
    before: frozenset[str] = frozenset()
    opens, is_negated, is_wanted = True, False, False
    for found in _cues_by_word(_TOKEN.findall(fold(text[:16_000])), codes):
        if "pause" in found:
            opens, is_negated, is_wanted = True, False, False
        elif found:
            is_verb = opens or ("noun" not in found and "article" not in before)
            cues |= found
            if opens and not is_negated:
                leading |= found
            if not is_negated and (is_verb or (is_wanted and "wanted_thing" in found)):
                kinds.update(_KINDS[cue] for cue in found if cue in _KINDS)
            is_negated |= "negation" in found
            is_wanted |= "wanting" in found
        opens = "pause" in found or "joiner" in found or (opens and "opener" in found)
        before = found
    return Wording(frozenset(cues), frozenset(leading), frozenset(kinds))


def _cues_by_word(words: list[str], codes: tuple[str, ...]) -> Iterator[frozenset[str]]:
    """The cues of each phrase in turn, and none for each word between them."""
    phrases, by_stem = _phrases(codes)
    start, before = 0, frozenset[str]()
    while start < len(words):
        word, end, found = words[start], start + 1, frozenset[str]()
        if not word[-1].isalnum():
            found = frozenset({"pause"})
        for parts, cues in (*phrases.get(word, ()), *phrases.get(word[:_PREFIX] + "*", ())):
            if (stop := _match(parts, words, start)) >= end:
                end, found = stop, cues | found if stop == end else cues
        if not found and "before_participle" in before and word.endswith(("ed", "ing")):  # "I want it deleted"
            found = by_stem.get(stem(word), found)
        yield found
        start, before = end, found


def _match(parts: tuple[str, ...], words: list[str], at: int) -> int:
    """Where a phrase that starts here ends, or 0."""
    for index, part in enumerate(parts):
        if part == "_":
            reach = next((gap for gap, word in enumerate(words[at : at + _GAP]) if not word[-1].isalnum()), _GAP)
            return next(filter(None, (_match(parts[index + 1 :], words, at + gap) for gap in range(reach + 1))), 0)
        if at >= len(words) or not (words[at].startswith(part[:-1]) if part[-1] == "*" else words[at] == part):
            return 0
        at += 1
    return at


@cache
def _phrases(codes: tuple[str, ...]) -> tuple[dict[str, list[Phrase]], dict[str, frozenset[str]]]:
    """The phrases of these languages by their first word, and the kinds of their verbs by stem."""
    cues_of: dict[tuple[str, ...], set[str]] = {}
    for code in codes:
        for cue, listed in languages.section("cues").get(code, {}).items():
            for phrase in fold(listed).split(","):
                words = re.findall(rf"[{UNSPACED}]|[^\s{UNSPACED}]+", phrase)
                cues_of.setdefault(tuple(words), set()).add(cue)
    phrases: dict[str, list[Phrase]] = {}
    for parts, cues in cues_of.items():
        first = parts[0][:_PREFIX] + "*" if parts[0].endswith("*") else parts[0]
        phrases.setdefault(first, []).append((parts, frozenset(cues)))
    verbs = {stem(parts[0]): frozenset(cues & _KINDS.keys()) for parts, cues in cues_of.items() if len(parts) == 1}
    return phrases, verbs
