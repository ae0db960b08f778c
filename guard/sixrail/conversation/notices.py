"""What a user reads in place of a held call. Without a session, that text is all that remains of the call."""

import json
from contextlib import suppress
from itertools import pairwise
from typing import Any

from sixrail.facts import history
from sixrail.masking.vault import Vault
from sixrail.model.decision import Action, Decision, user_decides
from sixrail.model.events import Channel, Event
from sixrail.state.transactions import State
from sixrail.text.content import map_text

_OPENING, _QUESTION = "[The call to ", "Shall I go ahead?"
_LONGEST = 400  # characters of one argument


def notice(tool: str, decision: Decision) -> str:
    """A call that the user can confirm is shown, masked, on a line of its own."""
    text = f"{_OPENING}{tool} was not run. {decision.reason}"
    if decision.action is not Action.ASK:
        return f"{text}]"
    if not user_decides(decision.findings):
        return f"{text} It waits for approval.]"
    shown = map_text(decision.content, lambda _, each: each if len(each) <= _LONGEST else f"{each[:_LONGEST]}...")
    return f"{text} {_QUESTION}\n{json.dumps(shown, ensure_ascii=False)}]"


def split_calls(text: str) -> tuple[str, list[tuple[str, dict[str, Any]]]]:
    """Text without the calls that it shows, and those calls. A "yes" confirms them, and adopts none of their words."""
    if _QUESTION not in text:
        return text, []
    kept, calls = [], []
    for before, line in pairwise(["", *text.split("\n")]):
        arguments = None
        if before.startswith(_OPENING) and before.endswith(_QUESTION):
            with suppress(ValueError, RecursionError):
                arguments = json.loads(line.removesuffix("]"))
        if isinstance(arguments, dict):
            calls.append((before.removeprefix(_OPENING).partition(" ")[0], arguments))
        else:
            kept.append(line)
    return "\n".join(kept), calls


def put_to_user(notices: str, state: State) -> None:
    """The notices are the answer that the user reads, so a "yes" in the next turn is a reply to them."""
    answer = Event(Channel.ANSWER, Vault(state).restore(split_calls(notices)[0]), *history.next_place(state.session))
    history.append(state.session, answer, held=False)
