"""A call's effect and targets."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from sixrail.events import Call, Effect, ToolSpec
from sixrail.tools.targets import normalise_recipients, normalise_resource

if TYPE_CHECKING:
    from sixrail.policy.model import ToolRule

_VERBS = {"send": Effect.SEND, "delete": Effect.DELETE, "run": Effect.EXECUTE, "write": Effect.WRITE}


def describe_call(call_id: str, tool: str, arguments: Mapping[str, Any], spec: ToolSpec | None, rule: ToolRule) -> Call:
    effect = rule.effect or _VERBS.get(tool.split("_")[0], Effect.READ)
    web = "web" in tool if rule.web is None else rule.web
    fields = {*rule.recipient, "to", "cc", "bcc", "recipient", "recipients"}
    recipients = [each for name in fields for each in normalise_recipients(arguments.get(name))]
    resources = [normalise_resource(str(arguments[n])) for n in rule.resource or ("path", "url") if n in arguments]
    return Call(call_id, tool, arguments, effect, web, recipients, resources)
