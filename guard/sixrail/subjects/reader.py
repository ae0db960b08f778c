"""Take protected values and forgotten people out of text, one block at a time."""

import re
from bisect import bisect_left
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from sixrail.secrets.vault import keyed_name
from sixrail.state import State
from sixrail.subjects import english, passages
from sixrail.subjects.blocks import OPENER, Literal, blocks, literals
from sixrail.subjects.index import Index, Sighting
from sixrail.subjects.names import name_words
from sixrail.subjects.passages import OTHERS, SOMEONE, About, Block, Owners
from sixrail.subjects.peers import Layouts
from sixrail.subjects.records import RecordWalk, all_text
from sixrail.subjects.survey import Survey
from sixrail.subjects.words import squeeze

PROTECTED, FORGOTTEN = "protected", "forgotten"
_BLANKED = "\x01"  # stands for the characters of a literal while the prose around it is read
_OUTSIDE_LITERALS = re.compile(f"[^{_BLANKED}]+")
_TITLE_WORDS = 4
_MANY = 200  # name words; looking for more, one by one, is slower than reading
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
        headings = [(level, unit) for unit in block.units if (level := passages.heading_level(block.text, unit.start))]
        for level, unit in headings:
            if not self.section or not self.level or level <= self.level or unit.named is not None:
                self.section, self.level = (unit.anchor, level) if unit.named is not None else ("", 0)
        if not self.level:
            words = block.text.split(None, _TITLE_WORDS)
            is_bare = len(words) <= _TITLE_WORDS and not english.LOWER_CASE_WORD.search(block.text.replace(".", " "))
            is_title = is_bare or block.text.rstrip().endswith(":")
            self.section = last.anchor if is_title and any(unit.named is not None for unit in block.units) else ""


class Reader:
    """Reads one piece of content, and remembers the people that it has met there."""

    def __init__(self, state: State, indexes: Sequence[Index], *surveys: Survey) -> None:
        self.rules: set[str] = set()  # those that took something out
        self._state, self._indexes = state, indexes
        self._forgotten: set[str] = set()
        self._met: dict[str, set[str]] = {}  # by given name and by surname
        self._common: set[str] = set()  # the keys of the common values found so far
        self._values_of: dict[str, frozenset[str]] = {}  # those of each subject who was named
        self._known: dict[str, Owners] = {}
        self._surveys = {found.text: found for found in surveys}
        self._layouts = Layouts()

    def redact(self, content: Any, topic: str = "", before: str = "") -> Any:
        """`topic` names whom the content is about where it does not say so itself, and `before` whom "he" is."""
        if isinstance(content, str):
            flow = Flow(topic, before)
            new = "".join(self.block(block, flow) for block in blocks(content)) + self.rest(flow)
            return content if new == content else new
        text = all_text(content)
        found = self._survey(text)
        self._learn(found)
        return RecordWalk(self, topic, text, [*found.values, *found.forgotten]).visit(content, "", 0)

    def block(self, text: str, flow: Flow) -> str:
        """The text that is now settled. Facts that come before any name wait for the next block, or for `rest`."""
        found = self._survey(text)
        if self._learn(found) and any(self._names(self._survey(each)) for each in flow.recent):
            flow.unread.clear()
            for earlier in flow.recent:
                self._read(earlier, flow)
        leads_up = self._leads_up(text, found, flow)
        flow.recent.append(text[:_EXCERPT])
        if leads_up:
            flow.held += text
            return ""
        if not flow.held:
            return self._redacted(text, flow)
        opening = match[0] if (match := _FIRST_SENTENCE.match(text)) else text[:300]
        flow.facts_lead = bool(
            _NAMES_THE_ABOVE.match(text) and (self.who(opening) or any(english.name_shapes(opening)))
        )
        if not flow.facts_lead and (self.who(flow.before) is not None or not self.who(opening)):
            return self.rest(flow) + self._redacted(text, flow)
        held, flow.held = flow.held, ""
        return self._redacted(held, Flow(SOMEONE + opening)) + self._redacted(text, flow)

    def rest(self, flow: Flow) -> str:
        held, flow.held = flow.held, ""
        return "".join(self._redacted(block, flow) for block in blocks(held))

    def _leads_up(self, text: str, found: Survey, flow: Flow) -> bool:
        if len(flow.held) + len(text) > _EXCERPT or (flow.before and not flow.facts_lead):
            return False
        if not (english.states_life_fact(text) or any(each.common for each in found.values)) or OPENER.search(text):
            return False
        if not flow.facts_lead and not flow.held and any(any(english.name_shapes(each)) for each in flow.recent):
            return False
        if english.may_name_someone(text.strip().partition("\n")[0]):
            return False
        return self.who(text) is None and not _NAMES_THE_ABOVE.match(text) and not self.who(flow.section or flow.topic)

    def _survey(self, text: str) -> Survey:
        if text not in self._surveys:
            self._surveys[text] = Survey(text, self._indexes)
        return self._surveys[text]

    def _redacted(self, text: str, flow: Flow) -> str:
        found = self._survey(text)
        if not found.holds_any and self._is_about_others(text, flow):
            flow.unread.append(text)
            return text
        while flow.unread:
            self._read(flow.unread.popleft(), flow)
        before = self.who(flow.before)
        block, structures = self._read(text, flow)
        if not found.values and not self._forgotten:
            return text
        starts = sorted(each.start for each in (*found.values, *found.forgotten))
        edits = [
            self._rewritten(each, text, block)
            for each in structures
            if bisect_left(starts, each.start) < bisect_left(starts, each.end) or block.unit_at(each.start).owners
        ]
        return _spliced(text, [*edits, *self._withholdings(block), *self._maskings(block, before)])

    def _is_about_others(self, text: str, flow: Flow) -> bool:
        """Such a block is read only if it may tell whom a later one is about."""
        if "#" in text or flow.section or self.who(flow.topic) or self.who(flow.before):
            return False
        letters = squeeze(text)
        if len(self._met) > _MANY or any(word in letters for word in self._met):
            return False
        return not self._names(self._survey(text))

    def _read(self, text: str, flow: Flow) -> tuple[Block, list[Literal]]:
        if 0 < passages.heading_level(text) <= flow.level:
            flow.section, flow.level = "", 0
        around, before = self._about(flow.section or flow.topic), self._about(flow.before)
        structures = list(literals(text))
        prose = _spliced(text, [(each.start, each.end, _BLANKED * (each.end - each.start)) for each in structures])
        found = self._survey(prose)
        names = self._layouts.with_peers(prose, self._names(found), found.values)
        block = Block(prose, names, found.values, self._alluded_to)
        flow.follow(block, block.read(around, before))
        return block, structures

    def who(self, text: str) -> Owners:
        """Whom a short text, such as a question or a field, names."""
        if text not in self._known:
            found = self._survey(text)
            self._meet_forgotten(found)
            named = frozenset(each.canonical for each in self._names(found))
            skip = [(each.start, each.end) for each in found.values]
            names_another = text.startswith(SOMEONE) or english.find_person(text, skip) is not None
            self._known[text] = named or (OTHERS if names_another else None)
        return self._known[text]

    def withheld(self, owners: Owners) -> str | None:
        """The placeholder for what is about these people, if any of them is forgotten."""
        if not owners or not (forgotten := owners & self._forgotten):
            return None
        self.rules.add(FORGOTTEN)
        return self._placeholder(min(forgotten))

    def is_forgotten(self, owners: Owners) -> bool:
        return bool(owners and owners & self._forgotten)

    def _about(self, words: str) -> About:
        return About(self.who(words), words)

    def _learn(self, found: Survey) -> bool:
        """Whether a common value is new. A subject is nobody in particular until one of their values has been found."""
        self._meet_forgotten(found)
        if new := {each.common for each in found.values if each.common} - self._common:
            self._common |= new
            self._known.clear()
        return bool(new)

    def _meet_forgotten(self, found: Survey) -> None:
        for name in {each.canonical for each in found.forgotten} - self._forgotten:
            self._forgotten.add(name)
            self._meet(name)

    def _meet(self, name: str) -> None:
        for word in name_words(name):
            self._met.setdefault(word, set()).add(name)

    def _names(self, found: Survey) -> list[Sighting]:
        """Of forgotten people, and of those who have a value that was found."""
        subjects = found.subjects if self._common else ()
        names = {name for name in subjects if not self._common.isdisjoint(self._values(name.canonical))}
        for name in names:
            self._meet(name.canonical)
        return sorted(names.union(found.forgotten))

    def _values(self, subject: str) -> frozenset[str]:
        if subject not in self._values_of:
            self._values_of[subject] = OTHERS.union(*(index.common_values.all(subject) for index in self._indexes))
        return self._values_of[subject]

    def _alluded_to(self, sentence: str, rival: str) -> frozenset[str]:
        """People met earlier, whom a sentence calls by a surname or given name that is not the rival's too."""
        words = english.lone_names(sentence) if self._met else ()
        return OTHERS.union(*(self._met.get(squeeze(word), ()) for word in words if word not in rival))

    def _rewritten(self, literal: Literal, text: str, block: Block) -> Edit:
        source = text[literal.start : literal.end]
        new = self.redact(literal.data, block.unit_at(literal.start).anchor)
        if new is literal.data:
            # A repeated key or a comment may hold what the parser dropped.
            written = self._survey(source)
            if not written.holds_any or Survey(all_text(new), self._indexes).holds_any:
                return literal.start, literal.end, source
            self.rules.add(FORGOTTEN if written.forgotten else PROTECTED)
        return literal.start, literal.end, literal.written(new, text)

    def _withholdings(self, block: Block) -> list[Edit]:
        """One placeholder stands for each run of units. Brackets that were read as records are left to that reading."""
        edits: list[Edit] = []
        for unit in block.units:
            if not self.is_forgotten(unit.owners):
                continue
            for part in _OUTSIDE_LITERALS.finditer(block.text, unit.start, unit.end):
                start, mask = part.start(), self.withheld(unit.owners) if part[0].strip(" ,[]`") else None
                if edits and edits[-1][2] == mask and not block.text[edits[-1][1] : start].strip(" \t\r\n-*"):
                    start = edits.pop()[0]
                edits += [(start, part.end(), mask)] if mask else []
        return edits

    def _maskings(self, block: Block, before: Owners) -> Iterator[Edit]:
        for value in block.values:
            if not value.common or self._concerns(value, block, before):
                self.rules.add(PROTECTED)
                yield value.start, value.end, self._placeholder(value.canonical)

    def _concerns(self, value: Sighting, block: Block, before: Owners) -> bool:
        """In a passage about nobody, a value is taken for the last person's, and a date of birth for its subject's."""
        owners = block.unit_at(value.start).owners
        if owners is None and value.is_date and english.is_birth_date(block.text, value.start, value.end):
            return True
        return any(value.common in self._values(owner) for owner in (before if owners is None else owners) or ())

    def _placeholder(self, canonical: str) -> str:
        return f"<{keyed_name(self._state, 'protected', canonical)}>"


def _spliced(text: str, edits: Iterable[Edit]) -> str:
    """Where edits overlap, the first and longest stands for them all."""
    pieces: list[str] = []
    done = 0
    for start, end, new in sorted(edits, key=lambda edit: (edit[0], -edit[1])):
        if start >= done:
            pieces += text[done:start], new
        done = max(done, end)
    return "".join([*pieces, text[done:]])
