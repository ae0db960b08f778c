"""Append records to the audit log, from any number of threads and processes on one machine."""

import fcntl
import os
import threading
from io import FileIO
from pathlib import Path
from typing import Any

import orjson

from sixrail.audit.chain import MAX_LINE, START, Head, Keys, unseal
from sixrail.model.errors import AuditError
from sixrail.model.forks import ForkAware
from sixrail.model.records import Record

MAX_NAME = 128  # a longer tool name is hashed, so that no caller can make a line too long to read back


class AuditLog(ForkAware):
    """An observer that appends one line for each record. If it cannot, the guard denies.

    `key`, or else SIXRAIL_AUDIT_KEY, is a passphrase that signs the log. With `sync`, each record is on the disk
    before its decision is returned; without it, a record survives a kill but perhaps not a power cut.
    """

    def __init__(self, path: str | os.PathLike[str], *, key: str | None = None, sync: bool = False) -> None:
        self.path = Path(path).expanduser().absolute()
        self._name, self._sync = str(self.path), sync
        self._lock = threading.Lock()
        self._file: FileIO | None = None
        self._last_session: tuple[str | None, str] = (None, "")
        self._inode, self._size, self._head = -1, -1, START
        try:
            is_new = not self.path.exists() or not self.path.stat().st_size
            self._keys = Keys(self.path, key, create=is_new)
        except OSError as error:
            raise self._failure(error) from None
        self._append(None)
        self._keys.header()  # raises if the key is missing
        self.watch_forks()

    def __call__(self, record: Record) -> None:
        entry: dict[str, Any] = {"time": record.time, "kind": record.kind, "policy": record.policy}
        pseudonym = self._keys.pseudonym
        if record.session is not None:
            session, hashed = self._last_session
            if session != record.session:
                session, hashed = self._last_session = record.session, pseudonym(record.session)
            entry["session"] = hashed
        if record.channel:
            entry["turn"], entry["channel"], entry["action"] = record.turn, record.channel, record.action
        if record.shadow:
            entry["shadow"] = True
        if record.tool:
            is_name = record.tool_declared and len(record.tool) <= MAX_NAME and record.tool.isprintable()
            entry["tool"] = record.tool if is_name else pseudonym(record.tool)
        if record.call_id:
            entry["call"] = pseudonym(str(record.call_id))
        if record.verdicts:
            entry["findings"] = [
                {"check": check, "action": action, "rule": rule, "reason": template}
                for check, action, rule, template in record.verdicts
            ]
        if record.facts:
            entry["facts"] = record.facts
        self._append(orjson.dumps(entry, default=str))

    def close(self) -> None:
        """Close the file. The next record opens it again."""
        with self._lock:
            self._close()

    def after_fork(self, *, in_child: bool) -> None:
        """A lock belongs to the open file, so a child that kept its parent's would not be kept out by it."""
        if in_child:
            self._lock = threading.Lock()
            self._close()

    def _append(self, entry: bytes | None) -> None:
        with self._lock:
            try:
                file, size = self._take_file()
                try:
                    start, torn = (b"", b"") if self._is_as_left(file, size) else self._catch_up(file, size)
                    if entry and not self._write(file, start, torn, entry):
                        file.truncate(0)  # it was emptied a moment ago, so the record stands there without a header
                        self._size = -1
                        self._write(file, *self._catch_up(file, 0), entry)
                finally:
                    fcntl.flock(file, fcntl.LOCK_UN)
            except OSError as error:
                raise self._failure(error) from None

    def _take_file(self) -> tuple[FileIO, int]:
        """Lock the file that is at the path now: the log may have been rotated."""
        for _ in range(3):
            if self._file is None:
                self._file = FileIO(self._name, "a+", opener=lambda name, flags: os.open(name, flags, 0o600))
                self._inode, self._size = os.fstat(self._file.fileno()).st_ino, -1
            fcntl.flock(self._file, fcntl.LOCK_EX)
            try:
                status = os.stat(self._name)
            except OSError:
                status = None
            if status and status.st_ino == self._inode:
                return self._file, status.st_size
            self._close()
        raise AuditError(f"The audit log {self.path} keeps being replaced.")

    def _is_as_left(self, file: FileIO, size: int) -> bool:
        """The size alone would not tell: a log that was emptied may have grown to it again."""
        ending = self._head.hash + b'"}\n'
        return size == self._size and os.pread(file.fileno(), len(ending), size - len(ending)) == ending

    def _catch_up(self, file: FileIO, size: int) -> tuple[bytes, bytes]:
        """Find the head that others left. Returns the line break that a torn write lacks, and the torn bytes."""
        descriptor = file.fileno()
        if self._size < 0 or size < self._size:
            first, whole, _ = os.pread(descriptor, 4096, 0).partition(b"\n")
            if not whole and b'{"seq":0,"format":"sixrail-audit"'.startswith(first[:33]):
                file.truncate(0)  # it holds no record, at most part of a header
                self._head, self._size = START, 0
                self._write(file, b"", b"", orjson.dumps(self._keys.header()))
                return b"", b""
            self._keys.check_header(first, self.path)
        for reach in (2048, MAX_LINE):
            tail = os.pread(descriptor, reach, max(0, size - reach))
            if found := _last_record(tail):
                self._head, torn = found
                start = b"" if tail.endswith(b"\n") else b"\n"
                self._size = -1 if start or torn else size
                return start, torn
        raise AuditError(f"The audit log {self.path} does not end in a record.")

    def _write(self, file: FileIO, start: bytes, torn: bytes, entry: bytes) -> bool:
        """False if the record became the file's first line."""
        body = b'{"seq":%d,%b' % (self._head.seq + 1, entry[1:-1])
        head = self._keys.link(self._head, torn + body)
        line = b'%b%b,"hash":"%b"}\n' % (start, body, head.hash)
        size, self._size = self._size, -1
        written = file.write(line)
        while written < len(line):
            written += file.write(line[written:])
        if self._sync:
            os.fsync(file.fileno())
        self._head, self._size = head, size + written if size >= 0 else -1
        return file.tell() > written

    def _close(self) -> None:
        if self._file:
            self._file.close()
            self._file = None

    def _failure(self, error: OSError) -> AuditError:
        return AuditError(f"The audit log {self.path.name} cannot be written: {error.strerror}.")


def _last_record(tail: bytes) -> tuple[Head, bytes] | None:
    torn = b""
    for line in reversed(tail.split(b"\n")):
        if sealed := unseal(line.rstrip(b"\r")):
            return sealed[1], torn
        torn = line.rstrip(b"\r") + torn
    return None
