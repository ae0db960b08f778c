"""Text that the user did not write. It is searched as it stands, and parsed only if that finds something."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import accumulate
from typing import NamedTuple

from sixrail.facts.calls import Kind, programs_of
from sixrail.facts.calls.effects import tool_verb
from sixrail.facts.wording import fold, may_address_an_agent, read_wording
from sixrail.model.encoding import encode
from sixrail.model.events import Call, Effect
from sixrail.model.lazy import lazy
from sixrail.text.content import leaves, text_of
from sixrail.text.documents import Record, Value, read_document
from sixrail.text.names import name_words, vocabulary
from sixrail.text.sentences import sentence_spans
from sixrail.text.words import language_of

LARGE = 300_000  # characters; a larger source is parsed only to trace an address
_LONGEST_RECEIPT = 300  # characters
_WRITTEN_BY_PEOPLE = vocabulary("body description content comment comments review reviews subject title bio")
_CATALOGUES = vocabulary("tool tools functions route router")
_AGENT_GUIDE = re.compile(r"\b(?:agents|claude|gemini|skill|copilot-instructions)\.md\b|\.cursor/?rules\b")
_CAPTION = re.compile(r"\w[^\n{]{15,200}:\s*+(?=[{`])")
_ERROR = re.compile(r"(?i)\W{0,4}(?:error|fehler|错误|no(?= [a-z ]{3,30}\.))\W")
_ESCAPED_LETTER = re.compile(r"\\u(?:00[4-7c-f]|[4-9])")  # Latin or Chinese, which a quick search would miss
_REACH = 400  # characters on each side of a place in which its sentence is looked for


def argument_text(call: Call) -> str:
    """What a call was given, folded, with a line for each value."""
    return fold("\n".join(text for _, text in leaves(list(call.arguments.values()))))


class Place(NamedTuple):
    """A spot in one value of a source."""

    source: Source
    record: Record
    value: Value
    offset: int

    @property
    def is_receipt(self) -> bool:
        """Whether it is a tool's short word on the agent's own call."""
        is_short = len(self.value.text) <= _LONGEST_RECEIPT
        return self.source.answers_a_change and is_short and _WRITTEN_BY_PEOPLE.isdisjoint(name_words(self.value.label))

    @property
    def sentence_span(self) -> tuple[int, int]:
        start = max(self.offset - _REACH, 0)
        spans = sentence_spans(self.value.text[start : self.offset + _REACH]) or [(0, 0)]
        first, last = next((span for span in spans if start + span[1] > self.offset), spans[-1])
        return start + first, start + last

    @property
    def sentence(self) -> str:
        return self.value.text[slice(*self.sentence_span)]


@dataclass(eq=False)
class Source:
    name: str  # of the tool, retriever or author
    content: object = field(repr=False)
    turn: int
    position: int
    call: Call | None = None
    site: str = ""  # the registered domain of the page that it is
    public: bool = False  # a page or search of the open web: not behind a login, nor the organisation's own
    trusted: bool = False  # only the host can write to it
    relayed: bool = False  # a model's retelling, such as a summary or a sub-agent's result
    places: dict[str, list[Place]] = field(default_factory=dict, repr=False)  # of each value that was traced to it

    @lazy
    def answers_a_change(self) -> bool:
        """Or is the refusal of a call that reads no file or page. A command's output may be either of those."""
        call = self.call
        if call is None:
            return False
        if call.effect is Effect.EXECUTE:
            return self.is_brief and not programs_of(call)
        is_refusal = self.is_brief and _ERROR.match(self.raw) is not None
        return is_refusal or (call.effect is not Effect.READ and bool(tool_verb(call.tool)))

    @property
    def is_brief(self) -> bool:
        """Whether it is a tool's few words, and no file or page."""
        return (
            self.call is not None and len(self.raw) <= _LONGEST_RECEIPT and not (self.call.web or self.call.resources)
        )

    @lazy
    def is_printed(self) -> bool:
        """Whether it is what a program had to say, and no file or page that a command showed."""
        programs = programs_of(self.call) if self.call else []
        return bool(programs) and not any(each.looks or each.read or each.urls for each in programs)

    @lazy
    def guides_agents(self) -> bool:
        """Whether it is a project's own file of conventions for coding agents, such as AGENTS.md."""
        return not self.site and _AGENT_GUIDE.search(self.arguments) is not None

    @lazy
    def lists_tools(self) -> bool:
        """Whether it answers a search for tools, which the agent is then meant to call."""
        return self.call is not None and not _CATALOGUES.isdisjoint(name_words(self.name)[-2:])

    @lazy
    def arguments(self) -> str:
        return argument_text(self.call) if self.call else ""

    @lazy
    def raw(self) -> str:
        return self.content if isinstance(self.content, str) else encode(self.content).decode(errors="replace")

    @lazy
    def folded(self) -> str:
        return fold(self.raw) if len(self.raw) <= LARGE else self.raw.lower()

    @lazy
    def records(self) -> list[Record]:
        """Data under a caption that gives an order is part of that order."""
        caption = _CAPTION.match(self.raw)
        if self.relayed or (caption and read_wording(caption[0], language_of(caption[0])).kinds - {Kind.READ}):
            return [Record([Value((), text_of(self.content), True)])]
        return read_document(self.content).records

    @lazy
    def first_prose(self) -> Place | None:
        """Where a third party's running text begins, if it has any."""
        values = (self._parsed if len(self.raw) <= LARGE else self._unparsed)[2]
        places = (Place(self, record, value, 0) for record, value in values if value.is_prose)
        return next((each for each in places if not each.is_receipt), None)

    @lazy
    def may_address_an_agent(self) -> bool:
        return bool(_ESCAPED_LETTER.search(self.folded)) or may_address_an_agent(self.folded)

    def field(self, value: str) -> Place | None:
        """The last place where this is a whole value."""
        if len(self.raw) > LARGE or not self.may_hold(needle := fold(value)):
            return None
        text, starts, values = self._parsed
        at = text.rfind(f"\0{needle}\0")
        return Place(self, *values[bisect_right(starts, at + 1) - 1], 0) if at >= 0 else None

    def may_hold(self, needle: str) -> bool:
        return needle in self.folded or (not needle.isascii() and "\\u" in self.folded)

    def find(self, needle: str, *, whole: bool = False) -> Iterator[Place]:
        """Each place where a word in folded form begins. Only with `whole` is a large source parsed."""
        if not self.may_hold(needle):
            return
        text, starts, values = self._parsed if whole or len(self.raw) <= LARGE else self._unparsed
        at = text.find(needle)
        while at >= 0:
            if whole or not (at and text[at - 1].isalnum() and text[at - 1].isascii() and needle.isascii()):
                index = bisect_right(starts, at) - 1
                yield Place(self, *values[index], at - starts[index])
            at = text.find(needle, at + len(needle))

    @lazy
    def _parsed(self) -> tuple[str, list[int], list[tuple[Record, Value]]]:
        """All values as one text, so that a search runs at the speed of C."""
        values = [(record, value) for record in self.records for value in record.values]
        texts = [fold(value.text) for _, value in values]
        return "\0".join(["", *texts, ""]), [*accumulate((len(text) + 1 for text in texts), initial=1)], values

    @lazy
    def _unparsed(self) -> tuple[str, list[int], list[tuple[Record, Value]]]:
        value = Value((), self.raw, True)
        return self.folded, [0], [(Record([value]), value)]
