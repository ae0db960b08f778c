"""Encryption of a durable store: a random data key, wrapped under a passphrase, from which all other keys derive."""

import hashlib
import os
import struct
import zlib
from collections.abc import Sequence
from typing import Any

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESGCM
from cryptography.hazmat.primitives.kdf.scrypt import Scrypt

from sixrail.model.encoding import decode, encode
from sixrail.model.errors import StoreError
from sixrail.stores.interface import Row

KEY_VARIABLE = "SIXRAIL_KEY"
SCRYPT_COST = 2**15

_NONCE = 12
_LENGTHS = struct.Struct(">IIB")  # of the table's name and of the key, and the form of what follows
_DELETED, _VALUE, _PACK, _COMPRESSED = range(4)
_LARGE = 16_384  # bytes
_DAMAGED = "A stored row was damaged or changed, and cannot be decrypted."


def passphrase(given: str | None) -> str:
    key = given or os.environ.get(KEY_VARIABLE, "")
    if not key.strip():
        raise StoreError(
            f"A durable store is encrypted: set {KEY_VARIABLE} to a long passphrase, and keep it safe. "
            "`openssl rand -hex 32` makes one."
        )
    return key


def wrap(data_key: bytes, passphrase: str) -> dict[str, Any]:
    salt, nonce = os.urandom(16), os.urandom(_NONCE)
    wrapped = nonce + _wrapping_key(passphrase, salt, SCRYPT_COST).encrypt(nonce, data_key, None)
    return {"scrypt_n": SCRYPT_COST, "salt": salt.hex(), "wrapped_key": wrapped.hex()}


def unwrap(envelope: dict[str, Any], passphrase: str) -> bytes:
    wrapped = bytes.fromhex(envelope["wrapped_key"])
    key = _wrapping_key(passphrase, bytes.fromhex(envelope["salt"]), envelope["scrypt_n"])
    try:
        return key.decrypt(wrapped[:_NONCE], wrapped[_NONCE:], None)
    except InvalidTag:
        raise StoreError(f"{KEY_VARIABLE} is wrong: it is not the passphrase of this store.") from None


def _wrapping_key(passphrase: str, salt: bytes, cost: int) -> AESGCM:
    """Space around a passphrase is dropped, since a secret read from a file often ends in a line break."""
    return AESGCM(Scrypt(salt, 32, cost, 8, 1).derive(_bytes(passphrase.strip())))


class Cipher:
    def __init__(self, data_key: bytes) -> None:
        self._key = data_key
        self.secret = self._derive(b"placeholders", b"", 32)

    def scope_id(self, name: str) -> bytes:
        return self._derive(b"scope", _bytes(name), 16)

    def shelf(self, table: str) -> int:
        return int.from_bytes(self._derive(b"shelf", _bytes(table), 3)) + 1

    def rows_of(self, scope_id: bytes, epoch: str) -> "RowCipher":
        """Each life of each scope has its own keys, which keeps random nonces far from their limit."""
        keys = self._derive(b"rows", scope_id + epoch.encode(), 64)
        return RowCipher(keys[:32], keys[32:])

    def _derive(self, purpose: bytes, data: bytes, size: int) -> bytes:
        return hashlib.blake2b(data, key=self._key, person=purpose, digest_size=size).digest()


class RowCipher:
    """AES-256-GCM. A row opens only in the scope and at the place where it was written."""

    def __init__(self, sealing_key: bytes, naming_key: bytes) -> None:
        self._aead, self._naming_key = AESGCM(sealing_key), naming_key

    def row_id(self, table: str, key: str) -> bytes:
        name = _bytes(table)
        return hashlib.blake2b(
            b"%d:%b%b" % (len(name), name, _bytes(key)), key=self._naming_key, digest_size=16
        ).digest()

    def seal(self, place: int, rows: Sequence[Row]) -> bytes:
        """One row, or several as a pack. Packs and large rows are compressed."""
        plain = _joined(*rows[0]) if len(rows) == 1 else _packed(rows)
        if len(plain) > _LARGE or len(rows) > 1:
            plain = _LENGTHS.pack(0, 0, _COMPRESSED) + zlib.compress(plain, 1)
        nonce = os.urandom(_NONCE)
        return nonce + self._aead.encrypt(nonce, plain, place.to_bytes(8))

    def open(self, place: int, sealed: bytes) -> list[Row]:
        try:
            plain = self._aead.decrypt(sealed[:_NONCE], sealed[_NONCE:], place.to_bytes(8))
        except (InvalidTag, ValueError, TypeError, OverflowError):
            raise StoreError(_DAMAGED) from None
        return _split(plain)


def _joined(table: str, key: str, value: bytes | None) -> bytes:
    name, spelt = _bytes(table), _bytes(key)
    form = _DELETED if value is None else _VALUE
    return b"".join((_LENGTHS.pack(len(name), len(spelt), form), name, spelt, value or b""))


def _packed(rows: Sequence[Row]) -> bytes:
    """Rows of one table: its name, their keys as JSON, and their values a line each. JSON holds no line break."""
    name, keys = _bytes(rows[0][0]), encode([key for _, key, _ in rows])
    return _LENGTHS.pack(len(name), len(keys), _PACK) + name + keys + b"\n".join(value or b"" for *_, value in rows)


def _split(plain: bytes) -> list[Row]:
    table_length, key_length, form = _LENGTHS.unpack_from(plain)
    key_start = _LENGTHS.size + table_length
    key_end = key_start + key_length
    table, key, value = _text(plain[_LENGTHS.size : key_start]), plain[key_start:key_end], plain[key_end:]
    if form == _COMPRESSED:
        return _split(zlib.decompress(value))
    if form == _PACK:
        return [(table, each, line or None) for each, line in zip(decode(key), value.split(b"\n"), strict=True)]
    return [(table, _text(key), value if form == _VALUE else None)]


def _bytes(text: str) -> bytes:
    return text.encode(errors="surrogatepass")


def _text(data: bytes) -> str:
    return data.decode(errors="surrogatepass")
