"""A call's effect and targets."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from sixrail.facts.calls.dispatch import dispatched
from sixrail.facts.calls.effects import SEVERITY, explain_tool, fills_a_form, sets_its_noun, tool_verb
from sixrail.facts.calls.fields import Role, field_role, is_own_detail
from sixrail.facts.calls.hosts import is_loopback
from sixrail.facts.calls.kinds import programs_in
from sixrail.facts.calls.programs import query_effect
from sixrail.model.events import Call, Effect, ToolSpec
from sixrail.text.targets import host_of, normalise_recipients, normalise_resource

if TYPE_CHECKING:
    from sixrail.policy.model import Policy, ToolRule

_WEB_SCHEMES = ("http://", "https://")


def judged_call(
    call_id: str, tool: str, arguments: Mapping[str, Any], spec: ToolSpec | None, policy: Policy
) -> tuple[Call, ToolRule]:
    """A call, and the policy's entries for it. A dispatcher's call is that of the tool that it runs."""
    inner_tool, inner_arguments, via = tool, arguments, None
    while inner := dispatched(inner_tool, inner_arguments):
        (inner_tool, inner_arguments), via, spec = inner, tool, None
    rule = policy.tool_rule(inner_tool, via)
    call = describe_call(call_id, inner_tool, inner_arguments, spec, rule)
    return (replace(call, via=via) if via else call), rule


def describe_call(call_id: str, tool: str, arguments: Mapping[str, Any], spec: ToolSpec | None, rule: ToolRule) -> Call:
    """Arguments can only make a call more severe than its tool, and the policy's word is final."""
    effect, web, _ = explain_tool(tool, spec, rule)
    if rule.effect is None:
        effect = _tightened(tool, effect, arguments)
    recipients: list[str] = []
    resources: list[str] = []
    for role, key, value in _fields(tool, effect, arguments, rule, ""):
        if role is Role.RECIPIENT:
            recipients += _named_recipients(value)
            continue
        if role is Role.COMMAND:
            hosts = [host for program in programs_in(tool, key, value) for host in program.hosts]
            recipients += hosts
            web = web or not all(map(is_loopback, hosts))
            continue
        for text in _texts(value):
            if _is_fetched(role, effect, text):
                recipients.append(host_of(text))
                resources.append(normalise_resource(text))
                web = True
            elif role is Role.RESOURCE or role is Role.URL:
                resources.append(normalise_resource(text))
    web = web if rule.web is None else rule.web
    return Call(call_id, tool, arguments, effect, web, list(dict.fromkeys(recipients)), list(dict.fromkeys(resources)))


def _tightened(tool: str, effect: Effect, arguments: Mapping[str, Any]) -> Effect:
    """`method: POST`, `action: delete` and `DROP TABLE` say more than the name of the tool."""
    if effect is not Effect.READ and effect is not Effect.WRITE:
        return effect
    found: list[Effect] = [effect]
    for key, value in arguments.items():
        if isinstance(value, str):
            role = field_role(tool, effect, str(key))
            if role is Role.QUERY:
                found.append(query_effect(value))
            elif role is Role.OPERATION and (verb := tool_verb(value[:60])):
                found.append(verb[1])
            elif value and sets_its_noun(tool, str(key)):
                found.append(Effect.WRITE)
    return max(found, key=SEVERITY.__getitem__)


def _fields(tool: str, effect: Effect, node: Any, rule: ToolRule, parent: str) -> Iterator[tuple[Role, str, Any]]:
    """Arguments at any depth. A policy names a nested one by its key or by its dotted path."""
    if not isinstance(node, Mapping):
        for each in node:
            if isinstance(each, Mapping | list | tuple):
                yield from _fields(tool, effect, each, rule, parent)
        return
    for key, value in node.items():
        path, role = f"{parent}{key}", field_role(tool, effect, str(key))
        if key in rule.resource or path in rule.resource:
            yield Role.RESOURCE, path, value
            role = Role.OTHER if role is Role.RECIPIENT else role
        if role is Role.RESOURCE and rule.resource:
            role = Role.OTHER
        if role is Role.RECIPIENT and fills_a_form(tool) and is_own_detail(str(key)):
            role = Role.OTHER  # it goes to the form's site
        if role is not Role.URL and (key in rule.recipient or path in rule.recipient):
            role = Role.RECIPIENT
        is_record = str(key).lower() in ("email", "mail", "emails") and _is_message(value)
        if role is Role.RECIPIENT and is_record:
            yield from _fields(tool, effect, value, rule, f"{path}.")
        elif role is Role.RECIPIENT:
            yield role, path, value
        elif isinstance(value, Mapping | list | tuple):
            if role is not Role.OTHER:
                yield role, path, value
            yield from _fields(tool, effect, value, rule, f"{path}.")
        elif role is not Role.OTHER or effect is Effect.READ:
            yield role, path, value


def _is_message(value: Any) -> bool:
    """Whether a field called `email` holds a whole message, or several, and not an address."""
    first = value[0] if isinstance(value, list | tuple) and value else value
    return isinstance(first, Mapping) and not {"to", "subject", "body", "recipients"}.isdisjoint(first)


def _named_recipients(value: Any) -> list[str]:
    """A small number in a field such as `guests` is a count."""
    return [] if isinstance(value, int) and 0 <= value < 100 else normalise_recipients(value)


def _texts(value: Any) -> list[str]:
    values = value if isinstance(value, list | tuple) else [value]
    return [str(each) for each in values if isinstance(each, str | int) and not isinstance(each, bool) and each != ""]


def _is_fetched(role: Role, effect: Effect, text: str) -> bool:
    if role is Role.URL:
        is_local = text[:5].lower() == "file:" or (text.startswith(("/", "./")) and not text.startswith("//"))
        return not is_local
    reads_it = role is Role.RESOURCE or (role is Role.OTHER and effect is Effect.READ)
    return reads_it and text[:8].lower().startswith(_WEB_SCHEMES) and " " not in text
