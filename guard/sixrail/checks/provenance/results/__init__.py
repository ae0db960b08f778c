"""Split a tool result into records of short fields, which are data, and prose, which anyone may have written."""

from sixrail.checks.provenance.results.parse import parse_result
from sixrail.checks.provenance.results.records import Record, is_prose_key, label_words

__all__ = ["Record", "is_prose_key", "label_words", "parse_result"]
