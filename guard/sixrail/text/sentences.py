"""Split a text into sentences, in linear time."""

import re

from sixrail.text.words import word_list

_END = re.compile(
    r"""[.!?…](?<![.!?…]{2})[.!?…]*+["'”’»)\]*_]*+(?=\s)"""
    r"|[。！？；][。！？”’」』）]*+"
    r"|[.!?](?<=[a-z%)][.!?])(?=[A-Z][a-z]*+ [a-z]|[A-Z]{2,}+[ :])"  # with no space after it
    r"|\n(?=[ \t\r]*+(?:[\n\-*•#>|<¿¡A-ZÀ-ÞА-Я0-9\u3040-\u9fff]|[\w-]{1,30}: ))"  # a wrapped line goes on in lower case
)
_LAST_WORD = re.compile(r"(?<![^\s(])(?:(?P<item>\d{1,2})|(?P<initial>(?:[^\W\d]\.)*[^\W\d])|(?P<word>[^\W\d]+))\Z")
_LONGEST_ABBREVIATION = 8


def sentence_spans(text: str) -> list[tuple[int, int]]:
    """The start and end of each sentence, without the space around it. A list's item or a heading is a sentence."""
    spans, start = [], 0
    ends = [end.end() for end in _END.finditer(text) if end[0] != "." or not _goes_on(text, end.start())]
    for end in (*ends, len(text)):
        part = text[start:end]
        if size := len(part.strip()):
            start += len(part) - len(part.lstrip())
            spans.append((start, start + size))
        start = end
    return spans


def sentences(text: str) -> list[str]:
    return [text[start:end] for start, end in sentence_spans(text)]


def _goes_on(text: str, dot: int) -> bool:
    """Whether this full stop only ends an abbreviation, an initial, or the number of an item or a day."""
    last = _LAST_WORD.search(text, max(dot - _LONGEST_ABBREVIATION, 0), dot)
    if not last or text.startswith(("\n", "\r"), dot + 1):
        return text.startswith(" . -", dot - 1)  # the folder in `find . -name`
    if last["item"]:
        before = text[max(last.start() - 8, 0) : last.start()].rpartition("\n")[2].split()
        return not before or before[-1].lower() in word_list("words.before_ordinals")
    return bool(last["initial"]) or last["word"].lower() in word_list("words.abbreviations")
