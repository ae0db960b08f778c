"""The host application's side: authority and real values, under a key that no agent holds."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict

from fastapi import APIRouter, Response

from sixrail import Grant, Guard, HeldCall, Tenant
from sixrail.guard import Reach
from sixrail.policy import conditions
from sixrail_adapters.gateway import schemas
from sixrail_adapters.gateway.gate import JsonResponse
from sixrail_adapters.gateway.review_api import ADMIN, Reviewer
from sixrail_adapters.gateway.sessions import Sessions
from sixrail_adapters.wires.errors import ApiError


def admin_routes(guard: Guard, sessions: Sessions) -> APIRouter:
    router = APIRouter(prefix="/admin", tags=["Admin"], dependencies=[ADMIN])

    @router.post("/sessions", status_code=201)
    def new_user_session(body: schemas.NewSession) -> schemas.Issued:
        """A session for a user whom the host has authenticated. Each request in it names them in X-Sixrail-User."""
        return schemas.Issued(id=sessions.issue(body.principal.principal() if body.principal else None).id)

    @router.delete("/sessions/{session}", status_code=204)
    def erase_session(session: str) -> None:
        """Delete all of a session's state."""
        sessions.for_host(session).erase()

    @router.post("/sessions/{session}/grants", status_code=201)
    def grant(session: str, body: schemas.NewGrant) -> Grant:
        """Permit calls to a tool."""
        try:
            if body.when:
                conditions.validate(body.when)
        except ValueError:  # the parser's message quotes the condition
            raise ApiError(400, "invalid_request", "`when` is not a valid CEL condition on a call.", "when") from None
        with _refusals():
            return sessions.for_host(session).grant(**body.model_dump())

    @router.get("/sessions/{session}/grants")
    def grants(session: str) -> list[Grant]:
        """The grants that can still be used."""
        return sessions.for_host(session).grants()

    @router.delete("/sessions/{session}/grants/{grant}", status_code=204)
    def revoke(session: str, grant: str) -> None:
        if not sessions.for_host(session).revoke(grant):
            raise ApiError(404, "unknown_grant", "No such grant is live in this session.")

    @router.get("/approvals", response_model=list[HeldCall])
    def all_pending(reviewer: Reviewer) -> Response:
        """The calls that wait for a reviewer in any session, oldest first, with their real values."""
        return JsonResponse([asdict(held) for held in guard.pending(reviewer=reviewer)])

    @router.get("/sessions/{session}/approvals", response_model=list[HeldCall])
    def pending(session: str, reviewer: Reviewer) -> Response:
        """The calls that wait for a reviewer, with their real values."""
        return JsonResponse([asdict(held) for held in sessions.for_host(session).pending(reviewer=reviewer)])

    @router.post("/sessions/{session}/approvals/{approval}/approve", status_code=204)
    def approve(session: str, approval: str, reviewer: Reviewer, body: schemas.Approval | None = None) -> None:
        """Let a held call through once. The session's next chat request is answered with it."""
        sessions.for_host(session).approve(approval, arguments=body.arguments if body else None, reviewer=reviewer)

    @router.post("/sessions/{session}/approvals/{approval}/reject", status_code=204)
    def reject(session: str, approval: str, reviewer: Reviewer) -> None:
        """Refuse a held call, and any other way to the same end."""
        sessions.for_host(session).reject(approval, reviewer=reviewer)

    @router.post("/sessions/{session}/reveal", response_model=schemas.Reveal)
    def reveal(session: str, body: schemas.Reveal) -> Response:
        """Put back the values that the session's user may read."""
        return JsonResponse({"content": sessions.for_host(session).reveal(body.content)})

    def reach(body: schemas.Scoped) -> Reach:
        if sum(each is not None for each in (body.session, body.principal, body.tenant)) > 1:
            raise ApiError(400, "invalid_request", "Give at most one of `session`, `principal` and `tenant`.")
        if body.session:
            return sessions.for_host(body.session)
        return body.principal.principal() if body.principal else Tenant(body.tenant) if body.tenant else None

    @router.post("/protect", status_code=204)
    def protect(body: schemas.Protect) -> None:
        """Keep values out of every channel and every tool."""
        with _refusals():
            guard.protect(body.values, body.subject, scope=reach(body))

    @router.post("/unprotect", status_code=204)
    def unprotect(body: schemas.Protect) -> None:
        with _refusals():
            guard.unprotect(body.values, body.subject, scope=reach(body))

    @router.post("/forget", status_code=204)
    def forget(body: schemas.Forget) -> None:
        """Suppress everything about a person."""
        with _refusals():
            guard.forget(body.subject, scope=reach(body))

    @router.post("/unforget", status_code=204)
    def unforget(body: schemas.Forget) -> None:
        with _refusals():
            guard.unforget(body.subject, scope=reach(body))

    @router.post("/erase", status_code=204)
    def erase(body: schemas.Person) -> None:
        """Delete a principal's sessions, budgets and lessons."""
        guard.erase(body.principal())

    return router


@contextmanager
def _refusals() -> Iterator[None]:
    try:
        yield
    except ValueError as error:
        raise ApiError(400, "invalid_request", str(error)) from None
