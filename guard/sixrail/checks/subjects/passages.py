"""Whom each sentence, row and field of a text is about, from its records and from what was said before it."""

import re
from collections import deque
from dataclasses import dataclass

from sixrail.checks.subjects import wording
from sixrail.checks.subjects.blocks import OPENER, Piece, blocks, pieces
from sixrail.checks.subjects.names import name_words
from sixrail.checks.subjects.records import Field
from sixrail.checks.subjects.search import OTHERS, Owners, Search, within
from sixrail.text.views import Excerpt, Reading
from sixrail.text.words import squeeze, tokens, without_accents

_HEADING = re.compile(r"#{1,6}(?= )")
_RULE = re.compile(r"[.!?]\s+[-=*_]{3,}\s+\Z")  # between passages, not under a title
_KEY_BEFORE = re.compile(r"""["']([^"'\\]{1,60})\\*["']\s*:[\s\[\\"']*\Z""")
_BEFORE_A_NAME = re.compile(r"(?m)(?:\w{3,}[.!?;] |(^ *[^\w\n]{0,4}|(?:[^\W\d]+|\d+)[^\w\n]{0,4}))\Z")
_AFTER_A_NAME = re.compile(r":| [-–—]|,? \w{1,20}|[^\w\n]{0,8}")
_DIGITS = re.compile(r"\d+")
_DEEPEST = 8  # texts inside values inside texts
_LEAD_UP = 1000  # characters of facts that may wait for a name


@dataclass(slots=True)
class Unit:
    """A sentence, a row or a field, by its span in the text that was searched."""

    start: int
    end: int
    owners: Owners
    label: str = ""
    in_literal: bool = False
    is_guess: bool = False  # its owners are only those of an earlier passage, and a name after it may claim it
    after: Owners = None  # the person last spoken of before its block


class Passages:
    """Reads one text, block by block. `topic` is whom it is about unless it says otherwise; `last` is who "he" is."""

    _search: Search
    _current: Owners  # whom the block is about so far
    _is_guess: bool  # see `Unit`
    _heads: list[tuple[int, Owners]]  # the depth and owners of the lines above, under which a list may stand
    _unnamed: list[Unit] | None  # what came before the block's first name; None from that name on
    _card: str  # the kind of line under the last registered name that stood alone

    def __init__(self, topic: Owners, last: Owners = None, depth: int = 0) -> None:
        self.waiting: list[Unit] = []  # facts that came before any name, which the next block may claim
        self._topic, self._last, self._depth = topic, last, depth
        self._after_row = False  # `last` was named in a row, so what follows may be the next one
        self._section: Owners = None  # whom the blocks under a heading are about
        self._level = 0  # of that heading; a plain title has none, and covers one block
        self._facts_lead = False  # this text gives its facts before its names
        self._is_opening = last is None  # nothing so far was written like a name
        self._met: dict[str, frozenset[str]] = {}  # registered people, by given name and by surname
        self._other = ""  # the last sentence that brought in somebody else
        self._layouts: set[tuple[str, str]] = set()  # what stood on either side of registered names
        self._unread: deque[tuple[Search, Reading]] = deque(maxlen=2)

    def read(self, search: Search, block: Reading) -> list[Unit]:
        """A block that cannot concern a registered person is read only if a later one needs to know who "he" is."""
        text = block.text
        matters = bool(self._topic or self.waiting) or self._section is not None or search.holds_any(*_span(block))
        matters = matters or wording.states_life_fact(text[:_LEAD_UP])
        matters = matters or bool(self._met and self._met.keys() & tokens(without_accents(text)))
        if not matters and not self._last:
            self._unread.append((search, block))
            return []
        if not matters and wording.speaks_of_nobody(text):
            return []
        while self._unread:
            self._block(*self._unread.popleft())
        return self._block(search, block)

    def _block(self, search: Search, block: Reading) -> list[Unit]:
        text, before, after_row, parts = block.text, self._last, self._after_row, pieces(search, block)
        for name in within(search.names, *_span(block)):
            self._layouts.add(_layout(search.text, name.start, name.end))
            self._met |= {word: self._met.get(word, OTHERS) | {name.canonical} for word in name_words(name.canonical)}
        if self.waiting:
            self._facts_lead = wording.says("names_the_above", text[:40])
        self._unnamed, self.waiting = self.waiting if self._facts_lead or before is None else [], []
        self._current = around = self._topic if self._section is None else self._section
        self._search, self._is_guess, self._card, self._heads = search, False, "", [(-1, around)]
        units = [unit for piece in parts for unit in self._piece(piece, len(text.strip()))]
        for unit in units:
            unit.after = unit.after or (None if after_row else before)
        if not self._level:
            self._section = self._last if self._unnamed is None and wording.is_title(text) else None
        self._is_opening = self._is_opening and not wording.may_name_someone(text)
        if (self._is_opening or self._facts_lead) and not around and self._unnamed is not None and len(text) < _LEAD_UP:
            has_values = any(each.common for each in within(search.values, *_span(block)))
            if has_values or any(map(wording.states_life_fact, text.splitlines())):
                self.waiting = [
                    *self._unnamed[-20:],
                    *(unit for unit in units if unit.owners != OTHERS or unit.is_guess),
                ]
        self._is_opening = self._is_opening and (bool(self.waiting) or not any(wording.name_shapes(text)))
        return units

    def _piece(self, piece: Piece, block_size: int) -> list[Unit]:
        field, text, (start, end) = piece.field, piece.view.text, _span(piece.view)
        if field and (piece.kind == "literal" or (piece.kind == "cell" and "\n" in text and len(text) < block_size)):
            return self._value(piece, field)
        level = len(heading[0]) if (heading := _HEADING.match(text)) else 0
        if 0 < level <= self._level:
            self._section, self._level = None, 0
        is_apart = _RULE.search(self._search.text, max(0, start - 80), start) or wording.says("next_result", text[:24])
        if is_apart or (level and not self._level):
            self._current = self._topic if self._section is None else self._section
            self._heads, self._unnamed = [(-1, self._current)], []
        depth = 2 * piece.indent + piece.is_item
        while self._heads[-1][0] >= depth:
            self._heads.pop()
        owners = field.owners if field and piece.kind in ("field", "cell") else None
        # An item goes with the line that heads its list, and not with the item before it.
        self._current = owners if owners is not None else self._heads[-1][1] if piece.is_item else self._current
        if field and owners is not None and (piece.kind == "field" or not field.value.is_prose):
            units = [Unit(start, end, owners | self._search.named(start, end))]
            self._turn_to(owners, piece)
        else:
            units = self._sentences(piece)
        if level and not self._level and self._unnamed is None:
            self._section, self._level = self._current, level
        if piece.is_item and self._is_guess:  # a list of one person's facts
            self._heads[-1] = self._heads[-1][0], self._current
        self._heads.append((depth, self._current))
        for unit in units:
            unit.label = field.label if field else ""
        return units

    def _value(self, piece: Piece, field: Field) -> list[Unit]:
        """A literal's value has nothing to do with the one before it, and may hold a text of its own."""
        text, search, owners = piece.view.text, self._search, self._current if field.owners is None else field.owners
        if field.is_key:
            return [Unit(field.start, field.end, field.named, in_literal=True)]
        key = field.is_inner and owners and _KEY_BEFORE.search(search.text, max(0, field.start - 80), field.start)
        units = [Unit(*key.span(1), owners, in_literal=True)] if key else []
        self._last = self._last if field.owners is None else field.owners
        is_read = self._depth < _DEEPEST and (owners or search.holds_any(field.start, field.end))
        if is_read and ((" " in text and field.value.is_prose) or "\n" in text or OPENER.search(text)):
            inner = Passages(owners, self._last if piece.kind == "cell" else None, self._depth + 1)
            return units + [unit for span in blocks(text) for unit in inner.read(search, Excerpt(piece.view, *span))]
        named = search.named(field.start, field.end)
        units.append(Unit(field.start, field.end, named.union(owners or ()) or owners, field.label, in_literal=True))
        if self._unnamed is not None and field.owners is None and not named:
            self._unnamed.append(units[-1])
        return units

    def _sentences(self, piece: Piece) -> list[Unit]:
        """A sentence that names nobody goes on about the person before it, or leads up to the line's first name."""
        text, units, leading = piece.view.text, list[Unit](), list[Unit]()
        is_first = True
        for first, last in [(0, len(text))] if piece.kind == "row" else wording.clauses(text):
            sentence = Excerpt(piece.view, first, last)
            units.append(unit := Unit(*_span(sentence), self._named(sentence, piece)))
            if unit.owners is not None:
                points_back = wording.says("points_back", sentence.text[:12])
                is_new = is_first and points_back and not wording.has_pronoun(text[:first])
                _claim(leading if is_first else leading[-1:] if points_back else [], unit.owners, alone=is_new)
                self._turn_to(unit.owners, piece, sentence.text)
                leading, is_first = [], False
                continue
            if wording.is_instruction(sentence.text):
                unit.owners = OTHERS
                continue
            if self._last is not None and (first == 0 or self._current is None):
                if wording.has_pronoun(sentence.text):
                    self._current, self._is_guess = self._last, self._facts_lead
                elif not self._current and piece.kind != "row" and wording.states_life_fact(sentence.text):
                    self._current, self._is_guess = self._last, True
            unit.owners, unit.is_guess = self._current, self._is_guess
            leading.append(unit)
            if self._unnamed is not None and not (piece.is_item or text.endswith(":") or text.startswith("#")):
                self._unnamed.append(unit)
        return units

    def _turn_to(self, owners: frozenset[str], piece: Piece, sentence: str = "") -> None:
        """The text is about these people from here on. So is what led up to the first name of its block."""
        _claim([] if piece.is_item else self._unnamed or [], owners)
        self._current = self._last = owners
        self._unnamed, self._is_guess, self._is_opening = None, False, False
        self._after_row = piece.kind == "row"
        self._other = self._other if owners else sentence or piece.view.text

    def _named(self, sentence: Reading, piece: Piece) -> Owners:
        """Whom a sentence brings in. A name that is only an aside does not end the passage of the person before."""
        search, text, (start, end), current = self._search, sentence.text, _span(sentence), self._current or OTHERS
        if names := within(search.names, start, end):
            first, last = max(names[0].start - start, 0), names[0].end - start
            self._card = _line_under(search.text, end) if last - first > end - start - 8 else self._card
            is_aside = piece.kind != "row" and wording.is_an_aside(search.text[start:end], first, last)
            return search.named(start, end) | (current if is_aside else OTHERS)
        people = [span for span in wording.name_shapes(text) if self._is_person(sentence, *span)]
        opening = text[: people[0][0]] if people else text
        words = wording.lone_names(wording.before_pronoun(opening) if self._last == OTHERS else opening)
        alluded = (self._met.get(squeeze(word), ()) for word in words if self._last or word not in self._other)
        if piece.kind != "row" and (owners := OTHERS.union(*alluded)):  # by a given name or surname alone
            return owners | current
        if current and self._card and not piece.is_item and wording.is_name_shape(text):
            return OTHERS if people and _line_under(search.text, end) == self._card else None
        given, _, rest = text[:40].replace("'", " '").partition(" ")
        if not people and wording.is_given_name(given) and wording.says("predicate", rest):
            people = [(0, len(given))]
        return OTHERS if any(not wording.is_an_aside(text, *span) for span in people[:8]) else None

    def _is_person(self, sentence: Reading, first: int, last: int) -> bool:
        """No list holds every name, but results repeat a layout: a name stands where a registered one stood."""
        start, end = sentence.source(first, last)
        if any(each.common for each in within(self._search.values, start, end)):
            return False
        if self._facts_lead and wording.says("names_the_above", sentence.text[:first]):
            return True
        layout = _layout(self._search.text, start, end)
        return (any(layout) and layout in self._layouts) or wording.is_person(sentence.text, first, last)


def _span(view: Reading) -> tuple[int, int]:
    return view.source(0, len(view.text))


def _claim(units: list[Unit], owners: frozenset[str], *, alone: bool = False) -> None:
    """What led up to a name is about that person: as well as about the one before, unless that was a guess."""
    for unit in units:
        unit.owners = owners if alone or unit.is_guess else owners.union(unit.owners or ())


def _layout(text: str, start: int, end: int) -> tuple[str, str]:
    """The word and signs on either side of a name, without their numbers. After a label, only that counts."""
    before, after = _BEFORE_A_NAME.search(text, max(0, start - 24), start), _AFTER_A_NAME.match(text, end)
    lead = _DIGITS.sub("0", before[1] or "") if before else "?"
    is_labelled = lead.rstrip(" *\"'").endswith((":", "="))
    return lead.strip() and lead, "" if is_labelled or not after else _DIGITS.sub("0", after[0]).rstrip()


def _line_under(text: str, end: int) -> str:
    """What kind of line follows a bare name. Another name starts a new card only if the same kind follows it."""
    line = text[end : end + 100].lstrip("* \r").removeprefix("\n").partition("\n")[0]
    return "" if not line.strip() else "figures" if any(map(str.isdigit, line)) else "words"
