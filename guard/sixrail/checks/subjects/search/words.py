"""A text as bare letters and digits, so that case, accents, spacing and punctuation make no difference."""

import re
import string
import unicodedata
from functools import cache, lru_cache

import numpy as np

BLANK_LINE = re.compile(r"\n[ \t]*\r?\n")
STARTS_A_WORD = 0x80  # a bit of a letter's code

# A word starts wherever a character has a bit that the one before it lacks: "robertGill99" is three words.
_LOWER, _UPPER, _DIGIT, _IDEOGRAPH = 1, 3, 4, 8
_UNSPACED = range(0xE00, 0xF00), range(0x2E80, 0xFB00), range(0x20000, 0x34000)  # scripts; no letter comes later
_PLAIN = (string.ascii_lowercase + string.digits).encode()
_SPARE = bytes(code for code in range(1, 128) if code not in _PLAIN)  # the letters of other scripts share these codes
_PUNCTUATION = bytes(code for code in range(128) if not chr(code).isalnum())
_END = bytes([STARTS_A_WORD]) + bytes(7)
_NP_MARK, _NP_IDEOGRAPH = np.array(STARTS_A_WORD, np.uint8), np.array(_IDEOGRAPH, np.uint8)
_NP_LOWER_CASE = np.array(0x20, np.uint8)  # digits have this bit too


def squeeze(text: str) -> str:
    """The letters and digits of a text, in lower case and without accents."""
    if text.isascii():
        return text.encode().translate(None, _PUNCTUATION).decode().lower()
    return "".join(map(_letter, text))


def coded(letters: str) -> bytes:
    """Squeezed text as `Words` has it, in one byte for each letter."""
    return letters.encode() if letters.isascii() else bytes(map(_code, letters))


class Words:
    """`codes` has a byte for each letter and digit of a text, marked where a word starts, and then an empty word.

    `places` tells where in the text each of them stands.
    """

    __slots__ = ("codes", "has_digits", "places", "text")

    def __init__(self, text: str) -> None:
        self.text = text
        if text.isascii():
            data = text.encode()
            letters = np.frombuffer(data, np.uint8) | _NP_LOWER_CASE
            shapes = np.frombuffer(shaped := b"\0" + data.translate(_tables(256)[1]), np.uint8)
            own = shapes[1:]
            gained = own & ~shapes[:-1]
        else:
            points = np.frombuffer(f" {text}".encode("utf-32-le", "surrogatepass"), "<u4").astype(np.intp)
            letters, shapes = (
                np.frombuffer(table, np.uint8).take(points, mode="clip") for table in _tables(_UNSPACED[-1].stop)
            )
            letters, own, shaped = letters[1:], shapes[1:], shapes.tobytes()
            gained = own & (~shapes[:-1] | _NP_IDEOGRAPH)
        letters |= -gained & _NP_MARK  # a small number that is negated has its top bit set, unless it is zero
        self.has_digits = _DIGIT in shaped
        self.places = own.astype(bool).nonzero()[0]
        self.codes = letters.take(self.places).tobytes() + _END


@lru_cache(maxsize=2**13)
def _letter(character: str) -> str:
    if not character.isalnum():
        return ""
    return character if _is_unspaced(character) else unicodedata.normalize("NFD", character.casefold())[0]


def _is_unspaced(character: str) -> bool:
    return any(ord(character) in script for script in _UNSPACED)


def _code(letter: str) -> int:
    return ord(letter) if letter.isascii() else _SPARE[ord(letter) % len(_SPARE)]


@cache
def _tables(size: int) -> tuple[bytes, bytes]:
    """The code and the shape of each of the first characters; zero for all but letters and digits."""
    points = np.arange(size, dtype="<u4")
    is_letter = np.strings.isalnum(points.view("<U1"))
    codes = np.frombuffer(_SPARE, np.uint8).take(points % len(_SPARE)) * is_letter
    shapes = is_letter * _NP_IDEOGRAPH
    for script in _UNSPACED:
        is_letter[script.start : script.stop] = False
    for point in is_letter.nonzero()[0].tolist():
        character = chr(point)
        codes[point] = _code(unicodedata.normalize("NFD", character.casefold())[0])
        shapes[point] = _DIGIT if character.isdigit() else _UPPER if character.isupper() else _LOWER
    return codes.tobytes(), shapes.tobytes()
