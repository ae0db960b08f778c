"""Errors, in the shape that each provider's clients expect."""

from contextlib import suppress

from sixrail import Session, SixrailError
from sixrail.conversation import CheckFailed, FormatError, cause_of
from sixrail_adapters.wires.events import Json, parse_object

_STATUSES = {"store_down": 503, "session_lost": 410, "limit": 413, "principal": 403}  # by the rule; any other is 500
_ANTHROPIC_TYPES = {
    401: "authentication_error",
    403: "permission_error",
    404: "not_found_error",
    413: "request_too_large",
    429: "rate_limit_error",
    504: "timeout_error",
    529: "overloaded_error",
}


class ApiError(SixrailError):
    """A refusal with an HTTP status. Its message quotes nothing from the request."""

    def __init__(self, status: int, code: str, message: str, param: str | None = None) -> None:
        super().__init__(message)
        self.status, self.code, self.param = status, code, param
        self.given: Json | None = None  # the upstream's own body, masked

    def body(self, *, anthropic: bool = False) -> Json:
        if anthropic:
            kind = _ANTHROPIC_TYPES.get(self.status, "invalid_request_error" if self.status < 500 else "api_error")
            own = {"error": {"type": kind, "message": str(self), "code": self.code}}
            return {"type": "error"} | (self.given or own)
        kind = "invalid_request_error" if self.status < 500 else "server_error"
        return self.given or {"error": {"message": str(self), "type": kind, "param": self.param, "code": self.code}}


def as_api_error(error: SixrailError) -> ApiError:
    if isinstance(error, ApiError):
        return error
    rule, reason = (error.decision.rule, str(error)) if isinstance(error, CheckFailed) else cause_of(error)
    if rule == "check_failed" and not isinstance(error, CheckFailed):
        return ApiError(400, "invalid_request" if isinstance(error, FormatError) else "refused", str(error))
    return ApiError(_STATUSES.get(rule or "", 500), rule or "", reason)


def invalid(field: str, wanted: str) -> ApiError:
    return ApiError(400, "invalid_request", f"`{field}` must be {wanted}.", field)


def bad_reply(what: str) -> ApiError:
    return ApiError(502, "bad_upstream_reply", f"The upstream's reply {what}, so it was not passed on.")


def unguarded_route(hint: str = "") -> ApiError:
    guarded = "chat completions, responses, messages, their token counts, embeddings and models"
    return ApiError(404, "unguarded_route", f"This route or method is refused: only {guarded} are guarded.{hint}")


def upstream_error(session: Session, status: int, data: bytes) -> ApiError:
    """The upstream's own error, masked, since it may quote anything."""
    body = None
    with suppress(SixrailError):
        body = session.mask(parse_object(data) or data.decode(errors="replace"))
    is_shaped = isinstance(body, dict) and isinstance(body.get("error"), dict) and "message" in body["error"]
    quoted = "" if is_shaped or body is None else f" {body}"[:1000]
    error = ApiError(status if status >= 400 else 502, "upstream_error", f"The upstream answered {status}.{quoted}")
    error.given = body if is_shaped else None
    return error
