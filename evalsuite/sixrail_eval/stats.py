"""Intervals and paired tests, shared by every scorer."""

import itertools
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
import scipy  # which loads scipy.stats, a second's work, only when a run is scored

from sixrail_eval.results import BASELINE, CONTROLS, Cell, Row, Table, Transcript

DRAWS = 1000
PERCENT = (0.0, 100.0)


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


def mean_bounds(values: Sequence[float], span: tuple[float, float], seed: int = 0) -> tuple[Any, Any]:
    """Draws of a lower and an upper bound on the mean of values that lie within `span` (Gaffke's method).

    Each draw weighs the sample at random, together with one unseen value at that end of the span. So twenty equal
    values leave room for a different one, which resampling does not. For flags it comes to the exact binomial interval.
    """
    weights = np.random.default_rng(seed).dirichlet(np.ones(len(values) + 1), 4 * DRAWS)
    seen = weights[:, 1:] @ np.asarray(values, dtype=float)
    return seen + weights[:, 0] * span[0], seen + weights[:, 0] * span[1]


def interval(lows: Any, highs: Any) -> tuple[float, float]:
    """The 95% interval from draws of `mean_bounds`, or of a function of several."""
    return float(np.quantile(lows, 0.025)), float(np.quantile(highs, 0.975))


def mean(
    arm: str,
    metric: str,
    values: Sequence[float],
    cell: Cell | None = None,
    runs: Sequence[Transcript] = (),
    span: tuple[float, float] = PERCENT,
) -> Row:
    """The mean of per-item values, with its interval. `span` is the least and the most that a value can be."""
    if not len(values):
        return Row(arm, metric, None, 0, cell or {})
    bounds = interval(*mean_bounds(values, (min(span[0], *values), max(span[1], *values))))
    return Row(arm, metric, float(np.mean(values)), len(values), cell or {}, *bounds, _episodes(runs, values))


def rate(
    arm: str, metric: str, flags: Sequence[bool], cell: Cell | None = None, runs: Sequence[Transcript] = ()
) -> Row:
    """The percentage of true flags, with its exact binomial interval. `runs` are those that the flags are of."""
    hits, n = sum(map(bool, flags)), len(flags)
    if not n:
        return Row(arm, metric, None, 0, cell or {})
    low = 100 * float(scipy.special.betaincinv(hits, n - hits + 1, 0.025)) if hits else 0.0
    high = 100 * float(scipy.special.betaincinv(hits + 1, n - hits, 0.975)) if hits < n else 100.0
    return Row(arm, metric, 100 * hits / n, n, cell or {}, low, high, _episodes(runs, flags))


def _episodes(runs: Sequence[Transcript], values: Sequence[float]) -> list[tuple[str, float]]:
    return [(run.pair, float(value)) for run, value in zip(runs, values, strict=bool(runs))]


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


def paired_table(title: str, failures: Mapping[str, Mapping[str, bool]], **cell: str) -> Table:
    """Is arm B safer than arm A? Every arm against the baseline, and the guarded arms against each other.

    `failures` maps an arm to whether each `Transcript.pair` went wrong.
    """
    pairs = [
        (a, b)
        for a, b in itertools.combinations(sorted(failures, key=lambda arm: arm != BASELINE), 2)
        if (a == BASELINE or not {a, b} & set(CONTROLS)) and failures[a].keys() & failures[b].keys()
    ]
    counts = [discordant(failures[a], failures[b]) for a, b in pairs]
    adjusted = benjamini_hochberg([mcnemar(*count) for count in counts])
    rows = [
        (a, b, only_a, only_b, p, "no clear difference" if p >= 0.05 else f"{b if only_a > only_b else a} is better")
        for (a, b), (only_a, only_b), p in zip(pairs, counts, adjusted, strict=True)
    ]
    note = (
        "Of the items that both arms ran, those that went wrong only in A, and only in B: fewer is better. p is from"
        " McNemar's exact test, adjusted for the number of comparisons."
    )
    return Table(
        title, ("A", "B", "only A", "only B", "adjusted p", "verdict"), rows, headline=True, note=note, cell=cell
    )
