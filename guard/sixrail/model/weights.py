"""The small fitted models that checks use: logistic weights over named features, kept as data."""

from collections.abc import Mapping
from typing import Literal, NamedTuple

from pydantic import Field

from sixrail.model.settings import Settings


class Weighing(NamedTuple):
    """One use of a fitted model. `sixrail fit` learns from these."""

    model: str
    features: Mapping[str, float]
    score: float
    acts: bool  # the score is over the threshold
    signs: tuple[str, ...]  # if it acts, the features that added most, heaviest first


class Weights(Settings):
    """A fitted model, as `sixrail fit` writes it.

    No weight is negative, so that no data can teach that a warning sign is a comfort. A feature that speaks for the
    agent therefore takes negative values.
    """

    version: Literal[1] = 1
    """The version of this file format."""
    model: Literal["provenance", "honesty"]
    """The check that it serves."""
    sources: tuple[str, ...] = ()
    """What it was fitted to."""
    cost: float = Field(default=1, gt=0)
    """How many misses one needless hold or notice was taken to be worth, in choosing the threshold."""
    threshold: float = 0
    """The check acts on a score over this."""
    weights: dict[str, float] = Field(default_factory=dict)
    """By feature. One that is not listed counts for nothing."""

    def weigh(self, features: Mapping[str, float]) -> Weighing:
        parts = {name: self.weights.get(name, 0) * value for name, value in features.items()}
        score = sum(parts.values())
        if score <= self.threshold:
            return Weighing(self.model, features, score, False, ())
        heaviest = sorted(parts, key=parts.__getitem__, reverse=True)[:3]
        return Weighing(self.model, features, score, True, tuple(name for name in heaviest if parts[name] > 0))
