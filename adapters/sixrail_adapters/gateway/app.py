"""The FastAPI application."""

import asyncio
from collections.abc import AsyncIterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager
from functools import cache
from importlib.metadata import version
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from prometheus_client import CollectorRegistry
from starlette.exceptions import HTTPException

from sixrail import ApprovalError, Guard
from sixrail.policy.load import PolicySource
from sixrail.telemetry import CONTENT_TYPE, Metrics, Traces, render_metrics
from sixrail_adapters.gateway import schemas
from sixrail_adapters.gateway.admin_api import admin_routes
from sixrail_adapters.gateway.check_api import check_routes
from sixrail_adapters.gateway.gate import Gate, error_response, is_anthropics
from sixrail_adapters.gateway.model_api import model_routes
from sixrail_adapters.gateway.pages.reference import add_examples, reference
from sixrail_adapters.gateway.review_api import review_routes
from sixrail_adapters.gateway.settings import MAX_BODY, Keys, Settings
from sixrail_adapters.gateway.upstream import Upstream
from sixrail_adapters.wires.errors import ApiError, unguarded_route

_THREADS = 32  # for checks that wait on a database
_ERRORS: dict[int | str, dict[str, Any]] = {
    "4XX": {"model": schemas.Error, "description": "The request was refused."},
    "5XX": {"model": schemas.Error, "description": "The store or the upstream is unavailable."},
}


def create_app(guard: Guard, settings: Settings) -> FastAPI:
    """The gateway around a guard. /metrics counts that guard's decisions."""
    registry = CollectorRegistry()
    guard.observers.append(Metrics(registry))
    return _gateway(guard, settings, Upstream(settings), registry)


def with_policy(app: FastAPI, policy: PolicySource) -> FastAPI:
    """A running gateway under another policy. It shares the first one's connections, counts and lifespan."""
    guard, *shared = app.state.parts
    return _gateway(guard.with_policy(policy), *shared)


def review_app(guard: Guard, keys: Keys) -> FastAPI:
    """The review page alone."""
    app = _bare_app(keys, MAX_BODY, openapi_url=None)
    app.include_router(review_routes(guard))
    return app


def _bare_app(keys: Keys, max_body: int, lane: str | None = None, **options: Any) -> FastAPI:
    app = FastAPI(
        title="sixrail gateway",
        version=version("sixrail"),
        docs_url=None,
        redoc_url=None,
        redirect_slashes=False,
        responses=_ERRORS,
        telemetry={"exclude": lambda _: True, "auto_configure": False},  # FastAPI's own records URLs and errors
        exception_handlers={RequestValidationError: _invalid, HTTPException: _unrouted, ApprovalError: _answered},
        **options,
    )
    app.add_middleware(Gate, keys=keys, max_body=max_body, lane=lane)
    return app


def _gateway(guard: Guard, settings: Settings, upstream: Upstream, registry: CollectorRegistry) -> FastAPI:
    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        asyncio.get_running_loop().set_default_executor(ThreadPoolExecutor(_THREADS, "sixrail"))
        async with upstream.connected():
            yield
        for observer in guard.observers:  # a worker ends by its signal, which runs no exit handler
            if isinstance(observer, Traces):
                observer.flush()

    app = _bare_app(settings.keys, settings.max_body, settings.lane, lifespan=lifespan)
    app.state.parts = guard, settings, upstream, registry
    app.include_router(check_routes(guard, settings.keys))
    app.include_router(model_routes(guard, settings.keys, upstream))
    app.include_router(admin_routes(guard))
    app.include_router(review_routes(guard))
    app.openapi = cache(lambda: add_examples(FastAPI.openapi(app)))  # type: ignore[method-assign]

    @app.get("/docs", include_in_schema=False)
    def docs() -> Response:
        return reference(app.openapi())

    @app.get("/healthz", tags=["Operations"])
    async def health() -> dict[str, str]:
        """The process is serving."""
        return {"status": "ok"}

    @app.get("/readyz", tags=["Operations"])
    def readiness() -> dict[str, str]:
        """The store answers, so requests can be checked."""
        guard.session("readiness").grants()  # any reading would do
        return {"status": "ready", "mode": guard.policy.mode, "policy": guard.policy.digest}

    @app.get("/metrics", tags=["Operations"], response_class=Response, responses={200: {"content": {"text/plain": {}}}})
    def metrics() -> Response:
        """Prometheus metrics."""
        return Response(render_metrics(registry), media_type=CONTENT_TYPE)

    return app


_FIELDS = {name for body in vars(schemas).values() for name in getattr(body, "__pydantic_fields__", ())}


async def _invalid(_: Request, error: RequestValidationError) -> Response:
    """FastAPI's own answer quotes the input, and the name of an unknown field is input too."""
    first = error.errors()[0]
    field = ".".join(step for step in first["loc"] if step in _FIELDS)
    problem = "it has a field that /docs does not list" if first["type"] == "extra_forbidden" else first["msg"]
    if isinstance(error.body, bytes):  # left unparsed, as after a plain `curl -d`
        problem = "send it as JSON, with Content-Type: application/json"
    message = f"{f'`{field}`' if field else 'The body'} is not valid: {problem}."
    return error_response(ApiError(400, "invalid_request", message, field or None))


async def _answered(_: Request, error: ApprovalError) -> Response:
    return error_response(ApiError(404, "unknown_approval", str(error)))


async def _unrouted(request: Request, error: HTTPException) -> Response:
    if error.status_code == 400:
        return error_response(ApiError(400, "invalid_json", "The request's body must be a JSON object."))
    path = request.scope["path"]
    is_known = path.startswith(("/v1/", "/openai/", "/admin/")) and not path.startswith("/v1/v1/")
    refusal = unguarded_route("" if is_known else " An OpenAI client's base URL ends in /v1; Anthropic's does not.")
    refusal.status = error.status_code
    response = error_response(refusal, anthropic=is_anthropics(request.scope))
    response.headers.update(error.headers or {})
    return response
