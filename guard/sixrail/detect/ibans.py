"""International bank account numbers, in any letter case and grouping."""

import re
import string
from collections.abc import Iterator
from functools import cache

from sixrail.detect.cues import lead_in
from sixrail.detect.spans import Finder, Span
from sixrail.text.linear import Locator

_GAP = "[ .-]{0,2}"
EXTENT = rf"[A-Za-z][A-Za-z](?:[0-9][0-9]| [0-9][0-9] [0-9A-Z]{{4}})(?:{_GAP}[A-Za-z0-9]){{0,31}}"
"""The most text that one can take up."""

_START = Locator(r"(?:\b|_|IBAN)(?:[A-Za-z]{2}[0-9]{2}[ .-]{0,2}[A-Za-z0-9]{3}|[A-Z]{2} [0-9]{2} [0-9A-Z]{4})")
_SEPARATORS = str.maketrans("", "", " .-")
_AS_NUMBERS = str.maketrans({letter: str(int(letter, 36)) for letter in string.ascii_uppercase})


@cache
def _layout(country: str) -> re.Pattern[str] | None:
    from stdnum import numdb

    fields = numdb.get("iban").info(country)[0][1].get("bban")
    if not fields:
        return None
    length = 2 + sum(map(int, re.findall("[0-9]+", fields)))
    return re.compile(rf"..(?:{_GAP}[A-Za-z0-9]){{{length}}}(?![A-Za-z0-9])")


def _find(text: str, data: bytes) -> Iterator[Span]:
    for start, _ in _START.spans(data):
        start += 1 if text[start] == "_" else 4 if text.startswith("IBAN", start) else 0
        layout = _layout(text[start : start + 2].upper())
        match = layout and layout.match(text, start)
        if not match:
            continue
        account = match[0].translate(_SEPARATORS).upper()
        if sum(map(str.isdigit, account)) < 10:
            continue
        if int((account[4:] + account[:4]).translate(_AS_NUMBERS)) % 97 == 1 or "iban" in lead_in(text, start):
            yield Span(start, match.end(), "iban", account)


FINDERS = (Finder(_START.pattern, _find),)
