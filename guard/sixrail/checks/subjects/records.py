"""Whom each field of a text's records is about, as far as their structure says."""

import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import accumulate

from sixrail.checks.subjects import wording
from sixrail.checks.subjects.names import make_up, parse_name
from sixrail.checks.subjects.search import OTHERS, Owners, Search, within
from sixrail.detect import fold
from sixrail.text.documents import Record, Value, read_inside
from sixrail.text.names import name_words, vocabulary
from sixrail.text.views import Reading
from sixrail.text.words import squeeze

_ENDS_A_KEY = re.compile(r"""[\\"'*]*\s*[:=：]""")
_CELL = re.compile(r'[^\s,;|"](?:[^,;|"\t]*[^\s,;|"])?')
_TEXT_TAG = re.compile(r"h\d|p|li|div|span|b|strong|a|d[dt]")  # these follow on like lines, and make no record
_BLOCK_TYPES = vocabulary("text json resource Document tool_result user assistant tool system")
_SHORT = 100  # characters; a longer field speaks of a person, and does not just name them


@dataclass(slots=True, eq=False)
class Field:
    """A value, with its span in the text that was searched."""

    value: Value
    start: int
    end: int
    named: frozenset[str]  # the registered people in it
    label: str  # the nearest that is no number
    is_key: bool
    owners: Owners = None
    is_inner: bool = False  # in an object inside a named person's record, where keys may be facts too
    in_column: bool = False  # of a table that has a person in each column


def read_fields(search: Search, block: Reading) -> list[Field]:
    """The fields of a block in order, each with its owners."""
    parsed = read_inside(Value((), block.text, place=(block, 0, len(block.text), None))).records
    labels = {label for record in parsed for value in record.values for label in value.labels}
    by_record = {record: list(_fields(search, record, labels)) for record in parsed}
    records = _regrouped(by_record, search.text)
    for fields in records.values() if search.halves else ():
        _join_halves(search, fields)
    has_names = any(field.named for fields in by_record.values() for field in fields)
    people, identities, headings = _people_in(labels, search) if has_names else {}, _Identities(records), set[str]()
    for record, fields in records.items():
        owners, is_named, is_inherited = identities.of(record)
        in_columns = len(fields) > 2 and all((each.label in people) == (each is not fields[0]) for each in fields)
        headings.update(field.label for field in fields[1:] if in_columns)
        is_metadata = any(map(_label_kind, fields[0].value.labels[-2:-1]))
        passage = _sole_passage(search, records.get(record.parent or record, []) if is_metadata else fields)
        for field in fields:
            # A heading counts only in a table of columns: it may be the first row of a table that has no headings.
            has_key = in_columns or ":" in search.text[max(0, field.start - 6) : field.start]
            keys = [people[label] for label in field.value.labels[: None if has_key else -1] if label in people]
            field.owners = OTHERS.union(owners or (), *keys) if keys or in_columns else owners
            if passage and field.owners is None and (is_metadata or not field.value.is_prose):
                field.owners = passage
            field.is_inner, field.in_column = is_named and is_inherited, in_columns
    found = sorted((field for fields in by_record.values() for field in fields), key=lambda field: field.start)
    for field in found if headings else ():
        if field.value.text in headings and not field.is_key:
            field.owners, field.in_column = people[field.value.text], True
    return found


def _fields(search: Search, record: Record, labels: set[str]) -> Iterator[Field]:
    """Without the headings that each row repeats, and the type of a block of content."""
    for value in record.values:
        if value.place and not (value.label in ("type", "role") and value.text in _BLOCK_TYPES):
            start, end = value.span
            label = "td" if "tr" in value.labels else next((x for x in reversed(value.labels) if not x.isdigit()), "")
            is_key = bool(_ENDS_A_KEY.match(search.text, end)) and (value.text in labels or search.text[end] in "\\\"'")
            yield Field(value, start, end, search.named(start, end), label, is_key)


def _regrouped(parsed: dict[Record, list[Field]], text: str) -> dict[Record, list[Field]]:
    """One record for each person, also where a form keeps their fields apart, or those of several together."""
    records: dict[Record, list[Field]] = defaultdict(list)
    made: dict[Hashable, Record] = {}
    loose = Record([])  # XML elements that have no parent
    for record, values in parsed.items():
        fields = [field for field in values if not field.is_key and not _TEXT_TAG.fullmatch(field.label)]
        counts = Counter(field.label for field in fields)
        lists = {label for label, count in counts.items() if label and count > 1}
        by_column = len(lists) > 1 and any(map(_label_kind, lists))
        is_numbered = all(field.value.label.isdigit() for field in fields)
        row, end = 0, max(0, fields[0].start - 1000) if fields else 0
        for field in fields:
            own = record
            if field.label == "td":  # whatever tags are inside the cell
                own = made.setdefault(text.rfind("<tr", 0, field.start), Record([]))
            elif is_numbered:  # a column of a data frame
                own = made.setdefault((record.parent, field.value.label), Record([], record.parent))
            elif field.label in lists and by_column:  # commas count, as an empty cell is no field
                _, opens, gap = text[end : field.start].rpartition("[")
                row, end = gap.count(",") + (0 if opens else row), field.end
                own = made.setdefault((record, row), Record([], record))
            elif field.label in lists and not _label_kind(field.label):
                own = made.setdefault((record, field.label), Record([], record))
            elif len(field.value.labels) == len(fields) == 1 and text[field.start - 1] == ">":
                own = loose = Record([]) if any(each.label == field.label for each in records[loose][-50:]) else loose
            records[own].append(field)
    return {record: fields for record, fields in records.items() if fields}


def _join_halves(search: Search, fields: list[Field]) -> None:
    """Find the names whose surname is one cell of a record, and whose given name is another."""
    if not any(within(search.halves, field.start, field.end) for field in fields):
        return
    cells = defaultdict(list)  # by their first word
    for field, reading in ((field, field.value.reading()) for field in fields):
        for cell in _CELL.finditer(reading.text, 0, 2000):
            cells[squeeze(fold(cell[0].partition(" ")[0]))].append((field, cell[0], reading.source(*cell.span())))
    for field, surname, span in (cell for group in cells.values() for cell in group):
        for half in within(search.halves, *span):
            for other, given, place in (x for name in parse_name(half.half_of) for x in cells.get(name.given, [])[:20]):
                given = given.partition(" ")[0] if _label_kind(other.label) else given
                if place != span and make_up(half.half_of, given, surname):
                    search.confirm(half._replace(start=span[0]), *place)
                    other.named, field.named, field.label = search.named(*place), search.named(*span), "name"
                    break


class _Identities:
    """Whose each record is. One that does not say belongs to the record around it."""

    def __init__(self, records: dict[Record, list[Field]]) -> None:
        self._known: dict[Record | None, tuple[Owners, bool, bool]] = {None: (None, False, False)}
        self._fields = defaultdict(list[Field], {record: list(fields) for record, fields in records.items()})
        self._name_labels = {field.label for fields in records.values() for field in fields if _is_registered(field)}
        for record, fields in records.items():  # the name may stand one level down
            if record.parent and len(fields) == 2 and _label_kind(label := fields[0].value.text[:30]):
                self._fields[record.parent].append(replace(fields[1], label=label))  # {"key": "name", "value": ...}
            elif record.parent and any(map(_label_kind, fields[0].value.labels[-2:-1])):
                self._fields[record.parent] += (field for field in fields if _label_kind(field.label))

    def of(self, record: Record | None) -> tuple[Owners, bool, bool]:
        """Its owners, whether a name field gave them, and whether they are those of a record around it."""
        if record and record not in self._known:
            outer, is_named, _ = self.of(record.parent)
            own, by_label = self._own(self._fields[record], in_theirs=is_named and bool(outer))
            self._known[record] = (outer, is_named, True) if own is None else (own, by_label, False)
        return self._known[record]

    def _own(self, fields: list[Field], *, in_theirs: bool) -> tuple[Owners, bool]:
        """A name field decides, and else a bare name. Inside a registered person's record, a name may be a firm's."""
        short = [field for field in fields if len(field.value.text) < _SHORT]
        for kinds in (("name", "surname"), ("person",)):
            naming = [(field, kind) for field in short if (kind := _label_kind(field.label)) in kinds]
            if registered := OTHERS.union(*(field.named for field, _ in naming if field.value.text.count(" ") < 6)):
                return registered, True
            for text, kind in ((field.value.text, kind) for field, kind in naming):
                if kind == "surname" or wording.find_people(text) or (kind == "name" and wording.is_given_name(text)):
                    return OTHERS, True
        shaped = [each for each in short if " " in each.value.text and wording.is_name_shape(each.value.text)]
        if any(_label_kind(field.label) == "name" for field in shaped) and (
            not in_theirs or any(wording.says("life_label", " ".join(name_words(field.label))) for field in fields)
        ):
            return OTHERS, True
        is_list = len({field.label for field in fields}) == 1
        if is_list and (len(shaped) == len(fields) or (shaped == fields[1:] and len(shaped) > 1)):
            return None, False  # of names, and no row
        if bare := next(filter(_is_registered, short), None):
            is_numbered = len({field.label.rstrip("0123456789") for field in fields if field.label}) == 1 < len(fields)
            return None if is_numbered and not is_list else bare.named, False  # "Week 1", "Week 2" are a list too
        for field in shaped if len(fields) > 1 and not in_theirs else ():
            if field.label in self._name_labels or (not field.label and wording.find_people(field.value.text)):
                return OTHERS, False
        return None, False


def _is_registered(field: Field) -> bool:
    """Whether a field is a registered name and little else."""
    text = field.value.text
    is_bare = field.named and len(text) < _SHORT and (text.islower() or not wording.has_plain_words(text))
    return bool(is_bare) and len(wording.find_people(text)) < 2


def _people_in(labels: set[str], search: Search) -> dict[str, frozenset[str]]:
    """Whom keys and headings name. Beside a registered name, any that is written like a name is one."""
    found, ends = Search("\0".join(labels), search.indexes), accumulate(len(label) + 1 for label in labels)
    named = {label: found.named(end - len(label) - 1, end) for label, end in zip(labels, ends, strict=True)}
    return {
        label: owners
        for label, owners in named.items()
        if owners or (wording.is_name_shape(label) and (found.names or wording.find_people(label)))
    }


def _sole_passage(search: Search, fields: list[Field]) -> Owners:
    """Whom a record's text is about, if that is one registered person alone. Its other fields are then theirs."""
    for field in (field for field in fields if field.label and len(field.named) == 1 and field.value.is_prose):
        people = {field.value.text[slice(*span)] for span in wording.find_people(field.value.text[:2000])}
        if len(people) < 2 and search.named(field.start, min(field.end, field.start + 300)):
            return field.named
    return None


@lru_cache(maxsize=4096)
def _label_kind(label: str) -> str:
    """`name`, `surname`, or `person` for a label that may as well hold something else."""
    words = " ".join(name_words(label))
    return next((kind for kind in ("surname", "name", "person") if wording.says(f"{kind}_label", words)), "")
