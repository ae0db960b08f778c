"""Signed reasoning. A provider refuses it edited, so the original waits here and goes back only to the provider."""

import hashlib
from typing import Any

from sixrail.checks.subjects.check import mask_subjects
from sixrail.session import Session, transact
from sixrail.state.transactions import State

TABLE = "signed_thinking"  # a digest of a signature -> what it signs
LEFT_OUT: Any = object()


def key_of(signature: str) -> str:
    return hashlib.sha256(signature.encode(errors="surrogatepass")).hexdigest()[:32]


def keep_signed(session: Session, signature: str, original: Any) -> None:
    """Call it when the client or the host is given the reasoning in another form."""
    transact(session, lambda state: state.session.put(TABLE, key_of(signature), original))


def signed_original(state: State, signature: str, *, is_past: bool, kept: Any = None) -> Any:
    """What was kept, or None. Reasoning of an earlier turn is `LEFT_OUT` if it holds what is protected by now."""
    original = kept or state.session.get(TABLE, key_of(signature))
    return LEFT_OUT if original and is_past and mask_subjects(state, original) != original else original
