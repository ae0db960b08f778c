"""Detection: text in, spans out. What happens to a span is the policy's business."""

from sixrail.detect.disguises import fold
from sixrail.detect.readings import readings
from sixrail.detect.scanner import Scanner
from sixrail.detect.spans import Span
from sixrail.detect.streaming import CONTEXT
from sixrail.model.kinds import KINDS
from sixrail.policy.detect import DetectSettings
from sixrail.text.views import Reading

__all__ = ["CONTEXT", "KINDS", "DetectSettings", "Reading", "Scanner", "Span", "fold", "readings"]
