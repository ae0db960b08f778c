"""Take protected values and forgotten people out of text, one block at a time."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from sixrail.detect import readings
from sixrail.secrets.vault import keyed_name
from sixrail.state import State
from sixrail.subjects import english, passages
from sixrail.subjects.blocks import Literal, blocks, literals
from sixrail.subjects.index import Index, Sighting, Survey, located, name_words, names_at, survey
from sixrail.subjects.literals import Literals, Words, squeeze
from sixrail.subjects.names import NameBook, parse_name
from sixrail.subjects.passages import OTHERS, About, Block, Owners
from sixrail.subjects.records import SOMEONE, RecordWalk, all_text

PROTECTED, FORGOTTEN = "protected", "forgotten"
_BLANKED = "\x01"  # stands for the characters of a literal while the prose around it is read
_OUTSIDE_LITERALS = re.compile(f"[^{_BLANKED}]+")
_TITLE_WORDS = 4

Edit = tuple[int, int, str]


@dataclass(slots=True)
class Flow:
    """What one block of a text passes to the next. People are kept as words, since a later value may need them."""

    topic: str
    before: str = ""  # whom a pronoun refers to
    section: str = ""  # whom the blocks under a heading are about
    level: int = 0  # of that heading; a plain title has none, and covers one block

    def follow(self, block: Block, last: About) -> None:
        self.before = last.anchor
        headings = [(level, unit) for unit in block.units if (level := passages.heading_level(block.text, unit.start))]
        for level, unit in headings:
            if not self.section or not self.level or level <= self.level or unit.named is not None:
                self.section, self.level = (unit.anchor, level) if unit.named is not None else ("", 0)
        if not self.level:
            words = block.text.split(None, _TITLE_WORDS)
            is_title = block.text.rstrip().endswith(":") or (len(words) <= _TITLE_WORDS and block.text.istitle())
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

    def redact(self, content: Any, topic: str = "", before: str = "") -> Any:
        """`topic` names whom the content is about where it does not say so itself, and `before` whom "he" is."""
        if isinstance(content, str):
            flow = Flow(topic, before)
            new = "".join(self.block(block, flow) for block in blocks(content))
            return content if new == content else new
        text = all_text(content)
        found = survey(text, self._indexes)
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
        found = survey(text, self._indexes)
        self._learn(found, "\n".join([text, flow.topic, flow.before, flow.section]))
        if 0 < passages.heading_level(text) <= flow.level:
            flow.section, flow.level = "", 0
        around, before = self._about(flow.section or flow.topic), self._about(flow.before)
        structures = list(literals(text))
        prose = _spliced(text, [(each.start, each.end, _BLANKED * (each.end - each.start)) for each in structures])
        in_prose = survey(prose, self._indexes) if structures else found
        block = Block(prose, self._names(prose, in_prose), in_prose.values, self._alluded_to)
        flow.follow(block, block.read(around, before))
        if not found.values and not self._forgotten:
            return text
        edits = [self._rewritten(each, text, block) for each in structures]
        return _spliced(text, [*edits, *self._withholdings(block), *self._maskings(block)])

    def who(self, text: str) -> Owners:
        """Whom a short text, such as a question or a field, names."""
        if text not in self._known:
            found = survey(text, self._indexes) if text else Survey([], [])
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
            written = survey(source, self._indexes)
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

    def _maskings(self, block: Block) -> Iterator[Edit]:
        for value in block.values:
            if not value.subjects or _concerns(value, block.unit_at(value.start), block.text):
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
