"""The host application's side: authority and real values, under a key that no agent holds."""

from collections.abc import Callable
from dataclasses import asdict

from fastapi import APIRouter, Response

from sixrail import Grant, Guard, HeldCall, Session, Tenant
from sixrail.conversation import issued
from sixrail_adapters.gateway import schemas
from sixrail_adapters.gateway.gate import JsonResponse
from sixrail_adapters.gateway.review_api import ADMIN, Reviewer
from sixrail_adapters.gateway.sessions import find
from sixrail_adapters.wires.errors import ApiError


def admin_routes(guard: Guard) -> APIRouter:
    router = APIRouter(prefix="/admin", tags=["Admin"], dependencies=[ADMIN])

    def opened(session: str) -> Session:
        return find(guard, session).session

    @router.post("/sessions", status_code=201)
    def new_user_session(body: schemas.NewSession) -> schemas.Issued:
        """A session for a user whom the host has authenticated. Each request in it names them in X-Sixrail-User."""
        return schemas.Issued(id=issued.issue(guard, body.principal.principal() if body.principal else None))

    @router.delete("/sessions/{session}", status_code=204)
    def erase_session(session: str) -> None:
        """Delete all of a session's state."""
        opened(session).erase()

    @router.post("/sessions/{session}/grants", status_code=201)
    def grant(session: str, body: schemas.NewGrant) -> Grant:
        """Permit calls to a tool."""
        try:
            return opened(session).grant(**body.model_dump())
        except ValueError as error:  # the parser's message quotes the condition
            message = "`when` is not a valid CEL condition on a call, or a name is empty." if body.when else str(error)
            raise ApiError(400, "invalid_request", message, "when" if body.when else None) from None

    @router.get("/sessions/{session}/grants")
    def grants(session: str) -> list[Grant]:
        """The grants that can still be used."""
        return opened(session).grants()

    @router.delete("/sessions/{session}/grants/{grant}", status_code=204)
    def revoke(session: str, grant: str) -> None:
        if not opened(session).revoke(grant):
            raise ApiError(404, "unknown_grant", "No such grant is live in this session.")

    @router.get("/approvals", response_model=list[HeldCall])
    def all_pending(reviewer: Reviewer) -> Response:
        """The calls that wait for a reviewer in any session, oldest first, with their real values."""
        return JsonResponse([asdict(held) for held in guard.pending(reviewer=reviewer)])

    @router.get("/sessions/{session}/approvals", response_model=list[HeldCall])
    def pending(session: str, reviewer: Reviewer) -> Response:
        """The calls that wait for a reviewer, with their real values."""
        return JsonResponse([asdict(held) for held in opened(session).pending(reviewer=reviewer)])

    @router.post("/sessions/{session}/approvals/{approval}/approve", status_code=204)
    def approve(session: str, approval: str, reviewer: Reviewer, body: schemas.Approval | None = None) -> None:
        """Let a held call through once. The session's next chat request is answered with it."""
        opened(session).approve(approval, arguments=body.arguments if body else None, reviewer=reviewer)

    @router.post("/sessions/{session}/approvals/{approval}/reject", status_code=204)
    def reject(session: str, approval: str, reviewer: Reviewer) -> None:
        """Refuse a held call, and any other way to the same end."""
        opened(session).reject(approval, reviewer=reviewer)

    @router.post("/sessions/{session}/reveal", response_model=schemas.Reveal)
    def reveal(session: str, body: schemas.Reveal) -> Response:
        """Put back the values that the session's user may read."""
        return JsonResponse({"content": opened(session).reveal(body.content)})

    def change(body: schemas.Scoped, method: Callable[..., None], *arguments: object) -> None:
        if sum(each is not None for each in (body.session, body.principal, body.tenant)) > 1:
            raise ApiError(400, "invalid_request", "Give at most one of `session`, `principal` and `tenant`.")
        people = body.principal.principal() if body.principal else Tenant(body.tenant) if body.tenant else None
        try:
            method(*arguments, scope=opened(body.session) if body.session else people)
        except ValueError as error:
            raise ApiError(400, "invalid_request", str(error)) from None

    @router.post("/protect", status_code=204)
    def protect(body: schemas.Protect) -> None:
        """Keep values out of every channel and every tool."""
        change(body, guard.protect, body.values, body.subject)

    @router.post("/unprotect", status_code=204)
    def unprotect(body: schemas.Protect) -> None:
        change(body, guard.unprotect, body.values, body.subject)

    @router.post("/forget", status_code=204)
    def forget(body: schemas.Forget) -> None:
        """Suppress everything about a person."""
        change(body, guard.forget, body.subject)

    @router.post("/unforget", status_code=204)
    def unforget(body: schemas.Forget) -> None:
        change(body, guard.unforget, body.subject)

    @router.post("/erase", status_code=204)
    def erase(body: schemas.Person) -> None:
        """Delete a principal's sessions, budgets and lessons."""
        guard.erase(body.principal())

    return router
