"""Recognise other people by where their names stand, since no list holds every name.

Results repeat a layout. If one line reads "Marta Nowak — born …", then "Xiadani Quispe — born …" is a person too.
"""

import re
from collections.abc import Iterator, Sequence

from sixrail.checks.subjects import english
from sixrail.checks.subjects.search.index import Sighting

ANOTHER = ""  # in place of a registered name
_LEAD = re.compile(r"(?:^ *|[^\W\d]+|\d+)[^\w\n]{0,4}\Z", re.MULTILINE)
_AFTER_A_SENTENCE = re.compile(r"[^\W\d]{3}[.!?;] \Z")
_SEQUEL = re.compile(r"(\W{0,8})(\d|\w{0,20})")
_DIGITS = re.compile(r"\d+")
_FIELD_LEAD = re.compile(r"\w\W{0,2}[:=]\W*\Z")
_LABEL_END = re.compile(r":| [-–—]")


class Layouts:
    """What stood on either side of each registered name so far."""

    def __init__(self) -> None:
        self._seen: set[tuple[str, ...]] = set()

    def with_peers(self, text: str, names: Sequence[Sighting], values: Sequence[Sighting]) -> Sequence[Sighting]:
        for name in names:
            self._seen.update(_layouts(text, name.start, name.end))
        if not self._seen:
            return names
        taken = {place for each in (*names, *values) for place in range(each.start, each.end)}
        peers = [
            Sighting(start, end, ANOTHER)
            for start, end in english.name_shapes(text)
            if taken.isdisjoint((start, end - 1))
            and not self._seen.isdisjoint(_layouts(text, start, end))
            and not english.is_a_value(text, start, end)
        ]
        return sorted([*names, *peers], key=lambda each: each[:3])


def _layouts(text: str, start: int, end: int) -> Iterator[tuple[str, ...]]:
    before, after = _LEAD.search(text, max(0, start - 24), start), _SEQUEL.match(text, end)
    if not before or not after:
        return
    lead, gap, word = _DIGITS.sub("0", before[0]), after[1], _DIGITS.sub("0", after[2])
    lead = "" if _AFTER_A_SENTENCE.search(lead) else lead
    if lead.strip() or gap.strip() or (gap == " " and word.islower()):
        yield lead, gap if word else gap.rstrip(), word
    if _FIELD_LEAD.search(lead):
        yield lead, "field", str(text[before.start() - 2 : before.start()] == "  ")
    elif not lead.strip() and (label := _LABEL_END.match(gap)):
        yield lead, label[0]
