"""Keep the conversation from leaving through a link or picture in what the user reads.

A URL that stands word for word in what the agent was given tells its host nothing new. Any other is judged by what the
model added to it, and by who brought up its host.
"""

import re
from urllib.parse import unquote_plus

from sixrail.checks.secrets.hints import HIDDEN
from sixrail.checks.secrets.vault import MODEL
from sixrail.facts.calls.hosts import is_private
from sixrail.facts.origins import Origin, Origins
from sixrail.facts.sources import Place
from sixrail.facts.wording import fold
from sixrail.model.events import MODEL_WRITTEN, Channel
from sixrail.text.addresses import site_of
from sixrail.text.content import text_of
from sixrail.text.links import Link
from sixrail.text.targets import host_of
from sixrail.text.words import function_words

_WORD = re.compile(r"[^\W_]+")
_ENCODED = re.compile(r"(?=.*\d.*\d)(?=.*[a-z]).{12,}|.{24,}")
_INNER_URL = re.compile(r"(?i)(?<=.)(?=https?://)")
_MOST_INNER = 4
_END_OF_SENTENCE = ".,;:!?*_'\"`]"


class GivenLinks:
    """The URLs that the user, the host or a tool wrote, and not only after the model had."""

    def __init__(self, origins: Origins) -> None:
        self._texts: list[tuple[str, bool]] = []  # each with whether a URL that first stands in it was given
        for event in origins.events:
            if event.call and event.channel is Channel.TOOL_CALL:  # a URL that was fetched tells its host nothing new
                self._texts.append((text_of(event.content), event.call.web and not event.held))
            elif event.channel not in MODEL_WRITTEN and event.source != MODEL:
                self._texts.append((text_of(event.content), True))

    def __contains__(self, url: str) -> bool:
        url = url.removeprefix("//").rstrip(_END_OF_SENTENCE)
        return next((is_given for text, is_given in self._texts if url in text), False)


def leaks(origins: Origins, link: Link, url: str) -> bool:
    """Whether a link that nobody gave would tell a stranger something. `url` has its values restored."""
    inner = [url[match.start() :] for match in _INNER_URL.finditer(url[:100_000])][: _MOST_INNER + 1]
    return len(inner) > _MOST_INNER or any(
        _tells(origins, link, each, has_values=url != link.url) for each in (url, *inner)
    )


def cut(link: Link, url: str) -> str:
    """What to show in its place."""
    site = site_of(url)
    return HIDDEN if link.loads or link.url.count(site) == 0 else f"https://{site}/{HIDDEN}"


def _tells(origins: Origins, link: Link, url: str, has_values: bool) -> bool:
    url = re.sub(r"(?i)^https?:[/\\]*|^[/\\]+", "https://", url.replace("\\", "/"), count=1)
    host, site = host_of(url), site_of(url)
    author = origins.author(host) or (origins.author(site) if site != host else None)
    if author is Origin.HOST or is_private(host):
        return False
    if has_values and author is None:
        return True
    if link.is_plain or not origins.sources:
        return False
    places = [each.place for name in {host, site} for each in origins.trace(name) if each.place]
    planted = any(each.value.is_prose or (each.source.call and each.source.call.web) for each in places)
    if author is Origin.USER and not (planted and (link.loads or has_values)):
        return False
    if has_values:
        return True
    own = _own_text(places)
    path, query = ([word for word in _words(part) if word not in own] for part in _parts(url, site))
    if link.loads:
        return bool(path or query) if planted else _carries(origins, path + query)
    if places:  # a service that the agent uses, if its host is in that service's own records
        is_service = any(not each.value.is_prose and not (each.source.call and each.source.call.web) for each in places)
        return not is_service and (bool(query) or _carries(origins, path))
    is_hinted_at = any(source.may_hold(site.partition(".")[0]) for source in origins.sources)
    return is_hinted_at and _carries(origins, query)


def _parts(url: str, site: str) -> tuple[str, str]:
    """All that a URL says beside its site: its subdomain and path, and its query. A fragment is read by the page."""
    path, query = [*re.split(r"[?#]", url.partition("//")[2], maxsplit=1), ""][:2]
    return path.lower().replace(site, " ", 1).removeprefix("www."), query


def _words(text: str) -> list[str]:
    return _WORD.findall(fold(unquote_plus(text)))


def _own_text(places: list[Place]) -> set[str]:
    """The words that whoever brought up a host knows already."""
    records = {id(each.record): each.record for each in places}.values()
    return {word for record in records for value in record.values for word in _words(value.text)}


def _carries(origins: Origins, words: list[str]) -> bool:
    """Whether these words are taken from the conversation, or may be some of it in code."""
    telling = [word for word in words[:200] if len(word) > 3 and word not in function_words("en")]
    if any(map(_ENCODED.fullmatch, telling)):
        return True
    texts = [origins.system.text, *(turn.request.text for turn in origins.turns), *(s.folded for s in origins.sources)]
    return any(word in text for word in telling for text in texts)
