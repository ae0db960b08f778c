"""Which hosts are not on the public internet, and which parties are the organisation's. No name is looked up."""

import socket
from ipaddress import IPv4Address, IPv6Address, ip_address

from sixrail.model.settings import matches
from sixrail.policy.provenance import Organisation
from sixrail.text.targets import host_of, normalise_recipients

_PRIVATE_ENDINGS = (".localhost", ".local", ".internal", ".lan", ".home.arpa")


def is_loopback(host: str) -> bool:
    number = _ip(host)
    return number.is_loopback or number.is_unspecified if number else host.rpartition(".")[2] == "localhost"


def is_private(host: str) -> bool:
    """This machine, a private network, or a name that only such a network can resolve."""
    number = _ip(host)
    return not number.is_global if number else "." not in host or host.endswith(_PRIVATE_ENDINGS)


def owns(organisation: Organisation, party: str) -> bool:
    """Whether a host or a normalised recipient is the organisation's."""
    host = "." + party.rpartition("@")[2]
    if any(host.endswith("." + host_of(domain.lstrip("*.@"))) for domain in organisation.domains):
        return True
    return bool(organisation.addresses) and matches(party, normalise_recipients(organisation.addresses))


def _ip(host: str) -> IPv4Address | IPv6Address | None:
    """In any spelling that a client takes, such as `0x7f.1` or `2130706433`."""
    try:
        number = ip_address(host.strip("[]") if ":" in host else socket.inet_aton(host))
    except (OSError, ValueError):
        return None
    return getattr(number, "ipv4_mapped", None) or number
