"""Values under a label that does not stand next to them: in a column, a list or an object."""

import re
from collections.abc import Iterator
from functools import lru_cache

from sixrail.detect import passwords, personal, phones
from sixrail.detect.disguises import fold
from sixrail.detect.labels import Cue, Cues, Label, label_words, listed, read_label
from sixrail.detect.spans import Span
from sixrail.model.kinds import DOCUMENT_KINDS
from sixrail.text.documents import Document, Record, Value, read_document, read_inside
from sixrail.text.linear import as_bytes

_REST_OF_LABEL = re.compile(r"[\w.#-]{0,24}+(?: ?(?:[\w.#-]{1,24}+|\([^()\n]{0,24}\))){0,3}+")
_LINE_NUMBER = r" *+\d++→| {2,}+\d++\t"  # as a tool that shows a file puts before each line
_GAP = rf"(?:{_LINE_NUMBER}|\s)*+"
_PLACE = re.compile(  # what follows a label: more than one value, one, or the next heading
    r"""["'*`]*+(?:(?P<parent>"""
    r""" *+(?:[:=] *+(?P<bracket>[\[{])|: *+(?:[|>]|\d+, ?\d|[\r\n](?!\s*+(?:["/@]|[a-z_]+[ .(]\D)))|= *+\w+\(\w+=)"""
    r"""|(?P<beside></|(?<=["'])\s*+>)|>|(?<=')\),\s*+\("""
    r"""|(?:[\r\n]\s*+\w++:[^\r\n]{0,80}+){0,2}?[\r\n]\s*+(?:value|number):"""
    rf"""|(?<=["']){_GAP}(?:[\]/]|value|,{_GAP}(?:\d|["'][^"']*+["'](?:(?!:)|[^,{{}}]{{0,80}}+\}})"""
    r"""|[^{}]{0,80}?["'_](?i:value|number)["']:)))"""
    r"""|(?P<key> *+[:=](?!=))|(?P<heading> *+(?!,\s*+["']\w+["']:)[,;|│\t\r\n]|  ))"""
)
_BRACKETS = {"[": re.compile(r"[\[\]]"), "{": re.compile("[{}]")}
_PLAIN_TAG = re.compile(r"<(?![^<>]{0,60}/>|[^<>]*(?:value=|number=|CDATA))[^<>]*+>?")  # that holds no value
_REACH = 400  # characters from a label in which the first of its values must stand
_KUBERNETES = re.compile(r"""kind["']?: ?["']?Secret""")
_IN_IDENTIFIER = re.compile(r"[0-9][A-Za-z]{0,12}\Z")
_VALUE_AFTER = re.compile(r"""[\s"'*]*+[^\r\n"]{0,120}+"?""")
_FIGURES = re.compile(r"(?<!\w{9})[0-9](?:[ ./()-]{0,2}[0-9]){3}")
_LONG_NUMBER = re.compile(r"[0-9](?:[\s()./',-]{0,3}[0-9]){6}|[A-Z]{5}[0-9]{4}")
_CANDIDATES = {  # what must stand soon after a parent, if it is not figures
    "password": re.compile(r"""\w[0-9]|(?:["'-]|value:)[ \t]?\w|[>|][-+]?\s*+\w"""),
    "key": re.compile(r"[0-9][\w-]{0,9}[A-Za-z][0-9]"),
    "street": re.compile(r"[0-9] ?[^\W\d]{2}|[^\W\d][ ,.]+[0-9]|\w \w+(?:\Z|[\n\"'])|[^\0-~][0-9]"),
    **dict.fromkeys(("", "phone", "ssn", "card"), _LONG_NUMBER),  # "" is an id that only its checksum confirms
}
_OPENS_LINE = re.compile(rf"""[\r\n]|[:=] ?["']?|{_LINE_NUMBER}""")
_LINES = re.compile(
    rf"([^\r\n]{{0,2000}}+)(?:[-=+|:,;\s\u2500-\u257f]*[\r\n]|#.*+|{_LINE_NUMBER})*+([^\r\n]{{0,400}}+)"
)
_NO_HEADER = re.compile(
    r"[={]|\": |\A\s[^,]*,\Z|[a-z]\((?![\w%$]{1,4}\))|\.\Z|\A\s*(?:#\s|//|\*\s|from |import |return )|(?:[a-z]+ ){6}"
)
_DELIMITER = re.compile(r"[,;|│\t]|(?<=\S)  (?= *\S)")
_TIGHT_CELLS = re.compile(r'\w"?[,;\t]"?\w')
_AFTER_KEY = re.compile(r"""[:=] *+[bru]?["'`]?\Z""")
_NUMBER = re.compile(  # also as a spreadsheet saves it: with thousands, a decimal or an exponent
    r"(?<![\w.:/-])([+(]{0,2}\d(?:[\d\s()./'-]|,(?=\d{3}\b)){5,24}?)(?:[.,]00?|[eE]\+\d\d)?"
    r"(?=[,;](?!\d{3}\b)|\Z| \(?[a-z]|x)"
)
_SIZES = {"phone": range(7, 16), "ssn": range(9, 10), "card": range(12, 20)}
_COLUMNS = (*_SIZES, *DOCUMENT_KINDS, "birth_date", *passwords.KINDS)
_NO_NUMBER = re.compile(r"\d{4}-\d\d-\d\d|\d+\.\d\d?|\d{1,3}(?:\.\d{1,3}){3}|1\d{12}")
_NOTHING = re.compile(r"(?i)none(?: \w+)?|null|n/?a|nil|unknown|true|false|yes|no|str(?:ing)?|[\W\d_]*")
_BETWEEN_PLACEHOLDERS = re.compile(r"[^\0\s](?:[^\0]*[^\0\s])?")
_ANY_NAME = re.compile(r"(?:[^\W\d_]|[\u0900-\u0dff'’.,·・ -]){2,80}")
_MAILBOX_NAME = re.compile(rf"""(?:\A|(?<=[,;] ))"?({personal.NAME.pattern})"? ?[<(][^\s<>@]{{1,64}}@""")
_STRUCTURE = re.compile(r"[\r\n<\[{：]|:\D|: ?\d{3}")
_DEEPEST_PROSE = 2


def _may_have_fields(text: str, cues: list[Cue]) -> bool:
    for start, end, label in cues:
        if label.phrase == "secret" and _KUBERNETES.search(text, max(end - 16, 0), end):
            return True
        rest = _REST_OF_LABEL.match(text, end)
        place = rest and _PLACE.match(text, rest.end())
        if not rest or not place or (place["key"] and label.kind != "street"):
            continue
        if not read_label(label.phrase + rest[0]).phrase or _IN_IDENTIFIER.search(text, max(start - 12, 0), start):
            continue
        candidate = _CANDIDATES.get(label.kind, _FIGURES)
        if _heads_a_column(text, end) if place["heading"] else candidate.search(_covered(text, place)):
            return True
    return False


def _covered(text: str, place: re.Match[str]) -> str:
    """The text in which a value of the label before this place would stand."""
    after, depth = text[place.start() : place.start() + _REACH], 0
    if place["key"] and (value := _VALUE_AFTER.match(text, place.end())):
        return text[place.start() : value.end()]
    for bracket in _BRACKETS[place["bracket"]].finditer(after) if place["bracket"] else ():
        if not (depth := depth + (1 if bracket[0] in "[{" else -1)):
            return after[: bracket.end()]
    return _PLAIN_TAG.sub('"', after) if place["beside"] else after


def _heads_a_column(text: str, end: int) -> bool:
    lines = _LINES.match(text, end)
    assert lines is not None
    header = _OPENS_LINE.split(text[max(end - 120, 0) : end])[-1] + lines[1]
    delimiters = set(_DELIMITER.findall(header))
    # Under a header that is plainly one, the first row may start with a cell of several lines.
    row = text[lines.start(2) : lines.start(2) + _REACH] if _TIGHT_CELLS.search(header) else lines[2]
    is_row = row == "" or any(each in row for each in delimiters)  # or it is the last, with its value beside it
    if not delimiters:  # a single column
        return len(header.strip()) < 32 and bool(_FIGURES.search(lines[2], 0, len(header) + 24))
    is_list = ", " in header and not re.search("[0-9]", lines[1] + lines[2])  # of names in code, or of words
    return is_row and not is_list and not _NO_HEADER.search(header)


class Fields:
    def __init__(self, cues: Cues, regions: tuple[str, ...]) -> None:
        self.cues, self._regions = cues, regions
        self._reads_all = not cues.kinds.isdisjoint(("person", "health"))  # their values have no shape to look for

    def is_worth_parsing(self, text: str, cues: list[Cue]) -> bool:
        """Whether parsing could find more than reading on from each cue does. Most texts need no parsing."""
        return self._reads_all or (bool(cues) and _may_have_fields(text, cues))

    def in_text(self, text: str) -> list[Span]:
        return list(self._in_original(read_document(text, spans=True), 0))

    def _in_original(self, document: Document, depth: int) -> Iterator[Span]:
        for value, spans in self.find(document):
            if spans:
                reading = value.reading()
                shift = reading.text.find(value.text)  # it is not there if its lines were wrapped
                for start, end, kind, canonical in spans:
                    place = reading.source(start + shift, end + shift) if shift >= 0 else value.span
                    yield Span(*place, kind, canonical)
            elif depth < _DEEPEST_PROSE and self.may_be_in(value.text):
                yield from self._in_original(read_inside(value), depth + 1)

    def may_be_in(self, text: str) -> bool:
        if len(text) < 8 or not _STRUCTURE.search(text):
            return False
        return self.is_worth_parsing(text := fold(text), self.cues.find(text, as_bytes(text)))

    def find(self, document: Document) -> Iterator[tuple[Value, list[Span]]]:
        """Each value, with the spans in its text."""
        heading = Label("")  # of a single column, which a parser cannot tell from a list of lines
        for record in document.records:
            for index, value in enumerate(record.values):
                if value.labels or value.is_running or len(record.values) > 1:
                    spans, heading = self._labelled(value, record, index), Label("")
                elif not (spans := self._spans(heading, False, value, record) if heading.kind in _COLUMNS else []):
                    heading = read_label(value.text) if len(value.text) < 32 else Label("")
                yield value, spans or self._mailbox_names(value)

    def _labelled(self, value: Value, record: Record, index: int) -> list[Span]:
        if value.labels[-2:-1] in (("data",), ("stringData",)) and _is_kubernetes_secret(record.parent):
            return [Span(0, len(value.text), "credential", value.text)] * ("\0" not in value.text)
        label, is_direct = _label_of(value.labels)
        is_pair = index == 1 == len(record.values) - 1 and not label.kind
        if not label.phrase and (is_pair or value.label.lower() in ("value", "number")):
            label, is_direct = _named_before(record, index), False
        is_wanted = (label.kind in self.cues.kinds or label.checksum) and not value.is_running
        return self._spans(label, is_direct, value, record) if is_wanted else []

    def _mailbox_names(self, value: Value) -> list[Span]:
        """`Ana Ruiz <ana@corp.test>` needs no label."""
        if "person" not in self.cues.kinds or "@" not in value.text or value.is_running:
            return []
        return [personal.words_span(value.text, *name.span(1), "person") for name in _MAILBOX_NAME.finditer(value.text)]

    def _spans(self, label: Label, is_direct: bool, value: Value, record: Record) -> list[Span]:
        kind, text = label.kind, value.text
        if kind in passwords.KINDS:
            is_judged = is_direct and _follows_its_key(value)  # with more care, as it may be source code
            is_secret = not is_judged and passwords.is_listed_secret(text, label, is_sure=is_direct)
            return [Span(0, len(text), "credential", text)] if is_secret else []
        if kind in _SIZES and (spans := list(self._numbers(kind, text))):
            return spans
        if kind == "health" or (kind == "maybe_health" and _subject(value, record) == "person"):
            parts = [part for part in _BETWEEN_PLACEHOLDERS.finditer(text) if not _NOTHING.fullmatch(part[0])]
            return [personal.words_span(text, *part.span(), "health") for part in parts]
        if kind == "person":
            return [personal.words_span(text, 0, len(text), kind)] if _is_name(label, value, record) else []
        span = personal.value_at(label, text, 0)
        return [] if not span or (kind == "street" and _subject(value, record) == "thing") else [span]

    def _numbers(self, kind: str, text: str) -> Iterator[Span]:
        for number in _NUMBER.finditer(text, 0, 200):
            digits = re.sub(r"\D", "", fold(number[1]))
            if len(digits) in _SIZES[kind] and not _NO_NUMBER.fullmatch(number[1]):
                known = phones.national(digits, self._regions) if kind == "phone" else None
                yield Span(number.start(1), number.end(), kind, known or digits)


def _is_name(label: Label, value: Value, record: Record) -> bool:
    """Under `surname` any words are. Under `name` the record must not be a thing's, and under `user` it takes two."""
    text = value.text
    if not _ANY_NAME.fullmatch(text) or text.count(" ") > 5 or _NOTHING.fullmatch(text):
        return False
    if label.phrase and (label.phrase not in listed("names") or listed("people") & {*label_words(value.label)}):
        return True
    subject = _subject(value, record) if label.phrase else ""
    if subject == "thing" or not listed("things").isdisjoint(label_words(text)):
        return False
    return not text.islower() if subject == "person" else " " in text and bool(personal.NAME.fullmatch(text))


@lru_cache(maxsize=4096)
def _label_of(labels: tuple[str, ...]) -> tuple[Label, bool]:
    """The nearest label that says anything, and whether it is direct. One unknown key may stand between."""
    if not labels or labels[-1] in ("item", "entry"):  # as XML writes a list
        return _label_of(labels[:-1]) if labels else (Label(""), False)
    label, (above, is_direct) = read_label(labels[-1]), _label_of(labels[:-1][-4:])
    if label.phrase in listed("names") and (above.kind == "health" or not _is_bare(labels[-1])):
        return (above, False) if above.kind == "health" else (Label(""), False)  # a drug's name, or a file's
    *before, last = ["", *label_words(labels[-1])]
    is_people = last.removesuffix("s") in listed("people") or (len(before) == 2 and last in listed("by"))
    if is_people and not (label.phrase or above.phrase):
        return Label("person"), False
    if labels[-1].lower() == "id" and above.kind in ("passport", "licence", "national_id") and above.is_sure:
        return above, True
    is_part = above.phrase in listed("names")  # as in `name: {first: ...}`
    if is_part and (both := read_label(f"{labels[-1]} {labels[-2]}")).phrase not in listed("names"):
        return both, True
    if label.kind == "filler":
        return (above, is_direct) if above.phrase and (above.is_sure or above.kind not in _SIZES) else (label, False)
    if label.kind or label.checksum:
        return label, True
    is_covered = is_direct and (above.is_sure or above.kind == "health") and above.kind != "street"
    return above if is_covered else label, False


def _is_bare(label: str) -> bool:
    """Whether a word for `name` is said to be a person's, or has nothing but filler beside it."""
    words = [word for word in label_words(label) if word not in listed("filler")]
    return len(words) == 1 or not listed("people").isdisjoint(words[-2:])


def _named_before(record: Record, index: int) -> Label:
    """The label of a value that has it beside it: `{"type": "passport", "value": ...}`, or a row of two cells."""
    for other in reversed(record.values[max(index - 3, 0) : index + 2]):
        is_naming = listed("naming") & {*label_words(other.label)[-1:]}
        if is_naming or (index and other is record.values[index - 1] and len(record.values) == 2):
            return read_label(other.text) if len(other.text) < 48 else Label("")
    return Label("")


def _follows_its_key(value: Value) -> bool:
    if not value.place or read_label(value.label).kind == "filler":
        return False
    view, start, *_ = value.place
    return _AFTER_KEY.search(view.text, max(start - 6, 0), start) is not None


def _is_kubernetes_secret(record: Record | None) -> bool:
    return record is not None and any(each.label == "kind" and each.text == "Secret" for each in record.values[:8])


def _subject(value: Value, record: Record) -> str:
    """Whether a value's record is about a `person` or a `thing`, if its labels tell."""
    return _subject_of(value.labels[-2:], tuple(each.label for each in record.values[:24]))


@lru_cache(maxsize=1024)
def _subject_of(above: tuple[str, ...], beside: tuple[str, ...]) -> str:
    own = {word.removesuffix("s") for label in above for word in label_words(label)}
    others = {word for label in beside for word in label_words(label)}
    kinds = {read_label(label).kind for label in beside}
    if own & listed("things") and not own & listed("people"):
        return "thing"
    if own & listed("people") or kinds & {"birth_date", "ssn", "health", *DOCUMENT_KINDS} or others & {"email", "age"}:
        return "person"
    if others & listed("people"):
        return "person" if not others & listed("things") else ""
    return "thing" if others & listed("things") else "person" if "phone" in kinds else ""
