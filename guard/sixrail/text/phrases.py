"""Find the phrases that the language files list.

A list is one string, with commas between its phrases. A phrase is whole words, in which `(a|b)` is a choice, `?`
makes something optional, `*` is the rest of a word, `~` is up to three other words, and `^` is the start of the
text. Phrases are written in lower case, and accents are ignored.
"""

import re
from functools import cache
from typing import Any

import re2

from sixrail.text import languages
from sixrail.text.linear import occurs
from sixrail.text.words import without_accents

_GAP = "(?: [^ ]*[^ .!?;:]){0,3} "
_UNSPACED_GAP = "[^。！？；，]{0,8}"


def folded(text: str) -> str:
    """A text as phrases are looked for in it."""
    text = text.lower()
    if not text.isascii():
        text = without_accents(text.replace("’", "'")).encode(errors="replace").decode()
    return text


@cache
def phrases(path: str, language: str | None = None) -> Any:
    """An RE2 pattern for the list at a path such as `answers.trouble`, in one language or all, for folded text.

    A `*` in the path stands for every key. A language that lacks the list has no such phrases.
    """
    section, *keys = path.split(".")
    patterns = []
    for code, words in languages.section(section).items():
        lists = [words] if language in (None, code) else []
        for key in keys:
            lists = [each for parent in lists for name, each in parent.items() if key in (name, "*")]
        if lists:
            choices = "|".join(each.strip() for each in without_accents(",".join(lists)).split(","))
            choices = re.sub(r"(?<!\\w)\*", r"\\w*", choices.replace("(", "(?:"))
            choices = choices.replace(" ~ ", _GAP).replace("~", _UNSPACED_GAP)
            patterns.append(choices if code == "zh" else rf"\b(?:{choices})\b")
    return re2.compile("|".join(patterns) or r"\b\B")


def says(path: str, text: str, language: str | None = None) -> bool:
    """Whether a folded text holds one of the phrases at this path."""
    return occurs(phrases(path, language), text.encode())
