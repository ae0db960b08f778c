"""The words around a number that say what it is, for numbers whose format does not."""

import re
from functools import lru_cache

from sixrail.detect.labels import ending, label_words, listed, read_label

REACH = 40
"""How far before a value a cue may start."""

_NUMBERED = ("phone", "card", "ssn")
_PLACES = ("desk", "office", "home", "work", "to", "from")
# A cue holds to the end of its sentence, line or field. A label may stand on the line above its value.
_CLAUSE_END = re.compile(
    r"""(?is).*(?:[a-z]{4}[.!] |[;。{}]|\n(?=[^\n]*[a-z])|(?<![:\s])(?<![a-z])\n|["'], ?["'](?=[a-z]))"""
)
_BETWEEN_CELLS = re.compile(r"</(?:t[dh]|dt)>\s*<(?:td|dd)>")
_KEY_END = re.compile(r"""[:=][\s"'\[]*\Z|\n[^\n]*\Z""")
LABEL_AFTER = re.compile(r"(?i)[ -]?\(?(?:office|mobile|cell|fax|home|work|phone|tel)(?![a-z:_=]| [a-z])")
"""A phone's label after its number, as in a signature: `555 0132 (mobile)`."""
UNIT_AFTER = re.compile(
    r"(?i) ?(?:[%€£$¥元円원]|(?:[mnu]?s|[kmg]i?b|bytes|times|seconds|rows|records|items|tokens|users|people|calls"
    r"|messages|visits|views|installs|sessions|usd|eur|gbp|dollars|euros|km|e[-+]\d+)\b)"
)


def lead_in(text: str, start: int) -> str:
    """The lower-cased text in which a cue for the value at `start` may stand. A NUL is a wall."""
    return text[max(0, start - REACH) : start].rpartition("\0")[2].lower()


def cue_before(text: str, start: int, *, is_grouped: bool = True) -> str:
    """What the nearest cue says about the number at `start`: `phone`, `card`, `ssn` or nothing.

    `contact` is a word that often, but not always, leads to a phone number. `measure` and `other` label a harmless
    number. Digits that are not grouped are most often an id, so their cue must lead straight to them.
    """
    before = text[max(0, start - REACH) : start].rpartition("\0")[2]
    if before.endswith(("$", "€", "£", "¥")):
        return "other"
    ended = _CLAUSE_END.match(before)
    return _cue(before[ended.end() :] if ended else before, is_grouped)


@lru_cache(maxsize=4096)
def _cue(before: str, is_grouped: bool) -> str:
    before = _BETWEEN_CELLS.sub(": ", before)
    words = label = label_words(before.replace("SS#", "SSN"))
    is_key = bool(_KEY_END.search(before))
    while label and label[-1] in listed("link") and not is_key:
        label = label[:-1]
    kind, is_sure, _, phrase = read_label(" ".join(label))
    if kind in _NUMBERED:
        is_bare = label is words and label[-1] == phrase and not (is_key or is_grouped or before.endswith(". "))
        return kind if is_sure or not is_bare else ""
    if kind not in ("", "filler"):
        return "measure" if label[-1] in listed("measures") and "card" not in label else "other"
    if "\n" in before:
        return ""
    if words and words[-1] in _PLACES and ":" in before[-4:]:
        kind = "contact"
    for index in reversed(range(len(words))):
        word, leads_here = words[index], label is not words or index == len(words) - 1
        if leads_here or is_grouped:
            if (cue := ending(tuple(words[max(index - 2, 0) : index + 1]))) and cue.is_sure and cue.kind in _NUMBERED:
                return cue.kind
            if word in listed("calls") and listed("programs").isdisjoint(words[max(index - 1, 0) : index]):
                return "phone" if is_grouped else "contact"
        if word in listed("contact") and (leads_here or word == "contact"):
            kind = "contact"
    return kind if kind == "contact" else ""
