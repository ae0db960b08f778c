"""Personal data that only its label gives away: documents' numbers, birth dates, street lines and names."""

import re
from collections.abc import Iterator
from importlib import import_module

from sixrail.detect.cues import UNIT_AFTER
from sixrail.detect.disguises import UNSPACED
from sixrail.detect.labels import Cue, Label, label_words, listed
from sixrail.detect.spans import Span
from sixrail.model.kinds import DOCUMENT_KINDS
from sixrail.text.dates import find_dates

LONGEST_LEAD, LONGEST_VALUE = 48, 120

_LEAD = re.compile(  # signs, and the word after them
    r"""(?:</(?:t[dh]|dt)><(?:td|dd)>|[ \t"'*_:=#.>°№—-]|\([^()\d\n\0]{1,16}\)"""
    r"""|(?<=:)\r?\n|(?<=line)\d|(?<=line )\d(?=:))*+"""
    rf"([{UNSPACED}]|(?:[^\W\d_]|[\u0900-\u0dff])++(?!\d))?"
)
_SAYS_NUMBER = re.compile(r"(?i)[:=#]|num|\bno\b")
_AND = re.compile(r"[,;] ?|,? and | / ")
_WORDED, _FIGURED = ("street", "person"), (*DOCUMENT_KINDS, "birth_date")
_MAY_LEAD = re.compile(r"[^0-9\n,(]{0,24}+[(\n]?[^0-9\n,]{0,24}+[0-9]")  # a quick test for a word such as `account`
_PIECE = r"(?:[A-Za-z]{0,8}[0-9][A-Za-z0-9]{0,33}+|[A-Z]{1,8}+)(?![A-Za-z0-9_@])"
_NUMBER = re.compile(  # a last word in capitals belongs to the sentence, unless it is a check letter
    rf"{_PIECE}(?:(?:[./+-]|(?<!\w{{9}}) ){_PIECE}){{0,7}}(?<! [A-Z]{{2}})(?<! [A-Z]{{3}})(?<! I)(?![.:-]?[0-9a-z])"
)
_NO_IDENTIFIER = re.compile(
    r"\d+\.\d\d?|\d\d?\.\d+|\d{4}-\d\d-\d\d.*|\d\d?[./]\d\d?[./]\d{4}|(?:19|20)\d\d-(?:19|20)\d\d|(.)\1*"
)
_SERIAL_DATE = re.compile(r"[1-4]\d{4}(?:\.0)?")  # as a spreadsheet saves it
_LINE = re.compile(r"""(?:[^\r\n\0"'\\<>|;{}\[\]=@:。，]|(?<=\w)'(?=\w))*+""")
_HOUSE_NUMBER = re.compile(
    r"(?<![\w./-])(?:\d{5,6}(?= )|\d{1,4})(?:[A-Za-z]|[/-]\d{1,4}){0,2}(?![A-Za-z0-9_]|[./-]\w)|\d[号號番丁]|[町区目]\d"
)
_SEGMENT = re.compile(r"(?:[^,.!?(]|\.(?:(?<!\w{5}\.)(?=.)|(?=\S| \d)))++")
CAPITALISED = r"[^\W\d_a-zß-ÿа-я](?:[^\W\d_]|[\u0900-\u0dff]|['’-](?=\w))*+"
PARTICLE = "(?:de|del|la|las|los|da|das|do|dos|di|du|van|von|der|den|bin|al|el)"
NAME = re.compile(rf"{CAPITALISED}(?:(?:,? |(?<!\w{{4}})\. )(?:{PARTICLE} ){{0,2}}{CAPITALISED}){{0,4}}(?![\w@])")


def value_at(label: Label, text: str, start: int) -> Span | None:
    """The value that this label calls for, if one starts here."""
    if (label.kind in DOCUMENT_KINDS or label.checksum) and (number := _NUMBER.match(text, start)):
        compact = re.sub(r"\W", "", number[0]).upper()
        if label.checksum:
            is_valid = import_module(f"stdnum.{label.checksum}").is_valid(number[0])
            return Span(*number.span(), "national_id", compact) if is_valid else None
        is_account = label.kind != "bank_account" or (compact.isdigit() and len(compact) > 7)
        if not label.is_sure and not (is_account and number[0] == number[0].upper()):
            return None  # a user's account or a program's licence, more likely
        if sum(map(str.isdigit, compact)) >= 4 < len(compact) and not _NO_IDENTIFIER.fullmatch(number[0]):
            return None if UNIT_AFTER.match(text, number.end()) else Span(*number.span(), label.kind, compact)
    if label.kind == "birth_date":
        return _birth_date(text, start)
    if label.kind == "street":
        return _street(text, start, needs_number="street" not in label.phrase and label.phrase not in listed("street"))
    if label.kind == "person" and (name := NAME.match(text, start, start + LONGEST_VALUE)):
        return words_span(text, start, start + len(name[0].partition(",")[0]), "person")
    return None


def words_span(text: str, start: int, end: int, kind: str) -> Span:
    return Span(start, end, kind, " ".join(text[start:end].casefold().split()))


def _birth_date(text: str, start: int) -> Span | None:
    if start == 0 and _SERIAL_DATE.fullmatch(text):
        return Span(0, len(text), "birth_date", text)
    dates = [date for date in find_dates(text[start : start + 32]) if date.start == 0 and date.year is not None]
    if not dates:
        return None
    _, size, year, month, day = dates[0]
    is_plain = len(dates) == 1 and (year or 0) > 999
    value = f"{year}-{month:02}-{day:02}" if is_plain else text[start : start + size]
    return Span(start, start + size, "birth_date", value)


def _street(text: str, start: int, *, needs_number: bool) -> Span | None:
    """An address up to its house number and flat. Its town and country stay, for a model to reason with."""
    line = _LINE.match(text, start, start + LONGEST_VALUE)
    assert line is not None
    end, is_whole, place = start, False, start
    while part := _SEGMENT.match(text, place, line.end()):
        is_unit = not listed("unit").isdisjoint(label_words(part[0])[:1])
        if is_whole and not is_unit:
            break
        end, place = part.start() + len(part[0].rstrip(" *")), part.end() + 1
        words = [word for word in label_words(text[start:end]) if word not in listed("unit")]
        is_named = not text[start:end].islower() or not listed("street").isdisjoint(words)
        is_whole = is_named and len("".join(words)) > 2 and bool(_HOUSE_NUMBER.search(text[start:end]))
        if text[part.end() : place] != "," or (not is_whole and text.count(",", start, place) > 1):
            break
    if not is_whole and (start, end) == (0, len(text)) and (words := label_words(text)):  # a field of its own
        is_whole = bool(text[-1].isdigit() if words[0] in listed("unit") else not needs_number and NAME.fullmatch(text))
    return words_span(text, start, end, "street") if is_whole else None


def after_cues(text: str, cues: list[Cue]) -> Iterator[Span]:
    """The values that follow their label with only filler between: `my passport number is ...`."""
    for cue in cues:
        kind, is_sure, checksum, _ = cue.label
        if not (is_sure if kind in _WORDED else checksum or kind in _FIGURED):
            continue
        if not (is_sure or _MAY_LEAD.match(text, cue.end)):
            continue
        start = _value_start(text, cue)
        while start is not None and (span := value_at(cue.label, text, start)):
            yield span
            more = span.kind in DOCUMENT_KINDS and _AND.match(text, span.end)
            size, shape = span.end - start, _shape(text[start : span.end])
            start = more.end() if more and _shape(text[more.end() : more.end() + size]) == shape else None


def _shape(text: str) -> str:
    return re.sub("[0-9]", "0", re.sub("[A-Z]", "A", text))


def _value_start(text: str, cue: Cue) -> int | None:
    """Where the lead from a cue to its value ends, if it has one."""
    label, start = cue.label, cue.end
    has_words = label.kind in _WORDED
    while (lead := _LEAD.match(text, start, cue.end + LONGEST_LEAD)) and lead[1]:
        is_prefix = lead[1].isupper() and text.startswith(("-", " "), lead.end()) and text[lead.start(1) - 1] in ' "'
        if not listed("filler", "link", "people").issuperset(label_words(lead[1])) or (is_prefix and len(lead[1]) < 2):
            break
        start = lead.end()
    assert lead is not None
    start = lead.start(1) if lead[1] else lead.end()
    gap = text[cue.end : start]
    if has_words:  # they may be any, so the lead must have ended
        return start if ":" in gap or label.kind == "person" or listed("link") & {*label_words(gap)} else None
    is_acronym = text[cue.start : cue.end].isupper()
    return start if label.is_sure or label.checksum or is_acronym or _SAYS_NUMBER.search(gap) else None
