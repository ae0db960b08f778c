"""Days of the year, so that `3 Aug` in prose is recognised in an argument that says `2025-08-03`."""

import re

Day = tuple[int, int]  # month and day

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MONTH = (
    r"(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?|oct(?:ober)?|"
    r"(?:nov|dec)(?:ember)?)\b"
)
_DAY = r"\d\d?(?:st|nd|rd|th)?\b(?!:\d)"
_SPAN = rf"{_DAY}(?: ?(?:[-\u2013]|to|until|through|and) ?(?:the )?{_DAY})?"
_DIGIT = re.compile(r"\d")
_DATE = re.compile(rf"(?ia)\b(?:\d{{4}}-(\d\d)-(\d\d)|({_MONTH})\.? (?:the )?({_SPAN})|({_SPAN}) (?:of )?({_MONTH}))")


def find_days(text: str) -> set[Day]:
    """Both ends of a span such as `June 11 to 15`. `3/8` is left out, as it can be read in two ways."""
    days: set[Day] = set()
    if not _DIGIT.search(text):
        return days
    for month, day, name_first, span_last, span_first, name_last in _DATE.findall(text):
        number = int(month) if month else _MONTHS.index((name_first or name_last)[:3].casefold()) + 1
        days |= {(number, int(each)) for each in re.findall(r"\d+", day or span_last or span_first)}
    return days
