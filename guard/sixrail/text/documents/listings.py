"""Text, line by line: YAML, `Key: value` and `key=value`, and the tables, literals and markup that stand among them."""

import re
from typing import Any, NamedTuple

from sixrail.text.addresses import find_addresses
from sixrail.text.documents.literals import OPENING, read_literal
from sixrail.text.documents.markup import is_page, read_element, read_page
from sixrail.text.documents.records import DEEPEST, Pairs, Value, is_prose_label, reads_as_prose, value_at
from sixrail.text.documents.scalars import TAB, read_assignments, read_keys_in_line, read_scalar
from sixrail.text.documents.tables import read_table
from sixrail.text.views import Reading

_SEEN = 1000  # characters of a line that tell what it is; one line may hold any number of literals
_KEY = r"""[^\s:：=,;|"'*<{\[(#`][^\s:：=,;|"*!?<{]{0,60}+(?: [^\s:：=,;|"*!?<{]{1,30}+){0,4}+"""
_LINE = re.compile(
    r"(?P<breaks>(?:[ \t]*+[\r\n\ufeff])*+)(?P<indent>[ \t\xa0]*+)(?P<bullet>(?:[-*•][ \t]++|\d{1,3}[.)] ++)*+)"
    rf"""(?:(?P<mark>\*\*|["']|)(?P<key>{_KEY})(?:(?P=mark) *+:|:(?P=mark)|(?P=mark)：)(?:(?<=：)|(?!\S))[ \t\xa0]*+"""
    rf"|(?:export )?(?P<name>[^\W\d][\w.-]{{0,60}}+(?: \w{{1,20}}+(?= = ))?)(?P<equals>=| ++= *+))?"
    rf"(?P<rest>[^\r\n]{{0,{_SEEN}}}+)"
)
_PLAIN_LINE = re.compile(r"\n( *+)([a-z_]{1,40}+): (?!null\n)(\w[\w.@+/-]*+(?:[ :][\w.@+/-]++)*+)(?=\n(?!\1\s))")
_LINE_END = re.compile(r"[\r\n]|\Z")
_DECORATION = re.compile(r"[-=*_+|`~#<>.,\s\u2500-\u257f]*+|```\w*")
_DELIMITER = re.compile(r"[\t|│;,]|\S  +\S")
_TIGHT_HEADER = re.compile(r"[^\W\d]\w*+[,;\t]\w")
_ELEMENT = re.compile(r"<(?:\?xml|[^\W\d][\w\u0900-\u0e7f:.-]*+(?=/?>|\s++[\w:.-]++=))[^<>]*+>")
_LATER_BLOCK = re.compile(r"""[\[{]\s*+[\[{(]?\s*+["']|<[^\W\d][\w:.-]*+>""")
_SENDERS = ("from", "sender")
_NEXT_MAIL = re.compile(rf"\n(?:[-=]{{3,}}+)?\r?\n(?=(?i:{'|'.join(_SENDERS)}): )")
_LONGEST_CAPTION = 120


class _Level(NamedTuple):
    """A key whose value is still being read."""

    column: int
    records: list[Pairs]
    keys: set[str]  # those of the last record


class Listing:
    """Reads a text into a tree.

    From the first line of running text on, all is prose, as whoever wrote that line may have written what looks like
    data after it. To find that data too, read `past_prose`.
    """

    def __init__(self, view: Reading, *, past_prose: bool = False) -> None:
        self._view, self._text, self._past_prose = view, view.text, past_prose
        self._levels = [_Level(-1, [Pairs()], set())]
        self._has_data = False
        self._is_mail = False
        self._caption: int | None = None  # the start of a sentence that may yet introduce a table or a literal

    def read(self) -> list[Pairs]:
        position = 0
        while position < len(self._text):
            if self._caption is None and (plain := _PLAIN_LINE.match(self._text, position)):
                self._plain_line(plain)
                position = plain.end()
                continue
            line = _LINE.match(self._text, position)
            if self._past_prose and line and (later := _LATER_BLOCK.search(line["rest"])) and later.start():
                line = _LINE.match(self._text, position, line.start("rest") + later.start())
            assert line is not None  # every part is optional
            position = max(self._line(line), position + 1)
        if self._caption is not None:
            self._running_text(self._caption)
        return self._levels[0].records

    def _plain_line(self, line: re.Match[str]) -> None:
        """A quick way through the commonest line of YAML."""
        indent, key, value = line.groups()
        self._has_data = True
        self._is_mail = self._is_mail or key in _SENDERS
        self._close(len(indent))
        self._note(key)
        self._add(key, Value((), value, False, (self._view, *line.span(3), None)))

    def _note(self, key: str) -> None:
        """A key that comes again begins the next record."""
        if key in self._levels[-1].keys:
            self._begin_record()
        self._levels[-1].keys.add(key)

    def _line(self, line: re.Match[str]) -> int:
        """Read what starts on this line, and tell where that ends."""
        breaks, indent, bullet, _, key, name, equals, rest = line.groups("")
        label, start = key or name, line.start("rest")
        margin, column = len(indent.expandtabs(TAB)), len((indent + bullet).expandtabs(TAB))
        if not (label or bullet):
            self._close(margin + (breaks.count("\n") < 2))
            if stop := self._block(line.start("indent"), start, rest):
                return stop
            if _DECORATION.fullmatch(rest):
                return line.end()
        if self._caption is not None or (key and not self._past_prose and self._is_text(line)):
            return self._running_text(line.start())
        if not (label or bullet):
            return self._bare_line(start, self._end(line))
        if bullet:
            self._close(margin + 1)  # a list may stand at the column of its key
            below = self._text[line.end() + 1 : line.end() + 1 + column].expandtabs(TAB)
            if below.startswith(" " * column) if label else len(self._levels) == 1:
                self._begin_record()
        if not label:
            node, stop = self._value(line, None if self._heads_keys(line) else margin)
            self._add("", node)
            return stop
        self._has_data = True
        self._close(column)
        if equals == "=" and ("=" in rest or len(rest) == _SEEN):
            pairs, stop = read_assignments(self._view, line.start("name"))
            if len(pairs) > 1:
                self._begin_record()
                self._levels[-1].records[-1].extend(pairs)
                return stop
        return self._labelled(line, label, column)

    def _labelled(self, line: re.Match[str], label: str, column: int) -> int:
        start, rest = line.start("rest"), line["rest"]
        self._is_mail = self._is_mail or label.lower() in _SENDERS
        self._note(label)
        key = label if label.isidentifier() else value_at(self._view, *line.span("key" if line["key"] else "name"))
        if not rest and len(self._levels) < DEEPEST:
            self._add(key, records := [Pairs()])
            self._levels.append(_Level(column, records, set()))
            return line.end()
        node, stop = self._value(line, column)
        if stop == line.end() and ": " in rest and rest[0] not in "\"'[{":
            pairs = read_keys_in_line(self._view, label, start, stop, past_prose=self._past_prose)
            self._levels[-1].records[-1].extend([(key, pairs[0][1]), *pairs[1:]])
        else:
            self._add(key, node)
        return stop

    def _value(self, line: re.Match[str], column: int | None) -> tuple[Any, int]:
        start, rest = line.start("rest"), line["rest"]
        if rest and OPENING.match(self._text, start):
            node, stop, is_sound = read_literal(self._view, start)
            if is_sound or self._past_prose:
                return node, stop
            stop = self._line_end(stop)
            return value_at(self._view, start, stop, running=True), stop
        is_whole = line.endpos == len(self._text)
        if is_whole and _TIGHT_HEADER.match(rest) and (table := read_table(self._view, start, rest)):
            return table
        return read_scalar(self._view, start, self._end(line), None if self._past_prose else column)

    def _block(self, line_start: int, start: int, rest: str) -> int | None:
        """The end of the literal, markup or table that starts here, if one does."""
        node: Any
        if rest and OPENING.match(self._text, start):
            node, end, is_sound = read_literal(self._view, start)
            if not (is_sound or self._past_prose):
                return self._running_text(start)
        elif is_page(self._text, start) and not self._past_prose:
            node, end = read_page(self._view, start), len(self._text)
        elif _ELEMENT.match(self._text, start):
            node, end = read_element(self._view, start)
        elif _DELIMITER.search(rest) and self._text[line_start - 1 : line_start] in "\r\n\ufeff":
            if not (table := read_table(self._view, line_start, rest)):
                return None
            node, end = table
        else:
            return None
        self._begin_record()
        if self._caption is not None:
            self._add("", value_at(self._view, self._caption, start, running=True))
        self._has_data, self._caption = True, None
        self._add("", node)
        return end

    def _bare_line(self, start: int, end: int) -> int:
        """A line with no key is a heading, one of a list of values, or the start of running text."""
        value = value_at(self._view, start, end)
        is_title = value.text.startswith(("==", "--", "#")) and len(value.text) < _LONGEST_CAPTION
        if not (self._past_prose or is_title) and (value.text.endswith(",") or reads_as_prose(value.text)):
            if len(value.text) > _LONGEST_CAPTION or find_addresses(value.text):
                return self._running_text(start)
            self._caption = start
        else:
            self._begin_record()
            self._add("", value)
        return end

    def _is_text(self, line: re.Match[str]) -> bool:
        """Whether a line with a colon is a sentence, or the start of a mail's body."""
        key, level = line["key"], self._levels[-1]
        if key.count(" ") > 2 or ". " in key:
            return reads_as_prose(line[0]) and not OPENING.match(self._text, line.start("rest"))
        if self._is_mail and line["breaks"].count("\n") > 1:
            return key not in self._levels[0].keys and key.lower() not in _SENDERS
        if len(self._levels) == 2 and not (level.records[-1] or line["indent"] or line["bullet"]):
            above = self._levels[0].records[-1][-1][0]
            return self._is_mail and isinstance(above, str) and is_prose_label(above)
        return False

    def _heads_keys(self, line: re.Match[str]) -> bool:
        """Whether an item is a short title with `Key: value` lines under it."""
        following = _LINE.match(self._text, line.end())
        is_short = line["rest"].count(" ") < 8 and not line["rest"].startswith(("'", '"'))
        return is_short and following is not None and bool(following["key"] or following["bullet"])

    def _running_text(self, start: int) -> int:
        """All from here on is one value, up to the next mail of a mailbox."""
        if self._caption is not None:
            start, self._caption = self._caption, None
        if not self._has_data:
            self._levels, start = [_Level(-1, [Pairs()], set())], 0
        self._close(0)
        following = _NEXT_MAIL.search(self._text, start + 1) if self._is_mail else None
        end = following.end() if following else len(self._text)
        self._add("", value_at(self._view, start, end, running=True))
        self._begin_record()
        return end

    def _add(self, key: Any, node: Any) -> None:
        self._levels[-1].records[-1].append((key, node))

    def _close(self, column: int) -> None:
        while self._levels[-1].column >= column:
            self._levels.pop()

    def _begin_record(self) -> None:
        level = self._levels[-1]
        if level.records[-1]:
            level.records.append(Pairs())
            level.keys.clear()

    def _end(self, line: re.Match[str]) -> int:
        return line.end() if len(line["rest"]) < _SEEN else self._line_end(line.end())

    def _line_end(self, position: int) -> int:
        end = _LINE_END.search(self._text, position)
        assert end is not None
        return end.start()
