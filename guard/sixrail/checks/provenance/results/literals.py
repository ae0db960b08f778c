"""Python's `repr`, JSON Lines, cut-off JSON and `key=value` lines, which no strict parser takes."""

import re

from sixrail.checks.provenance.results.records import LONGEST_FIELD, Record, as_prose, row
from sixrail.text.content import MAX_DEPTH

_START = re.compile(r"[\[(]\s*[\[{('\"\]]|\{\s*(?:['\"]|\w{1,40}: )|\[?[A-Z]\w{0,40}\(\w{1,40}=")
_LITERAL_TOKEN = re.compile(
    r""""((?:[^"\\]|\\.)*+)"?|'((?:[^'\\]|\\.)*+)'?|([{(])|([})])|([:=])|([^'"{}()\[\]:=,]+)""", re.S
)
_ESCAPE = re.compile(r"\\(?:\n\s*\\?|u[0-9a-fA-F]{4}|x[0-9a-fA-F]{2}|.)")
_PAIR = re.compile(r"""([\w.-]{1,40})=(?:"((?:[^"\\]|\\.)*+)"|'((?:[^'\\]|\\.)*+)'|([^\s'"]*+))(?: +|$)""")
_PAIRS = re.compile(rf"(?:{_PAIR.pattern}){{2,}}+")


def read_literal(text: str) -> list[Record]:
    """Empty if it is no literal. One whose quotes are astray is prose."""
    if not _START.match(text):
        return []
    records = [Record()]
    open_records, key, pending = [records[0]], "", ""
    for double, single, opens, closes, assigns, bare in _LITERAL_TOKEN.findall(text):
        if bare.count(" ") > 2 and len(bare.split()) > 2 and "<" not in bare:
            return [as_prose(unescaped(text))]
        if assigns and len(pending) <= 40 and len(pending.split()) <= LONGEST_FIELD and "@" not in pending:
            if not pending.isidentifier():
                open_records[-1].add("", pending)
            key, pending = pending, ""
        elif not bare.isspace():
            open_records[-1].add(key, pending)
            pending = unescaped(double or single) or bare.strip()
            if opens and len(open_records) < MAX_DEPTH:
                records.append(Record())
                open_records.append(records[-1])
            elif closes and len(open_records) > 1:
                open_records.pop()
    open_records[-1].add(key, pending)
    return records


def read_pairs(text: str) -> list[Record]:
    """Lines of `id=7 name="Ana"`, as logs and pydantic models print. Empty if any line is something else."""
    records = []
    for line in filter(None, text.split("\n")):
        if not _PAIRS.fullmatch(line):
            return []
        pairs = _PAIR.findall(line)
        records.append(row((key for key, *_ in pairs), (unescaped("".join(value)) for _, *value in pairs)))
    return records


def unescaped(text: str) -> str:
    def replace(match: re.Match[str]) -> str:
        code = match[0][1:]
        if code[0] in "ux" and len(code) > 1:
            return chr(int(code[1:], 16))
        return "" if code[0] == "\n" else {"n": "\n", "t": "\t", "r": ""}.get(code, code)

    return _ESCAPE.sub(replace, text) if "\\" in text else text
