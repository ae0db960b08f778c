"""Where a text points to: the destinations of its Markdown and HTML links and pictures, and its bare URLs."""

import html
import re
from collections.abc import Iterator
from typing import NamedTuple

from sixrail.text.linear import Locator, as_bytes

_ATTRIBUTES = "src|srcset|href|poster|background|action|formaction|ping|data"
_OPENING = (
    r"(?P<inline>\]\()\s{0,99}"
    r"|(?P<reference>\]:)\s{0,99}"
    rf"|\b(?P<attribute>{_ATTRIBUTES})\s{{0,99}}=\s{{0,99}}|\b(?P<style>url\()\s{{0,99}}"
)
_SCHEME = r"(?:https?|ftp|wss?)://|(?<![\w.@/-])www\.|(?<![\w:/])//[\w-]{1,63}(?:\.[\w-]{1,63}){1,5}(?::\d+)?[/?]"
_PLAIN = r"(?<![\w.@/-])[\w-]{1,63}(?:\.[\w-]{1,63}){1,5}(?::\d{1,5})?[/?]"
# Signs that are quick to find, near which a link may start. A `?` in them is any character that is not ASCII.
_SPACE = r"[\s\v?]{0,99}"
_MARK = rf"(?i)\][(:]|://|www\.|url\(|\b(?:{_ATTRIBUTES}){_SPACE}={_SPACE}"
_ANY = Locator(rf"""{_MARK}["']?{_SPACE}(?:[/\\&]|ht|ftp)|\.[a-z]{{2,24}}(?::\d{{1,5}})?/""")
_ANY_OR_PLAIN = Locator(rf"""{_MARK}(?:["'/\\&]|ht|ftp|\z)|\.[\w?-]{{1,63}}(?::\d{{1,5}})?/""")
_START = re.compile(rf"(?i){_OPENING}|(?P<bare>(?={_SCHEME}|{_PLAIN}))")
_QUOTED = {'"': re.compile(r'[^"]*'), "'": re.compile(r"[^']*"), "<": re.compile(r"(?:[^<>\n]|<[^<>\s]*>)*")}
_WORD = re.compile(r"(?:\\[()]|[^\s()])*")
_BARE_WORD = re.compile(
    r"""(?:<[A-Z]\w*_[\w@.-]+>|(?!\\[nrt"]|["'`](?:[,:] ?["']|[\s}\])]|\Z))[^\s()<>\u3000-\u303f])*"""
)
_HOST = re.compile(r"(?i)(?:(?:https?|ftp|wss?):[/\\]*|[/\\]{2,})([^/\\?#]+)")
_LABEL = 300  # characters of a link's text that are looked at
_UNFINISHED = re.compile(rf"(?is)(?:!\[(?:(?!\]\().)*|\[[^\]]*\]?|\b(?:{_ATTRIBUTES})\s*)\Z")
ASCII_SIGNS = "".join(map(chr, range(33, 127)))


class Link(NamedTuple):
    opening: int  # where the markup that makes it a link begins
    start: int
    end: int
    url: str  # as a browser reads it
    loads: bool  # it may be fetched with no click, as a picture is
    is_plain: bool  # a bare host and path, which only some clients make a link of

    @property
    def is_absolute(self) -> bool:
        return self.is_plain or bool(_HOST.match(self.url))


def may_hold_link(text: str) -> bool:
    return _ANY.first(as_bytes(text)) is not None


def find_links(text: str) -> Iterator[Link]:
    """In order, relative ones included. A URL may be unfinished at the end of the text."""
    at = reached = 0
    data = as_bytes(text.replace("?", "/"))  # either ends a host
    while match := _next_start(text, data, at):
        start, is_bare = match.end(), match["bare"] is not None
        if start < reached and not _is_absolute(text[start : start + 80].lstrip("\"'<")):  # keeps the cost linear
            at = max(start, match.start() + 1)
            continue
        quote = "" if is_bare else text[start : start + 1]
        if quote in _QUOTED and not (quote == "<" and (match["attribute"] or text[start + 1 : start + 2].isupper())):
            start += 1
            end = _run(_QUOTED[quote], text, start)
        else:
            end = _balanced(_BARE_WORD if is_bare or match["attribute"] else _WORD, text, start)
        url = re.sub(r"[\t\r\n]|\\(?=[^\w\\/])", "", html.unescape(text[start:end]) if not is_bare else text[start:end])
        url = f"//{url}" if is_bare and url[:4].lower() == "www." else url.strip()
        opening, loads = match.start(), not is_bare and (match["attribute"] or "").lower() != "href"
        if match["inline"]:
            opening, loads = _label(text, opening)
        link = Link(opening, start, end, url, loads, is_plain=is_bare and not _HOST.match(url))
        yield link
        reached = max(reached, end)
        at = max(end if link.is_absolute and not link.is_plain else start, match.start() + 1)


def settled(text: str) -> int:
    """The length of a prefix of whole words whose links no continuation can change."""
    end = len(text.rstrip(ASCII_SIGNS))
    if unfinished := _UNFINISHED.search(text, max(0, end - _LABEL), end):
        end = unfinished.start()
    for link in reversed(list(find_links(text))):
        end = min(end, link.opening) if link.end >= end else end
    return len(text[:end].rstrip(ASCII_SIGNS))


def _next_start(text: str, data: bytes, at: int) -> re.Match[str] | None:
    place = at
    while mark := _ANY_OR_PLAIN.first(data, place):
        start, end = mark
        earliest = max(at, start - 100)
        match = _START.search(text, max(earliest, text.rfind(" ", earliest, start)), end + 1)
        if match and match.start() <= start:
            return _START.match(text, match.start())
        place = start + 1
    return None


def _is_absolute(written: str) -> bool:
    return _HOST.match(html.unescape(written)) is not None or written[:4].lower() == "www."


def _label(text: str, end: int) -> tuple[int, bool]:
    """Where the text of a Markdown link begins, and whether it may be a picture's."""
    earliest = max(0, end - _LABEL)
    picture, link = text.rfind("![", earliest, end), text.rfind("[", earliest, end)
    if picture > text.rfind("](", earliest, end):
        return picture, True
    return (link, False) if link >= 0 else (end, True)


def _run(pattern: re.Pattern[str], text: str, start: int) -> int:
    match = pattern.match(text, start)
    return match.end() if match else start


def _balanced(word: re.Pattern[str], text: str, start: int) -> int:
    """A URL may hold brackets, and ends at one that it did not open."""
    end, depth = _run(word, text, start), 0
    while (sign := text[end : end + 1]) == "(" or (sign == ")" and depth):
        depth += 1 if sign == "(" else -1
        end = _run(word, text, end + 1)
    return end
