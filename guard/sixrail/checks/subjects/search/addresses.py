"""The ways to write one address. The street identifies it; the flat, town and postcode beside it go with it."""

import re

from sixrail.checks.subjects.search.words import squeeze
from sixrail.detect import fold

_STREET_WORDS = """street:st strasse:st str:st avenue:ave av:ave road:rd drive:dr lane:ln boulevard:blvd court:ct
place:pl square:sq terrace:ter highway:hwy parkway:pkwy circle:cir crescent:cres trail:trl heights:hts junction:jct
expressway:expy freeway:fwy gardens:gdns plaza:plz alley:aly center:ctr cove:cv crossing:xing grove:grv ridge:rdg
springs:spgs turnpike:tpke throughway:trwy valley:vly way:way close:cl"""
_OTHER_WORDS = """north:n south:s east:e west:w northeast:ne northwest:nw southeast:se southwest:sw saint:st mount:mt
fort:ft first:1st second:2nd third:3rd fourth:4th fifth:5th sixth:6th seventh:7th eighth:8th ninth:9th tenth:10th
alabama:al alaska:ak arizona:az arkansas:ar california:ca colorado:co connecticut:ct delaware:de florida:fl georgia:ga
hawaii:hi idaho:id illinois:il indiana:in iowa:ia kansas:ks kentucky:ky louisiana:la maine:me maryland:md
massachusetts:ma michigan:mi minnesota:mn mississippi:ms missouri:mo montana:mt nebraska:ne nevada:nv ohio:oh
oklahoma:ok oregon:or pennsylvania:pa tennessee:tn texas:tx utah:ut vermont:vt virginia:va washington:wa wisconsin:wi
wyoming:wy"""
_STREETS = dict(pair.split(":") for pair in _STREET_WORDS.split())
_SHORT = _STREETS | dict(pair.split(":") for pair in _OTHER_WORDS.split())
_LONG = {short: [long for long in _SHORT if _SHORT[long] == short] for short in _SHORT.values()}
_STREET_ENDINGS = frozenset(_STREETS.values())
UNIT_WORDS = ("apartment", "apt", "suite", "ste", "unit", "flat", "floor", "room")

_WORD = re.compile(r"[^\W_]+")
_UNIT = rf"(?:\b(?:{'|'.join(UNIT_WORDS)})\b\.? ?#?|#) ?(?:\d\w{{0,5}}|[a-z]\d{{0,4}})\b"
_UNIT_AT_EITHER_END = re.compile(rf"^{_UNIT}[ ,]*|(?<=\w) {_UNIT}.*", re.IGNORECASE)
_UNIT_BEFORE = re.compile(rf"{_UNIT},? ?\Z", re.IGNORECASE)
_UNIT_AFTER = re.compile(rf"\.?,?\s?{_UNIT}", re.IGNORECASE)
_NEXT_WORD = re.compile(r"(?:[ \t,.'’()*_+/#-]|\r?\n(?![ \t]*\r?\n)){1,12}([^\W_]{1,40})")
_NUMBER_FIRST = re.compile(r"\d[\d/-]{0,8}[A-Za-z]? \w*[^\W\d]")
_POSTCODE = re.compile(r"\d{4}|\b[A-Z]{1,2}\d[A-Z\d]? ?\d[A-Z]")
_CUT_SHORT = re.compile(r"\n|…|\.\.\.|\Z")


def street_of(value: str) -> list[str]:
    """The words of the street and house number; none if the value is no address."""
    if " " not in value or len(value) > 300:
        return []
    street, _, rest = _UNIT_AT_EITHER_END.sub("", value.replace(",", " ,", 1), 1).strip().partition(",")
    words = _words(street)
    ending = next((place for place, word in enumerate(words) if place > 1 and _short(word) in _STREET_ENDINGS), 0)
    if (_NUMBER_FIRST.match(street) and (ending or "," in value) and not street.islower()) or (
        ending and words[0].isdigit()
    ):
        return words if rest or not ending else words[: ending + 1]
    return words if len(words) > 1 and _POSTCODE.search(rest) else []


def street_anchors(street: list[str]) -> set[str]:
    """Every way to write a street starts with one of these, once it is squeezed."""
    first, second = street[:2]
    firsts = {first, *(re.sub("str(asse)?$", ending, first) for ending in ("str", "strasse"))}
    seconds = {second, _short(second), *_LONG.get(_short(second), ())}
    return {squeeze(one + two) for one in firsts for two in seconds} - {""}


def address_at(text: str, start: int, end: int, value: str) -> tuple[int, int] | None:
    """The whole of an address, if the rest of its street follows an anchor."""
    for wanted in street_of(value)[2:]:
        following = _NEXT_WORD.match(text, end)
        word = fold(following[1]).lower() if following else ""
        if _short(word) != _short(wanted):
            reached = following.end() if following and wanted.startswith(word) else end
            if not _CUT_SHORT.match(text, reached):
                return None
            return start, reached
        end = following.end() if following else end
    remaining = [_short(word) for word in _words(value)]
    if unit := _UNIT_AFTER.match(text, end):
        end = unit.end()
    reached = end
    while (following := _NEXT_WORD.match(text, reached)) and (word := _short(fold(following[1]).lower())) in remaining:
        remaining.remove(word)
        reached = following.end()
        if len(word) > 2 or not following[1].islower():  # "in" is not Indiana
            end = reached
    unit = _UNIT_BEFORE.search(text, max(0, start - 24), start)
    return unit.start() if unit else start, end


def _words(text: str) -> list[str]:
    return _WORD.findall((text if text.isascii() else fold(text)).lower())


def _short(word: str) -> str:
    return _SHORT.get(word, word)
