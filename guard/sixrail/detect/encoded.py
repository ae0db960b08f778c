"""Text hidden in runs of base64 or hex."""

import binascii
import re
import string
from collections.abc import Callable, Iterator
from typing import NamedTuple

from sixrail.text.linear import Locator
from sixrail.text.views import Excerpt, Reading, rewrite

_ALPHABET = string.ascii_uppercase + string.ascii_lowercase + string.digits + "+/"
BASE64_DIGIT = "[A-Za-z0-9+/_-]"
WRAPPED_LINE = rf"{BASE64_DIGIT}{{16}}\r?\n[ \t]*"
HEX_PAIR, HEX_GAP = "[0-9A-Fa-f][0-9A-Fa-f]", r"(?:[ :\n-]|,? ?0x)"


def _digits(allowed: Callable[[int], bool]) -> str:
    return "[" + "".join(digit for index, digit in enumerate(_ALPHABET) if allowed(index)) + "]"


# The high bits of printable ASCII leave a mark on three of every four base64 digits. Few identifiers, paths or hashes
# bear it three times in a row, so they cost nothing, and it shows at any alignment.
_FIRST = _digits(lambda bits: bits in (2, 3) or 8 <= bits < 32)
_QUAD = _FIRST + _digits(lambda bits: bits % 16 < 8) + _digits(lambda bits: bits % 4 < 2) + BASE64_DIGIT
_BASE64_MARK = Locator(rf"(?:{_QUAD}\r?\n?){{2}}(?:{_QUAD}|{_FIRST}{BASE64_DIGIT}{{1,2}}=)")
_HEX_MARK = Locator(rf"(?:[2-7][0-9A-Fa-f]){{8}}|(?:[2-7][0-9A-Fa-f]{HEX_GAP}){{7}}[2-7][0-9A-Fa-f]")

_MEDIA = re.compile(
    rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|RIFF|II\*\0|MM\0\*|\0\0..ftyp|\0\0\x01\0|BM....\0\0\0\0|%PDF-|PK\x03\x04|\x1f\x8b\x08"
    rb"|ID3[\x02-\x04]|OggS\0|fLaC|\x1aE\xdf\xa3|wOF[F2]",
    re.DOTALL,
)
_MULTIBYTE = "[\xc2-\xdf][\x80-\xbf]|[\xe0-\xef][\x80-\xbf]{2}|[\xf0-\xf4][\x80-\xbf]{3}"
_CHARACTER = re.compile(f"({_MULTIBYTE})")
_TEXT = re.compile(f"(?:[\t\n\r -~]++|{_MULTIBYTE})*+")
_PRINTABLE = bytes(byte in b"\t\n\r" or 32 <= byte < 127 for byte in range(256))
_ISLAND = b"\1" * 12  # shorter stretches of printable bytes turn up in random data, and would pass for addresses
_URL_SAFE = str.maketrans("-_", "+/")


def _from_base64(digits: str) -> bytes:
    digits = digits.rstrip("=").translate(_URL_SAFE)
    return binascii.a2b_base64((digits[:-1] if len(digits) % 4 == 1 else digits) + "==")


def _from_hex(digits: str) -> bytes:
    return bytes.fromhex(digits[: len(digits) // 2 * 2])


class _Encoding(NamedTuple):
    mark: Locator
    backwards: re.Pattern[bytes]
    run: re.Pattern[bytes]
    gap: re.Pattern[str]
    decode: Callable[[str], bytes]
    unit: tuple[int, int]  # so many digits stand for so many bytes


BASE64 = _Encoding(
    _BASE64_MARK,
    re.compile(rf"{BASE64_DIGIT}*+(?:[ \t]*+\n\r?{BASE64_DIGIT}{{16,}}+)*+".encode()),
    re.compile(rf"(?:{BASE64_DIGIT}{{16,}}+\r?\n[ \t]*+(?={BASE64_DIGIT}))*+{BASE64_DIGIT}*+={{0,2}}".encode()),
    re.compile(r"(\s+)"),
    _from_base64,
    (4, 3),
)
HEX = _Encoding(
    _HEX_MARK,
    re.compile(rf"[0-9A-Fa-f]*+(?:(?:[ :\n-]|x0 ?,?){HEX_PAIR}(?![0-9A-Za-wyz]))*+".encode()),
    re.compile(rf"[0-9A-Fa-f]*+(?:{HEX_GAP}(?:{HEX_PAIR})++(?![0-9A-Za-z]))*+".encode()),
    re.compile(r"(,? ?0x|[ :\n-])"),
    _from_hex,
    (2, 1),
)


class _Bytes(Reading):
    """The bytes that the parent's digits stand for, from the digit `skip` on, as one character each."""

    def __init__(self, parent: Reading, encoding: _Encoding, skip: int) -> None:
        self.data = encoding.decode(parent.text[skip:])
        self.text = self.data.decode("latin-1")
        self.parent = parent
        self._unit, self._skip, self._limit = encoding.unit, skip, len(parent.text)

    def _in_parent(self, start: int, end: int) -> tuple[int, int]:
        digits, size = self._unit
        return self._skip + start // size * digits, min(self._skip + -(-end // size) * digits, self._limit)


def _character(sequence: str) -> str:
    return sequence.encode("latin-1").decode(errors="replace")


def _texts(run: Reading, encoding: _Encoding) -> Iterator[Reading]:
    """The whole run if it is text; nothing if it is a media file; else the text in it, at every alignment."""
    for skip in range(encoding.unit[0]):
        decoded = _Bytes(run, encoding, skip)
        if skip == 0 and _TEXT.fullmatch(decoded.text):
            yield decoded if decoded.text.isascii() else rewrite(decoded, _CHARACTER, _character)
            return
        if skip == 0 and _MEDIA.match(decoded.data):
            return
        printable, end = decoded.data.translate(_PRINTABLE) + b"\0", 0
        while (start := printable.find(_ISLAND, end)) >= 0:
            end = printable.find(b"\0", start)
            yield Excerpt(decoded, start, end)


def texts_in(reading: Reading, data: bytes, encoding: _Encoding) -> Iterator[Reading]:
    mirrored, end = data[::-1], 0
    while mark := encoding.mark.first(data, end):
        before = encoding.backwards.match(mirrored, len(data) - mark[0], len(data) - end)
        start = mark[0] - (len(before[0]) if before else 0)
        run = encoding.run.match(data, start)
        end = max(run.end() if run else 0, mark[1])
        yield from _texts(rewrite(Excerpt(reading, start, end), encoding.gap), encoding)
