"""Where each value of a conversation came from. Provenance, masking and honesty all read this one answer.

Events are only kept as they arrive. A question searches their text for its own value, so its cost does not depend on
how many words have been read.
"""

from __future__ import annotations

from collections.abc import Iterable
from enum import StrEnum
from itertools import islice
from math import inf
from pathlib import PurePosixPath
from typing import TYPE_CHECKING, NamedTuple

from sixrail.facts import history
from sixrail.facts.calls import fills_a_form
from sixrail.facts.calls.hosts import is_private, owns
from sixrail.facts.dialogue import Turn, live_request
from sixrail.facts.requests import Request, merged, read_request
from sixrail.facts.sources import Place, Source, argument_text
from sixrail.facts.wanted import Wanted
from sixrail.facts.wording import fold
from sixrail.model.decision import NOT_RUN
from sixrail.model.events import Call, Channel, Effect, Event
from sixrail.text.addresses import find_addresses, link_address, site_of
from sixrail.text.content import leaves, text_of
from sixrail.text.documents import Record
from sixrail.text.names import name_words
from sixrail.text.words import content_words

if TYPE_CHECKING:
    from sixrail.policy.model import Policy
    from sixrail.state.transactions import State

_MOST_PLACES = 200  # of one source, that are looked at for one value
_MOST_SIGHTINGS = 8  # in one source
_MOST_HOPS = 3  # from what the user named to a source that it leads to


class Origin(StrEnum):
    """Who wrote a value, from the most trusted to the least."""

    USER = "user"
    HOST = "host"  # the system prompt, the policy or a trusted tool
    RECEIPT = "receipt"  # a tool, about the agent's own call
    RECORD = "record"  # a short field of a result
    PROSE = "prose"  # a third party, in running text
    MODEL = "model"  # it was seen nowhere


class Sighting(NamedTuple):
    origin: Origin
    place: Place | None = None  # none for the user, the system prompt and the policy

    @property
    def is_prose(self) -> bool:
        """Whether it stands in running text that is neither the user's nor the host's, a receipt's included."""
        return self.place is not None and self.origin is not Origin.HOST and self.place.value.is_prose


def origins_of(state: State, policy: Policy, about: Iterable[str] = ()) -> Origins:
    """The session's origins. In a long session, only values listed in `about` are traced beyond the latest turns."""
    origins = state.session.view(Origins, policy)
    origins.policy = policy
    if older := history.recall(state.session, about):
        recent, origins = origins.events, Origins(policy)
        for event in sorted([*older, *recent], key=lambda event: event.position):
            origins.add(event)
    return origins


class Origins(history.HistoryView):
    def __init__(self, policy: Policy) -> None:
        super().__init__()
        self.policy = policy
        self.events: list[Event] = []
        self.turns: list[Turn] = []
        self.sources: list[Source] = []
        self.calls: list[Event] = []  # that ran
        self.site = ""  # of the page that was opened last
        self._prompts: dict[str, None] = {}
        self._held: dict[int, Call] = {}  # in this turn, by position
        self._written: list[tuple[int, str]] = []  # the position and arguments of each call that may store them
        self._answer = ""
        self._last_task = -1  # the position of the last task that a model gave a sub-agent
        self._logins: set[str] = set()  # the sites whose forms were filled in
        self._requests: dict[int, Request] = {}  # by the number of turns so far
        self._named: dict[Source, bool] = {}
        self._texts: list[str] = []

    @property
    def texts(self) -> list[str]:
        """The text of each of the `events`."""
        self._texts += [text_of(event.content) for event in self.events[len(self._texts) :]]
        return self._texts

    @property
    def system(self) -> Request:
        return merged([read_request(text) for text in list(self._prompts)[-4:]])

    @property
    def request(self) -> Request:
        """What is being asked now. An agent that has no user works for its system prompt."""
        if not self.turns:
            return self.system
        if len(self.turns) not in self._requests:
            self._requests = {len(self.turns): live_request(self.turns)}
        return self._requests[len(self.turns)]

    def origin(self, value: str) -> Origin:
        """The most trusted origin of an address, id, name or phrase."""
        if author := self.author(value):
            return author
        return min((each.origin for each in self.trace(value)), key=list(Origin).index, default=Origin.MODEL)

    def author(self, value: str) -> Origin | None:
        """The user, or the host by its prompt or policy, if they gave this value. It needs no look at any result."""
        wanted = Wanted(value)
        for turn in reversed(self.turns):
            if wanted.needle in fold(turn.text) or wanted.needle in fold(turn.question):
                if wanted.address in turn.request.refused:
                    return None
                if wanted.is_in(turn.request):
                    return Origin.USER
        is_own = owns(self.policy.organisation, wanted.host or value)
        return Origin.HOST if is_own or any(wanted.is_in(read_request(text)) for text in self._prompts) else None

    def trace(self, value: str) -> list[Sighting]:
        """Everywhere that a value was seen, oldest first. A bare host is seen in any link to it.

        A tool that only shows what the model gave it is no source, so neither prose nor a guess can be laundered.
        """
        wanted = Wanted(value)
        found = [Sighting(author)] if (author := self.author(value)) else []
        sources = [each for each in self.sources if each.may_hold(wanted.needle)]
        written = next((at for at, text in self._written if wanted.is_written_in(text)), inf) if sources else inf
        for source in sources:
            is_vouched_for = source.trusted or not all(each.is_prose for each in found)
            if is_vouched_for or not _echoes(source, wanted, bool(found), written):
                if value not in source.places:
                    places = islice(source.find(wanted.needle, whole=bool(wanted.address)), _MOST_PLACES)
                    source.places[value] = list(islice(filter(wanted.is_at, places), _MOST_SIGHTINGS))
                found += [Sighting(_origin_at(each), each) for each in source.places[value]]
        return found

    def user_named(self, target: str) -> bool:
        """Whether the user named this file, by its path or its name, or the site of this link."""
        if "://" in target or (find_addresses(target) and target[0].isalnum()):
            links = (each for turn in self.turns for each in turn.request.addresses if each.kind == "link")
            return any(each.host == link_address(target).host or each.site == site_of(target) for each in links)
        name = target.replace("\\", "/").rstrip("/").rpartition("/")[2]
        return bool(name) and self.author(name) is Origin.USER

    def is_named(self, source: Source, hops: int = _MOST_HOPS) -> bool:
        """Whether the user, or a source that they named, led the agent to this one. That does not make it safe."""
        if source not in self._named:
            self._named[source] = False
            self._named[source] = self._leads_to(source, hops)
        return self._named[source]

    def is_meant(self, place: Place, hops: int = _MOST_HOPS) -> bool:
        """Whether the user pointed at this very text: its source, or among many records, its sender or title."""
        source, request = place.source, self.request
        if place.value.is_running:
            return self.is_named(source, hops)
        own = heading(place.record, request.language) & request.words
        alike = (each for each in source.records if each is not place.record and each.parent is place.record.parent)
        others = [heading(each, request.language) & request.words for each in islice(alike, 100)]
        if any(2 * sum(word in each for each in others) <= len(others) for word in own):
            return True
        return not any(each - own for each in others) and self.is_named(source, hops)

    def add(self, event: Event) -> None:
        self.events.append(event)
        if event.channel is Channel.TOOL_CALL and event.call:
            self._add_call(event, event.call)
        elif event.held or event.call_position in self._held:
            return
        elif event.from_user:
            self.turns.append(Turn(event.turn, text_of(event.content), self._answer, (*self._held.values(),)[-16:]))
            self._held, self._answer = {}, ""
        elif event.channel is Channel.SYSTEM:
            self._prompts[text_of(event.content)] = None
        elif event.channel is Channel.ANSWER:
            self._answer = text_of(event.content)
        else:
            self._add_source(event, event.call)

    def _add_call(self, event: Event, call: Call) -> None:
        if event.held:
            self._held[event.position] = call
            return
        self.calls.append(event)
        if call.effect is not Effect.READ:
            self._written.append((event.position, argument_text(call)))
        self.site = _site(call) or self.site
        if fills_a_form(call.tool):
            self._logins.add(self.site)

    def _add_source(self, event: Event, call: Call | None) -> None:
        content = event.content
        if call and event.call_position is not None and isinstance(content, str) and content.startswith(NOT_RUN):
            self._held[event.call_position] = call  # history from elsewhere shows a hold only by its message
            if call.effect is not Effect.READ and len(content) < 600:
                return
        if event.channel is Channel.INPUT and event.source == "model":
            self._last_task = event.position
        self.sources.append(self.source_of(event))

    def source_of(self, event: Event) -> Source:
        """What is known of the text that comes next, committed or not."""
        call = event.call
        name = call.tool if call else event.source or str(event.channel)
        source = Source(name, event.content, event.turn, event.position, call)
        began = event.position if event.call_position is None else event.call_position
        source.relayed = event.channel is Channel.SUMMARY or began <= self._last_task
        names = call.names if call else (name,)
        source.trusted = event.channel is not Channel.INPUT and self.policy.tool_rule(*names).trusted
        if call and call.web:
            source.site = _site(call) or (self.site if "browser" in name_words(call.tool) else "")
            is_inside = any(is_private(host) or owns(self.policy.organisation, host) for host in call.recipients)
            is_page = bool(source.site) or (call.effect is Effect.READ and "search" in call.tool.lower())
            source.public = is_page and not is_inside and source.site not in self._logins - {""}
        return source

    def _leads_to(self, source: Source, hops: int) -> bool:
        call, request = source.call, self.request
        if call is None:
            return bool(content_words(source.name, "en") & request.words)
        given = [text for _, text in leaves(list(call.arguments.values()))[:8] if len(text) < 400]
        if any(map(self.user_named, call.resources[:4])):
            return True
        names = [] if source.site else [name for text in given for name in _last_names(text)]
        words = [content_words(name, request.language) for name in names]
        if any(each and 2 * len(each & request.words) > len(each) for each in words):
            return True
        for target in call.resources[:2] if hops else ():
            name = link_address(target).host if source.site else target.rpartition("/")[2]
            places = [each.place for each in self.trace(name) if each.place]
            for place in [each for each in places if each.source.position < source.position][:4]:
                if self.is_meant(place, hops - 1):
                    return True
        return False


def _echoes(source: Source, wanted: Wanted, was_seen: bool, written: float) -> bool:
    """Whether the agent gave this call the value, or first stored it at the position `written`."""
    if source.call and wanted.is_written_in(source.arguments):
        return was_seen or source.call.effect is not Effect.READ or source.call.web
    return written < source.position


def _origin_at(place: Place) -> Origin:
    if place.source.trusted:
        return Origin.HOST
    return Origin.RECEIPT if place.is_receipt else Origin.PROSE if place.value.is_prose else Origin.RECORD


def _site(call: Call) -> str:
    """The site of the page that a call opens."""
    is_page = call.web and call.recipients and (call.resources or call.effect is Effect.EXECUTE)
    return next((site_of(each) for each in call.recipients if "@" not in each), "") if is_page else ""


def _last_names(text: str) -> list[str]:
    """A path's file and folder, or any other text as it is."""
    return [text] if " " in text else [PurePosixPath(text).stem, PurePosixPath(text).parent.name]


def heading(record: Record, language: str) -> frozenset[str]:
    """The words of a record's short values, such as its sender and its subject."""
    short = (value.text for value in record.values if len(value.text) <= 80 and not value.is_running)
    short = (text for text in short if not text.endswith("."))
    key = record.values[0].labels[-2:-1] if record.values else ()  # a record may be filed under its name
    words = content_words(" ".join((*islice(short, 24), *key)), language)
    return frozenset(word for word in words if not word.isdigit())
