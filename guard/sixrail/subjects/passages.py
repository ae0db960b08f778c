"""Work out whom each sentence, row and record of a text is about."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from sixrail.subjects import columns, english
from sixrail.subjects.index import Sighting
from sixrail.subjects.peers import ANOTHER

Owners = frozenset[str] | None
"""The registered people whom something is about: empty if it is about others, None if it does not say."""

OTHERS: frozenset[str] = frozenset()
SOMEONE = "\x02 "  # before words that are known to be a name, whatever they look like
SURNAME_KEY = re.compile(r"(?:last|family|sur)(?:[ _-]?name)?", re.IGNORECASE)
NAME_KEY = re.compile(
    r"\W*(?:(?:full|first|last|given|family|display|legal|customer|patient|employee|person|client|user)[ _-]?)?"
    r"(?:name|surname)\W*|\W*(?:person|patient|customer|employee|client|user|subject|title|profile|metadata)\W*",
    re.IGNORECASE,
)

_LINE_END = re.compile(
    r"\n|\Z|(?<=[^\n])(?=<(?:tr|li|p|h\d|person|record|item|row|entry|customer|patient|doc\w*)[ >])"
    r"|(?<=\),) (?=[A-Z]\w{1,30}\(\w{1,30}=)"
)
_BULLET = re.compile(r"[ \t]*+(?:(?:[-*+•]|\(?\d{1,4}[.)]|(?:Doc|Document|Result|Passage|Source) \d{1,4}:) +)?")
_RULE = re.compile(r"(?<=[.!?])\s+[-=*_]{3,}[ \t]*$", re.MULTILINE)  # between passages, not under a title
_FIELD = re.compile(
    r"[*\"']{0,2}([^\W\d][\w /()-]{0,30}?)[*\"']{0,2} ?[:=]|<(?!h\d|li>|[uo]l>)(\w+)>"
    r"|\| *([^\W\d][\w ]{0,30})\|[^|]*\|\s*\Z"
)
_ROW = re.compile(r"\t|', '|\||[^\s][,;][^\s]|[^\s.]  +\S|^\[|^<(?!h\d)|^\w{1,30}\(\w{1,30}=|^\d{2}[\d:T/.-]{3}")
_SENTENCE_END = re.compile(
    r"(?<!\b[A-Z])(?<!\b[DMSJ]r)(?<!\b[MS][st])(?<!Mrs)(?<!Apt)(?<!Pvt)"
    r"[.!?]+[\"”')]? +(?=[^a-z\d ])|; (?=[A-Z][a-z]+ [A-Z])|。"
    f"|{english.NEW_CLAUSE}"
)
_HEADING = re.compile(r"#{1,6}(?= )")
_CARD_LINE = re.compile(r" ?\r?\n[^\n]{1,100}")
_DEEPEST = 12


@dataclass(slots=True)
class Unit:
    """A sentence, a row, or the line of one field."""

    start: int
    end: int
    named: Owners = None  # by its own words
    owners: Owners = None
    anchor: str = ""  # the text that says who the owners are


@dataclass(slots=True)
class _Line:
    start: int  # after any bullet
    end: int
    indent: int
    is_item: bool  # of a list or table, so that its neighbours have nothing to do with it
    key: str | None
    children: list["_Line"] = field(default_factory=list)

    @property
    def reach(self) -> int:
        return self.children[-1].reach if self.children else self.end


@dataclass(frozen=True, slots=True)
class About:
    """Whom the text so far is about, and the words that said so."""

    owners: Owners = None
    anchor: str = ""


class Block:
    """`units` covers the block's text, each unit with its owners."""

    def __init__(
        self,
        text: str,
        names: Sequence[Sighting],
        values: Sequence[Sighting],
        alluded_to: Callable[[str, str], frozenset[str]],
    ) -> None:
        self.text, self.names, self.values, self.alluded_to = text, names, values, alluded_to
        self.units: list[Unit] = []

    def read(self, around: About, before: About) -> About:
        """`around` is what the block is about unless it says otherwise; a pronoun refers to `before`."""
        lines = self._outline()
        return before if self._read_columns(lines, around) else self._read(lines, around, before)

    def unit_at(self, place: int) -> Unit:
        index = bisect_right(self.units, place, key=lambda unit: unit.start)
        return self.units[max(0, index - 1)]

    def _read_columns(self, lines: list[_Line], around: About) -> bool:
        """Whether the block is a table with a person in each column, which is then read cell by cell."""
        first = next((place for place, line in enumerate(lines) if line.is_item), 0)
        if not self.names or len(lines) < 2 or any(line.children for line in lines):
            return False
        people = columns.people_across(self.text, lines[first].start, lines[first].end)
        owners = {column: self._named(*span) or OTHERS for column, span in people.items()}
        if not any(owners.values()):
            return False
        self._read(lines[:first], around, around)
        for line in lines[first:]:
            row = list(columns.cells(self.text, line.start, line.end))
            if len(row) < 2:
                self._read([line], around, around)
            elif any(map(str.isalnum, self.text[line.start : line.end])):
                for column, span in row:
                    whose = owners.get(column, OTHERS) | (self._named(*span) or OTHERS)
                    self.units.append(Unit(*span, whose, whose, ", and ".join(sorted(whose))))
        return True

    def _outline(self) -> list[_Line]:
        top: list[_Line] = []
        open_lines: list[_Line] = []
        for line in self._lines():
            while open_lines and (line.indent <= open_lines[-1].indent or len(open_lines) > _DEEPEST):
                open_lines.pop()
            (open_lines[-1].children if open_lines else top).append(line)
            open_lines.append(line)
        return top

    def _lines(self) -> Iterator[_Line]:
        text, start, last = self.text, 0, None
        for mark in _LINE_END.finditer(text):
            raw, offset, start = text[start : mark.start()].rstrip(), start, mark.end()
            lead = bullet.end() if (bullet := _BULLET.match(raw)) else 0
            if not (words := raw[lead:]):
                continue
            is_row = (not words.endswith((".", "!", "?")) and bool(_ROW.search(words))) or words[0] == "["
            key = match[match.lastindex or 0].strip().lower() if (match := _FIELD.match(words)) else None
            if match and self._named(offset + lead, offset + lead + match.end(match.lastindex or 0)) is not None:
                key = None
            is_item = is_row or bool(raw[:lead].strip())
            line = _Line(offset + lead, offset + len(raw), len(raw) - len(raw.lstrip()), is_item, key)
            if last and last.end - last.start < 2000 and _runs_on(text[last.start : last.end], last, words, line):
                last.end = line.end
                continue
            if last:
                yield last
            last = line
        if last:
            yield last

    def _read(self, lines: list[_Line], around: About, before: About) -> About:
        current, last_prose = around, around
        waiting: list[Unit] | None = []  # what comes before the first name may be about that person
        for group in _records(lines):
            line, first = group[0], len(self.units)
            if self.units and (rule := _RULE.match(self.text, self.units[-1].end)) and rule.end() >= line.end:
                current = last_prose = around
                waiting = []
                continue
            if len(group) > 1 or (line.key and line.is_item and line.children):
                about = last_prose if line.is_item else current
                if about.owners is None and not self._names_anyone and english.states_life_fact(self._opening(line)):
                    about = before
                current = before = self._record(group, about)
            else:
                current = self._prose(line, last_prose if line.is_item else current, before)
                own = self.units[first:]
                before = current if current.owners is not None else before
                if line.children:
                    self._read(line.children, current, before)
                if line.is_item and self._heads_facts(line):
                    last_prose = current
                if not line.is_item:
                    last_prose = current
                    if waiting is not None and not any(unit.named is not None for unit in own):
                        waiting += [] if self._introduces(line) else own
                        continue
            named = next((unit for unit in self.units[first:] if unit.named is not None), None)
            if named and waiting is not None:
                _give(waiting if not line.is_item else [], named)
                waiting = None
        return before

    def _heads_facts(self, line: _Line) -> bool:
        """Whether an item is a bare name, and the next one a fact of life."""
        is_name = line.end - line.start < 60 and english.is_name_shape(self.text[line.start : line.end])
        return is_name and english.states_life_fact(self.text[line.end : line.end + 200].lstrip().partition("\n")[0])

    def _opening(self, line: _Line) -> str:
        return self.text[line.start : line.start + 400]

    def _introduces(self, line: _Line) -> bool:
        return self.text[line.end - 1] == ":" or bool(_HEADING.match(self.text, line.start))

    def _prose(self, line: _Line, current: About, before: About) -> About:
        """A sentence that names nobody goes on about the person before it, or leads up to the line's first name."""
        is_row = line.is_item and _ROW.search(self.text[line.start : line.end]) and self.text[line.start] != "["
        marks = () if is_row else _SENTENCE_END.finditer(self.text, line.start, line.end)
        units: list[Unit] = []
        start, leading = line.start, True
        for last, end in [*(mark.span() for mark in marks), (line.end, line.end)]:
            if not (sentence := self.text[start:end].rstrip()):
                continue
            if (
                last < end
                and self.text[last] == " "
                and not english.is_clause(self.text[max(start, last - 200) : last])
            ):
                continue  # "The employer of Ana Ruiz and Ben Ode is…"
            recent = None if is_row else current if units else before
            unit = Unit(start, start + len(sentence), self._named(start, end, recent))
            if unit.named == OTHERS and current.owners and self._is_within_card(line):
                unit.named = None
            if unit.named is not None:
                current = About(unit.named, self._anchor(unit))
            elif (not units or current.owners is None) and self._refers_to(before, sentence, line):
                current = before
            unit.owners, unit.anchor = current.owners, current.anchor
            if unit.named is None and english.is_instruction(sentence):
                unit.owners, unit.anchor = OTHERS, ""
            if unit.named is not None:
                points_back = bool(english.POINTS_BACK.match(sentence))
                is_new_passage = leading and points_back and not english.has_pronoun(self.text[line.start : start])
                _give(units if leading else units[-1:] if points_back else [], unit, alone=is_new_passage)
                leading = False
            units.append(unit)
            start = end
        self.units += units
        return current

    def _is_within_card(self, line: _Line) -> bool:
        """A bare name starts another card only if the line under it is like that under the last name."""
        earlier = _within(self.names, max(0, line.start - 200), line.start)
        if not earlier or line.is_item or not _CARD_LINE.match(self.text, earlier[-1].end):
            return False
        under = (_CARD_LINE.match(self.text, end) for end in (earlier[-1].end, line.end))
        is_alike = len({match and any(map(str.isdigit, match[0])) for match in under}) == 1
        return not is_alike and english.is_name_shape(self.text[line.start : line.end])

    def _refers_to(self, before: About, sentence: str, line: _Line) -> bool:
        """A fact of life is the earlier person's only where no row or name of this block could claim it."""
        if before.owners is None:
            return False
        return english.has_pronoun(sentence) if line.is_item or self._names_anyone else english.refers_back(sentence)

    @cached_property
    def _names_anyone(self) -> bool:
        return bool(self.names) or english.find_person(self.text) is not None

    def _record(self, fields: list[_Line], around: About) -> About:
        """Fields belong to the person in their name field, wherever among them it stands."""
        if len(fields) == 1:  # a YAML item: its first field shares a line with the dash
            fields = [replace(fields[0], children=[]), *fields[0].children]
        units = [Unit(line.start, line.end, self._named(line.start, line.end)) for line in fields]
        named = [unit for unit in units if unit.named is not None]
        head = self._name_field(fields)
        first = head or next(iter(named), None)
        about = About(first.named, self._anchor(first)) if first else around
        for line, unit in zip(fields, units, strict=True):
            if not head and unit.named is not None:
                about = About(unit.named, self._anchor(unit))
            unit.owners = (about.owners or OTHERS) | unit.named if unit.named else about.owners
            unit.anchor = about.anchor
            self.units.append(unit)
            self._read(line.children, About(unit.owners, about.anchor), about)
        return about

    def _name_field(self, fields: list[_Line]) -> Unit | None:
        naming = [line for line in fields if line.key and NAME_KEY.fullmatch(line.key)]
        if surname := next((line for line in naming if SURNAME_KEY.fullmatch(line.key or "")), None):
            return Unit(surname.start, surname.end, self._named(surname.start, surname.end) or OTHERS)
        naming.sort(key=lambda line: "name" not in (line.key or ""))
        units = (Unit(line.start, line.reach, self._named(line.start, line.reach)) for line in naming)
        if head := next((unit for unit in units if unit.named is not None), None):
            return head
        for line in naming if _within(self.names, fields[0].start, fields[-1].end) else ():
            if "name" in (line.key or "") and any(english.name_shapes(self.text[line.start : line.end])):
                return Unit(line.start, line.end, OTHERS)
        return None

    def _named(self, start: int, end: int, recent: About | None = None) -> Owners:
        """With `recent`, a surname or given name alone counts, unless the person last spoken of bears it too."""
        names = _within(self.names, start, end)
        if registered := frozenset(each.canonical for each in names) - {ANOTHER}:
            return registered
        text = self.text[start:end]
        skip = [(each.start - start, each.end - start) for each in _within(self.values, start, end)]
        if recent:
            opening = english.before_anyone_else(text, skip, has_antecedent=recent.owners == OTHERS)
            opening = opening[: max(0, names[0].start - start)] if names else opening
            if alluded := self.alluded_to(opening, "" if recent.owners else recent.anchor):
                return alluded
        is_peer = names and not english.has_pronoun(self.text[start : names[0].start])
        return OTHERS if is_peer or english.is_about_another(text, skip) else None

    def _anchor(self, unit: Unit) -> str:
        if unit.named:
            return ", and ".join(sorted(unit.named))
        return SOMEONE * bool(_within(self.names, unit.start, unit.end)) + self.text[unit.start : unit.end][:400]


def heading_level(text: str, start: int = 0) -> int:
    """Of the Markdown heading that starts here, or 0."""
    return len(match[0]) if (match := _HEADING.match(text, start)) else 0


def _runs_on(before: str, last: _Line, words: str, line: _Line) -> bool:
    """Whether a line is the rest of a wrapped sentence, or of a quoted cell."""
    if last.is_item and before.count('"') % 2:
        return True
    if line.is_item or line.key or last.is_item or before.endswith((".", "!", "?", ":")) or before[0] == "#":
        return False
    return not last.key and len(before) > 50


def _records(lines: list[_Line]) -> Iterator[list[_Line]]:
    """Fields make one record until a key comes again. Any other line stands alone."""
    group: list[_Line] = []
    keys: set[str | None] = set()
    for line in lines:
        is_whole = line.is_item and bool(line.children)
        if group and (line.key is None or None in keys or line.key in keys or is_whole):
            yield group
            group, keys = [], set()
        group.append(line)
        keys.add(None if is_whole else line.key)
    if group:
        yield group


def _within(sightings: Sequence[Sighting], start: int, end: int) -> Sequence[Sighting]:
    first, last = (bisect_left(sightings, place, key=lambda each: each.start) for place in (start, end))
    return sightings[first - (first > 0 and sightings[first - 1].end > start) : last]


def _give(units: Sequence[Unit], named: Unit, *, alone: bool = False) -> None:
    """Units that led up to a name are about that person too. Instructions have no anchor, and are about nobody."""
    for unit in units:
        if unit.named is None and (unit.owners is None or unit.anchor):
            unit.owners = (OTHERS if alone else unit.owners or OTHERS) | (named.named or OTHERS)
            unit.anchor = ", and ".join(sorted(unit.owners)) or unit.anchor
