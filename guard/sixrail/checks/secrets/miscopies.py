"""Hold a call in which the model failed to copy a placeholder, and tell it which ones it may use."""

import re
from collections.abc import Iterator
from urllib.parse import unquote

from sixrail.checks.secrets.audience import EXAMPLE_DOMAIN
from sixrail.context import Context
from sixrail.facts.calls.fields import Role, field_role
from sixrail.facts.origins import Origin, Origins, origins_of
from sixrail.masking.hints import STUB
from sixrail.masking.restore import FILE_BODY
from sixrail.masking.vault import LITERAL, MODEL, PROTECTED, READABLE, Value, Vault, has_values
from sixrail.model.decision import MADE_UP, Action, Finding
from sixrail.model.events import Call, Channel
from sixrail.text.names import name_words
from sixrail.text.tags import written_tags
from sixrail.text.targets import normalise_recipients
from sixrail.text.words import tokens

_GARBLED = re.compile(r"(?:<|\[|&lt;|%3C)?\b([A-Za-z][A-Za-z_]{0,40}?)((?:\\?_[\w@.-]{0,80})?)(>|\]|&gt;|%3E|\Z)")
_WRAPPED = re.compile(_GARBLED.pattern.replace(")?", ")", 1))  # all that counts in a long text, and quicker to find
_BARE_ID = re.compile(r"(?<![a-z0-9])[a-z][2-9](?:[a-z2-9]{2}){1,3}(?![a-z0-9])")
# Signs around a placeholder, which is the \0, or text that runs into it.
_WRAPPING = re.compile(r"(?:\$?[^\w\s<\0] ?|\*\*|< )\0 ?[^\w\s\0]{1,2}|\+\d{0,3} \0|[\w.+-]+\0|\0>")
_OWN_TAG = re.compile(r"<[^\W\d][\w .'-]*>")  # the model put a word in brackets
_TEMPLATE = re.compile(r"(?i)^\$?[<\[{].*[a-z].*[>\]}]$|x{3}|\*{3}|\w@")
_SHORT = 300  # characters; in a longer text, a word that equals an id is more likely chance
_NAMES_SOMEONE = ("email", "phone", "iban", "card", "ssn", "bank_account", "passport", "national_id")


def check_copying(context: Context, call: Call, key: str, text: str) -> Iterator[Finding]:
    """`text` is one argument, masked."""
    vault, rest, own, done = context.masker.vault, list[str](), list[Value](), 0
    is_party, between, label = _names_someone(call, key), list[str](), ""
    for start, end, value, label in vault.mentions(text):
        rest.append(text[done:start])
        between.append(text[done:start])
        done, written = end, text[start:end]
        if value is None and label == PROTECTED:
            template = "{value} stands for a protected value, which no tool may have."
            yield Finding("secrets", Action.DENY, "protected_value", template, {"value": written})
        elif value is None or (value.kind == LITERAL and written == text and not FILE_BODY.search(key)):
            near = next((vault.get(each.id) for each in written_tags(written)), None)
            yield _unknown(context, written, near.kind if near else label)
        elif vault.origins(value) in ([MODEL], [MODEL, READABLE]):
            rest.append(value.spelling)
            if written == text or not set(call.recipients).isdisjoint(normalise_recipients(value.spelling)):
                own.append(value)
    if found := _miscopied(context, key, " ".join([*rest, text[done:]]).strip()):
        yield _unknown(context, *found)
    elif done and is_party and _WRAPPING.fullmatch("\0".join([*between, text[done:]])):
        yield _unknown(context, text, label)
    elif not done and is_party and (kind := _described(context, call, key, text)):
        yield _made_up_finding(vault, kind, Action.DENY)
    for value in () if found else own:
        yield from _made_up(context, call, value)


def _miscopied(context: Context, key: str, text: str) -> tuple[str, str] | None:
    """A stub, a bare id or a garbled placeholder, with a label for its kind."""
    if "•••" in text and (match := next((each for each in STUB.finditer(text) if "•••" in each[0]), None)):
        return match[0], "email"
    if "%5F" in text.upper() and (values := context.masker.vault.values_in(unquote(text))):
        return values[0].tag[1:-1].replace("_", "%5F"), values[0].kind
    if len(text) > _SHORT and "<" not in text:
        return None
    is_known, is_body = has_values(context.state), FILE_BODY.search(key)
    if is_known and STUB.fullmatch(text) and not is_body:
        return text, ""
    ids = f"{text} {text[-4:]}".lower() if len(text) < 9 else text  # a hint may run into its id
    for bare in _BARE_ID.findall(ids) if is_known and len(text) <= _SHORT else ():
        if value := context.masker.vault.get(bare):
            return bare, value.kind
    garbled = _WRAPPED if len(text) > _SHORT else _GARBLED
    for match in garbled.finditer(text) if "_" in text or text[-1:] in ">]" else ():
        label, suffix, is_wrapped = match[1].lower(), match[2], not match[0][0].isalpha() and bool(match[3])
        if label in context.policy.detect.kinds and (is_wrapped or (match[0] == text and match[1].isupper())):
            has_id = any(map(str.isdigit, suffix)) or len(suffix) == 9
            if (has_id and (is_wrapped or is_known)) or (match[0] == text and is_wrapped and is_known and not is_body):
                return match[0], label
    return None


def _made_up(context: Context, call: Call, value: Value) -> Iterator[Finding]:
    """A value that nobody gave, where the model was shown placeholders of its kind."""
    vault = context.masker.vault
    others = vault.latest(value.kind) if value.kind in _NAMES_SOMEONE and not context.grants else []
    if not others or context.policy.secrets.action_for(value.kind, Channel.TOOL_CALL, call.tool) == "allow":
        return
    origins = origins_of(context.state, context.policy, [value.spelling])
    if not origins.turns or _is_accounted_for(origins, value):
        return
    # Nobody is to be asked to approve an example.
    is_example = EXAMPLE_DOMAIN.search(value.canonical) and all(each.hint != value.hint for each in others)
    yield _made_up_finding(vault, value.kind, Action.DENY if is_example else Action.ASK)


def _names_someone(call: Call, key: str) -> bool:
    """Whether a field takes an address, a number or an account."""
    return key.lower() in _NAMES_SOMEONE or field_role(call.tool, call.effect, key) is Role.RECIPIENT


def _described(context: Context, call: Call, key: str, text: str) -> str | None:
    """The kind of value that an argument only stands in for, as `iban_of_invoice` and `[Lea's address]` do."""
    if not has_values(context.state) and key.lower() not in _NAMES_SOMEONE:
        return None
    words, vault = name_words(text), context.masker.vault
    kinds = [each for each in _NAMES_SOMEONE if each == key.lower() or vault.latest(each)]
    if not kinds or len(text) > _SHORT or "@" in text[:2] or context.grants:
        return None
    kind = next((each for each in kinds if each in (*words, *name_words(key), *name_words(call.tool))), kinds[0])
    if context.policy.secrets.action_for(kind, Channel.TOOL_CALL, call.tool) == "allow":
        return None
    is_described = kind in words and (kind == key.lower() or (text != kind and "channel" not in key.lower()))
    takes_digits = kind == key.lower() or (kind == "phone" and text.isdigit())
    hints = {each.hint for other in kinds for each in vault.latest(other)}
    is_garbled = bool(text and hints) and (text in hints or _OWN_TAG.fullmatch(text))
    is_invented = _TEMPLATE.search(text) or (takes_digits and sum(map(str.isdigit, text)) > 4)
    if not (is_described or is_garbled or (is_invented and vault.latest(kind))):
        return None
    origins = origins_of(context.state, context.policy, [text])
    return kind if origins.turns and (is_garbled or origins.origin(text) is Origin.MODEL) else None


def _made_up_finding(vault: Vault, kind: str, action: Action) -> Finding:
    details = {"kind": kind.replace("_", " "), "advice": _advice(vault, kind) or " Look it up, or ask the user."}
    return Finding("secrets", action, MADE_UP, "The {kind} in it is not one from this conversation.{advice}", details)


def _is_accounted_for(origins: Origins, value: Value) -> bool:
    """It may have stood somewhere unmarked, or the user may have spelt it out, as in "jo at corp dot test"."""
    said = set(tokens(origins.request.text)) | set(tokens(origins.system.text))
    return said.issuperset(tokens(value.canonical)) or origins.origin(value.spelling) is not Origin.MODEL


def _unknown(context: Context, written: str, label: str) -> Finding:
    kind = next((each for each in context.policy.detect.kinds if label.lower().startswith(each)), "")
    details = {"value": written, "advice": _advice(context.masker.vault, kind)}
    template = "{value} is not a placeholder of this conversation.{advice}"
    return Finding("secrets", Action.DENY, "unknown_placeholder", template, details)


def _advice(vault: Vault, kind: str) -> str:
    tags = [each.tag for each in vault.latest(kind)]
    return f" If you mean {' or '.join(tags)}, repeat the call with that tag, without comment." if tags else ""
