"""Names and places, from a transformers token-classification model."""

import re
import threading
from bisect import bisect_left
from functools import cache

from sixrail.detect.cues import lead_in
from sixrail.detect.labels import label_words, listed, read_label
from sixrail.detect.passages import windows
from sixrail.detect.personal import CAPITALISED, PARTICLE, words_span
from sixrail.detect.spans import Span
from sixrail.model.errors import MissingExtra, PolicyError
from sixrail.policy.detect import NerSettings

_NUMBER = r"[0-9]{1,6}+(?:[/-][0-9]{1,4}|[A-Za-z]{1,2})?+|#[0-9]{1,5}"
_PART = rf"(?:P\.O|\(?{CAPITALISED}\)?|{_NUMBER})(?![\w:@%]|[.,/-][0-9])"
_SMALL_WORD = rf"(?:{PARTICLE}|rue|via|[ey]|[a-z]{{1,3}}\.|[^\W\d]{{3,12}}(?= [0-9]{{1,3}}\b(?! [a-z])))"
_GAP = r"(?:(?<!\w{5})\.)?(?:,? |,?\r?\n(?:\n(?= ))?(?:[^\w\s]{1,3} | )?|-)"  # a line may be quoted or indented
_RUN = re.compile(rf"(?<![\w.,:/$-]){_PART}(?:{_GAP}(?:{_SMALL_WORD} )?{_PART}){{1,24}}")
_FIRST_LINE = re.compile(r"[^\W\d][^\n,0-9]{0,60}+(?:, )?[0-9]|[0-9]")
_NO_YEAR = re.compile(r"(?<![0-9])(?!(?:19|20)[0-9]{2}\b)[0-9]")
_LONGEST_ADDRESS = 200


class NameModel:
    def __init__(self, settings: NerSettings) -> None:
        try:
            import torch  # noqa: F401
            from transformers import pipeline
        except ImportError as error:
            raise MissingExtra("models", "detect.ner") from error
        try:
            self._pipeline = pipeline("token-classification", settings.model, aggregation_strategy="first", stride=32)
        except (OSError, ValueError) as error:
            raise PolicyError(f"detect.ner.model: cannot load {settings.model!r}: {error}") from error
        known = {label.removeprefix("B-").removeprefix("I-") for label in self._pipeline.model.config.label2id} - {"O"}
        if unknown := sorted(set(settings.labels) - known):
            raise PolicyError(f"detect.ner.labels: the model has no {unknown[0]}; it has {', '.join(sorted(known))}")
        self._settings = settings
        self._lock = threading.Lock()  # its tokenizer cannot be shared between threads

    def __call__(self, text: str) -> list[Span]:
        spans = []
        for window in windows(text):
            with self._lock:
                entities = self._pipeline(text[window.start : window.end])
            for entity in entities:
                start, end = window.start + entity["start"], window.start + entity["end"]
                kind = self._settings.labels.get(entity["entity_group"])
                if kind and entity["score"] >= self._settings.threshold and window.owns(start):
                    spans.append(words_span(text, start, end, kind))
        return whole_addresses(text, spans) + spans if "LOC" in self._settings.labels else spans


def whole_addresses(text: str, found: list[Span]) -> list[Span]:
    """A model marks a town or a street's name. An address is the run of numbers and capitalised words around it."""
    places = [span for span in found if span.kind != "person"]
    addresses = []
    for run in _RUN.finditer(text):
        if not (first := _FIRST_LINE.search(text, *run.span())):
            continue
        start, end = first.start(), run.start() + len(run[0].rstrip("."))
        words = label_words(text[start:end])
        is_named = len(words) > 1 and any(
            word.endswith(_street_endings()) or word in listed("street", "unit") for word in words
        )
        is_placed = any(start <= place.start < end for place in places[bisect_left(places, (start,)) :][:1])
        is_placed = is_placed or read_label(lead_in(text, start).removesuffix(" is ")).kind == "street"
        if is_named or (is_placed and _NO_YEAR.search(text, start, end)):
            addresses.append(words_span(text, start, end, "street"))
    return addresses


@cache
def _street_endings() -> tuple[str, ...]:
    return tuple(word for word in listed("street") if len(word) > 4)


def outside_address(text: str, position: int) -> int:
    """`position`, or the start of a run that more text may yet make an address of."""
    runs = _RUN.finditer(text, max(position - _LONGEST_ADDRESS, 0))
    return next((min(run.start(), position) for run in runs if run.end() > position - 4), position)
