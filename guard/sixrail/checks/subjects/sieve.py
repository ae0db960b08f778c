"""Find any of millions of keys in a text, whatever their case, accents, spacing and punctuation.

An automaton would need rebuilding for each new key; a Bloom filter takes one in constant time. A key goes in a few
letters at a time, each piece hashed together with those before it. A text is read from the start of every word at once:
a window of eight letters is tested as a key's last piece wherever a word starts inside it, and as a piece that goes on.
Only the few windows that go on are read further.
"""

import re
from collections.abc import Iterable, Iterator
from functools import cache

import numpy as np
from numpy.typing import NDArray

from sixrail.text.words import squeeze

_STARTS_A_WORD = 0x80  # a bit of a letter's code
# A word starts wherever a character has a bit that the one before it lacks: "robertGill99" is three words.
_LOWER, _UPPER, _DIGIT, _IDEOGRAPH = 1, 3, 4, 8
_THAI, _CHARACTERS = range(0xE00, 0xF00), 0x34000  # no letter comes later
_SPARE = bytes(code for code in range(1, 128) if not chr(code).isalnum())  # the codes that other scripts' letters share
_WINDOW = 8  # letters in a 64-bit number
_STEP = _WINDOW - 1  # a last piece leaves room in its window for the start of the next word
_MIX = 0x9E3779B97F4A7C15
_FIRST_CELLS, _GROWTH, _MOST_CELLS = 2**7, 2**5, 2**22
_BATCH = 2**14  # words; this bounds the memory that a long text takes
_MASKS = np.array([int.from_bytes(b"\x7f" * (size or _WINDOW), "little") for size in range(_WINDOW)], np.uint64)
_APART = re.compile(r'\0|\n[ \t]*\r?\n|\d", "\d')  # paragraphs, or the numbers of a list


class Letters:
    """`codes` has a byte for each letter and digit of a text, marked where a word starts. `places` says where it is."""

    def __init__(self, text: str) -> None:
        self.text = text
        if text.isascii():
            data = f" {text}".encode()
            codes, shapes = (np.frombuffer(data.translate(table), np.uint8) for table in _tables(256))
        else:
            points = np.frombuffer(f" {text}".encode("utf-32-le", "surrogatepass"), "<u4").astype(np.intp)
            codes, shapes = (np.frombuffer(each, np.uint8).take(points, mode="clip") for each in _tables(_CHARACTERS))
        gained = shapes[1:] & (~shapes[:-1] | _IDEOGRAPH)
        marked = codes[1:] | (-gained & _STARTS_A_WORD)  # a small number that is negated has its top bit set
        self.places = shapes[1:].astype(bool).nonzero()[0]
        self.codes = marked.take(self.places).tobytes() + bytes([_STARTS_A_WORD]) + bytes(_STEP)


class Sieve:
    """Its keys are squeezed texts."""

    def __init__(self) -> None:
        self._longest = 0
        self._opens = bytearray(256)  # whether a key may start at this code
        self._hashes: set[int] = set()  # kept only while the filter may still grow
        self._cells = _filter(_FIRST_CELLS)

    def add(self, key: str) -> None:
        codes, hashes = key.encode() if key.isascii() else bytes(map(_code, key)), [0]
        self._longest = max(self._longest, len(key))
        self._opens[codes[0] | _STARTS_A_WORD] = True
        for place in range(0, len(codes), _STEP):
            hashes.append((hashes[-1] + int.from_bytes(codes[place : place + _WINDOW], "little")) * _MIX % 2**64)
        _put(self._cells, hashes[1:])
        if len(self._cells) < _MOST_CELLS:
            self._hashes.update(hashes[1:])
            if len(self._hashes) > len(self._cells) // 4:
                _put(larger := _filter(len(self._cells) * _GROWTH), self._hashes)
                self._cells, self._hashes = larger, self._hashes if len(larger) < _MOST_CELLS else set()

    def runs(self, letters: Letters) -> Iterator[tuple[str, int, int]]:
        """Each key whose letters lie close together as whole words, with its span; and a few runs that are no keys."""
        starts = np.frombuffer(letters.codes.translate(self._opens), bool).nonzero()[0] if self._longest else ()
        for batch in range(0, len(starts), _BATCH):
            for first, size in self._keys_from(np.asarray(starts[batch : batch + _BATCH]), letters.codes):
                start, end = letters.places.item(first), letters.places.item(first + size - 1) + 1
                if end - start == size or (
                    end - start <= 4 * size + 16 and not _APART.search(letters.text, start, end)
                ):
                    yield squeeze(letters.text[start:end]), start, end

    def _keys_from(self, starts: NDArray[np.intp], codes: bytes) -> Iterator[tuple[int, int]]:
        """The first letter and the length of each run that passes the filter."""
        windows: NDArray[np.uint64] = np.ndarray(len(codes) - _STEP, "<u8", codes, 0, (1,))
        pieces, before, cells = windows[starts], None, self._cells
        for read in range(0, self._longest, _STEP):
            # Each mark is one test, and the mark on the first letter stands for the piece that goes on.
            marks = (pieces.view(np.uint8) >= _STARTS_A_WORD).nonzero()[0]
            rows, sizes = marks >> 3, marks & _STEP
            hashes = pieces.take(rows) & _MASKS.take(sizes)
            if before is not None:
                hashes += before.take(rows)
            hashes *= _MIX
            passed = np.logical_not(cells.take((hashes >> _shift(cells)).view(np.int64)) & hashes).nonzero()[0]
            if not len(passed):
                return
            sizes, starts = sizes.take(passed), starts.take(rows.take(passed))
            for test in (ended := sizes.nonzero()[0].tolist()):
                yield starts.item(test) - read, sizes.item(test) + read
            if len(ended) == len(passed):
                return
            going = np.logical_not(sizes)
            starts, before = starts[going] + _STEP, hashes.take(passed[going])
            pieces = windows[np.minimum(starts, len(windows) - 1)] | _STARTS_A_WORD


def _filter(size: int) -> NDArray[np.uint64]:
    return np.full(size, 2**64 - 1, np.uint64)


def _shift(cells: NDArray[np.uint64]) -> int:
    return 65 - len(cells).bit_length()


def _put(cells: NDArray[np.uint64], hashes: Iterable[int]) -> None:
    """The top bits of a hash pick a cell, in which all of its bits are then cleared."""
    data, shift = cells.data, _shift(cells)
    for each in hashes:
        data[each >> shift] &= ~each


def _code(letter: str) -> int:
    return ord(letter) if letter.isascii() else _SPARE[ord(letter) % len(_SPARE)]


@cache
def _tables(size: int) -> tuple[bytes, bytes]:
    """The code and the shape of each of the first characters; zero for all but letters and digits."""
    points = np.arange(size, dtype="<u4")
    is_letter = np.strings.isalnum(points.view("<U1"))
    codes = np.frombuffer(_SPARE, np.uint8).take(points % len(_SPARE)) * is_letter
    shapes = is_letter.astype(np.uint8) * _IDEOGRAPH
    is_letter[0x2E80:0xFB00] = is_letter[0x20000:] = False  # scripts without spaces or case
    for point in is_letter.nonzero()[0].tolist():
        codes[point] = _code(squeeze(character := chr(point)))
        if point not in _THAI:
            shapes[point] = _DIGIT if character.isdigit() else _UPPER if character.isupper() else _LOWER
    return codes.tobytes(), shapes.tobytes()
