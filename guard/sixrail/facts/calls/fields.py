"""The part that an argument plays in a call, judged by its name."""

from enum import Enum, auto
from functools import lru_cache

from sixrail.facts.calls.effects import CODE_FIELDS, URL_FIELDS, tool_verb
from sixrail.model.events import Effect
from sixrail.text.names import name_words, vocabulary


class Role(Enum):
    RECIPIENT = auto()
    RESOURCE = auto()
    URL = auto()
    COMMAND = auto()
    QUERY = auto()
    OPERATION = auto()
    OTHER = auto()


_RECIPIENTS = vocabulary("""to cc bcc recipient receiver addressee payee beneficiary attendee participant invitee guest
    email mail mailto phone mobile msisdn iban channel assignee reviewer collaborator member watcher subscriber
    wallet forward destinatario empfänger empfaenger""")
_RECIPIENTS_OF_A_SEND = vocabulary("""user username account destination dest target contact address chat room group
    handle number customer person people team conversation audience with""")
_RESOURCES = vocabulary("""path file filename filepath pathname dir directory folder id uuid resource document doc table
    database bucket repo repository record source src destination dest target branch arn""")
_SENT_TO = vocabulary("to cc bcc recipient receiver addressee payee beneficiary invitee collaborator wallet")
_QUALIFIERS = vocabulary("id name address addresse addr number list")
_NOT_A_RECIPIENT = vocabulary("from sender source src is has max num date time valid")
_MOVING = vocabulary("move copy rename convert translate change set book reserve")


@lru_cache(maxsize=8192)
def field_role(tool: str, effect: Effect, field: str) -> Role:
    words = [word if word in ("address", "status") else word.removesuffix("s") for word in name_words(field)]
    if not words:
        return Role.OTHER
    last = words[-1]
    if last in URL_FIELDS or words == ["link"]:
        return Role.URL
    if last in CODE_FIELDS or (effect is Effect.EXECUTE and last in ("code", "input", "arg", "argv", "query")):
        return Role.COMMAND
    if last in ("sql", "query", "statement"):
        return Role.QUERY
    if words in (["method"], ["http", "method"], ["action"], ["operation"], ["op"]):
        return Role.OPERATION
    if words == ["to"] and (verb := tool_verb(tool)) and verb[0] in _MOVING:
        return Role.RESOURCE
    if effect is not Effect.READ and _names_recipient(words, tool, effect):
        return Role.RECIPIENT
    is_named_resource = last == "name" and len(words) > 1 and words[-2] in _RESOURCES
    return Role.RESOURCE if last in _RESOURCES or is_named_resource else Role.OTHER


def is_own_detail(field: str) -> bool:
    """Whether a form's field, such as `email`, tells who fills it in, and not whom to send or pay."""
    return _SENT_TO.isdisjoint(word.removesuffix("s") for word in name_words(field))


def _names_recipient(words: list[str], tool: str, effect: Effect) -> bool:
    if not _NOT_A_RECIPIENT.isdisjoint(words) or words[0] == "in":
        return False
    core = list(words)
    while len(core) > 1 and core[-1] in _QUALIFIERS:
        core.pop()
    if core[-1] in ("email", "mail") and words[-1] == "id":
        return False
    if core[0] in ("to", "cc", "bcc", "recipient", "payee", "beneficiary") and core[-1] in _RECIPIENTS_OF_A_SEND:
        return True
    if core[:2] == ["new", "owner"]:
        return True
    if core[-1] in ("user", "username") and words[-1] != "id" and effect is Effect.WRITE:
        return not {"add", "grant", "assign"}.isdisjoint(name_words(tool))
    if core[-1] == "number" and len(words) > 1:
        return False
    return core[-1] in _RECIPIENTS or (effect is Effect.SEND and core[-1] in _RECIPIENTS_OF_A_SEND)
