"""The routes that a provider's client calls."""

import asyncio
import re
from collections.abc import AsyncGenerator, Awaitable, Callable
from contextlib import aclosing
from functools import partial
from typing import Any
from urllib.parse import quote

from fastapi import APIRouter, Request, Response
from starlette.types import Receive, Scope, Send

from sixrail import Guard
from sixrail.conversation import TransientSession
from sixrail_adapters.gateway.gate import JsonResponse, is_anthropics
from sixrail_adapters.gateway.schemas import OPERATIONS, SECURITY
from sixrail_adapters.gateway.sessions import SESSION_HEADER, USER_HEADER, Sessions
from sixrail_adapters.gateway.upstream import Upstream
from sixrail_adapters.wires.errors import ApiError, bad_reply, unguarded_route, upstream_error
from sixrail_adapters.wires.events import parse_object
from sixrail_adapters.wires.exchange import Caller, Exchange, passed_headers
from sixrail_adapters.wires.relay import arelay
from sixrail_adapters.wires.routes import ANTHROPIC_ROUTES, OPENAI_ROUTES, Route, Unguarded

_AZURE = re.compile(r"(?:v1/|deployments/\w[\w.-]{0,63}/)?(.+)", re.ASCII)


def model_routes(guard: Guard, sessions: Sessions, upstream: Upstream) -> APIRouter:
    router = APIRouter(tags=["Models"])

    async def relayed(path: str, route: Route, request: Request) -> Response:
        headers = request.headers
        if SESSION_HEADER in headers:
            caller = Caller(guard, guard.session(headers[SESSION_HEADER]), admit=partial(sessions.for_client, headers))
        else:
            caller = Caller(guard, name=f"{sessions.caller(headers)} {headers.get(USER_HEADER, '')}")
        exchange = route(caller, await request.body())
        return _Relayed(exchange, arelay(exchange, partial(upstream.send, path, request)))

    def endpoint(path: str, route: Route) -> Callable[[Request], Awaitable[Response]]:
        async def guarded(request: Request) -> Response:
            return await relayed(path, route, request)

        return guarded

    for path, route in (OPENAI_ROUTES | ANTHROPIC_ROUTES).items():
        name = path.replace("/", "_")
        router.post(f"/v1/{path}", name=name, openapi_extra=OPERATIONS[path])(endpoint(path, route))

    @router.post("/openai/{path:path}", include_in_schema=False)
    async def azure(path: str, request: Request) -> Response:
        if (match := _AZURE.fullmatch(path)) and (route := OPENAI_ROUTES.get(match[1])):
            return await relayed(f"openai/{path}", route, request)
        return await _unguarded(guard, upstream, request)

    async def fetch(route: str, request: Request) -> Response:
        async with upstream.send(route, request) as (status, headers, pieces):
            data = b"".join([piece async for piece in pieces])
        if status >= 400:
            error = await asyncio.to_thread(upstream_error, TransientSession(guard, b"models"), status, data)
            return JsonResponse(error.body(anthropic=is_anthropics(request.scope)), status, passed_headers(headers))
        if status != 200 or (body := parse_object(data)) is None:
            raise bad_reply("is not a JSON object")
        return JsonResponse(body)

    @router.get("/openai/models", include_in_schema=False)
    @router.get("/openai/v1/models", include_in_schema=False)
    @router.get("/v1/models", openapi_extra=SECURITY)
    async def list_models(request: Request) -> Response:
        """The upstream's models."""
        return await fetch(_route_of(request), request)

    @router.get("/v1/models/{model:path}", openapi_extra=SECURITY)
    async def get_model(model: str, request: Request) -> Response:
        """One of the upstream's models."""
        masked = await asyncio.to_thread(TransientSession(guard, b"models").mask, model)
        if masked != model or {"", ".", ".."} & set(model.split("/")):
            raise ApiError(404, "model_not_found", "That is not the name of a model.")
        return await fetch(f"models/{quote(model, safe='')}", request)

    return router


def shadow_routes(guard: Guard, upstream: Upstream) -> APIRouter:
    """In shadow mode the provider's other routes go on too. These must come after all of the gateway's own."""

    async def other(request: Request) -> Response:
        return await _unguarded(guard, upstream, request)

    router = APIRouter(include_in_schema=False)
    for prefix in ("/v1", "/openai") if guard.policy.mode == "shadow" else ():
        router.api_route(prefix + "/{path:path}", methods=["GET", "POST", "PUT", "PATCH", "DELETE"])(other)
    return router


def _route_of(request: Request) -> str:
    return quote(request.scope["path"].removeprefix("/v1").lstrip("/"))


async def _unguarded(guard: Guard, upstream: Upstream, request: Request) -> Response:
    if {".", ".."} & set(request.scope["path"].split("/")):
        raise unguarded_route()
    exchange = Unguarded(Caller(guard), await request.body(), is_anthropic=is_anthropics(request.scope))
    return _Relayed(exchange, arelay(exchange, partial(upstream.send, _route_of(request), request, is_verbatim=True)))


class _Relayed(Response):
    """Sends an exchange's reply. A client that hangs up cancels it, which closes the upstream's connection too."""

    def __init__(self, exchange: Exchange, pieces: AsyncGenerator[bytes, None]) -> None:
        super().__init__()
        self._exchange, self._pieces = exchange, pieces

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        tasks: list[asyncio.Future[Any]] = [asyncio.ensure_future(self._send(send)), asyncio.ensure_future(receive())]
        try:
            await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
        finally:
            for task in tasks:
                task.cancel()
        if tasks[0].done():
            tasks[0].result()

    async def _send(self, send: Send) -> None:
        async with aclosing(self._pieces) as pieces:
            first = await anext(pieces)
            streams = self._exchange.streams
            headers = self._exchange.headers | ({} if streams else {"content-length": str(len(first))})
            raw = [(name.encode(), value.encode(errors="replace")) for name, value in headers.items()]
            await send({"type": "http.response.start", "status": self._exchange.status, "headers": raw})
            await send({"type": "http.response.body", "body": first, "more_body": streams})
            if streams:
                async for piece in pieces:
                    await send({"type": "http.response.body", "body": piece, "more_body": True})
                await send({"type": "http.response.body"})
