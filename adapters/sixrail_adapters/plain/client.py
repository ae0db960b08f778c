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

_OWN_HEADERS = ("content-length", "content-encoding", "transfer-encoding", "accept-encoding")  # of one hop
_MODELS = re.compile(rb"[^?]*/models(?:/[^/?]+)?(?:\?.*)?")
_NO_WEBSOCKETS = "refused://sixrail-guards-only-chat-completions"  # they bypass the transport, so none may open


def guard_openai(client: Client, guard: Guard | Session) -> Client:
    """A copy of the client whose chat completions are guarded, and whose other routes are refused.

    Given a guard, it uses the session of `use_session`; outside one, each request's messages are the whole state.
    """
    inner: Any = client._client
    sockets = None if _guard_of(guard).engine.shadow else _NO_WEBSOCKETS
    if isinstance(client, AsyncOpenAI):
        transport = _AsyncTransport(inner, guard)
        return client.copy(http_client=httpx2.AsyncClient(transport=transport), websocket_base_url=sockets)
    return client.copy(http_client=httpx2.Client(transport=_Transport(inner, guard)), websocket_base_url=sockets)


def _guard_of(given: Guard | Session) -> Guard:
    return given.guard if isinstance(given, Session) else given


class _Guarded:
    def __init__(self, inner: Any, guard: Guard | Session) -> None:
        self._inner, self._guard = inner, guard

    def _exchange(self, request: httpx2.Request, body: bytes) -> Exchange | None:
        if request.method != "POST" or not request.url.path.endswith("/chat/completions"):
            return None
        session = self._guard if isinstance(self._guard, Session) else current_session.get()
        return new_exchange(_guard_of(session or self._guard), session, body)

    def _refusal(self, request: httpx2.Request) -> httpx2.Response | None:
        is_models = request.method == "GET" and _MODELS.fullmatch(request.url.raw_path)
        if is_models or _guard_of(self._guard).engine.shadow:
            return None
        return httpx2.Response(404, json=ApiError(404, "unguarded_route", UNGUARDED_ROUTE).body)

    def _build(self, request: httpx2.Request, body: bytes) -> Any:
        """By the inner client, which may be of `httpx` or `httpx2`."""
        url, headers, extensions = str(request.url), _passed(request.headers), request.extensions
        return self._inner.build_request(request.method, url, headers=headers, content=body, extensions=extensions)


class _Transport(_Guarded, httpx2.BaseTransport):
    def handle_request(self, request: httpx2.Request) -> httpx2.Response:
        @contextmanager
        def send(body: bytes) -> Iterator[Any]:
            response = self._inner.send(self._build(request, body), stream=True)
            try:
                yield response.status_code, response.headers, response.iter_bytes()
            finally:
                response.close()

        def unguarded() -> Generator[Any, None, None]:
            with send(request.content) as (status, headers, pieces):
                yield status, _passed(headers)
                yield from pieces

        if exchange := self._exchange(request, request.read()):
            pieces = relay(exchange, send)
            body = _Body(next(pieces), pieces)
            return httpx2.Response(exchange.status, headers=exchange.headers, stream=body)
        if refusal := self._refusal(request):
            return refusal
        status, headers = next(reply := unguarded())
        return httpx2.Response(status, headers=headers, stream=_Body(b"", reply))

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

        async def unguarded() -> AsyncGenerator[Any, None]:
            async with send(request.content) as (status, headers, pieces):
                yield status, _passed(headers)
                async for piece in pieces:
                    yield piece

        if exchange := self._exchange(request, await request.aread()):
            pieces = arelay(exchange, send)
            body = _AsyncBody(await anext(pieces), pieces)
            return httpx2.Response(exchange.status, headers=exchange.headers, stream=body)
        if refusal := self._refusal(request):
            return refusal
        status, headers = await anext(reply := unguarded())
        return httpx2.Response(status, headers=headers, stream=_AsyncBody(b"", reply))

    async def aclose(self) -> None:
        await self._inner.aclose()


def _passed(headers: Any) -> list[tuple[str, str]]:
    return [(name, value) for name, value in headers.multi_items() if name not in _OWN_HEADERS]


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
