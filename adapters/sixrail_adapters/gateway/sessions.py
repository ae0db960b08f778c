"""Issue sessions, and open one only for the caller that it belongs to."""

import hashlib
import re
import secrets

from starlette.datastructures import Headers

from sixrail import Guard, Principal, Session
from sixrail_adapters.gateway.gate import keys_in
from sixrail_adapters.gateway.settings import Keys
from sixrail_adapters.wires.errors import ApiError

SESSION_HEADER = "X-Sixrail-Session"
USER_HEADER = "X-Sixrail-User"
_ISSUED = "gateway"
_ID = re.compile(r"sess_[0-9a-f]{48}")


class Sessions:
    def __init__(self, guard: Guard, keys: Keys) -> None:
        self._guard, self._keys = guard, keys

    def caller(self, headers: Headers) -> str:
        """Tells apart the clients that bring their own upstream key. Those of SIXRAIL_API_KEY are one caller."""
        if self._keys.client:
            return ""
        key = " ".join(f"Bearer {each}" for each in dict.fromkeys(keys_in(headers))).encode()
        return hashlib.blake2b(key, key=self._guard.store.secret, digest_size=16).hexdigest()

    def issue(self, principal: Principal | None = None, caller: str | None = None) -> Session:
        session = self._guard.session(f"sess_{secrets.token_hex(24)}", principal=principal)
        session.keep(_ISSUED, {"caller": caller})
        return session

    def for_host(self, session_id: str) -> Session:
        return self._find(session_id)[0]

    def for_client(self, headers: Headers) -> Session:
        session, caller, principal = self._find(headers.get(SESSION_HEADER, ""))
        if caller and caller != self.caller(headers):
            raise ApiError(403, "principal", "This session was issued to another API key.")
        if principal and headers.get(USER_HEADER, "").encode("latin-1") != principal.user.encode():
            raise ApiError(403, "principal", f"This session is for one user, whom the {USER_HEADER} header must name.")
        return session

    def _find(self, session_id: str) -> tuple[Session, str | None, Principal | None]:
        if _ID.fullmatch(session_id):
            session = self._guard.session(session_id)
            if issued := session.recall(_ISSUED):
                return session, issued["caller"], session.principal
        raise ApiError(404, "unknown_session", "No such session: get one from POST /v1/sessions. It may have ended.")
