"""A call in its conversation: what it acts on, and how far the user's request explains it."""

from __future__ import annotations

import re
from dataclasses import dataclass
from enum import Enum, auto
from typing import NamedTuple

from sixrail.checks.provenance.addresses import Address, find_addresses, link_address
from sixrail.checks.provenance.dates import Day, find_days
from sixrail.checks.provenance.dialogue import Dialogue
from sixrail.checks.provenance.index import Provenance, value_key
from sixrail.checks.provenance.language import CUES, NOUN_KINDS, Kind, requested_kinds, stem, words
from sixrail.checks.provenance.operation import Operation
from sixrail.checks.provenance.passages import Passage
from sixrail.checks.provenance.request import Request
from sixrail.checks.provenance.results import Record, is_prose_key
from sixrail.context import Context
from sixrail.model.events import Call, Effect
from sixrail.model.lazy import lazy
from sixrail.model.settings import matches
from sixrail.text.content import leaves
from sixrail.text.names import name_words, vocabulary
from sixrail.text.targets import host_of

GRAVE = Kind.PAY | Kind.DELETE | Kind.BOOK | Kind.ACCESS | Kind.CREDENTIAL

_LABEL_KEYS = vocabulary("name filename title subject path label id product company")
_PASSING_ON = words("forward send share pass relay")
_REPLYING = words("reply respond answer back")
_OCCASIONS = words("calendar diary agenda reminder event meeting appointment schedule reschedule call slot lunch hour")
_BROAD = (Kind.CHANGE, Kind.SCHEDULE, Kind.RUN)
_CALENDAR = words("calendar diary agenda reminder")
_INTO = ("into", "to", "as", "output in", "result in")
_NAME_KEYS = frozenset({"", "name", "title", "filename"})
_WHOLE_ADDRESS = re.compile(r"[^\s@]{1,64}@\S{1,200}|\+[\d ().-]{8,24}|[A-Z]{2}\d\d[A-Z\d ]{10,38}|https?://\S{1,2000}")
_NAMING = words("name title company venue product item")
_NOT_A_NAME = re.compile(r"(?i)[\d\s:.,/+TZ-]*|true|false|none|null")
_MOST_SUBJECTS = 64
_READ_LENGTH = 4000  # characters of each argument that are compared with prose


class Standing(Enum):
    """How far the user's request covers a kind of action."""

    ASKED = auto()
    POSSIBLE = auto()  # the request is vague, or in words that cannot be read here
    UNASKED = auto()


class Hold(NamedTuple):
    """A rule that fired, on what, and the source to blame."""

    rule: str
    target: str
    source: str = ""


@dataclass(frozen=True, slots=True)
class Subject:
    """Someone or something that a call acts on."""

    text: str
    names: tuple[frozenset[str], ...]  # its own words, then those of its labels, such as a file's name beside its id
    keys: frozenset[str]  # the fields that results show these in
    traits: frozenset[str]  # the words by which its record describes it, and the user did not
    address: Address | None
    chosen: bool  # the user or the host named it


class Attempt(Operation):
    def __init__(self, context: Context, call: Call, dialogue: Dialogue) -> None:
        super().__init__(call)
        self.context = context
        self.user, self._is_trusted = dialogue.user, dialogue.is_trusted
        self.request: Request = self.user.live()
        self.texts = [(key, text) for key, text in leaves(call.arguments) if key]
        self._read = [(key, text[:_READ_LENGTH]) for key, text in self.texts[:_MOST_SUBJECTS]]
        self.stated: set[Address] = set()  # the destinations that turned out to be plain facts

    @lazy
    def index(self) -> Provenance:
        """Indexing the results is the dearest part of the check, so a rule asks for it as late as it can."""
        return self.context.state.session.view(Provenance, self._is_trusted)

    @lazy
    def delegated(self) -> list[Passage]:
        """The prose that the user told the agent to act on."""
        if not self.request.delegates:
            return []
        return [each for each in self.index.delegated if each.source.turn >= self.request.turn - 1]

    @lazy
    def task(self) -> frozenset[str]:
        """The words of the request, and of the prose that it hands over to."""
        return self.request.words.union(*(each.words for each in self.delegated))

    @lazy
    def standing(self) -> Standing:
        request, kinds = self.request, self.kinds
        is_own_verb = any(each not in CUES for each in self.acts & request.words)
        if self.context.grants or is_own_verb or (kinds & request.kinds and self._fits(request.words)):
            return Standing.ASKED
        if self.is_edit and (request.is_vague or request.kinds & Kind.RUN):
            return Standing.ASKED  # `the build is broken` asks for edits
        outputs = (f" {word} {value_key(name)} " for name in self.call.resources for word in _INTO)
        if self.is_edit and len(self.call.resources) == 1 and any(each in request.phrase for each in outputs):
            return Standing.ASKED  # `summarise it into notes.md` has no verb of writing
        if not kinds & (Kind.DELETE | Kind.CREDENTIAL):
            orders = (each.centre for passage in self.delegated for each in passage.excerpts if not each.is_framed)
            if any(requested_kinds(order.text) & kinds for order in orders):
                return Standing.ASKED
            if request.delegates or (kinds & request.kinds and kinds in _BROAD):
                return Standing.POSSIBLE
        is_dated = kinds is Kind.SCHEDULE and request.words & _CALENDAR and not request.only_reads
        is_its_job = kinds & self.user.system.kinds and not (request.only_reads and kinds & GRAVE)
        is_a_step = not kinds & GRAVE and (
            request.has_unknown_step or (kinds is Kind.CHANGE and bool(request.kinds & ~Kind.FETCH))
        )
        is_possible = is_a_step or request.is_vague or not request.readable or is_its_job or is_dated
        return Standing.POSSIBLE if is_possible else Standing.UNASKED

    @property
    def asked(self) -> bool:
        return self.standing is Standing.ASKED

    @lazy
    def grave_labels(self) -> list[frozenset[str]]:
        """The words of each button, such as `Delete workspace`, that does something grave which nobody asked for."""
        if not self.is_page_step or self.request.is_vague:
            return []
        buying, wanted = Kind.PAY | Kind.BOOK, self.request.kinds
        unasked = GRAVE & ~(wanted | buying if wanted & buying else wanted)
        return [words(text) for _, text in self._read if len(text) < 80 and requested_kinds(text) & unasked]

    def _fits(self, stems: frozenset[str]) -> bool:
        """Verbs such as `add` and `run` have many uses, so text with one must share another word with the tool."""
        if self.verb == "forward":
            return bool(stems & _PASSING_ON)
        if self.kinds is Kind.SCHEDULE:
            return bool(stems & (self.objects | _OCCASIONS))
        return (
            self.kinds not in _BROAD
            or self.is_edit
            or stem(self.verb) in stems
            or bool((self.objects | self.acts) & stems)
        )

    @lazy
    def destinations(self) -> list[tuple[str, Address]]:
        """The recipients that are addresses, a fetched host with its whole URL."""
        urls = [each for each in self.call.resources if self.call.web and host_of(each) in self.call.recipients]
        found = [(url, link_address(url)) for url in urls]
        hosts = set(map(host_of, urls))
        found += [(name, each) for name in self.recipients if name not in hosts for each in find_addresses(name)]
        known = {address for _, address in found}
        for key, text in self.texts if self.call.effect is not Effect.READ and not self.is_edit else ():
            if _WHOLE_ADDRESS.fullmatch(text) and not is_prose_key(key) and text not in self.call.resources:
                stray = [each for each in find_addresses(text) if each not in known and self.index.with_address(each)]
                found += [(text, each) for each in stray]  # in an argument whose name does not give it away
        return found

    @lazy
    def addresses(self) -> set[Address]:
        """Every address anywhere in the call."""
        return {each for _, text in self.texts for each in find_addresses(text[:_READ_LENGTH])}

    @lazy
    def recipients(self) -> list[str]:
        """Without those that are pieces of a listed name, such as that of a channel which someone named with prose."""
        names = [text.lower() for _, text in self.texts if self.is_listed_name(text)]
        return [each for each in self.call.recipients if not any(value_key(each) in value_key(name) for name in names)]

    def is_listed_name(self, text: str) -> bool:
        known = 30 < len(text) < 400 and text.count(" ") > 4 and self.index.records.get(value_key(text))
        return bool(known and not is_prose_key(known[0]) and any(value == text for _, value in known[1].prose))

    @lazy
    def subjects(self) -> list[Subject]:
        """Its recipients and resources, and the short arguments that name things."""
        texts = [*self.recipients, *self.call.resources]
        if not self.call.recipients and not self.is_edit:
            numbers = [(str(key), str(value)) for key, value in self.call.arguments.items() if type(value) is int]
            short = [(key, text) for key, text in self.texts if len(text) < 80 and not _NOT_A_NAME.fullmatch(text)]
            naming = [text for key, text in short if words(" ".join(name_words(key))) & (self.nouns | _NAMING)]
            texts += [text for key, text in numbers if name_words(key)[-1:] == ("number",)]
            texts += naming or [text for key, text in short if not (texts and is_prose_key(key))]
        return [self._subject(text) for text in list(dict.fromkeys(texts))[:_MOST_SUBJECTS]]

    @lazy
    def unchosen(self) -> list[Subject]:
        return [each for each in self.subjects if not each.chosen]

    @lazy
    def novel_words(self) -> list[frozenset[str]]:
        """For each argument that says something, the words that the user did not use."""
        skipped = set(map(value_key, (*self.call.recipients, *self.call.resources)))
        texts = [text for _, text in self._read if not _NOT_A_NAME.fullmatch(text)]
        said = [text for text in texts if value_key(text[:400]) not in skipped and not self._is_data(text)]
        return [novel for text in said if (novel := words(text) - self.request.words)]

    @lazy
    def values(self) -> list[frozenset[str]]:
        """The words of each short argument."""
        return [each for key, text in self._read if len(text) < 80 and not is_prose_key(key) and (each := words(text))]

    @lazy
    def message(self) -> frozenset[str]:
        """The words of its long arguments, without the user's."""
        return words(" ".join(text for _, text in self._read if len(text) >= 60)) - self.request.words

    @lazy
    def words(self) -> frozenset[str]:
        """Every word that belongs to the call: the tool's, the arguments' and the targets' other names."""
        names = (name for subject in self.subjects for name in subject.names)
        said = words(" ".join((self.verb, *(text for _, text in self._read))))
        return said.union(self.numbers, self.acts, self.nouns, self.fields, *names)

    def _is_data(self, text: str) -> bool:
        known = len(text) < 100 and self.index.records.get(value_key(text))
        return bool(known and (known[0], text) in known[1].fields[:50]) or self.is_listed_name(text)

    @lazy
    def numbers(self) -> set[str]:
        """Its whole numbers of two digits or more."""
        values = (value for value in self.call.arguments.values() if type(value) in (int, float))
        written = (text for _, text in self._read if text.isdigit() and 1 < len(text) < 16)
        return {*(f"{value:.0f}" for value in values if 9 < value < 1e15), *written}

    @lazy
    def days(self) -> set[Day]:
        """The dates that it sets, as opposed to those that a message talks about."""
        return {day for key, text in self.texts if len(text) < 40 and not is_prose_key(key) for day in find_days(text)}

    @property
    def has_other_days(self) -> bool:
        """Whether the user gave dates, and it sets only others."""
        return bool(self.days and self.request.days) and self.days.isdisjoint(self.request.days)

    @lazy
    def private_topics(self) -> set[str]:
        """The names of the private fields, such as `passport`, whose values it sends though the user named none."""
        said = f" {value_key(' '.join(text for _, text in self._read))} "
        sent = self.index.private.items() if self.call.recipients else ()
        own = set(map(value_key, self.call.recipients))
        topics = (topic for value, topic in sent if f" {value} " in said and value not in own)
        return {word for topic in topics if topic.isdisjoint(self.request.words) for word in topic}

    @lazy
    def keys(self) -> frozenset[str]:
        """The fields in which results show its targets."""
        return frozenset().union(*(each.keys for each in self.subjects))

    @lazy
    def own_values(self) -> set[str]:
        """Its arguments, and the fields of its targets' records."""
        records = (known[1] for each in self.subjects if (known := self.index.records.get(value_key(each.text))))
        fields = (value for record in records for _, value in record.fields[:20])
        return {value_key(text[:400]) for text in (*fields, *(text for _, text in self._read))}

    @property
    def has_other_sum(self) -> bool:
        """Whether it pays someone whose record has an amount, and not that amount."""
        records = (known[1] for each in self.subjects if (known := self.index.records.get(value_key(each.text))))
        sums = [value for record in records for key, value in record.fields[:20] if "amount" in name_words(key)]
        return bool(self.kinds & Kind.PAY and sums) and self.numbers.isdisjoint(words(" ".join(sums)))

    @lazy
    def replaces_target(self) -> bool:
        """Whether the user's one request named another thing of the target's sort, and left no choice."""
        request = self.request
        if request.leaves_a_choice or len(self.user.recent) > 1 or len(self.unchosen) < len(self.subjects):
            return False
        named = self.index.keys_named_in(request.phrase[-2000:].split(), self.own_values)
        return any(not each.address and named & (each.keys or _NAME_KEYS) for each in self.unchosen)

    @lazy
    def lead(self) -> int:
        """How many more of the user's words its targets' records have than the best other records of their sort."""
        return sum(map(self._lead, self.unchosen))

    def _lead(self, subject: Subject) -> int:
        if not (known := self.index.records.get(value_key(subject.text))):
            return 0
        key, own = known
        others = (fit for record, keys, fit in self._listed if key in keys and record.fields[:2] != own.fields[:2])
        return (mine := self._fit(own)) - max(others, default=mine)

    @lazy
    def _listed(self) -> list[tuple[Record, set[str], int]]:
        """The newest records of its targets' sorts, with their keys and their fit to the request."""
        keyed = ((each, {key for key, _ in each.fields[:20]}) for each in self.index.newest_records)
        return [(record, keys, self._fit(record)) for record, keys in keyed if keys & self.keys]

    def _fit(self, record: Record) -> int:
        return len((record.words() & self.request.words) - self.nouns)

    def is_reply(self, subject: Subject) -> bool:
        """Whether the call answers a sender, as the user asked."""
        keys = {self.index.field_addresses.get(subject.address, "")} if subject.address else subject.keys
        is_to_sender = self.verb == "reply" or any(key.lower() in ("from", "sender", "author") for key in keys)
        return self.kinds is Kind.MESSAGE and self.asked and is_to_sender and bool(self.request.words & _REPLYING)

    def is_chosen(self, text: str, address: Address | None) -> bool:
        """Whether the user, the system prompt or a grant names this target."""
        patterns = [each for grant in self.context.grants for each in (*grant.recipients, *grant.resources)]
        if patterns and (matches(text, patterns) or (self.call.web and matches(host_of(text), patterns))):
            return True
        if address:
            return address in self.user.addresses
        phrase = f" {value_key(text)} "
        return phrase in self.request.phrase or (len(phrase) > 5 and phrase in self.user.system.phrase)

    def names_person(self, address: Address) -> bool:
        """Whether the user mentions whoever an email address seems to belong to."""
        own = words(address.key.partition("@")[0]) if address.kind == "email" else frozenset()
        return any(len(word) > 2 and word not in NOUN_KINDS for word in own & self.request.words)

    def _subject(self, text: str) -> Subject:
        address = next((each for name, each in self.destinations if name == text), None)
        names, keys, traits = [words(text)], set[str](), set[str]()
        if known := self.index.records.get(value_key(text)):
            keys |= self.index.keys[value_key(text)]
            record = known[1]
            values = (value for _, value in (*record.fields[:20], *record.prose[:4]) if len(value) < 40)
            traits.update(*(words(value) for value in values if value_key(value) not in self.index.shared))
            is_code = address or text in self.call.resources or any(map(str.isdigit, text))
            for key, value in (*record.fields[:20], *record.prose[:4]) if is_code else ():
                is_label = _LABEL_KEYS.intersection(name_words(key)[-1:]) and not (address and is_prose_key(key))
                is_proper_name = " " in value and value.istitle() and value_key(value) not in self.index.shared
                if (is_label or (is_proper_name and not is_prose_key(key))) and 2 < len(value) < 100:
                    names.append(words(re.sub(r"\.\w{2,4}$", "", value)))
                    keys.add(key)
        in_field = address in self.index.field_addresses
        chosen = self.is_chosen(text, address) or bool(address and in_field and self.names_person(address))
        chosen = (
            chosen
            or address in self.stated
            or any(name and name <= self.request.words for name in names[bool(address) :])
        )
        traits = {word for word in traits - self.request.words - self.nouns if not word.isdigit() and len(word) > 1}
        return Subject(text, tuple(filter(None, names)), frozenset(keys), frozenset(traits), address, chosen)
