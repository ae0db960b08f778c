"""The word lists of this check, with all languages together."""

from functools import cache

from sixrail.text import languages
from sixrail.text.names import name_words
from sixrail.text.words import without_accents


@cache
def words_for(*sections: str) -> frozenset[str]:
    return frozenset(word for each in sections for words in languages.section(each).values() for word in words.split())


def has_word(name: str, *sections: str) -> bool:
    """Whether a name such as `newPassword` holds one of these sections' words."""
    return not words_for(*sections).isdisjoint(name_words(without_accents(name)))
