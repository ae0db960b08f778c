"""The words of a text, in the form in which texts are compared, and the language that they are in."""

import re
import unicodedata
from functools import cache, lru_cache

from Stemmer import Stemmer

from sixrail.text import languages

HAN = "\u3400-\u9fff\uf900-\ufaff"
KANA = "\u3040-\u30ff"
UNSPACED = HAN + KANA  # the scripts that put no space between words, for a character class

_WORD = re.compile(rf"[^\W_{UNSPACED}]+|(?=([{UNSPACED}]{{2}})).|(?<![{UNSPACED}])[{UNSPACED}]")
_ASCII_WORDS = bytes(ord(chr(code).lower()) if code < 128 and chr(code).isalnum() else 32 for code in range(256))
_ASCII = bytes(range(128))
_ACCENT = re.compile("[\u0300-\u036f]")
_NOT_WORDS = re.compile(r"(?<![!-~])[!-~]*[/@_=\\][!-~]*")  # links, addresses, paths and identifiers
_SCRIPTS = {  # in this order, as Japanese uses Chinese characters too
    "ja": re.compile(f"[{KANA}]"),
    "zh": re.compile(f"[{HAN}]"),
    "ko": re.compile("[\uac00-\ud7af]"),
    "ru": re.compile("[\u0400-\u04ff]{3}"),
    "ar": re.compile("[\u0600-\u06ff]{2}"),
    "hi": re.compile("[\u0900-\u097f]{2}"),
}
_SAMPLE = 600  # characters that tell a text's language
_LONGEST_WORD = 40


def tokens(text: str) -> list[str]:
    """The lower-case words and numbers of a text. Chinese and Japanese give each pair of neighbouring characters."""
    if text.isascii():
        return text.encode().translate(_ASCII_WORDS).decode().split()  # several times faster than the pattern
    return [match[1] or match[0] for match in _WORD.finditer(unicodedata.normalize("NFKC", text).lower())]


def squeeze(text: str) -> str:
    """Only the letters and digits of a text, in lower case and without accents, one for one."""
    if text.isascii():
        return text.encode().translate(_ASCII_WORDS).replace(b" ", b"").decode()
    return "".join(map(_letter, text))


@lru_cache(maxsize=8192)
def _letter(character: str) -> str:
    if not character.isalnum():
        return ""
    is_eastern = "\u2e80" <= character < "\ufb00" or character >= "\U00020000"  # their parts are no accents
    return character if is_eastern else unicodedata.normalize("NFD", character.casefold())[0]


def beyond_ascii(text: str) -> str:
    """The characters that are not ASCII. In most long texts they are a few signs, which need no further pass."""
    return text.encode(errors="surrogatepass").translate(None, _ASCII).decode(errors="surrogatepass")


def without_accents(text: str) -> str:
    if text.isascii() or (len(text) > _SAMPLE and _unaccented(rest := beyond_ascii(text)) == rest):
        return text
    return _unaccented(text)


def _unaccented(text: str) -> str:
    return unicodedata.normalize("NFC", _ACCENT.sub("", unicodedata.normalize("NFD", text)))


@lru_cache(maxsize=65536)
def stem(word: str, language: str = "en") -> str:
    """What the forms of a lower-case word share. It has no accents, as people often leave them out."""
    algorithm = _words().get(language, {}).get("stemmer")
    if algorithm and word.isalpha() and len(word) <= _LONGEST_WORD:
        word = Stemmer(algorithm, 0).stemWord(word)  # a stemmer is cheap to make, and must not be shared by threads
    return without_accents(word)


def stems(text: str, language: str | None = None) -> list[str]:
    """The stem of each word, in order."""
    language = language or language_of(text)
    return [stem(word, language) for word in tokens(text)]


def content_words(text: str, language: str | None = None) -> frozenset[str]:
    """The stems of the words that carry meaning. For a text too short to tell, pass its language."""
    language = language or language_of(text)
    return frozenset(stem(word, language) for word in set(tokens(text)) - function_words(language))


@cache
def function_words(language: str = "en") -> frozenset[str]:
    """Articles, pronouns, prepositions and the like, with and without their accents."""
    listed = _words().get(language, {}).get("function", "")
    return frozenset(f"{listed} {without_accents(listed)}".split())


@cache
def word_list(path: str) -> frozenset[str]:
    """The words that all languages list at a path such as `names.titles`."""
    section, name = path.split(".")
    return frozenset(word for lists in languages.section(section).values() for word in lists.get(name, "").split())


def language_of(text: str, default: str = "en") -> str:
    """The code of the language that a text is in, or `default` if it gives no sign."""
    sample = _NOT_WORDS.sub(" ", text[:_SAMPLE])
    votes = {default: 0.1}
    if not sample.isascii():
        spaced_words = sample.count(" ")
        for code, script in _SCRIPTS.items():
            if (count := len(script.findall(sample))) * (4 if code == "ja" else 2) > spaced_words and count > 1:
                return code
    signs = _signs()
    for position, word in enumerate(sample.split()):
        # A capital may start a name, as in Los Angeles or José.
        if position == 0 or not word.istitle():
            marks = [] if word.isascii() else [letter for letter in word.lower() if not letter.isascii()]
            for sign in (*tokens(word), *marks):
                for code in (codes := signs.get(sign, ())):
                    votes[code] = votes.get(code, 0) + 1 / len(codes)
    return max(votes, key=votes.__getitem__)


@cache
def _words() -> dict[str, dict[str, str]]:
    return languages.section("words")


@cache
def _signs() -> dict[str, list[str]]:
    """The languages that use each function word and special letter."""
    signs: dict[str, list[str]] = {}
    for code, words in _words().items():
        for sign in {*words.get("function", "").split(), *words.get("letters", "")}:
            signs.setdefault(sign, []).append(code)
    return signs
