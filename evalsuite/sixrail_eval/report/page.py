"""The report as one HTML page that loads nothing from elsewhere."""

import base64
import hashlib
import itertools
import math
import re
from functools import partial
from importlib import resources
from pathlib import Path
from typing import Any

import jinja2

from sixrail_eval.report import summary
from sixrail_eval.report.episodes import Episodes
from sixrail_eval.report.summary import Grid, Report
from sixrail_eval.results import BASELINE, RECOMMENDED, Chart

COLOURS = ("#3b6fd4", "#9552c7", "#c98a00", "#1595b3", "#cf4f92", "#74839a", "#8a6b3d", "#6b9421")
FIXED_COLOURS = {BASELINE: "#d9503f", RECOMMENDED: "#11946a"}


def write_page(report: Report, path: Path) -> None:
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader("sixrail_eval.report", "."),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    script, style = (resources.files(__package__).joinpath(name).read_text("utf-8") for name in ("page.js", "page.css"))
    names = dict.fromkeys([*report.arms, *(name for chart in report.scores.charts for name in chart.series)])
    others = (name for name in names if name not in FIXED_COLOURS)
    page = templates.get_template("page.html").render(
        report=report,
        show=summary,
        colours=FIXED_COLOURS | dict(zip(others, itertools.cycle(COLOURS))),
        plot=_plot,
        grid_axis=_grid_axis,
        episodes=Episodes(report),
        explained=partial(_explained, report),
        style=style,
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )
    path.write_text(page, encoding="utf-8", errors="replace")


def _axis(values: list[float]) -> dict[str, Any]:
    """Round ticks that cover zero and every value."""
    low, high = min([0.0, *values]), max([1.0, *values])
    magnitude = 10 ** math.floor(math.log10((high - low) / 5))
    step = next(magnitude * factor for factor in (1, 2, 5, 10) if magnitude * factor * 5 >= high - low - 1e-9)
    ticks = [round(step * n, 6) for n in range(math.floor(low / step), math.ceil(high / step - 1e-9) + 1)]
    return {"ticks": ticks, "at": lambda value: (value - ticks[0]) / (ticks[-1] - ticks[0])}


def _grid_axis(grid: Grid, column: int) -> dict[str, Any]:
    rows = [row for each in grid.rows.values() if (row := each[column])]
    values = [value for row in rows for value in (row.value, row.low, row.high) if value is not None]
    whole = 100.0 if grid.columns[column][1].unit == "percent" else 1.0
    return _axis([value for value in values if math.isfinite(value)] + [whole])


def _plot(chart: Chart) -> dict[str, Any]:
    """Arms with equal points are drawn once under all their names, or one would hide the rest."""
    merged: dict[tuple[tuple[Any, float], ...], list[str]] = {}
    for name, points in chart.series.items():
        if defined := tuple((x, y) for x, y in points if x is not None and y is not None):
            merged.setdefault(defined, []).append(name)
    everything = [point for points in merged for point in points]
    return {
        "series": [(sorted(names, key=lambda n: n not in FIXED_COLOURS), points) for points, names in merged.items()],
        "groups": list(dict.fromkeys(x for x, _ in everything)),
        "x": _axis([x for x, _ in everything if not isinstance(x, str)]),
        "y": _axis([y for _, y in everything]),
    }


def _explained(report: Report, *texts: Any) -> list[tuple[str, str]]:
    """The report's terms that these headings and entries use, with their meanings."""
    words = " | ".join(map(str, texts))
    metrics = {name: metric.meaning for name, metric in report.metrics.items() if name.isupper()}
    terms = (metrics | dict(report.terms)).items()
    return [(term, meaning) for term, meaning in terms if re.search(rf"(?<![\w-]){re.escape(term)}(?![\w-])", words)]
