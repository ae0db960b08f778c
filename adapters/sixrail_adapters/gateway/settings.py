"""What a gateway is started with."""

import ipaddress
import os
import re
from dataclasses import dataclass, field
from urllib.parse import parse_qsl, urlencode, urlsplit

from sixrail import SixrailError

MAX_BODY = 16 * 2**20  # bytes


@dataclass(frozen=True)
class Keys:
    client: str | None = field(default=None, repr=False)
    admin: str | None = field(default=None, repr=False)
    upstream: str | None = field(default=None, repr=False)

    def __post_init__(self) -> None:
        if self.admin and self.admin == self.client:
            raise SixrailError("SIXRAIL_ADMIN_KEY must differ from SIXRAIL_API_KEY, or an agent could approve itself.")
        if not all(key.isascii() and key.isprintable() for key in (self.client, self.admin, self.upstream) if key):
            raise SixrailError("A key goes in an HTTP header, so it must be printable ASCII.")

    @classmethod
    def from_environment(cls) -> "Keys":
        names = ("SIXRAIL_API_KEY", "SIXRAIL_ADMIN_KEY", "SIXRAIL_UPSTREAM_KEY")
        return cls(*(os.environ.get(name, "").strip() or None for name in names))


@dataclass(frozen=True)
class Settings:
    upstream: str = field(repr=False)
    keys: Keys = field(default_factory=Keys)
    timeout: float = 600  # seconds for which the upstream may be silent
    max_body: int = MAX_BODY
    lane: str | None = None  # the socket of the process that takes very large requests

    def __post_init__(self) -> None:
        try:
            parts = urlsplit(self.upstream)
            is_valid = parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
        except ValueError:
            is_valid = False
        if not is_valid:
            raise SixrailError("The upstream must be an http or https URL, such as https://api.openai.com/v1.")
        if parts.username:
            raise SixrailError("Give the upstream's key in SIXRAIL_UPSTREAM_KEY, not in its URL.")

    def url(self, route: str, query: str = "", *, anthropic: bool = False) -> str:
        """The upstream is a base URL, as its own client takes it. One with no path gets /v1.

        Azure's routes, which begin with `openai/`, go to the same path on its host.
        """
        parts = urlsplit(self.upstream)
        base = (parts.path.rstrip("/") or "/v1").removesuffix("/chat/completions")
        if route.startswith("openai/"):
            base = re.sub(r"(?:/openai(?:/deployments/[^/]+)?)?(?:/v1)?$", "", base)
        elif anthropic and not base.endswith("/v1"):
            base += "/v1"
        if query:
            query = urlencode(dict(parse_qsl(parts.query)) | dict(parse_qsl(query)))
        return parts._replace(path=f"{base}/{route}", query=query or parts.query).geturl()


def is_loopback(host: str | None) -> bool:
    try:
        return host == "localhost" or ipaddress.ip_address(host or "").is_loopback
    except ValueError:
        return False
