"""The connection to the model's provider."""

from collections.abc import AsyncIterable, AsyncIterator, Mapping
from contextlib import asynccontextmanager
from urllib.parse import urlsplit
from urllib.request import getproxies, proxy_bypass

import aiohttp
from starlette.datastructures import Headers

from sixrail_adapters.chat.wire import ApiError
from sixrail_adapters.gateway.gate import has_key, log
from sixrail_adapters.gateway.settings import Settings, is_loopback

_CONNECT_SECONDS = 10
_IDLE_SECONDS = 4  # under the 5 after which many servers close a connection, so that none is reused as it closes
_ACCOUNT_HEADERS = ("authorization", "openai-organization", "openai-project")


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
        self, route: str, caller: Headers, body: bytes | None = None
    ) -> AsyncIterator[tuple[int, Mapping[str, str], AsyncIterable[bytes]]]:
        method, url, headers = "GET" if body is None else "POST", self._settings.url(route), self._headers(caller)
        try:
            async with self._client.request(method, url, data=body, headers=headers, allow_redirects=False) as reply:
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

    def _headers(self, caller: Headers) -> dict[str, str]:
        """With no key of its own, the gateway passes on the client's. No other header goes on: none is checked."""
        keys, headers = self._settings.keys, {"content-type": "application/json", "user-agent": "sixrail"}
        if keys.upstream:
            headers["authorization"] = f"Bearer {keys.upstream}"
        elif not keys.client and not has_key(caller, keys.admin):
            headers |= {name: caller[name] for name in _ACCOUNT_HEADERS if name in caller}
        return headers
