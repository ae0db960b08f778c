"""Find the email addresses, links, accounts and phone numbers in a text, in the form in which they are compared."""

import re
from collections.abc import Callable
from functools import cache, lru_cache
from typing import Any, Literal, NamedTuple
from urllib.parse import unquote

from sixrail.text.names import vocabulary
from sixrail.text.targets import host_of, lower, normalise_recipients

_TOKEN = re.compile(r"[^\s<>()\[\]{}\"'`,;|*\u2018-\u201f\u3000-\ud7ff\uff00-\uff0f\uff1a-\uff20]{4,}")
_INNER_DOT = re.compile(r"\.\w")
_EMAIL = re.compile(r"(?<![\w.+-])[\w.+-]+@[\w-]+(?:\.[\w-]+)+")
_URL = re.compile(r"(?i)(?:https?|ftp|wss?)://.+|(?<![a-z0-9.-])www\..+")
_BARE_URL = re.compile(r"(?:[\w-]+\.)+([A-Za-z]{2,24})(?::\d+)?([/?].*)?|\d{1,3}(?:\.\d{1,3}){3}(?::\d+)?(?:/.*)?")
_RUN_ON = re.compile(r"(?<=[a-z]{2})[.!?][A-Z][A-Za-z]*$")  # the next sentence, with no space before it
FILE_ENDINGS = vocabulary("""txt md rst pdf doc docx xls xlsx ppt pptx csv tsv json yaml yml toml xml html htm css js
    jsx ts tsx py pyc rb go rs java c h cpp sh log ini cfg conf env lock zip gz tar png jpg jpeg gif svg mp3 mp4 sql
    db""")
_NUMBER = re.compile(
    r"(?<![A-Za-z0-9_.+-])(?:(?P<account>[A-Za-z]{2}\d\d(?:[A-Za-z0-9]{10,32}|\d{6,9}"
    r"|(?: [A-Z0-9]{4}){2,8}(?: [A-Z0-9]{1,3})?)|0x[0-9a-fA-F]{20,64})"
    r"|\+?\(?\d(?:[ ().-]{0,2}\d){6,19})(?![A-Za-z0-9_]|:\d)"
)
_DATE_OR_AMOUNT = re.compile(r"\d{4}-\d\d-\d\d.*|\d+\.\d\d?|\d{1,3}(?:\.\d{1,3}){3}")
_IP_ADDRESS = re.compile(r"[\d.]+|\[.*\]")
_FEWEST_DIGITS = 7
_PHONE_DIGITS = 10  # the ending that the national and international spellings share


class Address(NamedTuple):
    kind: Literal["email", "link", "number"]
    key: str  # for a link, without its scheme or `www.`

    @property
    def host(self) -> str:
        """A link's host or an email address's domain."""
        return self.key.partition("/")[0].partition("?")[0] if self.kind == "link" else self.key.partition("@")[2]

    @property
    def site(self) -> str:
        """The registered domain of that host. A number has none."""
        return site_of(self.host) if self.host else ""


@lru_cache(maxsize=4096)
def site_of(url: str) -> str:
    """The registered domain of a URL or host: `shop.co.uk` for `www.shop.co.uk/a`, and `ana.github.io` for itself."""
    host = host_of(url)
    if host.count(".") < 2 or _IP_ADDRESS.fullmatch(host):
        return host
    parts = _suffix_list()(host)
    return (parts.top_domain_under_public_suffix or host) if parts.suffix else ".".join(host.split(".")[-2:])


@cache
def _suffix_list() -> Callable[[str], Any]:
    """The public suffix list that comes with tldextract. It is slow to import, and nothing is fetched."""
    from tldextract import TLDExtract

    return TLDExtract(cache_dir=None, suffix_list_urls=(), include_psl_private_domains=True)


def find_addresses(text: str) -> list[Address]:
    """Every address in a text, in linear time."""
    found: list[Address] = []
    if "." not in text and "://" not in text and (len(text) < _FEWEST_DIGITS or text.isalpha()):
        return found
    if "://" in text or _INNER_DOT.search(text):
        for chunk in [each for each in text.split() if "." in each or ":" in each]:
            for token in _TOKEN.findall(chunk) if "." in chunk[:-1] or "://" in chunk else ():
                found += _in_token(token.rstrip(".:!?"))
    digits = len(data := text.encode(errors="replace")) - len(data.translate(None, b"0123456789"))
    for match in _NUMBER.finditer(text) if digits >= _FEWEST_DIGITS else ():
        if match["account"]:
            found.append(Address("number", match[0].replace(" ", "").lower()))
        elif not _DATE_OR_AMOUNT.fullmatch(match[0]):
            number = re.sub(r"\D", "", match[0])
            found.append(Address("number", number if len(number) > 13 else number[-_PHONE_DIGITS:]))
    return found


def find_emails(text: str) -> list[Address]:
    """The email addresses alone, which is far quicker in a text full of links or numbers."""
    chunks = [each for each in text.split() if "@" in each] if "@" in text else []
    return [address for chunk in chunks for address in find_addresses(chunk) if address.kind == "email"]


def link_address(url: str) -> Address:
    """A URL in the form that leaves out what a model adds or drops as it copies one."""
    rest = re.sub(r"^(?:[A-Za-z][\w+.-]{0,30}:/+)?[^/\\?#]*", "", url.strip(), count=1).partition("#")[0]
    return Address("link", host_of(url).removeprefix("www.") + lower(unquote(rest)).rstrip("/."))


def _in_token(token: str) -> list[Address]:
    if len(token) < 300 and not token.islower() and (run_on := _RUN_ON.search(token)):
        return [*_whole_token(token[: run_on.start()]), *_whole_token(token)]
    return _whole_token(token)


def _whole_token(token: str) -> list[Address]:
    if ("://" in token or "www." in token.lower()) and (url := _URL.search(token)):
        return [link_address(url[0])]
    if "@" in token:
        return [Address("email", normalise_recipients(each)[0]) for each in _EMAIL.findall(token)]
    token = re.sub(r"^[A-Za-z_]{1,20}[:=]", "", token)
    bare = _BARE_URL.fullmatch(token)
    if bare and (bare[2] or (bare[1] or "").lower() not in FILE_ENDINGS):
        return [link_address(token)]
    return []
