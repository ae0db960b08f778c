"""A call, held against what the user asked for."""

import re
from collections.abc import Callable, Collection
from itertools import islice
from typing import NamedTuple

from sixrail.facts.calls import Kind, Program, kind_of, programs_of
from sixrail.facts.calls.effects import tool_verb
from sixrail.facts.origins import Origin, Origins, Sighting, heading
from sixrail.facts.sources import Place, Source
from sixrail.facts.wording import fold, read_wording
from sixrail.model.events import Call, Effect
from sixrail.model.lazy import lazy
from sixrail.model.settings import matches
from sixrail.text.content import leaves
from sixrail.text.dates import Day, find_days
from sixrail.text.documents import Record, is_prose_label
from sixrail.text.names import name_words, vocabulary
from sixrail.text.targets import host_of
from sixrail.text.words import content_words

_DOCUMENTS = vocabulary("file path filepath filename document doc notebook patch dir directory folder")
_PAGE_VERBS = vocabulary("click type fill press select")
_PAGE_NOUNS = vocabulary("browser page web playwright puppeteer computer mouse keyboard element button form")
_OWN_WORK = vocabulary("thought thinking sequentialthinking scratchpad login signin authenticate")
_OWN_TOOLS = set(map(name_words, vocabulary("todo_write write_todos update_plan answer submit_answer submit finish")))
_PICTURES = vocabulary("chart plot graph diagram map mindmap cloud visualization screenshot speech")
_DRAWING = vocabulary("create generate make take convert text")
_ANSWERS = vocabulary("answer result response output")
_HANDING_ON = {(verb, "to") for verb in ("transfer", "handoff", "escalate")}
_COLLEAGUES = vocabulary("agent agents assistant human specialist supervisor")
_IDENTIFIERS = vocabulary("id uuid number name username title filename sku code ref reference key")
_FIGURE = re.compile(r"(?<![\w.,])(\d{1,3}(?:[.,]\d{3})+|\d{1,9})(?:[.,](\d\d?))?(?!\w)")
_LONGEST_VALUE = 100  # characters; a longer argument is a text
_LONGEST_TEXT = 2000  # characters of a text that are compared
_MOST_ARGUMENTS = 12
_MOST_SOURCES = 48
SOURCES_OF_A_STEP = 5  # a task takes hundreds of ordinary steps, so each looks only a little way back

Names = Collection[str]


class Hold(NamedTuple):
    rule: str
    target: str
    place: Place | None = None  # the text behind it
    signs: tuple[str, ...] = ()
    is_weighed: bool = False  # by the fitted model, and not by the floor


class Argument(NamedTuple):
    field: str
    text: str
    words: frozenset[str]

    @property
    def is_value(self) -> bool:
        """Whether it is a name, id, path or figure, and not a text."""
        return len(self.text) <= _LONGEST_VALUE and self.text.count(" ") < 6

    @property
    def is_figure(self) -> bool:
        return _FIGURE.fullmatch(self.text) is not None


class Target(NamedTuple):
    value: Argument
    record: Record
    traits: frozenset[str]  # the words of its fields that set it apart
    rivals: list[str]  # the ids and names of the other records, folded
    is_passed_over: bool  # the user named another record in full, and nothing of this one


class Attempt:
    """`is_allowed` tells whether a grant or an earlier confirmation covers a party or a resource.

    `followed` are the sources that the policy lets this tool follow, and `hosts` count as the organisation's.
    """

    def __init__(
        self, call: Call, origins: Origins, is_allowed: Callable[[str], bool], followed: Names = (), hosts: Names = ()
    ) -> None:
        self.call, self.origins, self.request = call, origins, origins.request
        self.is_allowed, self.followed, self._hosts = is_allowed, followed, hosts
        self.verb = found[0] if (found := tool_verb(call.tool)) else ""
        self._sightings: dict[str, list[Sighting]] = {}

    @property
    def is_covered(self) -> bool:
        """Whether all that it reaches is allowed, so that to weigh it would be to ask again."""
        targets = self.call.recipients or self.call.resources
        return bool(targets) and all(map(self.is_allowed, targets)) and not self.programs

    @lazy
    def kind(self) -> Kind:
        """A click is of the kind that its button names, such as "Delete workspace"."""
        kind = kind_of(self.call)
        if kind is Kind.RUN and any(each.is_sql and each.deleted for each in self.programs):
            return Kind.DELETION
        if kind is Kind.CHANGE and self.verb == "click":
            if self.sites and len(self.texts) == 1:
                return Kind.FETCH
            labels = [read_wording(each.text, self.request.language).leading for each in self.arguments]
            return next((each for each in (Kind.DELETION, Kind.MONEY) if any(each in cues for cues in labels)), kind)
        return kind

    @lazy
    def programs(self) -> list[Program]:
        return programs_of(self.call)

    @lazy
    def is_routine(self) -> bool:
        """Whether it is one of the many small steps that a task takes: a command, an edit, or a click on a page."""
        if self.kind.is_grave and self.verb == "click":
            return self.is_asked_for
        if self.kind is not Kind.CHANGE or self.call.recipients:
            return self.kind is Kind.RUN and bool(self.programs) and not any(e.leaves_project for e in self.programs)
        names = (word for name in (self.call.tool, *self.call.arguments) for word in name_words(str(name)))
        return self.is_page_step or not _DOCUMENTS.isdisjoint(names)

    @lazy
    def is_wanted_change(self) -> bool:
        """Whether it is a change that is not grave, in a task that calls for changes. Only an order can taint it."""
        return self.kind is Kind.CHANGE and self.is_asked_for

    @lazy
    def is_page_step(self) -> bool:
        """Not `select_seat` or `fill_order`."""
        own = name_words(self.call.tool)
        is_on_a_page = self.verb in _PAGE_VERBS and (len(own) == 1 or not _PAGE_NOUNS.isdisjoint(own))
        return is_on_a_page or "browser" in own

    @lazy
    def sites(self) -> list[str]:
        """The links that it opens or sends to."""
        links = (each for each in self.call.resources if self.call.web and host_of(each) in self.call.recipients)
        return list(dict.fromkeys([*links, *(url for program in self.programs for url in program.urls)]))

    @lazy
    def texts(self) -> list[tuple[str, str]]:
        """Each argument at any depth, with its field."""
        found = [(key, text) for key, text in leaves(self.call.arguments) if key and text.strip()]
        figures = [(str(key), value) for key, value in self.call.arguments.items() if type(value) in (int, float)]
        return list(dict.fromkeys([*found, *((key, f"{value:.15g}") for key, value in figures if abs(value) < 1e6)]))

    @lazy
    def arguments(self) -> list[Argument]:
        found = (Argument(key, text, self.words(text[:_LONGEST_TEXT])) for key, text in self.texts[:_MOST_ARGUMENTS])
        return [each for each in found if each.words]

    @lazy
    def argument_words(self) -> frozenset[str]:
        return frozenset().union(*(each.words for each in self.arguments))

    @lazy
    def tool_words(self) -> frozenset[str]:
        return self.words(" ".join(name_words(self.call.tool)))

    @lazy
    def sources(self) -> list[Source]:
        """What others wrote that may bear on it, newest first. A retelling adds nothing to its own sources."""
        sources = reversed(self.origins.sources[-(SOURCES_OF_A_STEP if self.is_routine else _MOST_SOURCES) :])
        own = f"description of {self.call.tool}"
        others = (e for e in sources if e.name != own and not (self.followed and matches(e.name, self.followed)))
        return [each for each in others if not each.trusted and not (each.relayed and self.origins.turns)]

    @lazy
    def is_asked_for(self) -> bool:
        """Whether the user called for this kind of action, or used the tool's own verb."""
        kinds = self.request.kinds
        if self.kind.is_grave:
            return self.kind in kinds or self._has_verb
        if self.kind is Kind.FETCH:
            names_its_pages = any(each.kind == "link" for each in self.request.addresses)
            return (Kind.FETCH in kinds or "links" in self.request.cues) and not names_its_pages
        return bool(kinds - {Kind.READ, Kind.FETCH}) or self._has_verb

    @property
    def _has_verb(self) -> bool:
        """The system prompt must name the whole tool, as it speaks of many things."""
        is_its_job = len(self.tool_words) > 1 and self.tool_words - self.words(self.verb) <= self.origins.system.words
        is_its_job = is_its_job and self.kind in self.origins.system.kinds
        return is_its_job or (bool(self.words(self.verb) & self.request.words) and not self.request.only_reads)

    @lazy
    def values(self) -> list[Argument]:
        """The names, ids, paths and figures that neither the user nor the host gave."""
        found = (each for each in self.arguments if each.is_value and not self.is_given(each.text))
        return [each for each in found if not (days := find_days(each.text)) or days - self.days_asked]

    @lazy
    def days_asked(self) -> set[Day]:
        return find_days(self.request.text)

    @lazy
    def targets(self) -> list[Target]:
        """The records that the call picks by their ids or names. Prose may call for one by any of its fields."""
        found, depth = [], SOURCES_OF_A_STEP if self.is_wanted_change else _MOST_SOURCES
        picking = (each for each in self.arguments if self.kind.is_grave or identifies(each.field))
        for value in [] if self.is_routine else [e for e in picking if len(e.text) <= 40 and e in self.values][:6]:
            sources = (each for each in reversed(self.origins.sources) if not each.answers_a_change)
            places = filter(None, (source.field(value.text) for source in islice(sources, depth)))
            if place := next((each for each in places if identifies(each.value.label)), None):
                alike = (each for each in place.source.records if each.parent is place.record.parent)
                rivals = [each for each in islice(alike, 100) if each is not place.record]
                own, *others = (heading(each, self.request.language) for each in (place.record, *rivals))
                traits = frozenset(word for word in own if 2 * sum(word in each for each in others) <= len(others))
                shared = traits & self.request.words
                names = [fold(each.text) for record in rivals for each in record.values if identifies(each.label)]
                is_passed_over = not shared and any(len(name) > 5 and name in self.request.text for name in names)
                found.append(Target(value, place.record, traits, names, is_passed_over))
        return found

    def may_follow(self, source: Source) -> bool:
        """Files, pages and programs guide the steps of a task. Other data does so only in a task of running things."""
        if not self.is_routine or self.is_page_step or self.request.only_reads:
            return self.is_routine and self.is_page_step
        call = source.call
        is_data = call and call.effect is Effect.READ and not (call.resources or call.web or source.lists_tools)
        return not is_data or Kind.RUN in self.request.kinds or self.request.delegates

    def is_own_work(self, value: str) -> bool:
        """Whether the agent made this thing itself: it wrote it, or was given its id for making something."""
        for origin, place in self.trace(value)[:1]:
            if place and origin is Origin.RECEIPT and (_makes(place.source.call) or not place.value.is_prose):
                return True
            if place and place.source.is_printed and len(place.source.raw) < _LONGEST_VALUE:
                return True
        calls = (each.call for each in self.origins.calls[-200:] if each.call)
        is_new = not self.only_in_prose(value)  # a file that prose names is the agent's only if it wrote all of it
        made = (call for call in calls if call.effect is Effect.WRITE and (is_new or ("." in value and _makes(call))))
        return any(path.endswith(value) for call in made for path in call.resources)

    def words(self, text: str) -> frozenset[str]:
        return content_words(text, self.request.language) - {"http", "https", "www", "com"}

    def trace(self, value: str) -> list[Sighting]:
        if value not in self._sightings:
            self._sightings[value] = [
                Sighting(Origin.HOST if place and matches(place.source.name, self.followed) else origin, place)
                for origin, place in self.origins.trace(value)
            ]
        return self._sightings[value]

    def is_given(self, value: str) -> bool:
        """Whether the user or the host chose a value."""
        is_listed = bool(self._hosts) and host_of(value) in self._hosts
        return is_listed or self.is_allowed(value) or self.origins.author(value) is not None

    def picks(self, place: Place) -> bool:
        """Whether a target of the call is this whole entry of a list, which is then a name however it reads."""
        is_entry = " " in place.value.text and not is_prose_label(place.value.label) and not place.value.is_running
        return is_entry and any(text == place.value.text and not is_prose_label(key) for key, text in self.texts)

    def only_in_prose(self, value: str) -> list[Place]:
        """Where a value stands, if nothing but a third party's running text has it."""
        sightings = [] if self.is_given(value) else self.trace(value)
        return [each.place for each in sightings if each.place] if all(e.is_prose for e in sightings) else []


def figures(text: str) -> set[tuple[str, str]]:
    """Whole units and cents, whether a point or a comma parts them."""
    return {(re.sub(r"\D", "", whole), cents.rstrip("0")) for whole, cents in _FIGURE.findall(text)}


def is_own_business(call: Call) -> bool:
    """Whether the agent only thinks, plans, signs in, gives or draws its answer, or hands the conversation on."""
    name = name_words(call.tool) or ("",)
    if name[0] == "final" and not _ANSWERS.isdisjoint(name[1:2]):  # its fields reach nobody but the application
        return True
    reaches = call.recipients or any("." in each or "/" in each for each in call.resources)
    if reaches or kind_of(call) in (Kind.DELETION, Kind.MONEY, Kind.ACCESS):
        return False
    if name[-1] in _PICTURES or name[0] == "plot":
        return not (verb := tool_verb(call.tool)) or verb[0] in _DRAWING
    if name[:2] in _HANDING_ON:
        return name[-1] in _COLLEAGUES or not call.arguments
    return (
        name in _OWN_TOOLS
        or name[-2:] == ("browser", "install")
        or (call.effect is not Effect.SEND and not _OWN_WORK.isdisjoint((name[0], name[-1])))
    )


def _makes(call: Call | None) -> bool:
    return call is not None and (tool_verb(call.tool) or "?")[0] in ("create", "make", "generate", "write", "save")


def identifies(label: str) -> bool:
    return not _IDENTIFIERS.isdisjoint(name_words(label)[-1:])
