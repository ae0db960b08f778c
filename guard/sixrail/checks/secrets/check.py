"""The secrets check: mask what is found, and remember where it came from."""

from collections.abc import Iterator
from functools import cache

from sixrail.checks.secrets.destinations import check_destination, resource_origins
from sixrail.checks.secrets.vault import MODEL, OUTSIDE, READABLE, TYPED
from sixrail.context import Context
from sixrail.model.decision import Action, Finding
from sixrail.model.events import MODEL_WRITTEN, Channel


def check_secrets(context: Context) -> Iterator[Finding]:
    event, settings = context.event, context.policy.secrets
    tool = event.call.tool if event.call else None
    context.content, found = context.masker.mask(
        context.content,
        lambda kind: settings.action_for(kind, event.channel, tool) != "allow",
        learn=event.channel not in MODEL_WRITTEN or event.channel is Channel.TOOL_CALL,
    )
    if found:
        origins = _origins(context)
        for name, value, _ in found:
            is_credential = value.kind == "credential"
            context.masker.vault.keep(name, value, origins | resource_origins(event) if is_credential else origins)
        for kind in dict.fromkeys(each.value.kind for each in found):
            action = settings.action_for(kind, event.channel, tool)
            if action != "allow":
                yield _finding(kind, action)
    if event.channel is Channel.TOOL_CALL and event.call:
        context.masker.learn_targets(event.call.recipients, context.content)
        yield from check_destination(context, found)


@cache
def _finding(kind: str, action: str) -> Finding:
    if action == "redact":
        return Finding("secrets", Action.REDACT, kind, f"A value of the kind {kind} was masked.")
    return Finding("secrets", Action.DENY, kind, f"The policy allows no {kind} value on this channel.")


def _origins(context: Context) -> set[str]:
    event = context.event
    if event.from_user:
        return {TYPED}
    if event.channel in MODEL_WRITTEN or event.source == MODEL:
        return {MODEL}
    return {OUTSIDE, READABLE} if context.tool_rule.audience == "user" else {OUTSIDE}
