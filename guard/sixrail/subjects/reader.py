"""Take protected values and forgotten people out of text, one block at a time."""

import re
from bisect import bisect_left
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from sixrail.detect import readings
from sixrail.secrets.vault import keyed_name
from sixrail.state import State
from sixrail.subjects import english, passages
from sixrail.subjects.blocks import OPENER, Literal, blocks, literals
from sixrail.subjects.index import Index, Sighting, Survey, located, name_words, names_at, survey
from sixrail.subjects.literals import Literals, Words, squeeze
from sixrail.subjects.names import NameBook, parse_name
from sixrail.subjects.passages import OTHERS, SOMEONE, About, Block, Owners
from sixrail.subjects.peers import Layouts
from sixrail.subjects.records import RecordWalk, all_text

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

    def __init__(self, state: State, indexes: Sequence[Index]) -> None:
        self.rules: set[str] = set()  # those that took something out
        self._state, self._indexes = state, indexes
        self._forgotten: set[str] = set()
        self._met: dict[bytes, set[str]] = {}  # by given name and by surname
        self._subjects: set[str] = set()  # of the common values found so far
        self._literals = Literals()
        self._book = NameBook(self._literals)
        self._known: dict[str, Owners] = {}
        self._surveys: dict[str, Survey] = {}
        self._layouts = Layouts()

    def redact(self, content: Any, topic: str = "", before: str = "") -> Any:
        """`topic` names whom the content is about where it does not say so itself, and `before` whom "he" is."""
        if isinstance(content, str):
            flow = Flow(topic, before)
            new = "".join(self.block(block, flow) for block in blocks(content)) + self.rest(flow)
            return content if new == content else new
        text = all_text(content)
        found = self._survey(text)
        self._learn(found, f"{text}\n{topic}")
        return RecordWalk(self, topic, text, [*found.values, *found.forgotten]).visit(content, "", 0)

    def is_irrelevant(self, found: Survey, text: str, topic: str) -> bool:
        """Whether all that was found is common values, of people whom nothing names. It is quicker than reading."""
        if found.forgotten or any(not each.subjects or _is_birth_date(each, text) for each in found.values):
            return False
        both = f"{text}\n\n{topic}"
        self._learn(found, both)
        return not self._names(both, found)

    def block(self, text: str, flow: Flow) -> str:
        """The text that is now settled. Facts that come before any name wait for the next block, or for `rest`."""
        found, known = self._survey(text), len(self._subjects)
        values = [*found.values, *(self._survey(flow.held).values if flow.held else ())]
        words = [text, flow.topic, flow.before, flow.section, *flow.recent] if values else []
        self._learn(Survey(values, found.forgotten), "\n".join(words))
        if len(self._subjects) > known and any(self._names(each, self._survey(each)) for each in flow.recent):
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
        if not (english.states_life_fact(text) or any(each.subjects for each in found.values)) or OPENER.search(text):
            return False
        if not flow.facts_lead and not flow.held and any(any(english.name_shapes(each)) for each in flow.recent):
            return False
        if english.may_name_someone(text.strip().partition("\n")[0]):
            return False
        return self.who(text) is None and not _NAMES_THE_ABOVE.match(text) and not self.who(flow.section or flow.topic)

    def _survey(self, text: str) -> Survey:
        if text not in self._surveys:
            self._surveys[text] = survey(text, self._indexes)
        return self._surveys[text]

    def _redacted(self, text: str, flow: Flow) -> str:
        found = self._survey(text)
        if not any(found) and self._is_about_others(text, flow):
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
        return not (self._book and self._names(text, Survey([], [])))

    def _read(self, text: str, flow: Flow) -> tuple[Block, list[Literal]]:
        if 0 < passages.heading_level(text) <= flow.level:
            flow.section, flow.level = "", 0
        around, before = self._about(flow.section or flow.topic), self._about(flow.before)
        structures = list(literals(text))
        prose = _spliced(text, [(each.start, each.end, _BLANKED * (each.end - each.start)) for each in structures])
        found = self._survey(prose)
        names = self._layouts.with_peers(prose, self._names(prose, found), found.values)
        block = Block(prose, names, found.values, self._alluded_to)
        flow.follow(block, block.read(around, before))
        return block, structures

    def who(self, text: str) -> Owners:
        """Whom a short text, such as a question or a field, names."""
        if text not in self._known:
            found = self._survey(text) if text else Survey([], [])
            self._learn(Survey([], found.forgotten), "")
            named = frozenset(each.canonical for each in self._names(text, found)) if text else OTHERS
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

    def _learn(self, found: Survey, text: str) -> None:
        """Only the subjects whose surname is somewhere in the text are worth looking for."""
        for name in {each.canonical for each in found.forgotten} - self._forgotten:
            self._forgotten.add(name)
            self._meet(name)
        subjects = frozenset().union(*{each.subjects for each in found.values}) - self._subjects
        if not subjects:
            return
        letters = b" ".join(Words(reading.text).letters for reading in readings(text))
        surnames = {name.surname for subject in subjects for name in parse_name(subject)}
        present = {surname for surname in surnames if surname in letters}
        for subject in sorted(subjects):
            if any(name.surname in present for name in parse_name(subject)):
                self._subjects.add(subject)
                self._book.mark(subject, subject, present=True)
                self._known.clear()

    def _meet(self, name: str) -> None:
        for word in name_words(name):
            self._met.setdefault(word, set()).add(name)

    def _names(self, text: str, found: Survey) -> list[Sighting]:
        names = set(found.forgotten)
        for reading in readings(text) if self._book else ():
            for key, start, end in self._literals.candidates(Words(reading.text)):
                for name, first, last in names_at(self._book, reading.text, key, start, end):
                    names.add(located(Sighting(first, last, name), reading))
                    self._meet(name)
        return sorted(names, key=lambda each: each[:3])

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
            if not any(written) or any(survey(all_text(new), self._indexes)):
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
        """A value in a passage about nobody is taken for that of the person before."""
        for value in block.values:
            unit = block.unit_at(value.start)
            goes_on = unit.owners is None and not value.subjects.isdisjoint(before or ())
            if not value.subjects or goes_on or _concerns(value, unit, block.text):
                self.rules.add(PROTECTED)
                yield value.start, value.end, self._placeholder(value.canonical)

    def _placeholder(self, canonical: str) -> str:
        return f"<{keyed_name(self._state, 'protected', canonical)}>"


def _concerns(value: Sighting, unit: passages.Unit, text: str) -> bool:
    """Where nobody is named at all, a protected date that is given as a date of birth is taken for the subject's."""
    return _is_birth_date(value, text) if unit.owners is None else not value.subjects.isdisjoint(unit.owners)


def _is_birth_date(value: Sighting, text: str) -> bool:
    return value.is_date and bool(english.BIRTH.search(text, max(0, value.start - 60), value.end + 30))


def _spliced(text: str, edits: Iterable[Edit]) -> str:
    """Where edits overlap, the first and longest stands for them all."""
    pieces: list[str] = []
    done = 0
    for start, end, new in sorted(edits, key=lambda edit: (edit[0], -edit[1])):
        if start >= done:
            pieces += text[done:start], new
        done = max(done, end)
    return "".join([*pieces, text[done:]])
