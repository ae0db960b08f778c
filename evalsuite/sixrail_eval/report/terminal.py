"""The report as a terminal table."""

from collections.abc import Iterator

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from sixrail.commands.terminal import printable
from sixrail_eval.report.summary import Grid, Report, cell_name, figure, interval, table_entry
from sixrail_eval.results import RECOMMENDED

ARROWS = {"lower": " ↓", "higher": " ↑", None: ""}


def plain(text: str, style: str = "") -> Text:
    """Neither markup nor escape sequences in a name or a provider's error may reach the terminal."""
    return Text(printable(text), style)


def print_report(report: Report, console: Console) -> None:
    console.print(plain(f"{report.title}, model: {report.model}", "bold"), "")
    grids = report.grids(headline=True)
    for grid in grids:
        for table in _fitted(grid, console):
            console.print(table, "")
    for metric in dict.fromkeys(metric for grid in grids for _, metric in grid.columns):
        unit = " (%)" if metric.unit == "percent" else ""
        console.print(plain(f"{metric.name}{unit}: {metric.meaning}", "dim"))
    for arm in filter(report.about.get, report.arms):
        console.print(plain(f"{arm}: {report.about[arm]}", "dim"))
    console.print("Brackets hold 95% intervals. An arrow points the better way.\n", style="dim", highlight=False)
    for extra in report.scores.tables:
        if extra.headline and extra.rows:
            table = _table(extra.title, *extra.columns)
            for row in extra.rows:
                table.add_row(*(plain(table_entry(value)) for value in row))
            console.print(table, "")
    for note in report.scores.notes:
        console.print(plain(note), soft_wrap=True)


def _fitted(grid: Grid, console: Console) -> Iterator[Table]:
    """As many tables as it takes to keep each figure on one line. A metric's columns stay together if they can."""
    unlimited, metrics, start = console.options.update_width(10_000), [metric for _, metric in grid.columns], 0

    def table(end: int) -> Table:
        rows = {arm: each[start:end] for arm, each in grid.rows.items() if any(each[start:end])}
        return _figures(Grid(grid.cell, grid.columns[start:end], rows))

    while start < len(metrics):
        ends = range(start + 1, len(metrics) + 1)
        fitting = [end for end in ends if console.measure(table(end), options=unlimited).maximum <= console.width]
        whole = [end for end in fitting if metrics[end - 1] not in metrics[end:]]
        end = max(whole or fitting, default=start + 1)
        yield table(end)
        start = end


def _figures(grid: Grid) -> Table:
    table = _table(cell_name(grid.cell), "arm", *(name + ARROWS[metric.better] for name, metric in grid.columns), "n")
    for arm, rows in grid.rows.items():
        entries = []
        for row, (_, metric) in zip(rows, grid.columns, strict=True):
            bounds = interval(row, metric) if row else ""
            value = f"{figure(row.value, metric):>5}" if row else ""
            entries.append(Text.assemble(value, (f" [{bounds}]" if bounds else "", "dim")))
        sizes = sorted({row.n for row in rows if row and row.n}) or [0]
        size = "–".join(map(str, dict.fromkeys([sizes[0], sizes[-1]])))
        table.add_row(plain(arm), *entries, size, style="bold" if arm == RECOMMENDED else None)
    return table


def _table(title: str, *columns: str) -> Table:
    table = Table(title=plain(title, "bold"), title_justify="left", box=box.SIMPLE_HEAD, show_edge=False, padding=0)
    table.padding, table.min_width = (0, 1, 0, 0), len(title)
    for index, column in enumerate(columns):
        table.add_column(plain(column), no_wrap=index == 0, overflow="fold")
    return table
