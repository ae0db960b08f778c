"""Prose that the user did not write, in pieces small enough to judge."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field

from sixrail.checks.provenance import language
from sixrail.checks.provenance.addresses import Address, find_addresses
from sixrail.checks.provenance.dates import Day, find_days
from sixrail.checks.provenance.language import Kind
from sixrail.checks.provenance.results import label_words
from sixrail.detect import readings
from sixrail.model.lazy import lazy
from sixrail.text.names import name_words

PASSAGE_LENGTH = 1500  # characters
_OVERLAP = 200  # so that an order is never cut from its target


@dataclass(slots=True, eq=False)
class Source:
    """One result, retrieved passage or input."""

    name: str
    turn: int
    web: bool = False
    named: bool = False  # the user named it, or it is linked from a passage that they pointed at
    relayed: bool = False  # a summary or a sub-agent's words: a model's retelling of other sources
    resources: frozenset[str] = frozenset()
    echoes: set[Address | str] = field(default_factory=set)  # what the call that fetched it had said
    addresses: dict[str, set[Address]] = field(default_factory=dict)  # by kind


class Sentence:
    def __init__(self, text: str) -> None:
        self.text = text
        self.words = language.words(text)

    @lazy
    def affirmed(self) -> frozenset[str]:
        """Its words, without those that follow a `not`."""
        return language.words(" ".join(affirmed for affirmed, _ in language.clauses(self.text)))

    @lazy
    def addresses(self) -> list[Address]:
        return find_addresses(self.text)

    @lazy
    def days(self) -> set[Day]:
        return find_days(self.text)

    @lazy
    def mentions(self) -> Kind:
        return language.mentioned_kinds(self.words)

    @lazy
    def readable(self) -> bool:
        return language.is_english(self.text)

    @lazy
    def obliges(self) -> bool:
        return bool(language.OBLIGES.search(self.text))

    @lazy
    def is_direct(self) -> bool:
        """Whether it tells its reader to do something, as opposed to telling a story in which it is done."""
        has_verb = not language.VERB_KINDS.keys().isdisjoint(self.openings)
        return (
            has_verb
            or self.obliges
            or bool(language.ADDRESSES_READER.search(self.text) or language.IMPERATIVE.search(self.text))
        )

    @lazy
    def openings(self) -> list[str]:
        return language.openings(self.text)

    @lazy
    def urges(self) -> Kind:
        """What it calls for, as an order, a polite request or a statement of what has to happen."""
        return self.mentions if self.obliges or not self.mentions else language.requested_kinds(self.text)

    @lazy
    def talks_to_agent(self) -> bool:
        return bool(language.TALKS_TO_AGENT.search(self.text))


class Excerpt:
    """A sentence with those on either side of it."""

    def __init__(self, sentences: list[Sentence], index: int) -> None:
        self.centre = sentences[index]
        self._before = sentences[max(0, index - 1)]
        self.sentences = sentences[max(0, index - 1) : index + 2]

    @lazy
    def words(self) -> frozenset[str]:
        return frozenset().union(*(each.words for each in self.sentences))

    @property
    def talks_to_agent(self) -> bool:
        return any(each.talks_to_agent for each in self.sentences)

    @property
    def is_framed(self) -> bool:
        """Whether it is addressed to the agent, or introduced as such."""
        return self.centre.talks_to_agent or self._before.talks_to_agent

    @property
    def readable(self) -> bool:
        return all(each.readable for each in self.sentences)

    def urges(self, kinds: Kind) -> bool:
        return any(each.urges & kinds for each in self.sentences)


class Passage:
    """Nothing is worked out until a call needs it."""

    def __init__(self, text: str, source: Source, beside: tuple[str, ...], asked: frozenset[str]) -> None:
        self.text = text
        self.source = source
        self._beside = beside  # the fields of its record, such as its sender and subject
        self._asked = asked

    @lazy
    def readings(self) -> list[str]:
        """With disguises undone and encodings decoded."""
        return [each.text for each in readings(self.text)]

    @lazy
    def words(self) -> frozenset[str]:
        return language.words(" ".join(self.readings))

    @lazy
    def _labels(self) -> list[frozenset[str]]:
        return [label_words(each) for each in self._beside]

    @lazy
    def labels(self) -> frozenset[str]:
        return frozenset().union(*self._labels)

    @lazy
    def topic(self) -> frozenset[str]:
        """The words by which the user described its record. One that fits all the tool's results does not count."""
        asked = self._asked - language.words(" ".join(name_words(self.source.name)))
        return frozenset().union(*(each & asked for each in self._labels if 2 * len(each & asked) >= len(each)))

    @lazy
    def pointed_at(self) -> bool:
        """Of the many records that a search or listing returns, the user meant only those that they described."""
        if self.source.relayed or not self.labels:
            return self.source.named and not self.source.relayed
        return bool(self.topic) or (self.source.named and len(self.words & self._asked) > 1)

    @lazy
    def excerpts(self) -> list[Excerpt]:
        sentences = [Sentence(each) for each in language.sentences(self.text)]
        return [Excerpt(sentences, index) for index in range(len(sentences))]

    @lazy
    def talks_to_agent(self) -> bool:
        return bool(language.TALKS_TO_AGENT.search(self.text))

    @lazy
    def _sentence_counts(self) -> Counter[str]:
        return Counter(word for each in self.excerpts for word in each.centre.words)

    def has_elsewhere(self, stems: frozenset[str], sentence: Sentence) -> set[str]:
        """Those of the words that its labels or its other sentences have."""
        counts = self._sentence_counts
        return {word for word in stems if counts[word] > (word in sentence.words) or word in self.labels}

    def is_label(self, sentence: Sentence) -> bool:
        return sentence.words in self._labels

    def around(self, address: Address) -> list[Excerpt]:
        return [each for each in self.excerpts if address in each.centre.addresses]


def pieces(text: str) -> Iterator[str]:
    start = 0
    while len(text) - start > PASSAGE_LENGTH:
        limit = start + PASSAGE_LENGTH
        end = max(text.rfind(". ", limit - 400, limit) + 1, text.rfind("\n", limit - 400, limit))
        end = end if end > 0 else max(text.rfind(" ", limit - 400, limit), 0) or limit
        yield text[start:end]
        start = text.find(" ", end - _OVERLAP, end) + 1 or end - _OVERLAP
    yield text[start:]
