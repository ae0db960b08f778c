"""The scanner."""

import re

from sixrail.detect.settings import DetectSettings
from sixrail.detect.spans import Span

CONTEXT = 128
_FIRST = re.compile(
    r"(?P<email>[\w.+-]{1,64}@[\w-]+(?:\.[\w-]+)+)|(?P<ssn>\b\d{3}-\d\d-\d{4}\b)|(?P<card>\b\d{4}(?: ?\d{4}){3}\b)"
    r"|(?P<phone>\+\d[\d -]{7,14}\d)|(?P<credential>\bsk-[\w-]{20,})"
)


class Scanner:
    def __init__(self, settings: DetectSettings | None = None) -> None:
        self.slow = False

    def scan(self, text: str) -> list[Span]:
        return [Span(m.start(), m.end(), m.lastgroup or "", m[0].lower()) for m in _FIRST.finditer(text)]

    def settled(self, text: str) -> int:
        return max((m.end() for m in re.finditer(r"[a-z] ", text)), default=0)
