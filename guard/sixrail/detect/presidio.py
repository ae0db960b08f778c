"""Presidio's recognisers, called directly. Its analyser engine would download a spaCy model."""

import inspect
import pkgutil
from collections.abc import Iterator
from typing import Any

from sixrail.detect.cues import lead_in
from sixrail.detect.passages import windows
from sixrail.detect.spans import Span
from sixrail.model.errors import LimitError, MissingExtra, PolicyError
from sixrail.policy.detect import PresidioSettings

_CONTEXT_BOOST = 0.35  # what Presidio's own engine adds beside one of a recogniser's context words
_TIMEOUT_SECONDS = 2


class _Strict:
    """A compiled pattern whose time-out is an error. Presidio would skip the pattern and call the text clean."""

    def __init__(self, compiled: Any) -> None:
        self._compiled = compiled

    def finditer(self, text: str, **_: object) -> list[Any]:
        try:
            return list(self._compiled.finditer(text, timeout=_TIMEOUT_SECONDS))
        except TimeoutError:
            raise LimitError("A Presidio pattern took too long, so the text could not be checked.") from None


def _predefined() -> Iterator[Any]:
    """Only those made of patterns: the others need a model or a remote service."""
    from presidio_analyzer import PatternRecognizer, predefined_recognizers

    for _, kind in inspect.getmembers(predefined_recognizers, inspect.isclass):
        if issubclass(kind, PatternRecognizer) or kind is predefined_recognizers.PhoneRecognizer:
            recognizer: Any = kind()
            if kind is predefined_recognizers.EmailRecognizer:
                recognizer.validate_result = lambda _: True  # its own check downloads a list of suffixes
            yield recognizer


def _imported(name: str) -> Any:
    """Only a recogniser's class is ever called, so a policy cannot run a function of its choice."""
    from presidio_analyzer import EntityRecognizer

    try:
        found = pkgutil.resolve_name(name)
    except (ImportError, AttributeError, ValueError) as error:
        raise PolicyError(f"detect.presidio.recognizers: cannot import {name!r}: {error}") from error
    if isinstance(found, type) and issubclass(found, EntityRecognizer):
        return found()
    if not isinstance(found, EntityRecognizer):
        raise PolicyError(f"detect.presidio.recognizers: {name!r} is neither a recogniser nor a recogniser's class")
    return found


class PresidioRecognizers:
    def __init__(self, settings: PresidioSettings) -> None:
        try:
            import presidio_analyzer  # noqa: F401
            import regex  # type: ignore[import-untyped]
        except ImportError as error:
            raise MissingExtra("presidio", "detect.presidio") from error
        self._entities, self._threshold = list(settings.entities), settings.threshold
        available = [*map(_imported, settings.recognizers), *_predefined()]
        known = {entity for recognizer in available for entity in recognizer.supported_entities}
        if unknown := sorted(set(self._entities) - known):
            raise PolicyError(
                f"detect.presidio.entities: no recogniser for {unknown[0]}; known: {', '.join(sorted(known))}"
            )
        self._recognizers = [each for each in available if set(each.supported_entities) & set(self._entities)]
        for recognizer in self._recognizers:
            for pattern in getattr(recognizer, "patterns", ()):
                pattern.compiled_with_flags = recognizer.global_regex_flags
                pattern.compiled_regex = _Strict(regex.compile(pattern.regex, recognizer.global_regex_flags))

    def __call__(self, text: str) -> list[Span]:
        spans = []
        for window in windows(text):
            passage = text[window.start : window.end]
            for recognizer in self._recognizers:
                for result in recognizer.analyze(passage, self._entities, None) or ():
                    start, end = window.start + result.start, window.start + result.end
                    cued = any(word.lower() in lead_in(text, start) for word in recognizer.context or ())
                    confident = result.score + _CONTEXT_BOOST * cued >= self._threshold - 1e-9
                    if confident and result.entity_type in self._entities and window.owns(start):
                        spans.append(Span(start, end, result.entity_type.lower(), text[start:end]))
        return spans
