"""An HTTP transport that sends each request through an exchange, and then through the client's own transport."""

import inspect
import re
import sys
from collections.abc import AsyncGenerator, AsyncIterator, Generator, Iterator
from contextlib import asynccontextmanager, contextmanager
from functools import cache
from typing import Any

from sixrail import Guard, Session
from sixrail_adapters.plain.current import current_session
from sixrail_adapters.wires.exchange import HOP_HEADERS, Caller, Exchange
from sixrail_adapters.wires.relay import arelay, relay
from sixrail_adapters.wires.routes import ANTHROPIC_ROUTES, OPENAI_ROUTES, Models, Unguarded

_MODELS = re.compile(rb"[^?]*/models(?:/[^/?]+)?(?:\?.*)?")


def guarded_http_client(inner: Any, guard: Guard | Session, is_anthropic: bool) -> Any:
    """A client of the same library as `inner`. An SDK brings `httpx` or `httpx2`, so neither is imported here."""
    packages = (kind.__module__.partition(".")[0] for kind in type(inner).__mro__)
    http = sys.modules[next(name for name in packages if name in ("httpx", "httpx2"))]
    if inspect.iscoroutinefunction(inner.send):
        transport = _subclass(_AsyncTransport, http.AsyncBaseTransport)(http, inner, guard, is_anthropic)
        return http.AsyncClient(transport=transport)
    return http.Client(transport=_subclass(_Transport, http.BaseTransport)(http, inner, guard, is_anthropic))


@cache
def _subclass(own: type, base: type) -> type:
    return type(own.__name__, (own, base), {})


class _Guarded:
    def __init__(self, http: Any, inner: Any, guard: Guard | Session, is_anthropic: bool) -> None:
        self._http, self._inner, self._guard, self._is_anthropic = http, inner, guard, is_anthropic

    def _exchange(self, request: Any, body: bytes) -> Exchange:
        given = self._guard if isinstance(self._guard, Session) else current_session.get() or self._guard
        caller = Caller(given.guard, given) if isinstance(given, Session) else Caller(given)
        for name, route in (ANTHROPIC_ROUTES if self._is_anthropic else OPENAI_ROUTES).items():
            if request.method == "POST" and request.url.path.endswith(f"/{name}"):
                return route(caller, body, is_anthropic=self._is_anthropic)
        is_models = request.method == "GET" and bool(_MODELS.fullmatch(request.url.raw_path))
        return (Models if is_models else Unguarded)(caller, body, is_anthropic=self._is_anthropic)

    def _build(self, request: Any, body: bytes) -> Any:
        headers = [(name, value) for name, value in request.headers.multi_items() if name not in HOP_HEADERS]
        options = {"headers": headers, "content": body, "extensions": request.extensions}
        return self._inner.build_request(request.method, str(request.url), **options)


class _Transport(_Guarded):
    def handle_request(self, request: Any) -> Any:
        @contextmanager
        def send(body: bytes) -> Iterator[Any]:
            response = self._inner.send(self._build(request, body), stream=True)
            try:
                yield response.status_code, response.headers, response.iter_bytes()
            finally:
                response.close()

        pieces = relay(exchange := self._exchange(request, request.read()), send)
        body = _subclass(_Body, self._http.SyncByteStream)(next(pieces), pieces)
        return self._http.Response(exchange.status, headers=exchange.headers, stream=body)

    def close(self) -> None:
        self._inner.close()


class _AsyncTransport(_Guarded):
    async def handle_async_request(self, request: Any) -> Any:
        @asynccontextmanager
        async def send(body: bytes) -> AsyncIterator[Any]:
            response = await self._inner.send(self._build(request, body), stream=True)
            try:
                yield response.status_code, response.headers, response.aiter_bytes()
            finally:
                await response.aclose()

        pieces = arelay(exchange := self._exchange(request, await request.aread()), send)
        body = _subclass(_AsyncBody, self._http.AsyncByteStream)(await anext(pieces), pieces)
        return self._http.Response(exchange.status, headers=exchange.headers, stream=body)

    async def aclose(self) -> None:
        await self._inner.aclose()


class _Body:
    def __init__(self, first: bytes, rest: Generator[bytes, None, None]) -> None:
        self._first, self._rest = first, rest

    def __iter__(self) -> Iterator[bytes]:
        yield self._first
        yield from self._rest

    def close(self) -> None:
        self._rest.close()


class _AsyncBody:
    def __init__(self, first: bytes, rest: AsyncGenerator[bytes, None]) -> None:
        self._first, self._rest = first, rest

    async def __aiter__(self) -> AsyncIterator[bytes]:
        yield self._first
        async for piece in self._rest:
            yield piece

    async def aclose(self) -> None:
        await self._rest.aclose()
