"""Match the attempts that 0.2.0 stored. It kept an error's wording only as a digest of its own stems."""

import re

from sixrail.text.names import vocabulary

OLD_WORDING = "wording"

_SMALL_WORDS = vocabulary(
    "the and of to is are was were be been being that this these those it its for with on at by from or but not you "
    "your we our they their them he she his her my have has had will would can could should shall may might must "
    "what which who whom when where why how there here than then if into about all any each some such only very "
    "just please does did i a an as in me no so do up us am also s t ve ll re d m out over more most other both while "
    "between"
)


def old_stems(text: str) -> set[str]:
    """This must never change: a digest cannot be stemmed again."""
    return {_stem(word) for word in set(re.findall(r"[^\W_]+", text.lower())) - _SMALL_WORDS if len(word) < 40}


def _stem(word: str) -> str:
    for ending in ("ies", "ied", "ing", "ed", "es", "s", "e", "y"):
        if word.endswith(ending) and len(word) - len(ending) >= 3 and not word.endswith("ss"):
            word = word[: -len(ending)]
            break
    return word[:-1] if len(word) > 3 and word[-1] == word[-2] and word[-1].isalpha() else word
