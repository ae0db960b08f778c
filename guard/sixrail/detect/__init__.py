"""Detection: text in, spans out. What happens to a span is the policy's business."""

from sixrail.detect.readings import Reading, readings
from sixrail.detect.scanner import CONTEXT, Scanner
from sixrail.detect.settings import DetectSettings
from sixrail.detect.spans import KINDS, Span

__all__ = ["CONTEXT", "KINDS", "DetectSettings", "Reading", "Scanner", "Span", "readings"]
