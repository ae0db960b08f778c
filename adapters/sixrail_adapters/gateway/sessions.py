"""Open a session only for the caller that it belongs to."""

from starlette.datastructures import Headers

from sixrail import Guard, PrincipalError, Session
from sixrail.conversation import issued
from sixrail_adapters.gateway.gate import keys_in
from sixrail_adapters.gateway.settings import Keys
from sixrail_adapters.wires.errors import ApiError

SESSION_HEADER = "X-Sixrail-Session"
USER_HEADER = "X-Sixrail-User"


def caller_of(guard: Guard, keys: Keys, headers: Headers) -> str:
    """Tells apart the clients that bring their own upstream key. Those of SIXRAIL_API_KEY are one caller."""
    given = " ".join(f"Bearer {each}" for each in dict.fromkeys(keys_in(headers)))
    return "" if keys.client else issued.fingerprint(guard, given)


def clients_session(guard: Guard, keys: Keys, headers: Headers) -> Session:
    session, caller, principal = find(guard, headers.get(SESSION_HEADER, ""))
    if caller and caller != caller_of(guard, keys, headers):
        raise PrincipalError("This session was issued to another API key.")
    if principal and headers.get(USER_HEADER, "").encode("latin-1") != principal.user.encode():
        raise PrincipalError(f"This session is for one user, whom the {USER_HEADER} header must name.")
    return session


def find(guard: Guard, session_id: str) -> issued.Issued:
    if found := issued.find(guard, session_id):
        return found
    raise ApiError(404, "unknown_session", "No such session: get one from POST /v1/sessions. It may have ended.")
