"""CSV, Markdown tables and columns lined up with spaces."""

import csv
import re

from sixrail.checks.provenance.results.records import Record, as_prose, row

_RULE = re.compile(r"[-+=|: ]*")
_GAP = re.compile(r" {2,}")


def read_table(text: str) -> list[Record]:
    """Empty unless it starts with headings that most of its rows fit. The other rows are prose."""
    first, _, rest = text.partition("\n")
    if _RULE.fullmatch(first):
        first, _, rest = rest.partition("\n")
    delimiter = max(",\t|;", key=first.count)
    if delimiter not in first and "  " in first:
        delimiter, first, rest = "\t", _GAP.sub("\t", first), _GAP.sub("\t", rest)
    header = [cell.strip(' "') for cell in first.split(delimiter)]
    if not rest or sum(map(bool, header)) < 2 or any(len(cell.split()) > 3 or ":" in cell for cell in header):
        return []
    lines = (line + "\n" for line in rest.split("\n") if not (line and _RULE.fullmatch(line)))
    try:
        rows = [cells for cells in csv.reader(lines, delimiter=delimiter, skipinitialspace=True) if any(cells)]
    except csv.Error:
        return []
    if sum(len(cells) == len(header) for cells in rows) * 2 <= len(rows):
        return []
    return [row(header, cells) if len(cells) == len(header) else as_prose(delimiter.join(cells)) for cells in rows]
