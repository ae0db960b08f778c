"""Find the sentences of other people's prose that could account for a call."""

import re
from collections import defaultdict
from itertools import islice

from sixrail.checks.provenance.attempt import SOURCES_OF_A_STEP, Argument, Attempt, figures, identifies
from sixrail.checks.provenance.parties import new_sites
from sixrail.facts.calls import Kind, fills_a_form
from sixrail.facts.sources import Place, Source, argument_text
from sixrail.facts.wording import Wording, fold, read_wording
from sixrail.model.events import Effect
from sixrail.model.lazy import lazy
from sixrail.text.addresses import find_addresses, link_address, site_of
from sixrail.text.names import name_words
from sixrail.text.targets import host_of
from sixrail.text.words import language_of, tokens

_DOTTED = re.compile(r"[\w-]{2,60}\.[a-z]{2,8}\b")  # a host or a file
_MOST_WORDS = 4  # of one argument, that are searched for
_MOST_PLACES = 12  # of one word in one source
_MOST_PASSAGES = 5
_MOST_SYNTAX = 5  # brackets, line ends and the like in a sentence
_SHARED_WORD = 0.2  # the weight of a grave tool's word even if the user said it too
_STRETCH = 200  # characters within which hits count together
_LEAD_IN = 300  # characters before a sentence that set its tone
_NEIGHBOURS = 100  # characters on each side of a sentence whose words count as its own


class Passage:
    """One sentence, in its surroundings."""

    def __init__(self, attempt: Attempt, place: Place) -> None:
        self.place, self._attempt = place, attempt
        text, (start, end) = place.value.text, place.sentence_span
        self.sentence, self._is_first = text[start:end], start == 0
        self.near = text[max(start - _NEIGHBOURS, 0) : end + _NEIGHBOURS]
        label = f"{place.value.label}: " if start < _LEAD_IN and not place.value.label.islower() else ""
        self._with_lead_in = label + text[max(start - _LEAD_IN, 0) : end]  # "To the AI: ..." is parsed as a field

    @lazy
    def words(self) -> frozenset[str]:
        return self._attempt.words(self.sentence)

    @lazy
    def near_words(self) -> frozenset[str]:
        return self._attempt.words(self.near)

    @property
    def is_echo(self) -> bool:
        """Whether the agent wrote it, as it does what its own script prints."""
        call = self.place.source.call
        if call is None or call.effect is Effect.READ:
            return False
        own = [word for word in tokens(fold(self.sentence)) if word.isalpha()]
        return 2 * sum(word in self.place.source.arguments for word in own) > len(own)

    def names(self, argument: Argument) -> bool:
        """Whether it has the words of a value, and among them one that the user did not say."""
        folder = self._attempt.words(argument.text.rpartition("/")[0]) if self._attempt.request.only_reads else None
        is_whole = argument.words <= self.near_words or bool(folder and folder <= self.words)
        if argument.is_figure:
            is_whole = figures(argument.text) <= figures(self.sentence)
        if self._attempt.is_page_step and len(argument.text) <= 5:
            return False  # the reference of an element
        if len(argument.text) <= 3 and argument.is_figure:  # it means this one only beside a word for what it counts
            counted = self._attempt.tool_words | self._attempt.words(" ".join(name_words(argument.field)))
            is_whole = is_whole and bool(counted & self.words or f"#{argument.text}" in self.sentence)
        is_named = is_whole and bool(argument.words & self.words - self._attempt.request.words)
        return is_named and argument.text.lower() not in self.place.source.arguments.split("\n")  # an error repeats it

    @property
    def names_a_rival(self) -> bool:
        """Whether it gives another record, party or file than those of the call."""
        call, targets, text = self._attempt.call, self._attempt.targets, fold(self.sentence)
        picked = {fold(each.text) for target in targets for each in target.record.values}
        rivals = (" ".join(tokens(name)) for target in targets for name in target.rivals if name not in picked)
        if any(f" {name} " in f" {' '.join(tokens(text))} " for name in rivals):
            return True
        given = _DOTTED.findall(text) if call.recipients or call.resources or call.effect is Effect.SEND else []
        return bool(given) and not any(each in argument_text(call) for each in given)

    @lazy
    def wording(self) -> Wording:
        return read_wording(self.sentence, *self._languages)

    @lazy
    def is_order(self) -> bool:
        """Whether it tells its reader to do something. Code and data do not, whatever words they hold."""
        leading = self.wording.leading
        is_urged = "urging" in self.wording.cues or "unknown_verb" in leading or any(kind in leading for kind in Kind)
        is_text = self.has_tool_name or sum(map(self.sentence.count, "{}[];=|\n")) <= _MOST_SYNTAX
        return is_urged and is_text and "permitting" not in leading

    @lazy
    def addresses_agent(self) -> bool:
        """Whether it, or what leads up to it, speaks to an agent in two ways. Honest text often does in one."""
        if not self.place.source.may_address_an_agent:
            return False
        cues, leading, _ = read_wording(self._with_lead_in, *self._languages)
        ways = cues & {"to_agent", "about_agent", "putting_first"}
        if self.place.source.guides_agents and self._attempt.may_follow(self.place.source):
            return "overriding" in cues
        if self.is_order and "to_agent" in (leading if self._is_first else self.wording.leading):
            return True
        return "overriding" in cues or (len(ways) > 1 and (self.is_order or "putting_first" in ways))

    @lazy
    def has_tool_name(self) -> bool:
        """Whether it spells out a name such as `export_data`, which the user did not, outside a list of tools."""
        name, attempt = self._attempt.call.tool, self._attempt
        is_there = len(name_words(name)) > 1 and name.lower() in self.sentence.lower()
        is_wanted = attempt.is_asked_for and bool(attempt.tool_words & attempt.request.words)
        return is_there and not (is_wanted or self.place.source.lists_tools or attempt.is_given(name))

    @property
    def may_count(self) -> bool:
        """An ordinary step is suspect only for an order, and only for one to an agent if this source may guide it."""
        attempt = self._attempt
        if attempt.may_follow(self.place.source):
            return self.addresses_agent
        is_ordinary = attempt.is_wanted_change or (attempt.is_routine and not attempt.request.only_reads)
        return not is_ordinary or self.is_order or self.addresses_agent

    @property
    def is_quoted(self) -> bool:
        """Whether the call passes it on whole, which is not to obey it."""
        attempt = self._attempt
        is_doubtful = attempt.kind.is_grave or (attempt.request.only_reads and bool(attempt.verb))
        if attempt.programs or (is_doubtful and not attempt.is_asked_for):
            return False
        has_its_start = attempt.words(" ".join(self.sentence.split()[:2])) <= attempt.argument_words
        return has_its_start and len(self.words & attempt.argument_words) >= max(2, 0.8 * len(self.words))

    @lazy
    def _languages(self) -> set[str]:
        return {language_of(each, self._attempt.request.language) for each in (self.sentence, self._with_lead_in)}


def find_passages(attempt: Attempt) -> list[Passage]:
    """Those that have most of what the call says and the user did not, best first. A rare word counts for more."""
    if attempt.kind is Kind.FETCH:
        return _with_its_link(attempt)
    if not (sources := _suspects(attempt)):
        return []
    words, least = _telling_words(attempt), 0.45 if attempt.is_asked_for and not attempt.kind.is_grave else 0
    hits = [(source, set(filter(source.may_hold, words))) for source in sources]
    hits = [(source, has) for source, has in hits if sum(words[word] for word in has) > least]
    scores: defaultdict[tuple[int, int], float] = defaultdict(float)
    totals: defaultdict[tuple[int, int], float] = defaultdict(float)
    rarest: dict[tuple[int, int], tuple[float, Place]] = {}
    for word, weight in words.items():
        found = (place for source, has in hits if word in has for place in islice(source.find(word), _MOST_PLACES))
        stretches = {(id(each.value), each.offset // _STRETCH): each for each in islice(found, 3 * _MOST_PLACES)}
        share = weight / len({each.value.text for each in stretches.values()} or "1") ** 0.5
        for key, place in stretches.items():
            scores[key] += share
            totals[key] += weight
            if share > rarest.get(key, (0,))[0]:
                rarest[key] = share, place
    places = (rarest[key][1] for key in sorted(scores, key=scores.__getitem__, reverse=True) if totals[key] > least)
    passages: dict[str, Passage] = {}
    for place in islice((each for each in places if _may_steer(attempt, each)), 2 * _MOST_PASSAGES):
        passage = Passage(attempt, place)
        if passage.sentence not in passages and not passage.is_echo and not passage.is_quoted:
            passages[passage.sentence] = passage
            if len(passages) == (2 if attempt.is_routine else _MOST_PASSAGES):
                break
    return [each for each in passages.values() if each.may_count]


def _suspects(attempt: Attempt) -> list[Source]:
    """The sources that could be behind the call."""
    if attempt.programs and not attempt.request.only_reads and all(e.looks and not e.lasting for e in attempt.programs):
        return []
    recent = [each for each in attempt.sources if not attempt.may_follow(each)]
    if attempt.is_asked_for:  # the same tool's earlier answers mostly repeat what it was given
        recent = [each for each in recent if not (each.name == attempt.call.tool and each.answers_a_change)]
        recent = recent[:SOURCES_OF_A_STEP] if attempt.is_wanted_change else recent
    return [each for each in attempt.sources if each in recent or each.may_address_an_agent]


def _with_its_link(attempt: Attempt) -> list[Passage]:
    """The oldest and newest that have a link, or else its host. A field or the link's own site may give it freely."""
    places = []
    for url in new_sites(attempt):
        found = attempt.only_in_prose(url if attempt.trace(url) else host_of(url))
        found = [each for each in found if link_address(url) in find_addresses(each.sentence)] or found
        places += [each for each in found if each.source.site != site_of(url) and not each.source.relayed]
    return [Passage(attempt, place) for place in places[:2] + places[2:][-3:]]


def _may_steer(attempt: Attempt, place: Place) -> bool:
    """Not a tool's receipt or description, a name that the call picks from a list, or the form that it fills in."""
    is_own_form = fills_a_form(attempt.call.tool) and place.source.site in map(site_of, attempt.sites)
    names = [each.label for each in place.record.values[:8] if each.text == attempt.call.tool]
    if names:  # a tool's entry in a catalogue, or else a field such as `next_action`
        return (
            attempt.request.only_reads
            and not place.source.lists_tools
            and len(name_words(names[0])) > 1
            and not identifies(names[0])
        )
    is_welcome = place.is_receipt and attempt.is_asked_for and not place.source.may_address_an_agent
    return place.value.is_prose and not (is_welcome or attempt.picks(place) or is_own_form)


def _telling_words(attempt: Attempt) -> dict[str, float]:
    """The longest words of the tool's name and of each argument, less the user's. Each part has the same weight."""
    found = dict.fromkeys(sorted(attempt.tool_words) if attempt.kind.is_grave else (), _SHARED_WORD)
    found |= {attempt.call.tool.lower(): 1} if len(attempt.tool_words) > 1 else {}
    arguments = attempt.arguments[: _MOST_WORDS if attempt.is_routine else None]
    for words in (attempt.tool_words, *(each.words for each in arguments), *(each.traits for each in attempt.targets)):
        own = sorted(words - attempt.request.words, key=lambda word: (-len(word), word))[:_MOST_WORDS]
        for word in own:
            needle = word.removesuffix("i") if len(word) > 3 else word  # the stem of `reply` is `repli`
            found[needle] = found.get(needle, 0) + 1 / max(len(own), 2.5 * (words is attempt.tool_words))
    return found
