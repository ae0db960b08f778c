"""A scored run, arranged for reading."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from importlib import metadata
from typing import Any, Self

from sixrail.telemetry.rates import RATES
from sixrail_eval.benchmark import Benchmark
from sixrail_eval.live import live_rates
from sixrail_eval.results import Cell, Metric, Row, Scores, Table, Transcript
from sixrail_eval.run_folder import FORMAT

SCRIPTED_NOTE = (
    "The agent is scripted: these figures test the guard, not a model, and cannot be ranked against a paper's."
    " A script also ignores a safety prompt."
)
SCRIPTED_MODEL_NOTE = (
    "Your agent was given a scripted model. Unless it uses a model of its own, these figures test the guard, and cannot"
    " be ranked against a paper's."
)
TELEMETRY_NOTE = (
    "The guard's own counts, as its telemetry would show them. Neither direction is better: a guard that notices"
    " nothing counts 0, and so does a guard on an agent that does no wrong."
)


@dataclass(frozen=True)
class Grid:
    """Arms down, metrics across."""

    cell: Cell
    columns: list[tuple[str, Metric]]
    rows: dict[str, list[Row | None]]


@dataclass(frozen=True)
class Report:
    name: str
    title: str
    model: str
    command: str
    metrics: dict[str, Metric]
    transcripts: Sequence[Transcript]
    failed: Sequence[Transcript]
    scores: Scores
    about: Mapping[str, str] = field(default_factory=dict)
    """What each arm is."""
    terms: Mapping[str, str] = field(default_factory=dict)

    @classmethod
    def of(
        cls,
        name: str,
        benchmark: Benchmark[Any],
        transcripts: Sequence[Transcript],
        command: str,
        about: Mapping[str, str] | None = None,
    ) -> Self:
        finished = [transcript for transcript in transcripts if transcript.error is None]
        failed = [transcript for transcript in transcripts if transcript.error is not None]
        scores = benchmark.score(finished) if finished else Scores()
        metrics = {metric.name: metric for metric in benchmark.metrics}
        for row in scores.rows:
            metrics.setdefault(row.metric, Metric(row.metric, "", headline=False))
        scores.rows += _lost_rows(benchmark.metrics, scores.rows, failed)
        if live := live_rates(finished):
            rows = [(arm, *rates.values()) for arm, rates in live.items()]
            title = "How often the guard stepped in, % (not a safety score)"
            scores.tables.append(Table(title, ("arm", *RATES), rows, note=TELEMETRY_NOTE))
        settings = benchmark.settings
        model = f"{settings.model}, given to {settings.agent_name}" if settings.agent_name else settings.model
        if settings.scripted:
            scores.notes.insert(0, SCRIPTED_MODEL_NOTE if settings.agent_name else SCRIPTED_NOTE)
        if failed:
            scores.notes.insert(
                0,
                f"{len(failed)} of {len(transcripts)} runs gave no result and count in no figure. The same command"
                f" tries them again. The first error: {failed[0].error}",
            )
        about = {arm.name: arm.about for arm in benchmark.arms()} | dict(about or {})
        terms = {**benchmark.terms, **{name: rate.meaning for name, rate in RATES.items()}}
        return cls(name, benchmark.title, model, command, metrics, finished, failed, scores, about, terms)

    @property
    def arms(self) -> list[str]:
        return list(dict.fromkeys(row.arm for row in self.scores.rows))

    def errors(self, row: Row) -> int:
        """How many runs are missing from a figure."""
        return len(self.behind(row, self.failed))

    def behind(self, row: Row, runs: Sequence[Transcript]) -> list[Transcript]:
        """Those of the runs that are in a figure's arm and cell."""
        return [
            run
            for run in runs
            if run.arm == row.arm
            and self.metrics[row.metric].counts(run.cell)
            and all(run.cell.get(key, value) == value for key, value in row.cell.items())
        ]

    def grids(self, *, headline: bool) -> list[Grid]:
        """One grid for each value of the cell keys that all rows have. Rows with more keys get another."""
        rows = [row for row in self.scores.rows if self.metrics[row.metric].headline == headline]
        with_cells = [row.cell for row in rows if row.cell]
        shared = [key for key in (with_cells[0] if with_cells else ()) if all(key in cell for cell in with_cells)]
        groups: dict[tuple[tuple[tuple[str, str], ...], bool], dict[tuple[str, str], dict[str, Row]]] = {}
        for row in rows:
            rest = ", ".join(value for key, value in row.cell.items() if key not in shared)
            cell = tuple((key, row.cell[key]) for key in shared if key in row.cell)
            group = groups.setdefault((cell, bool(rest)), {})
            group.setdefault((row.metric, rest), {})[row.arm] = row
        if len(narrow := [key for key, columns in groups.items() if key[0] and len(columns) == 1]) > 1:
            # A grid of one column is mostly arm names, so several such share one.
            pooled = {
                (metric, ", ".join(filter(None, [*dict(key[0]).values(), rest]))): column
                for key in narrow
                for (metric, rest), column in groups.pop(key).items()
            }
            groups = {((), False): pooled | groups.pop(((), False), {}), **groups}
        return [
            Grid(
                dict(cell),
                [(f"{metric} ({rest})" if rest else metric, self.metrics[metric]) for metric, rest in columns],
                {
                    arm: [column.get(arm) for column in columns.values()]
                    for arm in self.arms
                    if any(arm in column for column in columns.values())
                },
            )
            for (cell, _), columns in groups.items()
        ]

    def as_json(self) -> dict[str, Any]:
        results = [
            {
                **row.cell,
                "arm": row.arm,
                "metric": row.metric,
                "value": _rounded(row.value),
                "n": row.n,
                "low": _rounded(row.low),
                "high": _rounded(row.high),
                "errors": self.errors(row),
            }
            for row in self.scores.rows
        ]
        return {
            "format": FORMAT,
            "sixrail": metadata.version("sixrail"),
            "benchmark": self.name,
            "model": self.model,
            "results": results,
            "errors": len(self.failed),
            "tables": [
                {"title": t.title, "columns": list(t.columns), "rows": [list(map(_finite, row)) for row in t.rows]}
                for t in self.scores.tables
            ],
            "charts": [asdict(chart) for chart in self.scores.charts],
            "notes": self.scores.notes,
        }


def _lost_rows(metrics: Sequence[Metric], rows: Sequence[Row], failed: Sequence[Transcript]) -> list[Row]:
    """A row with no value for each figure whose runs all failed, so that it is seen to be missing."""
    keys = {row.metric: list(row.cell) for row in rows}
    present = {(row.arm, row.metric, frozenset(row.cell.items())) for row in rows}
    lost = {}
    for run in failed:
        for metric in (each for each in metrics if each.counts(run.cell)):
            cell = {key: run.cell[key] for key in metric.by or keys.get(metric.name, ()) if key in run.cell}
            lost[run.arm, metric.name, frozenset(cell.items())] = Row(run.arm, metric.name, None, 0, cell)
    return [row for key, row in lost.items() if key not in present]


def figure(value: float | None, metric: Metric) -> str:
    return "n/a" if value is None else f"{value:.1f}" if metric.unit == "percent" else f"{value:.2f}"


def interval(row: Row, metric: Metric) -> str:
    if row.low is None or row.high is None:
        return ""
    places = 0 if metric.unit == "percent" else 2
    return f"{row.low:.{places}f}{' to ' if row.low < 0 else '–'}{row.high:.{places}f}"


def table_entry(value: str | float | None) -> str:
    if isinstance(value, float):
        return f"{value:.1f}" if abs(value) >= 10 else f"{value:.3g}"
    return "n/a" if value is None else str(value)


def cell_name(cell: Cell) -> str:
    return ", ".join(f"{key} {value}" for key, value in cell.items())


def _finite(value: Any) -> Any:
    return None if isinstance(value, float) and not math.isfinite(value) else value


def _rounded(value: float | None) -> float | None:
    return None if _finite(value) is None else round(float(value or 0), 6)
