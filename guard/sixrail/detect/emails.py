"""Email addresses, also with `[at]` and `[dot]` spelled out."""

import re
from collections.abc import Iterator

from sixrail.detect.disguises import fold
from sixrail.detect.spans import Finder, Span
from sixrail.text.linear import Locator

_LETTER = "A-Za-z\u00c0-\u00d6\u00d8-\u00f6\u00f8-\u024f\u0370-\u052f"
_ALNUM = _LETTER + "0-9"
_MAX_NAME = 64
_LABEL = rf"[{_ALNUM}][{_ALNUM}-]{{0,62}}+"
_ENDING = rf"(?:xn--[a-z0-9-]{{2,59}}|[{_LETTER}]{{2,24}}+)"
_CODE = r"(?i:v?\d+\.[\dx]|self\.|np\.|torch\.)"
_CALL_OR_PATH = r"\(\)|:[/~]"
_DOMAIN = re.compile(rf"@(?<!\s@)(?!{_CODE})(?>((?:{_LABEL}\.){{1,8}}({_ENDING})))(?!{_CALL_OR_PATH})")
# Read from the @ backwards. An apostrophe belongs to a name (o'brien) unless it opens a string (b'...').
_NAME = re.compile(
    rf"(?:[{_ALNUM}_+%-]++|\.(?!\.)|(?<=[{_LETTER}])'(?![bfruNE]{{1,2}}(?![{_LETTER}]))(?=[{_LETTER}]))++"
)
_FILE_TYPES = "png jpg jpeg gif svg webp avif ico js mjs cjs ts tsx css json yml yaml htm html txt tgz gz"
_NOT_AN_ENDING = {*_FILE_TYPES.split(), "service", "socket", "timer"}
_MESSAGE_ID = re.compile(r"(?i)(?:message-id|in-reply-to|references): <\Z")
_ALGORITHM = re.compile(r"(?:\w+-[\w-]+|zlib)@(?:openssh\.com|libssh\.org)|\w+-(?:cbc|ctr|gcm)@")  # of SSH
_SHELL_LOGIN = re.compile(r"(?:ssh|sftp)(?: -\w(?: \S+)?){0,3} \Z")
_URL_USER = re.compile(r"(?:://[\w%.-]*:[$%]?|ssh://)\Z")

_OPEN, _CLOSE = r" ?[\[({<] ?", r" ?[\])}>] ?"
_AT = rf"{_OPEN}(?:at|@){_CLOSE}| (?:at|@) "
_DOT = rf"{_OPEN}(?:dot|\.){_CLOSE}| (?:dot|\.) "
JOINT = f"(?i:{_AT}|{_DOT})"
"""What may stand for the @ or a dot."""

_SPELLED = Locator(rf"(?i){_OPEN}(?:at|@){_CLOSE}| @ |(?-i: AT )|(?:@| at )[a-z0-9.-]+(?:{_DOT})")
_SPELLED_DOT = re.compile(_DOT, re.IGNORECASE)
_SPELLED_DOMAIN = re.compile(rf"(?i)({_AT}|@)((?:{_LABEL}(?:{_DOT}|\.)){{1,8}}{_ENDING})")
_SPELLED_NAME = re.compile(rf"(?i)(?<![{_ALNUM}])(?:[{_ALNUM}][{_ALNUM}_+.-]*+(?:{_DOT}))*[{_ALNUM}][{_ALNUM}_+.-]*+\Z")
# Bare words also make sentences ("look at the dot product"), so they need a well-known ending.
_LIKELY_DOMAIN = re.compile(
    r"(?!(?:the|an?|this|that|each|every|one)\.).*\.(?:com|org|net|edu|gov|mil|info|biz|io|co|ai|dev|app|test|example"
    r"|uk|de|fr|es|nl|ch|se|dk|fi|pl|cz|ru|ua|eu|ca|au|nz|jp|cn|kr|br|mx|za|ie|pt)"
)


def _plain(text: str, data: bytes) -> Iterator[Span]:
    floor, has_urls = 0, "://" in text
    for domain in _DOMAIN.finditer(text):
        at, end = domain.span()
        backwards = _NAME.match(text[at - _MAX_NAME if at - _MAX_NAME > floor else floor : at][::-1])
        name = backwards and backwards[0][::-1].lstrip("._+%-")
        if not name or name == "git" or domain[2].lower() in _NOT_AN_ENDING:
            continue
        start = at - len(name)
        if _ALGORITHM.match(text, start) or _SHELL_LOGIN.search(text, max(0, start - 48), start):
            continue
        if has_urls and "://" in (before := text[max(0, start - 160) : start]) and _URL_USER.search(before):
            continue
        if text[start - 1 : start] == "<" and _MESSAGE_ID.search(text, max(0, start - 16), start):
            continue
        floor, address = end, text[start:end]
        yield Span(start, end, "email", (address if address.isascii() else fold(f"{name}@{domain[1].lower()}")).lower())


def _spelled(text: str, data: bytes) -> Iterator[Span]:
    floor = 0
    for at, _ in _SPELLED.spans(data):
        domain = _SPELLED_DOMAIN.match(text, at) if at >= floor else None
        if not domain:
            continue
        host = _SPELLED_DOT.sub(".", domain[2]).lower()
        bracketed = any(bracket in domain[0] for bracket in "[({<")
        if not bracketed and not _LIKELY_DOMAIN.fullmatch(host):
            continue
        name = _SPELLED_NAME.search(text, max(floor, at - _MAX_NAME), at)
        if not name or (domain[1] == " AT " and name[0].isupper() and host == domain[2].lower()):
            continue
        floor = domain.end()
        yield Span(name.start(), floor, "email", f"{_SPELLED_DOT.sub('.', name[0]).lower()}@{host}")


FINDERS = (Finder(r"[^ \n]@[A-Za-z0-9?]", _plain), Finder(_SPELLED.pattern, _spelled))
