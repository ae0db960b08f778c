"""Find any of millions of keys in a text, where each begins and ends with a word.

An automaton would need rebuilding for each new key; a Bloom filter takes one in constant time. A key goes in a few
letters at a time, each piece hashed together with those before it. A text is read from the start of every word at once:
a window of eight letters is tested as a key's last piece wherever a word starts inside it, and as a piece that goes on.
Only the few windows that go on are read further.
"""

import sys
from collections.abc import Iterable, Iterator

import numpy as np
from numpy.typing import NDArray

from sixrail.checks.subjects.search.words import BLANK_LINE, STARTS_A_WORD, Words, coded, squeeze

Run = tuple[str, int, int]  # the letters of some whole words, and where in the text they start and end

_WINDOW = 8  # letters in a 64-bit number
_STEP = _WINDOW - 1  # a last piece leaves room in its window for the start of the next word
_MIX = 0x9E3779B97F4A7C15
_FIRST_CELLS, _GROWTH, _MOST_CELLS = 2**7, 2**5, 2**22
_BATCH = 2**14  # words; this bounds the memory that a long text takes

# numpy takes longer to convert a Python integer than to apply it to a short text's words.
_NP_MIX, _NP_MARK = np.array(_MIX, np.uint64), np.array(STARTS_A_WORD, np.uint64)
_NP_MARK_BYTE, _NP_THREE, _NP_STEP = np.array(STARTS_A_WORD, np.uint8), np.array(3, np.intp), np.array(_STEP, np.intp)
_LETTERS = np.array([int.from_bytes(b"\x7f" * (size or _WINDOW), "little") for size in range(_WINDOW)], np.uint64)


class Sieve:
    def __init__(self) -> None:
        self._shortest, self._longest = sys.maxsize, 0
        self._opens = bytearray(256)  # whether a key may start at this code
        self._hashes: set[int] = set()  # kept only while the filter may still grow
        self._filter = _Filter(_FIRST_CELLS)

    def add(self, key: str) -> None:
        codes, hashes, last = coded(key), [], 0
        self._shortest, self._longest = min(self._shortest, len(key)), max(self._longest, len(key))
        self._opens[codes[0] | STARTS_A_WORD] = True
        for place in range(0, len(codes), _STEP):
            last = (last + int.from_bytes(codes[place : place + _WINDOW], "little")) * _MIX % 2**64
            hashes.append(last)
        self._filter.add(hashes)
        if self._filter.size < _MOST_CELLS:
            self._hashes.update(hashes)
            if len(self._hashes) > self._filter.size // 4:
                larger = _Filter(self._filter.size * _GROWTH)
                larger.add(self._hashes)
                self._filter, self._hashes = larger, self._hashes if larger.size < _MOST_CELLS else set()

    def runs(self, words: Words) -> list[Run]:
        """Every key in a text whose letters lie close together in one paragraph, and a few other runs of words."""
        if not self._longest:
            return []
        starts = np.frombuffer(words.codes.translate(self._opens), bool).nonzero()[0]
        text, place, runs = words.text, words.places.item, []
        for batch in range(0, len(starts), _BATCH):
            for first, size in self._keys_from(starts[batch : batch + _BATCH], words.codes):
                start, end = place(first), place(first + size - 1) + 1
                span = text[start:end]
                if end - start == size and span.isascii():
                    runs.append((span.lower(), start, end))
                elif end - start <= 4 * size + 16 and "\0" not in span and not BLANK_LINE.search(span):
                    runs.append((squeeze(span), start, end))
        return runs

    def _keys_from(self, starts: NDArray[np.intp], codes: bytes) -> Iterator[tuple[int, int]]:
        """The first letter and the length of each run that passes the filter."""
        windows: NDArray[np.uint64] = np.ndarray(len(codes) - _STEP, "<u8", codes, 0, (1,))
        pieces, before = windows[starts], None
        for read in range(0, self._longest, _STEP):
            if read + _WINDOW <= self._shortest:  # no key ends in this window
                rows, sizes = np.arange(len(pieces)), np.zeros(len(pieces), np.intp)
                hashes = pieces & _LETTERS[0]
            else:  # each mark is one test, and the mark on the first letter stands for the piece that goes on
                marks = (pieces.view(np.uint8) >= _NP_MARK_BYTE).nonzero()[0]
                rows, sizes = marks >> _NP_THREE, marks & _NP_STEP
                hashes = pieces.take(rows) & _LETTERS.take(sizes)
            if before is not None:
                hashes += before.take(rows)
            hashes *= _NP_MIX
            passed = self._filter.holding(hashes)
            if not len(passed):
                return
            sizes, starts = sizes.take(passed), starts.take(rows.take(passed))
            ended = sizes.nonzero()[0].tolist()
            for test in ended:
                yield starts.item(test) - read, sizes.item(test) + read
            if len(ended) == len(passed):
                return
            going = np.logical_not(sizes)
            starts, before = starts[going] + _NP_STEP, hashes.take(passed[going])
            pieces = windows[np.minimum(starts, len(windows) - 1)] | _NP_MARK


class _Filter:
    """The top bits of a hash pick a cell, in which all of its bits are then cleared."""

    def __init__(self, size: int) -> None:
        self.size, self._shift = size, 65 - size.bit_length()
        self._cells, self._np_shift = np.full(size, 2**64 - 1, np.uint64), np.array(self._shift, np.uint64)

    def add(self, hashes: Iterable[int]) -> None:
        cells = self._cells.data
        for each in hashes:
            cells[each >> self._shift] &= ~each

    def holding(self, hashes: NDArray[np.uint64]) -> NDArray[np.intp]:
        """The indexes of those that may have been added."""
        uncleared: NDArray[np.uint64] = self._cells.take((hashes >> self._np_shift).view(np.int64)) & hashes
        return np.logical_not(uncleared).nonzero()[0]
