from collections.abc import Callable

from sixrail.detect.settings import DetectSettings
from sixrail.detect.spans import Span

Recognizer = Callable[[str], list[Span]]


def load_extras(settings: DetectSettings) -> list[Recognizer]:
    return []


def outside_sentence(text: str, position: int) -> int:
    return position
