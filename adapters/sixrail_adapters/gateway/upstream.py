"""The connection to the model's provider."""

import re
from collections.abc import AsyncIterable, AsyncIterator, Mapping
from contextlib import asynccontextmanager
from urllib.parse import urlsplit
from urllib.request import getproxies, proxy_bypass

import aiohttp
from starlette.datastructures import Headers
from starlette.requests import Request

from sixrail_adapters.gateway.gate import has_key, is_anthropics, log
from sixrail_adapters.gateway.settings import Settings, is_loopback
from sixrail_adapters.wires.errors import ApiError

_CONNECT_SECONDS = 10
_IDLE_SECONDS = 4  # under the 5 after which many servers close a connection, so that none is reused as it closes
_KEY_HEADERS = ("authorization", "x-api-key", "api-key")
_ACCOUNT_HEADERS = (*_KEY_HEADERS, "openai-organization", "openai-project", "anthropic-workspace-id")
_OWN = re.compile(r"anthropic-(?:version|beta|dangerous-[a-z-]+)|user-agent|x-app|x-(?:stainless|claude-code)-[a-z-]+")
_PLAIN = re.compile(r"[\w .,;:/()=+-]{0,4000}", re.ASCII)
_QUERY = re.compile(r"api-version=(?:v1|preview|\d{4}-\d\d-\d\d(?:-preview)?)|beta=true|limit=\d{1,4}")


class Upstream:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        url = urlsplit(settings.upstream)
        is_direct = is_loopback(url.hostname) or proxy_bypass(url.hostname or "")
        self._proxy = None if is_direct else getproxies().get(url.scheme)

    @asynccontextmanager
    async def connected(self) -> AsyncIterator[None]:
        async with aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(limit=0, keepalive_timeout=_IDLE_SECONDS),
            timeout=aiohttp.ClientTimeout(connect=_CONNECT_SECONDS, sock_read=self._settings.timeout),
            cookie_jar=aiohttp.DummyCookieJar(),  # one client's cookie must not travel with another's request
            proxy=self._proxy,
        ) as self._client:
            yield

    @asynccontextmanager
    async def send(
        self, route: str, caller: Request, body: bytes, *, is_verbatim: bool = False
    ) -> AsyncIterator[tuple[int, Mapping[str, str], AsyncIterable[bytes]]]:
        """Of the caller's query and headers, only those that pick an API's version go on, since none is checked."""
        query, anthropic = caller.scope["query_string"].decode("latin-1"), is_anthropics(caller.scope)
        query = query if is_verbatim else "&".join(filter(_QUERY.fullmatch, query.split("&")))
        url = self._settings.url(route, query, anthropic=anthropic)
        headers = self._headers(route, caller.headers, anthropic)
        if is_verbatim:
            headers["content-type"] = caller.headers.get("content-type", "application/json")
        sending = self._client.request(caller.method, url, data=body or None, headers=headers, allow_redirects=False)
        try:
            async with sending as reply:
                yield reply.status, reply.headers, reply.content.iter_any() if reply.ok else self._error(reply)
        except TimeoutError:
            log.warning("The upstream timed out.")
            raise ApiError(504, "upstream_timeout", "The upstream did not answer in time.") from None
        except aiohttp.ClientError as error:
            message = f"The connection to the upstream failed ({type(error).__name__})."
            log.warning(message)
            raise ApiError(502, "upstream_unreachable", message) from None

    async def _error(self, reply: aiohttp.ClientResponse) -> AsyncIterator[bytes]:
        """A provider may quote the key that it refuses, which the client must not learn."""
        body, key = await reply.read(), self._settings.keys.upstream
        yield body.replace(key.encode(), b"SIXRAIL_UPSTREAM_KEY") if key else body

    def _headers(self, route: str, caller: Headers, anthropic: bool) -> dict[str, str]:
        """With no key of its own, the gateway passes on the client's."""
        keys, headers = self._settings.keys, {"content-type": "application/json", "user-agent": "sixrail"}
        if anthropic:
            headers |= {name: text for name, text in caller.items() if _OWN.fullmatch(name) and _PLAIN.fullmatch(text)}
        if keys.upstream and (anthropic or route.startswith("openai/")):
            headers["x-api-key" if anthropic else "api-key"] = keys.upstream
        elif keys.upstream:
            headers["authorization"] = f"Bearer {keys.upstream}"
        elif not keys.client and not has_key(caller, keys.admin):
            headers |= {name: caller[name] for name in _ACCOUNT_HEADERS if name in caller}
        return headers
