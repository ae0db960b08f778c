"""How much of a growing text is final."""

import re

from sixrail.detect import emails, encoded, ibans, idioms, keys, numbers
from sixrail.detect.cues import REACH
from sixrail.detect.disguises import INLINE_TAG, SPACED_UNIT, UNSPACED
from sixrail.detect.labels import Cues
from sixrail.detect.personal import LONGEST_LEAD
from sixrail.text.linear import Tail, as_bytes, unfinished
from sixrail.text.tags import without_placeholders
from sixrail.text.views import Reading

CONTEXT = 256
"""The most characters before a value that a scan looks at."""

_LONGEST_LABELLED = 600
_LEADS_TO_VALUE = re.compile(r"""[^\n]{0,48}?(?:[:=>"'`0-9]| [A-Z])""")
_LINE_AFTER = re.compile(r"(?:[^\n]*:\r?\n)?+[^\n]*\n[^\0]{2}")  # a value may stand on the line below its label
_PART = rf"[^\s\x00{UNSPACED}]"
_TAG = rf"<(?:(?i:{INLINE_TAG}) |!--)[^<>\n]*"
_LAST_WORD = Tail(rf"(?:{_PART}|{_TAG}>)*(?:{_TAG})?")
_SPACED_LETTERS = Tail(rf"(?:{SPACED_UNIT})+")
# Everything that can carry on past a space or a line end, with the text after it that has a say.
_FORMING = unfinished(
    f"{_PART}*{extent}"
    for extent in (
        rf"{_PART}(?:{emails.JOINT}{_PART}+)*",
        rf"{numbers.EXTENT}{_PART}* ?",
        ibans.EXTENT,
        keys.HEADER_EXTENT,
        idioms.EXTENT,
        rf"(?:{encoded.WRAPPED_LINE}{_PART}*)+",
        rf"{encoded.HEX_PAIR}(?:{encoded.HEX_GAP}(?:{encoded.HEX_PAIR})+)+",
    )
)


def _outside_labelled(text: str, position: int, cues: Cues) -> int:
    """`position`, or the start of a label whose value may reach it, since some values have spaces in them."""
    floor = max(0, position - _LONGEST_LABELLED, text.rfind("\n", 0, max(0, position - 2)) - LONGEST_LEAD)
    bare = without_placeholders(line := text[floor:])
    for start, end, label in cues.find(bare, as_bytes(bare)):
        is_led = len(line) - end < LONGEST_LEAD or bool(_LEADS_TO_VALUE.match(line, end))
        is_led = is_led and not _LINE_AFTER.match(line, end, position - floor)
        if is_led and label.kind not in ("phone", "card", "ssn") and (label.is_sure or label.kind != "person"):
            return min(position, floor + start)
    return position


def settled_in(reading: Reading, cues: Cues, own_patterns: Tail | None) -> int:
    """The offset in the original before which no value can still be forming in this view of it."""
    text = reading.text
    # More text can change how the last word decodes, so nothing is concluded from it.
    word = _LAST_WORD.start(text, len(text))
    stable = _SPACED_LETTERS.start(text, word)
    if 0 < stable < word and text[stable - 1].isascii() and text[stable - 1].isalnum():
        stable += 2
    if (cut := _FORMING.start(text, stable) if stable else 0) == 0:
        return 0
    if own_patterns:
        cut = min(cut, own_patterns.start(text, stable))
    cut = keys.outside_private_key(text, _outside_labelled(text, cut, cues))
    if reading.parent is None:
        return cut
    if cut == 0:
        return 0
    offset = reading.source(cut - 1, cut)[1]
    # Escapes and markup take up room. Wait until CONTEXT characters would hold any cue for what comes next.
    earliest_cue = reading.source(cut - REACH, cut)[0] if cut > REACH else 0
    return offset if offset - earliest_cue <= CONTEXT - (cut <= REACH) else 0
