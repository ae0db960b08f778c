"""Lets the `openai` wrapper and the tool decorator guard one session without judging a call or its result twice."""

from collections.abc import Mapping
from typing import Any

from sixrail import Session, SixrailError
from sixrail.state import State
from sixrail_adapters.chat.ledger import digest

_PERMITTED = "permitted_calls"  # call id -> digest of a call that was paid for and has no result yet
_ANSWERED = "answered_calls"  # ids of the calls whose result the decorator has checked


def permit(state: State, call_id: str, tool: str, arguments: Mapping[str, Any]) -> None:
    state.session.put(_PERMITTED, call_id, digest(tool, arguments))
    if state.session.get(_ANSWERED, call_id):
        state.session.delete(_ANSWERED, call_id)


def claim(session: Session, tool: str, arguments: Mapping[str, Any]) -> str | None:
    """The id of this very call, if the wrapper has permitted it. It can be claimed once."""

    def work(state: State) -> str | None:
        if not state.session.count(_PERMITTED):
            return None
        wanted = digest(tool, arguments)
        call_id = next((key for key, call in state.session.items(_PERMITTED) if call == wanted), None)
        if call_id is not None:
            state.session.delete(_PERMITTED, call_id)
            state.session.put(_ANSWERED, call_id, True)
        return call_id

    try:
        return session.transact(work)
    except SixrailError:  # the call's own check will say why
        return None


def settle(state: State, call_id: str) -> bool:
    """End a call whose result has come back. True if the decorator has checked that result."""
    answered = bool(state.session.get(_ANSWERED, call_id))
    for table in (_PERMITTED, _ANSWERED):
        if state.session.get(table, call_id):
            state.session.delete(table, call_id)
    return answered
