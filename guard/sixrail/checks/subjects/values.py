"""The ways to write one date, amount, phone number or postal address."""

import re
from collections.abc import Iterator
from functools import lru_cache

from sixrail.detect import fold
from sixrail.text.dates import find_dates, months
from sixrail.text.linear import Locator, as_bytes
from sixrail.text.words import UNSPACED, squeeze, tokens, word_list

_AROUND_A_DATE = re.compile(r"(?i)^[a-z]{3,9}\.?,? (?=[a-z]|\d\d?\W+[a-z])|[T ]\d\d:\d\d[\d:.+Z-]*$")  # weekday, time
_DATE_REACH = 40
# 1234 | 1,234.5 | 1.234,50 | 1 234,50
_AMOUNT = re.compile(r"([1-9]\d{0,2}(?:([,.' ])\d{3}(?:\2\d{3})*)|[1-9]\d*|0)(?:[.,](\d\d?))?", re.ASCII)
_LONGEST_BARE_AMOUNT = 6  # digits; more without a separator are an identifier
_PHONE = re.compile(r"\+?[\d ().-]{10,}", re.ASCII)

_UNIT_WORD = "|".join(sorted(word_list("address_words.units")))
_UNIT = rf"(?i:\b(?:{_UNIT_WORD})\b\.? ?#?|#) ?(?:\d\w{{0,5}}|[A-Za-z]\d{{0,4}})\b"
_UNIT_AT_EITHER_END = re.compile(rf"^{_UNIT}[ ,]*|(?<=\w) {_UNIT}.*")
_UNIT_BEFORE, _UNIT_AFTER = re.compile(rf"{_UNIT},? ?\Z"), re.compile(rf"\.?,?\s?{_UNIT}")
_NEXT_WORD = re.compile(r"(?:[ \t,.’()*_+/#-]|'(?!,)|\r?\n(?![ \t]*\r?\n)){1,12}([^\W_]{1,40})")
_NUMBER_FIRST = re.compile(r"\d[\d/-]{0,8}[A-Za-z]? \w*[^\W\d]")
_POSTCODE = re.compile(r"\d{4}|\b[A-Z]{1,2}\d[A-Z\d]? ?\d[A-Z]")
_UNSPACED = re.compile(f"[{UNSPACED}]")
_CUT_SHORT = re.compile(r"""["\n…]|\.\.\.|\Z""")
_STREETS = dict(pair.split(":") for pair in word_list("address_words.streets"))
_SHORT = _STREETS | dict(pair.split(":") for pair in word_list("address_words.others"))
_LONG = {short: [long for long in _SHORT if _SHORT[long] == short] for short in _SHORT.values()}


def date_keys(value: str) -> set[str]:
    """A key for each day that a value may mean, with the year in full and in short. Any other value has none."""
    if len(value) > _DATE_REACH or value.isdigit() or not (value[-1].isdigit() or value[0].isdigit()):
        return set()
    keys = set()
    for text in {fold(value), fold(_AROUND_A_DATE.sub("", value))}:
        for start, end, year, month, day in find_dates(text):
            if year is not None and end - start == len(text) and (year > 999 or "/" in text):
                years = (year, year % 100) if year > 999 else (year, 1900 + year, 2000 + year)
                keys |= {f"{each}-{month}-{day}" for each in years}
    return keys


def dates_in(text: str, years: frozenset[str]) -> Iterator[tuple[str, int, int]]:
    """The key and span of each date in one of these years. Dates have too many spellings for the sieve."""
    data, place = as_bytes(f" {text} "), 0
    while span := _year_locator(years).first(data, place):
        offset, place = max(0, span[0] - _DATE_REACH), span[1] - 1
        for start, end, year, month, day in find_dates(text[offset : place + _DATE_REACH // 2]):
            if offset + start < place and span[0] < offset + end:
                yield f"{year}-{month}-{day}", offset + start, offset + end


@lru_cache(maxsize=64)
def _year_locator(years: frozenset[str]) -> Locator:
    """RE2 finds a year, in full or in short, that stands beside what may be a month and a day."""
    full, short = ("|".join(sorted(year.zfill(2) for year in years if (len(year) == 4) == each)) for each in (1, 0))
    month = rf"(?i:{'|'.join(sorted({name[:3] for name in months() if name.isascii()}))})[A-Za-z]*"
    worded, gap = rf"{month}[\W_]*(?:\d\d?[A-Za-z]*[\W_]+)?", r"[^A-Za-z\d:]{1,3}"
    ends = r"(?:[^\d.:]|[.:]\D)"  # so that it is no time or IP address
    forms = (
        rf"\D\d\d?{gap}\d\d?{gap}(?:{full})\D|{worded}(?:[\w -]{{3,20}}\W*)?(?:{full})\D",
        rf"\D(?:{full})(?:{gap}\d\d?{gap}\d|[\W_]*{month}|[01]\d[0-3]\d\D)|\D[0-3]\d[0-3]\d(?:{full})\D",
        rf"(?:[^\d.-]\d\d?[-/.]\d\d?[-/.]|\d[a-z ]{{0,6}}\W?{month}\W*|\W{month}\W*\d\d?[a-z]*\W+)(?:{short}){ends}",
    )
    return Locator("|".join(forms))


def amount_keys(value: str) -> dict[str, str]:
    """Each key of an amount, with its digits. The key tells 673.50 from 67,350. Any other value has none."""
    number = _AMOUNT.fullmatch(value.strip(" $€£¥₹₩"))
    if not number or " " in number[0] or (value.isdigit() and len(value) > _LONGEST_BARE_AMOUNT):
        return {}
    whole, cents = squeeze(number[1]), (number[3] or "").rstrip("0")
    forms = {number[3] or "", cents, cents.ljust(2, "0") if cents else ""}
    return {f"{whole}.{each}": whole + each for each in forms if len(whole + each) > 1}


def amounts_in(written: str, digits: str) -> list[str]:
    """The keys that some digits may stand for. Only a time, or a number as it is usually written, rules any out."""
    number = written != digits and _AMOUNT.fullmatch(written)
    places = [len(number[3] or "")] if number else [] if ":" in written else [0, 1, 2]
    return [f"{digits[: len(digits) - each]}.{digits[len(digits) - each :]}" for each in places]


def phone_forms(value: str) -> set[str]:
    """A phone number with and without its country's code, as far as that can be told."""
    if not _PHONE.fullmatch(value) or value.isdigit() or len(digits := squeeze(value)) < 10:
        return set()
    if value[0] != "+":
        return {digits[1:]} if digits[0] == "0" else {f"1{digits}"} if len(digits) == 10 else set()
    from phonenumbers import COUNTRY_CODE_TO_REGION_CODE as codes  # slow to import

    size = next((size for size in (1, 2, 3) if int(digits[:size]) in codes), 0)
    return {trunk + national for trunk in ("", "0") for national in (digits[size:], digits[-10:])}


def street_of(value: str) -> list[str]:
    """The words of the street and house number, which identify an address; none if the value is no address."""
    if " " not in value or len(value) > 300 or _UNSPACED.search(value):
        return []
    street, _, rest = _UNIT_AT_EITHER_END.sub("", value.replace(",", " ,", 1), 1).strip().partition(",")
    words = tokens(fold(street))
    ending = next((place for place, word in enumerate(words) if place > 1 and _short(word) in _STREETS.values()), 0)
    is_numbered = _NUMBER_FIRST.match(street) and (ending or "," in value) and not street.islower()
    if is_numbered or (ending and words[0].isdigit()):
        return words if rest or not ending else words[: ending + 1]
    return words if len(words) > 1 and _POSTCODE.search(rest) else []


def street_keys(street: list[str]) -> set[str]:
    """Every way to write a street starts with one of these."""
    first, second = street[:2]
    firsts = {first, *(re.sub("str(asse)?$", ending, first) for ending in ("str", "strasse"))}
    return {squeeze(one + two) for one in firsts for two in {second, _short(second), *_LONG.get(_short(second), ())}}


def address_at(text: str, start: int, end: int, value: str) -> tuple[int, int] | None:
    """The span of an address with the flat, town and postcode beside it, if the rest of its street follows its key."""
    for wanted in street_of(value)[2:]:
        following = _NEXT_WORD.match(text, end)
        word = fold(following[1]).lower() if following else ""
        if not following or _short(word) != _short(wanted):
            if following and word.startswith(wanted) and not following[1][len(wanted) :][:1].islower():
                return start, following.start(1) + len(wanted)  # the next word follows with no space
            reached = following.end() if following and wanted.startswith(word) else end
            return (start, reached) if _CUT_SHORT.match(text, reached) else None
        end = following.end()
    remaining = [_short(word) for word in tokens(fold(value))]
    reached = end = unit.end() if (unit := _UNIT_AFTER.match(text, end)) else end
    while (following := _NEXT_WORD.match(text, reached)) and (word := _short(fold(following[1]).lower())) in remaining:
        remaining.remove(word)
        reached = following.end()
        if len(word) > 2 or not following[1].islower():  # "in" is not Indiana
            end = reached
    unit = _UNIT_BEFORE.search(text, max(0, start - 24), start)
    return unit.start() if unit else start, end


def _short(word: str) -> str:
    return _SHORT.get(word, word)
