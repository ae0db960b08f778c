"""The ways to write one date."""

import re
from contextlib import suppress
from datetime import date

from sixrail.detect import fold
from sixrail.detect.linear import Locator, as_bytes
from sixrail.text.dates import months

_MONTH_OF = {name: number for name, number in months().items() if name.isascii()}
_ORDINAL_NAMES = """first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth thirteenth
fourteenth fifteenth sixteenth seventeenth eighteenth nineteenth twentieth"""
_ORDINALS = _ORDINAL_NAMES.split()
_ORDINALS += [*(f"twenty-{unit}" for unit in _ORDINALS[:9]), "thirtieth", "thirty-first"]
DATE_WORDS = (*_MONTH_OF, *_ORDINALS)

_GAP = r"(?:[ \t,./\\_'’*‐-―年月년월-]|\r?\n(?!\s)|(?<= )(?:of|de|del|the|in|day)(?= )){0,12}"
_DAY = rf"(?P<day>\d\d?(?!\d)|{'|'.join(reversed(_ORDINALS)).replace('-', '[- ]')})(?:st|nd|rd|th|er|[ºo日일])?"
_MONTH = r"(?P<month>\d\d?(?!\d)|(?<![a-z])[a-z]{3,10})"
_YEAR = r"(?P<year>\d{4}|\d\d)(?!\d)"
_ORDERS = [
    re.compile(rf"(?<!\d){_GAP.join(parts)}", re.IGNORECASE)
    for parts in ((_YEAR, _MONTH, _DAY), (_MONTH, _DAY, _YEAR), (_DAY, _MONTH, _YEAR))
]
_EIGHT_DIGITS = re.compile(r"(\d\d)(\d\d)(\d\d)(\d\d)(?!\d)")
_DOTTED_ON = re.compile(r"(?:\d\d?\.){3}\d")
_TIME = re.compile(r"[T ]\d\d:\d\d[\d:.+Z-]*$")
_WEEKDAY = re.compile(r"^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]{0,6}\.?,? ", re.IGNORECASE)
_SLASHED = re.compile(r"\d\d?/\d\d?/\d\d")
_YEAR_INSIDE = re.compile(r"\d{4}")
_SHORT_MONTH = "(?i:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}"
# Three small numbers are a date only when they are written as one: not "3, 17, 99", and not inside "1.3.17.99".
_SHORT_YEAR = (
    r"[^\d.-](?:\d\d?/\d\d?/\d\d|\d\d?-\d\d?-\d\d|\d\d?\.\d\d?\.\d\d)\D"
    rf"|\W(?:\d\d?(?:st|nd|rd|th)?[ -]?{_SHORT_MONTH}[ -]?|{_SHORT_MONTH}\.? \d\d?(?:st|nd|rd|th)?,? )['?]?\d\d\D"
)
# The same parts for RE2, more loosely. It sees "?" for each character beyond ASCII.
_ANY_GAP = r"(?:[\s,./\\_'?*-]|of|del?|the|in|day)*"
_ANY_DAY = rf"(?:\d\d?|{'|'.join(_ORDINALS).replace('-', '[- ]')})(?:st|nd|rd|th|er|o)?"
_ANY_MONTH = rf"(?:\d\d?|{'|'.join(_MONTH_OF)})"
_REACH = 40

Day = tuple[int, int, int]  # the year may have two digits


def parse_date(value: str) -> list[date]:
    """What a value may mean if it is a date: `03/04/1999` has two meanings."""
    if has_short_year(value):
        return [day for century in ("19", "20") for day in parse_date(value[:-2] + century + value[-2:])]
    if len(value) > _REACH or not _YEAR_INSIDE.search(value):
        return []
    text, dates = fold(_TIME.sub("", _WEEKDAY.sub("", value))), []
    for order in _ORDERS:
        if (match := order.fullmatch(text)) and (day := _day(match)) and day[0] > 999:
            with suppress(ValueError):
                dates.append(date(*day))
    return dates


def has_short_year(value: str) -> bool:
    return _SLASHED.fullmatch(value) is not None


class DateFinder:
    """A date has too many spellings to list, so texts are searched for whatever is written like one in a known year."""

    def __init__(self) -> None:
        self._years: set[int] = set()
        self._locator: Locator | None = None

    def keys(self, day: date) -> list[str]:
        """What `search` will from now on give for this date, with its year in full and in short."""
        if day.year not in self._years:
            self._years.add(day.year)
            year = f"(?:{'|'.join(map(str, sorted(self._years)))})"
            orders = (year, _ANY_MONTH, _ANY_DAY), (_ANY_MONTH, _ANY_DAY, year), (_ANY_DAY, _ANY_MONTH, year)
            self._locator = Locator(rf"\D(?i:{'|'.join(map(_ANY_GAP.join, orders))})\D|{_SHORT_YEAR}")
        return [_key((year, day.month, day.day)) for year in (day.year, day.year % 100)]

    def search(self, text: str) -> list[tuple[str, int, int]]:
        """(key, start, end) for each way to read each date."""
        if not (locator := self._locator):
            return []
        data, place, found = as_bytes(f" {text} "), 0, []
        while span := locator.first(data, place):
            start, place = span[0], span[0] + 1
            found += [(_key(day), start, end) for day, end in _dates_at(text, start)]
        return found


def _key(day: Day) -> str:
    return f"{day[0]}-{day[1]}-{day[2]}"


def _dates_at(text: str, start: int) -> list[tuple[Day, int]]:
    """Each reading of the date that starts here, and its end."""
    if digits := _EIGHT_DIGITS.match(text, start):
        a, b, c, d = map(int, digits.groups())
        return [(day, digits.end()) for day in ((100 * a + b, c, d), (100 * c + d, a, b), (100 * c + d, b, a))]
    if _DOTTED_ON.match(text, start):
        return []
    return [(day, match.end()) for order in _ORDERS if (match := order.match(text, start)) and (day := _day(match))]


def _day(match: re.Match[str]) -> Day | None:
    month, day = match["month"].lower(), match["day"].casefold().replace(" ", "-")
    if not (month.isdigit() or month in _MONTH_OF) or not (day.isdigit() or day in _ORDINALS):
        return None
    return (
        int(match["year"]),
        _MONTH_OF.get(month) or int(month),
        int(day) if day.isdigit() else _ORDINALS.index(day) + 1,
    )
