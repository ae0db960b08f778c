"""Undoing the disguises that work character by character: escapes, lookalikes, invisibles, markup and spacing."""

import html.entities
import re
import unicodedata
from functools import cache, lru_cache
from urllib.parse import unquote

from sixrail.text.linear import Triggers
from sixrail.text.views import Reading, Rewritten, rewrite, without_characters

UNSPACED = "\u0e01-\u0e4f\u2e80-\u2fff\u3001-\u3163\u3165-\ud7ff\uff01\uff0c\uff1b\uff1f\uff61-\uff9f"
"""Scripts written without spaces, and their punctuation. One of these ends a value as a space would."""

_HEX = "[0-9A-Fa-f]"
_MORE = f"%[89ABab]{_HEX}"
ESCAPES = {
    "%": rf"%(?:[2-7]{_HEX}|0[9ADad]|[CDcd]{_HEX}{_MORE}|[Ee]{_HEX}{_MORE * 2}|[Ff][0-4]{_MORE * 3}|u{_HEX}{{4}})",
    "&": rf"&(?:#[0-9]{{1,7}}|#[Xx]{_HEX}{{1,6}}|[A-Za-z]{{2,16}});",
    "\\": rf"""\\(?:[nrtbf/"']|\\(?:\\\\)*|u[Dd][89ABab]{_HEX}{{2}}\\u[Dd][C-Fc-f]{_HEX}{{2}}"""
    rf"|u{_HEX}{{4}}|u\{{{_HEX}{{2,5}}\}}|U000{_HEX}{{5}}|x{_HEX}{{2}}|[01][0-7]{{2}})",
}
# A text with only JSON's usual escapes, which Python's own codec decodes alike and several times faster.
_AS_PYTHON_READS = re.compile(rf"""[^\\]*+(?:\\(?:[nrtbf"'\\]|u(?![Dd][89ABab]){_HEX}{{4}})[^\\]*+)*+""")
_CONTROLS = {"n": "\n", "r": "\r", "t": "\t", "b": "\b", "f": "\f"}

_HOMOGLYPHS = dict(
    zip(
        "аеорсухіјѕԁһӏԛԝкАВЕКМНОРСТХУІЈЅαεικνορτυχϲΑΒΕΖΗΙΚΜΝΟΡΤΥΧօս",
        "aeopcyxijsdhlqwkABEKMHOPCTXYIJSaeikvoptuxcABEZHIKMNOPTYXou",
        strict=True,
    )
)
_UNDECOMPOSED = {
    **dict(zip("øØłŁđĐðıɑɡ‐‑‒–−’⁄∕", "oOlLdDdiag-----'//", strict=True)),
    **dict(zip("ᴀʙᴄᴅᴇɢʜɪᴊᴋʟᴍɴᴏᴘʀᴛᴜᴠᴡʏᴢ", "abcdeghijklmnoprtuvwyz", strict=True)),
    **dict(zip("ßæÆœŒ", ("ss", "ae", "AE", "oe", "OE"), strict=True)),
}
_TWIN = f"[{''.join(_HOMOGLYPHS)}]"
_TAG = "[\U000e0020-\U000e007e]"
_FOLDABLE = (
    "\u00a0\u00c0-\u02af\u0660-\u0669\u06f0-\u06f9\u0966-\u096f\u09e6-\u09ef\u0e50-\u0e59\u1d00-\u1d22\u1e00-\u1eff"
    "\u2000-\u200a\u2010-\u2013\u2019\u2024\u202f\u2044\u205f\u2102-\u2121\u2124-\u217f\u2212\u2215\u2460-\u24ea\u3000"
    "\ufb00-\ufb06\ufe50-\ufe6b\uff02-\uff07\uff0a\uff0b\uff0d-\uff1a\uff1c-\uff1e\uff20-\uff5e\U0001d400-\U0001d7ff"
    "\U0001f130-\U0001f149"
)
_IN_BRACKETS = "[0-9０-９]{1,5}）[0-9０-９-]|at）|dot）"  # any other full-width bracket is plain punctuation
# Greek and Cyrillic are folded only where they touch ASCII, which leaves text in those scripts alone. Each of these
# patterns opens with one character class because `re` skips ahead quickly only then.
_LOOKALIKE = re.compile(
    f"([{_FOLDABLE}{_TWIN[1:-1]}{_TAG[1:-1]}（](?:(?<=[{_FOLDABLE}])|(?<={_TAG}){_TAG}{{3,}}+|(?<=（)(?:{_IN_BRACKETS})"
    f"|(?<=[A-Za-z0-9@]{_TWIN}){_TWIN}*+|(?<={_TWIN})(?<!{_TWIN}{_TWIN}){_TWIN}*+(?=[A-Za-z0-9@])))"
)
_INVISIBLE = re.compile(
    "[\u00ad\u0300-\u036f\u061c\u115f\u1160\u17b4\u17b5\u180b-\u180e\u200b-\u200f\u202a-\u202e\u2060-\u206f"
    "\u20d0-\u20f0\u3164\ufe00-\ufe0f\ufeff\uffa0\U000e0000-\U000e01ef]"
)
_UNUSUAL = Triggers([f"[{_FOLDABLE}]|{_TWIN}|{_TAG}|（(?:{_IN_BRACKETS})", _INVISIBLE.pattern])

INLINE_TAG = "(?:span|strong|small|mark|font|code|wbr|del|ins|sub|sup|kbd|em|tt|[abisu])"
MARKUP = rf"`|[^\s(]\*|\*[^\s,]|~~|<!--|</?(?i:{INLINE_TAG})[ />]"
_ATTRIBUTES = r"""(?: [\w-]{1,32}+(?:=(?:"[^"<>\n\0]{0,200}+"|'[^'<>\n\0]{0,200}+'|[\w-]{1,32}+))?){0,8}+ ?/?>"""
_MARKUP = re.compile(
    rf"""([*`~<](?:
        (?<=`) | (?<=~)~ | (?<=\*)(?<!\*\*)(?:(?<=[^\s(]\*)|(?=[^\s,]))
            (?:\*\*?+(?!\*)|(?<![0-9]\*)(?!\*)|(?![0-9*]))
        | (?<=<)(?:!--[^<>"\n\0]{{0,200}}?-->
            # Neighbouring elements, such as a label and its value, are separate words.
            | /(?i:{INLINE_TAG})>(?!<[a-z][^<>]{{0,200}}+>[A-Za-z]{{2}})
            | (?i:{INLINE_TAG})(?-x:{_ATTRIBUTES}))
    ))""",
    re.VERBOSE,
)

SPACED_UNIT = r"[A-Za-z0-9@.+_-][ \n]"
SPACED = rf"(?:{SPACED_UNIT}){{5}}|-@-"
_SPACED = re.compile(
    rf"(?<![A-Za-z0-9])(?:(?:{SPACED_UNIT}){{5,}}+(?:[A-Za-z0-9](?![A-Za-z0-9]))?"
    r"|(?:[a-z0-9.]-){1,64}+@(?:-[a-z0-9.](?![A-Za-z0-9])){4,}+)"
)


def _unescaped(escape: str) -> str:
    if escape[0] == "&":
        return html.unescape(escape) if escape[1] == "#" else html.entities.html5.get(escape[1:], escape)
    if escape[0] == "%" and escape[1] != "u":
        return unquote(escape)
    if len(escape) == 2:
        return _CONTROLS.get(escape[1], escape[1])
    if escape[1] == "\\":  # a run of them is one unit
        return escape[::2]
    if escape[1].isdigit():
        return chr(int(escape[1:], 8))
    if len(escape) == 12:
        return bytes.fromhex(escape.replace("\\u", "")).decode("utf-16-be")
    return chr(int(escape[2:].strip("{}"), 16))


@cache
def _escape(signs: str) -> re.Pattern[str]:
    """Only the escapes with these signs: `re` leaps to one first character much faster than to any of three."""
    return re.compile(f"({'|'.join(map(ESCAPES.__getitem__, signs))})")


def unescape(reading: Reading, signs: str = "".join(ESCAPES)) -> Reading:
    """Decode one level of the escapes with these signs."""
    text = None
    if signs == "\\" and _AS_PYTHON_READS.fullmatch(reading.text):
        text = reading.text.encode("latin-1", "backslashreplace").decode("unicode_escape")
    return rewrite(reading, _escape(signs), _unescaped, text)


@lru_cache(maxsize=4096)
def _plain_character(character: str) -> str:
    if known := _HOMOGLYPHS.get(character) or _UNDECOMPOSED.get(character):
        return known
    if character >= "\U000e0020":
        return chr(ord(character) - 0xE0000)
    if character.isdecimal():
        return str(int(character))
    plain = _INVISIBLE.sub("", unicodedata.normalize("NFKD", character))
    return plain if plain.isascii() else character


def fold_characters(reading: Reading) -> tuple[Reading, Reading]:
    """`reading` with accented, full-width and lookalike characters as ASCII; and that without invisible ones."""
    present = _UNUSUAL.present(reading.text.encode(errors="replace"))
    if 0 in present:
        reading = rewrite(reading, _LOOKALIKE, lambda unit: "".join(map(_plain_character, unit)))
    return reading, without_characters(reading, _INVISIBLE) if 1 in present else reading


def drop_markup(reading: Reading) -> Reading:
    """Drop the HTML and Markdown that can stand inside a word without showing."""
    return rewrite(reading, _MARKUP)


def close_up(reading: Reading) -> Reading:
    """Join characters that are s p a c e d out."""
    text, pieces, done = reading.text, [], 0
    for run in _SPACED.finditer(text):
        spaced = run[0].rstrip("@.+_- \n")  # trimmed here, since backtracking over a long row of dashes is quadratic
        if len(spaced) > 10:
            pieces += [text[done : run.start() + 1], *spaced[1:-1]]
            done = run.start() + len(spaced) - 1
    if not pieces:
        return reading
    pieces.append(text[done:])
    after = ["" if index % 2 else piece for index, piece in enumerate(pieces)]
    return Rewritten(reading, "".join(after), lambda: (pieces, after))


def fold(text: str) -> str:
    """`text` as `readings` would spell it: lookalikes and accents as ASCII, without invisible characters."""
    return text if text.isascii() else fold_characters(Reading(text))[1].text
