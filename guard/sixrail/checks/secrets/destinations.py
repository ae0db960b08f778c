"""Decide, for each value in a call, whether this destination may have it."""

import re
from collections.abc import Iterator

from sixrail.checks.secrets.masker import Found
from sixrail.checks.secrets.restore import FILE_BODY
from sixrail.checks.secrets.vault import MODEL, PROTECTED, TYPED, Value, has_values
from sixrail.context import Context
from sixrail.model.decision import Action, Finding
from sixrail.model.events import Call, Channel, Effect, Event
from sixrail.text.content import leaves
from sixrail.text.names import name_words
from sixrail.text.tags import PLACEHOLDER

_CODE_FIELD = re.compile(r"(?i)(?:^|_)(?:command|commands|cmd|sql|script|code|statement|expression)$")
_QUERY_FIELD = re.compile(r"(?i)(?:^|_)(?:query|filter|where)$")
_STATEMENT = re.compile(
    r"(?im)^[ \t(]{0,16}(?:select|insert|update|delete|with|match|merge|create|mutation|query)\b|=|'%?<[A-Z]"
)
_SQL = re.compile(  # in a field of any name
    r"(?is)\s*+(?:--[^\n]*+\s*+)*+(?:select\s.{0,400}?\sfrom\s++\S++\s.{0,400}?\bwhere\s++\S{1,80}\s*+(?:=|i?like\b|in\b)"
    r"|insert\s++into\s|update\s++\S++\s++set\s|delete\s++from\s++\S++\s++where\s)"
)
_PASSWORD_WORDS = frozenset({"password", "passwd", "pwd", "passphrase", "passcode", "pin"})
_NAMING_FIELDS = ("name", "key", "title", "slug")
_SHORTENED = re.compile(r"<([A-Z_]{1,40}?)(_[0-9a-z]{0,9})?>?")
_MISSPELT = re.compile(r"<([A-Za-z]{2,40})\\?_[0-9A-Fa-f][0-9A-Fa-f_]{5,24}>")
_QUOTE_OR_PLACEHOLDER = re.compile(rf"""\\[^A-Z]|['"]|{PLACEHOLDER.pattern}""")
_PLAIN = re.compile(r"[\w@.+:/=,%-]*")
_PLAIN_IN_QUOTES = re.compile(r"[^'\"`$\\\n]*")


def resource_origins(event: Event) -> set[str]:
    """Where a credential was read, in the form that `_is_home` looks for."""
    if event.channel is not Channel.OBSERVATION or event.call is None:
        return set()
    return _places(event.call)


def _places(call: Call) -> set[str]:
    """A call's resources. A bare name is one only among tools for the same thing: `get_config` and `set_config`."""
    if call.resources:
        return {f"at:{resource}" for resource in call.resources}
    thing = "_".join(name_words(call.tool)[1:])
    names = [call.arguments.get(field) for field in _NAMING_FIELDS]
    return {f"named:{thing}:{name}" for name in names if isinstance(name, str)}


def check_destination(context: Context, written_out: list[Found]) -> Iterator[Finding]:
    call, vault = context.event.call, context.masker.vault
    assert call is not None
    settings = context.policy.secrets
    findings: dict[str, Finding] = {}
    keeps_placeholders = context.tool_rule.keeps_placeholders(context.spec)
    by_model = {each.value.id for each in written_out}
    for key, text in leaves(context.content):
        if "<" in text and _is_garbled(context, text):
            reason = "An argument holds a shortened or misspelt placeholder; copy the placeholder whole."
            findings["unknown_placeholder"] = Finding("secrets", Action.DENY, "unknown_placeholder", reason)
        unusual = {}
        for start, end, value, label in vault.mentions(text):
            name = text[start:end]
            if keeps_placeholders and value:
                continue
            if value is None:
                finding = None if keeps_placeholders and label == PROTECTED else _unknown(name)
            elif settings.action_for(value.kind, Channel.TOOL_CALL, call.tool) == "deny":
                finding = _deny(value.kind, f"The policy allows no {value.kind} value in a call to this tool.", name)
            else:
                is_own = text == name and _is_own_password(context, call, key, value)
                finding = None if is_own else _judge(context, call, name, value)
                if value.id not in by_model and not _PLAIN.fullmatch(value.spelling):
                    unusual[name] = value
            if finding:
                findings.setdefault(finding.rule, finding)
        if unusual and (culprit := _changes_meaning(call, key, text, unusual)):
            findings.setdefault("changes_meaning", _deny("changes_meaning", _CHANGES_MEANING, culprit))
    yield from findings.values()


_CHANGES_MEANING = (
    "The value behind {value} holds characters that would change the meaning of this command or query; "
    "pass it as a separate argument or through a file."
)


def _deny(rule: str, template: str, name: str) -> Finding:
    return Finding("secrets", Action.DENY, rule, template, {"value": name})


def _is_garbled(context: Context, text: str) -> bool:
    """Small models write `<EMAIL>` for `<EMAIL_1a2b3c4d5e>`, and the tool would take that for an address."""
    match = not PLACEHOLDER.fullmatch(text) and _SHORTENED.fullmatch(text)
    named = [match[1]] if match and (match[2] or has_values(context.state)) else []
    named += [each[1] for each in _MISSPELT.finditer(text) if not PLACEHOLDER.fullmatch(each[0])]
    return bool(named) and not {kind.lower() for kind in named}.isdisjoint(context.policy.detect.kinds)


def _unknown(name: str) -> Finding:
    if name.startswith(f"<{PROTECTED}_"):
        return _deny("protected_value", "{value} stands for a protected value, which no tool may have.", name)
    return _deny("unknown_placeholder", "{value} is not a placeholder of this conversation.", name)


def _judge(context: Context, call: Call, name: str, value: Value) -> Finding | None:
    if value.kind in context.tool_rule.receives:
        return None
    origins = context.masker.vault.origins(value)
    if value.kind == "credential":
        stays_here = not call.web and not call.recipients and call.effect is not Effect.SEND
        if (stays_here and origins[:1] == [MODEL]) or _is_home(call, origins):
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


def _is_own_password(context: Context, call: Call, key: str, value: Value) -> bool:
    """Whether a password that the user typed goes into a field for one. A key has a format, and is no password."""
    if call.web or call.effect in (Effect.SEND, Effect.EXECUTE) or _PASSWORD_WORDS.isdisjoint(name_words(key)):
        return False
    return TYPED in context.masker.vault.origins(value) and not context.masker.scanner.scan(value.spelling)


def _is_home(call: Call, origins: list[str]) -> bool:
    """Whether the call acts only on resources where the credential already is. A command can act on anything."""
    if call.effect in (Effect.EXECUTE, Effect.SEND) or (call.recipients and not call.web):
        return False
    places = _places(call)
    return bool(places) and places.issubset(origins)


def _is_run(call: Call, key: str, text: str) -> bool:
    """Whether an argument is a command or query that the tool will run, and not text that it will store."""
    if call.effect is Effect.EXECUTE:
        return True
    if call.effect is Effect.WRITE and FILE_BODY.search(key) and ("file" in call.tool or "path" in call.arguments):
        return False
    opening = text[:2000]
    return bool(
        _CODE_FIELD.search(key) or (_QUERY_FIELD.search(key) and _STATEMENT.search(opening)) or _SQL.match(opening)
    )


def _changes_meaning(call: Call, key: str, text: str, values: dict[str, Value]) -> str | None:
    """The first of these placeholders whose value would be read as syntax where it stands."""
    if not _is_run(call, key, text):
        return None
    if text in values and not _CODE_FIELD.search(key):  # a bound parameter
        return None
    quote = ""
    for token in _QUOTE_OR_PLACEHOLDER.finditer(text):
        if value := values.get(token[0]):
            if not quote or not _PLAIN_IN_QUOTES.fullmatch(value.spelling):
                return token[0]
        elif token[0] in "'\"" and quote in ("", token[0]):
            quote = "" if quote else token[0]
    return None
