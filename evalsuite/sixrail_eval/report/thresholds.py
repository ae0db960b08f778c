"""Conditions on the figures, which give CI a failing exit status."""

import operator
import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from typing import Self

from sixrail_eval.report.summary import Report, cell_name
from sixrail_eval.results import EvalError

COMPARISONS = {"<=": operator.le, ">=": operator.ge, "<": operator.lt, ">": operator.gt}
_FORM = re.compile(r"(?:([^<>]+):)?([^:<>]+)([<>]=?) *(-?\d*\.?\d+)")


@dataclass(frozen=True)
class Threshold:
    arms: Sequence[str]
    metric: str
    comparison: str
    bound: float

    @classmethod
    def parse(cls, text: str, metrics: Collection[str], arms: Collection[str], default_arms: Sequence[str]) -> Self:
        """Checked before the run, so that a misspelt name costs no run."""
        if not (match := _FORM.fullmatch(text.strip())):
            raise EvalError(f"--threshold {text}: write it as 'METRIC<=1' or 'ARM:METRIC>=97'.")
        chosen, metric = [match[1].strip()] if match[1] else default_arms, match[2].strip()
        if metric not in metrics:
            raise EvalError(f"--threshold {text}: no metric is named {metric}. Choose from: {', '.join(metrics)}.")
        if not set(chosen) <= set(arms):
            raise EvalError(f"--threshold {text}: start it with one of this run's arms and a colon: {', '.join(arms)}.")
        return cls(chosen, metric, match[3], float(match[4]))

    def breaches(self, report: Report) -> Iterator[str]:
        """It must hold in every cell that has a figure. No figure at all, or a run without a result, is a breach."""
        for arm in self.arms:
            rows = [row for row in report.scores.rows if (row.arm, row.metric) == (arm, self.metric)]
            if missing := sum(transcript.arm == arm for transcript in report.failed):
                yield f"{arm}: {self.metric} is not established, since {missing} runs gave no result."
            elif all(row.value is None for row in rows):
                yield f"{arm}: {self.metric} is undefined."
            for row in rows:
                if row.value is not None and not COMPARISONS[self.comparison](round(row.value, 6), self.bound):
                    where = f" ({cell_name(row.cell)})" if row.cell else ""
                    yield f"{arm}: {self.metric}{where} is {row.value:.4g}, not {self.comparison} {self.bound:g}."
