"""Sessions that a server has issued, so that a client cannot name one that was not."""

import hashlib
import re
import secrets
from typing import NamedTuple

from sixrail.guard import Guard
from sixrail.model.events import Principal
from sixrail.session import NOTES, Session, transact

_NOTE = "gateway"
_ID = re.compile(r"sess_[0-9a-f]{48}")


class Issued(NamedTuple):
    session: Session
    caller: str | None  # the `fingerprint` of the only key that may use it
    principal: Principal | None


def fingerprint(guard: Guard, key: str) -> str:
    return hashlib.blake2b(key.encode(), key=guard.store.secret, digest_size=16).hexdigest()


def issue(guard: Guard, principal: Principal | None = None, caller: str | None = None) -> str:
    """The id of a new session."""
    session = guard.session(f"sess_{secrets.token_hex(24)}", principal=principal)
    session.keep(_NOTE, {"caller": caller})
    return session.id


def find(guard: Guard, session_id: str) -> Issued | None:
    if not _ID.fullmatch(session_id):
        return None
    session = guard.session(session_id)
    note, principal = transact(session, lambda state: (state.session.get(NOTES, _NOTE), state.principal))
    return Issued(session, note["caller"], principal) if note else None
