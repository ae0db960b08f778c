"""Names and places, from a transformers token-classification model."""

import threading

from sixrail.detect.passages import windows
from sixrail.detect.settings import NerSettings
from sixrail.detect.spans import Span
from sixrail.model.errors import MissingExtra, PolicyError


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
                    spans.append(Span(start, end, kind, " ".join(text[start:end].casefold().split())))
        return spans
