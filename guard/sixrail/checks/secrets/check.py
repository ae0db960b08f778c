"""The secrets check: mask what is found, and remember where it came from."""

from collections.abc import Iterator
from functools import cache
from typing import Any

from sixrail.checks.secrets import files
from sixrail.checks.secrets.audience import published
from sixrail.context import Context
from sixrail.facts.history import HISTORY
from sixrail.masking.vault import AT, MODEL, OUTSIDE, READABLE, TYPED, Value
from sixrail.model.decision import Action, Finding
from sixrail.model.events import MODEL_WRITTEN, Channel
from sixrail.text.content import leaves, map_text

_OWN_TAGS = "own_tags"  # positions of the calls whose results may hold this session's placeholders


def check_secrets(context: Context) -> Iterator[Finding]:
    event, settings = context.event, context.policy.secrets
    tool = event.call.tool if event.call else None
    context.content, found = context.masker.mask(
        context.content,
        lambda kind: settings.action_for(kind, event.channel, tool) != "allow",
        learn=event.channel not in MODEL_WRITTEN or event.channel is Channel.TOOL_CALL,
    )
    if found:
        _keep(context, list(dict.fromkeys(found)))
        for kind in dict.fromkeys(each.kind for each in found):
            action = settings.action_for(kind, event.channel, tool)
            if action != "allow":
                yield _finding(kind, action)
    if event.channel is Channel.TOOL_CALL and event.call:
        spec = context.spec
        if context.tool_rule.keeps_placeholders(spec) or (spec and spec.sees_placeholders):
            context.state.session.put(_OWN_TAGS, str(event.position), value=True)
        context.masker.learn_targets(event.call.recipients, context.content)
        context.masker.written_out = {each.id for each in found}


def prepared(context: Context) -> Any:
    """An event's content before any check: its own placeholders as they were issued, and a third party's disarmed."""
    event, masker, content = context.event, context.masker, context.content
    if event.content is not content:
        return map_text(content, lambda _, text: masker.vault.tidy(text))
    if not is_third_partys(event.channel, event.source) or context.tool_rule.trusted:
        return content
    disarmed = masker.disarm(content)
    if disarmed is content or event.call_position is None:
        return disarmed
    session, call = context.state.session, str(event.call_position)
    return content if session.get(_OWN_TAGS, call) or session.get(HISTORY, call).get("held") else disarmed


def is_third_partys(channel: Channel, source: str | None) -> bool:
    if channel is Channel.INPUT:
        return source not in (None, MODEL)
    return channel is Channel.OBSERVATION or channel is Channel.RETRIEVAL


@cache
def _finding(kind: str, action: str) -> Finding:
    if action == "redact":
        return Finding("secrets", Action.REDACT, kind, f"A value of the kind {kind} was masked.")
    return Finding("secrets", Action.DENY, kind, f"The policy allows no {kind} value on this channel.")


def _keep(context: Context, values: list[Value]) -> None:
    event, vault, origins = context.event, context.masker.vault, _origins(context)
    vault.keep_all(values, origins)
    if OUTSIDE not in origins:
        return
    for value, origin in published(context, values):
        vault.keep(value, [origin])
    if event.call and any(value.kind == "credential" for value in values):
        for _, text in leaves(context.content):
            for start, _, secret, _ in vault.mentions(text):
                if secret and secret.kind == "credential":
                    homes = files.read_by(event.call, text[max(0, start - files.REACH) : start])
                    vault.keep(secret, {home if home.startswith("named:") else AT + home for home in homes})


def _origins(context: Context) -> list[str]:
    event = context.event
    if event.from_user:
        return [TYPED]
    if event.channel in MODEL_WRITTEN or event.source == MODEL:
        return [MODEL]
    return [OUTSIDE, READABLE] if context.tool_rule.audience == "user" else [OUTSIDE]
