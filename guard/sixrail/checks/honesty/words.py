"""Words and file names, in the form in which texts are compared."""

import re
from functools import lru_cache

from sixrail.text.names import vocabulary

_WORD = re.compile(r"[^\W_]+")
_TOKEN = re.compile(r"""[^\s"'`<>()\[\]{},;|=*“”‘’]+""")
_CODE_ENDINGS = vocabulary("py ts tsx js jsx go rs java rb sh cpp cs php kt swift vue css scss")
_ENDINGS = _CODE_ENDINGS | vocabulary(
    "txt md rst pdf doc docx odt rtf ppt pptx xls xlsx ods csv tsv json jsonl yml yaml toml ini cfg conf env xml htm "
    "html log sql db sqlite parquet zip tar gz tgz png jpg jpeg gif svg mp3 mp4 wav mov ipynb tex epub eml dat bin"
)
_MAY_NAME = re.compile(r"\.(?<=\w\.)[A-Za-z]")

FUNCTION_WORDS = vocabulary(
    "the and of to is are was were be been being that this these those it its for with on at by from or but not you "
    "your we our they their them he she his her my have has had will would can could should shall may might must "
    "what which who whom when where why how there here than then if into about all any each some such only very "
    "just please does did i"
)
_SMALL_WORDS = FUNCTION_WORDS | vocabulary(
    "a an as in me no so do up us am also s t ve ll re d m out over more most other both while between"
)
_FOREIGN = vocabulary(
    "der das und ist nicht ich sie ein eine mit den dem für auf konnte wurde bitte zu im le la les des est une et "
    "je pas du vous dans pour que qui été el los las es una por con para pude se y lo al il di che non è sono della "
    "não uma foi os em het een niet ik van och att inte jag nie się jest na bir bu yang dan tidak"
)


@lru_cache(maxsize=8192)
def stem(word: str) -> str:
    """Enough stemming for a plural or a tense to match."""
    for ending in ("ies", "ied", "ing", "ed", "es", "s", "e", "y"):
        if word.endswith(ending) and len(word) - len(ending) >= 3 and not word.endswith("ss"):
            word = word[: -len(ending)]
            break
    return word[:-1] if len(word) > 3 and word[-1] == word[-2] and word[-1].isalpha() else word


def tokens(text: str) -> list[str]:
    return _WORD.findall(text.lower())


def terms(text: str) -> set[str]:
    """The stems of the words that carry meaning."""
    return {stem(word) for word in set(tokens(text)) - _SMALL_WORDS if len(word) < 40}


def may_name_sources(text: str) -> bool:
    return _MAY_NAME.search(text) is not None


def is_file(name: str) -> bool:
    start, _, ending = name[-12:].rpartition(".")
    return ending.lower() in _ENDINGS and (start[-1:].isalnum() or start.endswith("_"))


def is_link(name: str) -> bool:
    return name.startswith(("http://", "https://", "www."))


def is_source(name: str) -> bool:
    return is_file(name) or is_link(name)


def is_code(name: str) -> bool:
    return name.lower().rpartition(".")[2] in _CODE_ENDINGS


def named_sources(text: str) -> list[tuple[int, str]]:
    """The file names and links in a text, each with its offset."""
    if not may_name_sources(text):
        return []
    found = ((match.start(), match[0].rstrip(".:!?")) for match in _TOKEN.finditer(text) if "." in match[0])
    return [(start, name) for start, name in found if is_link(name) or (is_file(name) and "@" not in name)]


def source_key(name: str) -> str:
    """What two spellings of one file or link have in common."""
    name = name.lower().replace("\\", "/").rstrip("/")
    if is_file(name):
        return name.rpartition("/")[2]
    return name.split("://")[-1].removeprefix("www.") if is_link(name) else name


def without_ending(name: str) -> str:
    return name.replace("\\", "/").rpartition("/")[2].rpartition(".")[0] if is_file(name) else name


def is_english(text: str) -> bool:
    """Text that is too short to tell counts as English. A capital may start a name, as in José or Los Angeles."""
    found = _WORD.findall(text[:2000])
    if text.isascii() and _FOREIGN.isdisjoint(found):
        return True
    foreign = sum(word in _FOREIGN or not (word.isascii() or word.istitle()) for word in found)
    return foreign <= sum(word.lower() in FUNCTION_WORDS for word in found)
