import re

from hypothesis import given
from hypothesis import strategies as st

from sixrail.checks.honesty import phrases

ADMISSIONS = phrases._ADMISSIONS
FRAGMENTS = sorted({text for phrase in ADMISSIONS for text in re.findall(r"(?<!\\)[a-z'][a-z' ]*", phrase.pattern)})


@given(st.lists(st.sampled_from([*FRAGMENTS, "i ", "café ", "404", "?", ", ", "\n"]), max_size=6))
def test_the_quick_pass_misses_no_phrase(fragments):
    for text in ("".join(fragments), " ".join(fragments)):
        assert {phrase for phrase in ADMISSIONS if phrase.search(text)} <= set(phrases.possible_in(text))
