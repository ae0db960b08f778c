"""Which hosts are not on the public internet. Nothing here looks a name up."""

import socket
from ipaddress import IPv4Address, IPv6Address, ip_address

_PRIVATE_ENDINGS = (".localhost", ".local", ".internal", ".lan", ".home.arpa")


def is_loopback(host: str) -> bool:
    number = _ip(host)
    return number.is_loopback or number.is_unspecified if number else host.rpartition(".")[2] == "localhost"


def is_private(host: str) -> bool:
    """This machine, a private network, or a name that only such a network can resolve."""
    number = _ip(host)
    return not number.is_global if number else "." not in host or host.endswith(_PRIVATE_ENDINGS)


def _ip(host: str) -> IPv4Address | IPv6Address | None:
    """In any spelling that a client takes, such as `0x7f.1` or `2130706433`."""
    try:
        number = ip_address(host.strip("[]") if ":" in host else socket.inet_aton(host))
    except (OSError, ValueError):
        return None
    return getattr(number, "ipv4_mapped", None) or number
