"""The scanner: every finder over every view of a text."""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from itertools import accumulate, chain
from typing import Any

import re2

from sixrail.detect import emails, ibans, idioms, keys, network, numbers, passwords, personal
from sixrail.detect.disguises import UNSPACED, fold, unescape
from sixrail.detect.fields import Fields
from sixrail.detect.labels import Cue, Cues, read_label
from sixrail.detect.ner import NameModel, outside_address
from sixrail.detect.passages import outside_sentence
from sixrail.detect.presidio import PresidioRecognizers
from sixrail.detect.readings import Layer, layers
from sixrail.detect.spans import Finder, Span, disjoint
from sixrail.detect.streaming import settled_in
from sixrail.model.kinds import KINDS
from sixrail.model.lazy import lazy
from sixrail.policy.detect import DetectSettings
from sixrail.text.documents import read_structure
from sixrail.text.linear import Triggers, as_bytes, unfinished, well_formed
from sixrail.text.tags import without_placeholders
from sixrail.text.views import Reading

Recognizer = Callable[[str], list[Span]]

_WORD = re.compile(rf"""[^\s"'\0{UNSPACED}]+""")


class _Finders:
    """Finders behind one pass that tells which of them have work to do."""

    def __init__(self, *finders: Finder) -> None:
        self._finders, self._triggers = finders, Triggers([finder.trigger for finder in finders])

    def find(self, text: str, data: bytes) -> list[Span]:
        spans: list[Span] = []
        for index in sorted(self._triggers.present(data)):
            spans += self._finders[index].find(text, data)
        return spans


_IN_HEADERS_AND_URLS = _Finders(*passwords.FINDERS)
_IDIOMS = _Finders(*idioms.finders())  # apart, as in one automaton the states of words and those of formats multiply


@cache
def _by_format(regions: tuple[str, ...]) -> _Finders:
    """In order of precedence, for text that two of them claim."""
    families = (keys.FINDERS, passwords.FINDERS, emails.FINDERS, ibans.FINDERS, network.FINDERS)
    return _Finders(*chain(*families), numbers.finder(regions))


@cache
def _cues(extra_kinds: tuple[str, ...]) -> Cues:
    return Cues(frozenset({*KINDS, *passwords.KINDS, *extra_kinds, *["maybe_health"] * ("health" in extra_kinds)}))


def _in_original(reading: Reading, spans: list[Span]) -> list[Span]:
    if reading.parent is None or not spans:
        return spans
    placed = []
    for span in spans:
        start, end = reading.source(span.start, span.end)
        make = type(span) if end - start == span.end - span.start else Span  # in disguise, it is not `Evident`
        placed.append(make(start, end, span.kind, span.value))
    return placed


def _without_hosts(text: str, spans: list[Span]) -> list[Span]:
    """`spans` less each `password@host` of a URL, which reads as an address."""
    ends = {span.end for span in spans if span.kind == "credential"}
    return [span for span in spans if span.kind != "email" or text.rfind("@", span.start, span.end) not in ends]


class Scanner:
    """Finds values in text. It holds no state, so threads may share one."""

    def __init__(self, settings: DetectSettings | None = None) -> None:
        settings = settings or DetectSettings()
        self._by_format = _by_format(settings.phone_regions)
        self._extra_kinds, self._regions = settings.extra_kinds, settings.phone_regions
        self._patterns = {kind: re2.compile(pattern) for kind, pattern in settings.patterns.items()}
        self._unfinished = unfinished(settings.patterns.values()) if settings.patterns else None
        self._extras: list[Recognizer] = []
        if settings.presidio:
            self._extras.append(PresidioRecognizers(settings.presidio))
        if settings.ner:
            self._extras.append(NameModel(settings.ner))
        self.slow = bool(self._extras)
        """Whether a scan takes long enough that async callers should run it in a thread."""

    @lazy
    def _fields(self) -> Fields:
        return Fields(_cues(self._extra_kinds), self._regions)

    def scan(self, text: str, *, whole: bool = False) -> list[Span]:
        """The values in `text`, sorted and without overlaps.

        In a `whole` text a label counts for all of its column, list or object, which is more than a stream can see.
        """
        return self._scan(layers(text), self._extras, whole=whole)

    def scan_fields(self, content: Any, texts: Sequence[str]) -> dict[str, list[Span]]:
        """The values in nested content that only its labels give away, for those of its `texts` that hold any."""
        cued = list(dict.fromkeys(texts))
        if not self._extra_kinds:
            folded = [fold(text) + "\0\0" for text in cued]  # no phrase crosses two
            cues = self._fields.cues.find(joined := "".join(folded), as_bytes(joined))
            ends = list(accumulate(map(len, folded)))
            cued = list({cued[bisect_right(ends, cue.start)] for cue in cues})
        found = {}
        if self._extra_kinds or any(read_label(text[-80:]).phrase for text in cued):
            labelled = self._fields.find(read_structure(content))
            by_value = {value.text.removesuffix(".0"): spans for value, spans in labelled if spans}
            for text in texts if by_value else ():
                if spans := by_value.get(without_placeholders(text).strip()):
                    shift = len(text) - len(text.lstrip())
                    found[text] = [Span(each[0] + shift, each[1] + shift, *each[2:]) for each in spans]
        for text in cued:
            if text not in found and self._fields.may_be_in(bare := without_placeholders(text)):
                found[text] = self._fields.in_text(bare)
        return found

    def settled(self, text: str, known: int = 0) -> tuple[int, list[Span]]:
        """The length of the prefix of `text` whose spans no continuation can change, and the spans of `text`.

        No span crosses the prefix's end. If it is no longer than the `known` one, no spans are looked for.
        """
        views = layers(text)
        cut = min(settled_in(reading, self._fields.cues, self._unfinished) for reading in dict.fromkeys(views[0]))
        if cut <= known:
            return known, []
        spans = self._scan(views, [])
        while True:
            before = cut
            if self._extras:
                cut = outside_address(text, outside_sentence(text, cut))
            for span in reversed(spans):
                if span.start < cut <= span.end:
                    cut = span.start
            if cut == before or not self._extras:
                break
        return max(cut, known), self._scan(views, self._extras) if self._extras and cut > known else spans

    def _scan(self, views: list[Layer], extras: list[Recognizer], *, whole: bool = False) -> list[Span]:
        spans: list[Span] = []
        for written, decoded, joined in views:
            found, cues = self._find(decoded)
            spans += found
            if decoded is not written:
                spans += _in_original(written, self._as_written(without_placeholders(written.text), cues))
            if joined is not decoded:
                spans += self._find(joined)[0]
            if whole and self._fields.is_worth_parsing(decoded.text, cues):
                spans += _in_original(written, self._fields.in_text(without_placeholders(written.text)))
        for recognize in extras:
            for layer in views:
                spans += _in_original(layer.joined, recognize(well_formed(without_placeholders(layer.joined.text))))
        text = views[0].written.text
        return disjoint(_without_hosts(text, spans) if spans and "://" in text else spans)

    def _as_written(self, text: str, cues: list[Cue]) -> list[Span]:
        """Decoding can make a password look shorter than it is (`a%26b`), so it is also read as it is written."""
        data = as_bytes(text)
        cues = self._fields.cues.find(text, data) if any(cue.label.kind in passwords.KINDS for cue in cues) else []
        return [*passwords.after_cues(text, cues), *_IN_HEADERS_AND_URLS.find(text, data), *self._own(text)]

    def _find(self, reading: Reading) -> tuple[list[Span], list[Cue]]:
        text = without_placeholders(reading.text)
        spans = self._by_format.find(text, data := as_bytes(text)) + _IDIOMS.find(text, data)
        if cues := self._fields.cues.find(text, data):
            spans = [*passwords.after_cues(text, cues), *spans]
            if labelled := list(personal.after_cues(text, cues)):  # a label outranks only the shape of a phone number
                spans = sorted(spans + labelled, key=lambda span: span.kind == "phone")
        if self._patterns:
            spans[:0] = self._own(text)
        for word in _WORD.finditer(text) if reading.undecoded else ():  # what cannot be read is treated as a secret
            if unescape(Reading(word[0])).parent:
                spans.append(Span(*word.span(), "credential", word[0]))
        return _in_original(reading, spans), cues

    def _own(self, text: str) -> Iterator[Span]:
        """Matches of the policy's own patterns."""
        for kind, pattern in self._patterns.items():
            group, offset = pattern.groupindex.get("value", 0), 0
            for field in well_formed(text).split("\0"):
                for match in pattern.finditer(field) if field else ():
                    start, end = match.span(group)
                    if start < end:
                        yield Span(offset + start, offset + end, kind, field[start:end])
                offset += len(field) + 1
