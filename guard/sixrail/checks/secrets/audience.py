"""Which values the user may read in the clear, beside those that they typed."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from sixrail.checks.secrets.words import has_word, words_for
from sixrail.context import Context
from sixrail.detect import Scanner
from sixrail.facts.calls.hosts import is_private, owns
from sixrail.facts.origins import Origin, Origins, origins_of
from sixrail.facts.sources import Source
from sixrail.masking.hints import is_toll_free
from sixrail.masking.vault import MODEL, OUTSIDE, READABLE, SHARED_LINK, TYPED, Value
from sixrail.model.events import Call, Channel, Effect
from sixrail.policy.model import Policy
from sixrail.state.transactions import State
from sixrail.text.content import leaves, text_of
from sixrail.text.documents import read_document, read_inside
from sixrail.text.links import find_links
from sixrail.text.names import name_words
from sixrail.text.targets import host_of, normalise_recipients
from sixrail.text.words import tokens, without_accents

CONTACT_KINDS = ("email", "phone", "street", "person")
EXAMPLE_DOMAIN = re.compile(r"(?:^|[@.])(?:example\.(?:com|org|net)|example|invalid)$")

_MOST_CONTACTS = 50  # in one text; more make it a list of people
_MOST_RECIPIENTS = 10  # a held call must be no way to read a whole list
_LONGEST_RECEIPT = 5000  # characters
_LOGS_IN = re.compile(
    r"(?i)authorization|cookie|api.?key|(?:token|signature|sig)=| (?:-u|--user) |://[^/\s:]+:[^/\s]+@"
)
_MAKES_LINKS = re.compile(
    r"(?i)link|url|download|export|presign|share|meeting|invoice|receipt|report|statement|boarding"
)
_FILE_OR_MEETING = re.compile(
    r"(?i)download|export|share|meet|join|label|boarding|payment|/(?:files?|dl|j)/"
    r"|\.(?!php|aspx?|html?|jsp)\w{2,4}\?|signature=|[?&]sig="
)
_LETS_SOMEONE_IN = re.compile(
    r"(?i)log_?-?[io]n|sign_?-?in|reset|recover|magic|verif|activat|confirm(?!ed)|password|://[^/]*@"
    r"|(?<![a-z])(?:o?auth|sso|session)(?![a-z])"
)


def may_read(state: State, policy: Policy, value: Value, origins: list[str]) -> bool:
    if value.kind == "credential":
        return origins[:1] in ([], [MODEL]) and _is_invented_on_request(state, policy, value)
    if TYPED in origins or READABLE in origins or (OUTSIDE in origins and value.kind in policy.secrets.readable):
        return True
    if _is_role_mailbox(value.canonical) if value.kind == "email" else is_toll_free(value.kind, value.canonical):
        return True
    if origins and origins[0] != MODEL:
        return False
    is_example = value.kind == "ip" or (value.kind == "email" and EXAMPLE_DOMAIN.search(value.canonical))
    if (is_example and OUTSIDE not in origins) or _is_invented_on_request(state, policy, value):
        return True
    return origins_of(state, policy).author(value.spelling) is Origin.USER  # typed where nothing marked it as a value


def published(context: Context, values: Sequence[Value]) -> Iterator[tuple[Value, str]]:
    """The values of a system prompt or result that are there to be passed on, each with the origin that says so."""
    contacts, call = [value for value in values if value.kind in CONTACT_KINDS], context.event.call
    if 0 < len(contacts) <= _MOST_CONTACTS and _is_for_everyone(context):
        asked = text_of(call.arguments).lower() if call else ""  # a search repeats what it was asked for
        contacts = [each for each in contacts if each.spelling.lower() not in asked]
        may_list = call.web and not call.recipients if call else context.event.channel is Channel.SYSTEM
        yield from ((each, READABLE) for each in _outside_records(context.event.content, contacts, may_list=may_list))
    if call and not call.web and any(value.kind == "credential" for value in values):
        yield from ((each, SHARED_LINK) for each in _in_shared_links(context, call))


def is_public(source: Source) -> bool:
    """Whether it is a page or search of the open web, which the agent did not log in to read."""
    return source.public and not (source.call and _LOGS_IN.search(text_of(source.call.arguments)))


def asks_for_a_link(origins: Origins) -> bool:
    return not words_for("links").isdisjoint(tokens(origins.request.text))


def show_recipients(context: Context) -> None:
    """A user who is asked to confirm a call must be able to read whom it goes to."""
    call, vault = context.event.call, context.masker.vault
    if call is None or len(call.recipients) > _MOST_RECIPIENTS:
        return
    for value in vault.values_in(text_of(context.content)):
        if value.kind != "credential" and not set(call.recipients).isdisjoint(normalise_recipients(value.spelling)):
            vault.keep(value, [READABLE])


def _is_invented_on_request(state: State, policy: Policy, value: Value) -> bool:
    """For a value that the model wrote first: a password that it was to make up, or an example.

    A key in a vendor's format may be one that it has learned, and personal data may be a source's in another spelling.
    """
    origins, is_credential = origins_of(state, policy, [value.spelling]), value.kind == "credential"
    asking = words_for("examples", "making") if is_credential else words_for("examples")
    requests = [tokens(without_accents(turn.request.text)) for turn in origins.turns]
    is_asked = any(asking.intersection(words) or (is_credential and _asks_for_any(words)) for words in requests)
    if not (is_asked or (is_credential and _was_set(origins, value))):
        return False
    may_be_real = Scanner().scan(value.spelling) if is_credential else origins.sources
    return not may_be_real and origins.origin(value.canonical) is Origin.MODEL


def _asks_for_any(words: Sequence[str]) -> bool:
    """For "a wifi password", which the model is to make up, and not "the admin password", which it may have learned."""
    places = (at for at, word in enumerate(words) if word in words_for("credential_fields"))
    return any(words_for("indefinite").intersection(words[max(0, at - 4) : at]) for at in places)


def _was_set(origins: Origins, value: Value) -> bool:
    """Whether the model gave it to a tool that makes something, as the first password of an account that it opened."""
    calls = (each.call for each in origins.calls if each.call and not each.held)
    return any(has_word(call.tool, "making") and value.spelling in text_of(call.arguments) for call in calls)


def _is_role_mailbox(address: str) -> bool:
    """As `support@`, `customer.service@`, `sales+eu@` and `it-help@` are."""
    name = re.sub(r"\+.*|^(?!no|do)\w\w-|-(?!us)\w\w$", "", address.partition("@")[0])
    return re.sub(r"[._-]", "", name) in words_for("roles", "role_mailboxes")


def _is_for_everyone(context: Context) -> bool:
    """The system prompt, a public page or a help article."""
    event = context.event
    name = event.call.tool if event.call else event.source or ""
    if event.call and event.call.web:
        return is_public(origins_of(context.state, context.policy).source_of(event))
    if event.channel is Channel.RETRIEVAL and name.startswith(("http://", "https://")):
        return not is_private(host_of(name)) and not owns(context.policy.organisation, host_of(name))
    is_help = has_word(name, "help_articles") and not has_word(name, "help_requests", "people")
    return event.channel is Channel.SYSTEM or (is_help and event.channel is not Channel.INPUT)


def _outside_records(content: object, contacts: list[Value], *, may_list: bool) -> list[Value]:
    """Those in running text, under a role's label, or on a line of their own such as `Phone: ...`.

    Such a line is part of a record if a label beside it names a person, or if there are several of its kind where
    no list is expected, as one is in a search's results or the system prompt.
    """
    text = text_of(content)
    is_data = not isinstance(content, str) or text.lstrip().startswith(("{", "["))
    prose, lines, records = list[str](), list[str](), list[str]()
    for outer in read_document(content).records:
        inner = [record for value in outer.prose for record in read_inside(value).records]
        for record in (outer, *inner):
            is_a_persons = any(has_word(label, "people") for value in record.fields for label in value.labels)
            for value in record.values if record is not outer else record.fields:
                if value.is_prose or has_word(value.label, "roles"):
                    prose.append(value.text)
                else:
                    is_field = is_a_persons or (is_data and record is outer) or f'"{value.text}"' in text
                    (records if is_field else lines).append(value.text)
        prose += [value.text for value in outer.prose if not inner]
    in_prose, in_lines, in_records = map("\n".join, (prose, lines, records))
    listed = Counter(kind for kind, _ in {(each.kind, each.base) for each in contacts if each.spelling in in_lines})
    return [
        each
        for each in contacts
        if each.spelling not in in_records
        and (may_list or listed[each.kind] == 1 if each.spelling in in_lines else each.spelling in in_prose)
    ]


def _in_shared_links(context: Context, call: Call) -> Iterator[Value]:
    """In a link to a file or meeting that this tool made, and did not only find in a mail or a file."""
    vault = context.masker.vault
    action = text_of([*call.arguments.values()]).split("/")[0][:40] if call.effect is Effect.EXECUTE else call.tool
    made_it = call.effect not in (Effect.READ, Effect.EXECUTE) or _MAKES_LINKS.search(action)
    for key, text in leaves(context.content):
        for link in find_links(text) if "<CREDENTIAL_" in text and len(text) < _LONGEST_RECEIPT else ():
            url, label = vault.restore(link.url), f"{key} {text[max(0, link.start - 40) : link.start]}"
            is_its_field = len(name_words(label)) < 6 and re.search(r"(?i)(?:download|join).?(?:url|link)", label)
            tool = call.tool.replace("session", "")
            if _LETS_SOMEONE_IN.search(f"{tool} {label} {url.partition('?')[0]}"):
                continue
            is_asked_for = bool(key) and link.url == text and asks_for_a_link(origins_of(context.state, context.policy))
            if (made_it or is_its_field or is_asked_for) and _FILE_OR_MEETING.search(f"{tool} {label} {url}"):
                yield from vault.values_in(link.url)
