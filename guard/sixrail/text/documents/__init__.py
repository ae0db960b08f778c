"""A tool's result, parsed once into records of labelled values.

Each form has a reader that turns text into a tree of `Pairs`, lists and `Value`s: `literals` (JSON and Python),
`markup`, `tables` and `listings` (YAML and `Key: value`), which also finds the other forms among its lines. `reader`
walks such a tree, or Python's own objects, and gives each value its labels and its record.
"""

from sixrail.text.documents.reader import read_document, read_inside, read_structure
from sixrail.text.documents.records import Document, Record, Value, is_prose_label

__all__ = ["Document", "Record", "Value", "is_prose_label", "read_document", "read_inside", "read_structure"]
