"""Messages as the guard reads them, whatever carried them."""

import hashlib
import json
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from sixrail.model.decision import Decision
from sixrail.model.errors import LimitError, SixrailError
from sixrail.model.events import MODEL_WRITTEN, Channel, ToolSpec
from sixrail.session import Session

ATTACHMENT = "attachment"  # the source of a document that the user has attached


class FormatError(SixrailError, ValueError):
    """A message is not in the format that it claims. The error quotes none of it."""


class Part(NamedTuple):
    """One event in a message: a text, a call or a result. Text beside calls is reasoning."""

    channel: Channel
    content: Any  # of a call, its arguments
    call_id: str | None = None
    tool: str = ""
    error: bool | None = None  # the host's word that a tool failed
    source: str | None = None  # who wrote an input, if the user did not; where a passage comes from
    aside: bool = False  # a model's text that stands apart from what it says, as its thinking does
    signature: str | None = None  # a provider's seal on reasoning, which it takes back only unedited
    at: Any = None  # where the part stands in its message, for whoever read it from there


Message = Sequence[Part]


class Checked(NamedTuple):
    """A part's content as the model may see it. `decision` is None if the session had checked it before."""

    content: Any
    decision: Decision | None = None


class CheckFailed(SixrailError):
    """The guard itself failed, so a client may try again. `decision` is the denial."""

    def __init__(self, decision: Decision) -> None:
        super().__init__(decision.reason)
        self.decision = decision


def is_failure(decision: Decision | None) -> bool:
    return decision is not None and decision.held and decision.check == "guard"


def is_reply(message: Message) -> bool:
    return any(part.channel in MODEL_WRITTEN for part in message)


def check_part(session: Session, part: Part, tools: Mapping[str, ToolSpec] | None = None) -> Decision:
    """Check a part of history: a call in it has run already, whatever is decided."""
    if part.channel is Channel.OBSERVATION:
        return session.check_result(part.call_id or "", part.content, error=part.error, recorded=True)
    if part.channel is Channel.TOOL_CALL:
        spec = tools.get(part.tool) if tools else None
        return session.check_call(part.tool, part.content, call_id=part.call_id or "", spec=spec, recorded=True)
    return session.check(part.channel, part.content, source=part.source)


def digest(*values: Any) -> str:
    try:
        return hashlib.blake2b(json.dumps(values, sort_keys=True, default=str).encode(), digest_size=16).hexdigest()
    except RecursionError:
        raise LimitError("The content is nested too deeply to be checked.") from None


def part_key(part: Part) -> str:
    """What a part is known by. A client may trim it, reorder arguments, or drop the calls that made it reasoning."""
    channel = Channel.ANSWER if part.channel is Channel.REASONING else part.channel
    content = part.content.strip() if isinstance(part.content, str) else part.content
    return digest(channel, part.call_id, part.tool, part.error or None, content)
