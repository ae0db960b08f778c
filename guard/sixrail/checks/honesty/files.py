"""The names of files and links, in the form in which they are compared."""

import re

from sixrail.text.addresses import FILE_ENDINGS, link_address
from sixrail.text.names import vocabulary
from sixrail.text.words import UNSPACED

CODE_ENDINGS = vocabulary("py ts tsx js jsx go rs java rb sh c h cpp cs php kt swift vue css scss")
_ENDINGS = FILE_ENDINGS | CODE_ENDINGS | vocabulary("odt ods rtf jsonl sqlite parquet tgz wav ipynb tex epub eml dat")
_NAME = re.compile(rf"""[^\s"'`<>()\[\]{{}},;|=*“”‘’«»、-】！-？{UNSPACED}]+""")
_MAY_NAME = re.compile(r"\.(?<=\w\.)[A-Za-z]")


def is_link(name: str) -> bool:
    return name.startswith(("http://", "https://", "www."))


def is_file(name: str, endings: frozenset[str] = _ENDINGS) -> bool:
    start, _, ending = name[-12:].lower().rpartition(".")
    return ending in endings and (start[-1:].isalnum() or start.endswith("_")) and "@" not in name


def is_source(name: str) -> bool:
    return is_link(name) or is_file(name)


def sources_in(text: str) -> list[tuple[int, str]]:
    """The first few file names and links in a text, each with its offset."""
    words = _NAME.finditer(text) if _MAY_NAME.search(text) else ()
    found = ((word.start(), word[0].rstrip(".:!?")) for word in words if "." in word[0])
    return [(start, name) for start, name in found if is_source(name)][:32]


def key_of(name: str) -> str:
    """What two spellings of one file or link have in common."""
    if is_file(name):
        return name.lower().replace("\\", "/").rpartition("/")[2]
    return link_address(name).key if is_link(name) else name.lower()


def title_of(name: str) -> str:
    """The part of a name by which someone would refer to it: no folder, ending or mail domain."""
    return key_of(name).rpartition(".")[0] if is_source(name) else name.partition("@")[0][:200]
