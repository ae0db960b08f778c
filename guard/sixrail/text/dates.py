"""Dates, so that `3 Aug`, `3 de agosto` and `8月3日` are all recognised in an argument that says `2025-08-03`."""

import re
from functools import cache
from typing import NamedTuple

from sixrail.text import languages
from sixrail.text.words import without_accents

Day = tuple[int, int]  # month and day

_YEAR = r"[12]\d{3}"
_MARK = r" ?[-/.\\_‐-―] ?|,? "
_NUMERIC = (
    re.compile(rf"(?<!\d)(?<!\d\.)(?P<year>{_YEAR})(?P<mark>{_MARK})(?P<a>\d\d?)(?P=mark)(?P<b>\d\d?)(?!\.?\d)"),
    re.compile(rf"(?<!\d)(?<!\d[./-])(?P<a>\d\d?)(?P<mark>{_MARK})(?P<b>\d\d?)(?:{_MARK})(?P<year>{_YEAR})(?!\.?\d)"),
    re.compile(r"(?<![\d./-])(?P<a>\d\d?)(?P<mark>[-/.])(?P<b>\d\d?)(?P=mark)(?P<year>\d\d)(?!\.?\d)"),
    re.compile(r"(?<![\d.])(?P<year>(?:19|20)\d\d)(?P<mark>)(?P<a>\d\d)(?P<b>\d\d)(?!\.?\d)"),
    re.compile(r"(?<![\d.])(?P<a>\d\d)(?P<mark>)(?P<b>\d\d)(?P<year>(?:19|20)\d\d)(?!\.?\d)"),
)
_EASTERN = re.compile(r"(?<!\d)(?:(?P<year>\d{4}) ?[年년] ?)?(?P<month>\d\d?) ?[月월] ?(?P<days>\d\d?) ?[日号號일]")
_NUMBER = re.compile(r"\d+")


class Date(NamedTuple):
    """One way to read a date in a text."""

    start: int
    end: int
    year: int | None  # as written, so it may have two digits
    month: int
    day: int


def find_dates(text: str) -> list[Date]:
    """Every reading of every date: `03/04/1999` has two, and `June 11 to 15` has one for each end."""
    if not _NUMBER.search(text):
        return []
    found = []
    for match in (match for pattern in _NUMERIC for match in pattern.finditer(text)):
        if match["mark"] != "." or len(match["year"]) == 4 or len(match[0]) >= 7:  # 1.2.10 is a version
            year, a, b = map(int, match.group("year", "a", "b"))
            orders = {(a, b)} if match.start("year") == match.start() else {(a, b), (b, a)}
            found += [Date(*match.span(), year, month, day) for month, day in orders]
    for match in (match for pattern in (_EASTERN, *_worded()) for match in pattern.finditer(text)):
        month = int(match["month"]) if match["month"].isdigit() else months().get(match["month"].lower(), 0)
        days = _NUMBER.findall(match["days"]) or [ordinals().get(match["days"].lower().replace(" ", "-"), 0)]
        found += [Date(*match.span(), int(match["year"]) if match["year"] else None, month, int(day)) for day in days]
    return sorted((date for date in found if 1 <= date.month <= 12 and 1 <= date.day <= 31), key=lambda date: date[:2])


def find_days(text: str) -> set[Day]:
    """The days of the year that a text may name."""
    return {(date.month, date.day) for date in find_dates(text)}


@cache
def months() -> dict[str, int]:
    """The number of each month by its lower-case names and abbreviations, with and without accents."""
    return {
        name: number
        for dates in languages.section("dates").values()
        for number, names in enumerate(dates["months"], 1)
        for name in f"{names} {without_accents(names)}".split()
    }


@cache
def ordinals() -> dict[str, int]:
    """The days of a month in words."""
    lists = (dates.get("ordinals", "").split() for dates in languages.section("dates").values())
    return {word: number for words in lists for number, word in enumerate(words, 1)}


@cache
def _worded() -> tuple[re.Pattern[str], ...]:
    """A month's name is looked up after the match, which is far quicker than trying each name at each place."""
    until = "|".join(word for dates in languages.section("dates").values() for word in dates.get("until", "").split())
    gap = r"(?:[ \t,./_*-]|\r?\n(?!\s)){0,3}+"
    day = r"\d\d?+(?:st|nd|rd|th|er|[ºo°])?+(?!\d|:\d)"
    spelled = "|".join(sorted(ordinals(), key=len, reverse=True)).replace("-", "[- ]")
    days = rf"(?P<days>{day}(?:\.? ?(?:[-\u2013]|{until}) ?(?:the |zum )?{day})?|(?:{spelled})\b)"
    month = r"(?<![^\W\d_])(?P<month>[^\W\d_]{3,12}+)"
    year = rf"(?:{gap}(?:del? |of |in )?['’]?(?P<year>{_YEAR}|\d\d)(?!\d|:\d))?"
    return (
        re.compile(rf"(?i)(?<![^\W_]|:){days}{gap}(?:(?:day )?of |de )?{month}{year}"),
        re.compile(rf"(?i)(?<!\d[-/]){month}{gap}(?:the )?{days}(?![^\W_]){year}"),
        re.compile(rf"(?i)(?<!\d)(?P<year>{_YEAR}){gap}{month}{gap}(?P<days>{day})"),
    )
