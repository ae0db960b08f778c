"""The checks themselves, for a host in another language that runs its own model and tools."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext

from fastapi import APIRouter, Depends, Request, Response
from fastapi.security import HTTPBearer

from sixrail import Channel, Decision, Guard, Session, StoreError, ToolSpec
from sixrail.conversation import TransientSession, issued, reading_once, record_outage
from sixrail_adapters.gateway import schemas
from sixrail_adapters.gateway.gate import JsonResponse
from sixrail_adapters.gateway.sessions import SESSION_HEADER, caller_of, clients_session
from sixrail_adapters.gateway.settings import Keys

_OPTIONAL_SESSION = {"parameters": schemas.SESSION_PARAMETERS}
_SESSION = {"parameters": [schemas.SESSION_PARAMETERS[0] | {"required": True}, schemas.USER_PARAMETER]}


def check_routes(guard: Guard, keys: Keys) -> APIRouter:
    key = HTTPBearer(scheme_name="client", description="SIXRAIL_API_KEY", auto_error=False)  # `Gate` enforces it
    router = APIRouter(prefix="/v1", tags=["Checks"], dependencies=[Depends(key)])

    @contextmanager
    def opened(request: Request, channel: Channel) -> Iterator[Session]:
        try:
            with reading_once(guard.session(request.headers.get(SESSION_HEADER, ""))):
                yield clients_session(guard, keys, request.headers)
        except StoreError as error:
            record_outage(guard, channel, error)
            raise

    @router.post("/sessions", status_code=201)
    def new_session(request: Request) -> schemas.Issued:
        """A session for the caller's key. Only the admin API can issue one for a named user."""
        return schemas.Issued(id=issued.issue(guard, caller=caller_of(guard, keys, request.headers)))

    @router.post("/check", response_model=schemas.Verdict, openapi_extra=_OPTIONAL_SESSION)
    def check(body: schemas.TextCheck, request: Request) -> Response:
        """Check text or nested content. Without a session it is checked alone, and nothing is kept."""
        is_alone = SESSION_HEADER not in request.headers
        alone = nullcontext(TransientSession(guard, os.urandom(16)))
        with alone if is_alone else opened(request, Channel(body.channel)) as session:
            return _verdict(session.check(body.channel, body.content, source=body.source, structured=body.structured))

    @router.post("/check/call", response_model=schemas.Verdict, openapi_extra=_SESSION)
    def check_call(body: schemas.CallCheck, request: Request) -> Response:
        """Judge a call just before it runs. A permitted call spends its grant and budget."""
        spec = ToolSpec(body.description, body.parameters)
        with opened(request, Channel.TOOL_CALL) as session:
            decision = session.check_call(body.tool, body.arguments, call_id=body.call_id, spec=spec)
        return _verdict(decision, is_call=True)

    @router.post("/check/result", response_model=schemas.Verdict, openapi_extra=_SESSION)
    def check_result(body: schemas.ResultCheck, request: Request) -> Response:
        """Check what a call returned."""
        with opened(request, Channel.OBSERVATION) as session:
            return _verdict(session.check_result(body.call_id, body.content, error=body.error))

    return router


def _verdict(decision: Decision, *, is_call: bool = False) -> Response:
    verdict = {name: getattr(decision, name) for name in schemas.Verdict.model_fields}
    return JsonResponse(verdict if is_call and decision.held else verdict | {"tool_error": None})
