"""Public IP addresses. The ranges kept for documentation count as public, as example.com does for email."""

import ipaddress
import re
from collections.abc import Iterator

from sixrail.detect.cues import lead_in
from sixrail.detect.spans import Finder, Span
from sixrail.text.linear import Locator, zeroed

_V4 = Locator(r"0(?:0*(?:\.|\[\.\])0){3,}0*")  # on `zeroed` bytes
_LOCAL_PREFIXES = (b"10.", b"127.", b"192.168.", b"0.", b"169.254.")
_VERSION = re.compile(
    r"(?:(?:version|\bver|\bv|release|build|firmware|kernel|driver|\brev|revision|section|clause|chapter|\boid|§)s?"
    r"""(?: is| to| of)?[\s"':=.(]{0,4}|[=~<>]= ?|\.so\.|\b(?:up|down)(?:grad|dat)\w+(?: \S+)? (?:from|to) )\Z"""
)
_PACKAGE = re.compile(r"""(?:(?<![^\s"])[a-z][a-z0-9]*(?:[_.-][a-z0-9]+)+(?: +|[@-]|": ")|[a-z] \(|(?m:^)\w+  +)\Z""")
_PRODUCT = re.compile(r"(?<![\w/.])[A-Z][A-Za-z]+/\Z")
_ADDRESS_CUE = re.compile(
    r"(?<![a-z])(?:ips?|ipv4|addr|address|host|server|dns|nameserver|resolver|gateway|proxy|client|peer|ping|ssh|curl"
    r"|connect\w*|(?:login|request|traffic)s? from|block\w*)(?![a-z])[^\n]{0,16}\Z|://\Z"
)
_WELL_KNOWN = {"1.1.1.1", "1.0.0.1", "8.8.8.8", "8.8.4.4", "9.9.9.9", "4.2.2.2", "1.2.3.4", "5.6.7.8"}

_GROUP = "[0-9A-Fa-f]{1,4}"
_V6 = Locator(rf"(?:{_GROUP}:){{7,}}{_GROUP}|[0-9A-Fa-f]{{3,4}}(?::{_GROUP}){{0,6}}::(?:{_GROUP}(?::{_GROUP}){{0,6}})?")
_V6_LONGEST = 45  # characters, with a port
_V6_DOCUMENTATION = ipaddress.IPv6Network("2001:db8::/32")


def _is_public(first: int, second: int, third: int) -> bool:
    return not (
        first in (0, 10, 127)
        or first >= 224
        or (first == 172 and 16 <= second < 32)
        or (first == 100 and 64 <= second < 128)
        or (first == 198 and second in (18, 19))
        or (first, second) in ((192, 168), (169, 254))
        or (first, second, third) == (192, 0, 0)
    )


def _v4(text: str, data: bytes) -> Iterator[Span]:
    for start, end in _V4.spans(zeroed(data)):
        if data.startswith(_LOCAL_PREFIXES, start) or end - start > 21:
            continue
        address = text[start:end].replace("[.]", ".")
        parts = address.split(".")
        octets = list(map(int, parts))
        if len(octets) != 4 or max(octets) > 255 or not _is_public(*octets[:3]):
            continue
        if data[start - 1 : start].isalpha() or data[end : end + 1].isalpha() or len(max(parts, key=len)) > 3:
            continue
        before = lead_in(text, start)
        if _VERSION.search(before[-24:]) or (before[-1:] == "/" and _PRODUCT.search(text[max(0, start - 24) : start])):
            continue
        canonical = ".".join(map(str, octets))
        like_a_version = octets[3] == 0 or max(octets) < 20 or canonical != address
        is_low = octets[0] < 30 and octets[1] < (40 if octets[2] < 120 else 20)
        like_a_version |= is_low and bool(_PACKAGE.search(before))
        if not like_a_version or address in _WELL_KNOWN or _ADDRESS_CUE.search(before):
            yield Span(start, end, "ip", canonical)


def _v6(text: str, data: bytes) -> Iterator[Span]:
    for start, end in _V6.spans(data):
        if end - start > _V6_LONGEST:
            continue
        groups = text[start:end].split(":")
        if data[start - 1 : start].isalnum() or data[end : end + 1].isalnum() or all(len(g) <= 2 for g in groups):
            continue
        if len(groups) == 9 and "" not in groups:  # a port follows
            end -= len(groups.pop()) + 1
        if not groups[-1] or (len(groups) < 6 and not re.fullmatch("[23]...", groups[0])):  # a network, or C++
            continue
        try:
            address = ipaddress.IPv6Address(text[start:end])
        except ValueError:
            continue
        if (address.is_global and not address.is_multicast) or address in _V6_DOCUMENTATION:
            yield Span(start, end, "ip", address.compressed)


FINDERS = (
    Finder(r"[0-9]\[?\.\]?[0-9]{1,3}\[?\.\]?[0-9]{1,3}\[?\.\]?[0-9]", _v4),
    Finder(rf"[0-9A-Fa-f]::[0-9A-Fa-f]|(?::{_GROUP}){{7}}", _v6),
)
