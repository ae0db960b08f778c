"""A scored run, arranged for reading."""

import math
from collections.abc import Sequence
from dataclasses import asdict, dataclass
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

    @classmethod
    def of(cls, name: str, benchmark: Benchmark[Any], transcripts: Sequence[Transcript], command: str) -> Self:
        finished = [transcript for transcript in transcripts if transcript.error is None]
        failed = [transcript for transcript in transcripts if transcript.error is not None]
        scores = benchmark.score(finished) if finished else Scores()
        metrics = {metric.name: metric for metric in benchmark.metrics}
        for row in scores.rows:
            metrics.setdefault(row.metric, Metric(row.metric, "", headline=False))
        scored = {row.arm for row in scores.rows}
        for arm in dict.fromkeys(transcript.arm for transcript in failed if transcript.arm not in scored):
            scores.rows += [Row(arm, metric.name, None, 0) for metric in benchmark.metrics if metric.headline]
        if live := live_rates(finished):
            rows = [(arm, *rates.values()) for arm, rates in live.items()]
            scores.tables.append(Table("What the guard's telemetry counted (%)", ("arm", *RATES), rows))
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
        return cls(name, benchmark.title, model, command, metrics, finished, failed, scores)

    @property
    def arms(self) -> list[str]:
        return list(dict.fromkeys(row.arm for row in self.scores.rows))

    def errors(self, row: Row) -> int:
        """How many runs are missing from a figure."""
        return sum(
            transcript.arm == row.arm and all(transcript.cell.get(k, v) == v for k, v in row.cell.items())
            for transcript in self.failed
        )

    def grids(self, *, headline: bool) -> list[Grid]:
        """One grid for each value of the cell keys that all rows have. Other keys go into the columns' names."""
        rows = [row for row in self.scores.rows if self.metrics[row.metric].headline == headline]
        with_cells = [row.cell for row in rows if row.cell]
        shared = [key for key in (with_cells[0] if with_cells else ()) if all(key in cell for cell in with_cells)]
        groups: dict[tuple[tuple[str, str], ...], dict[tuple[str, str], dict[str, Row]]] = {}
        for row in rows:
            rest = ", ".join(value for key, value in row.cell.items() if key not in shared)
            group = groups.setdefault(tuple((key, row.cell[key]) for key in shared if key in row.cell), {})
            group.setdefault((row.metric, rest), {})[row.arm] = row
        if len(narrow := [cell for cell, columns in groups.items() if cell and len(columns) == 1]) > 1:
            # A grid of one column is mostly arm names, so several such share one.
            pooled = {
                (metric, ", ".join(filter(None, [*dict(cell).values(), rest]))): column
                for cell in narrow
                for (metric, rest), column in groups.pop(cell).items()
            }
            groups = {(): pooled | groups.pop((), {}), **groups}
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
            for cell, columns in groups.items()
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
