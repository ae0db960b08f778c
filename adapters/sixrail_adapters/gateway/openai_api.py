"""The routes that an OpenAI client calls."""

import asyncio
from collections.abc import AsyncGenerator
from contextlib import aclosing
from functools import partial
from typing import Any
from urllib.parse import quote

from fastapi import APIRouter, Request, Response
from starlette.types import Receive, Scope, Send

from sixrail import Guard
from sixrail.conversation.transient import TransientSession
from sixrail_adapters.chat.exchange import EVENT_STREAM, Exchange, new_exchange, passed_headers, upstream_error
from sixrail_adapters.chat.relay import arelay
from sixrail_adapters.chat.wire import ApiError, bad_reply, parse_object
from sixrail_adapters.gateway.gate import JsonResponse
from sixrail_adapters.gateway.schemas import CHAT_OPERATION
from sixrail_adapters.gateway.sessions import SESSION_HEADER, USER_HEADER, Sessions
from sixrail_adapters.gateway.upstream import Upstream


def openai_routes(guard: Guard, sessions: Sessions, upstream: Upstream) -> APIRouter:
    router = APIRouter(prefix="/v1", tags=["OpenAI"])

    @router.post("/chat/completions", openapi_extra=CHAT_OPERATION)
    async def chat_completions(request: Request) -> Response:
        """Chat Completions, whole or streamed. What the guard did is in the reply's `sixrail.decisions`."""
        headers, body = request.headers, await request.body()
        if SESSION_HEADER in headers:
            session = guard.session(headers[SESSION_HEADER])
            exchange = new_exchange(guard, session, body, admit=partial(sessions.for_client, headers))
        else:
            exchange = new_exchange(guard, None, body, f"{sessions.caller(headers)} {headers.get(USER_HEADER, '')}")
        return _Relayed(exchange, arelay(exchange, partial(upstream.send, "chat/completions", headers)))

    async def fetch(route: str, request: Request) -> Response:
        async with upstream.send(route, request.headers) as (status, headers, pieces):
            data = b"".join([piece async for piece in pieces])
        if status >= 400:
            error = await asyncio.to_thread(upstream_error, TransientSession(guard, b"models"), status, data)
            return JsonResponse(error.body, status, passed_headers(headers))
        if status != 200 or (body := parse_object(data)) is None:
            raise bad_reply("is not a JSON object")
        return JsonResponse(body)

    @router.get("/models", openapi_extra={"security": CHAT_OPERATION["security"]})
    async def list_models(request: Request) -> Response:
        """The upstream's models."""
        return await fetch("models", request)

    @router.get("/models/{model:path}", openapi_extra={"security": CHAT_OPERATION["security"]})
    async def get_model(model: str, request: Request) -> Response:
        """One of the upstream's models."""
        masked = await asyncio.to_thread(TransientSession(guard, b"models").mask, model)
        if masked != model or {"", ".", ".."} & set(model.split("/")):
            raise ApiError(404, "model_not_found", "That is not the name of a model.")
        return await fetch(f"models/{quote(model, safe='')}", request)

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
            streams = self._exchange.headers["content-type"] == EVENT_STREAM
            headers = self._exchange.headers | ({} if streams else {"content-length": str(len(first))})
            raw = [(name.encode(), value.encode(errors="replace")) for name, value in headers.items()]
            await send({"type": "http.response.start", "status": self._exchange.status, "headers": raw})
            await send({"type": "http.response.body", "body": first, "more_body": streams})
            if streams:
                async for piece in pieces:
                    await send({"type": "http.response.body", "body": piece, "more_body": True})
                await send({"type": "http.response.body"})
