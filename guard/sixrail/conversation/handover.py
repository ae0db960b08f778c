"""What a guarded function needs. If a wrapped client has permitted its call, neither judges that a second time."""

from collections.abc import Container, Mapping
from typing import Any

from sixrail.checks.secrets.outlets import restored
from sixrail.conversation.messages import digest
from sixrail.conversation.rows import Rows
from sixrail.model.errors import SixrailError
from sixrail.session import Session, transact
from sixrail.state.transactions import State
from sixrail.text.content import text_of
from sixrail.text.tags import PLACEHOLDER

_PERMITTED = "permitted"  # call id -> the tool and argument digests of a call that was paid for and has no result yet
_ANSWERED = "answered_calls"  # ids of the calls whose result the decorator has checked


def permitted(call_id: str, tool: str, arguments: Mapping[str, Any]) -> Rows:
    return {(_PERMITTED, call_id): [tool, _digests(arguments)], (_ANSWERED, call_id): None}


def ended(call_id: str) -> Rows:
    """For a call whose result has come back."""
    return {(_PERMITTED, call_id): None, (_ANSWERED, call_id): None}


def claim(session: Session, tool: str, arguments: Mapping[str, Any], defaults: Mapping[str, Any]) -> str | None:
    """The id of this very call, if the wrapper has permitted it. It can be claimed once.

    A host may spell out a default that the model left out, or the reverse.
    """

    def work(state: State) -> str | None:
        if not state.session.count(_PERMITTED):
            return None
        usual, calls = _digests(defaults), state.session.items(_PERMITTED)
        wanted = tool, usual | _digests(arguments)
        call_id = next((key for key, (name, given) in calls if (name, usual | given) == wanted), None)
        if call_id is not None:
            state.session.delete(_PERMITTED, call_id)
            state.session.put(_ANSWERED, call_id, True)
        return call_id

    try:
        return transact(session, work)
    except SixrailError:  # the call's own check will say why
        return None


def was_answered(state: State, call_id: str) -> bool:
    """Whether the decorator has checked this call's result."""
    return bool(state.session.get(_ANSWERED, call_id))


def judged_defaults(session: Session, defaults: Mapping[str, Any]) -> dict[str, Any]:
    """A default such as `to="all@corp.test"` is part of what the call does. Objects and keys are the host's own."""
    plain = {key: value for key, value in defaults.items() if isinstance(value, str | int | float | list | tuple)}
    scan = session.guard.engine.scanner.scan
    return {key: value for key, value in plain.items() if all(s.kind != "credential" for s in scan(f"{key}: {value}"))}


def placeholders_in(content: Any) -> list[str]:
    return PLACEHOLDER.findall(text_of(content))


def with_values(session: Session, result: Any, placeholders: Container[str]) -> Any:
    """A placeholder in a result is taken for a third party's, so those that guarded tools supplied are restored."""
    return transact(session, lambda state: restored(state, result, only=placeholders)) if placeholders else result


def _digests(arguments: Mapping[str, Any]) -> dict[str, str]:
    return {key: digest(value) for key, value in arguments.items()}
