"""The routes that a provider's client calls."""

import asyncio
import re
from collections.abc import AsyncGenerator
from contextlib import aclosing
from functools import partial
from typing import Any
from urllib.parse import quote

from fastapi import APIRouter, Request, Response
from starlette.types import Receive, Scope, Send

from sixrail import Guard
from sixrail.conversation import TransientSession
from sixrail_adapters.gateway.gate import is_anthropics
from sixrail_adapters.gateway.schemas import OPERATIONS, SECURITY
from sixrail_adapters.gateway.sessions import SESSION_HEADER, USER_HEADER, caller_of, clients_session
from sixrail_adapters.gateway.settings import Keys
from sixrail_adapters.gateway.upstream import Upstream
from sixrail_adapters.wires.errors import ApiError, unguarded_route
from sixrail_adapters.wires.exchange import Caller, Exchange
from sixrail_adapters.wires.relay import arelay
from sixrail_adapters.wires.routes import ANTHROPIC_ROUTES, OPENAI_ROUTES, Models, Route, Unguarded

_ROUTES = OPENAI_ROUTES | ANTHROPIC_ROUTES
_AZURE = re.compile(r"(?:v1/|deployments/\w[\w.-]{0,63}/)?(.+)", re.ASCII)


def model_routes(guard: Guard, keys: Keys, upstream: Upstream) -> APIRouter:
    """These come after the gateway's own routes under /v1, since in shadow mode they take every other path."""
    router = APIRouter(tags=["Models"])

    async def relayed(request: Request, route: Route, path: str | None = None, **options: Any) -> Response:
        headers = request.headers
        if SESSION_HEADER in headers:
            admit = partial(clients_session, guard, keys, headers)
            caller = Caller(guard, guard.session(headers[SESSION_HEADER]), admit=admit)
        else:
            caller = Caller(guard, name=f"{caller_of(guard, keys, headers)} {headers.get(USER_HEADER, '')}")
        exchange = route(caller, await request.body(), is_anthropic=is_anthropics(request.scope))
        path = path or quote(request.scope["path"].removeprefix("/v1").lstrip("/"))
        return _Relayed(exchange, arelay(exchange, partial(upstream.send, path, request, **options)))

    async def guarded(request: Request) -> Response:
        return await relayed(request, _ROUTES[request.scope["path"].removeprefix("/v1/")])

    for path in _ROUTES:
        router.post(f"/v1/{path}", name=path.replace("/", "_"), openapi_extra=OPERATIONS[path])(guarded)

    @router.post("/openai/{path:path}", include_in_schema=False)
    async def azure(path: str, request: Request) -> Response:
        route = (match := _AZURE.fullmatch(path)) and OPENAI_ROUTES.get(match[1])
        return await (relayed(request, route) if route else unguarded(request))

    @router.get("/openai/models", include_in_schema=False)
    @router.get("/openai/v1/models", include_in_schema=False)
    @router.get("/v1/models", openapi_extra=SECURITY)
    async def list_models(request: Request) -> Response:
        """The upstream's models."""
        return await relayed(request, Models)

    @router.get("/v1/models/{model:path}", openapi_extra=SECURITY)
    async def get_model(model: str, request: Request) -> Response:
        """One of the upstream's models."""
        masked = await asyncio.to_thread(TransientSession(guard, b"models").mask, model)
        if masked != model or {"", ".", ".."} & set(model.split("/")):
            raise ApiError(404, "model_not_found", "That is not the name of a model.")
        return await relayed(request, Models, f"models/{quote(model, safe='')}")

    async def unguarded(request: Request) -> Response:
        if {".", ".."} & set(request.scope["path"].split("/")):
            raise unguarded_route()
        return await relayed(request, Unguarded, is_verbatim=True)

    methods = ["GET", "POST", "PUT", "PATCH", "DELETE"]
    for prefix in ("/v1", "/openai") if guard.policy.mode == "shadow" else ():
        router.api_route(prefix + "/{path:path}", methods=methods, include_in_schema=False)(unguarded)
    return router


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
