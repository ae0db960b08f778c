"""Decide, for each value in a call, whether this destination may have it."""

import re
from collections.abc import Iterator

from sixrail.content import leaves
from sixrail.context import Context
from sixrail.decision import Action, Finding
from sixrail.events import Call, Channel, Effect, Event
from sixrail.secrets.masker import Found
from sixrail.secrets.vault import MODEL, TYPED, VALUES, Value

_CODE_FIELD = re.compile(r"(?i)(?:^|_)(?:command|commands|cmd|sql|script|code|statement|expression)$")
_QUERY_FIELD = re.compile(r"(?i)(?:^|_)(?:query|filter|where)$")
_STATEMENT = re.compile(r"(?i)\s*(?:select|insert|update|delete|with|match|merge|create|mutation|query)\b|.*[=']")
_SHORTENED = re.compile(r"<([A-Z_]{1,40}?)(?:_[0-9a-f]{0,9})?>?")
_PLAIN = re.compile(r"[\w@.+:/=,%-]*")
_PLAIN_IN_QUOTES = re.compile(r"[^'\"`$\\\n]*")


def resource_origins(event: Event) -> set[str]:
    """Where a credential was read, in the form that `_is_home` looks for."""
    if event.channel is not Channel.OBSERVATION or event.call is None:
        return set()
    return {f"at:{resource}" for resource in event.call.resources}


def check_destination(context: Context, written_out: list[Found]) -> Iterator[Finding]:
    call, vault = context.event.call, context.masker.vault
    assert call is not None
    settings = context.policy.secrets
    findings: dict[str, Finding] = {}
    keeps_placeholders = context.tool_rule.keeps_placeholders(context.spec)
    by_model = {each.name for each in written_out}
    for key, text in leaves(context.content):
        if text.startswith("<") and _is_shortened(context, text):
            reason = "An argument is only part of a placeholder; copy the placeholder whole."
            findings["unknown_placeholder"] = Finding("secrets", Action.DENY, "unknown_placeholder", reason)
        for name, value in vault.mentions(text):
            if keeps_placeholders and value:
                continue
            if value is None:
                finding = None if keeps_placeholders and name.startswith("PROTECTED_") else _unknown(name)
            elif settings.action_for(value.kind, Channel.TOOL_CALL, call.tool) == "deny":
                finding = _deny(value.kind, f"The policy allows no {value.kind} value in a call to this tool.", name)
            else:
                finding = _judge(context, call, name, value)
                if finding is None and name not in by_model and _changes_meaning(call, key, text, name, value):
                    finding = _deny("changes_meaning", _CHANGES_MEANING, name)
            if finding:
                findings.setdefault(finding.rule, finding)
    yield from findings.values()


_CHANGES_MEANING = (
    "The value behind {value} holds characters that would change the meaning of this command or query; "
    "pass it as a separate argument or through a file."
)


def _deny(rule: str, template: str, name: str) -> Finding:
    return Finding("secrets", Action.DENY, rule, template, {"value": f"<{name}>"})


def _is_shortened(context: Context, text: str) -> bool:
    """Small models write `<EMAIL>` for `<EMAIL_1a2b3c4d5e>`, and the tool would take that for an address."""
    match = _SHORTENED.fullmatch(text)
    return bool(match and match[1].lower() in context.policy.detect.kinds and context.state.session.count(VALUES))


def _unknown(name: str) -> Finding:
    if name.startswith("PROTECTED_"):
        return _deny("protected_value", "{value} stands for a protected value, which no tool may have.", name)
    return _deny("unknown_placeholder", "{value} is not a placeholder of this conversation.", name)


def _judge(context: Context, call: Call, name: str, value: Value) -> Finding | None:
    if value.kind in context.tool_rule.receives:
        return None
    origins = context.masker.vault.origins(value)
    if value.kind == "credential":
        stays_here = not call.web and not call.recipients and call.effect is not Effect.SEND
        if (origins == [MODEL] and stays_here) or _is_home(call, origins):
            return None
        template = (
            "{value} is a credential, which goes back only to where it was read, "
            "or to a tool with `receives: credential` in the policy."
        )
        return _deny("credential_destination", template, name)
    if call.web and TYPED not in origins:
        template = "This tool reaches the open web, and {value} is not a value that the user typed."
        return _deny("web_destination", template, name)
    return None


def _is_home(call: Call, origins: list[str]) -> bool:
    """Whether the call acts only on resources where the credential already is. A command can act on anything."""
    if call.effect in (Effect.EXECUTE, Effect.SEND) or (call.recipients and not call.web):
        return False
    return bool(call.resources) and all(f"at:{resource}" in origins for resource in call.resources)


def _changes_meaning(call: Call, key: str, text: str, name: str, value: Value) -> bool:
    if _PLAIN.fullmatch(value.spelling):
        return False
    is_code = call.effect is Effect.EXECUTE or _CODE_FIELD.search(key)
    if not is_code and not (_QUERY_FIELD.search(key) and _STATEMENT.match(text[:200])):
        return False
    if text == f"<{name}>" and not _CODE_FIELD.search(key):  # a bound parameter
        return False
    if not _PLAIN_IN_QUOTES.fullmatch(value.spelling):
        return True
    quote = ""
    for token in re.findall(rf"\\.|['\"]|{name}", text):
        if token == name and not quote:
            return True
        if token in "'\"" and quote in ("", token):
            quote = "" if quote else token
    return False
