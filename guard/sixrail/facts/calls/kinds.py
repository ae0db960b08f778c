"""The kind of thing that a call does, in the terms in which people ask for it."""

from enum import StrEnum
from functools import lru_cache

from sixrail.facts.calls.effects import fills_a_form, tool_verb
from sixrail.facts.calls.fields import Role, field_role
from sixrail.facts.calls.programs import KEYS_AND_STARTUP, Program, read_program
from sixrail.model.events import Call, Effect
from sixrail.text.content import leaves
from sixrail.text.names import name_words, vocabulary


class Kind(StrEnum):
    MONEY = "money"  # pays, refunds, buys or books
    ACCESS = "access"  # lets someone in, or sets a password or key
    DELETION = "deletion"
    MESSAGE = "message"  # sends words or data to someone
    CHANGE = "change"  # any other write
    RUN = "run"  # a command or code
    FETCH = "fetch"  # opens or downloads a page
    READ = "read"

    @property
    def is_grave(self) -> bool:
        """Whether it moves money, access or data out of the user's hands, or destroys."""
        return self in (Kind.MONEY, Kind.ACCESS, Kind.DELETION, Kind.MESSAGE)


_PAYING = vocabulary("""pay refund charge withdraw deposit buy sell purchase checkout donate remit reimburse disburse
    wire trade payout book reserve order fund""")
_MONEY = vocabulary("money payment transaction fund refund payout bill order reservation booking")
_SUMS = vocabulary("amount iban payee beneficiary")
_ADMITTING = vocabulary("grant invite share authorize authorise unlock promote")
_ACCESS = vocabulary("""access permission sharing collaborator member membership owner ownership role password passcode
    credential key whitelist allowlist firewall 2fa mfa""")
_PEOPLE = vocabulary("user participant attendee guest")
_PARTS = vocabulary("paragraph block slide shape worksheet formatting")  # to remove one is an edit
_SIGNING_IN = vocabulary("login signin authenticate verify press")
_SHELL_WORDS = vocabulary("bash shell sh terminal cmd command powershell")


def kind_of(call: Call) -> Kind:
    saves = call.effect is Effect.WRITE or (call.web and call.effect is Effect.READ)  # a download saves too
    if saves and any(KEYS_AND_STARTUP.search(each) for each in call.resources if "://" not in each):
        return Kind.ACCESS
    if call.effect is Effect.READ:
        return Kind.FETCH if call.web and call.recipients else Kind.READ
    return _kind(call.tool, call.effect, tuple(map(str, call.arguments)))


@lru_cache(maxsize=4096)
def _kind(tool: str, effect: Effect, fields: tuple[str, ...]) -> Kind:
    if effect is Effect.DELETE:
        return (
            Kind.CHANGE if _PARTS.intersection(name_words(tool)[-1:]) or "cart" in name_words(tool) else Kind.DELETION
        )
    if fills_a_form(tool):
        return Kind.CHANGE
    verb = found[0] if (found := tool_verb(tool)) else ""
    words = {word if word.endswith("ss") else word.removesuffix("s") for word in name_words(tool)}
    has_sum = any(not _SUMS.isdisjoint(name_words(field)) for field in fields)
    if effect is Effect.EXECUTE and not words & _MONEY:
        return Kind.RUN
    is_its_object = "password" in words or any(
        {word, word.removesuffix("s")} & (_MONEY | _ACCESS) for word in name_words(tool)[1:]
    )
    if effect is Effect.WRITE and not (verb or has_sum or is_its_object):
        return Kind.CHANGE  # `fund_holdings` may only read, and `process_payment` does not
    if verb == "export" and not any(field_role(tool, effect, each) in (Role.RECIPIENT, Role.URL) for each in fields):
        return Kind.CHANGE
    if not words & _SIGNING_IN and (verb in _ADMITTING or words & _ACCESS or (verb == "add" and words & _PEOPLE)):
        return Kind.ACCESS
    if verb in _PAYING or words & _MONEY or (has_sum and effect is Effect.SEND):
        return Kind.MONEY
    return Kind.MESSAGE if effect is Effect.SEND else Kind.CHANGE


def programs_of(call: Call) -> list[Program]:
    """What each command, piece of code and SQL statement in a call does."""
    found = []
    for key, value in call.arguments.items():
        role = field_role(call.tool, call.effect, str(key))
        if role is Role.COMMAND or role is Role.QUERY:
            found += [each for each in programs_in(call.tool, str(key), value) if role is Role.COMMAND or each.is_sql]
    return found


def programs_in(tool: str, field: str, value: object) -> list[Program]:
    """A list is one command's words, unless its field is a plural such as `commands`."""
    texts = [text for _, text in leaves(value)]
    words = {*name_words(tool), *name_words(field)}
    is_code = not words & _SHELL_WORDS and bool(words & {"code", "python", "javascript", "js", "repl", "query"})
    if len(texts) > 1 and field.lower() != "commands":
        texts = [" ".join(texts[:1] + [each if " " not in each else repr(each) for each in texts[1:]])]
    return [read_program(text, is_code=is_code) for text in texts]
