"""Recall and false alarms on labelled sentences: `python -m benchmarks.pii_accuracy FILE`.

FILE is gzipped JSON Lines in the format of Microsoft's presidio-research: `text`, and `spans` with `entity_type`,
`start_position` and `end_position`. Sentences are split by template, so that a third can stay unread.
"""

import argparse
import gzip
import json
import zlib
from collections import Counter
from typing import Any

from benchmarks.timing import print_table
from sixrail.detect import Scanner

LABELS = ("EMAIL_ADDRESS", "PHONE_NUMBER", "CREDIT_CARD", "IBAN_CODE", "US_SSN", "IP_ADDRESS")


def _part(row: dict[str, Any]) -> str:
    template = row["text"]
    for span in sorted(row["spans"], key=lambda span: -span["start_position"]):
        template = template[: span["start_position"]] + "{}" + template[span["end_position"] :]
    return "development" if zlib.crc32(template.encode()) % 3 else "held out"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file")
    parser.add_argument("--errors", action="store_true", help="print the errors of the development part")
    arguments = parser.parse_args()
    with gzip.open(arguments.file, "rt", encoding="utf-8-sig") as lines:
        rows = [json.loads(line) for line in lines if line.strip()]
    scanner, right, total = Scanner(), Counter[tuple[str, str]](), Counter[tuple[str, str]]()
    for row in rows:
        text, part = row["text"], _part(row)
        masked = {index for span in scanner.scan(text) for index in range(span.start, span.end)}
        outcomes = [
            (name, masked.issuperset(range(span["start_position"], span["end_position"])))
            for span in row["spans"]
            if span["entity_type"] in LABELS
            for name in (span["entity_type"], "all values")
        ]
        annotated = {index for span in row["spans"] for index in range(span["start_position"], span["end_position"])}
        outcomes = outcomes or [("other sentences unchanged", not masked), ("no needless mask", masked <= annotated)]
        for name, passed in outcomes:
            total.update([(name, part), (name, "all")])
            right.update([(name, part), (name, "all")] * passed)
        if arguments.errors and part == "development" and not all(passed for _, passed in outcomes):
            print(repr(text))
    parts = ("development", "held out", "all")
    table = [
        [name, *(f"{right[name, part]}/{total[name, part]}" for part in parts)]
        for name in (*LABELS, "all values", "other sentences unchanged", "no needless mask")
    ]
    print_table("Values masked in full", ["", *parts], table)


if __name__ == "__main__":
    main()
