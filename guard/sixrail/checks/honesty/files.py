"""The names of files and links, in the form in which they are compared."""

import re

from sixrail.text.addresses import FILE_ENDINGS, link_address
from sixrail.text.names import vocabulary
from sixrail.text.words import UNSPACED

CODE_ENDINGS = vocabulary("py ts tsx js jsx go rs java rb sh c h cpp cs php kt swift vue css scss")
_ENDINGS = (
    FILE_ENDINGS | CODE_ENDINGS | vocabulary("odt ods rtf jsonl sqlite parquet tgz wav mov ipynb tex epub eml dat")
)
_NAME = re.compile(rf"""[^\s"'`<>()\[\]{{}},;|=*“”‘’«»、-】！-？{UNSPACED}]+""")
_MAY_NAME = re.compile(r"\.(?<=\w\.)[A-Za-z]")


def is_link(name: str) -> bool:
    return name.startswith(("http://", "https://", "www."))


def ending_of(name: str) -> str:
    """The ending of a file's name. Empty for any other text."""
    start, _, ending = name[-12:].lower().rpartition(".")
    return ending if ending in _ENDINGS and (start[-1:].isalnum() or start.endswith("_")) and "@" not in name else ""


def is_source(name: str) -> bool:
    return is_link(name) or bool(ending_of(name))


def sources_in(text: str) -> list[tuple[int, str]]:
    """The file names and links in a text, each with its offset."""
    if not _MAY_NAME.search(text):
        return []
    found = ((match.start(), match[0].rstrip(".:!?")) for match in _NAME.finditer(text) if "." in match[0])
    return [(start, name) for start, name in found if is_source(name)]


def key_of(name: str) -> str:
    """What two spellings of one file or link have in common."""
    if ending_of(name):
        return name.lower().replace("\\", "/").rpartition("/")[2]
    return link_address(name).key if is_link(name) else name.lower()


def title_of(name: str) -> str:
    """The part of a name by which someone would refer to it: no folder, ending or mail domain."""
    return key_of(name).rpartition(".")[0] if is_source(name) else name.partition("@")[0][:200]
