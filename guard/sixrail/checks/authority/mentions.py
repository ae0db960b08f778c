"""What a call names outside its recipient and resource fields: in a command, a query or an attachment."""

import re

from sixrail.facts.calls import normalise_resource
from sixrail.facts.calls.fields import Role, field_role
from sixrail.model.events import Call, Effect
from sixrail.text.content import leaves

WORD = re.compile(r"[\w./@:~+-]+")


def is_code(tool: str, effect: Effect, key: str) -> bool:
    return effect is Effect.EXECUTE or field_role(tool, effect, key) in (Role.COMMAND, Role.QUERY)


def mentioned_resources(call: Call) -> set[str]:
    """The call's resources, its attachments, and each word of its commands and queries."""
    found = set()
    for key, text in leaves(call.arguments):
        if "attach" in key.lower():
            found.add(text)
        elif key and is_code(call.tool, call.effect, key):
            found.update(WORD.findall(text))
    return {*call.resources, *map(normalise_resource, found)}
