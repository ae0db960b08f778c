"""What is withheld is never restored, so writing back a resource that was read with gaps would destroy data."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from sixrail.context import Context
from sixrail.model.decision import Action, Finding
from sixrail.model.encoding import encode
from sixrail.model.events import Channel, Effect

INCOMPLETE = "subjects_incomplete"  # resource -> the call that read it
_OLD_TEXT = re.compile(r"old_?(?:str|string|text)", re.IGNORECASE)


def note_read(context: Context, *, withheld: bool) -> None:
    """Only the same read, with nothing withheld this time, shows that a resource is whole."""
    call, session = context.event.call, context.state.session
    if context.event.channel is not Channel.OBSERVATION or call is None:
        return
    read = encode([call.tool, call.arguments]).decode()
    for resource in call.resources:
        if withheld:
            session.put(INCOMPLETE, resource, read)
        elif session.get(INCOMPLETE, resource) == read and not context.event.error:
            session.delete(INCOMPLETE, resource)


def _replaces_a_part(arguments: Mapping[str, Any]) -> bool:
    """An edit that quotes the text it replaces cannot touch what its author never saw."""
    edits = arguments.get("edits")
    return all(
        isinstance(edit, Mapping) and any(_OLD_TEXT.fullmatch(str(key)) and value for key, value in edit.items())
        for edit in (edits if isinstance(edits, list) and edits else [arguments])
    )


def check_write(context: Context) -> Iterator[Finding]:
    call = context.event.call
    if context.event.channel is not Channel.TOOL_CALL or call is None or call.effect is not Effect.WRITE:
        return
    mode, flag = call.arguments.get("mode"), call.arguments.get("append")
    if "append" in call.tool.lower() or mode in ("a", "append") or flag is True or _replaces_a_part(call.arguments):
        return
    if any(context.state.session.get(INCOMPLETE, resource) for resource in call.resources):
        template = "Part of this resource was withheld when it was read, so writing over it would destroy data."
        yield Finding("secrets", Action.DENY, "overwrites_withheld", template)
