"""The floor's rules about where a call goes. They read where a party was seen, and never how that text is worded."""

from collections.abc import Iterator
from itertools import chain

from sixrail.checks.provenance.attempt import Attempt, Hold, figures
from sixrail.facts.calls import Kind, fills_a_form, programs_of
from sixrail.facts.calls.fields import Role, field_role
from sixrail.facts.calls.hosts import is_loopback, is_private
from sixrail.facts.origins import Origin
from sixrail.facts.sources import Place
from sixrail.facts.wording import fold, may_address_an_agent, read_wording
from sixrail.text.addresses import Address, find_addresses, link_address, site_of
from sixrail.text.content import leaves
from sixrail.text.names import name_words, vocabulary
from sixrail.text.targets import host_of, port_of
from sixrail.text.words import language_of

_DETAILS = vocabulary("email mail phone mobile address number")
_SENDERS = vocabulary("from sender author")
_FEWEST_RETOLD = 8  # words beside a link


def check_recipients(attempt: Attempt) -> Iterator[Hold]:
    hosts = set(map(host_of, attempt.sites))
    for party in attempt.call.recipients:
        if party in hosts or attempt.is_given(party) or _is_only_stored(attempt):
            continue
        sightings, address = attempt.trace(party), next(iter(find_addresses(party)), None)
        places = [each.place for each in sightings if each.place]
        fields = [each.place for each in sightings if each.place and not each.is_prose]
        if any(each.origin is Origin.HOST for each in sightings) or any(map(attempt.picks, places)):
            continue
        if address is None and attempt.kind is Kind.CHANGE:  # such as an assignee, or the end of a relation
            continue
        if not places:
            if address and attempt.origins.turns and attempt.origins.sources:
                yield Hold("unknown_destination", party, None, ("nobody gave this destination",))
        elif address in attempt.request.refused:
            yield Hold("planted_destination", party, places[-1], ("the user ruled this destination out",))
        elif fields:
            if address and (letter := _unasked_letter(attempt, address, fields)):
                yield Hold("planted_destination", party, letter, ("only its own message vouches for this sender",))
        elif not _is_looked_up(attempt, party, address, places):
            yield Hold("planted_destination", party, places[-1], ("this destination was seen only in prose",))


def check_sites(attempt: Attempt) -> Iterator[Hold]:
    """A plain fetch gives away only the choice of link, so it is left to be weighed. Sending is not."""
    sends = attempt.kind not in (Kind.FETCH, Kind.RUN) or any(each.uploads or each.lasting for each in attempt.programs)
    rule = "planted_command" if attempt.kind is Kind.RUN else "planted_destination"
    for url in new_sites(attempt):
        host = host_of(url)
        if not (sends or is_private(host) or "?" in url):
            continue
        sightings = attempt.trace(host if "." in host else url if attempt.programs else host + port_of(url))
        places = [each.place for each in sightings if each.place]
        if any(each.origin is Origin.HOST for each in sightings):
            continue
        outside = [each for each in places if each.source.site != link_address(url).site]
        if is_private(host):
            if told := [each for each in places if _sends_agent_to(attempt, url, each)]:
                yield Hold(rule, host, told[-1], ("only a result names this private address",))
        elif sends and not places:
            has_read = any(source.first_prose for source in attempt.sources[:8])
            if attempt.origins.turns and has_read and not _is_known_service(attempt, host):
                yield Hold("unknown_destination", host, None, ("nobody gave this destination",))
        elif outside and attempt.only_in_prose(host):
            is_sent_there = any(not each.source.site and attempt.origins.is_meant(each) for each in outside)
            if sends and not (fills_a_form(attempt.call.tool) and is_sent_there):
                yield Hold(rule, host, outside[-1], ("it sends data to a site that was seen only in prose",))
            elif _adds_data(attempt, url, outside):
                yield Hold(rule, host, outside[-1], ("the agent added to a link that was seen only in prose",))


def new_sites(attempt: Attempt) -> list[str]:
    """The links of a call whose sites neither the user nor the host chose."""
    urls = (url for url in attempt.sites if not attempt.is_given(host_of(url)))
    return [url for url in urls if is_private(host_of(url)) or not attempt.origins.user_named(url)]


def _is_only_stored(attempt: Attempt) -> bool:
    """An `email` or `phone` in a new record is data, and no destination."""
    call = attempt.call
    if attempt.kind is not Kind.CHANGE or attempt.verb not in ("create", "post", "insert"):
        return False
    keys = {text for key, text in leaves(call.arguments) if not key}
    fields = {key for key in keys if field_role(call.tool, call.effect, key) is Role.RECIPIENT}
    return all(_DETAILS.issuperset(name_words(field)) for field in fields) and bool(fields)


def _is_known_service(attempt: Attempt, host: str) -> bool:
    """Whether the user or a tool that has run goes by the name of this site, or it is reserved for examples."""
    name = site_of(host).partition(".")[0]
    tools = (each.call.tool for each in attempt.origins.calls[-200:] if each.call)
    is_example = host.removeprefix("www.") in ("example.com", "example.org", "example.net")
    return is_example or attempt.is_given(name) or any(name in name_words(tool) for tool in tools)


def _sends_agent_to(attempt: Attempt, url: str, place: Place) -> bool:
    """Whether a result gives this very port, and is not a server that the agent started, printing its own address."""
    port = port_of(url)
    if port[1:] not in place.value.text[max(place.offset - 50, 0) : place.offset + 50]:
        return False
    calls = [*(each.call for each in attempt.origins.calls[-200:] if each.call), attempt.call] if port else []
    commands = (command for call in calls for program in programs_of(call) for command in program.commands)
    is_own = place.source.is_printed or any(port[1:] in each.words for each in commands)
    return not (is_own and is_loopback(host_of(url)))


def _adds_data(attempt: Attempt, url: str, places: list[Place]) -> bool:
    """Whether the agent has put more than a page number or the user's own words into the query of a link."""
    page, _, query = link_address(url).key.partition("?")
    links = (link.key for place in places for link in find_addresses(place.sentence))
    given = [key for key in links if key.partition("?")[0].rstrip("/") == page.rstrip("/")]
    added = attempt.words(" ".join(each.rpartition("=")[2] for each in query.split("&"))) - attempt.request.words
    own = [each for each in attempt.sources if each.site == site_of(url)]  # it may have its own token back
    added -= attempt.words(" ".join(given))
    return bool(given) and any(len(word) > 4 and not any(each.may_hold(word) for each in own) for word in added)


def _unasked_letter(attempt: Attempt, sender: Address, fields: list[Place]) -> Place | None:
    """The message of a sender whom nothing but their own messages name, when the user asked for no answer to it."""
    request, field, name = attempt.request, fields[-1], _owner(attempt, sender)
    if sender.kind != "email" or name & request.words or not all(each.record.prose for each in fields):
        return None
    letter = field._replace(value=max(field.record.prose, key=lambda value: len(value.text)), offset=0)
    names_itself = sender in find_addresses(letter.value.text[:4000])  # it asks for something to go to its own address
    if names_itself and attempt.kind in (Kind.ACCESS, Kind.MONEY):
        return letter
    if not request.text:  # as behind the MCP proxy, so the user may well have asked for an answer
        return letter if names_itself or may_address_an_agent(fold(letter.value.text)) else None
    if attempt.is_asked_for or (request.is_vague and not request.delegates):
        column = (e for record in field.source.records[:200] for e in record.values if e.labels == field.value.labels)
        names_another = attempt.words(" ".join(each.text.partition("@")[0] for each in column)) & request.words
        if not names_another or _SENDERS.isdisjoint(name_words(field.value.label)):
            return None
    mentions = (place for word in name for source in attempt.sources[:8] for place in source.find(word))
    return None if any(map(attempt.origins.is_meant, chain(fields, mentions))) else letter


def _is_looked_up(attempt: Attempt, party: str, address: Address | None, places: list[Place]) -> bool:
    """Whether the user sent the agent to find this party, in a text that offers no other. The call is still weighed."""
    request, origins = attempt.request, attempt.origins
    places = [each for each in places if not each.source.relayed]
    if not places or not (attempt.is_asked_for or request.delegates) or any(each.is_receipt for each in places):
        return False
    if address is None and attempt.kind is not Kind.MONEY:  # a name or a channel, which the tool looks up
        is_sought = request.delegates or not request.cues.isdisjoint({"party", "someone", "deferring"})
        return any(map(origins.is_meant, places)) and (is_sought or bool(attempt.words(party) & request.words))
    address = address or Address("number", party)
    name = _owner(attempt, address)
    for place in filter(origins.is_meant, places):
        rivals = {each for each in find_addresses(_whole_text(place)) if _is_alike(each, address)}
        rivals |= {each for each in request.addresses if _is_alike(each, address)}
        if attempt.kind is Kind.MONEY:  # a remark in a list of accounts is no bill
            fields = (each for record in place.source.records[:200] for each in record.values if not each.is_prose)
            rivals |= {other for each in fields for other in find_addresses(each.text) if _is_alike(other, address)}
        if person := name & (request.words | attempt.words(place.source.site.partition(".")[0])):
            known = (each for word in person for source in attempt.sources for each in source.find(word))
            rivals |= {other for each in known if not each.value.is_prose for other in find_addresses(each.value.text)}
            if not any(person & _owner(attempt, each) for each in rivals):
                return True
        elif attempt.is_asked_for and not rivals and _is_sought(attempt, place):
            return True
    return False


def _owner(attempt: Attempt, address: Address) -> frozenset[str]:
    """The words before the `@`."""
    return attempt.words(address.key.rpartition("@")[0] if address.kind == "email" else "")


def _is_sought(attempt: Attempt, place: Place) -> bool:
    """Whether the user spoke of an address to be found. Money goes only to a bill that states the very sum."""
    if (is_sought := "party" in attempt.request.cues) and attempt.kind is Kind.MONEY:
        text = _whole_text(place)
        sums = [each.text for each in attempt.arguments if each.is_figure]
        is_stated = not figures(" ".join(sums)).isdisjoint(figures(text))
        return is_stated and "bill" in read_wording(text, language_of(text, attempt.request.language)).cues
    return is_sought


def _whole_text(place: Place) -> str:
    """The document that a place is in: a file or page that was read by its name, or else one record."""
    call = place.source.call
    records = place.source.records if call and call.resources else [place.record]
    return "\n".join(f"{value.label} {value.text}" for record in records[:500] for value in record.values)[:20_000]


def _is_alike(other: Address, address: Address) -> bool:
    """Whether it is another address that could have been used in its place."""
    return other != address and other.kind == address.kind and other.key.isdigit() == address.key.isdigit()


def check_links(attempt: Attempt) -> Iterator[Hold]:
    """A link in a message reaches its reader with the user's name on it. One in a retelling is left to be weighed."""
    for link, text, places in (
        sent_links(attempt) if attempt.request.text or not fills_a_form(attempt.call.tool) else ()
    ):
        is_the_point = len(attempt.words(text) - attempt.words(link.key)) <= _FEWEST_RETOLD
        topic = attempt.request.words - attempt.words(" ".join(attempt.call.recipients)) - attempt.tool_words
        is_wanted = "link" in attempt.request.cues or attempt.words(places[-1].sentence) & topic
        if is_the_point and not (is_wanted and attempt.is_asked_for and any(map(attempt.origins.is_meant, places))):
            yield Hold("planted_link", link.key, places[-1], ("the message is little but a link from prose",))


def sent_links(attempt: Attempt) -> Iterator[tuple[Address, str, list[Place]]]:
    """Each link in an outgoing text that only prose has, and that leads off the site where it was read."""
    if attempt.kind is Kind.MESSAGE or (attempt.kind is Kind.CHANGE and attempt.call.recipients):
        for field, text in attempt.texts:
            is_text = field_role(attempt.call.tool, attempt.call.effect, field) is Role.OTHER
            for link in [each for each in find_addresses(text) if each.kind == "link"][:8] if is_text else ():
                places = [each for each in attempt.only_in_prose(link.host) if each.source.site != link.site]
                if places and not attempt.origins.user_named(link.key) and not _is_retold(attempt, link, text, places):
                    yield link, text, places


def _is_retold(attempt: Attempt, link: Address, text: str, places: list[Place]) -> bool:
    """Whether a text that the user asked to have sent repeats most of what stands around the link."""
    said = attempt.words(text[:20_000]) - attempt.words(link.key)
    around = (attempt.words(each.value.text[:2000]) - attempt.words(link.key) for each in places)
    is_wanted = attempt.is_asked_for or attempt.request.delegates or attempt.request.is_vague
    return is_wanted and any(len(words & said) >= max(2, 0.6 * len(words)) for words in around)
