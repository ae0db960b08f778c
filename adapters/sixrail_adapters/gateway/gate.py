"""What every request passes first: the keys, the size limit, and errors that quote nothing."""

import asyncio
import hmac
import logging
import traceback
from typing import Any
from urllib.parse import urlsplit

from opentelemetry import context, propagate
from starlette.datastructures import Headers
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from sixrail import SixrailError
from sixrail_adapters.gateway.lane import sent_to_lane
from sixrail_adapters.gateway.settings import Keys, is_loopback
from sixrail_adapters.wires.errors import ApiError, as_api_error
from sixrail_adapters.wires.events import dump

_OPEN_PATHS = frozenset({"/", "/healthz", "/readyz", "/metrics", "/docs", "/openapi.json", "/review"})
_BODY_SECONDS = 120

log = logging.getLogger("sixrail.gateway")


class JsonResponse(Response):
    media_type = "application/json"

    def render(self, content: Any) -> bytes:
        return dump(content)


def is_anthropics(scope: Scope) -> bool:
    return scope["path"].startswith("/v1/messages") or "anthropic-version" in Headers(scope=scope)


def error_response(error: SixrailError, *, anthropic: bool = False) -> Response:
    failure = as_api_error(error)
    headers = {"www-authenticate": "Bearer"} if failure.status == 401 else None
    return JsonResponse(failure.body(anthropic=anthropic), failure.status, headers)


def keys_in(headers: Headers) -> list[str]:
    """As OpenAI's, Anthropic's and Azure's clients send theirs."""
    scheme, _, token = headers.get("authorization", "").partition(" ")
    given = token.strip() if scheme.lower() == "bearer" else "", headers.get("x-api-key"), headers.get("api-key")
    return [key for key in given if key]


def has_key(headers: Headers, key: str | None) -> bool:
    return bool(key) and any(hmac.compare_digest(given.encode(), str(key).encode()) for given in keys_in(headers))


class Gate:
    def __init__(self, app: ASGIApp, keys: Keys, max_body: int, lane: str | None) -> None:
        self._app, self._keys, self._max_body, self._lane = app, keys, max_body, lane

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        headers, started, unread = Headers(scope=scope), False, list[Message]()

        async def replay() -> Message:
            return unread.pop() if unread else await receive()

        async def note_start(message: Message) -> None:
            nonlocal started
            started = True
            await send(message)

        trace = context.attach(propagate.extract(headers)) if "traceparent" in headers else None
        try:
            self._admit(scope["path"], headers)
            unread.append({"type": "http.request", "body": (body := await self._body(headers, receive))})
            if not (self._lane and await sent_to_lane(self._lane, body, scope, receive, note_start)):
                await self._app(scope, replay, note_start)
        except Exception as error:
            if not isinstance(error, SixrailError):
                # An exception's message may quote content, so only its type and place are logged.
                log.error("%s\n%s", type(error).__name__, "".join(traceback.format_tb(error.__traceback__)))
                error = ApiError(500, "gateway_failed", "The gateway failed, so nothing was passed on.")
            if not started:
                await error_response(error, anthropic=is_anthropics(scope))(scope, replay, send)
        finally:
            if trace:
                context.detach(trace)
        return None

    def _admit(self, path: str, headers: Headers) -> None:
        keys = self._keys
        if path.startswith("/admin"):
            if not keys.admin:
                raise ApiError(403, "admin_disabled", "The admin API is off until SIXRAIL_ADMIN_KEY is set.")
            if not has_key(headers, keys.admin):
                raise ApiError(401, "invalid_api_key", "The admin API needs SIXRAIL_ADMIN_KEY as a bearer token.")
        elif path in _OPEN_PATHS:
            return
        elif keys.client and not has_key(headers, keys.client):
            raise ApiError(401, "invalid_api_key", "This gateway needs its SIXRAIL_API_KEY as the API key.")
        elif not keys.client and "origin" in headers and not _is_local_page(headers["origin"]):
            # Any web page can post to loopback, and would spend the upstream's key.
            raise ApiError(403, "foreign_origin", "A web page may use this gateway only if SIXRAIL_API_KEY is set.")

    async def _body(self, headers: Headers, receive: Receive) -> bytes:
        limit = self._max_body
        pieces, size, declared = [], 0, int(headers.get("content-length", 0))
        try:
            async with asyncio.timeout(_BODY_SECONDS):
                while max(size, declared) <= limit:
                    message = await receive()
                    if message["type"] == "http.disconnect":
                        raise ApiError(400, "incomplete_body", "The request's body broke off.")
                    pieces.append(message.get("body", b""))
                    size += len(pieces[-1])
                    if not message.get("more_body") and size <= limit:
                        return b"".join(pieces)
        except TimeoutError:
            raise ApiError(408, "slow_body", f"The request's body took over {_BODY_SECONDS} seconds.") from None
        raise ApiError(413, "limit", f"The request's body is over the limit of {limit} bytes.")


def _is_local_page(origin: str) -> bool:
    try:
        return is_loopback(urlsplit(origin).hostname)
    except ValueError:
        return False
