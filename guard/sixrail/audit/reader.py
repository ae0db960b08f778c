"""Read an audit log, verifying each record on the way."""

import codecs
import gzip
import os
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import orjson

from sixrail.audit.chain import MAX_LINE, START, Head, Keys, unseal
from sixrail.model.errors import AuditError

Entry = dict[str, Any]


class AuditReader:
    """Iterating yields the records, and raises `AuditError` at the first line that is not as it was written.

    `noted` is a head from an earlier reading, which the log must still hold.
    """

    def __init__(self, path: str | os.PathLike[str], *, key: str | None = None, noted: str | None = None) -> None:
        self.path = Path(path)
        self.keys = Keys(self.path, key)
        self.head = START
        self.torn = 0  # writes that were cut short
        self._noted = noted

    def __iter__(self) -> Iterator[Entry]:
        self.head, self.torn = START, 0
        torn, first_torn, ended, holds_noted = b"", 0, True, self._noted is None
        for number, raw in self._lines():
            line, ended = raw.rstrip(b"\r\n"), raw.endswith(b"\n")
            if number == 1:
                self.keys.check_header(line, self.path)
            sealed = unseal(line)
            if sealed is None:
                torn, first_torn = torn + line, first_torn if torn else number
                if not self._begins_next(line, torn):
                    raise self._broken(number, "this line is not a record")
                self.torn += bool(line)
                continue
            self._advance(torn + sealed[0], sealed[1], first_torn if torn else number)
            torn, holds_noted = b"", holds_noted or str(self.head) == self._noted
            if self.head.seq:
                yield self._parsed(line, number)
        if self.head == START:
            raise AuditError(f"{self.path} holds no record, not even the header of a sixrail audit log.")
        if torn and ended:
            raise self._broken(first_torn, "this record was changed")
        if not holds_noted:
            raise AuditError(
                f"{self.path} does not hold the noted head: it was cut short or written anew. "
                f"It ends at record {self.head.seq}."
            )

    def _lines(self) -> Iterator[tuple[int, bytes]]:
        try:
            with self.path.open("rb") as raw:
                file = gzip.GzipFile(fileobj=raw) if raw.peek(2).startswith(b"\x1f\x8b") else raw
                for number, line in enumerate(iter(lambda: file.readline(MAX_LINE), b""), 1):
                    yield number, line.removeprefix(codecs.BOM_UTF8) if number == 1 else line
        except (EOFError, zlib.error, gzip.BadGzipFile):
            raise AuditError(f"{self.path} is a gzip file that is damaged or cut short.") from None
        except OSError as error:
            raise AuditError(f"{self.path} cannot be read: {error.strerror}.") from None

    def _begins_next(self, line: bytes, torn: bytes) -> bool:
        start = b'{"seq":%d,' % (self.head.seq + 1)
        return len(torn) < MAX_LINE and start.startswith(line[: len(start)])

    def _advance(self, covered: bytes, claimed: Head, number: int) -> None:
        expected = self.keys.link(self.head, covered)
        if claimed.seq != expected.seq:
            problem = f"record {claimed.seq} stands where {expected.seq} belongs, so records were removed or moved"
            raise self._broken(number, problem)
        if claimed != expected:
            raise self._broken(number, f"record {claimed.seq} does not match its hash, so it was changed")
        self.head = expected

    def _parsed(self, line: bytes, number: int) -> Entry:
        try:
            entry: Entry = orjson.loads(line)
        except ValueError:
            raise self._broken(number, "this line is not a record") from None
        return entry

    def _broken(self, number: int, problem: str) -> AuditError:
        return AuditError(f"{self.path}, line {number}: {problem}.")
