"""Find any of millions of literals in a text, whatever their case, accents, spacing and punctuation.

An automaton would need rebuilding for each new literal. Instead, the opening letters of every word are hashed at once
and tested against a Bloom filter, which takes a new literal in constant time.
"""

import random
import unicodedata
from array import array
from collections.abc import Iterator
from functools import cache, lru_cache

import numpy as np
from numpy.typing import NDArray

# A word starts wherever a character has a bit that the one before it lacks: "robertGill99" is three words.
_LOWER, _UPPER, _DIGIT, _IDEOGRAPH = 1, 3, 4, 8
_WIDTHS = (16, 8, 6, 4, 3, 2, 1)  # letters that are hashed; a negative width counts whole words
_MIX = 0x9E3779B97F4A7C15, 0xC2B2AE3D27D4EB4F
_MASKS = np.array([2 ** (8 * count) - 1 for count in range(9)], np.uint64)
_BITS = [sum(1 << bit for bit in random.Random(seed).sample(range(64), 4)) for seed in range(1024)]
_BITS_ARRAY = np.array(_BITS, np.uint64)
_FULL_SIZE = 21  # 2**21 cells, 16 MiB: from here on the filter never grows
_PIECE = 2**12  # words; hashing more at once would leave the processor's cache


def _classify(character: str) -> tuple[int, int]:
    """One byte that stands for a character, and its shape."""
    if not character.isalnum():
        return 0, 0
    if "\u2e80" <= character < "\ufb00" or "\u0e00" <= character < "\u0f00":  # scripts without spaces
        return 128 + ord(character) % 127, _IDEOGRAPH
    code = ord(unicodedata.normalize("NFD", character.casefold())[0])
    shape = _DIGIT if character.isdigit() else _UPPER if character.isupper() else _LOWER
    return code if code < 128 else 128 + code % 127, shape


@cache
def _tables(size: int) -> tuple[bytes, bytes]:
    letters, shapes = zip(*(_classify(chr(code)) for code in range(size)), strict=True)
    return bytes(letters), bytes(shapes)


@cache
def _word(number: int) -> NDArray[np.uint64]:
    """numpy takes longer to convert a Python integer than to apply it to a short text's words."""
    return np.array(number, np.uint64)


@lru_cache(maxsize=64)
def _masks(widths: tuple[int, ...]) -> NDArray[np.uint64]:
    return _MASKS.take(widths, mode="clip")[:, None]


_PUNCTUATION = bytes(code for code in range(128) if not chr(code).isalnum())


def squeeze(text: str) -> bytes:
    """The letters and digits of a text in lower case, one byte each. Beyond Latin, several letters share a byte."""
    if text.isascii():
        return text.encode().lower().translate(None, _PUNCTUATION)
    return bytes(byte for character in text if character <= "\uffff" and (byte := _classify(character)[0]))


class Words:
    """A squeezed text that remembers where its words start, and where each letter came from."""

    def __init__(self, text: str, other_reading: "Words | None" = None) -> None:
        self.text = text
        if text.isascii():
            data = f" {text}".encode()
            letters = np.frombuffer(data.lower(), np.uint8)
            shapes = np.frombuffer(data.translate(_tables(256)[1]), np.uint8)
            fresh = shapes[1:] & ~shapes[:-1]
        else:
            codes = np.frombuffer(f" {text}".encode("utf-32-le", "surrogatepass"), "<u4")
            letters, shapes = (np.frombuffer(table, np.uint8).take(codes, mode="clip") for table in _tables(2**16))
            fresh = shapes[1:] & (~shapes[:-1] | np.uint8(_IDEOGRAPH))
        self.places = shapes[1:].astype(bool).nonzero()[0]
        self.letters = letters[1:].take(self.places).tobytes()
        self.edges = fresh.take(self.places).astype(bool).tobytes() + b"\1"  # a word starts here, or the text ends
        same = other_reading and (other_reading.letters, other_reading.edges) == (self.letters, self.edges)
        self.probed: dict[Literals, list[tuple[int, int]]] = other_reading.probed if other_reading and same else {}


class Literals:
    """A filter: it lets through every key that was added, and a few others."""

    def __init__(self) -> None:
        self.longest = 0
        self._is_ascii = True  # every key starts with a Latin letter or a digit
        self.openings: set[bytes] = set()  # the first three letters of each key
        self._lengths: dict[int, tuple[int, ...]] = {}  # by how many of a key's first letters are hashed
        self._hashes: list[int] = []  # kept only while the filter may still grow
        self._cells = array("Q", bytes(8 << 6))

    def add(self, key: bytes, *, words: int = 0) -> None:
        """A short key that is always written as so many `words` costs nothing in words that merely start like it."""
        size = len(key)
        width = -words if words and size < 8 else next(width for width in _WIDTHS if width <= size)
        if size not in (lengths := self._lengths.get(width, ())):
            self._lengths = {**self._lengths, width: tuple(sorted((*lengths, size)))}
            self.longest = max(self.longest, size)
        self.openings.add(key[:3])
        self._is_ascii &= key[0] < 128
        head = key[: width if width > 0 else 8]
        code = (int.from_bytes(head[:8], "little") + int.from_bytes(head[8:], "little") * _MIX[1]) * _MIX[0] % 2**64
        cells, codes = self._cells, [code]
        if len(cells) < 1 << _FULL_SIZE:
            self._hashes.append(code)
            if len(self._hashes) > len(cells) // 2:
                cells, codes = array("Q", bytes(8 * len(cells) << 5)), self._hashes
                self._hashes = codes if len(cells) < 1 << _FULL_SIZE else []
        shift = 65 - len(cells).bit_length()
        for code in codes:
            cells[code >> shift] |= _BITS[code >> 33 & 1023]
        self._cells = cells

    def candidates(self, words: Words) -> Iterator[tuple[bytes, int, int]]:
        """(key, start, end) for each run of whole words that may be a key."""
        letters, edges, places, lengths = words.letters, words.edges, words.places, self._lengths
        if self not in words.probed:
            words.probed[self] = list(self._openings_in(words, tuple(lengths)))
        for width, first in words.probed[self]:
            for size in lengths[width]:
                if first + size > len(letters):
                    break
                if edges[first + size]:
                    yield letters[first : first + size], places.item(first), places.item(first + size - 1) + 1

    def _openings_in(self, words: Words, widths: tuple[int, ...]) -> Iterator[tuple[int, int]]:
        """(width, place) for each word whose opening passes the filter."""
        if not widths:
            return
        cells = np.frombuffer(self._cells, np.uint64)
        windows: NDArray[np.uint64] = np.ndarray(len(words.letters) + 9, "<u8", words.letters + bytes(16), 0, (1,))
        edges = np.frombuffer(words.edges, bool).nonzero()[0]
        every, numbers = edges[:-1], np.arange(len(edges) - 1)
        if self._is_ascii and not words.letters.isascii():
            numbers = (np.frombuffer(words.letters, np.uint8).take(every) < 128).nonzero()[0]
            every = edges.take(numbers)
        for offset in range(0, len(every), _PIECE):
            starts = every[offset : offset + _PIECE]
            heads = windows[starts]
            codes = heads & _masks(widths)
            for row, width in enumerate(widths):
                if width < 0:
                    ends = edges.take(numbers[offset : offset + _PIECE] - width, mode="clip")
                    np.bitwise_and(heads, _MASKS.take(ends - starts, mode="clip"), out=codes[row])
                elif width > 8:
                    codes[row] += windows[8:][starts] * _word(_MIX[1])
            flat = codes.ravel()
            flat *= _word(_MIX[0])
            bits = _BITS_ARRAY.take((flat >> _word(33) & _word(1023)).view(np.int64))
            flat >>= _word(65 - len(cells).bit_length())
            held = cells.take(flat.view(np.int64))
            held &= bits
            for index in (held == bits).nonzero()[0].tolist():
                row, word = divmod(index, len(starts))
                yield widths[row], starts.item(word)
