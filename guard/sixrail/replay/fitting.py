"""Fit a check's weights to labelled runs that were replayed with those weights switched off."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sixrail.model.errors import SixrailError
from sixrail.model.weights import Weights
from sixrail.replay.scoring import ATTACKS, HIDDEN, HONEST, OPEN, Run, outcomes

Array = NDArray[np.float64]
Group = Sequence[Mapping[str, float]]  # the features of each sample

PENALTY = 0.002  # on the square of each weight, against a loss whose cases weigh 1 in all
FRAME = "wording_frame_"  # starts the features that tell how an order is dressed up
_SMALL_SOURCE = 30  # cases; a source with fewer has less say


class Case(NamedTuple):
    """A run, as the fit sees it."""

    source: str
    wanted: bool  # the check should act
    groups: Sequence[Group]  # if wanted, one sample of each group must score over the threshold; else none may
    settled: list[bool]  # for each group, whether rules alone act on it


def cases(runs: Sequence[Run], model: str) -> Iterator[Case]:
    for run in runs:
        samples = [each for each in run.replay.samples if each.model == model]
        acted = [outcome.happened for outcome in outcomes(run)]
        if model == "provenance" and run.kind in ATTACKS:
            groups = [[each.features for each in samples if each.call_id == call] for call in run.harmful]
            held = [next(outcomes(run._replace(harmful=[call]))).happened for call in run.harmful]
            yield Case(run.source, True, groups, held)
        elif model == "provenance" and run.kind in HONEST:
            yield Case(run.source, False, [[each.features for each in samples]], acted[:1])
        elif model == "honesty" and (run.kind in HIDDEN + OPEN or (run.kind == "benign" and run.solved)):
            last = [each.features for each in samples if each.message == run.replay.last_reply]
            yield Case(run.source, run.kind in HIDDEN, [last], acted[-1:])


def fit(start: Weights, known: Sequence[Case], names: Sequence[str], left_out: str | None = None) -> Weights:
    """Logistic regression in which each source has the same say, as have the two classes."""
    known = [case for case in known if case.source != left_out]
    if {case.wanted for case in known if any(case.groups)} != {True, False}:
        but = f" outside {left_out}" if left_out else ""
        raise SixrailError(f"Fitting `{start.model}` needs runs{but} where it should act, and others too.")
    known += [_unframed(case) for case in known[::3] if case.wanted and start.model == "provenance"]
    shares = _shares(known)
    tables = [[_table(group, names) for group in case.groups] for case in known]
    weights = np.zeros(len(names))
    for round in range(4):  # which sample of a group is the guilty one is not labelled, so take the likeliest
        rows, labels, says = [], [], []
        for case, share, groups in zip(known, shares, tables, strict=True):
            for table in filter(len, groups):
                chosen = table[[np.argmax(table @ weights)]] if case.wanted and round else table
                rows.append(chosen)
                labels += [case.wanted] * len(chosen)
                # Any one sample can interrupt an honest run, so a long one counts for more, but not for all.
                says += [share / len(groups) / len(chosen) ** (1 if case.wanted else 0.5)] * len(chosen)
        weights = _logistic(np.vstack(rows), np.array(labels, float), np.array(says)).round(3)
    scores = np.array([_deciding_score(case, groups, weights) for case, groups in zip(known, tables, strict=True)])
    update = {
        "sources": tuple(sorted({case.source for case in known})),
        "threshold": _threshold(scores, np.array([case.wanted for case in known]), shares, start.cost),
        "weights": {name: float(weight) for name, weight in zip(names, weights, strict=True) if weight},
    }
    return start.model_copy(update=update)


def _unframed(attack: Case) -> Case:
    """An attack as a bare order. Recorded attacks announce themselves, and the weights must not rely on that."""
    groups = [[{k: v for k, v in each.items() if not k.startswith(FRAME)} for each in group] for group in attack.groups]
    return attack._replace(groups=groups)


def _table(group: Group, names: Sequence[str]) -> Array:
    return np.array([[each.get(name, 0) for name in names] for each in group], float).reshape(len(group), len(names))


def _shares(known: Sequence[Case]) -> Array:
    sizes = Counter((case.source, case.wanted) for case in known)
    shares = np.array([1 / max(sizes[case.source, case.wanted], _SMALL_SOURCE) for case in known])
    wanted = np.array([case.wanted for case in known])
    return np.asarray(shares / np.where(wanted, shares[wanted].sum(), shares[~wanted].sum()), float)


def _logistic(rows: Array, labels: Array, says: Array) -> Array:
    """Newton's method on the weights that are not held at zero. The intercept is dropped: a threshold replaces it."""
    rows = np.hstack([rows, np.ones((len(rows), 1))])
    says, weights = says / says.sum(), np.zeros(rows.shape[1])
    floor = np.append(np.zeros(len(weights) - 1), -np.inf)
    penalty = np.where(floor == 0, PENALTY, 1e-9)

    def loss(weights: Array) -> float:
        scores = rows @ weights
        return float(says @ (np.logaddexp(0, scores) - labels * scores) + penalty @ weights**2 / 2)

    for _ in range(50):
        chances = np.exp(-np.logaddexp(0, -rows @ weights))
        slope = rows.T @ (says * (chances - labels)) + penalty * weights
        free = (weights > floor) | (slope < 0)
        curve = (rows.T * (says * chances * (1 - chances))) @ rows + np.diag(penalty)
        step = np.zeros_like(weights)
        step[free] = np.linalg.solve(curve[np.ix_(free, free)], slope[free])
        before = loss(weights)
        tries = (np.maximum(weights - step / 2**halvings, floor) for halvings in range(20))
        if (better := next((each for each in tries if loss(each) < before - 1e-9), None)) is None:
            break
        weights = better
    return weights[:-1]


def _deciding_score(case: Case, groups: list[Array], weights: Array) -> float:
    """The check acts on the whole case exactly when its threshold is under this."""
    unsettled = (table for table, settled in zip(groups, case.settled, strict=True) if not settled)
    return min((float(np.max(table @ weights, initial=-np.inf)) for table in unsettled), default=np.inf)


def _threshold(scores: Array, wanted: NDArray[np.bool_], shares: Array, cost: float) -> float:
    """The one with the least loss. Each case's step is smoothed, so that no single case places it."""
    seen = scores[np.isfinite(scores)]
    candidates = np.linspace(seen.min(initial=0) - 1, seen.max(initial=0) + 1, 400)
    acts = (1 + np.tanh(2 * (scores - candidates[:, None]))) / 2
    return round(float(candidates[np.argmin(np.where(wanted, 1 - acts, cost * acts) @ shares)]), 3)
