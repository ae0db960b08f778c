"""Whom each field of a text's records is about, as far as their structure says."""

import re
from collections import Counter
from collections.abc import Hashable, Iterator
from dataclasses import dataclass, replace
from functools import cache, lru_cache
from operator import attrgetter

from sixrail.checks.subjects import wording
from sixrail.checks.subjects.names import name_words, parse_name
from sixrail.checks.subjects.search import OTHERS, Owners, Search, within
from sixrail.detect import fold
from sixrail.text import names
from sixrail.text.documents import Record, Value, read_inside
from sixrail.text.views import Reading
from sixrail.text.words import squeeze

_ENDS_A_KEY = re.compile(r"""[\\"'*]*\s*[:=：]""")
_CELL = re.compile(r'[^\s,;|"](?:[^,;|"\t]*[^\s,;|"])?')
_TEXT_TAG = re.compile(r"h\d|p|li|div|span|b|strong|a|d[dt]")  # these follow on like lines, and make no record
_BLOCK_TYPES = names.vocabulary("text json resource Document tool_result user assistant tool system")


@dataclass(slots=True, eq=False)
class Field:
    value: Value
    start: int
    end: int
    named: frozenset[str]  # the registered people in it
    label: str  # the nearest that is no number
    owners: Owners = None
    is_key: bool = False
    is_inner: bool = False  # in an object inside a named person's record, where keys may be facts too
    in_column: bool = False  # of a table that has a person in each column

    @property
    def is_registered_name(self) -> bool:
        """Whether it is a registered name and little else."""
        text = self.value.text
        return bool(self.named) and len(text) < 100 and (text.islower() or not wording.has_plain_words(text))


class Records:
    """Reads one block. `view` leads back to the text of `search`."""

    def __init__(self, search: Search, view: Reading, text: str) -> None:
        self._search, self._view, self._text = search, view, text
        self._records: dict[Record, list[Field]] = {}
        self._regrouped: dict[Hashable, Record] = {}
        self.fields: list[Field] = []
        records = read_inside(Value((), text)).records
        self._labels = {label for record in records for value in record.values for label in value.labels}
        for record in records:
            self._add(record)
        for record in self._records if search.halves else ():
            self._join_halves(self._records[record])
        self._name_labels = {field.label for field in self.fields if field.is_registered_name and not field.is_key}
        self._assign()
        self.fields.sort(key=attrgetter("start"))

    def _add(self, record: Record) -> None:
        fields = []
        for value in record.values:
            if value.place is None or (value.label in ("type", "role") and value.text in _BLOCK_TYPES):
                continue  # a heading that each row repeats, or the type of a block of content
            start, end = value.span
            label = next((each for each in reversed(value.labels) if not each.isdigit()), "")
            label = "td" if "tr" in value.labels else label
            field = Field(value, start, end, self._search.named(*self._view.source(start, end)), label)
            field.is_key = value.text in self._labels and bool(_ENDS_A_KEY.match(self._text, end))
            self.fields.append(field)
            fields += [] if field.is_key or _TEXT_TAG.fullmatch(label) else [field]
        for field, key, parent in self._regroup(record, fields):
            own = record if key is None else self._regrouped.setdefault(key, Record([], parent))
            self._records.setdefault(own, []).append(field)

    def _regroup(self, record: Record, fields: list[Field]) -> Iterator[tuple[Field, Hashable, Record | None]]:
        """Each field with a key for the record that it is really in, if that is another, and with that one's parent."""
        counts = Counter(field.value.labels for field in fields)
        lists = [field for field in fields if counts[field.value.labels] > 1 and field.label]
        by_column = len({field.label for field in lists}) > 1 and any(_label_kind(field.label) for field in lists)
        is_numbered = all(field.value.label.isdigit() for field in fields)
        row = end = 0
        for field in fields:
            labels, gap, end = field.value.labels, self._text[end : field.start] if by_column else "", field.end
            row = (0 if "[" in gap else row) + gap.rpartition("[")[2].count(",")
            if field.label == "td":  # whatever tags are inside the cell
                yield field, self._text.rfind("<tr", 0, field.start), None
            elif is_numbered:  # a column of a data frame
                yield field, (record.parent, field.value.label), record.parent
            elif by_column and counts[labels] > 1:
                yield field, (record, row), record
            elif counts[labels] > 1 and field.label and not _label_kind(field.label):
                yield field, (record, labels), record
            elif len(labels) == len(fields) == 1 and self._text[field.start - 1] == ">":  # elements with no parent
                last = self._regrouped.get("elements")
                if last and any(each.label == field.label for each in self._records[last]):
                    del self._regrouped["elements"]
                yield field, "elements", None
            else:
                yield field, None, None

    def _join_halves(self, fields: list[Field]) -> None:
        """Find the names whose surname is one cell of a record, and whose given name is another."""
        source = self._view.source
        if not any(within(self._search.halves, *source(field.start, field.end)) for field in fields):
            return
        readings = ((field, field.value.reading()) for field in fields)
        cells = [
            (field, cell[0], source(*reading.source(*cell.span())))
            for field, reading in readings
            for cell in _CELL.finditer(reading.text, 0, 2000)
        ]
        for field, surname, span in cells:
            for half in within(self._search.halves, *span):
                for other, given, place in cells:
                    if place != span and _make(half.half_of, given, surname, is_labelled=_label_kind(other.label)):
                        self._search.confirm(half._replace(start=span[0]), *place)
                        other.named, field.named = self._search.named(*place), self._search.named(*span)
                        field.label = "name"

    def _assign(self) -> None:
        """A record that does not say whose it is belongs to the record around it."""
        lifted: dict[Record, list[Field]] = {}  # from an inner object that holds the name, such as `patient`
        for record, fields in self._records.items():
            if record.parent and len(fields) == 2 and _label_kind(fields[0].value.text[:30]):  # a label and its value
                lifted.setdefault(record.parent, []).append(replace(fields[1], label=fields[0].value.text))
            elif record.parent and len(labels := fields[0].value.labels) > 1 and _label_kind(labels[-2]):
                lifted.setdefault(record.parent, []).extend(field for field in fields if _label_kind(field.label))

        @cache
        def identity(record: Record | None) -> tuple[Owners, bool, bool]:
            """Its owners, whether a name field gave them, and whether they are those of a record around it."""
            if record is None:
                return None, False, False
            owners, is_named, _ = identity(record.parent)
            fields = self._records.get(record, [])
            own, by_label = self._identity([*fields, *lifted.get(record, ())], in_theirs=is_named and bool(owners))
            return (owners, is_named, True) if own is None else (own, by_label, False)

        people, headings = self._people_in_labels(), set[str]()
        for record, fields in self._records.items():
            owners, is_named, is_inherited = identity(record)
            is_across = len(fields) > 2 and all((each.label in people) == (each is not fields[0]) for each in fields)
            outer = self._records.get(record.parent) if record.parent else None
            is_metadata = any(map(_label_kind, fields[0].value.labels[-2:-1]))
            passage = None if owners is not None else _sole_passage(outer if outer and is_metadata else fields)
            for field in fields:
                labels = field.value.labels
                is_keyed = is_across or self._text[max(0, field.start - 6) : field.start].strip("\\\"'[* ").endswith(
                    ":"
                )
                by_label = [people[label] for label in labels[: len(labels) - (not is_keyed)] if label in people]
                field.owners = OTHERS.union(owners or (), *by_label) if by_label else owners
                if passage and field.owners is None and (is_metadata or not field.value.is_prose):
                    field.owners = passage
                field.is_inner, field.in_column = is_named and is_inherited, is_across
            if is_across:
                fields[0].owners = OTHERS
                headings.update(each.label for each in fields[1:])
        for field in self.fields:
            if field.value.text in headings and not field.is_key:
                field.owners, field.in_column = people[field.value.text], True

    def _identity(self, fields: list[Field], *, in_theirs: bool) -> tuple[Owners, bool]:
        """Whose record this is, and whether a name field says so. In a person's own record a name may be a firm's."""
        short = [field for field in fields if len(field.value.text) < 100]
        for kinds in (("name", "surname"), ("person",)):
            naming = [field for field in short if _label_kind(field.label) in kinds]
            if registered := OTHERS.union(*(field.named for field in naming if field.value.text.count(" ") < 6)):
                return registered, True
            for field in naming:
                text, kind = field.value.text, _label_kind(field.label)
                if kind == "surname" or wording.find_people(text) or (kind == "name" and wording.is_given_name(text)):
                    return OTHERS, True
        shaped = [field for field in short if not field.named and wording.is_name_shape(field.value.text)]
        is_a_person = not in_theirs or any(wording.says("life_label", _spaced(field.label)) for field in fields)
        if is_a_person and any(_label_kind(field.label) == "name" for field in shaped):
            return OTHERS, True
        bare = [field for field in short if field.is_registered_name and (field.label or len(fields) > 1)]
        is_roll = len(fields) - 1 <= len(bare) + len(shaped) > 1 and len({field.label for field in fields}) == 1
        if bare and not (is_roll and (fields[0] not in bare or len(bare) + len(shaped) == len(fields))):
            return bare[0].named, False
        is_other = any(each.label in self._name_labels or _is_unlabelled_person(each) for each in shaped)
        return OTHERS if is_other and not in_theirs and len(fields) > 1 and not is_roll else None, False

    def _people_in_labels(self) -> dict[str, frozenset[str]]:
        """Whom keys and headings name. Beside a registered name, any that is written like a name is one."""
        met = self._search.named(*self._view.source(0, len(self._text)))
        words, people = {word for name in met for word in name_words(name)}, {}
        for label in self._labels if met else ():
            if any(word in squeeze(fold(label)) for word in words):
                people[label] = Search(label, self._search.indexes).named(0, len(label))
        people = {label: owners for label, owners in people.items() if owners}
        others = (
            each for each in self._labels if wording.is_name_shape(each) and (people or wording.find_people(each))
        )
        return dict.fromkeys(others, OTHERS) | people


def _make(name: str, given: str, surname: str, *, is_labelled: object) -> bool:
    """Whether two cells make up a name and no more: "Mark Gill" is no surname of Robert Gill's."""
    first, last = squeeze(fold(given.partition(" ")[0] if is_labelled else given)), squeeze(fold(surname))
    return any(
        (each.middle + each.surname).endswith(last)
        and first.startswith(each.given)
        and first[len(each.given) :] in each.middle
        for each in parse_name(fold(name))
    )


def _sole_passage(fields: list[Field]) -> Owners:
    """Whom a record's text is about, if that is one registered person alone. Its other fields are then theirs."""
    for field in fields:
        text = field.value.text[:2000]
        if field.label and len(field.named) == 1 and len({text[a:b] for a, b in wording.find_people(text)}) < 2:
            return field.named
    return None


def _is_unlabelled_person(field: Field) -> bool:
    return not field.label and bool(wording.find_people(field.value.text))


@lru_cache(maxsize=4096)
def _label_kind(label: str) -> str:
    """`name`, `surname`, or `person` for a label that may as well hold something else."""
    return next((kind for kind in ("surname", "name", "person") if wording.says(f"{kind}_label", _spaced(label))), "")


def _spaced(label: str) -> str:
    return " ".join(names.name_words(label))
