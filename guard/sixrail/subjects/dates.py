"""The ways to write one date."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import date

from sixrail.detect import fold
from sixrail.detect.linear import Locator, as_bytes
from sixrail.subjects.multimap import MultiMap

_MONTH_NAMES = """
january jan januar janvier enero janeiro gennaio januari
february feb februar fevrier febrero fevereiro febbraio februari
march mar marz mars marzo marco maart
april apr avril abril aprile
may mai mayo maio maggio mei
june jun juni juin junio junho giugno
july jul juli juillet julio julho luglio
august aug aout agosto augustus
september sep sept septembre septiembre setembro settembre
october oct oktober octobre octubre outubro ottobre
november nov novembre noviembre novembro
december dec dezember decembre diciembre dezembro dicembre
"""
_MONTHS = [line.split() for line in _MONTH_NAMES.strip().splitlines()]
_MONTH_OF = {name: number for number, names in enumerate(_MONTHS, 1) for name in names}
_ORDINAL_NAMES = """first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth thirteenth
fourteenth fifteenth sixteenth seventeenth eighteenth nineteenth twentieth"""
_ORDINALS = _ORDINAL_NAMES.split()
_ORDINALS += [*(f"twenty-{unit}" for unit in _ORDINALS[:9]), "thirtieth", "thirty-first"]
DATE_WORDS = (*_MONTH_OF, *_ORDINALS)
_OPENS_A_DATE = frozenset(word.partition("-")[0] for word in DATE_WORDS)

_GAP = r"(?:[ \t,./\\_'’*‐-―年月년월-]|\r?\n(?!\s)|(?<= )(?:of|de|del|the|in|day)(?= )){0,12}"
_DAY = rf"(?P<day>\d\d?(?!\d)|{'|'.join(reversed(_ORDINALS)).replace('-', '[- ]')})(?:st|nd|rd|th|er|[ºo日일])?"
_MONTH = r"(?P<month>\d\d?(?!\d)|(?<![a-z])[a-z]{3,10})"
_YEAR = r"(?P<year>\d{4}|\d\d)(?!\d)"
_ORDERS = [
    re.compile(rf"(?<!\d){_GAP.join(parts)}", re.IGNORECASE)
    for parts in ((_YEAR, _MONTH, _DAY), (_MONTH, _DAY, _YEAR), (_DAY, _MONTH, _YEAR))
]
_STARTS = re.compile(r"\d+|[A-Za-z]+")
_TIME = re.compile(r"[T ]\d\d:\d\d[\d:.+Z-]*$")
_YEAR_INSIDE = re.compile(r"\d{4}")
_SHORT_MONTH = f"(?i:{'|'.join(names[0][:3] for names in _MONTHS)})[a-z]{{0,6}}"
# Three small numbers are a date only when they are written as one: not "3, 17, 99", and not inside "1.3.17.99".
_SHORT_YEAR = (
    r"[^\d.-](?:\d\d?/\d\d?/\d\d|\d\d?-\d\d?-\d\d|\d\d?\.\d\d?\.\d\d)\D"
    rf"|\W(?:\d\d?(?:st|nd|rd|th)?[ -]?{_SHORT_MONTH}[ -]?|{_SHORT_MONTH}\.? \d\d?(?:st|nd|rd|th)?,? )['?]?\d\d\D"
)
_REACH = 40

Day = tuple[int, int, int]  # the year may have two digits


def parse_date(value: str) -> list[date]:
    """What a value may mean if it is a date: `03/04/1999` has two meanings."""
    if len(value) > _REACH or not _YEAR_INSIDE.search(value):
        return []
    text, dates = fold(_TIME.sub("", value)), []
    for order in _ORDERS:
        if (match := order.fullmatch(text)) and (day := _day(match)) and day[0] > 999:
            with suppress(ValueError):
                dates.append(date(*day))
    return dates


class DateBook:
    """Dates, each with labels. A date has too many spellings to list, so texts are searched for their years."""

    def __init__(self) -> None:
        self._labels = MultiMap()
        self._years: set[int] = set()
        self._locator: Locator | None = None

    def mark(self, day: date, label: str, *, present: bool) -> None:
        for year in (day.year, day.year % 100):
            self._labels.mark(_key((year, day.month, day.day)), label, present=present)
        if day.year not in self._years:
            self._years.add(day.year)
            year_pattern = f"(?:{'|'.join(map(str, self._years))})"
            self._locator = Locator(rf"\D(?:{year_pattern}(?:\d{{4}})?|\d{{4}}{year_pattern})\D|{_SHORT_YEAR}")

    def search(self, text: str) -> Iterator[tuple[Sequence[str], int, int]]:
        """(labels, start, end) for each date of the book in a text."""
        if not (locator := self._locator):
            return
        data, place = as_bytes(f" {text} "), 0
        while span := locator.first(data, place):
            place = span[1] - 1
            for day, start, end in _dates_at(text, span[0], span[1] - 2):
                if labels := self._labels.all(_key(day)):
                    yield labels, start, end


def _key(day: Day) -> bytes:
    return b"%d-%d-%d" % day


def _dates_at(text: str, start: int, end: int) -> Iterator[tuple[Day, int, int]]:
    """Each reading of a date that covers a year."""
    digits = text[start:end]
    if text[end : end + 1] == "." and text[end + 1 : end + 2].isdigit() and "." in digits:
        return
    if len(digits) == 8 and digits.isdigit():
        a, b, c, d = (int(digits[place : place + 2]) for place in (0, 2, 4, 6))
        yield from ((day, start, end) for day in ((100 * a + b, c, d), (100 * c + d, a, b), (100 * c + d, b, a)))
        return
    before = _STARTS.finditer(text, max(0, start - _REACH), start)
    starts = [word.start() for word in before if word[0].isdigit() or word[0].lower() in _OPENS_A_DATE]
    for first in (*starts[-3:], start):
        for order in _ORDERS:
            match = order.match(text, first, end + _REACH)
            if match and match.end() >= end and (day := _day(match)) and (day[0] > 99 or first == start):
                yield day, first, match.end()


def _day(match: re.Match[str]) -> Day | None:
    month, day = match["month"].lower(), match["day"].casefold().replace(" ", "-")
    if not (month.isdigit() or month in _MONTH_OF) or not (day.isdigit() or day in _ORDINALS):
        return None
    return (
        int(match["year"]),
        _MONTH_OF.get(month) or int(month),
        int(day) if day.isdigit() else _ORDINALS.index(day) + 1,
    )
