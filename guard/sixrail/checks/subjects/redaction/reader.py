"""Take protected values and forgotten people out of text, a block at a time, and out of nested content."""

import re
from collections import deque
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

from sixrail.checks.subjects import english
from sixrail.checks.subjects.redaction.blocks import OPENER, Literal, block_spans, literals
from sixrail.checks.subjects.redaction.cast import SOMEONE, Cast, Owners
from sixrail.checks.subjects.redaction.leaves import all_text
from sixrail.checks.subjects.redaction.outline import heading_level
from sixrail.checks.subjects.redaction.passages import About, Block
from sixrail.checks.subjects.redaction.peers import Layouts
from sixrail.checks.subjects.redaction.records import RecordWalk
from sixrail.checks.subjects.search.index import Index, Sighting
from sixrail.checks.subjects.search.survey import Survey, within
from sixrail.masking.vault import keyed_name
from sixrail.state.transactions import State

PROTECTED, FORGOTTEN = "protected", "forgotten"
_BLANKED = "\x01"  # stands for the characters of a literal while the prose around it is read
_OUTSIDE_LITERALS = re.compile(f"[^{_BLANKED}]+")
_TITLE_WORDS = 4
_RECENT = 4  # blocks that are read again when a value brings in a new subject
_EXCERPT = 1000  # characters of each
_NAMES_THE_ABOVE = re.compile(r"\W*(?:(?:That|This)(?: \w+)? (?:is|was|belongs to)|(?:Full n|N)ame\W{0,2}[:=])")
_FIRST_SENTENCE = re.compile(r".{0,300}?(?:(?<=[a-z]{3})[.,;] |$)", re.MULTILINE)

Edit = tuple[int, int, str]


@dataclass(slots=True)
class Flow:
    """What one block of a text passes to the next. People are kept as words, since a later value may need them."""

    topic: str
    before: str = ""  # whom a pronoun refers to
    section: str = ""  # whom the blocks under a heading are about
    level: int = 0  # of that heading; a plain title has none, and covers one block
    held: str = ""  # facts about nobody yet, which wait for the name in the next block
    facts_lead: bool = False  # this text gives its facts before its names
    unread: deque[str] = field(default_factory=lambda: deque(maxlen=2))  # the last blocks, if they were skipped
    recent: deque[str] = field(default_factory=lambda: deque(maxlen=_RECENT))

    def follow(self, block: Block, last: About) -> None:
        self.before = last.anchor
        for unit in block.units if "#" in block.text else ():
            level, is_named = heading_level(block.text, unit.start), unit.named is not None
            if level and (not self.section or not self.level or level <= self.level or is_named):
                self.section, self.level = (unit.anchor, level) if is_named else ("", 0)
        if not self.level:
            is_title = any(unit.named is not None for unit in block.units) and _is_title(block.text)
            self.section = last.anchor if is_title else ""


class Reader:
    """Reads one piece of content, of which it may be given the survey."""

    def __init__(self, state: State, indexes: Sequence[Index], found: Survey | None = None) -> None:
        self.rules: set[str] = set()  # those that took something out
        self.cast = Cast(indexes)
        self._state = state
        self._layouts = Layouts()
        self._placeholders: dict[str, str] = {}
        if found:
            self.cast.keep(found, 0, len(found.text))

    def redact(self, content: Any, topic: str = "", before: str = "") -> Any:
        """`topic` names whom the content is about where it does not say so itself, and `before` whom "he" is."""
        if not isinstance(content, str):
            found = self.cast.survey(all_text(content))
            self.cast.learn(found)
            return RecordWalk(self, topic, found).visit(content, "", 0)
        found, flow = self.cast.survey(content), Flow(topic, before)
        blocks = (self.cast.keep(found, *span) for span in block_spans(content))
        if self._concerns_nobody(found, flow):
            new = "".join(map(self._masked, blocks))
        else:
            new = "".join(self.block(block, flow) for block in blocks) + self.rest(flow)
        return content if new == content else new

    def block(self, text: str, flow: Flow) -> str:
        """The text that is now settled. Facts that come before any name wait for the next block, or for `rest`."""
        cast, found = self.cast, self.cast.survey(text)
        if cast.learn(found) and any(cast.names(cast.survey(each)) for each in flow.recent):
            flow.unread.clear()
            for earlier in flow.recent:
                self._read(earlier, flow)
        leads_up = self._leads_up(found, flow)
        flow.recent.append(text[:_EXCERPT])
        if leads_up:
            flow.held += text
            return ""
        if not flow.held:
            return self._redacted(text, flow)
        opening = match[0] if (match := _FIRST_SENTENCE.match(text)) else text[:300]
        flow.facts_lead = bool(
            _NAMES_THE_ABOVE.match(text) and (cast.who(opening) or any(english.name_shapes(opening)))
        )
        if not flow.facts_lead and (cast.who(flow.before) is not None or not cast.who(opening)):
            return self.rest(flow) + self._redacted(text, flow)
        held, flow.held = flow.held, ""
        return self._redacted(held, Flow(SOMEONE + opening)) + self._redacted(text, flow)

    def rest(self, flow: Flow) -> str:
        held, flow.held = flow.held, ""
        return "".join(self._redacted(held[start:end], flow) for start, end in block_spans(held))

    def withheld(self, owners: Owners) -> str | None:
        """The placeholder for what is about these people, if any of them is forgotten."""
        person = self.cast.forgotten_among(owners)
        return self._placeholder(FORGOTTEN, person) if person else None

    def _concerns_nobody(self, found: Survey, flow: Flow) -> bool:
        """Whether it makes no difference whom each passage is about."""
        surveys = found, self.cast.survey(flow.topic), self.cast.survey(flow.before)
        if found.surnames or any(each.forgotten for each in surveys) or self.cast.forgotten:
            return False
        common = [value for value in found.values if value.common]
        if any(value.is_date for value in common) and english.BIRTH.search(found.text):
            return False
        return not common or not any(each.subjects for each in surveys)

    def _masked(self, text: str) -> str:
        """Without the values that are masked everywhere."""
        if not (values := [value for value in self.cast.survey(text).values if not value.common]):
            return text
        structures = list(literals(text))
        edits = [self._rewritten(each, text, "") for each in structures if within(values, each.start, each.end)]
        return _spliced(text, [*edits, *map(self._masking, _outside(structures, values))])

    def _leads_up(self, found: Survey, flow: Flow) -> bool:
        text, who = found.text, self.cast.who
        if len(flow.held) + len(text) > _EXCERPT or (flow.before and not flow.facts_lead):
            return False
        if not (english.states_life_fact(text) or any(each.common for each in found.values)) or OPENER.search(text):
            return False
        if not flow.facts_lead and not flow.held and any(any(english.name_shapes(each)) for each in flow.recent):
            return False
        if english.may_name_someone(text.strip().partition("\n")[0]):
            return False
        return who(text) is None and not _NAMES_THE_ABOVE.match(text) and not who(flow.section or flow.topic)

    def _redacted(self, text: str, flow: Flow) -> str:
        found = self.cast.survey(text)
        if not found.holds_any and not found.surnames and self._can_wait(found, flow):
            return text
        while flow.unread:
            self._read(flow.unread.popleft(), flow)
        before = self.cast.who(flow.before)
        block, structures = self._read(text, flow)
        masked = (each for each in block.values if not each.common or self._concerns_its_subject(each, block, before))
        edits = [*self._withholdings(block), *map(self._masking, masked)]
        for literal in structures:
            unit = block.unit_at(literal.start)
            if self.cast.forgotten_among(unit.owners) or found.has_any_in(literal.start, literal.end):
                edits.append(self._rewritten(literal, text, unit.anchor))
        return _spliced(text, edits)

    def _can_wait(self, found: Survey, flow: Flow) -> bool:
        """Whether a block is about no registered person. It is then read only to tell whom a later one is about."""
        text, who = found.text, self.cast.who
        if "#" in text or flow.section or who(flow.topic) or self.cast.names(found) or self.cast.may_be_in(text):
            return False
        if who(flow.before):
            return who(flow.topic) is None and english.speaks_of_nobody(text)
        flow.unread.append(text)
        return True

    def _read(self, text: str, flow: Flow) -> tuple[Block, list[Literal]]:
        if 0 < heading_level(text) <= flow.level:
            flow.section, flow.level = "", 0
        around, before = (About(self.cast.who(words), words) for words in (flow.section or flow.topic, flow.before))
        structures = list(literals(text))
        prose = _spliced(text, [(each.start, each.end, _BLANKED * (each.end - each.start)) for each in structures])
        found = self.cast.survey(text)
        names, values = _outside(structures, self.cast.names(found)), _outside(structures, found.values)
        block = Block(prose, self._layouts.with_peers(prose, names, values), values, self.cast)
        flow.follow(block, block.read(around, before))
        return block, structures

    def _rewritten(self, literal: Literal, text: str, topic: str) -> Edit:
        source = text[literal.start : literal.end]
        new = self.redact(literal.data, topic)
        if new is literal.data:
            # A repeated key or a comment may hold what the parser dropped.
            written = self.cast.survey(source)
            if not written.holds_any or self.cast.survey(all_text(new)).holds_any:
                return literal.start, literal.end, source
            self.rules.add(FORGOTTEN if written.forgotten else PROTECTED)
        return literal.start, literal.end, literal.written(new, text)

    def _withholdings(self, block: Block) -> list[Edit]:
        """One placeholder stands for each run of units. Brackets that were read as records are left to that reading."""
        edits: list[Edit] = []
        for unit in block.units:
            if not self.cast.forgotten_among(unit.owners):
                continue
            for part in _OUTSIDE_LITERALS.finditer(block.text, unit.start, unit.end):
                start, mask = part.start(), self.withheld(unit.owners) if part[0].strip(" ,[]`") else None
                if edits and edits[-1][2] == mask and not block.text[edits[-1][1] : start].strip(" \t\r\n-*"):
                    start = edits.pop()[0]
                edits += [(start, part.end(), mask)] if mask else []
        return edits

    def _masking(self, value: Sighting) -> Edit:
        return value.start, value.end, self._placeholder(PROTECTED, value.canonical)

    def _concerns_its_subject(self, value: Sighting, block: Block, before: Owners) -> bool:
        """In a passage about nobody, a value is taken for the last person's, and a date of birth for its subject's."""
        owners = block.unit_at(value.start).owners
        if owners is None:
            if value.is_date and english.is_birth_date(block.text, value.start, value.end):
                return True
            owners = before
        return bool(owners and value.common in self.cast.common_values(owners))

    def _placeholder(self, rule: str, canonical: str) -> str:
        self.rules.add(rule)
        if canonical not in self._placeholders:
            self._placeholders[canonical] = placeholder(self._state, canonical)
        return self._placeholders[canonical]


def placeholder(state: State, canonical: str) -> str:
    return f"<{keyed_name(state, 'protected', canonical)}>"


def _is_title(text: str) -> bool:
    if text.rstrip().endswith(":"):
        return True
    is_short = len(text.split(None, _TITLE_WORDS)) <= _TITLE_WORDS
    return is_short and not english.LOWER_CASE_WORD.search(text.replace(".", " "))


def _outside(structures: Sequence[Literal], sightings: Sequence[Sighting]) -> Sequence[Sighting]:
    if not structures:
        return sightings
    inside = {each for literal in structures for each in within(sightings, literal.start, literal.end)}
    return [each for each in sightings if each not in inside]


def _spliced(text: str, edits: Iterable[Edit]) -> str:
    """Where edits overlap, the first and longest stands for them all."""
    pieces: list[str] = []
    done = 0
    for start, end, new in sorted(edits, key=lambda edit: (edit[0], -edit[1])):
        if start >= done:
            pieces += text[done:start], new
        done = max(done, end)
    return "".join([*pieces, text[done:]])
