"""The format of the audit log: JSON Lines, each ending in a hash of itself and of all that came before it.

Line 1 is the header, record 0. A write that was cut short stays in the file, and the next record's hash covers it.
"""

import hashlib
import os
import re
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

import orjson

from sixrail.model.errors import AuditError

FORMAT, VERSION = "sixrail-audit", 1
KEY_VARIABLE = "SIXRAIL_AUDIT_KEY"
MAX_LINE = 2**20

_SEAL = re.compile(rb',"hash":"([0-9a-f]{32})"}')
_SEAL_LENGTH = 43
_NUMBER = re.compile(rb'{"seq":(\d{1,18}),')


class Head(NamedTuple):
    """The last record. Noted somewhere else, it shows later whether the log was cut short or written anew."""

    seq: int
    hash: bytes

    def __str__(self) -> str:
        return f"{self.seq}:{self.hash.decode()}"


START = Head(-1, b"")


def unseal(line: bytes) -> tuple[bytes, Head] | None:
    """What a line's hash covers, and the number and hash that it claims. None if it is not a whole record."""
    number, seal = _NUMBER.match(line), _SEAL.fullmatch(line[-_SEAL_LENGTH:])
    return (line[:-_SEAL_LENGTH], Head(int(number[1]), seal[1])) if number and seal else None


class Keys:
    """A passphrase keys both the chain and the pseudonyms.

    Without one the chain is a plain hash that anyone can verify, and a random key beside the log keys the pseudonyms.
    """

    def __init__(self, log: Path, passphrase: str | None, *, create: bool = False) -> None:
        passphrase = passphrase or os.environ.get(KEY_VARIABLE)
        self.signs = bool(passphrase)
        self.file = log.with_name(log.name + ".key")
        if not create and not self.file.exists():
            self.file = _key_of_rotated(log) or self.file
        if passphrase:
            secret = hashlib.scrypt(os.fsencode(passphrase), salt=FORMAT.encode(), n=2**14, r=8, p=1, dklen=32)
        else:
            secret = _key_in(self.file, create=create)
        self.can_hash = bool(secret)
        self._chain = hashlib.blake2b(key=secret if self.signs else b"", person=b"chain", digest_size=16)
        self._names = hashlib.blake2b(key=secret, person=b"names", digest_size=8)

    def link(self, previous: Head, covered: bytes) -> Head:
        digest = self._chain.copy()
        digest.update(previous.hash + covered)
        return Head(previous.seq + 1, digest.hexdigest().encode())

    def pseudonym(self, name: str) -> str:
        if not self.can_hash:
            raise AuditError(f"Session ids and tool names are hashed with the key in {self.file}, which is missing.")
        digest = self._names.copy()
        digest.update(name.encode(errors="surrogatepass"))
        return "#" + digest.hexdigest()

    def header(self) -> dict[str, Any]:
        return {"format": FORMAT, "version": VERSION, "signed": self.signs, "key": self.pseudonym(FORMAT)}

    def check_header(self, line: bytes, log: Path) -> None:
        try:
            header = orjson.loads(line)
        except ValueError:
            header = None
        if not isinstance(header, dict) or header.get("format") != FORMAT:
            raise AuditError(f"{log}, line 1: this is not the header of a sixrail audit log.")
        if header.get("version") != VERSION:
            raise AuditError(f"{log} is not in format {VERSION}, the one that this sixrail knows. Upgrade sixrail.")
        if header.get("signed") and not self.signs:
            raise AuditError(f"{log} is signed. Set {KEY_VARIABLE} to the passphrase that it was written with.")
        if self.signs and not header.get("signed"):
            raise AuditError(f"{log} is not signed, yet {KEY_VARIABLE} is set. Unset it, or use a new file.")
        if self.can_hash and header.get("key") != self.pseudonym(FORMAT):
            raise AuditError(f"{log} was not written with the key in {KEY_VARIABLE if self.signs else self.file}.")


def _key_of_rotated(log: Path) -> Path | None:
    """`audit.jsonl.1`, `audit.jsonl-20270102.gz` and `audit-20270102.jsonl` all have the key `audit.jsonl.key`."""
    name = log.name.removesuffix(".gz")
    cuts = [mark.start() for mark in re.finditer(r"[._-]|$", name) if mark.start()]
    lives = [name[:cut] + ending for cut in reversed(cuts) for ending in ("", Path(name).suffix)]
    return next((key for live in lives if (key := log.with_name(live + ".key")).exists()), None)


def _key_in(file: Path, *, create: bool) -> bytes:
    if create and not file.exists():
        # Linked into place, so that writers that start together all read one whole key.
        with tempfile.NamedTemporaryFile(dir=file.parent) as draft, suppress(FileExistsError):
            draft.write(os.urandom(32).hex().encode() + b"\n")
            draft.flush()
            os.fsync(draft.fileno())
            os.link(draft.name, file)
    try:
        return file.read_bytes().strip()[:64]
    except (FileNotFoundError, PermissionError):
        return b""
