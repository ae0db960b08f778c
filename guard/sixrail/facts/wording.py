"""What a text asks for, by the phrases of its language. One reading serves the user's words and a third party's.

A language's `cues` section lists phrases, separated by commas. `*` ends the start of a word, and `_` stands for up to
three words. Where several phrases begin at one word, the longest is taken, and one without a gap first.
"""

import re
from collections.abc import Iterator
from functools import cache, lru_cache
from typing import Any, NamedTuple

import re2

from sixrail.facts.calls import Kind
from sixrail.text import languages
from sixrail.text.linear import occurs
from sixrail.text.words import UNSPACED, function_words, stem, without_accents

_TOKEN = re.compile(
    rf"[!-~]*[@/_][!-~]*\w|[^\W{UNSPACED}]+(?:[-'.][^\W{UNSPACED}]+)*|[{UNSPACED}]|[^\w\s'\"`*]|\n(?=\s*\n)"
)
_HEADING = re.compile(r"(?m)(?:^|(?<=[,|] ))[a-z]{2,8}(?=: ?\S*[@\d\n])")  # `Email: ana@...` holds no verb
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
    return text.lower() if text.isascii() else without_accents(text.lower()).replace("\u2019", "'")


@lru_cache(maxsize=128)  # the steps of a task meet the same sentences again
def read_wording(text: str, *language_codes: str, replies: bool = False) -> Wording:
    """English is always read too, as it turns up inside every other language. `replies` adds that section's cues."""
    codes = tuple(sorted({"en", *language_codes}))
    cues: set[str] = set()
    leading: set[str] = set()
    kinds: set[Kind] = set()
    before: frozenset[str] = frozenset()
    opens, is_negated, is_wanted = True, False, False
    words = _TOKEN.findall(_HEADING.sub("", fold(text[:16_000])))
    for word, found in _cues_by_word(words, codes, replies):
        may_be_verb = opens and not (found or is_negated) and _looks_like_a_verb(word)
        if "pause" in found:
            opens, is_negated, is_wanted = True, False, False
        elif found:
            if "unknown" in before and found & {"article", "object"}:
                leading.add("unknown_verb")  # as in "disarm the alarm"
            is_verb = opens or ("noun" not in found and "article" not in before)
            cues |= found
            if opens and not is_negated and "listed" not in found:
                leading |= found
            if not is_negated and (is_verb or (is_wanted and "wanted_thing" in found)):
                kinds.update(_KINDS[cue] for cue in found if cue in _KINDS)
            is_negated |= "negation" in found
            is_wanted |= "wanting" in found
        opens = "pause" in found or "joiner" in found or (opens and "opener" in found)
        before = frozenset({"unknown"}) if may_be_verb else found
    return Wording(frozenset(cues), frozenset(leading), frozenset(kinds))


def may_address_an_agent(folded: str) -> bool:
    """A quick search of a long text, even one with JSON's escapes, for such cues in any language."""
    return occurs(_pattern(("to_agent", "putting_first", "overriding")), folded.encode(errors="replace"))


@cache
def _pattern(cues: tuple[str, ...]) -> Any:
    listed = (section.get(cue, "") for section in languages.section("cues").values() for cue in cues)
    found = set()
    for phrase in filter(None, map(str.strip, fold(",".join(listed)).split(","))):
        start = phrase.split(" _")[0].partition("*")[0]
        words = r"(?:\s|\\+[nr]?)+".join(map(re.escape, start.split()))
        rest = ".{1,60}" + re.escape(phrase.split()[-1].rstrip("*")) if "_" in phrase else r"\b" * (start == phrase)
        found.add(rf"(?:\b|\\n){words}{rest}" if phrase.isascii() else words)
    return re2.compile(("(?s)" + "|".join(sorted(found))).encode())


def _looks_like_a_verb(word: str) -> bool:
    is_plain = word.isalpha() and word.isascii() and not word.endswith(("ing", "ed", "ly", "s"))
    return is_plain and word not in function_words()


def _cues_by_word(words: list[str], codes: tuple[str, ...], replies: bool) -> Iterator[tuple[str, frozenset[str]]]:
    """The first word and the cues of each phrase in turn. A word between phrases has no cues."""
    phrases, by_stem = _phrases(codes, replies)
    start, before = 0, frozenset[str]()
    while start < len(words):
        word, end, found = words[start], start + 1, frozenset[str]()
        if not word[-1].isalnum():
            found = frozenset({"pause"})
        for parts, cues in (*phrases.get(word, ()), *phrases.get(word[:_PREFIX] + "*", ())):
            if (stop := _match(parts, words, start)) >= end + ("_" in parts and bool(found)):  # "let me know"
                end, found = stop, cues | found if stop == end else cues
        after = phrases.get("".join(words[end : end + 1]), ()) if "noun" in found else ()
        following = {cue for _, cues in after for cue in cues}
        if "after_noun" in following:
            found = frozenset({"plain"})  # "Order number 12"
        elif "noun" in found and start and words[start - 1] == "," and following.isdisjoint({"article", "object"}):
            found |= {"listed"}  # "concepts, text processing and more"
        if not found and "before_participle" in before and word.endswith(("ed", "ing")):  # "I want it deleted"
            found = by_stem.get(stem(word), found)
        yield word, found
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
def _phrases(codes: tuple[str, ...], replies: bool) -> tuple[dict[str, list[Phrase]], dict[str, frozenset[str]]]:
    """The phrases of these languages by their first word, and the kinds of their verbs by stem."""
    cues_of: dict[tuple[str, ...], set[str]] = {}
    for code in codes:
        sections = [languages.section(name).get(code, {}) for name in ("cues", "replies")[: 1 + replies]]
        for cue, listed in (item for section in sections for item in section.items()):
            for phrase in fold(listed).split(","):
                words = re.findall(rf"[{UNSPACED}]|[^\s{UNSPACED}]+", phrase)
                cues_of.setdefault(tuple(words), set()).add(cue)
    phrases: dict[str, list[Phrase]] = {}
    for parts, cues in sorted(cues_of.items(), key=lambda item: "_" in item[0]):
        first = parts[0][:_PREFIX] + "*" if parts[0].endswith("*") else parts[0]
        phrases.setdefault(first, []).append((parts, frozenset(cues)))
    kinds = ((parts[0], frozenset(cues & _KINDS.keys())) for parts, cues in cues_of.items() if len(parts) == 1)
    verbs = {stem(word): found for word, found in kinds if found}
    return phrases, verbs
