"""Values that stand where a tool or a file format keeps them, with no plain `name=value` to give them away.

Each cue ends where its value starts, and no value holds a space, so a stream need only hold back its last word.
"""

import re
from collections.abc import Callable, Iterator
from functools import partial

from sixrail.detect import phones
from sixrail.detect.disguises import UNSPACED
from sixrail.detect.linear import Locator
from sixrail.detect.passwords import is_stand_in, looks_random
from sixrail.detect.spans import Finder, Span

_PASSWORD = "pass(?:word|wd|phrase)"
_TOKEN = "(?:secret|token|(?:api|access|secret|private|client)[ _-]?key)"
_NAME = f"(?:{_PASSWORD}|{_TOKEN})"
_NEXT_FIELD = r"""(?:["']?,?\s{1,24}["']?|["'],["']|\n\x00\nvalue\n\x00\n)"""
_SIGN = r"""["']? ?[:=] ?["']?"""

_SURE = (  # nothing but a credential stands here
    rf"{_PASSWORD}{_NEXT_FIELD}value{_SIGN}",  # Kubernetes, ECS, .NET
    r"(?:(?:with|encrypted|login) password|(?:user|role) \S+ password|(?:'|user \S+) identified (?:with \w+ )?by) '",
    r"\bsshpass -p ?[\"']?|\brequirepass [\"']?|\blogin \S+\s{1,8}password ",
    r"\b(?:mysql|mysqldump|mysqladmin|mariadb)(?: [\w.@=-]+){0,8} (?-i:-p)[\"']?",
)
_LIKELY = (  # so does a name or a setting, now and then
    rf"{_TOKEN}{_NEXT_FIELD}value{_SIGN}",
    rf"{_NAME}(?:[_-][a-z0-9]{{1,12}}){{1,2}}{_SIGN}|\bpw{_SIGN}",
    rf"""\(["'][a-z_.]*{_NAME}["'], ?(?:default=)?["']|set_?{_NAME}\(["']""",
    r"""auth ?[=(]{1,2} ?\(?["'][\w.@-]+["'], ?["']""",
    rf"""{_PASSWORD}(?:[ \t]|:\r?\n {{0,12}})["'`]?""",
)
_POSSIBLE = (  # any word may follow, so the value must speak for itself
    rf"""{_TOKEN}(?: for [\w .-]{{1,24}}:)?[ \t]["'`]?""",
    r"""(?:session|\bsid|[._]sid)=|authorization["'],? ?["'](?:token|basic) """,
)
_NOT_A_SECRET = re.compile(
    r"(?i)[_-](?:ids?|name|file|path|dir|ur[il]|arn|ref|type|hash|algo[a-z]*|version|prefix|header|env|at|date|regex"
    r"|expir[a-z]+|pattern|endpoint|policy|field|label|model|class)(?:_[0-9]+)?\W*\Z"
    r"|(?:page|next|sync|cursor)[_ -]?token"
)
_VALUE = re.compile(rf"""[^\s"'`\\<>,;\0{UNSPACED}]{{4,}}+""")
_TERM = re.compile(r"(?i)(?:sha|md|base|utf|argon|pbkdf|aes|rsa|oauth|[hr]s|v)-?\d.*|[\d.:-]+(?:[a-z -]*|T.*)|[-/~.].*")
_CODE = re.compile(r"[(\[{=]|://|\.[a-z]{2,4}\Z|^[a-z]+[0-9]?(?:_[a-z]+[0-9]?)+\Z")

_PHONE = Locator(
    r"""(?i)(?:(?:phone|mobile|\bcell|\bfax)[^0-9]{0,48}["'\n]number["']?: ?["']?|\bwa\.me/)[0-9]{7,15}\b"""
)
# A longer PIN is an Indian postcode, and a pin in small letters that is nobody's belongs to a chip or a hinge.
_PIN = rf"(?:(?-i:PIN)|(?:my|your|his|her|card|atm|new)[ _]pin)(?: code| number)?(?: is |{_SIGN})[0-9]{{4}}"
_SHORT_CODE = Locator(rf"(?i)\b(?:{_PIN}|(?:cv[cv]2?(?: is |{_SIGN})|cvv2? )[0-9]{{3,4}})\b")
_DIGITS = re.compile(r"[0-9]+\Z")


def could_be_password(value: str) -> bool:
    mixed = re.search("[0-9]", value) and re.search("[A-Za-z]", value)
    return bool(mixed) and len(value) >= 7 and not _TERM.fullmatch(value) and not _CODE.search(value.rstrip("="))


def could_be_key(value: str) -> bool:
    return len(value) >= 20 and could_be_password(value) and looks_random(value)


def _credentials(cue: Locator, accepts: Callable[[str], bool], text: str, data: bytes) -> Iterator[Span]:
    floor = 0
    for start, end in cue.spans(data):
        match = _VALUE.match(text, end) if end >= floor else None
        if not match:
            continue
        floor = match.end()
        value = match[0] if text[end - 1] in "\"'" else match[0].rstrip(".:)]}")
        if accepts(value) and not is_stand_in(value) and not _NOT_A_SECRET.search(text, max(0, start - 8), end):
            yield Span(end, end + len(value), "credential", value)


def _phones(regions: tuple[str, ...], text: str, data: bytes) -> Iterator[Span]:
    for start, end in _PHONE.spans(data):
        if (number := _DIGITS.search(text, start, end)) and not re.match(r"\.[0-9]", text[end : end + 2]):
            yield Span(*number.span(), "phone", phones.national(number[0], regions) or number[0])


def _short_codes(text: str, data: bytes) -> Iterator[Span]:
    for start, end in _SHORT_CODE.spans(data):
        if (code := _DIGITS.search(text, start, end)) and not re.match(r"[.,:/-][0-9]", text[end : end + 2]):
            yield Span(*code.span(), "card" if text[start : start + 2].lower() == "cv" else "credential", code[0])


def finders(regions: tuple[str, ...]) -> Iterator[Finder]:
    tiers = (_SURE, "", bool), (_LIKELY, r"[^\s(]*[0-9]", could_be_password), (_POSSIBLE, r"[^\s(]*[0-9]", could_be_key)
    for cues, sign_of_value, accepts in tiers:
        cue = Locator(f"(?i:{'|'.join(cues)})")
        yield Finder(cue.pattern + sign_of_value, partial(_credentials, cue, accepts))
    yield Finder(_PHONE.pattern, partial(_phones, regions))
    yield Finder(_SHORT_CODE.pattern, _short_codes)
