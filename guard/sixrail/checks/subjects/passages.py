"""Whom each sentence, row and field of a text is about, from its records and from what was said before it."""

import re
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass

from sixrail.checks.subjects import wording
from sixrail.checks.subjects.blocks import OPENER, Piece, blocks, pieces
from sixrail.checks.subjects.names import name_words
from sixrail.checks.subjects.search import OTHERS, Owners, Search, within
from sixrail.text.views import Excerpt, Reading
from sixrail.text.words import squeeze

_HEADING = re.compile(r"#{1,6}(?= )")
_RULE = re.compile(r"[.!?]\s+[-=*_]{3,}\s+\Z")  # between passages, not under a title
_KEY_BEFORE = re.compile(r"""["']([^"'\\]{1,60})\\*["']\s*:[\s\[\\"']*\Z""")
_LEAD = re.compile(r"(?m)(?:\w{3,}[.!?;] |(^ *[^\w\n]{0,4}|(?:[^\W\d]+|\d+)[^\w\n]{0,4}))\Z")
_SEQUEL = re.compile(r"(:| [-–—]|\W{0,8})(\d|\w{0,20})")
_DIGITS = re.compile(r"\d+")
_LEAD_UP = 1000  # characters of facts that may wait for a name


@dataclass(slots=True)
class Unit:
    """A sentence, a row or a field, by its span in the text that was searched."""

    start: int
    end: int
    owners: Owners
    label: str = ""
    after: Owners = None  # the person last spoken of before its block
    is_instruction: bool = False
    in_literal: bool = False
    is_guess: bool = False  # its owners are only those of an earlier passage, and a name after it may claim it


class Passages:
    """Reads one text, block by block. `topic` is whom it is about unless it says otherwise; `last` is who "he" is."""

    def __init__(self, topic: Owners, last: Owners = None) -> None:
        self.waiting: list[Unit] = []  # facts that came before any name, which the next block may claim
        self._topic, self._last = topic, last
        self._section: Owners = None  # whom the blocks under a heading are about
        self._level = 0  # of that heading; a plain title has none, and covers one block
        self._facts_lead = False  # this text gives its facts before its names
        self._is_opening = last is None  # nothing so far was written like a name
        self._met: dict[str, frozenset[str]] = {}  # registered people, by given name and by surname
        self._other = ""  # the last sentence that brought in somebody else
        self._layouts: set[tuple[str, str]] = set()  # what stood on either side of registered names
        self._unread: deque[tuple[Search, Reading]] = deque(maxlen=2)

    def read(self, search: Search, view: Reading) -> list[Unit]:
        """A block that cannot concern a registered person is read only if a later one needs to know who "he" is."""
        span = view.source(0, len(view.text))
        has_matches = any(within(each, *span) for each in (search.names, search.halves, search.values))
        is_dull = not (has_matches or self._met or self._topic or self._last or self.waiting)
        if is_dull and not wording.states_life_fact(view.text[:_LEAD_UP]):
            self._unread.append((search, view))
            return []
        while self._unread:
            self._block(*self._unread.popleft())
        return self._block(search, view)

    def _block(self, search: Search, view: Reading) -> list[Unit]:
        self._search, self._view, text = search, view, view.text
        parts, units = pieces(search, view), []
        for name in within(search.names, *view.source(0, len(text))):
            self._layouts.add(_layout(search.text, name.start, name.end))
            self._met |= {word: self._met.get(word, OTHERS) | {name.canonical} for word in name_words(name.canonical)}
        is_claimed = bool(self.waiting) and wording.says("names_the_above", text[:40])
        self._facts_lead = is_claimed if self.waiting else self._facts_lead
        self._leading: list[Unit] | None = self.waiting if is_claimed or self._last is None else []
        self.waiting, self._names_anyone = [], False
        self._current = around = self._topic if self._section is None else self._section
        self._is_guess, self._card, self._heads = False, "", [(-1, around)]
        before = self._last
        for piece in parts:
            units += self._piece(piece)
        for unit in units:
            unit.after = unit.after or before
        if not self._level:
            is_title = text.rstrip().endswith(":") or (
                len(text.split(None, 4)) < 5 and not wording.has_plain_words(text)
            )
            self._section = self._last if is_title and self._names_anyone else None
        self._is_opening = self._is_opening and not wording.may_name_someone(text)
        if (self._is_opening or self._facts_lead) and not around and not self._names_anyone and len(text) < _LEAD_UP:
            has_values = any(each.common for each in within(search.values, *view.source(0, len(text))))
            if has_values or any(map(wording.states_life_fact, text.splitlines())):
                self.waiting = [*(self._leading or ())[-20:], *units]
        self._is_opening &= bool(self.waiting) or not any(wording.name_shapes(text))
        return units

    def _piece(self, piece: Piece) -> list[Unit]:
        field, text, kind, is_item = piece.field, piece.view.text, piece.kind, piece.is_item
        start, end = self._span(piece.view, 0, len(text))
        owners = field.owners if field and kind not in ("line", "row") else None
        if kind == "literal" or (kind == "cell" and "\n" in text.strip() and len(text) < len(self._view.text.strip())):
            return list(self._value(piece, self._current if owners is None else owners))
        level = len(heading[0]) if (heading := _HEADING.match(text)) else 0
        if 0 < level <= self._level:
            self._section, self._level = None, 0
        if (level and not self._level) or _RULE.search(self._search.text, max(0, start - 80), start):
            self._current = self._topic if self._section is None else self._section
            self._heads, self._leading = [(-1, self._current)], []
        depth = 2 * piece.indent + is_item
        while self._heads[-1][0] >= depth:
            self._heads.pop()
        if is_item:  # it goes with the line that heads its list, and not with the item before it
            self._current = self._heads[-1][1] if owners is None else owners
        if owners is not None and (kind == "field" or (kind == "cell" and field and not field.value.is_prose)):
            units = [Unit(start, end, owners | self._search.named(start, end))]
            self._name(owners, text, units[0], [] if is_item else None)
        else:
            self._current = self._current if owners is None else owners
            units = self._sentences(piece, is_item=is_item)
        if level and self._current is not None and not self._level and self._names_anyone:
            self._section, self._level = self._current, level
        if is_item and self._is_guess:  # a list of one person's facts
            self._heads[-1] = self._heads[-1][0], self._current
        self._heads.append((depth, self._current))
        for unit in units:
            unit.label = field.label if field else ""
        return units

    def _value(self, piece: Piece, owners: Owners) -> Iterator[Unit]:
        """A literal's value has nothing to do with the one before it, and may hold a text of its own."""
        assert piece.field is not None
        field, text, search = piece.field, piece.view.text, self._search
        start, end = self._span(piece.view, 0, len(text))
        if field.is_key:
            yield Unit(start, end, search.named(start, end), in_literal=True)
            return
        if field.is_inner and (key := _KEY_BEFORE.search(search.text, max(0, start - 80), start)):
            yield Unit(*key.span(1), owners, in_literal=True)
        self._last = self._last if field.owners is None else field.owners
        is_text = (field.value.is_prose and " " in text) or "\n" in text or OPENER.search(text)
        if is_text and (
            owners or any(within(each, start, end) for each in (search.names, search.halves, search.values))
        ):
            inner, view = (
                Passages(owners, self._last if piece.kind == "cell" else None),
                _Within(piece.view, self._view),
            )
            units = [unit for span in blocks(text) for unit in inner.read(search, Excerpt(view, *span))]
            for unit in units:
                unit.label = unit.label or field.label
            yield from units
        else:
            named = search.named(start, end)
            unit = Unit(start, end, (owners or OTHERS) | named if named else owners, field.label, in_literal=True)
            if self._leading is not None and field.owners is None and not named:
                self._leading.append(unit)
            yield unit

    def _sentences(self, piece: Piece, *, is_item: bool) -> list[Unit]:
        """A sentence that names nobody goes on about the person before it, or leads up to the line's first name."""
        text, units, is_leading = piece.view.text, list[Unit](), True
        for first, last in [(0, len(text))] if piece.kind == "row" else wording.clauses(text):
            sentence, (start, end) = text[first:last], self._span(piece.view, first, last)
            named = self._named(Excerpt(piece.view, first, last), is_row=piece.kind == "row", is_item=is_item)
            unit = Unit(start, end, named)
            if named is not None:
                points_back = wording.says("points_back", sentence[:12])
                if is_leading and points_back and not wording.has_pronoun(text[:first]):
                    for each in units:
                        each.is_guess = True
                _claim(units if is_leading else units[-1:] if points_back else [], named)
                self._name(named, sentence, unit, [] if is_item else None)
                is_leading = False
            elif wording.is_instruction(sentence):
                units.append(Unit(start, end, OTHERS, is_instruction=True))
                continue
            elif self._last is not None and (not units or self._current is None):
                if wording.has_pronoun(sentence):
                    self._current, self._is_guess = self._last, self._facts_lead
                elif not self._current and wording.states_life_fact(sentence) and piece.kind != "row":
                    self._current, self._is_guess = self._last, True
            if named is None:
                unit.owners, unit.is_guess = self._current, self._is_guess
                if self._leading is not None and not is_item and not (text.endswith(":") or text.startswith("#")):
                    self._leading.append(unit)
            units.append(unit)
        return units

    def _name(self, owners: frozenset[str], text: str, unit: Unit, leading: list[Unit] | None) -> None:
        """The text is about these people from here on. So is what led up to the first name of its block."""
        _claim((self._leading or []) if leading is None else leading, owners)
        self._current = self._last = owners
        self._leading, self._is_guess, self._names_anyone, self._is_opening = None, False, True, False
        self._other = self._other if owners else text

    def _named(self, sentence: Reading, *, is_row: bool, is_item: bool) -> Owners:
        """Whom a sentence brings in. A name that is only an aside does not end the passage of the person before."""
        search, text = self._search, sentence.text
        start, end = self._span(sentence, 0, len(text))
        names = within(search.names, start, end)
        if names:
            first = max(names[0].start, start)
            is_aside = not is_row and wording.is_an_aside(search.text[start:end], first - start, names[0].end - start)
            if names[0].end - names[0].start > end - start - 8:
                self._card = _line_under(search.text, end)
            return search.named(start, end) | ((self._current or OTHERS) if is_aside else OTHERS)
        people = [span for span in wording.name_shapes(text) if self._is_person(sentence, *span)]
        opening = text[: people[0][0]] if people else text
        words = wording.lone_names(wording.before_pronoun(opening) if self._last == OTHERS else opening)
        alluded = (self._met.get(squeeze(word), ()) for word in words if self._last or word not in self._other)
        if not is_row and (owners := OTHERS.union(*alluded)):
            return owners | (self._current or OTHERS)
        if self._current and self._card and not is_item and wording.is_name_shape(text):
            return OTHERS if people and _line_under(search.text, end) == self._card else None
        if not people and words and text.startswith(words[0]) and wording.is_given_name(words[0]):
            people = [(0, len(words[0]))] if wording.says("predicate", text[len(words[0]) :][:16]) else []
        return OTHERS if any(not wording.is_an_aside(text, *span) for span in people[:8]) else None

    def _is_person(self, sentence: Reading, first: int, last: int) -> bool:
        """No list holds every name, but results repeat a layout: a name stands where a registered one stood."""
        start, end = self._span(sentence, first, last)
        if any(each.common for each in within(self._search.values, start, end)):
            return False
        if self._facts_lead and wording.says("names_the_above", sentence.text[:first]):
            return True
        layout = _layout(self._search.text, start, end) if self._layouts else ("", "")
        return (any(layout) and layout in self._layouts) or wording.is_person(sentence.text, first, last)

    def _span(self, view: Reading, start: int, end: int) -> tuple[int, int]:
        return self._view.source(*view.source(start, end))


class _Within(Reading):
    """A value's text, with the way back through its block to the text that was searched."""

    def __init__(self, value: Reading, block: Reading) -> None:
        self.text, self.parent, self._in_parent = value.text, block, value.source  # type: ignore[method-assign]


def _claim(units: list[Unit], named: frozenset[str]) -> None:
    for unit in units:
        if not unit.is_instruction:
            unit.owners = named | (OTHERS if unit.is_guess else unit.owners or OTHERS)


def _layout(text: str, start: int, end: int) -> tuple[str, str]:
    """The word and signs on either side of a name, without their numbers. Both are empty if they say nothing."""
    before, after = _LEAD.search(text, max(0, start - 24), start), _SEQUEL.match(text, end)
    assert after is not None
    lead = _DIGITS.sub("0", before[1] or "") if before else "?"
    is_label = after[1] in (":", " -", " –", " —") or lead.rstrip(" *\"'").endswith((":", "="))
    sequel = after[1] if is_label else after[1].rstrip(" ") if after[1].strip() and not after[2].islower() else after[0]
    return (
        (lead, _DIGITS.sub("0", sequel).partition("\n")[0])
        if lead.strip() or after[0].split("\n")[0].strip()
        else ("", "")
    )


def _line_under(text: str, end: int) -> str:
    """What kind of line follows a bare name. Another name starts a new card only if the same kind follows it."""
    line = text[end : end + 100].lstrip("* \r").removeprefix("\n").partition("\n")[0]
    return "" if not line.strip() else "figures" if any(map(str.isdigit, line)) else "words"
