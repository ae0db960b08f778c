"""YAML, `Key: value` lines as plain text or Markdown, and mail with its headers."""

import re

from sixrail.checks.provenance.results.literals import unescaped
from sixrail.checks.provenance.results.records import Record, is_prose_key, reads_as_prose
from sixrail.text.names import vocabulary

_HEADERS = vocabulary("from to cc sender")
_LINE = re.compile(r"( *)((?:[-*] +|\d{1,3}\. +)*+)(?:([^\s:'\"](?:[^:.,!?]{0,40}|[^\s:]{0,80})):(?: +|$))?(.*)")
_MARKED_KEY = re.compile(r"""(?m)^( *+(?:[-*] )?)(\*\*|["'])([\w -]{1,40})(?:\2:|:\2)(?= |$)""")
_NEXT_PAIR = re.compile(r"(?:[,;]| \|) ([A-Za-z][\w-]{1,20}(?: [A-Za-z]{1,15})?): ")
_INTRODUCTION = re.compile(r"(?i)(?:found|showing|here (?:is|are)|\d+) [\w ']{1,60}[:.]")


def read_listing(text: str) -> list[Record]:
    """From the first line of running text on, only mail headers are still fields."""
    lines = _MARKED_KEY.sub(r"\1\3:", text.replace("\t", "  ")).split("\n")
    if len(lines) > 2 and _INTRODUCTION.fullmatch(lines[0]):
        del lines[0]
    records, keys, parent, index = [Record()], set[str](), "", 0
    while index < len(lines):
        match = _LINE.fullmatch(lines[index].rstrip())
        assert match is not None  # every part is optional
        indent, bullet, key, value = match.groups("")
        if len(key.split()) > 3:
            key, value = "", f"{key}: {value}"
        if value and not (indent or bullet or key) and (reads_as_prose(value) or value.endswith(",")):
            return _with_running_text(records, lines, index)
        column = len(indent) + (len(bullet) if key else 0)
        end = _end_of_value(lines, index, column) if value and (key or bullet) else index + 1
        value = _scalar("\n".join([value, *(line.strip() for line in lines[index + 1 : end])]))
        if (bullet and (key or not parent)) or key in keys or not (key or bullet or indent):
            records.append(Record())
            keys = set()
        if key:
            keys.add(key)
            parent = key if not value or not (indent or bullet) else ""
            if not key.isidentifier():
                records[-1].add("", key)
        for pair in _pairs_in_line(key, value) if key and end == index + 1 else [(key or parent, value)]:
            records[-1].add(*pair)
        index = end
    return records


def _pairs_in_line(key: str, value: str) -> list[tuple[str, str]]:
    """`Id: 7, From: Ana, Body: Hello`. The first value that is prose takes the rest of the line."""
    pairs, start = [], 0
    for label in _NEXT_PAIR.finditer(value) if value.count(": ") > 1 else ():
        if is_prose_key(key) or reads_as_prose(value[start : label.start()].strip()):
            break
        pairs.append((key, value[start : label.start()]))
        key, start = label[1], label.end()
    return [*pairs, (key, value[start:])]


def _end_of_value(lines: list[str], start: int, column: int) -> int:
    """A value runs on over lines that are indented further, unless they are a listing's own `Key: value` lines."""
    end = start + 1
    is_heading = lines[start][:1].isdigit() or (lines[start].startswith("- ") and len(lines[start].split()) < 6)
    if is_heading and column == 0 and end < len(lines) and ": " in lines[end] and lines[start][2:3] not in "'\"":
        return end
    while end < len(lines) and not lines[end][: column + 1].strip():
        end += 1
    return end


def _scalar(value: str) -> str:
    value = value.strip()
    if value.startswith('"'):
        return re.sub(r"(?<!\n)\n(?!\n)", " ", unescaped(value.strip('"')))
    if value.startswith(("|", ">")):
        return value.lstrip("|>+-")
    value = value.strip("'").replace("''", "'") if value.startswith("'") else value
    return re.sub(r"\n(\n*)", lambda match: match[1] or " ", value) if "\n" in value else value


def _with_running_text(records: list[Record], lines: list[str], start: int) -> list[Record]:
    if not any(key for record in records for key, _ in (*record.fields, *record.prose)):
        records, start = [Record()], 0
    body: list[str] = []
    for before, line in zip(["x", *lines[start:]], lines[start:], strict=False):
        key, _, value = line.partition(": ")
        is_mail = any(name.lower() in _HEADERS for name, _ in records[-1].fields[:8])
        if is_mail and key.lower() in _HEADERS and not (body and before.strip("-= ") and ": " not in before):
            records[-1].add("text", "\n".join(body))
            records += [Record()] if body else []
            records[-1].add(key, value)
            body = []
        else:
            body.append(line)
    records[-1].add("text", "\n".join(body))
    return records
