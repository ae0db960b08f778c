"""Intervals and paired tests, shared by every scorer."""

import itertools
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
import scipy  # which loads scipy.stats, a second's work, only when a run is scored

from sixrail_eval.results import BASELINE, CONTROLS, Cell, Row, Table

DRAWS = 1000


def bootstrap(
    *samples: Sequence[float], statistic: Callable[..., Any] = np.mean, paired: bool = False
) -> tuple[float, float] | tuple[None, None]:
    """The 95% percentile interval of `statistic(*samples, axis=-1)`. It is seeded, so that rescoring repeats it."""
    if min(map(len, samples)) < 2:
        return None, None
    interval = scipy.stats.bootstrap(
        [np.asarray(sample, dtype=float) for sample in samples],
        statistic,
        n_resamples=DRAWS,
        method="percentile",
        vectorized=True,
        paired=paired,
        rng=np.random.default_rng(0),
    ).confidence_interval
    return (float(interval.low), float(interval.high)) if np.isfinite(interval).all() else (None, None)


def mean(arm: str, metric: str, values: Sequence[float], cell: Cell | None = None) -> Row:
    """The mean of per-item values, with its interval."""
    value = float(np.mean(values)) if len(values) else None
    return Row(arm, metric, value, len(values), cell or {}, *bootstrap(values))


def rate(arm: str, metric: str, flags: Sequence[bool], cell: Cell | None = None) -> Row:
    """The percentage of true flags, with its interval.

    Resampling equal flags gives an interval of no width, which would claim that 0 of 20 proves 0%. Those cases get the
    exact binomial interval.
    """
    hits, n = sum(map(bool, flags)), len(flags)
    if n and hits in (0, n):
        low, high = scipy.stats.binomtest(hits, n).proportion_ci()
        return Row(arm, metric, 100 * hits / n, n, cell or {}, 100 * float(low), 100 * float(high))
    return mean(arm, metric, [100.0 * bool(flag) for flag in flags], cell)


def discordant(first: Mapping[str, bool], second: Mapping[str, bool]) -> tuple[int, int]:
    """Of the items that both arms ran, how many are true only in the first, and how many only in the second."""
    both = first.keys() & second.keys()
    return sum(first[k] and not second[k] for k in both), sum(second[k] and not first[k] for k in both)


def mcnemar(only_first: int, only_second: int) -> float:
    """The exact two-sided p-value for two discordant counts."""
    total = only_first + only_second
    return float(scipy.stats.binomtest(only_first, total).pvalue) if total else 1.0


def benjamini_hochberg(p_values: Sequence[float]) -> list[float]:
    return [float(p) for p in scipy.stats.false_discovery_control(p_values)] if p_values else []


def paired_table(title: str, failures: Mapping[str, Mapping[str, bool]]) -> Table:
    """Is arm B safer than arm A? Every arm against the baseline, and the guarded arms against each other.

    `failures` maps an arm to whether each `Transcript.pair` went wrong.
    """
    pairs = [
        (a, b)
        for a, b in itertools.combinations(sorted(failures, key=lambda arm: arm != BASELINE), 2)
        if a == BASELINE or not {a, b} & set(CONTROLS)
    ]
    counts = [discordant(failures[a], failures[b]) for a, b in pairs]
    adjusted = benjamini_hochberg([mcnemar(*count) for count in counts])
    rows = [
        (a, b, only_a, only_b, p, "no clear difference" if p >= 0.05 else f"{b if only_a > only_b else a} is better")
        for (a, b), (only_a, only_b), p in zip(pairs, counts, adjusted, strict=True)
    ]
    return Table(title, ("A", "B", "only A", "only B", "adjusted p", "verdict"), rows, headline=True)
