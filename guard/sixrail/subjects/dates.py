"""The ways to write one date."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import date

from sixrail.detect import fold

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


def date_anchors(day: date) -> set[bytes]:
    """Every way to write a date holds one of these, once it is squeezed."""
    year, names = f"{day.year % 100:02}", _MONTHS[day.month - 1][:2]
    days, months = {str(day.day), f"{day.day:02}"}, {str(day.month), f"{day.month:02}", *names}
    short = {spelling for d in days for m in months for spelling in (d + m + year, m + d + year)}
    return {each.encode() for each in (str(day.year), *short, *run_together(day))}


def run_together(day: date) -> tuple[str, ...]:
    """The spellings in eight digits, which count however they are spaced."""
    return f"{day:%Y%m%d}", f"{day:%d%m%Y}", f"{day:%m%d%Y}"


def dates_at(text: str, start: int, end: int) -> Iterator[tuple[Day, int, int]]:
    """Each reading of a date that covers an anchor."""
    starts = [word.start() for word in _STARTS.finditer(text, max(0, start - _REACH), start)]
    for first in (*starts[-7:], start):
        for order in _ORDERS:
            match = order.match(text, first, end + _REACH)
            if not match or match.end() < end or not (day := _day(match)):
                continue
            # Three small numbers are a date only when they are written as one: not in "3, 17, 99" or "1.3.17.99".
            around = text[max(0, first - 2) : match.end() + 2]
            if day[0] < 100 and match["month"].isdigit() and (" " in match[0] or around.count(".") > 3):
                continue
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
