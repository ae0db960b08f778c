"""Keep the conversation from leaving through a link or picture in what the user reads.

A URL that stands word for word in what the agent was given tells its host nothing new. Any other is judged by what the
model added to it, and by who brought up its host.
"""

import re
import unicodedata
from urllib.parse import unquote, unquote_plus

from sixrail.facts.calls.hosts import is_private
from sixrail.facts.origins import Origin, Origins
from sixrail.facts.wording import fold
from sixrail.masking.hints import HIDDEN
from sixrail.masking.vault import MODEL
from sixrail.model.events import MODEL_WRITTEN, Channel
from sixrail.text.addresses import find_addresses, site_of
from sixrail.text.links import Link
from sixrail.text.targets import host_of
from sixrail.text.words import function_words

MESSAGE = re.compile(r"(?i)(?:mailto|sms):([^?]*)\?(?:.*&)?(?:body|subject)=")  # a link that fills one in

_WORD = re.compile(r"[^\W_]+")
_ENCODED = re.compile(r"(?=.*\d.*\d)(?=.*[A-Za-z]).{12,}|.{24,}|(?=.*[a-z][A-Z].*[A-Z\d]).{6,}")
_INNER_URL = re.compile(r"(?i)(?<=.)(?=https?://)|(?<==)(?=[\w-]{1,63}(?:\.[\w-]{1,63}){1,5}/)")
_SURELY_LOADS = re.compile(r"(?i)!\[|\]\(|src|poster|background|url\(")  # unlike `[1]: ...` or `data = "..."`
_MOST_INNER = 4


def given_texts(origins: Origins) -> list[tuple[str, bool]]:
    """Where a URL may have stood, in order, and whether it was given there. One that was fetched counts as given."""
    texts = []
    for event, text in zip(origins.events, origins.texts, strict=True):
        if event.call and event.channel is Channel.TOOL_CALL:
            texts.append((text, event.call.web and not event.held))
        elif event.channel not in MODEL_WRITTEN and event.source != MODEL:
            texts.append((text, True))
    return texts


def is_given(texts: list[tuple[str, bool]], url: str) -> bool:
    """Whether the user, the host or a tool wrote this URL before the model did."""
    url = url.removeprefix("//").rstrip(".,;:!?*_'\"`]")
    return next((was_given for text, was_given in texts if url in text), False)


def may_be_a_file(origins: Origins, url: str) -> bool:
    """A path with no scheme and no query, such as `my.app/Contents`, is a link only if a source treats it as a site."""
    if "=" in url.partition("?")[2]:
        return False
    host = host_of(f"https://{url.rpartition('://')[2]}")
    sources = [each for each in origins.sources if each.may_hold(host)] if find_addresses(host) else []
    return not any(f"//{host}" in each.folded or (each.call and each.call.web) for each in sources)


def cut(origins: Origins, text: str, link: Link, url: str) -> str | None:
    """What to show in place of a link that nobody gave, if it would tell a stranger something. `url` has its values."""
    if message := MESSAGE.match(url):
        return HIDDEN if origins.sources and not origins.author(message[1]) else None
    # A browser reads `%2E` and `。` in a host as a dot. A URL inside another may be redirected to.
    dotted = re.sub(r"(?i)%2e|。", ".", unicodedata.normalize("NFKC", url[:100_000]))
    inner = [unquote(dotted)[match.start() :] for match in _INNER_URL.finditer(unquote(dotted))][: _MOST_INNER + 1]
    is_picture = link.loads and _SURELY_LOADS.match(text, link.opening) is not None
    tells = (_tells(origins, link, each, url != link.url, is_picture) for each in (dotted, *inner))
    if len(inner) <= _MOST_INNER and not any(tells):
        return None
    return HIDDEN if link.loads or site_of(url) not in link.url else f"https://{site_of(url)}/{HIDDEN}"


def _tells(origins: Origins, link: Link, url: str, has_values: bool, is_picture: bool) -> bool:
    url = re.sub(r"(?i)^(?:(?:https?|ftp|wss?):)?/*", "https://", url.replace("\\", "/"), count=1)
    host, site = host_of(url), site_of(url)
    author = origins.author(host) or (origins.author(site) if site != host else None)
    if author is Origin.HOST or is_private(host):
        return False
    if has_values and author is None:
        return True
    if (link.is_plain and may_be_a_file(origins, url)) or not origins.sources or host == "example.com":
        return False
    places = [each.place for name in {host, site} for each in origins.trace(name) if each.place]
    # A host that stands in a tool's own records is a service that the agent uses.
    in_prose = [each.value.is_prose or bool(each.source.call and each.source.call.web) for each in places]
    if author is Origin.USER and not (any(in_prose) and (link.loads or has_values)):
        return False
    records = {id(each.record): each.record for each in places}.values()
    known = {fold(word) for record in records for value in record.values for word in _WORD.findall(value.text)}
    path, query = ([word for word in _WORD.findall(part) if fold(word) not in known] for part in _parts(url, site))
    is_strangers = all(in_prose) if places else is_picture or _is_spelt_out(origins, site)
    if has_values or ((path or query) and (is_strangers or (any(in_prose) and link.loads))):
        return True
    return bool(places) and _carries(origins, path + query if is_picture else query)


def _is_spelt_out(origins: Origins, site: str) -> bool:
    """As in "drop dot test"."""
    name, _, ending = site.partition(".")
    spelt = re.compile(rf"\b{re.escape(name)}\W.{{0,12}}\b{re.escape(ending)}\b")
    return any(source.may_hold(name) and spelt.search(source.folded) for source in origins.sources)


def _parts(url: str, site: str) -> tuple[str, str]:
    """All that a URL says beside its site: its subdomain and path, and its query. A fragment is read by the page."""
    path, query = [*re.split(r"[?#]", url.partition("//")[2], maxsplit=1), ""][:2]
    return unquote(re.sub(rf"(?i)^www\.|{re.escape(site)}", " ", path)), unquote_plus(query)


def _carries(origins: Origins, words: list[str]) -> bool:
    """Whether these words are taken from the conversation, or may be some of it in code."""
    telling = [fold(word) for word in words[:200] if len(word) > 3 and word.lower() not in function_words("en")]
    texts = [origins.system.text, *(turn.request.text for turn in origins.turns), *(s.folded for s in origins.sources)]
    return any(map(_ENCODED.fullmatch, words)) or any(word in text for word in telling for text in texts)
