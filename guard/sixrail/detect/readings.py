"""Other ways to read a text, so that a disguised value can be found like a plain one."""

from itertools import chain
from typing import NamedTuple

from sixrail.detect import disguises, encoded
from sixrail.text.linear import Triggers, as_bytes
from sixrail.text.views import Reading

_MAX_NESTING = 12  # of escapes
_SIGNS = "".join(disguises.ESCAPES)
_JOINING = {disguises.MARKUP: disguises.drop_markup, disguises.SPACED: disguises.close_up}
_ENCODINGS = (encoded.BASE64, encoded.HEX)
_TRIGGERS = Triggers([*disguises.ESCAPES.values(), *_JOINING, *(each.mark.pattern for each in _ENCODINGS)])


class Layer(NamedTuple):
    """The views of one text. Where a step changes nothing, its view is the same object as the one before."""

    written: Reading
    decoded: Reading
    """Escapes decoded and lookalikes folded."""
    joined: Reading
    """Also without invisibles, markup and spacing. These may part two words too, so `decoded` is still needed."""


# Protected values are looked for just before the same text is scanned, and its views serve both.
_HANDOVER: dict[int, list[Layer]] = {}


def layers(text: str) -> list[Layer]:
    """The views of `text`, then those of each text encoded in it. Decoding shrinks a text, so it needs no limit."""
    if (handed := _HANDOVER.pop(id(text), None)) is not None:
        return handed
    found, texts = [], [Reading(text)]
    for written in texts:
        decoded = joined = written
        present = _TRIGGERS.present(data := as_bytes(written.text))
        for _ in range(_MAX_NESTING) if present else ():
            signs = "".join([sign for index, sign in enumerate(_SIGNS) if index in present])
            if not signs or (joined := disguises.unescape(decoded, signs)) is decoded:
                break
            decoded, present = joined, _TRIGGERS.present(data := as_bytes(joined.text))
        else:
            decoded.undecoded = bool(present)
        if not decoded.text.isascii():
            unfolded, (decoded, joined) = decoded, disguises.fold_characters(decoded)
            decoded.undecoded = unfolded.undecoded
            if joined is not unfolded:
                present = _TRIGGERS.present(data := as_bytes(joined.text))
        for trigger, step in enumerate(_JOINING.values(), len(_SIGNS)) if present else ():
            if trigger in present and (changed := step(joined)) is not joined:
                joined, present = changed, _TRIGGERS.present(data := as_bytes(changed.text))
        found.append(Layer(written, decoded, joined))
        for trigger, encoding in enumerate(_ENCODINGS, len(_SIGNS) + len(_JOINING)) if present else ():
            texts += encoded.texts_in(joined, data, encoding) if trigger in present else ()
    return found


def readings(text: str) -> list[Reading]:
    """Every view of `text` worth searching. The first is the text itself; plain text has no other.

    The others have lookalikes and accents folded to ASCII, invisible characters, inline markup and s p a c i n g
    dropped, percent, HTML and backslash escapes decoded, and base64 and hex runs decoded, nested too. Letter case is
    kept. Search each `reading.text`, and map a hit back with `reading.source(start, end)`. The same value may turn up
    in several readings, so merge overlapping hits. Pass a non-ASCII needle through `fold` first.
    """
    views = layers(text)
    _HANDOVER.clear()
    _HANDOVER[id(text)] = views  # which hold the text, so its id stays its own
    return list(dict.fromkeys(chain.from_iterable(views)))
