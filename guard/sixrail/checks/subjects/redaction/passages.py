"""Work out whom each sentence, row and record of a text is about."""

import re
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass, replace
from operator import attrgetter

from sixrail.checks.subjects import english
from sixrail.checks.subjects.redaction import columns
from sixrail.checks.subjects.redaction.cast import OTHERS, SOMEONE, Cast, Owners
from sixrail.checks.subjects.redaction.outline import Line, grouped, has_cells, heading_level, outline
from sixrail.checks.subjects.redaction.peers import ANOTHER
from sixrail.checks.subjects.search.index import Sighting
from sixrail.checks.subjects.search.survey import within
from sixrail.model.lazy import lazy

SURNAME_KEY = re.compile(r"(?:last|family|sur)(?:[ _-]?name)?", re.IGNORECASE)
NAME_KEY = re.compile(
    r"\W*(?:(?:full|first|last|given|family|display|legal|customer|patient|employee|person|client|user)[ _-]?)?"
    r"(?:name|surname)\W*|\W*(?:person|patient|customer|employee|client|user|subject|title|profile|metadata)\W*",
    re.IGNORECASE,
)
_RULE = re.compile(r"(?<=[.!?])\s+[-=*_]{3,}[ \t]*$", re.MULTILINE)  # between passages, not under a title
_CARD_LINE = re.compile(r" ?\r?\n[^\n]{1,100}")
_START = attrgetter("start")


@dataclass(slots=True)
class Unit:
    """A sentence, a row, or the line of one field."""

    start: int
    end: int
    named: Owners = None  # by its own words
    owners: Owners = None
    anchor: str = ""  # the text that says who the owners are


@dataclass(frozen=True, slots=True)
class About:
    """Whom the text so far is about, and the words that said so."""

    owners: Owners = None
    anchor: str = ""


class Block:
    """`units` covers the block's text, each unit with its owners."""

    def __init__(self, text: str, names: Sequence[Sighting], values: Sequence[Sighting], cast: Cast) -> None:
        self.text, self.names, self.values, self._cast = text, names, values, cast
        self.units: list[Unit] = []

    def read(self, around: About, before: About) -> About:
        """`around` is what the block is about unless it says otherwise; a pronoun refers to `before`."""
        lines = outline(self.text, lambda start, end: self._named(start, end) is not None)
        return before if self._read_columns(lines, around) else self._read(lines, around, before)

    def unit_at(self, place: int) -> Unit:
        index = bisect_right(self.units, place, key=_START)
        return self.units[max(0, index - 1)]

    def _read_columns(self, lines: list[Line], around: About) -> bool:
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
                    self.units.append(Unit(*span, whose, whose, _listed(whose)))
        return True

    def _read(self, lines: list[Line], around: About, before: About) -> About:
        current, last_prose = around, around
        waiting: list[Unit] | None = []  # what comes before the first name may be about that person
        for group in grouped(lines):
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
                self._give(waiting if not line.is_item else [], named)
                waiting = None
        return before

    def _heads_facts(self, line: Line) -> bool:
        """Whether an item is a bare name, and the next one a fact of life."""
        is_name = line.end - line.start < 60 and english.is_name_shape(self.text[line.start : line.end])
        return is_name and english.states_life_fact(self.text[line.end : line.end + 200].lstrip().partition("\n")[0])

    def _opening(self, line: Line) -> str:
        return self.text[line.start : line.start + 400]

    def _introduces(self, line: Line) -> bool:
        return self.text[line.end - 1] == ":" or heading_level(self.text, line.start) > 0

    def _prose(self, line: Line, current: About, before: About) -> About:
        """A sentence that names nobody goes on about the person before it, or leads up to the line's first name."""
        is_row = line.is_item and self.text[line.start] != "[" and has_cells(self.text[line.start : line.end])
        units: list[Unit] = []
        leading = True
        for start, end in [(line.start, line.end)] if is_row else english.sentences(self.text, line.start, line.end):
            if not (sentence := self.text[start:end].rstrip()):
                continue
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
                self._give(units if leading else units[-1:] if points_back else [], unit, alone=is_new_passage)
                leading = False
            units.append(unit)
        self.units += units
        return current

    def _is_within_card(self, line: Line) -> bool:
        """A bare name starts another card only if the line under it is like that under the last name."""
        earlier = within(self.names, max(0, line.start - 200), line.start)
        if not earlier or line.is_item or not _CARD_LINE.match(self.text, earlier[-1].end):
            return False
        under = (_CARD_LINE.match(self.text, end) for end in (earlier[-1].end, line.end))
        is_alike = len({match and any(map(str.isdigit, match[0])) for match in under}) == 1
        return not is_alike and english.is_name_shape(self.text[line.start : line.end])

    def _refers_to(self, before: About, sentence: str, line: Line) -> bool:
        """A fact of life is the earlier person's only where no row or name of this block could claim it."""
        if before.owners is None:
            return False
        return english.has_pronoun(sentence) if line.is_item or self._names_anyone else english.refers_back(sentence)

    @lazy
    def _has_allusions(self) -> bool:
        return self._cast.may_be_in(self.text)

    @lazy
    def _names_anyone(self) -> bool:
        return bool(self.names) or english.find_person(self.text) is not None

    def _record(self, fields: list[Line], around: About) -> About:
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

    def _name_field(self, fields: list[Line]) -> Unit | None:
        naming = [line for line in fields if line.key and NAME_KEY.fullmatch(line.key)]
        if surname := next((line for line in naming if SURNAME_KEY.fullmatch(line.key or "")), None):
            return Unit(surname.start, surname.end, self._named(surname.start, surname.end) or OTHERS)
        naming.sort(key=lambda line: "name" not in (line.key or ""))
        units = (Unit(line.start, line.reach, self._named(line.start, line.reach)) for line in naming)
        if head := next((unit for unit in units if unit.named is not None), None):
            return head
        for line in naming if within(self.names, fields[0].start, fields[-1].end) else ():
            if "name" in (line.key or "") and any(english.name_shapes(self.text[line.start : line.end])):
                return Unit(line.start, line.end, OTHERS)
        return None

    def _named(self, start: int, end: int, recent: About | None = None) -> Owners:
        """With `recent`, a surname or given name alone counts, unless the person last spoken of bears it too."""
        names = within(self.names, start, end)
        if names and (registered := frozenset(each.canonical for each in names) - {ANOTHER}):
            return self._cast.group(registered)
        text = self.text[start:end]
        skip = [(each.start - start, each.end - start) for each in within(self.values, start, end)]
        if recent and self._has_allusions:
            opening = english.before_anyone_else(text, skip, has_antecedent=recent.owners == OTHERS)
            opening = opening[: max(0, names[0].start - start)] if names else opening
            if alluded := self._cast.alluded_to(opening, "" if recent.owners else recent.anchor):
                return alluded
        is_peer = names and not english.has_pronoun(self.text[start : names[0].start])
        return OTHERS if is_peer or english.is_about_another(text, skip) else None

    def _give(self, units: Sequence[Unit], named: Unit, *, alone: bool = False) -> None:
        """Units that led up to a name are about that person too. An instruction has no anchor, and is about nobody."""
        joined: dict[frozenset[str], About] = {}
        for unit in units:
            if unit.named is None and (unit.owners is None or unit.anchor):
                if (earlier := OTHERS if alone else unit.owners or OTHERS) not in joined:
                    owners = self._cast.group(earlier | (named.named or OTHERS))
                    joined[earlier] = About(owners, _listed(owners))
                unit.owners, unit.anchor = joined[earlier].owners, joined[earlier].anchor or unit.anchor

    def _anchor(self, unit: Unit) -> str:
        if unit.named:
            return _listed(unit.named)
        return SOMEONE * bool(within(self.names, unit.start, unit.end)) + self.text[unit.start : unit.end][:400]


def _listed(people: frozenset[str]) -> str:
    return ", and ".join(sorted(people))
