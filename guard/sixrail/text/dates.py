"""Dates, so that `3 Aug`, `3 de agosto` and `8月3日` are all recognised in an argument that says `2025-08-03`."""

import re
from functools import cache
from typing import NamedTuple

from sixrail.text import languages
from sixrail.text.words import without_accents

Day = tuple[int, int]  # month and day

_DAY = r"\d\d?(?:st|nd|rd|th|er|[.ºo°])?(?![^\W_]|:\d)"
_YEAR = r"(?:,? (?:del? )?(?P<year>[12]\d{3})(?!\d))?"
_NUMERIC = re.compile(
    r"(?<![\d./-])(?:(?P<year>[12]\d{3})(?P<gap>[-/.])(?P<month>\d\d?)(?P=gap)(?P<day>\d\d?)"
    r"|(?P<first>\d\d?)(?P<mark>[-/.])(?P<second>\d\d?)(?P=mark)(?P<last>[12]\d{3}|\d\d))(?!\.?\d)"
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
    for match in _NUMERIC.finditer(text):
        if match["year"]:
            found.append(Date(*match.span(), *map(int, match.group("year", "month", "day"))))
        elif match["mark"] != "." or len(match["last"]) == 4 or len(match[0]) == 8:  # 1.2.10 is a version
            year, first, second = map(int, match.group("last", "first", "second"))
            found += {Date(*match.span(), year, first, second), Date(*match.span(), year, second, first)}
    for pattern in (_EASTERN, *_worded()):
        for match in pattern.finditer(text):
            month = int(match["month"]) if match["month"].isdigit() else months().get(match["month"].lower(), 0)
            written_year = int(match["year"]) if match["year"] else None
            found += [Date(*match.span(), written_year, month, int(day)) for day in _NUMBER.findall(match["days"])]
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
def _worded() -> tuple[re.Pattern[str], ...]:
    """A month's name is looked up after the match, which is far quicker than trying each name at each place."""
    until = "|".join(word for dates in languages.section("dates").values() for word in dates.get("until", "").split())
    days = rf"(?P<days>{_DAY}(?: ?(?:[-\u2013]|{until}) ?(?:the |zum )?{_DAY})?)"
    month = r"(?P<month>[^\W\d_]{3,12}+)\b\.?"
    return (
        re.compile(rf"(?i)(?<![\w:]){days}[ -](?:of |de )?{month}{_YEAR.replace(',? ', ',?[ -]')}"),
        re.compile(rf"(?i)\b{month} (?:the )?{days}{_YEAR}"),
    )
