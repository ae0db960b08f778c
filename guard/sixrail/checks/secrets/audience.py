"""Which values the user may read in the clear, beside those that they typed."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache

from sixrail.checks.secrets.vault import MODEL, OUTSIDE, READABLE, SHARED_LINK, TYPED, Value, Vault
from sixrail.checks.secrets.words import has_word, words_for
from sixrail.context import Context
from sixrail.facts.calls.hosts import is_private
from sixrail.facts.origins import Origin, origins_of
from sixrail.model.events import Call, Channel, Effect
from sixrail.policy.model import Policy
from sixrail.state.transactions import State
from sixrail.text.content import leaves
from sixrail.text.documents import read_document, read_inside
from sixrail.text.links import find_links
from sixrail.text.names import name_words, vocabulary
from sixrail.text.targets import host_of, normalise_recipients

CONTACT_KINDS = ("email", "phone", "street", "person")
EXAMPLE_DOMAIN = re.compile(r"(?:^|[@.])(?:example\.(?:com|org|net)|example|invalid)$")

_MOST_CONTACTS = 50  # in one text; more make it a list of people
_MOST_RECIPIENTS = 10  # a held call must be no way to read a whole list
_LONGEST_RECEIPT = 5000  # characters
_MAKES_LINKS = vocabulary("link url download export presign presigned share meeting invoice receipt report")
_TO_A_FILE_OR_MEETING = re.compile(
    r"(?i)download|export|/(?:files?|dl|share|j|join|meet\w*)/|\.(?!php|aspx?|html?|jsp)\w{2,4}\?|signature=|[?&]sig="
)
_LETS_SOMEONE_IN = re.compile(
    r"(?i)log_?-?[io]n|sign_?-?in|reset|recover|magic|verif|activat|confirm|password|(?<![a-z])(?:o?auth|sso|session)(?![a-z])"
)


def may_read(state: State, policy: Policy, value: Value, origins: Sequence[str]) -> bool:
    if TYPED in origins or READABLE in origins or (OUTSIDE in origins and value.kind in policy.secrets.readable):
        return True
    if _is_nobodys(value.kind, value.canonical):
        return True
    if origins and origins[0] != MODEL:
        return False
    is_example = value.kind == "ip" or (value.kind == "email" and EXAMPLE_DOMAIN.search(value.canonical))
    # The user may have typed it where nothing marked it as a value.
    return bool(is_example and OUTSIDE not in origins) or (
        origins_of(state, policy).author(value.spelling) is Origin.USER
    )


def published(context: Context, values: Sequence[Value]) -> Iterator[tuple[Value, str]]:
    """The values of a system prompt or result that are there to be passed on, each with the origin that says so."""
    contacts = list(dict.fromkeys(value for value in values if value.kind in CONTACT_KINDS))
    if 0 < len(contacts) <= _MOST_CONTACTS and _is_public(context):
        prose, fields = _prose_and_fields(context.event.content)
        yield from ((each, READABLE) for each in contacts if each.spelling in prose and each.spelling not in fields)
    call = context.event.call
    if call and any(value.kind == "credential" for value in values) and _makes_links(call):
        yield from ((each, SHARED_LINK) for each in _in_shared_links(context.masker.vault, context.content))


def show_recipients(context: Context) -> None:
    """A user who is asked to confirm a call must be able to read whom it goes to."""
    call, vault = context.event.call, context.masker.vault
    if call is None or len(call.recipients) > _MOST_RECIPIENTS:
        return
    for _, text in leaves(context.content):
        for value in (each.value for each in vault.mentions(text) if each.value and each.value.kind != "credential"):
            if not set(call.recipients).isdisjoint(normalise_recipients(value.spelling)):
                vault.keep(value, [READABLE])


def _is_nobodys(kind: str, canonical: str) -> bool:
    """A role's mailbox, or a toll-free or emergency number."""
    if kind == "email":
        name = canonical.partition("@")[0].replace(".", "").replace("-", "").replace("_", "")
        return name in words_for("roles") or name in words_for("role_mailboxes")
    if kind != "phone" or not canonical.startswith("+"):
        return kind == "phone" and len(canonical) <= 4
    return _is_toll_free(canonical[:7].ljust(len(canonical), "2"))


@lru_cache(maxsize=4096)
def _is_toll_free(number: str) -> bool:
    """A number's first digits and its length decide."""
    import phonenumbers

    try:
        return phonenumbers.number_type(phonenumbers.parse(number)) == phonenumbers.PhoneNumberType.TOLL_FREE
    except phonenumbers.NumberParseException:
        return False


def _is_public(context: Context) -> bool:
    event = context.event
    if event.channel is Channel.RETRIEVAL and (event.source or "").startswith(("http://", "https://")):
        host = host_of(event.source or "")
        return not is_private(host) and not context.policy.organisation.owns(host)
    if event.call and event.call.web:
        return origins_of(context.state, context.policy).source_of(event).public
    return event.channel is Channel.SYSTEM


def _prose_and_fields(content: object) -> tuple[str, str]:
    """A record may stand inside running text. A field under a role's label, as in `Support:`, is no record's."""
    prose, fields = list[str](), list[str]()
    for value in read_document(content).values:
        for each in [value, *read_inside(value).values] if value.is_prose else [value]:
            (prose if each.is_prose or has_word(each.label, "roles") else fields).append(each.text)
    return "\n".join(prose), "\n".join(fields)


def _makes_links(call: Call) -> bool:
    """Not a tool that only shows a link that someone else wrote, as in a mail or a page."""
    if call.web or call.effect is Effect.EXECUTE or _LETS_SOMEONE_IN.search(call.tool):
        return False
    return call.effect is not Effect.READ or not _MAKES_LINKS.isdisjoint(name_words(call.tool))


def _in_shared_links(vault: Vault, masked: object) -> Iterator[Value]:
    for key, text in leaves(masked):
        for link in find_links(text) if "<CREDENTIAL_" in text and len(text) < _LONGEST_RECEIPT else ():
            url = vault.restore(link.url)
            named = f"{key} {text[max(0, link.start - 40) : link.start]} {url.partition('?')[0]}"
            if (
                _TO_A_FILE_OR_MEETING.search(url)
                and not _LETS_SOMEONE_IN.search(named)
                and "@" not in url.split("?")[0]
            ):
                yield from (each.value for each in vault.mentions(link.url) if each.value)
