"""Encryption of a durable store: a random data key, wrapped under a passphrase, from which all other keys derive."""

import hashlib
import os
import struct
from typing import Any

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESGCM
from cryptography.hazmat.primitives.kdf.scrypt import Scrypt

from sixrail.model.errors import StoreError
from sixrail.stores.interface import Row

KEY_VARIABLE = "SIXRAIL_KEY"
SCRYPT_COST = 2**15

_NONCE = 12
_LENGTHS = struct.Struct(">II?")  # of the table's name and of the key, and whether a value follows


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

    def seal(self, place: int, row: Row) -> tuple[bytes, bytes]:
        """The row's id, which is a keyed hash of its table and key, and its ciphertext."""
        table, key, value = _bytes(row[0]), _bytes(row[1]), row[2]
        row_id = hashlib.blake2b(b"%d:%b%b" % (len(table), table, key), key=self._naming_key, digest_size=16).digest()
        plain = b"".join((_LENGTHS.pack(len(table), len(key), value is not None), table, key, value or b""))
        nonce = os.urandom(_NONCE)
        return row_id, nonce + self._aead.encrypt(nonce, plain, place.to_bytes(8))

    def open(self, place: int, sealed: bytes) -> Row:
        try:
            plain = self._aead.decrypt(sealed[:_NONCE], sealed[_NONCE:], place.to_bytes(8))
        except (InvalidTag, ValueError, TypeError, OverflowError):
            raise StoreError("A stored row was damaged or changed, and cannot be decrypted.") from None
        table_length, key_length, has_value = _LENGTHS.unpack_from(plain)
        key_start = _LENGTHS.size + table_length
        key_end = key_start + key_length
        table, key = _text(plain[_LENGTHS.size : key_start]), _text(plain[key_start:key_end])
        return table, key, plain[key_end:] if has_value else None


def _bytes(text: str) -> bytes:
    return text.encode(errors="surrogatepass")


def _text(data: bytes) -> str:
    return data.decode(errors="surrogatepass")
