"""Cards, US Social Security numbers and phone numbers, which all start as a run of digits and separators."""

import re
import string
from functools import partial
from itertools import product

from sixrail.detect import phones
from sixrail.detect.cues import LABEL_AFTER, REACH, UNIT_AFTER, cue_before, lead_in
from sixrail.detect.labels import label_words, listed
from sixrail.detect.spans import Evident, Finder, Span
from sixrail.text.linear import Locator, zeroed

_GAP = r"(?:[._]| ?[-/] ?|  ?| ?\(|\)[ .-]?)"
_RUN = Locator(rf"0(?:{_GAP}?0){{6,}}")  # on `zeroed` bytes
_OPENING = re.compile(rb"\(?(?:\+ ?\(?)?\Z")
_EXTENSION = r"(?i:,? ?(?:x|ext\.? ?|extension )[0-9]{1,6})"
EXTENT = rf"(?:\+ \(?)?[0-9][0-9 ()./_+-]*{_EXTENSION}?"
"""The most text that a run can take up."""

# Blanked before the search, because logs and records are full of them.
_TIMESTAMPS = [(shape, b"T" * len(shape)) for shape in (b"0000-00-00T00", b"0000-00-00 00:", b"00:00:00")]
_TIME = Locator("00:")
_IP_SHAPES = {b".".join(octets) for octets in product((b"0", b"00", b"000"), repeat=4)}
_IN_HASH = re.compile(rb"(?<=[0a-f]{3})0{7,12}+(?![ ()./_-]{0,3}0)|0{7,12}+[a-f][0a-f]")
_SEPARATORS = " ()+-./_"
_DOUBLED = bytes.maketrans(b"0123456789", b"0246813579")

_ISSUED = re.compile(
    r"4(?:\d{12}|\d{15}|\d{18})|(?:5[1-5]|2[2-7]|8[12]|9792)\d{14}|(?:2200|220[1-4])\d{12}|3[47]\d{13}"
    r"|3(?:0[0-59]|[689]\d)\d{11}(?:\d\d)?|35\d{14,17}|(?:2131|1800)\d{11}|(?:5[06-8]|6\d)\d{14,17}"
    r"|(?:5018|5020|5038|5893|6304|6390|6759|676[1-3]|0604)\d{8,15}"
)
_CODE_LABEL = re.compile(r"""(?:(?:order|invoice|tracking|serial)[ _]?(?:id|number|no|#)|imei|isbn|sku)[\s"':=#.]*\Z""")
_LABEL_ENDINGS = ("id", "number", "no", "#", "imei", "isbn", "sku")
_FORMATS = re.compile(
    r"""(?x) (?<![0-9])(?<![0-9][.-]) (?:
      (?P<international> \(?\+[ ]?\(?[1-9][0-9]{0,14}+ (?:(?:[ ]?[-/][ ]?|[ .]|[ ]?\(|\)[ .-]?)[0-9]{1,12}+){0,14} )
    | (?P<ssn> [0-9]{3}(?P<s>[ .]|[ ]?-[ ]?)[0-9]{2}(?P=s)[0-9]{4} )
    | (?P<card> [0-9]{12,19}+ | (?<!\W\.)[0-9]{4}(?P<c>[._/]|[ ]?-[ ]?|[ ][ ]?)
        (?:[0-9]{6}(?P=c)[0-9]{4,5} | [0-9]{4}(?P=c)[0-9]{4}(?P=c)[0-9]{1,4}(?:(?P=c)[0-9]{1,3}(?![0-9/]))?) )
    | (?P<american> (?:(?:00)?1[ .-]?)?
        (?:\([0-9]{3}\)[ -]?[0-9]{3}[ .-]?|[0-9]{3}(?:-[0-9]{3}-|\.[0-9]{3}\.|[ /][0-9]{3}-)
           |[2-9][0-9]{2}[ ][2-9][0-9]{2}[ ]) [0-9]{4} )
    | (?P<national> (?:8[ ]?)?\([0-9]{2,5}\)[ -]?[0-9]{2,8}+(?:[ -][0-9]{2,5}+){0,3}
        | 0[0-9]{1,4}+(?:[ ]?[/-][ ]?|[ .])[0-9]{1,8}+(?:[ .-][0-9]{2,8}+){0,4}
        | 1[3-9][0-9][ -][0-9]{4}[ -][0-9]{4} | 0?[6-9][0-9]{4}[ ][0-9]{5}
        | 8[ -][3489][0-9]{2}[ -][0-9]{3}[ -][0-9]{2}[ -][0-9]{2} )
    ) (?![0-9]|[.-][0-9])"""
)
_HARMLESS = re.compile(
    r"""(?x) (?:(?:19|20)[0-9]{2}([-/.])[01]?[0-9]\1[0-3]?[0-9] | [0-3]?[0-9]([-/. ])[0-3]?[0-9]\2(?:19|20)[0-9]{2}
        | [0-3][0-9]([/.])[0-3][0-9]\3[0-9]{2}(?=[ ])) (?![-/.]?[0-9]) .*
    | (?:19|20)[0-9]{2}[ ]?[-/][ ]?(?:19|20)[0-9]{2} | [0-9]{1,3}(?:\.[0-9]{1,3}){3}(?:[ /].*)?
    | (?![0-9]{3,4}\.[0-9]{4}\Z)\+?[0-9]+\.[0-9]+(?:[ ].*)? | [0-9]{1,3}(?:[ ._]000)+ | (?:[0-9][ ])+[0-9]"""
)
_LOCAL_NUMBER = re.compile(r"\(?(?:[ ()./+-]{0,3}[0-9]){7,15}?(?= |\Z)")
_WITH_EXTENSION = re.compile(_EXTENSION + "(?![0-9A-Za-z])")
_PLUS_AND_GROUPS = re.compile(r"\+[1-9][0-9]{0,2}(?:[ -][0-9]{2,4})+[ -][0-9]{4}")
_INTRODUCED = re.compile(r"(?<![a-z])(?:contact\W{0,2}|text|registered|my number|(?:desk|office|home|work):)\s[\"']?\Z")
_SERIES = re.compile(r"0[0-3]\d\d(?: 0\d{3})+|0\d(?: \d\d){5,}|00 \d+\.\d+")  # or a row of small numbers
_DATE = re.compile(r" (?:19|20)\d\d-[01]\d-[0-3]\d\b")
_EXPONENT = re.compile(r"\.\d|[eE][-+]?\d")
# A time, a round sum, a UUID.
_NO_VALUE = re.compile(r"1\d{12}(?!\d)|0000|\(?[1-9]0{6,}(?!\d)|\d{8}-\d{4}-\d{4}-[0-9a-f]{4}-")
_MEASURED = re.compile(  # a DOI, a decimal whose digits are grouped, or only a decimal or a date
    r"10\.\d{4,5}/|\d\.\d{3} \d{3} "
    r"|(?:(?!0\d|\d{3,4}\.\d{4}(?!\d))\d++\.\d++|(?:19|20)\d\d-[01]\d-[0-3]\d)(?![ ()./_-]{0,3}\d)"
)
_HEX_DUMP = re.compile(r"\b(?=[0-9]*[A-F])(?=[A-F]*[0-9])[0-9A-F]{4}[ \n]\Z")
_GLUED_CUE = re.compile(r"(?:card|cc|pan|visa|number|no|tel|phone|fax|mobile|ssn)[_-]?\Z")


def _digits(written: str) -> str:
    return written.encode().translate(None, b" ()+-./_").decode()


def _is_card(digits: str) -> bool:
    """Whether an issuer uses this prefix and length, and Luhn's checksum holds."""
    if not _ISSUED.fullmatch(digits):
        return False
    data = digits.encode()
    return (sum(data[::-2]) + sum(data[-2::-2].translate(_DOUBLED)) - ord("0") * len(data)) % 10 == 0


def _is_labelled_code(text: str, start: int) -> bool:
    before = text[max(0, start - REACH) : start].rstrip(" \t\r\n\"':=.")[-24:].lower()
    return before.endswith(_LABEL_ENDINGS) and bool(_CODE_LABEL.search(before))


def _is_id(text: str, start: int, end: int) -> bool:
    """One long number in ten has a card's check digit. An id's label or a link's path tells that it is no card."""
    is_part = text.endswith(("/", "#", "_", "_-"), 0, start) and not _GLUED_CUE.search(lead_in(text, start))
    is_part = is_part or bool(_EXPONENT.match(text, end))
    return is_part or _is_labelled_code(text, start) or cue_before(text, start) == "measure"


def _is_list_of_sizes(written: str) -> bool:
    """Sizes such as `256 512 1024` have the shape of a North American number."""
    if written[-5] != " " or not written.replace(" ", "").isdigit():
        return False
    return all(int(group) % 64 == 0 for group in written.split())


def _phone(text: str, start: int, end: int, number: str, make: type[Span] = Span) -> Span:
    if text[start] == "(" and ")" not in text[start:end]:
        start += 1
    extension = _WITH_EXTENSION.match(text, end)
    return make(start, extension.end() if extension else end, "phone", number)


def _without_last_group(written: str) -> str:
    """An unrelated number may follow a value."""
    return written.rstrip(string.digits).rstrip(_SEPARATORS)


def _international(text: str, start: int, written: str, prefix: str = "") -> Span | None:
    if written.count(".") == 1 and _HARMLESS.fullmatch(written) and len(written) < 13:  # a signed decimal
        return None
    possible, part = [], written
    while len(digits := _digits(part.replace("(0)", "")).removeprefix(prefix)) >= 8:
        if number := phones.international(digits):
            possible.append((part, number))
        part = _without_last_group(part)
    if len(possible) > 1:
        possible = [found for found in possible if phones.assigned(found[1])] or possible
    if not possible:
        return None
    part, number = possible[0]
    if part[1:].isdigit() and len(part) < 12 and not phones.assigned(number):
        return None
    return _phone(text, start, start + len(part), number)


def _national(text: str, start: int, written: str, regions: tuple[str, ...]) -> Span | None:
    if _SERIES.fullmatch(written) or _DATE.search(written):
        return None
    if written.startswith("00"):
        return _international(text, start, written, prefix="00")
    part = written
    while len(digits := _digits(part)) > 12:
        part = _without_last_group(part)
    two_groups = sum(not character.isdigit() for character in part) == 1
    if len(digits) < (8 if part[0] == "(" else 10 if two_groups else 9) or _HARMLESS.fullmatch(part):
        return None
    if re.match(r"\((?:19|20)..\)", part) or (part != written and text[start + len(part)] != " "):  # a citation; a code
        return None
    if cue_before(text, start) in ("measure", "other", "card", "ssn"):
        return None
    return _phone(text, start, start + len(part), phones.national(digits, regions) or digits)


def _by_format(text: str, match: re.Match[str], regions: tuple[str, ...]) -> Span | None:
    """The value that starts where `match` does, if its format is proof enough."""
    start, written, form = match.start(), match[0], match.lastgroup
    if form == "international":
        return _international(text, start, written)
    if form == "national":
        return _national(text, start, written, regions)
    digits = _digits(written)
    if form == "american":
        if _is_labelled_code(text, start) or _is_list_of_sizes(written):
            return None
        return _phone(text, start, match.end(), f"+1{digits[-10:]}", Evident)
    if form == "ssn":
        issued = digits[:3] not in ("000", "666") and digits[3:5] != "00" and digits[5:] != "0000"
        return Evident(start, match.end(), "ssn", digits) if issued and not _is_labelled_code(text, start) else None
    if len(digits) > 16 and match["c"] and not _is_card(digits):  # a security code or a month follows
        written = written.rpartition(match["c"])[0]
        digits = _digits(written)
    if _is_card(digits) and (match["c"] or not _is_id(text, start, match.end())):
        return Evident(start, start + len(written), "card", digits)
    return None


def _by_cue(text: str, start: int, end: int, regions: tuple[str, ...]) -> Span | None:
    """The value that `text[start:end]` is, or starts with, going by the words around it."""
    written = text[start : min(end, start + 80)]
    if ")" in written and "(" not in written:
        written = written[: written.index(")")]
    if "(" in written[1:] and ")" not in written:
        written = written[: written.rindex("(")].rstrip()
    digits, end = _digits(written), start + len(written)
    if len(digits) < 7 or _HARMLESS.fullmatch(written):
        return None
    cue = cue_before(text, start, is_grouped=(grouped := written != digits))
    if cue in ("measure", "other") or UNIT_AFTER.match(text, end) or _NO_VALUE.match(text, start):
        return None
    is_card = cue == "card" or (grouped and len(digits) > 14 and _is_card(digits))
    if is_card and 12 <= len(digits) <= 19 and "." not in written:
        return Span(start + (written[0] == "("), end, "card", digits)
    if cue == "card" and len(digits) > 19 and (first := re.match(r"(?:[ .-]?[0-9]){12,19}?(?= |\Z)", written)):
        return Span(start, start + first.end(), "card", _digits(first[0]))
    if cue == "ssn" and len(digits) == 9:
        return Span(start + (written[0] == "("), end, "ssn", digits)
    if cue == "phone" and len(digits) > 15 and (first := _LOCAL_NUMBER.match(written)):
        digits, end = _digits(first[0]), start + first.end()
    if len(digits) > 15 or "_" in written:
        return None
    if cue == "contact" and (len(digits) == 11 and digits[0] == "1" and phones.assigned(f"+{digits}")):
        cue = "phone"
    if cue == "contact":  # a street address and a message's id come after such words too
        street = written.count(" ") == 1 and re.match(" [A-Z][a-z]", text[end : end + 3])
        cued = not street and (grouped or (len(digits) < 13 and _is_introduced(text, start, digits)))
    else:
        cued = cue == "phone"
    if cued or _PLUS_AND_GROUPS.fullmatch(written) or LABEL_AFTER.match(text, end):
        number = phones.international(digits) if "+" in written else phones.national(digits, regions)
        return _phone(text, start, end, number or digits)
    local = tuple(region for region in regions if region not in ("US", "CA"))
    if (grouped or digits[0] == "0") and (number := phones.national(digits, local)):
        return _phone(text, start, end, number)
    return None


def _is_introduced(text: str, start: int, digits: str) -> bool:
    """Whether bare digits follow a word that leads to a phone number, and are no Unix time."""
    words = label_words(before := lead_in(text, start))[-1:]
    is_time = len(digits) == 10 and (digits[0] == "1" or (digits.startswith("202") and digits[4] in "01"))
    is_led = bool(_INTRODUCED.search(before)) or not listed("calls", "link").isdisjoint(words)
    return is_led and text[start - 1] in " \t\n\"'" and not is_time


def _in_run(text: str, start: int, end: int, regions: tuple[str, ...], spans: list[Span]) -> None:
    """Add the values in a run, which may hold several, and other numbers between them."""
    if end - start < 7 or _MEASURED.match(text, start) or _HEX_DUMP.match(text, start - 5, start):
        return
    fresh = True
    while end - start >= 7:
        match = _FORMATS.match(text, start, end) if fresh else _FORMATS.search(text, start, end)
        span = match and _by_format(text, match, regions)
        if fresh and not span:
            span = _by_cue(text, start, end, regions)
        elif span and span.end < end and match and match.lastgroup == "national":
            span = _by_cue(text, span.start, end, regions) or span
        if span:
            spans.append(span)
            start = span.end
            while start < end and text[start] in " -/._)":
                start += 1
        elif match or fresh:
            start = (match.start() if match else start) + 1
        else:
            break
        fresh = bool(span)


def _find(regions: tuple[str, ...], text: str, data: bytes) -> list[Span]:
    spans: list[Span] = []
    shapes = zeroed(data)
    if b":" in shapes and _TIME.first(shapes):
        for shape, blank in _TIMESTAMPS:
            shapes = shapes.replace(shape, blank)
    for start, end in _RUN.spans(shapes):
        before = shapes[start - 2 : start] if start > 1 else shapes[:start]
        if before.endswith((b"(", b"+", b"+ ")):  # a bracket or a plus sets it off from whatever is before
            start = next(_OPENING.finditer(shapes, start - 4, start)).start()
        elif shapes[start:end] in _IP_SHAPES or _IN_HASH.match(shapes, start):
            continue
        elif _is_joined(before) and not _follows_word(text, start, end):
            start = text.find(" ", start, end) + 1 or end
        after = shapes[end : end + 2]
        if (after[:1].isalpha() or after == b":0") and not _WITH_EXTENSION.match(text, end):
            end = text.rfind(" ", start, end)
        _in_run(text, start, end, regions, spans)
    return spans


def _is_joined(before: bytes) -> bool:
    """Digits that touch letters belong to an identifier, up to the next space."""
    return before[-1:].isalpha() or (before[-1:] in b"-." and before[:1].isalpha())


def _follows_word(text: str, start: int, end: int) -> bool:
    """Whether the digits are a value although they touch the text before them: `card4111...`, `us.415-555-0132`."""
    if text[start - 1] == "." and text[start - 2 : start - 1].islower():
        return True
    if _GLUED_CUE.search(text[max(0, start - 7) : start].lower()):
        return True
    return end - start > 14 and text[start - 1] not in "abcdef-" and _is_card(_digits(text[start:end]))


def finder(regions: tuple[str, ...]) -> Finder:
    return Finder(r"[0-9](?:[ ()./_-]{0,3}[0-9]){6}", partial(_find, regions))
