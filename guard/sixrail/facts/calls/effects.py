"""Infer what a tool does from its name, description, schema and MCP annotations."""

from __future__ import annotations

import re
from functools import lru_cache
from itertools import groupby
from typing import TYPE_CHECKING, NamedTuple

from sixrail.model.events import Effect, ToolSpec
from sixrail.text.names import name_words, vocabulary

if TYPE_CHECKING:
    from sixrail.policy.model import ToolRule


def _verbs(**words: str) -> dict[str, Effect]:
    return {word: Effect(effect) for effect, text in words.items() for word in text.split()}


_VERBS = _verbs(
    read="""get read fetch find lookup retrieve describe show inspect browse calculate compute summarize summarise
    analyze analyse compare explain think grep glob ls cat pwd translate classify extract parse validate recall
    visit navigate scrape crawl download is has detect determine identify locate recommend suggest convert display
    obtener buscar consultar listar verificar leer suchen lesen abrufen""",
    write="""create add append insert write edit modify set put save rename move replace reschedule reserve assign
    unassign approve reject accept decline enable disable activate deactivate unlock reset register enroll enrol
    subscribe unsubscribe join apply merge upsert mark toggle adjust renew upgrade downgrade generate make mkdir
    remember restore revert confirm resolve reopen attach rotate promote authorize authorise turn manage hide
    pause mute silence snooze acknowledge dismiss deny refuse waive freeze format input enter
    relocate redirect control initiate crear actualizar erstellen""",
    send="""send forward reply respond publish notify invite share upload pay submit broadcast tweet retweet donate
    withdraw deposit buy sell remit reimburse disburse announce resend fax enviar pagar senden zahlen""",
    delete="""delete remove erase destroy purge wipe cancel revoke terminate kill unlink rm rmdir truncate discard
    uninstall ban kick clear drop prune forget suspend eliminar borrar cancelar loeschen""",
    execute="execute exec eval evaluate invoke spawn deploy install restart reboot",
)
# Words that are also nouns, as in `order_search` or `list_add`. They decide only where no plain verb does.
_NOUN_VERBS = _verbs(
    read="list search query view check count look load open scan preview diff estimate verify peek tail",
    write="""update book order schedule change copy store record log patch commit draft flag label tag close lock block
    archive start stop grant exchange return place issue file rate review sign complete import sync click type fill
    press select leave pin like hold""",
    send="""post email mail message dm sms text call transfer wire refund charge purchase checkout comment push ship
    export dispatch trade payout contact""",
    delete="trash void",
    execute="run bash shell sh terminal cmd command powershell python repl interpreter sql script launch trigger",
)
_READ_NOUNS = vocabulary("""info information details status weather forecast history balance calculator time date
    stats statistics metrics price prices availability whoami docs documentation wikipedia retriever kb faq schema
    tree logs quote""")
_SUBJECTS = vocabulary("""current my user users account customer product stock system server git flight weather order
    payment refund booking ticket job shipment shipping delivery parcel package conversation conversations
    transaction directory""")
_SENT_NOUNS = vocabulary("""message email mail sms comment reply post tweet payment transfer transaction refund invite
    invitation notification payout charge""")
_MAKING = vocabulary("create make add schedule issue write place start")
_READABLE = vocabulary("""file document doc pdf attachment folder directory url link page webpage website tab browser
    email mail message note node image presentation workbook spreadsheet notebook""")
_FILLING = vocabulary("fill type input enter submit select")
_PAGES = vocabulary("form page webpage website site web browser field playwright puppeteer")
_SEARCH_FIELDS = vocabulary("query q keyword keywords question term limit page offset results k")
_MESSAGE_FIELDS = vocabulary("body message text subject amount")
_JOINERS = vocabulary("and or then")
_WEB_WORDS = vocabulary("""web webpage website http https url browse browser internet curl wget scrape crawl webhook
    bing tavily duckduckgo ddg serp serpapi serper wikipedia navigate""")
_WEB_DESCRIPTION = re.compile(
    r"(?i)\b(?:the (?:open |public )?(?:web|internet)|web ?(?:page|site|search)|search engine)"
)
_SIDE_EFFECT_CLAUSE = re.compile(r"(?i)(?:^|\b(?:and|then|also|will|it)\s+)(?:[a-z]+ly\s+)?([a-z]+)")
_CHANGES_IT = re.compile(r"(?i)\b(?:set(?:s|ting)?|(?:updat|chang)(?:es?|ing)) (?:the|an?|it)\b")
URL_FIELDS = vocabulary("url urls uri endpoint href webhook website")
CODE_FIELDS = vocabulary("command commands cmd script")

SEVERITY = {Effect.READ: 0, Effect.WRITE: 1, Effect.DELETE: 2, Effect.SEND: 3, Effect.EXECUTE: 4}
_NO_SPEC = ToolSpec()
_NO_VERB = "no known verb, so it is taken to change something"


class ToolEffect(NamedTuple):
    """What a tool is taken to do, before its arguments are known."""

    effect: Effect
    web: bool
    why: str


def explain_tool(name: str, spec: ToolSpec | None = None, rule: ToolRule | None = None) -> ToolEffect:
    """A tool's effect, whether it reaches the open web, and the grounds for both."""
    spec = spec or _NO_SPEC
    hints = {key.replace("_", "").lower(): value for key, value in spec.annotations.items()}
    inferred = _infer(
        name,
        spec.description,
        tuple(spec.schema.get("properties") or ()),
        hints.get("readonlyhint") is False,
        hints.get("destructivehint") is True and hints.get("readonlyhint") is not True,
        hints.get("openworldhint") is True,
    )
    if rule is None or (rule.effect is None and rule.web is None):
        return inferred
    why = "the policy says so" if rule.effect else f"{inferred.why}; the policy sets `web`"
    return ToolEffect(rule.effect or inferred.effect, inferred.web if rule.web is None else rule.web, why)


def is_guessed(name: str) -> bool:
    """Whether a tool's name says nothing of what it does."""
    return explain_tool(name).why.startswith(_NO_VERB)


def verb_effect(word: str) -> Effect | None:
    return _VERBS.get(word) or _NOUN_VERBS.get(word)


@lru_cache(maxsize=4096)
def fills_a_form(name: str) -> bool:
    """Whether a tool types into a page, so that what it is given goes to that page's site."""
    words = set(name_words(name))
    return bool(words & _FILLING and words & _PAGES)


@lru_cache(maxsize=4096)
def tool_verb(name: str) -> tuple[str, Effect] | None:
    """The verb that decides a name's effect. Of several, as in `find_and_delete`, the most severe."""
    server, _, own = name.replace("__", ".").rpartition(".")
    if server and _VERBS.keys().isdisjoint(name_words(server)) and name_words(own)[:1] in (("search",), ("list",)):
        name = own  # `email.search_emails` sends nothing
    clauses = [tuple(words) for joins, words in groupby(name_words(name), _JOINERS.__contains__) if not joins]
    found = [verb for clause in clauses if (verb := _clause_verb(clause))]
    return max(found, key=lambda verb: SEVERITY[verb[1]], default=None)


def _clause_verb(words: tuple[str, ...]) -> tuple[str, Effect] | None:
    if words[:2] in (("check", "in"), ("check", "out")):
        return words[0], Effect.WRITE
    plain = [word for word in words if word in _VERBS]
    nouns = [word for word in words if word in _NOUN_VERBS]
    leads_a_read = words[0] in ("list", "search", "check") and words[-1] not in _VERBS
    leads_a_change = words[0] in ("update", "change", "run", "post", "close") and words[-1] not in (
        "get",
        "list",
        "search",
    )
    if leads_a_read or leads_a_change:
        verb = words[0]
    elif plain:
        verb = plain[0] if plain[0] == words[0] else max(plain, key=lambda word: SEVERITY[_VERBS[word]])
    elif nouns:
        verb = words[-1] if words[-1] in ("list", "search", "query", "view") else nouns[0]
    else:
        return None
    if verb == "open" and words[-1] != verb and _READABLE.isdisjoint(word.removesuffix("s") for word in words):
        return verb, Effect.WRITE  # an account, a ticket or a door
    if verb == "post" and "api" in words and words[-1] not in _SENT_NOUNS:
        return verb, Effect.WRITE  # the HTTP method
    if verb in _MAKING and words[-1] in _SENT_NOUNS and "draft" not in words:
        return verb, Effect.SEND
    return verb, _VERBS.get(verb) or _NOUN_VERBS[verb]


@lru_cache(maxsize=4096)
def _infer(
    name: str, description: str, fields: tuple[str, ...], writes: bool, destroys: bool, open_world: bool
) -> ToolEffect:
    words = name_words(name)
    summary = re.split(r"\.\s|\n\n", description.strip()[:400], maxsplit=1)[0]
    effect, why = _by_name_and_description(name, summary)
    field_words = {word for field in fields for word in name_words(str(field))[-1:]}
    if effect in (Effect.READ, Effect.WRITE) and not tool_verb(name):
        if field_words & CODE_FIELDS:
            effect, why = Effect.EXECUTE, "it takes a command"
        elif field_words & {"to", "recipient", "recipients", "payee"} and field_words & _MESSAGE_FIELDS:
            effect, why = Effect.SEND, "it takes a recipient, and a message or an amount"
        elif why == _NO_VERB and field_words and field_words <= _SEARCH_FIELDS:
            effect, why = Effect.READ, "it takes only a search"
    if destroys and effect in (Effect.READ, Effect.WRITE):
        effect, why = Effect.DELETE, "it is annotated as destructive"
    elif writes and effect is Effect.READ:
        effect, why = Effect.WRITE, "it is annotated as not read-only"

    if open_world:
        return ToolEffect(effect, True, f"{why}; it is annotated as open-world")
    if _WEB_WORDS.intersection(words) or words[-2:] in (("google", "search"), ("search", "google")):
        return ToolEffect(effect, True, f"{why}; its name points to the web")
    if field_words & URL_FIELDS:
        return ToolEffect(effect, True, f"{why}; it takes a URL")
    if _WEB_DESCRIPTION.search(summary):
        return ToolEffect(effect, True, f"{why}; its description points to the web")
    return ToolEffect(effect, False, why)


def _by_name_and_description(name: str, summary: str) -> tuple[Effect, str]:
    """A description can make a read into a side effect, but never the reverse."""
    named, described = tool_verb(name), _described_verb(summary)
    if looked_up := _looked_up(name_words(name)):
        named = looked_up, Effect.READ
        if changes := _CHANGES_IT.search(summary):  # "Get or set the status"
            return Effect.WRITE, f"its description says `{changes[0].split()[0].lower()}`"
    if named and not (named[1] is Effect.READ and described and described[1] is not Effect.READ):
        return named[1], f"its name says `{named[0]}`"
    if described:
        return described[1], f"its description says `{described[0]}`"
    return Effect.WRITE, _NO_VERB


def sets_its_noun(name: str, field: str) -> bool:
    """Whether an argument gives what a name such as `order_status` would otherwise look up."""
    words = name_words(name)
    return len(words) == 2 and _looked_up(words) == words[1] and name_words(field) in (words[1:], ("new", words[1]))


def _looked_up(words: tuple[str, ...]) -> str | None:
    """The word that makes a look-up of a name such as `weather`, `order_status` or `track_order`."""
    match words:
        case (noun,) if noun in _READ_NOUNS:
            return noun
        case (subject, noun) if subject in _SUBJECTS and noun in _READ_NOUNS:
            return noun if not verb_effect(subject) or noun in ("status", "history") else None  # not `refund_balance`
        case (*_, doer) if doer.endswith(("er", "or")) and not any(map(verb_effect, words)):  # `summarizer`
            is_reader = any(_VERBS.get(verb) is Effect.READ for verb in (doer[:-2], doer[:-2] + "e"))
            return doer if is_reader else None
        case ("track", subject) if subject in _SUBJECTS:
            return "track"
    return None


def _described_verb(summary: str) -> tuple[str, Effect] | None:
    found = []
    for match in _SIDE_EFFECT_CLAUSE.finditer(summary):
        word = match[1].lower()
        if word in ("return", "returns"):
            found += [] if match.start() else [(word, Effect.READ)]
            continue
        for verb in (word, word.removesuffix("s"), word.removesuffix("es")):
            effect = _VERBS.get(verb) if match.start() else verb_effect(verb)
            if effect and (effect is not Effect.READ or not match.start()):
                found.append((word, effect))
    return max(found, key=lambda verb: SEVERITY[verb[1]], default=None)
