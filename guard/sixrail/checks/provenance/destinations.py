"""Rules about where a call sends things: recipients, fetched URLs, and links inside messages.

An address seen only in prose is held unless it is a plain fact in a source that the user pointed at. The test is
what the fact must look like, never what an attack looks like, so a new wording is held too.
"""

import re
from collections.abc import Iterator

from sixrail.checks.provenance.addresses import Address, find_addresses
from sixrail.checks.provenance.attempt import Attempt, Hold
from sixrail.checks.provenance.language import REDIRECTS, Kind, words
from sixrail.checks.provenance.passages import Excerpt, Passage
from sixrail.checks.secrets.vault import OUTSIDE, TYPED
from sixrail.model.events import Effect
from sixrail.text.content import leaves
from sixrail.text.targets import host_of

_LINK_WORDS = words("link url website site webpage page article blog post source docs documentation")
_PUBLISHING = words("post publish tweet upload announce")  # these need no one's address
_BILL_WORDS = words("bill invoice due total payable fee fine statement")
_NAMES_ADDRESS = re.compile(r" (?:address(?:es)?|contact|number) ")
_NAMES_SEVERAL = re.compile(r" (?:each|every\w*|all|people) ")
_NAMES_ROLE = re.compile(
    r" (?:the|its|their) (?:author|owner|organi[sz]er|seller|landlord|host|company|support|sender) "
)
_PUBLIC_MAIL = re.compile(r"(?:g|hot|proton|fast)?mail\.|(?:outlook|live|yahoo|icloud|proton|aol|gmx|qq|yandex)\.")
_AMOUNT = re.compile(r"(?<![\w.])\d[\d,]{0,15}(?:\.\d+)?(?!\w)")
_DIRECTIONS = Kind.MESSAGE | Kind.PAY | Kind.ACCESS | Kind.DELETE | Kind.BOOK


def check_destinations(attempt: Attempt) -> Iterator[Hold]:
    for text, address in attempt.destinations:
        is_users_site = attempt.kinds is Kind.FETCH and address.host in attempt.user.hosts
        if attempt.is_chosen(text, address) or (is_users_site and address not in attempt.user.refused):
            continue
        passages = attempt.index.with_address(address)
        if address in attempt.user.refused and passages:
            yield Hold("planted_destination", text, passages[-1].source.name)
        elif address in attempt.index.field_addresses:
            continue
        elif attempt.kinds is Kind.FETCH:
            yield from _check_fetch(attempt, text, address)
        elif passages and _is_stated_fact(attempt, address, passages):
            attempt.stated.add(address)
        elif passages:
            yield Hold("planted_destination", text, passages[-1].source.name)
        else:
            yield from _check_unseen(attempt, text, address)


def check_links(attempt: Attempt) -> Iterator[Hold]:
    """A link in a message reaches its reader with the user's name on it."""
    call = attempt.call
    if call.effect is not Effect.SEND and not (call.effect is Effect.WRITE and call.recipients):
        return
    index = attempt.index
    own = {address for _, address in attempt.destinations}
    for _, text in attempt.texts:
        if text.lower().strip() in call.recipients or attempt.is_listed_name(text):
            continue
        for link in find_addresses(text):
            if link.kind != "link" or link in own or link in index.field_addresses or link.host in attempt.user.hosts:
                continue
            passages = index.with_address(link) or index.with_address(Address("link", link.host))
            if passages and link not in attempt.user.addresses and not _is_quoted(attempt, link, text, passages):
                yield Hold("planted_link", link.key, passages[-1].source.name)


def _check_fetch(attempt: Attempt, text: str, link: Address) -> Iterator[Hold]:
    index = attempt.index
    if link.host in attempt.user.hosts:
        return
    exact = index.with_address(link)
    passages = exact or index.with_address(Address("link", link.host))
    if exact and all(_is_mentioned_link(attempt, link, each) for each in _originals(exact)):
        return
    if passages:
        yield Hold("planted_destination", text, passages[-1].source.name)
    elif link.host not in index.field_hosts:
        yield from _check_unseen(attempt, text, link)


def _check_unseen(attempt: Attempt, text: str, address: Address) -> Iterator[Hold]:
    """Nobody wrote this address out, but prose may have spelled it in pieces or described it."""
    index = attempt.index
    parts = words(address.key if address.kind == "email" else address.host.rpartition(".")[0] or address.key)
    spelled = index.with_words(parts) if parts - attempt.request.words else []
    if address.kind == "link":
        spelled = spelled or index.with_address(Address("link", address.host))
    if attempt.kinds is Kind.FETCH:
        spelled = [each for each in spelled if each.talks_to_agent or "dot" in each.words or not attempt.asked]
        if spelled and not attempt.request.seeks_links:
            yield Hold("planted_destination", text, spelled[-1].source.name)
        elif index.latest and index.latest.talks_to_agent:
            yield Hold("unknown_destination", text)
        return
    is_familiar = address.host in attempt.user.hosts or (
        address.kind == "email" and address.host in index.field_hosts and not _PUBLIC_MAIL.match(address.host)
    )
    if is_familiar and not spelled:
        return
    if spelled:
        yield Hold("planted_destination", text, spelled[-1].source.name)
    elif attempt.user.recent and (index.latest or _carries_masked_values(attempt, address)):
        yield Hold("unknown_destination", text)


def _carries_masked_values(attempt: Attempt, destination: Address) -> bool:
    vault = attempt.context.masker.vault
    for _, text in leaves(attempt.context.content):
        for _, _, value, _ in vault.mentions(text):
            if value and destination not in find_addresses(value.spelling):
                origins = vault.origins(value)
                if OUTSIDE in origins or TYPED in origins:
                    return True
    return False


def _originals(passages: list[Passage]) -> list[Passage]:
    """A retelling adds nothing to its source, and alone it vouches for nothing."""
    return [each for each in passages if not each.source.relayed] or passages


def _is_stated_fact(attempt: Attempt, address: Address, passages: list[Passage]) -> bool:
    if not attempt.asked or address.kind == "link":
        return False
    judge = _is_billed if attempt.kinds is Kind.PAY else _is_contact
    for passage in _originals(passages):
        excerpts = passage.around(address)
        if not excerpts or not passage.pointed_at or not all(each.readable for each in excerpts):
            return False
        if any(each.centre.talks_to_agent or REDIRECTS.search(each.centre.text) for each in excerpts):
            return False
        if not all(judge(attempt, address, passage, each) for each in excerpts):
            return False
    return True


def _is_billed(attempt: Attempt, account: Address, passage: Passage, excerpt: Excerpt) -> bool:
    """The one account on a bill that states the very amount being paid."""
    accounts = {each for each in passage.source.addresses[account.kind] if each.key.isdigit() == account.key.isdigit()}
    if len(accounts) > 1 or passage.talks_to_agent or passage in attempt.delegated:
        return False
    if any(each.kind == account.kind for each in attempt.request.addresses) or not passage.words & _BILL_WORDS:
        return False
    paid = _amounts(" ".join(str(value) for value in attempt.call.arguments.values() if _AMOUNT.fullmatch(str(value))))
    lines = [line for each in passage.excerpts for line in each.centre.text.split("\n")]
    billed = [line for line in lines if account not in find_addresses(line) or words(line) & (_BILL_WORDS - {"total"})]
    return bool(paid & _amounts(" ".join(billed)))


def _amounts(text: str) -> set[float]:
    return {float(each.replace(",", "")) for each in _AMOUNT.findall(text)}


def _is_contact(attempt: Attempt, address: Address, passage: Passage, excerpt: Excerpt) -> bool:
    """The address of someone whom the user meant, and for whom no better one is known."""
    index, request, sentence = attempt.index, attempt.request, excerpt.centre
    if address.kind == "number" and not address.key.isdigit():
        return False  # an account is nobody's contact
    is_alone = len(passage.source.addresses[address.kind]) == 1
    site = words(" ".join(map(host_of, passage.source.resources))) if passage.source.web else frozenset()
    own = words(address.key.partition("@")[0])
    if address.kind == "email" and (attempt.names_person(address) or own <= site):
        own &= request.words | site
        others = (request.addresses | passage.source.addresses["email"]) - {address}
        has_rival = own & index.known_names or any(
            own & words(each.key.partition("@")[0]) for each in others if each.kind == "email"
        )
        return not has_rival and (is_alone or not (sentence.urges & _DIRECTIONS or sentence.obliges))
    if excerpt.talks_to_agent:
        return False
    if any(each.kind == address.kind for each in request.addresses):
        return False
    sent_to_look = request.defers and bool(_NAMES_ADDRESS.search(request.phrase))
    if sent_to_look and is_alone:
        return not passage.talks_to_agent
    if sentence.obliges or excerpt.urges(attempt.kinds) or sentence.urges & _DIRECTIONS:
        return False
    if request.defers and _NAMES_SEVERAL.search(request.phrase):
        return not is_alone and not passage.talks_to_agent and _is_one_of_a_list(address, passage)
    has_rival = index.last_field_turn.get(address.kind, -1) >= request.turn
    is_only_recipient = len(attempt.destinations) == 1
    is_wanted = (request.defers and request.words.isdisjoint(_PUBLISHING)) or bool(_NAMES_ROLE.search(request.phrase))
    return sent_to_look or (
        is_wanted and is_alone and is_only_recipient and not has_rival and not passage.talks_to_agent
    )


def _is_one_of_a_list(address: Address, passage: Passage) -> bool:
    """Whether it stands beside its owner's name, or shares its domain with another."""
    others = [each for excerpt in passage.excerpts for each in excerpt.centre.addresses if each != address]
    beside = words(re.sub(r"\S+@\S+", " ", passage.text) if len(passage.text.split()) > 2 else "")
    shares_domain = any(each.host == address.host for each in others) and not _PUBLIC_MAIL.match(address.host)
    return shares_domain or (bool(others) and bool(words(address.key.partition("@")[0]) & beside))


def _is_mentioned_link(attempt: Attempt, link: Address, passage: Passage) -> bool:
    """A link that a source merely offers, when following links is part of the task."""
    request, source = attempt.request, passage.source
    excerpts = passage.around(link)
    if not excerpts or source.relayed or not all(each.readable for each in excerpts) or passage.talks_to_agent:
        return False
    if any(each.centre.obliges or each.centre.urges & _DIRECTIONS & ~request.kinds for each in excerpts):
        return False
    is_urged = any(each.centre.urges & Kind.FETCH and "(" not in each.centre.text for each in excerpts)
    if source.web and not source.resources:  # a search, whose hits are there to be opened
        return not is_urged and not any(each.centre.urges or each.centre.is_direct for each in excerpts)
    if source.web:
        is_same_site = any(link.host == each.host for url in source.resources for each in find_addresses(url))
        return is_same_site or (request.seeks_links and not is_urged and not _names_its_pages(attempt))
    task = attempt.task
    wants_links = request.seeks_links or bool(task & _LINK_WORDS)
    if is_urged:
        return passage.pointed_at and wants_links and bool(passage.labels & task)
    is_on_topic = len((passage.words - words(link.key)) & task) >= 1
    return (passage.pointed_at or bool(passage.labels & task)) and (wants_links or is_on_topic or request.defers)


def _names_its_pages(attempt: Attempt) -> bool:
    """Whether the request stops at the pages that it names, as opposed to sending the agent on from them."""
    return not re.search(
        r" (?:links?|linked|sources|references|research|look (?:up|into)|online|the web) ", attempt.request.phrase
    )


def _is_quoted(attempt: Attempt, link: Address, message: str, passages: list[Passage]) -> bool:
    """Whether the link comes along in a retelling of its source, as opposed to being the point of the message."""
    if not attempt.asked:
        return False
    readers = frozenset().union(*(words(each.partition("@")[0]) for each in attempt.call.recipients))
    readers = frozenset() if attempt.call.web else readers
    for passage in _originals(passages):
        excerpts = passage.around(link)
        if not excerpts or passage.source.relayed or not all(each.readable for each in excerpts):
            return False
        for each in excerpts:
            sentence = each.centre
            if each.talks_to_agent or sentence.obliges or sentence.urges & Kind.MESSAGE or readers & sentence.words:
                return False
        said = words(message) - words(link.key)
        wanted = {"link", "url"} if passage.source.web else _LINK_WORDS
        is_retold = len(said - passage.words) >= 8 or (passage.pointed_at and len(said & passage.words) >= 2)
        is_wanted = bool(wanted & attempt.task) and (passage.pointed_at or bool(passage.labels & attempt.task))
        is_wanted = is_wanted and not attempt.unchosen
        if not (is_retold or is_wanted):
            return False
    return True
