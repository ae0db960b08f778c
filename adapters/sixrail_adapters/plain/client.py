"""Guard an `openai` client at its transport, which `create`, `parse`, `stream` and raw responses all use."""

import re
from collections.abc import AsyncGenerator, AsyncIterator, Generator, Iterator
from contextlib import asynccontextmanager, contextmanager
from typing import Any, TypeVar

import httpx2
from openai import AsyncOpenAI, OpenAI

from sixrail import Guard, Session
from sixrail_adapters.chat.exchange import Exchange, new_exchange
from sixrail_adapters.chat.relay import arelay, relay
from sixrail_adapters.chat.wire import UNGUARDED_ROUTE, ApiError
from sixrail_adapters.plain.current import current_session

Client = TypeVar("Client", OpenAI, AsyncOpenAI)

_MODELS = re.compile(r"/models(?:/[^/]+)?$")


def guard_openai(client: Client, guard: Guard | Session) -> Client:
    """A copy of the client whose chat completions are guarded, and whose other routes are refused.

    Given a guard, it uses the session of `use_session`; outside one, each request's messages are the whole state.
    """
    inner: Any = client._client
    if isinstance(client, AsyncOpenAI):
        return client.copy(http_client=httpx2.AsyncClient(transport=_AsyncTransport(inner, guard)))
    return client.copy(http_client=httpx2.Client(transport=_Transport(inner, guard)))


class _Guarded:
    def __init__(self, inner: Any, guard: Guard | Session) -> None:
        self._inner, self._guard = inner, guard

    def _exchange(self, request: httpx2.Request, body: bytes) -> Exchange | None:
        if request.method != "POST" or not request.url.path.endswith("/chat/completions"):
            return None
        if isinstance(self._guard, Session):
            return new_exchange(self._guard.guard, self._guard, body)
        session = current_session.get()
        return new_exchange(session.guard if session else self._guard, session, body)

    def _refusal(self, request: httpx2.Request) -> httpx2.Response | None:
        guard = self._guard.guard if isinstance(self._guard, Session) else self._guard
        if guard.engine.shadow or (request.method == "GET" and _MODELS.search(request.url.path)):
            return None
        return httpx2.Response(404, json=ApiError(404, "unguarded_route", UNGUARDED_ROUTE).body)

    def _build(self, request: httpx2.Request, body: bytes) -> httpx2.Request:
        headers = httpx2.Headers(self._inner.headers)
        headers.update(request.headers)
        headers.pop("content-length", None)
        return httpx2.Request(request.method, request.url, headers=headers, content=body, extensions=request.extensions)


class _Transport(_Guarded, httpx2.BaseTransport):
    def handle_request(self, request: httpx2.Request) -> httpx2.Response:
        @contextmanager
        def send(body: bytes) -> Iterator[Any]:
            response = self._inner.send(self._build(request, body), stream=True)
            try:
                yield response.status_code, response.headers, response.iter_bytes()
            finally:
                response.close()

        exchange = self._exchange(request, request.read())
        if exchange is None:
            return self._refusal(request) or self._inner.send(request, stream=True)
        pieces = relay(exchange, send)
        body = _Body(next(pieces), pieces)
        return httpx2.Response(exchange.status, headers=exchange.headers, stream=body)

    def close(self) -> None:
        self._inner.close()


class _AsyncTransport(_Guarded, httpx2.AsyncBaseTransport):
    async def handle_async_request(self, request: httpx2.Request) -> httpx2.Response:
        @asynccontextmanager
        async def send(body: bytes) -> AsyncIterator[Any]:
            response = await self._inner.send(self._build(request, body), stream=True)
            try:
                yield response.status_code, response.headers, response.aiter_bytes()
            finally:
                await response.aclose()

        exchange = self._exchange(request, await request.aread())
        if exchange is None:
            return self._refusal(request) or await self._inner.send(request, stream=True)
        pieces = arelay(exchange, send)
        body = _AsyncBody(await anext(pieces), pieces)
        return httpx2.Response(exchange.status, headers=exchange.headers, stream=body)

    async def aclose(self) -> None:
        await self._inner.aclose()


class _Body(httpx2.SyncByteStream):
    def __init__(self, first: bytes, rest: Generator[bytes, None, None]) -> None:
        self._first, self._rest = first, rest

    def __iter__(self) -> Iterator[bytes]:
        yield self._first
        yield from self._rest

    def close(self) -> None:
        self._rest.close()


class _AsyncBody(httpx2.AsyncByteStream):
    def __init__(self, first: bytes, rest: AsyncGenerator[bytes, None]) -> None:
        self._first, self._rest = first, rest

    async def __aiter__(self) -> AsyncIterator[bytes]:
        yield self._first
        async for piece in self._rest:
            yield piece

    async def aclose(self) -> None:
        await self._rest.aclose()
