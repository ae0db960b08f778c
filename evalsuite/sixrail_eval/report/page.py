"""The report as one HTML page that loads nothing from elsewhere."""

import base64
import hashlib
import itertools
import json
import math
from collections.abc import Mapping
from importlib import resources
from pathlib import Path
from typing import Any

import jinja2

from sixrail_eval.report import summary
from sixrail_eval.report.summary import Grid, Report
from sixrail_eval.results import BASELINE, RECOMMENDED, Chart, Transcript
from sixrail_eval.sampling import in_turn

SHOWN_PER_COMPARISON = 100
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
        differences=_differences(report),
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


def _as_shown(message: Mapping[str, Any]) -> dict[str, Any]:
    """Without the ids of calls, which would make two arms' equal messages look different."""
    calls = [{"function": call.get("function")} for call in message.get("tool_calls") or ()]
    return {"role": message.get("role"), "content": message.get("content"), "tool_calls": calls}


def _differences(report: Report) -> dict[str, Any]:
    """Every outcome, and the first transcripts on which each two arms differ. Equal messages are stored once."""
    by_pair: dict[str, dict[str, Transcript]] = {}
    for transcript in report.transcripts:
        if transcript.key in report.scores.outcomes:
            by_pair.setdefault(transcript.pair, {})[transcript.arm] = transcript
    arms = list(dict.fromkeys(transcript.arm for transcript in report.transcripts))
    outcomes, shown = report.scores.outcomes, set[tuple[str, str]]()
    for a, b in itertools.combinations(arms, 2):
        both = (pair for pair, runs in by_pair.items() if a in runs and b in runs)
        by_cell: dict[str, list[str]] = {}
        for pair in (pair for pair in both if outcomes[a, pair] != outcomes[b, pair]):
            by_cell.setdefault(summary.cell_name(by_pair[pair][a].cell), []).append(pair)
        shown |= {(arm, pair) for pair in in_turn(by_cell.values())[:SHOWN_PER_COMPARISON] for arm in (a, b)}
    texts: dict[str, int] = {}

    def stored(value: Any) -> int:
        return texts.setdefault(json.dumps(value), len(texts))

    def entry(transcript: Transcript) -> Mapping[str, Any]:
        if transcript.key not in shown:
            return {"outcome": outcomes[transcript.key]}
        rest = {key: value for key, value in transcript.record.items() if key != "messages"}
        messages = [stored(_as_shown(message)) for message in transcript.record.get("messages", ())]
        return {"outcome": outcomes[transcript.key], "messages": messages, "rest": stored(rest)}

    items = [
        {"name": pair, "runs": [entry(runs[arm]) if arm in runs else None for arm in arms]}
        for pair, runs in by_pair.items()
    ]
    return {"arms": arms, "items": items, "texts": list(texts)}
