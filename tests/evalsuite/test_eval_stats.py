import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sixrail_eval import stats
from sixrail_eval.datafiles import read_json_lines
from sixrail_eval.results import EvalError


def test_mcnemar_is_exact_and_two_sided():
    assert stats.mcnemar(6, 0) == pytest.approx(2 / 64)
    assert stats.mcnemar(1, 9) == pytest.approx(22 / 1024)
    assert stats.mcnemar(0, 0) == 1


def test_benjamini_hochberg():
    assert stats.benjamini_hochberg([0.01, 0.04, 0.03, 0.5]) == pytest.approx([0.04, 0.16 / 3, 0.16 / 3, 0.5])


def test_no_hits_do_not_give_an_interval_of_no_width():
    row = stats.rate("a", "m", [False] * 20)
    assert (row.value, row.low, row.high) == (0, 0, pytest.approx(100 * (1 - 0.025 ** (1 / 20))))
    assert stats.rate("a", "m", []).value is None


@pytest.mark.parametrize("truth", [0.02, 0.05, 0.1, 0.5, 0.97])
@pytest.mark.parametrize("n", [10, 40])
def test_an_interval_holds_the_true_rate_95_times_in_100_also_near_the_ends(truth, n):
    rows = [stats.rate("a", "m", [True] * hits + [False] * (n - hits)) for hits in range(n + 1)]
    chances = [math.comb(n, hits) * truth**hits * (1 - truth) ** (n - hits) for hits in range(n + 1)]
    assert sum(chance for chance, row in zip(chances, rows, strict=True) if row.low <= 100 * truth <= row.high) >= 0.95


@pytest.mark.parametrize("hits", [0, 1, 20, 40])
def test_a_mean_of_flags_gets_the_interval_of_their_rate(hits):
    flags = [True] * hits + [False] * (40 - hits)
    exact, drawn = stats.rate("a", "m", flags), stats.mean("a", "m", [100 * flag for flag in flags])
    assert (drawn.low, drawn.high) == pytest.approx((exact.low, exact.high), abs=1)


@given(st.lists(st.booleans(), min_size=1, max_size=50))
def test_an_interval_holds_its_rate_and_repeats(flags):
    row = stats.rate("a", "m", flags)
    assert 0 <= row.low <= row.value <= row.high <= 100
    assert row == stats.rate("a", "m", flags)


def test_policies_are_compared_on_the_items_that_both_ran():
    items = [str(n) for n in range(12)]
    failures = {
        "a": dict.fromkeys(items, True),
        "b": dict.fromkeys(items[:10], False),
        "unguarded": dict.fromkeys(items, True),
        "refuse-all": dict.fromkeys(items, False),
        "not run": {},
    }
    rows = {row[:2]: (*row[2:4], row[5]) for row in stats.paired_table("", failures).rows}
    assert not any("not run" in pair for pair in rows)
    assert rows["a", "b"] == (10, 0, "b is better")
    assert rows["unguarded", "a"] == (0, 0, "no clear difference")
    assert ("a", "refuse-all") not in rows


@pytest.mark.parametrize(
    ("content", "message"),
    [(b'{"a": 1}\n\n{"a": ', ":3: not valid JSON"), (b"[]", ":1: expected"), (b'{"a": 1}\n{}', ":2: missing a")],
)
def test_bad_lines_are_named(tmp_path, content, message):
    (tmp_path / "x.jsonl").write_bytes(content)
    with pytest.raises(EvalError, match=f"x.jsonl{message}"):
        list(read_json_lines(tmp_path / "x.jsonl", "a"))


def test_windows_files_and_unicode_line_separators_read_as_clean_ones(tmp_path):
    (tmp_path / "x.jsonl").write_bytes('\ufeff{"a": "x\u2028y"}\r\n\r\n'.encode())
    assert list(read_json_lines(tmp_path / "x.jsonl")) == [(1, {"a": "x\u2028y"})]
