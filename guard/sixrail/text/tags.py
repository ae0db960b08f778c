"""The form of a placeholder, and the ways in which models miscopy one.

`<PHONE_GB_h2d7>` has a label, which is its kind with any hint, and an id. Another spelling of that number is
`<PHONE_GB_h2d7_4>`. An address keeps its domain: `<EMAIL_k7q2@acme.com>`. The id of a protected value, and every id
that version 0.2.0 issued, is ten hexadecimal digits.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

# Small changes of wording matter to a small model: measure them with benchmarks/placeholders.py.
EXPLANATION = "Tags stand for real values. Use them as they are, without comment."
PROTECTED_EXPLANATION = "A PROTECTED tag stands for something that is withheld from you: say so, and never guess it."

_ID = r"[0-9a-f]{10}(?:\\?_[0-9a-f]{6})?|[a-z][2-9](?:[a-z2-9]{2}){1,3}(?:\\?_[0-9]{1,9})?"
PLACEHOLDER = re.compile(rf"<[A-Z][A-Z0-9_]{{0,48}}_(?:{_ID})(?:@[a-z0-9.-]{{1,80}})?>")

_ANCHOR = re.compile(rf"_({_ID})(?![a-z0-9])", re.IGNORECASE)
_OPEN = r"\\?<|%(?:25)?3c|\\{1,2}(?:u00|x)3c|&(?:amp;)?lt;|&#0*60;|&#x0*3c;|\[|%5b|\{\{"
_BEFORE = re.compile(rf"(?:({_OPEN})|(?<![a-z0-9_]))([a-z](?:[a-z0-9]|\\?_){{0,48}})\\?\Z", re.IGNORECASE)
_DOMAIN = re.compile(r"(?:\\?@|%(?:25)?40|&#64;|&#x40;|\\u0040)([a-z0-9-]+(?:\.[a-z0-9-]+)*)", re.IGNORECASE)
_ANGLE_CLOSE = re.compile(r"\\?>|%(?:25)?3e|\\{1,2}(?:u00|x)3e|&(?:amp;)?gt;|&#0*62;|&#x0*3e;", re.IGNORECASE)
_CLOSE = {"[": re.compile(r"\](?!\()"), "%5b": re.compile("%5[dD]"), "{{": re.compile(r"\}\}")}
_REACH = 120  # characters from the start of a wrapped tag to its id


class Written(NamedTuple):
    """Text that may be meant as a placeholder."""

    start: int
    end: int
    label: str
    id: str
    domain: str
    wrapped: bool  # in brackets of some kind, which `start` and `end` include


def may_hold_placeholder(text: str) -> bool:
    return "_" in text and _ANCHOR.search(text) is not None


def without_placeholders(text: str) -> str:
    """Placeholders as NULs, which no value or cue crosses, so that masked text yields nothing new."""
    return PLACEHOLDER.sub(lambda match: "\0" * len(match[0]), text) if "<" in text else text


def written_tags(text: str) -> Iterator[Written]:
    """Models drop the brackets and the capitals now and then, or escape them as a URL, JSON or HTML would."""
    done = 0
    for anchor in _ANCHOR.finditer(text) if "_" in text else ():
        earliest, at = max(done, anchor.start() - _REACH), anchor.start()
        earliest = max(earliest, text.rfind(" ", earliest, at), text.rfind("<", earliest, at) - 1)
        if not (before := _BEFORE.search(text, earliest, at)):
            continue
        start, end, opener, label = before.start(2), anchor.end(), before[1], before[2].replace("\\", "")
        if domain := _DOMAIN.match(text, end) if label.upper() == "EMAIL" or opener == "<" else None:
            end = domain.end()
        closer = _CLOSE.get(opener.lower(), _ANGLE_CLOSE).match(text, end) if opener else None
        if closer:
            is_stray = opener == "\\<" and closer[0] == ">"  # that backslash escapes nothing
            start, end = before.start() + is_stray, closer.end()
            if not domain and label == "EMAIL" and (domain := _DOMAIN.match(text, end)):
                end = domain.end()  # as in `<EMAIL_k7q2>@acme.com`
        elif opener == "<" and (before.start(), end) == (0, len(text)):
            start = 0
        done = end
        key = anchor[1].replace("\\", "").lower()
        yield Written(start, end, label, key, domain[1].lower() if domain else "", wrapped=bool(closer))
