"""The word lists of this check, with all languages together."""

from functools import cache

from sixrail.text import languages
from sixrail.text.names import name_words
from sixrail.text.words import without_accents


@cache
def words_for(section: str) -> frozenset[str]:
    return frozenset(" ".join(languages.section(section).values()).split())


def has_word(name: str, section: str) -> bool:
    """Whether a name such as `newPassword` holds one of a section's words."""
    return not words_for(section).isdisjoint(name_words(without_accents(name)))
