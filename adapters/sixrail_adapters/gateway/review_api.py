"""The review page, and the routes that it calls."""

import json
from typing import Annotated, Any, Literal
from urllib.parse import unquote

from fastapi import APIRouter, Depends, Header, Query, Response
from fastapi.security import HTTPBearer

from sixrail import Guard
from sixrail.review import Desk
from sixrail_adapters.gateway import pages, schemas
from sixrail_adapters.gateway.gate import JsonResponse
from sixrail_adapters.wires.errors import ApiError

ADMIN = Depends(HTTPBearer(scheme_name="admin", description="SIXRAIL_ADMIN_KEY", auto_error=False))  # `Gate` checks it
_PRIVATE = {"cache-control": "no-store"}


def _reviewer(
    name: Annotated[str, Header(alias="X-Sixrail-Reviewer", max_length=300, description="Who, for the record.")] = "",
) -> str | None:
    return unquote(name).strip() or None


Reviewer = Annotated[str | None, Depends(_reviewer)]


class Answer(schemas.Body):
    session: schemas.Name
    approval: schemas.Name
    answer: Literal["approve", "reject"]
    arguments: str | None = None
    """JSON text: what to run in place of the held call's arguments."""
    reason: str | None = None
    """What the agent should learn from a rejection."""


def review_routes(guard: Guard) -> APIRouter:
    router, desk = APIRouter(tags=["Review"]), Desk(guard)

    @router.get("/review", include_in_schema=False)
    def page() -> Response:
        """It holds no data: that comes from the routes below, for the admin key."""
        return pages.page("Review", pages.read("review.html"), pages.read("review.js"))

    @router.get("/admin/review", dependencies=[ADMIN])
    def overview(reviewer: Reviewer, session: str | None = None) -> Response:
        """Waiting calls, the latest holds and notices, and the live rates. `session` narrows the lists to one."""
        return JsonResponse(desk.overview(reviewer, session), headers=_PRIVATE)

    @router.get("/admin/review/conversation", dependencies=[ADMIN])
    def conversation(reviewer: Reviewer, session: str, before: Annotated[int | None, Query(ge=0)] = None) -> Response:
        """A session's latest 50 events, or the 50 before a position."""
        return JsonResponse(desk.conversation(reviewer, session, before), headers=_PRIVATE)

    @router.post("/admin/review/answer", status_code=204, dependencies=[ADMIN])
    def answer(reviewer: Reviewer, body: Answer) -> None:
        """Approve, edit or reject a waiting call of any session in the store."""
        session = guard.session(body.session)
        if body.answer == "reject":
            session.reject(body.approval, body.reason, reviewer=reviewer)
        else:
            session.approve(body.approval, arguments=_edited(body.arguments), reviewer=reviewer)

    return router


def _edited(text: str | None) -> dict[str, Any] | None:
    try:
        return None if text is None else {**json.loads(text)}
    except (ValueError, TypeError, RecursionError) as error:
        where = f" (line {error.lineno}: {error.msg})" if isinstance(error, json.JSONDecodeError) else ""
        raise ApiError(400, "invalid_request", f"The arguments must be a JSON object{where}.", "arguments") from None
